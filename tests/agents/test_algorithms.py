"""Each algorithm on literal numbers, the identities between them, and what they learn."""

import math
from collections import Counter

import gymnasium as gym
import numpy as np
import pytest
from helpers import DOWN, LEFT, RIGHT, TO_THE_GOAL, lake, trained, walk
from own_envs import newest

import gym_frozenq as fq
from gym_frozenq.agents.catalogue import AGENTS

LEARNERS = [name for name in AGENTS if name != "random"]
PLAIN = {"learning_rate": 0.5, "discount": 0.9, "initial_q": 0, "epsilon": 0, "seed": 0}
EPISODE = [(0, DOWN, 1.0, False, 4), (4, RIGHT, 2.0, False, 8), (8, LEFT, 4.0, True, 5)]


def taught(kind, steps=EPISODE, **settings):
    agent = kind(lake(), **{**PLAIN, **settings})
    for step in steps:
        agent.update(*step)
    return agent


def along(agent):
    return pytest.approx([agent.q[state, action] for state, action, *_ in EPISODE])


def test_expected_sarsa():
    agent = taught(fq.ExpectedSarsaAgent, [], epsilon=0.2)
    agent.q[4] = [1, 2, 3, 6]
    agent.update(0, DOWN, 1, False, 4)
    assert agent.q[0, DOWN] == pytest.approx(0.5 * (1 + 0.9 * (0.2 * 3 + 0.8 * 6)))


def test_double_q_chooses_with_one_table_and_values_with_the_other():
    results = set()
    for seed in range(10):
        agent = taught(fq.DoubleQAgent, [], seed=seed)
        agent.tables[:, 4] = [[8, 2, 0, 0], [1, 4, 0, 0]]
        agent.q[4] = agent.tables[:, 4].mean(axis=0)
        agent.update(0, DOWN, 1, False, 4)
        results.add((*agent.tables[:, 0, DOWN].round(9), agent.q[0, DOWN].round(9)))
    assert results == {(0.95, 0, 0.475), (0, 1.4, 0.7)}


def test_double_q_follows_what_is_written_into_q():
    agent = taught(fq.DoubleQAgent, [])
    agent.q[4], agent.q[0, DOWN] = [0, 10, 0, 0], 2
    agent.update(0, DOWN, 1, False, 4)
    assert sorted(agent.tables[:, 0, DOWN]) == [2, 6]


def test_monte_carlo_learns_the_first_visits_return_at_the_end():
    assert not taught(fq.MonteCarloAgent, EPISODE[:2]).q.any()
    assert along(taught(fq.MonteCarloAgent)) == [(1 + 1.8 + 3.24) / 2, (2 + 3.6) / 2, 2]
    twice = taught(fq.MonteCarloAgent, [(0, LEFT, 1, False, 0), (0, LEFT, 1, True, 5)])
    assert twice.q[0, LEFT] == pytest.approx(1.9 / 2)


def test_n_step_sarsa():
    agent = taught(fq.NStepSarsaAgent, [], n=2)
    agent.q[8] = [10, 0, 0, 0]
    for step in EPISODE:
        agent.update(*step)
    assert along(agent) == [(1 + 1.8 + 8.1) / 2, (2 + 3.6) / 2, 7]


def test_sarsa_lambda():
    agent = taught(fq.SarsaLambdaAgent, trace_decay=0.5)
    assert along(agent) == [(1 + 0.45 * 2 + 0.45**2 * 4) / 2, (2 + 0.45 * 4) / 2, 2]


def test_dyna_q_plans_on_each_outcome_as_often_as_it_came():
    assert taught(fq.DynaQAgent, EPISODE[2:], planning_steps=2).q[8, LEFT] == 4 * (1 - 0.5**3)
    steps = [(14, RIGHT, 1, True, 15), *[(14, RIGHT, 0, False, 10)] * 3]
    agent = taught(fq.DynaQAgent, steps, planning_steps=20_000, learning_rate=0.001)
    assert agent.q[14, RIGHT] == pytest.approx(0.25, abs=0.04)


def test_the_model_based_agent_keeps_its_optimism_out_of_q():
    agent = fq.ModelBasedAgent(lake(), discount=0.9)
    for step in [(14, RIGHT, 1, True, 15), (13, RIGHT, 0, False, 14), (13, RIGHT, 0, True, 5)]:
        agent.update(*step)
    assert (agent.q[13, RIGHT], agent.q[14, RIGHT], agent.q.sum()) == pytest.approx((0.45, 1, 1.45))
    assert agent.hope[13, RIGHT] == pytest.approx((0.9 + 2 * 0.9 + 1 / 16) / (2 + 2 + 1 / 16))


