"""Envs as users write them, and a slow, plain way to get the right answers for any env."""

import gymnasium as gym
import numpy as np


def newest(name, **kwargs):
    return gym.make(max(each for each in gym.registry if each.startswith(f"{name}-v")), **kwargs)


class Ladder(gym.Env):
    """Climb to rung 5. The three actions rest, climb safely, and leap."""

    def __init__(self, tells=False):
        self.observation_space, self.action_space = gym.spaces.Discrete(6), gym.spaces.Discrete(3)
        self.tells, self.rung, self.P = tells, 0, {}
        for s in range(6):
            up, leap = min(s + 1, 5), min(s + 2, 5)
            self.P[s] = {
                0: [(1.0, s, -1.0, False)],
                1: [(1.0, up, -1.0, up == 5)],
                2: [(0.7, leap, -1.0, leap == 5), (0.3, max(s - 1, 0), -2.0, False)],
            }

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.rung = 0
        return 0, {}

    def step(self, action):
        ways = self.P[self.rung][action]
        _, self.rung, reward, done = ways[self.np_random.choice(len(ways), p=[w[0] for w in ways])]
        return self.rung, reward, done, False, {"is_success": True} if done and self.tells else {}


class Room(gym.Env):
    """A 2x3 room whose `step` never reads its `P`. The actions are up, down, left and right."""

    shape = (2, 3)

    def __init__(self):
        self.observation_space, self.action_space = gym.spaces.Discrete(6), gym.spaces.Discrete(4)
        self.P = {s: {a: [(1.0, *self._move(divmod(s, 3), a))] for a in range(4)} for s in range(6)}

    def _move(self, place, action):
        row, col = np.clip(np.add(place, [(-1, 0), (1, 0), (0, -1), (0, 1)][action]), 0, (1, 2))
        return int(3 * row + col), -1.0, (row, col) == (1, 2)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.place = (0, 0)
        return 0, {}

    def step(self, action):
        state, reward, done = self._move(self.place, action)
        self.place = divmod(state, 3)
        return state, reward, done, False, {"is_success": done}


gym.register("Ladder-v0", Ladder, max_episode_steps=30)


def played(env, act, episodes=3000):
    """Each episode's return and length, by the standard loop."""
    env.reset(seed=1)
    results = []
    for _ in range(episodes):
        (obs, _), total, steps, done = env.reset(), 0.0, 0, False
        while not done:
            obs, reward, terminated, truncated, _ = env.step(act(obs))
            total, steps, done = total + reward, steps + 1, terminated or truncated
        results.append((total, steps))
    return np.array(results)
