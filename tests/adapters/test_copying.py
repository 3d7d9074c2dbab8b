"""The copy of users' code does what the code does, touches nothing, and has a true digest."""

import enum
import functools
import heapq
import importlib
import logging
import os
import random
import sys
import time
from abc import ABC, abstractmethod
from collections import Counter, OrderedDict, defaultdict, deque, namedtuple
from dataclasses import dataclass, field
from pathlib import Path
from types import SimpleNamespace
from typing import NamedTuple

import gymnasium as gym
import numpy as np
import pandas as pd
import pytest
from helpers import ROOT, lake, python

import gym_frozenq as fq
from gym_frozenq.adapters.copying import Copier
from gym_frozenq.adapters.digest import digest_of
from gym_frozenq.adapters.opaque import OpaqueError

CALLS = []
Pair = namedtuple("Pair", "row col")


class Place(NamedTuple):
    row: int
    col: int = 0

    def total(self):
        CALLS.append("total")
        return self.row + self.col


class Move(enum.IntEnum):
    LEFT, DOWN = 0, 1

    @property
    def delta(self):
        CALLS.append("delta")
        return 2 * self.value - 1


class Shape(ABC):
    made = 0

    @abstractmethod
    def area(self): ...

    @staticmethod
    def twice(x):
        return 2 * x

    @classmethod
    def count(cls):
        Shape.made += 1
        return Shape.made


@dataclass
class Square(Shape):
    side: float
    notes: list = field(default_factory=list)

    def area(self):
        self.notes.append("asked")
        return self.twice(self.side) + super().count()

    @functools.cached_property
    def half(self):
        return self.side / 2


@dataclass(frozen=True, slots=True)
class Slim:
    size: int


class Tally(dict):
    def __missing__(self, key):
        CALLS.append(key)
        return -1


@functools.cache
def fibonacci(n):
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)


def counter():
    count = 0

    def again(n):
        nonlocal count
        count += 1
        return again(n - 1) if n else count

    return again


def programs():
    square, again, grid = Square(3.0), counter(), np.zeros((3, 3))
    row, queue, note = grid[1], [3, 5], CALLS.append
    held = SimpleNamespace(
        counts=Counter("aab"), lists=defaultdict(list), last=deque([1, 2], 2), tally=Tally(a=1)
    )
    order, fixed = OrderedDict(a=1, b=2), (Pair(1, 2), Place(3), Slim(4), Move.DOWN)
    return [
        lambda: (square.area(), square.half, square.notes[:], square == Square(3.0, ["asked"])),
        lambda: (again(3), fibonacci(10), functools.partial(divmod, 7)(2)),
        lambda: (row.fill(2), grid.sum(), np.linalg.norm(row) > 3),
        lambda: (heapq.heappush(queue, 1), heapq.heappop(queue), note(1), len(queue)),
        lambda: (held.counts.update("b"), held.counts["b"], held.lists[1][:], held.tally["z"]),
        lambda: (held.last.append(3), list(held.last), order.move_to_end("a"), list(order)),
        lambda: (fixed[0]._replace(row=5).row, fixed[1].total(), fixed[2].size, fixed[3].delta),
        lambda: (fixed[3] is Move(1), isinstance(square, Shape), isinstance(1, Path)),
    ]


@pytest.mark.parametrize("number", range(8))
def test_a_copy_gives_what_the_code_gives_and_leaves_it_alone(number):
    program = programs()[number]
    before = digest_of(program), len(CALLS), Shape.made
    copied = Copier().copy(program)()
    assert before == (digest_of(program), len(CALLS), Shape.made)
    assert (copied, before[0] is None) == (program(), number == 7)


