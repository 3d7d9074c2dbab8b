"""Reads the update off the tables of loops in many styles, right and wrong."""

import pytest
from loops import (
    BLACKJACK,
    CART_POLE,
    CLIFF,
    EXPECTED,
    FIRM,
    LINE,
    MASKED,
    SARSA,
    SMALL,
    TAXI,
    read,
)

BY_VISITS = {"rate": "1 / seen[s, a]"}
HOLE = {"shape": "r = -1 if terminated and not r else r"}
COST = {"shape": "r = 10 if r else -5 if terminated else -0.02"}
FALLING = {"rate": "0.8 * 0.99**episode"}
RANDOM = {"table": "rng.random((n, k))"}
# A beginner's first script. The goal is found seldom, and then the table settles quickly.
SPARSE = {
    "made": {"is_slippery": False},
    "episodes": 1000,
    "epsilon": "1 - episode / 1000",
    "rate": "0.5",
}


RIGHT = {
    "plain": ({}, "q-learning", 0.3, {}),
    "mixed": ({"line": "Q[s, a] = 0.7 * Q[s, a] + 0.3 * (r + g * future)"}, "q-learning", 0.3, {}),
    "no mask": ({"ends": "False"}, "q-learning", 0.3, {}),
    "float32": ({"table": "np.zeros((n, k), np.float32)"}, "q-learning", 0.3, {}),
    "lists": ({"table": "[[0] * k for _ in range(n)]"}, "q-learning", 0.3, {}),
    "dict": ({"table": "defaultdict(lambda: np.zeros(k))"}, "q-learning", 0.3, {}),
    "cart pole": ({**CART_POLE, "episodes": 20}, "q-learning", 0.3, {}),
    "cart pole, sarsa": ({**CART_POLE, **SARSA, "episodes": 20}, "sarsa", 0.3, {}),
    "cart pole, penalty": (
        {**CART_POLE, "episodes": 20, "shape": "r = -200 if terminated else r"},
        "q-learning",
        0.3,
        {"end_reward": -201},
    ),
    "blackjack": (
        {**BLACKJACK, "table": "defaultdict(lambda: np.zeros(k))"},
        "q-learning",
        0.3,
        {},
    ),
    "tests between": ({"is_test": "episode % 3 == 2"}, "q-learning", 0.3, {}),
    "own limit": ({"cap": 6, "episodes": 300}, "q-learning", 0.3, {}),
    "odd discount": ({"g": 0.8765}, "q-learning", 0.3, {}),
    "ones": ({"table": "np.ones((n, k))"}, "q-learning", 0.3, {}),
    "random": (RANDOM, "q-learning", 0.3, {}),
    "firm": ({"made": FIRM}, "q-learning", 0.3, {}),
    "no rate": ({"made": FIRM, "rate": "1"}, "q-learning", 1, {}),
    "undiscounted": ({"g": 1}, "q-learning", 0.3, {}),
    "low discount": ({"g": 0.4}, "q-learning", 0.3, {}),
    "timeouts": ({"made": {**SMALL, "max_episode_steps": 7}, **RANDOM}, "q-learning", 0.3, {}),
    "sarsa": (SARSA, "sarsa", 0.3, {}),
    "sarsa, random": ({**SARSA, **RANDOM}, "sarsa", 0.3, {}),
    "expected": (EXPECTED, "expected-sarsa", 0.3, {}),
    "expected, ε falls": ({**EXPECTED, "epsilon": "0.99**episode"}, "expected-sarsa", 0.3, {}),
    "α falls": (FALLING, "q-learning", None, {}),
    "α falls, sarsa": ({**FALLING, **SARSA}, "sarsa", None, {}),
    "α by visits": (BY_VISITS, "q-learning", None, {}),
    "hole": (HOLE, "q-learning", 0.3, {"hole_reward": -1}),
    "hole, α falls": ({**HOLE, **FALLING}, "q-learning", None, {"hole_reward": -1}),
    "hole, ones": ({**HOLE, "table": "np.ones((n, k))"}, "q-learning", 0.3, {"hole_reward": -1}),
    "large goal": (
        {"shape": "r *= 10", "g": 1, "rate": "0.1"},
        "q-learning",
        0.1,
        {"goal_reward": 9},
    ),
    "bump": ({"shape": "r -= 0.1 * (s2 == s)"}, "q-learning", 0.3, {"bump_reward": -0.1}),
    "costs": (
        {**COST, **SARSA},
        "sarsa",
        0.3,
        {"step_reward": -0.02, "goal_reward": 9, "hole_reward": -5},
    ),
    "taxi": ({"env_id": TAXI, "made": {}, "episodes": 6}, "q-learning", 0.3, {}),
    "cliff": ({"env_id": CLIFF, "made": {}, "episodes": 3, **SARSA}, "sarsa", 0.3, {}),
}
SEEDS = [0, pytest.param(1, marks=pytest.mark.slow)]


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("name", RIGHT)
def test_a_right_update_is_named_with_its_numbers(name, seed):
    style, rule, rate, added = RIGHT[name]
    update = read(seed, **style).figures()
    assert (update["rule"], update["learning_rate"], update["fault"]) == (rule, rate, None)
    assert (update["discount"], update["added_rewards"]) == (style.get("g", 0.9), added)
    assert (update["falling_learning_rate"] is None) == (rate is not None)


