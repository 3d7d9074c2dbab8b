"""Knows nothing of this package. Try it as `frozenq run examples/plain_gymnasium.py`."""

import gymnasium as gym
import numpy as np

env = gym.make("FrozenLake-v1", is_slippery=False)
rng = np.random.default_rng(0)
q_table = np.zeros((16, 4))

for episode in range(1001):
    state, _ = env.reset(seed=episode)
    done = False
    while not done:
        explores = rng.random() < 1 - episode / 800
        action = rng.integers(4) if explores else q_table[state].argmax()
        after, reward, terminated, truncated, _ = env.step(action)
        q_table[state, action] += 0.5 * (
            reward + 0.9 * q_table[after].max() - q_table[state, action]
        )
        state, done = after, terminated or truncated

print(f"The start is worth {q_table[0].max():.2f}")
