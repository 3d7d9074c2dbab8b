"""What the steps show of how a loop acts, and what reading them costs."""

import numpy as np
import pytest
from loops import CART_POLE, FIRM, FIRST_OF_EQUALS, MASKED, SMALL, TAXI, read, record
from random_loops import METHODS, outcome

from gym_frozenq.inspector.rules.recorder import Recorder
from gym_frozenq.inspector.rules.verdict import verdict_of

FLIPPED = "rng.integers(k) if rng.random() > eps else np.argmax(Q[s])"
LAST_OF_EQUALS = {
    "choice": "rng.integers(k) if rng.random() < eps else k - 1 - Q[s, ::-1].argmax()"
}
FAULTS = {
    "not_greedy": {"choice": "rng.integers(k) if rng.random() < eps else np.argmin(Q[s])"},
    "exploration_rises": {"choice": FLIPPED, "epsilon": "0.99**episode", "episodes": 300},
    "never_explores": {"choice": "np.argmax(Q[s])", "episodes": 40},
    "same_seed": {"reseed": "7", "episodes": 30},
    "steps_after_end": {"stop": "truncated", "episodes": 5},
}
HARMLESS = {
    "one seed on firm ice": {"reseed": "7", "made": FIRM, "episodes": 30},
    "a seed for each episode": {"reseed": "episode", "episodes": 30},
    "greedy among costs": {"choice": "np.argmax(Q[s])", "shape": "r -= 1", "episodes": 40},
    "greedy with random ties": {"epsilon": "0", "episodes": 40},
    "repeated actions": {
        "choice": "a if env.number % 4 else greedy(s)",
        "table": "rng.random((n, k))",
    },
    "the state is set by hand": {
        "advance": "s = env.unwrapped.s = env.state = rng.integers(n); a = choose(s)",
        "stop": "False",
        "episodes": 1,
    },
    "only random": {"epsilon": "1"},
    "a test before the training": {**FIRST_OF_EQUALS, "is_test": "episode < 20", "epsilon": "1"},
    "a few steps past the end": {"stop": "t == 30", "episodes": 1},
}


@pytest.mark.parametrize("fault", FAULTS)
def test_each_fault_of_acting_is_named(fault):
    verdict = read(**FAULTS[fault])
    assert (verdict.figures()["acting"], verdict.fault) == ([fault], fault)
    assert verdict.has_fault and len(verdict.lines()) >= 2


def test_a_choice_from_the_row_of_the_state_before_is_not_greedy():
    stale = {"advance": "s, a = s2, choose(s)", "epsilon": "0.3", "episodes": 10}
    assert read(env_id=TAXI, made={}, **stale).fault == "not_greedy"


@pytest.mark.parametrize("name", HARMLESS)
def test_a_harmless_habit_is_not_accused(name):
    assert read(**HARMLESS[name]).fault is None


@pytest.mark.slow
def test_no_correct_loop_is_accused_or_misnamed():
    near_misses = [14, 954, 1411, 2303, 2543, 2986, 5894, 6307, 6797, 10230, 10481, 11045, 21313]
    outcomes = [outcome(seed)[1] for seed in [*range(60), *near_misses]]
    assert set(outcomes) == {"named", "unnamed"}
    assert outcomes.count("named") >= 20


@pytest.mark.parametrize(
    ("style", "is_random"), [({}, True), (FIRST_OF_EQUALS, False), (LAST_OF_EQUALS, False)]
)
def test_ties(style, is_random):
    verdict = read(env_id=TAXI, made={}, episodes=4, epsilon="0.3", **style)
    assert (verdict.breaks_ties_at_random, verdict.keeps_to_mask) == (is_random, False)


def test_ties_show_in_a_loop_that_only_plays():
    table = "np.arange(n)[:, None] % 2 * np.eye(k)[2]"
    assert read(table=table, line="pass", epsilon="0", episodes=40).breaks_ties_at_random


def test_ties_are_among_the_allowed_actions():
    verdict = read(**MASKED, episodes=4, epsilon="0.1")
    assert (verdict.breaks_ties_at_random, verdict.keeps_to_mask) == (False, True)


@pytest.mark.parametrize(
    ("stop", "ignores"), [("terminated", True), ("terminated or truncated", False)]
)
def test_truncation(stop, ignores):
    verdict = read(made={**SMALL, "max_episode_steps": 4}, stop=stop, episodes=20)
    assert (verdict.ignores_truncation, verdict.fault) == (ignores, None)


@pytest.mark.parametrize(
    ("method", "words"),
    [("monte carlo", "Monte Carlo"), ("traces", "traces"), ("n-step", "n-step")],
)
def test_another_method_is_not_asked_to_check_its_formula(method, words):
    verdict = read(**METHODS[method], **CART_POLE, episodes=10)
    assert verdict.knows_update and words in verdict.lines()[0]
    assert (verdict.rule, verdict.fault) == (None, None)


def feed(recorder, steps, update):
    for number in range(1, steps + 1):
        if number >= recorder.due:
            recorder.step(number, number % 5, 0, 1.0, (number + 1) % 5, False, False)
        update(number)


def test_a_long_run_is_read_in_few_steps():
    table = np.zeros((5, 2))
    recorder = Recorder(lambda: table)
    feed(recorder, 300_000, lambda number: table.__setitem__((number % 5, 0), number))
    assert len(recorder.steps) < 6000 and recorder.steps[-1].number > 250_000


def test_a_slow_table_is_read_seldom(monkeypatch):
    clock = [0.0]
    monkeypatch.setattr("gym_frozenq.inspector.rules.recorder.perf_counter", lambda: clock[0])

    def wait(seconds):
        clock[0] += seconds
        return np.zeros((5, 2))

    feed(recorder := Recorder(lambda: wait(0.01)), 20_000, lambda _: wait(0.001))
    assert len(recorder.steps) > 50 and clock[0] < 20 * 1.1


def test_entries_that_come_to_exist_are_no_changes():
    table = np.full((9, 4), np.nan)
    recorder, rng = Recorder(lambda: table), np.random.default_rng(0)
    state = 0
    for number in range(1, 200):
        action, after, reward = rng.integers(4), rng.integers(9), rng.random()
        recorder.step(number, state, action, reward, after, False, False)
        old = np.nan_to_num(table[state, action])
        table[state, action] = old + 0.5 * (reward + 0.9 * np.nan_to_num(table[after]).max() - old)
        state = after
    assert verdict_of(recorder).lines() == ["Your update is Q-learning with α = 0.5 and γ = 0.9."]


def test_a_table_that_overflows_is_judged_by_its_early_steps():
    line = "Q[s, a] += r + 0.99 * future"
    recorder = record(line=line, episodes=400, table="np.ones((n, k), np.float32)", epsilon="1")
    assert not np.isfinite(recorder.steps[-1].best_anywhere)
    with np.errstate(all="raise"):
        assert verdict_of(recorder).fault == "not_subtracted"
