"""Sentences that a report must not say, and what it says in their place."""

import re
from types import SimpleNamespace

import pytest

import gym_frozenq as fq
from gym_frozenq.inspector import enrichment

START = """
import gymnasium as gym, numpy as np
rng = np.random.default_rng(0)
CLIFF = max(name for name in gym.registry if name.startswith("CliffWalking-"))
env, Q = gym.make("FrozenLake-v1", desc=["SFF", "FHF", "FFG"], is_slippery=False), np.zeros((9, 4))
def train(Q, episodes, future=max, most_steps=100, moves=range(4)):
    for _ in range(episodes):
        s = env.reset()[0]
        for _ in range(most_steps):
            a = int(rng.integers(4))
            after, r, ended, cut, _ = env.step(moves[a])
            Q[s][a] += 0.5 * (r + 0.9 * future(Q[after]) - Q[s][a])
            s = after
            if ended or cut:
                break
"""


def run(*cells):
    """Runs cells as a notebook would, and returns what `enrich` gave."""
    with fq.enrich() as seen:
        variables = {"__name__": "lesson", "seen": seen}
        for number, cell in enumerate([START, *cells], 1):
            exec(cell, variables)
            seen._observer.learners.end_cell(number)
    return seen


def latest(*cells):
    return "\n".join(run(*cells).entries[0].lines())


def test_a_script_that_cuts_its_episodes_short_did_not_do_better():
    told = latest("env = gym.make(CLIFF); train(np.zeros((48, 4)), 25, most_steps=3)")
    assert "a success of 0%" in told and "would never end" in told
    assert "did better" not in told


def test_unfinished_learning_is_not_blamed_where_no_rule_fits():
    told = latest("train(Q, 100, future=lambda row: sum(np.sin(7 * row + 1)))")
    assert "none of the rules" in told and "check your update" in told
    assert "not finished" not in told


def test_rows_that_are_one_list_are_named():
    told = latest("del Q; train([[0.0] * 4] * 9, 100)")
    assert "Every state has the same values" in told and "not finished" not in told


@pytest.mark.parametrize("reruns", [1, 2])
def test_a_mended_cell_is_told_that_its_table_holds_the_old_fault(reruns):
    told = latest("train(Q, 100, future=np.argmax)", *["train(Q, 30)"] * reruns)
    assert f"It went on with the table of learner {reruns}." in told
    assert "Your update is Q-learning" in told and "the fault of learner 1" in told
    assert "more episodes" not in told


@pytest.mark.parametrize("anew", ["Q = np.zeros((9, 4))", "Q[:] = 0", "Q[:] = rng.random((9, 4))"])
def test_a_table_that_was_made_anew_has_no_past(anew):
    told = latest("train(Q, 100, future=np.argmax)", f"{anew}; train(Q, 30)")
    assert told.startswith("Learner 2") and "learner 1" not in told


def test_a_table_with_its_own_layout_says_why_it_has_no_figures():
    told = latest("del Q; Q = np.zeros((20, 4)); train(Q, 100)")
    assert "no exact figures" in told and "Your update is Q-learning" in told


def test_figures_are_not_vouched_for_where_the_changes_are_not_at_the_steps():
    told = latest("train(Q, 100, moves=[3, 2, 1, 0])")
    assert "laid out in another way" in told


def test_a_table_that_goes_on_to_another_task_is_judged_as_it_left_the_first():
    harder = "env = gym.make('FrozenLake-v1', desc=['FGF', 'FHF', 'SFF'], is_slippery=False)"
    first, second = run(f"train(Q, 100); {harder}; train(Q, 600)").entries
    assert first.figures()["success"] == 1
    assert "It went on with the table of learner 1." in second.lines()[2]


def test_a_later_learner_did_not_train_what_was_played_before_it():
    other = "gym.make('FrozenLake-v1', desc=['SFF', 'FHF', 'FFG'], max_episode_steps=50)"
    known = "Q[7, 2] = 1; Q[5, 1] = 0.5"
    play = f"other = {other}; other.reset(); other.step(0)"
    told = run(f"{known}; {play}; train(Q, 30)").entries
    assert len(told) == 2 and not any("trained it" in x for each in told for x in each.lines())


def test_a_cell_that_now_explores_is_not_accused_while_its_table_is_still_blank():
    first, again = "train(Q, 40, most_steps=30, moves=[0] * 4)", "train(Q, 30, most_steps=2)"
    now, before = (x.figures() for x in run(first, again).entries)
    assert (before["episodes"], before["update"]["fault"]) == (40, "never_explores")
    assert (now["episodes"], now["update"]["fault"]) == (30, None)


def test_a_plan_is_told_as_it_is_now_also_after_some_learning():
    plan = "gamma = 0.9; V = np.array(best) * {}; told = seen.report()"
    start = "import gym_frozenq as fq; best = fq.solve(env, discount=0.9).v.tolist()"
    cells = start, plan.format(0.5), "train(Q, 50)", plan.format(1) + "; seen.told = told"
    told = run(*cells).told
    assert re.findall(r"cell \[\d", told) == ["cell [4"]
    assert "These are the optimal values" in told and "not the optimal" not in told


def test_an_env_that_is_yet_to_be_used_shows_no_report():
    assert run()._repr_html_() is None


def test_values_that_ran_away_together_are_found():
    plan = """
del Q
env, V, gamma = gym.make(CLIFF), np.zeros(48), 1.0
for _ in range(200):
    rows = [env.unwrapped.P[s].values() for s in range(48)]
    V = np.array([max(r + gamma * V[after] for (_, after, r, _), in row) for row in rows])
assert set(V) == {-200}
seen.report()"""
    (entry,) = run(plan).entries
    assert [each.kind for each in entry.judgement.findings] == ["runaway"]


def test_a_script_that_stops_at_its_first_step_gets_no_advice_on_training():
    (entry,) = run("train(Q, 1, most_steps=1)").entries
    assert entry.found and not entry.judgement.findings


def test_each_picture_follows_the_words_of_its_learner():
    shown = run("train(Q, 30)", "train(np.zeros((9, 4)), 30)")._repr_html_()
    assert re.findall(r"Learner \d|<img", shown) == ["Learner 2", "<img", "Learner 1", "<img"]


def test_in_a_notebook_a_bare_call_keeps_the_first_calls_arguments(monkeypatch):
    monkeypatch.setattr(enrichment, "running_shell", SimpleNamespace)
    with fq.enrich(language="es", gym_api="0.21") as first:
        assert fq.enrich() is first
        assert fq.enrich(language="en") is not first
