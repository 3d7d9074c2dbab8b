import dataclasses
import io
import pickle
import sys

import gymnasium as gym
import numpy as np
from helpers import lake
from IPython.core.formatters import DisplayFormatter
from own_envs import newest

import gym_frozenq as fq


def in_a_cell(result):
    return DisplayFormatter().format(result)[0]["text/plain"].splitlines()


def test_a_lakes_solution_is_a_grid():
    solution = fq.solve(fq.make_lake(["SFH", "HFG"], is_slippery=False), 0.5)
    heading, *grid = in_a_cell(solution)
    assert "γ = 0.5" in heading
    assert grid == ["0.25 →  0.50 ↓  H", "     H  1.00 →  G"]
    for same in (pickle.loads(pickle.dumps(solution)), dataclasses.replace(solution)):
        assert repr(same) == repr(solution)


def test_arrows_point_as_the_envs_own_actions_do():
    assert in_a_cell(fq.solve(newest("CliffWalking"), 1))[-1].split()[:3] == ["−13.0", "↑", "H"]


def test_large_envs_are_cut_short():
    taxi = in_a_cell(fq.solve(newest("Taxi")))
    assert (taxi[3].split(), len(taxi)) == (["1", "9.62", "pickup"], 15)
    assert "12 of 500 states" in taxi[-1]
    large = in_a_cell(fq.solve(fq.make_lake(fq.random_map(30, seed=0))))
    assert len(large) == 14
    assert "144 of 900 states" in large[-1]


def test_a_solution_made_by_hand_shows_and_works():
    env = gym.make("FrozenLake-v1")
    found = fq.solve(env)
    solution = fq.Solution(found.q, found.v, found.policy, 0.99)
    assert in_a_cell(solution)[2].split() == ["0", "0.54", "0"]
    assert fq.evaluate(env, solution).success == fq.evaluate(env, found).success
    assert "−∞" in repr(fq.Solution(np.zeros((1, 1)), np.array([-np.inf]), np.array([0]), 1))


def test_a_solution_can_be_printed_into_a_pipe_of_windows(monkeypatch):
    pipe = io.TextIOWrapper(io.BytesIO(), "cp1252", write_through=True)
    monkeypatch.setattr(sys, "stdout", pipe)
    print(fq.solve(lake("FrozenLake-v1")))
    assert b"0.54 <  0.50 ^" in pipe.buffer.getvalue()


def test_a_round_is_a_grid_and_a_list_of_rounds_has_a_line_for_each():
    rounds = fq.value_iteration(fq.make_lake(["SFFG"], is_slippery=False), 0.5)
    assert "next()" in in_a_cell(rounds)[0]
    assert in_a_cell(next(rounds))[1:] == ["0.00 ·  0.00 ·  1.00 →  G"]
    assert in_a_cell(rounds)[-1] == "0.00 ·  0.00 ·  1.00 →  G"
    assert [line.count("Round(number=") for line in in_a_cell(list(rounds))] == [1, 1, 1]
    unfinished = fq.policy_iteration(lake())
    unfinished.close()
    assert list(unfinished) == []
