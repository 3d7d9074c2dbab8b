"""Reads the update off the tables of loops in many styles, right and wrong."""

import numpy as np
import pytest
from loops import (
    BLACKJACK,
    CART_POLE,
    CLIFF,
    EXPECTED,
    FIRM,
    FIRST_OF_EQUALS,
    LINE,
    MASKED,
    SARSA,
    SMALL,
    TAXI,
    read,
    record,
)

from gym_frozenq.inspector.rules.recorder import Recorder
from gym_frozenq.inspector.rules.verdict import verdict_of
from gym_frozenq.locales import speaking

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
    "α drops at the end": ({"rate": "0.9 if episode < 60 else 1e-5"}, "q-learning", None, {}),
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


@pytest.mark.slow
@pytest.mark.parametrize("name", RIGHT)
def test_a_right_update_is_named_with_its_numbers(name):
    style, rule, rate, added = RIGHT[name]
    update = read(**style).figures()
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
    "one action, and a value for each end": {
        "choice": "1",
        "line": "if terminated: Q[s2, a] += rate * (r - 1 - Q[s2, a])",
    },
    "bumps left out": {"line": f"if s2 != s: {LINE}", "made": FIRM},
    "too short": {"episodes": 1},
}


@pytest.mark.slow
@pytest.mark.parametrize("name", UNKNOWN)
def test_what_we_do_not_know_is_neither_named_nor_accused(name):
    verdict = read(**UNKNOWN[name])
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


@pytest.mark.parametrize("fault", WRONG)
def test_each_fault_is_named(fault):
    assert read(**WRONG[fault]).fault == fault


@pytest.mark.slow
@pytest.mark.parametrize(
    ("fault", "more"),
    [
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
        ("whole_table_max", BY_VISITS),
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
        ("future_after_end", {**BLACKJACK, "table": "defaultdict(lambda: np.zeros(k))"}),
        ("future_after_end", {**CART_POLE, "episodes": 20}),
        ("integer_table", {"env_id": TAXI, "made": {}, "episodes": 6}),
    ],
)
def test_a_fault_is_named_in_other_settings(fault, more):
    assert read(**{**WRONG[fault], **more}).fault == fault


def test_the_maximum_over_allowed_actions_is_right():
    verdict = read(**MASKED, episodes=4)
    assert verdict.lines() == [
        "Your update is Q-learning over the allowed actions with α = 0.3 and γ = 0.9."
    ]
    assert verdict.keeps_to_mask and verdict.figures()["masked"]


def test_the_maximum_over_a_script_s_own_list_of_actions_is_right():
    moves = "[x for x in range(4) if x != {0} % 4]"
    verdict = read(
        choice=f"rng.choice({moves.format('s')})",
        future=f"Q[s2, {moves.format('s2')}].max()",
        **RANDOM,
    )
    assert (verdict.rule, verdict.fault, verdict.figures()["masked"]) == ("q-learning", None, True)


@pytest.mark.parametrize(("style", "rule"), [({}, "q-learning"), (SARSA, "sarsa")])
def test_rewards_from_the_script_s_own_table_are_right(style, rule):
    verdict = read(setup="R = rng.normal(size=(n, k))", shape="r = R[s, a]", episodes=50, **style)
    assert (verdict.rule, verdict.discount, verdict.fault) == (rule, 0.9, None)
    assert verdict.adds_rewards and verdict.figures()["own_rewards"]


@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(n, marks=pytest.mark.slow) for n in range(1, 10))]
)
def test_the_steps_that_changed_nothing_give_away_a_value_subtracted_twice(seed):
    # At α = 0.5 on firm ice, each entry changes once or twice, just as Q-learning's would.
    style = {**WRONG["subtracted_twice"], **FIRST_OF_EQUALS, "rate": "0.5", "episodes": 400}
    verdict = read(seed, made={"is_slippery": False}, epsilon="1 - episode / 2000", **style)
    assert verdict.fault == "subtracted_twice" or verdict.rule is None
    assert verdict.fault or seed


def test_a_rule_that_skips_some_steps_is_not_called_right():
    verdict = read(line=f"if t % 4 != 1: {LINE}", episodes=40, **RANDOM)
    assert (verdict.rule, verdict.fault) == (None, None)


def test_a_last_cost_that_is_never_learnt_is_shown_and_not_accused():
    verdict = read(env_id=CLIFF, made={}, episodes=8, line=f"if not terminated: {LINE}")
    assert (verdict.rule, verdict.fault, verdict.adds_rewards) == ("q-learning", None, False)
    assert verdict.lines()[3] == "  Your table: Q[35, 2] stayed at 0."


@pytest.mark.parametrize(("rate", "is_doubted"), [(0.3, True), (1, False)])
def test_a_bracket_that_reads_as_other_rewards_is_set_beside_the_script_s_numbers(rate, is_doubted):
    recorder = record(line="Q[s, a] += rate * r + g * future - Q[s, a]", episodes=60)
    verdict = verdict_of(recorder, learning_rate=rate, discount=0.9)
    assert (verdict.figures()["learning_rate"], verdict.fault) == (1, None)
    assert ("check the brackets" in " ".join(verdict.lines())) == is_doubted


def by_hand(*updates):
    """Each update is a state, an action, a reward, a next state and a formula."""
    table = np.arange(40.0).reshape(20, 2) % 7 + np.arange(20)[:, None] / 8
    recorder = Recorder(lambda: table)
    for number, (state, action, reward, next_state, update) in enumerate(updates):
        recorder.step(number + 1, state, action, reward, next_state, False, False)
        table[state, action] = update(table[state, action], reward, table[next_state].max())
    recorder.step(len(updates) + 1, 0, 0, 0, 0, False, False)
    return verdict_of(recorder)


