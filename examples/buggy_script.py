"""A student's Q-learning, with one mistake. `frozenq run examples/buggy_script.py` finds it."""

import gymnasium as gym
import numpy as np

env = gym.make("FrozenLake-v1", is_slippery=False)
rng = np.random.default_rng(0)
Q = np.zeros((16, 4))
alpha, gamma = 0.5, 0.9

env.reset(seed=0)
for episode in range(1000):
    epsilon = 1 - episode / 1000
    state, info = env.reset()
    done = False
    while not done:
        action = rng.integers(4) if rng.random() < epsilon else Q[state].argmax()
        next_state, reward, terminated, truncated, info = env.step(action)
        Q[state, action] += alpha * (reward + gamma * Q.max() - Q[state, action])
        state, done = next_state, terminated or truncated
