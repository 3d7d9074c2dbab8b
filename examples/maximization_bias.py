"""Sutton and Barto's Example 6.7: the highest of many noisy values is too high.

From A, going right ends the episode with nothing. Going left leads to B, where every action ends
it with a noisy reward whose mean is -0.1. So left is a mistake, but Q-learning likes it for long.
"""

import gymnasium as gym
import numpy as np
from matplotlib import pyplot

import gym_frozenq as fq

A, B, END = range(3)
EPISODES, RUNS = 300, 500


class TwoStates(gym.Env):
    observation_space = gym.spaces.Discrete(3)
    action_space = gym.spaces.Discrete(10)  # in A, the even ones go left and the odd ones right

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.state = A
        return A, {}

    def step(self, action):
        reward = self.np_random.normal(-0.1, 1) if self.state == B else 0.0
        self.state = B if self.state == A and action % 2 == 0 else END
        return self.state, reward, self.state == END, False, {}


figure, ax = pyplot.subplots(layout="constrained")
print("The share of runs that go left:")
for kind in (fq.QLearningAgent, fq.DoubleQAgent):
    went_left = []
    for seed in range(RUNS):
        env = TwoStates()
        agent = kind(env, learning_rate=0.1, epsilon=0.1, discount=1, seed=seed)
        # The book's A has two actions. Here the others are copies that only a random move takes.
        agent.q[A, 2:] = -1e9
        went_left.append(fq.train(env, agent, EPISODES, seed=seed, progress=False).lengths == 2)
    share = np.mean(went_left, axis=0)
    print(f"  {kind.name}: at most {share.max():.0%}, and {share[-50:].mean():.0%} at the end")
    ax.plot(100 * share, label=kind.name)

ax.axhline(5, color="black", linestyle="--", linewidth=1, label="The best with ε = 0.1")
ax.set(xlabel="Episode", ylabel="Runs that go left from A (%)", ylim=(0, 100))
ax.legend()
figure.savefig("maximization_bias.png")
print("The plot is in maximization_bias.png")
