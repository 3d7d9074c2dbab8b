"""Sutton and Barto's Figure 8.4: the short way closes, a longer one opens, and the agents adapt."""

import math

import numpy as np
from matplotlib import pyplot

import gym_frozenq as fq

BEFORE = ["FFFFFFFFG", "FFFFFFFFF", "FFFFFFFFF", "WWWWWWWWF", "FFFFFFFFF", "FFFSFFFFF"]
AFTER = [*BEFORE[:3], "FWWWWWWWW", *BEFORE[4:]]
CHANGE, STEPS, RUNS = 1000, 3000, 10


class DynaQPlus(fq.QLearningAgent):
    """Keeps only each action's last outcome. In planning, one that is long untried gets a bonus."""

    def __init__(self, env, bonus, **settings):
        super().__init__(env, **settings)
        self.bonus, self.time, self.model, self.seen = bonus, 0, {}, []

    def learn(self, state, action, *outcome):
        self.time += 1
        if state not in self.model:  # until an action is tried, it is taken to stay put
            self.model[state] = [(0, 0, False, state)] * 4
            self.seen.append(state)
        self.model[state][action] = (self.time, *outcome)
        super().learn(state, action, *outcome)
        for _ in range(20):
            s, a = self.seen[int(self.random() * len(self.seen))], int(self.random() * 4)
            time, reward, *ending = self.model[s][a]
            super().learn(s, a, reward + self.bonus * math.sqrt(self.time - time), *ending)


def rewards_of_a_run(bonus, seed):
    env = fq.make_lake(BEFORE, is_slippery=False, max_episode_steps=STEPS)
    settings = {"learning_rate": 1, "epsilon": 0.1, "discount": 0.95, "initial_q": 0}
    agent, rewards = DynaQPlus(env, bonus, seed=seed, **settings), []
    state, _ = env.reset()
    for step in range(STEPS):
        if step == CHANGE:
            state, _ = env.reset(options={"desc": AFTER})
        action = agent.get_action(state)
        next_state, reward, terminated, _, _ = env.step(action)
        agent.update(state, action, reward, terminated, next_state)
        state = env.reset()[0] if terminated else next_state
        rewards.append(reward)
    return rewards


figure, ax = pyplot.subplots(layout="constrained")
print("Goals reached in each 500 steps:")
for name, bonus in {"Dyna-Q+": 0.001, "Dyna-Q": 0}.items():
    rewards = np.mean([rewards_of_a_run(bonus, seed) for seed in range(RUNS)], axis=0)
    print(f"  {name}:", *rewards.reshape(-1, 500).sum(axis=1).round(1))
    ax.plot(rewards.cumsum(), label=name)

ax.axvline(CHANGE, color="black", linestyle="--", linewidth=1, label="The wall moves")
ax.set(xlabel="Steps", ylabel="Cumulative reward")
ax.legend()
figure.savefig("blocking_maze.png")
print("The plot is in blocking_maze.png")
