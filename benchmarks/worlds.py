"""Prints the speed of `make_mdp`'s envs, and of a lake with its own tiles, in stock steps.

`python benchmarks/worlds.py`. Run it while nothing else runs.
"""

import gymnasium as gym
import numpy as np
from run import in_stock_steps, stepping, training

import gym_frozenq as fq


def forest(ages=3, fire=0.1):
    T, R = np.zeros((2, ages, ages)), np.zeros((ages, 2))
    T[0, np.arange(ages), np.minimum(np.arange(ages) + 1, ages - 1)] = 1 - fire
    T[0, :, 0], T[1, :, 0], R[1:, 1], R[-1] = fire, 1, 1, (4, 2)
    return fq.make_mdp(T, R)


def gambler():
    P = {
        s: {a: [(0.4, s + a, s + a == 100), (0.6, s - a, 0)] for a in range(1, min(s, 100 - s) + 1)}
        for s in range(101)
    }
    return fq.make_mdp(P, start=50)


def lake_as_mdp():
    return fq.make_mdp(gym.make("FrozenLake8x8-v1").unwrapped.P)


def dense(states=300):
    rng = np.random.default_rng(0)
    T = rng.dirichlet(np.ones(states), (4, states))
    return fq.make_mdp(T, rng.random((states, 4)), max_episode_steps=100)


def own_tiles():
    tiles = {"A": fq.Tile("exit", reward=10, ends=True), "M": fq.Tile("mud", reward=-1)}
    rows = ["SFFFFFFF", "FFMMFFFF", "FFFHFFFF", "FFFFFHFF", "FMFHFFFF", "FHHFFFHF", "FFFHFFFA"]
    return fq.make_lake(rows, tiles=tiles)


def training_on(env, episodes):
    return training(lambda: env, episodes)


ROWS = {
    "train on the forest": lambda: training_on(forest(), 100_000),
    "train on the 8x8 lake's P": lambda: training_on(lake_as_mdp(), 200_000),
    "train on the gambler, 51 actions": lambda: training_on(gambler(), 2_000_000),
    "train on 300 states, each reached from all": lambda: training_on(dense(), 50_000),
    "step of the 8x8 lake's P": lambda: stepping(lake_as_mdp(), 100_000),
    "step of a lake with its own tiles": lambda: stepping(own_tiles(), 300_000),
}

if __name__ == "__main__":
    print("| Work | In stock steps |\n|---|---|")
    for name, prepare in ROWS.items():
        print(f"| {name} | {in_stock_steps(prepare())} |", flush=True)
