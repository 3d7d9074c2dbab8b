"""What several test files share."""

import inspect
import subprocess
import sys
import time
from pathlib import Path

import gymnasium as gym
import numpy as np
from gymnasium.envs.toy_text.frozen_lake import FrozenLakeEnv
from PIL import Image, ImageSequence

import gym_frozenq as fq

ROOT = Path(__file__).parent.parent
IDS = [env_id for env_id in gym.registry if env_id.startswith("FrozenQ/")]
IDS.remove("FrozenQ/Procedural-v0")  # no table fits it
CLASSROOM = ["SFFF", "FHFF", "FFFH", "FFFG"]
STOCK_HAS_REWARDS = "reward_schedule" in inspect.signature(FrozenLakeEnv).parameters
LEFT, DOWN, RIGHT, UP = range(4)
TO_THE_GOAL = [DOWN, DOWN, DOWN, RIGHT, RIGHT, RIGHT]  # on the classroom lake


def lake(name="Classroom-v0", **kwargs):
    return gym.make(f"FrozenQ/{name}", **kwargs)


def trained(env, episodes, kind=fq.QLearningAgent, seed=0, compiled=None, **settings):
    # Once another test has loaded Numba, even a short job would wait seconds for it to compile.
    if compiled is None and episodes < 500:
        compiled = False
    agent = kind(env, seed=seed, **settings)
    fq.train(env, agent, episodes, seed=seed, progress=False, compiled=compiled)
    return agent


def walk(env, actions, seed=0):
    env.reset(seed=seed)
    return [env.step(action) for action in actions]


def any_map(rng, letters="FFFFH"):
    """An oblong map with one to three starts and goals anywhere, solvable or not."""
    shape = rng.integers(2, 7, size=2)
    cells = rng.choice(list(letters), shape.prod())
    special = rng.permutation(cells.size)
    cells[special[2 : 2 + rng.integers(3)]] = rng.choice(["S", "G"])
    cells[special[:2]] = ["S", "G"]
    return ["".join(row) for row in cells.reshape(shape)]


def decode(path):
    """A GIF's frames, and their durations in milliseconds."""
    with Image.open(path) as gif:
        pairs = [
            (np.asarray(each.convert("RGB")), each.info["duration"])
            for each in ImageSequence.Iterator(gif)
        ]
    return [frame for frame, _ in pairs], [duration for _, duration in pairs]


def has_values(frame):
    """Whether the start cell of a 4x4 overlay has any other colour than bare ice."""
    return abs(frame[87, 24].astype(int) - (212, 230, 244)).max() > 12


def python(*arguments, **options):
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", timeout=300, **options)


def frozenq(*arguments, **options):
    return python("-m", "gym_frozenq", *arguments, **options)


def start(*arguments, **options):
    command = [sys.executable, *map(str, arguments)]
    return subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options
    )


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return result
