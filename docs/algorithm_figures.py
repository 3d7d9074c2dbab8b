"""The figures of algorithms.md. `figures` yields each one's name and its Axes."""

import gymnasium as gym
import numpy as np
from matplotlib import pyplot

import gym_frozenq as fq

SLIPPERY, CLIFF, RIGHT = "FrozenQ/FrozenLake-v1", "FrozenQ/Cliff-v0", 2
CORRIDOR = fq.make_lake(["SFFFFFG"], is_slippery=False)


def after_walks(kind, walks=1, **settings):
    """Returns the values of an agent that was led straight along the corridor."""
    agent = kind(CORRIDOR, learning_rate=0.5, discount=0.9, epsilon=0, initial_q=0, **settings)
    for _ in range(walks):
        (state, _), terminated = CORRIDOR.reset(), False
        while not terminated:
            next_state, reward, terminated, _, _ = CORRIDOR.step(RIGHT)
            agent.update(state, RIGHT, reward, terminated, next_state)
            state = next_state
    return agent.q


def trained(env, kind, episodes, **settings):
    agent = kind(env, seed=0, **settings)
    fq.train(env, agent, episodes, seed=0, progress=False, compiled=False)
    return agent


def start_values(env_id, kinds, episodes, **settings):
    """Plots what each agent believes that the start is worth, after each episode."""
    _, ax = pyplot.subplots(figsize=(6.4, 3), layout="constrained")
    for label, kind in kinds.items():
        env = gym.make(env_id)
        agent, (start, _), values = kind(env, seed=0, **settings), env.reset(seed=0), []
        for _ in range(episodes):
            fq.train(env, agent, 1, progress=False, compiled=False)
            values.append(agent.q[start].max())
        ax.plot(values, linewidth=1.2, label=label)
    ax.set(xlabel="Episode", ylabel="Highest Q-value of the start")
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def one_walk_figures():
    walks = {"After 1 walk": 1, "After 2 walks": 2, "After 3 walks": 3}
    panels = {
        "q-learning": {label: after_walks(fq.QLearningAgent, n) for label, n in walks.items()},
        "monte-carlo": {
            "Q-learning": after_walks(fq.QLearningAgent),
            "Monte Carlo": after_walks(fq.MonteCarloAgent),
        },
        "n-step-sarsa": {f"n = {n}": after_walks(fq.NStepSarsaAgent, n=n) for n in (1, 3, 5)},
        "sarsa-lambda": {
            f"λ = {x}": after_walks(fq.SarsaLambdaAgent, trace_decay=x) for x in (0, 0.5, 0.9)
        },
    }
    for name, tables in panels.items():
        yield name, fq.plot.board(CORRIDOR, tables, view="value", scale=(0, 1))


def training_figures():
    cliff, settings = gym.make(CLIFF), {"epsilon": 0.1}
    kinds = {"Q-learning": fq.QLearningAgent, "SARSA": fq.SarsaAgent}
    agents = {label: trained(cliff, kind, 2000, **settings) for label, kind in kinds.items()}
    yield "sarsa", fq.plot.policy(cliff, agents)

    kinds = {"SARSA": fq.SarsaAgent, "Expected SARSA": fq.ExpectedSarsaAgent}
    ax = start_values(CLIFF, kinds, 600, learning_rate=0.5, **settings)
    ax.legend(frameon=False)
    yield "expected-sarsa", ax

    kinds = {"Q-learning": fq.QLearningAgent, "Double Q-learning": fq.DoubleQAgent}
    optimum = fq.solve(gym.make(SLIPPERY))
    ax = start_values(SLIPPERY, kinds, 5000, learning_rate=0.3, epsilon=1, initial_q=optimum.q)
    ax.axhline(optimum.v[0], color="black", linestyle="--", linewidth=1, label="The optimal value")
    ax.figure.legend(loc="outside upper center", ncols=3, frameon=False)
    yield "double-q", ax

    maze = gym.make("FrozenQ/Maze-v0")
    settings = {"learning_rate": 0.1, "epsilon": 0.1, "discount": 0.95, "initial_q": 0}
    tables = {
        f"{n} imagined steps": trained(maze, fq.DynaQAgent, 3, planning_steps=n, **settings).q
        for n in (0, 50)
    }
    yield "dyna-q", fq.plot.policy(maze, tables)

    grid = {"agent": ["q-learning", "model-based"]}
    options = {"env_kwargs": {"success_rate": 0.9}, "compiled": False, "progress": False}
    study = fq.sweep(SLIPPERY, episodes=400, seeds=10, grid=grid, checkpoints=16, **options)
    _, ax = pyplot.subplots(figsize=(6.4, 3.4), layout="constrained")
    yield "model-based", fq.plot.runs(study, measure="success", exact=True, ax=ax)

    lake = gym.make(SLIPPERY)
    yield "random", fq.plot.visits(lake, trained(lake, fq.RandomAgent, 1000))


def planning_figures():
    def plot(env, rounds):
        return fq.plot.board(env, {f"Round {x.number}": x for x in rounds}, view="value")

    classroom, lake = gym.make("FrozenQ/Classroom-v0"), gym.make(SLIPPERY)
    rounds = list(fq.value_iteration(classroom, discount=0.9))
    yield "value-iteration", plot(classroom, [rounds[0], rounds[2], rounds[5]])
    rounds = list(fq.policy_evaluation(classroom, np.full((16, 4), 0.25), discount=0.9))
    yield "policy-evaluation", plot(classroom, [rounds[0], rounds[2], rounds[-1]])
    yield "policy-iteration", plot(lake, fq.policy_iteration(lake))


def figures():
    yield from one_walk_figures()
    yield from training_figures()
    yield from planning_figures()
