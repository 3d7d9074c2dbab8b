"""The planners' `tol`, first policy and seconds, against the book's loops on Gymnasium's `P`."""

import time

import gymnasium as gym
import numpy as np
import pytest
from helpers import lake
from matplotlib.figure import Figure

import gym_frozenq as fq
from gym_frozenq.envs.making import newest_id

ENV = gym.make("FrozenLake-v1")


def look_ahead(v):
    rows = (row.values() for row in ENV.unwrapped.P.values())
    return np.array([[sum(p * (r + 0.9 * v[s]) for p, s, r, _ in x) for x in row] for row in rows])


def sweeps(v, value_of, tol):
    while True:
        v, before = value_of(look_ahead(v)), v
        yield v
        if abs(v - before).max() < tol:
            return


@pytest.mark.parametrize("tol", [1e-2, 1e-5, 1e-13])
def test_sweeps_stop_at_the_first_change_below_tol(tol):
    for rounds, value_of in (
        (fq.value_iteration(ENV, 0.9, tol=tol), lambda q: q.max(axis=1)),
        (fq.policy_evaluation(ENV, fq.Policy([1] * 16), 0.9, tol=tol), lambda q: q[:, 1]),
    ):
        expected = list(sweeps(np.zeros(16), value_of, tol))
        assert np.array([each.v for each in rounds]) == pytest.approx(np.array(expected))


@pytest.mark.parametrize("tol", [None, 1e-3])
def test_policy_iteration_begins_with_the_policy_that_is_given(tol):
    first, *_, last = fq.policy_iteration(ENV, 0.9, policy=["down"] * 16, tol=tol)
    *_, expected = sweeps(np.zeros(16), lambda q: q[:, 1], tol or 1e-14)
    assert first.v == pytest.approx(expected)
    assert first.actions_changed == np.count_nonzero(first.policy != 1)
    assert last.v == pytest.approx(fq.solve(ENV, 0.9).v, abs=10 * (tol or 1e-9))


def test_an_optimal_first_policy_takes_one_round():
    assert len(list(fq.policy_iteration(ENV, policy=fq.solve(ENV)))) == 1


def test_a_first_policy_with_no_value_is_named():
    cliff = gym.make(newest_id("CliffWalking"))
    for tol in (None, 1e-3):
        with pytest.raises(ValueError, match="first policy never ends from state 0"):
            next(fq.policy_iteration(cliff, 1, policy=["up"] * 48, tol=tol))


@pytest.mark.parametrize("tol", [0, -1, np.nan, "small"])
def test_a_wrong_tol_is_refused_at_once(tol):
    with pytest.raises(ValueError, match="tol"):
        fq.value_iteration(ENV, tol=tol)


def test_a_round_s_seconds_leave_out_the_caller_s(monkeypatch):
    clock = iter(range(1000))
    monkeypatch.setattr(time, "perf_counter", lambda: next(clock))
    for planner in (fq.value_iteration, fq.policy_iteration):
        assert {x.seconds for x in planner(lake()) if time.perf_counter()} == {1}


def test_convergence_of_labelled_series():
    series = {f"γ = {x}": list(fq.value_iteration(lake(), x)) for x in (0.5, 0.25)}
    ax = fq.plot.convergence(series, ax=Figure().subplots())
    assert [text.get_text() for text in ax.get_legend().texts] == list(series)
    assert list(ax.lines[1].get_ydata()) == [*(0.25**n for n in range(6)), 0]
    ax = fq.plot.convergence(series, measure="distance", across="seconds", ax=Figure().subplots())
    seconds, distances = ax.lines[0].get_data()
    assert (distances[0], ax.get_xlabel()) == (0.5, "Seconds")
    assert seconds[-1] == pytest.approx(sum(each.seconds for each in series["γ = 0.5"]))
    for wrong, told in (({}, "no rounds"), ({"a": [0.1]}, "needs rounds")):
        with pytest.raises(ValueError, match=told):
            fq.plot.convergence(wrong)
