"""The inspector reads a container as `evaluate` does, and runs none of its methods."""

import gymnasium as gym
import numpy as np
import pandas as pd
import pytest

import gym_frozenq as fq
from gym_frozenq.adapters.env_info import EnvInfo
from gym_frozenq.adapters.tables import estimate_of
from gym_frozenq.inspector.extract import numbers_of

INFO = EnvInfo(gym.make("FrozenLake-v1"))
SHAPE = INFO.layout.shape
Q = np.random.default_rng(0).normal(size=(16, 4))


@pytest.mark.parametrize(
    "table",
    [
        Q,
        Q.T.copy(),
        Q.tolist(),
        pd.DataFrame(Q),
        [dict(enumerate(row)) for row in Q],
        dict(enumerate(Q)),
        dict(np.ndenumerate(Q)),
        {divmod(state, 4): row for state, row in enumerate(Q)},
        {(divmod(state, 4), action): x for (state, action), x in np.ndenumerate(Q)},
    ],
)
def test_both_read_the_same_numbers(table):
    found = numbers_of(table, SHAPE)
    assert found.tolist() == estimate_of(table, INFO).table.tolist() == Q.tolist()


@pytest.mark.parametrize("table", [Q.T.tolist(), list(Q.T), pd.DataFrame(Q.T)])
def test_only_an_array_may_be_transposed(table):
    assert numbers_of(table, SHAPE) is None
    with pytest.raises(ValueError, match="transposed"):
        estimate_of(table, INFO)


def test_a_transposed_file_is_read_and_a_square_table_is_not_turned():
    np.save("q.npy", Q.T)
    assert fq.read_q("q.npy", INFO.env).tolist() == Q.tolist()
    small = EnvInfo(fq.make_lake(["SF", "FG"]))
    assert estimate_of(Q[:4], small).table.tolist() == Q[:4].tolist()
    assert numbers_of(Q[:4], small.layout.shape).tolist() == Q[:4].tolist()


def test_an_agent_of_another_env_is_not_turned():
    solution = fq.Solution(Q.T, np.zeros(4), np.zeros(4, int), 0.9)
    with pytest.raises(ValueError, match=r"\(4, 16\)"):
        estimate_of(solution, INFO)


@pytest.mark.parametrize("table", [Q.reshape(4, 4, 4), Q.reshape(4, 4, 4).tolist()])
def test_a_script_may_index_by_row_and_column(table):
    assert numbers_of(table, SHAPE).tolist() == Q.tolist()


def test_integers_stay_integers_and_a_missing_state_is_nan():
    assert numbers_of(np.ones((16, 4), np.int8), SHAPE).dtype == np.int8
    assert np.isnan(numbers_of({0: 1}, SHAPE)).tolist() == [False] + [True] * 15


def test_a_list_with_anything_but_numbers_is_passed_over():
    calls = []
    other = type("Other", (), {"__str__": calls.append, "__float__": calls.append})()
    for thing in ([False] * 16, [0, *[other] * 15], [[0, 0, 0, other]] * 16):
        assert numbers_of(thing, SHAPE) is None
    assert calls == []


def test_no_method_of_the_script_runs():
    calls = []

    def note(self, *arguments):
        calls.append(arguments)
        raise AttributeError

    names = ("__getattribute__", "__len__", "__iter__", "__getitem__", "__array__", "items")
    names += ("__str__", "__repr__", "__float__")
    spy = dict.fromkeys(names, note)
    for table in (
        Q.view(type("Array", (np.ndarray,), spy)),
        type("Dict", (dict,), spy)(enumerate(Q)),
    ):
        assert numbers_of(table, SHAPE).tolist() == Q.tolist()
    other = type("Other", (), spy)()
    for thing in (other, [other] * 16, {0: other}, np.array([None] * 16)):
        assert numbers_of(thing, SHAPE) is None
    assert calls == []