def test_what_is_opaque_does_nothing_and_will_not_pass_for_a_value(capsys):
    table, generator = np.ones(3), np.random.default_rng(0)

    def busy():
        import shutil

        print("x", file=sys.stderr), logging.error("x"), time.sleep(60), os.mkdir("made")  # noqa: PTH102
        with Path("a").open("w") as file:
            file.write(f"{time.time():.2f}")
        np.save("b", table), shutil.copy(__file__, "c"), pd.DataFrame([1]).to_csv("d")
        return generator.random() + random.random() + np.random.rand()  # noqa: NPY002

    states = generator.bit_generator.state, random.getstate()
    assert 0 < Copier().copy(busy)() < 3
    Copier().copy(lambda: table.tofile("e"))(), Copier().copy(lambda: table.dump("f"))()
    assert (list(Path().iterdir()), *capsys.readouterr()) == ([], "", "")
    assert states == (generator.bit_generator.state, random.getstate())
    for use in (float, bool, list, hash, np.asarray, lambda x: [1][x], lambda x: 1 in x):
        with pytest.raises(OpaqueError, match=r"time\.time.*live=True"):
            Copier().copy(lambda use=use: use(time.time() + 1))()


def test_a_swallowed_refusal_is_still_known():
    def careful():
        try:
            return float(time.time())
        except:  # noqa: E722
            return 0.0

    copier = Copier()
    assert copier.copy(careful)() == 0
    with pytest.raises(OpaqueError):
        copier.unknowns.check()


def test_an_agent_in_a_copy_learns_but_saves_nothing():
    agent = fq.QLearningAgent(lake(), initial_q=0, learning_rate=1)

    def learn():
        agent.update(14, 2, 1.0, True, 15)
        agent.save("agent.npz")
        return agent.q[14, 2]

    assert (Copier().copy(learn)(), agent.q[14, 2], list(Path().iterdir())) == (1, 0, [])


MODULE = """
import time
import gymnasium as gym
from gymnasium.envs.toy_text import FrozenLakeEnv
SLIP, UNUSED = False, 1

class Own(FrozenLakeEnv):
    @staticmethod
    def bonus(state):
        return [0.5, 1][:1][0] * (state in {"a", "b", 3})
    def step(self, action):
        print(self.bonus(self.s))
        return super().step(action)
    def render(self):
        return time.time()

gym.register("Own-v0", Own, kwargs={"map_name": "4x4"})
"""


@pytest.mark.filterwarnings("ignore:.*Overriding environment")
@pytest.mark.parametrize(
    ("old", "new", "is_same"),
    [
        ("class Own", "\n# a remark\nclass Own", True),
        ("UNUSED = False, 1", "UNUSED = False, 2", True),
        ("UNUSED = False", "UNUSED = True", False),
        ("0.5", "0.6", False),
        ("[:1]", "[1:]", False),
        ("4x4", "8x8", False),
    ],
)
def test_a_digest_follows_the_code_that_is_used(old, new, is_same, monkeypatch):
    monkeypatch.syspath_prepend(Path.cwd())
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    digests = []
    for text in (MODULE, MODULE.replace(old, new)):
        Path("own_module.py").write_text(text)
        importlib.invalidate_caches()
        config = importlib.import_module("own_module")
        digests.append(digest_of(lambda: gym.make("Own-v0", is_slippery=config.SLIP)))  # noqa: B023
        del sys.modules["own_module"], gym.registry["Own-v0"]
    assert (None in digests, digests[0] == digests[1]) == (False, is_same)


def test_what_comes_from_outside_has_no_digest():
    frame = pd.DataFrame([1])
    for value in (
        frame,
        lambda: np.loadtxt("map.txt"),
        lambda: fq.read_map("map.txt"),
        lambda: Path("map.txt").read_text(),
        lambda: os.environ["SLIP"],
        lambda: fq.QLearningAgent.load("agent.npz"),
    ):
        assert digest_of(value) is None


@pytest.mark.slow
def test_a_digest_is_the_same_in_another_process():
    code = f"""import sys; sys.path[:0] = {[str(ROOT / "tests"), str(ROOT / "tests/adapters")]!r}
import test_copying as t, gym_frozenq as fq
env = t.gym.wrappers.TransformReward(fq.LogRewards(t.lake(), "log.csv"), lambda r: r in {{"a", 1}})
print(t.digest_of((t.programs()[:7], env, fq.SarsaAgent, fq.QLearningAgent(env, seed=0))))"""
    said = [python("-c", code, env={**os.environ, "PYTHONHASHSEED": x}).stdout for x in "12"]
    assert (len(said[0].strip()), said[0]) == (64, said[1])