@pytest.mark.parametrize(
    ("kind", "settings", "same_as"),
    [
        (fq.NStepSarsaAgent, {"n": 1}, fq.SarsaAgent),
        (fq.SarsaLambdaAgent, {"trace_decay": 0}, fq.SarsaAgent),
        (fq.DynaQAgent, {"planning_steps": 0}, fq.QLearningAgent),
    ],
)
def test_identities(kind, settings, same_as):
    env = lake("FrozenLake-v1", max_episode_steps=20)
    assert np.array_equal(trained(env, 45, kind, **settings).q, trained(env, 45, same_as).q)


@pytest.mark.parametrize("kind", [fq.MonteCarloAgent, fq.NStepSarsaAgent, fq.SarsaLambdaAgent])
@pytest.mark.parametrize("how", ["decay_epsilon", "leave_episode", "as_estimate"])
def test_an_episode_that_is_cut_or_restarted_leaves_no_traces(kind, how):
    agent = taught(kind, [(0, DOWN, 0, False, 4), (4, DOWN, 0, False, 8)])
    getattr(agent, how)()  # the last does nothing: the agent must notice the restart by itself
    agent.update(14, RIGHT, 1, True, 15)
    assert np.argwhere(agent.q).tolist() == [[14, RIGHT]]


@pytest.mark.parametrize("name", ["q-learning", "double-q", "sarsa-lambda"])
def test_boltzmann_exploration(name):
    agent = AGENTS[name](lake(), temperature=0.5, seed=0)
    agent.q[0] = [1000, 1000.5, 999, 1000]
    weights, counts = np.exp([0, 1, -2, 0]), Counter(agent.get_action(0) for _ in range(20_000))
    assert [counts[a] / 20_000 for a in range(4)] == pytest.approx(
        weights / weights.sum(), abs=0.01
    )


def test_expected_sarsa_expects_boltzmanns_chances():
    agent = fq.ExpectedSarsaAgent(lake(), temperature=1)
    assert agent.future_value(0, np.array([0, 0, 0, math.log(3)])) == pytest.approx(math.log(3) / 2)


@pytest.mark.parametrize(
    ("name", "settings", "line"),
    [
        ("sarsa", {}, "Q(4, →) ← 0.00 + 0.50 × (2 + 0.9 × 0.80 − 0.00) = 1.36;  Q(8, ↓) = 0.80"),
        ("expected-sarsa", {"epsilon": 1}, "(2 + 0.9 × 0.20 − 0.00) = 1.09;  Σ π Q(8, ·) = 0.20"),
        ("double-q", {}, "(4, →) ← 0.00 + 0.50 × (2 + 0.9 × 0.80 − 0.00) = 1.36;  Q"),
        ("monte-carlo", {}, "No update yet"),
        (
            "n-step-sarsa",
            {"n": 2},
            "Q(0, ↓) ← 0.00 + 0.50 × (3.45 − 0.00) = 1.72;  G(n = 2) = 3.45",
        ),
        ("sarsa-lambda", {}, "δ = 2 + 0.9 × 0.80 − 0.00 = 2.72;  Q(4, →) → 1.36;  λ = 0.5"),
        ("dyna-q", {"planning_steps": 0}, "Q(4, →): 0.00 → 1.36, after 1 real and 0 imagined"),
        (
            "model-based",
            {"learning_rate": None},
            "Σ p × (r + γ max Q′) = 2.72, with p from 1 tries",
        ),
    ],
)
def test_the_overlay_writes_each_update_in_its_own_terms(name, settings, line):
    agent = taught(AGENTS[name], [], **settings)
    agent.q[8, DOWN] = 0.8
    env = fq.QValueOverlay(lake(render_mode="ansi"), agent)
    env.reset()
    for step in EPISODE[:2]:
        env.step(DOWN)
        agent.update(*step)
    assert line in env.render()


def test_a_greedy_replay_shows_no_stale_update():
    agent = trained(lake(), 30)
    env = fq.QValueOverlay(lake(render_mode="ansi"), agent)
    fq.train(env, agent, 1)
    assert ") ← " in env.render()
    for count in range(7):
        walk(env, TO_THE_GOAL[:count])
        assert ") ← " not in env.render()