UNKNOWN = {
    "rate rises": {"rate": "0.1 + episode / 200"},
    "random rate": {"rate": "rng.random()"},
    "bonus": {"shape": "r += 0.1 / np.sqrt(1 + seen[s, a])"},
    "softmax": {"future": "np.exp(Q[s2]) @ Q[s2] / np.exp(Q[s2]).sum()", **RANDOM},
    "replay": {"line": f"{LINE}; Q[rng.integers(n)] *= 0.99"},
    "rounded": {"line": f"{LINE}; Q[s, a] = round(Q[s, a], 2)"},
    "visits and a cost": {"rate": "1 / seen[s, a] ** 0.6", "shape": "r -= 0.01", "made": FIRM},
    "too short": {"episodes": 1},
}


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("name", UNKNOWN)
def test_what_we_do_not_know_is_neither_named_nor_accused(name, seed):
    verdict = read(seed, **UNKNOWN[name])
    assert (verdict.rule, verdict.fault) == (None, None)


WRONG = {
    "subtracted_twice": {
        "line": "Q[s, a] = (1 - rate) * Q[s, a] + rate * (r + g * future - Q[s, a])"
    },
    "discount_bracket": {"line": "Q[s, a] += rate * (r + g * (future - Q[s, a]))"},
    "discounted_reward": {"line": "Q[s, a] += rate * (g * (r + future) - Q[s, a])"},
    "not_subtracted": {"line": "Q[s, a] += rate * (r + g * future)"},
    "whole_table_max": {"future": "Q.max()", "ends": "False"},
    "current_row_max": {"future": "Q[s].max()", "ends": "False"},
    "argmax": {"future": "Q[s2].argmax()", "ends": "False"},
    "same_action": {"future": "Q[s2, a]"},
    "assigned": {"line": LINE.replace("+=", "=")},
    "next_state_updated": {"line": f"s = s2; {LINE}"},
    "integer_table": {"table": "np.zeros((n, k), int)"},
    "future_after_end": {"ends": "False", **RANDOM},
    "future_dropped_at_timeout": {
        "ends": "terminated or truncated",
        "made": {**SMALL, "max_episode_steps": 8},
    },
    "last_step_skipped": {"line": f"if not terminated: {LINE}", **RANDOM},
    "next_action_not_taken": {"future": "Q[s2][choose(s2)]"},
    "state_not_advanced": {"advance": "a = choose(s)"},
}


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(
    ("fault", "more"),
    [
        *((fault, {}) for fault in WRONG),
        ("subtracted_twice", {"g": 1, "made": FIRM}),
        ("subtracted_twice", HOLE),
        ("subtracted_twice", SPARSE),
        ("same_action", SPARSE),
        ("assigned", SPARSE),
        ("assigned", SARSA),
        ("discount_bracket", SARSA),
        ("argmax", FALLING),
        ("argmax", BY_VISITS),
        ("subtracted_twice", BY_VISITS),
        ("discount_bracket", BY_VISITS),
        ("current_row_max", BY_VISITS),
        ("subtracted_twice", {**CART_POLE, "episodes": 20}),
        ("argmax", {**CART_POLE, "episodes": 20}),
        ("argmax", {**BLACKJACK, "ends": "terminated"}),
        ("last_step_skipped", {**CART_POLE, "episodes": 20, "table": "np.zeros((n, k))"}),
        ("last_step_skipped", {**MASKED, "episodes": 500, "table": "np.zeros((n, k))"}),
        ("current_row_max", {"made": {}, "episodes": 600}),
        ("not_subtracted", {"made": FIRM, "episodes": 900, "rate": "0.9"}),
        ("current_row_max", {"ends": "terminated"}),
        ("future_after_end", {"table": "np.ones((n, k))"}),
        ("future_after_end", SARSA),
        ("integer_table", {"env_id": TAXI, "made": {}, "episodes": 6}),
    ],
    ids=str,
)
def test_each_fault_is_named(fault, more, seed):
    assert read(seed, **{**WRONG[fault], **more}).fault == fault
