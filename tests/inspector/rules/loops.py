"""Training loops in many styles, and a wrapper that tells a `Recorder` of their steps."""

from collections import defaultdict

import gymnasium as gym
import numpy as np

from gym_frozenq.inspector.rules.recorder import Recorder
from gym_frozenq.inspector.rules.verdict import verdict_of

TAXI, CLIFF = (max(x for x in gym.registry if x.startswith(n)) for n in ("Taxi-", "CliffWalking-"))
SMALL = {"desc": ["SFF", "FHF", "FFG"]}
FIRM = {**SMALL, "is_slippery": False}
LINE = "Q[s][a] += rate * (r + g * future - Q[s][a])"
LOOP = """
Q = env.table = {table}
seen = np.zeros((n, k))
{setup}
def greedy(s):
    row = np.array(Q[s])
    best = np.flatnonzero(row == row.max())
    return best[rng.integers(len(best))]
def softmax(row):
    weights = np.exp(row - row.max())
    return weights / weights.sum()
def choose(s):
    return int({choice})
for episode in range({episodes}):
    eps = {epsilon}
    is_test = {is_test}
    s, info = env.reset(seed={reseed})
    s = index(s)
    a = choose(s)
    path = []
    for t in range({cap}):
        s2, r, terminated, truncated, info = env.step(a)
        s2 = index(s2)
        {shape}
        a2 = int(np.argmax(Q[s2])) if is_test else choose(s2)
        if not is_test:
            seen[s, a] += 1
            rate = {rate}
            future = 0 if {ends} else {future}
            path.append((s, a, r))
            {line}
        {advance}
        if {stop}:
            break
    {after}
"""
PLAIN = {
    "table": "np.zeros((n, k))",
    "setup": "",
    "choice": "rng.integers(k) if rng.random() < eps else greedy(s)",
    "episodes": 150,
    "epsilon": "0.4",
    "is_test": "False",
    "reseed": "seed if episode == 0 else None",
    "cap": 1000,
    "shape": "",
    "rate": "0.3",
    "ends": "terminated",
    "future": "max(Q[s2])",
    "line": LINE,
    "advance": "s, a = s2, a2",
    "stop": "terminated or truncated",
    "after": "",
}
SARSA = {"future": "Q[s2][a2]"}
EXPECTED = {"future": "(1 - eps) * max(Q[s2]) + eps * np.mean(Q[s2])"}
FIRST_OF_EQUALS = {"choice": "rng.integers(k) if rng.random() < eps else np.argmax(Q[s])"}
MASKED = {
    "env_id": TAXI,
    "made": {},
    "choice": "rng.choice(np.flatnonzero(info['action_mask'])) if rng.random() < eps "
    "else np.where(info['action_mask'], Q[s], -np.inf).argmax()",
    "future": "Q[s2][info['action_mask'] == 1].max()",
}
CART_POLE = {"env_id": "CartPole-v1", "made": {}}
BLACKJACK = {"env_id": "Blackjack-v1", "made": {}, "episodes": 1000}


class Recorded(gym.Wrapper):
    def __init__(self, env, tells_states):
        super().__init__(env)
        self.recorder, self.number, self.tells_states = Recorder(self.rows), 0, tells_states
        self.is_lake = hasattr(env.unwrapped, "ncol")

    def rows(self):
        if not isinstance(self.table, dict):
            return np.asarray(self.table)
        return np.array(list(self.table.values())).reshape(-1, self.action_space.n)

    def reset(self, seed=None):
        self.state, info = self.env.reset(seed=seed)
        self.recorder.reset(seed)
        return self.state, info

    def step(self, action):
        after, reward, terminated, truncated, info = result = self.env.step(action)
        self.number += 1
        if self.number >= self.recorder.due or terminated or truncated:
            is_told = self.tells_states and not isinstance(self.table, dict)
            state, next_state = (self.state, after) if is_told else (None, None)
            is_goal = self.unwrapped.desc.flat[after] == b"G" if self.is_lake else None
            mask = info.get("action_mask")
            self.recorder.step(
                self.number, state, action, reward, next_state, *result[2:4], mask, is_goal
            )
        self.state = after
        return result


def binned(observation):
    return int(np.clip(observation[2] * 20 + 4, 0, 7)) * 8 + int(
        np.clip(observation[3] * 2 + 4, 0, 7)
    )


def record(seed=0, g=0.9, env_id="FrozenLake-v1", made=SMALL, tells_states=True, **style):
    env = gym.make(env_id, disable_env_checker=True, **made)
    n, index = {
        "CartPole-v1": (64, binned),
        "Blackjack-v1": (704, lambda x: (x[0] * 11 + x[1]) * 2 + x[2]),
    }.get(env_id) or (env.observation_space.n, int)
    env = Recorded(env, tells_states and index is int)
    scope = {"env": env, "n": n, "k": env.action_space.n, "g": g, "seed": seed, "index": index}
    scope |= {"np": np, "rng": np.random.default_rng(seed), "defaultdict": defaultdict}
    with np.errstate(all="ignore"):
        exec(LOOP.format(**{**PLAIN, **style}), scope)
    return env.recorder


def read(seed=0, **style):
    has_chance = style.get("made", SMALL).get("is_slippery", style.get("env_id") != CLIFF)
    return verdict_of(record(seed, **style), has_chance=has_chance)