@pytest.mark.parametrize("name", LEARNERS)
@pytest.mark.slow
def test_each_learns_the_slippery_lake_with_its_defaults(name):
    grid = {"agent": [name]}
    study = fq.sweep(
        "FrozenLake-v1", episodes=20_000, seeds=range(100, 130), grid=grid, compiled=True
    )
    scores = np.array([run.evaluation.success for run in study.runs])
    assert scores.mean() > 0.5 if name == "monte-carlo" else (scores > 0.6).mean() >= 0.9


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.slow
def test_the_model_based_agent_learns_the_lakes_that_q_learning_does_not(seed):
    for env in (
        lake("FrozenLake8x8-v1", success_rate=0.8),
        fq.make_lake(fq.random_map(10, seed=seed)),
    ):
        result = fq.evaluate(env, trained(env, 7000, fq.ModelBasedAgent, seed))
        assert result.value >= 0.95 * result.best_value


@pytest.mark.slow
def test_the_books_example_6_6():
    grid = {
        "agent": ["q-learning", "sarsa", "expected-sarsa"],
        "learning_rate": 0.5,
        "epsilon": 0.1,
        "discount": 1,
    }
    study = fq.sweep(
        newest("CliffWalking").spec.id, episodes=500, seeds=100, grid=grid, compiled=True
    )
    means = [np.mean([x.returns[200:] for x in group]) for group in study.histories().values()]
    assert means == pytest.approx([-49.7, -27.1, -21.1], abs=1.5)


@pytest.mark.slow
def test_the_books_figure_8_2():
    grid = {"agent": "dyna-q", "planning_steps": [0, 5, 50], "learning_rate": 0.1, "epsilon": 0.1}
    grid |= {"discount": 0.95, "initial_q": 0}
    study = fq.sweep("FrozenQ/Maze-v0", episodes=50, seeds=100, grid=grid, compiled=True)
    lengths = [np.mean([x.lengths for x in group], axis=0) for group in study.histories().values()]
    slow, *fast = [1 + np.argmax(each < 25) for each in lengths]
    assert (slow, fast) == (pytest.approx(25, abs=2), [5, 3])


def rounds_by_hand(table, discount, value_of, count):
    v = np.zeros(len(table))
    for _ in range(count):
        q = [
            [
                sum(p * (r + discount * v[s] * (not d)) for p, s, r, d in ways)
                for ways in moves.values()
            ]
            for moves in table.values()
        ]
        yield (v := value_of(np.array(q), axis=1))


@pytest.mark.parametrize(
    "make", [lambda: lake("FrozenLake-v1"), lambda: newest("Taxi"), lambda: gym.make("Ladder-v0")]
)
def test_rounds_of_planning(make):
    env = make()
    best, table = fq.solve(env, 0.9), env.unwrapped.P
    at_random = fq.policy_evaluation(env, fq.RandomAgent(env), discount=0.9)
    for rounds, value_of in ((fq.value_iteration(env, 0.9), np.max), (at_random, np.mean)):
        before = 0
        for v, one in zip(rounds_by_hand(table, 0.9, value_of, 5), rounds, strict=False):
            assert (one.v, one.change) == (pytest.approx(v), pytest.approx(abs(v - before).max()))
            before = v
    for planning in (fq.value_iteration, fq.policy_iteration):
        *_, last = planning(env, discount=0.9)
        assert (last.q, last.distance) == (
            pytest.approx(best.q, abs=1e-7),
            pytest.approx(0, abs=1e-7),
        )
        assert fq.evaluate(env, last).value == pytest.approx(fq.evaluate(env, best).value)
        assert fq.QValueOverlay(env, last).draw_still().ndim == 3
    assert (last.actions_changed, last.number < 20) == (0, True)


def test_planning_with_no_discount():
    for planning in (fq.value_iteration, fq.policy_iteration):
        *_, cliff = planning(newest("CliffWalking"), 1)
        *_, firm = planning(lake(), 1)
        assert (cliff.v[36], fq.evaluate(lake(), firm).success) == (pytest.approx(-13), 1)


@pytest.mark.parametrize(("states", "edges"), [(1, 0), (30, 40), (200, 500), (900, 2000)])
def test_distances_along_few_and_many_edges_match_scipy(states, edges):
    from scipy import sparse

    from gym_frozenq.lake.graph import bfs_on_edges

    rng = np.random.default_rng(states)
    tails, heads = rng.integers(states, size=(2, edges))
    sources = np.arange(states) < 3
    graph = sparse.csr_matrix((np.ones(edges), (tails, heads)), (states, states))
    far = sparse.csgraph.dijkstra(graph, indices=sources.nonzero()[0], unweighted=True).min(axis=0)
    assert bfs_on_edges(sources, tails, heads).tolist() == np.where(far < np.inf, far, -1).tolist()