def q_learning(q, r, best):
    return q + 0.25 * (r + 0.8 * best - q)


def twice(q, r, best):
    return q + 0.25 * (r + 0.8 * best - 2 * q)


def with_a_cost(q, r, best):
    return q_learning(q, r - 2, best)


@pytest.mark.parametrize(
    ("update", "too_few", "enough"), [(q_learning, 4, 5), (twice, 7, 8), (with_a_cost, 14, 15)]
)
def test_thin_evidence_names_nothing(update, too_few, enough):
    updates = [(n, n % 2, n % 3 + 1, n + 1, update) for n in range(enough)]
    assert by_hand(*updates[:too_few]).lines() == [
        "We cannot tell which update this is, because the table changed too little to be sure."
    ]
    assert by_hand(*updates).rule == "q-learning"


@pytest.mark.parametrize("update", [q_learning, twice])
def test_two_readings_that_fit_alike_name_nothing(update):
    # With no reward, α = 0.25 and γ = 0.8 with Q subtracted twice is α = 0.5 and γ = 0.4. And a
    # γ around the reward too cannot be told from the right rule.
    verdict = by_hand(*[(n, n % 2, 0, n + 1, update) for n in range(18)])
    assert (verdict.rule, verdict.fault) == (None, None)


def test_a_future_that_is_always_zero_does_not_tell_the_discount():
    table = np.array([[5.0, 9.0], [-1.0, 0.0]])
    recorder = Recorder(lambda: table)
    for n in range(20):
        recorder.step(n + 1, 0, 0, n % 3, 1, False, False)
        table[0, 0] += 0.25 * (n % 3 - table[0, 0])
    assert verdict_of(recorder).rule is None


def with_rates(rates, times_q=1):
    """Visits five entries in turn, each time with the next α."""

    def update(rate):
        return lambda q, r, best: q + rate * (r + 0.8 * best - times_q * q)

    return by_hand(*[(n % 5, 0, n * n % 7, 5 + n % 11, update(x)) for n, x in enumerate(rates)])


def test_a_looser_test_of_the_rate_needs_more_changes():
    falling = 0.5 * 0.98 ** np.arange(100)
    by_entry = falling * (1 - np.arange(100) % 5 * 0.13)
    assert [with_rates(x).rule for x in (falling[:20], by_entry[:50])] == [None, None]
    assert [with_rates(x).rule for x in (falling[:30], by_entry)] == ["q-learning"] * 2


def test_a_fault_needs_rates_that_follow_one_schedule():
    turn, entry = np.divmod(np.arange(150), 5)
    assert with_rates(0.4 * 0.95**turn * (1 - entry * 0.13), times_q=2).fault is None
    assert with_rates(0.4 * 0.95 ** (turn + entry * 2), times_q=2).fault == "subtracted_twice"


def test_own_rewards_do_not_hide_a_value_subtracted_twice():
    own = {"setup": "R = rng.normal(size=(n, k))", "shape": "r = R[s, a]", "episodes": 50}
    assert read(**own, **WRONG["subtracted_twice"]).rule is None


def test_a_typo_with_no_name_gets_one_real_step():
    def minus(q, r, best):
        return q + 0.25 * (r - 0.8 * best - q)

    updates = [(n + 1, 1, 1, n + 2, minus) for n in range(12)]
    assert by_hand(*updates).lines()[1:] == [
        "  One step: action 1 gave a reward of 1, and max Q[4] was 2.5.",
        "  Your table: Q[3, 1] went from 0.375 to 0.03125.",
        "  Q-learning: 0.375 + α × (1 + γ × 2.5 − 0.375), which is between 0.375 and 3.5",
    ]


def test_the_real_step_uses_the_script_s_own_numbers():
    recorder = record(future="min(Q[s2])", episodes=20, **RANDOM)
    verdict = verdict_of(recorder, learning_rate=0.3, discount=0.9)
    step = verdict.update.example
    wanted = 0.7 * step.old + 0.3 * (step.reward + 0.9 * step.future)
    assert verdict.fault is None and abs(wanted - step.new) > 0.001
    assert verdict.lines()[-2].endswith(f" = {wanted:.5g}")


def test_the_real_step_tells_the_reward_that_would_fit():
    recorder = record(shape="r = 3 + rng.random() / 100", episodes=20, **RANDOM)
    lines = verdict_of(recorder, learning_rate=0.3, discount=0.9).lines()
    assert lines[-1].startswith("  If your code computes its own reward, 3.00")


def test_an_action_left_over_from_the_episode_before_is_shown():
    verdict = read(**CART_POLE, episodes=30, shape="a = a if t else 0")
    assert (verdict.rule, verdict.fault) == ("q-learning", None)
    assert "first step of an episode, it took action 1 and updated" in verdict.lines()[1]


def test_a_last_step_of_another_kind_is_shown_and_not_accused():
    verdict = read(**CART_POLE, episodes=20, line=f"{LINE}; Q[s, a] *= not terminated")
    assert (verdict.rule, verdict.fault) == ("q-learning", None)
    assert "last step it does something else" in verdict.lines()[1]
    assert verdict.lines()[3].startswith("  Your table: Q[s, ")
    assert verdict.lines()[3].endswith(" to 0.")


@pytest.mark.parametrize(
    ("language", "words"), [("en", "subtracted twice"), ("es", "se resta dos veces")]
)
def test_a_wrong_rule_is_written_beside_the_right_one(language, words):
    verdict = read(**WRONG["subtracted_twice"], episodes=40)
    with speaking(language):
        _, fault, yours, right = verdict.lines()
    assert words in fault
    assert yours.endswith("max Q[s'] - Q[s, a] - Q[s, a])")
    assert right.endswith("(r + γ * max Q[s'] - Q[s, a])")
