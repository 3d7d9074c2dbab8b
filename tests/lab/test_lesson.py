"""Editing a lake under an agent, and keeping the pace: what the window and the lab share."""

from types import SimpleNamespace

import gymnasium as gym
import numpy as np
import pytest
from helpers import DOWN, RIGHT, any_map, lake, trained

import gym_frozenq as fq
from gym_frozenq.lab import pacing
from gym_frozenq.lab.editing import EditError, Editor
from gym_frozenq.lab.lesson import Lesson

RING = ["SFFFG", "FWWWF", "FFFFF"]
SLOW_PLANNERS = [
    pytest.param(x, marks=pytest.mark.slow) for x in (fq.DynaQAgent, fq.ModelBasedAgent)
]


def edit(lesson, *changes):
    editor = Editor(lesson.env)
    for cell, letter in changes:
        editor.set_tile(cell, letter)
        lesson.follow_lake()


def go_on(lesson, episodes):
    last = lesson.count + episodes
    while lesson.count < last:
        lesson.advance()


def taught(rows, kind=fq.QLearningAgent, episodes=300):
    env = fq.make_lake(rows, is_slippery=False)
    return Lesson(env, trained(env, episodes, kind), seed=0)


@pytest.mark.parametrize("seed", range(12))
def test_an_edited_lake_is_the_lake_that_stock_builds_from_its_map(seed):
    rng = np.random.default_rng(seed)
    rows, is_slippery = any_map(rng), bool(seed % 2)
    editor = Editor(gym.make("FrozenLake-v1", desc=rows, is_slippery=not is_slippery))
    letters = np.array([list(row) for row in rows])
    editor.set_slip(2 / 3 * is_slippery)
    for cell, letter in zip(rng.integers(letters.size, size=9), "HFSGHFHFG", strict=True):
        if letters.flat[cell] in "SG" and (letters == letters.flat[cell]).sum() == 1:
            continue
        editor.set_tile(cell, letter)
        letters.flat[cell] = letter
    stock = gym.make("FrozenLake-v1", desc=list(map("".join, letters)), is_slippery=is_slippery)
    for state, action in np.ndindex(letters.size, 4):
        ours, theirs = (np.array(x.unwrapped.P[state][action], float) for x in (editor.env, stock))
        np.testing.assert_allclose(ours, theirs, rtol=1e-15)  # a third can be rounded either way
    assert [editor.env.reset(seed=n)[0] for n in range(9)] == [
        stock.reset(seed=n)[0] for n in range(9)
    ]


def test_the_last_start_and_the_last_goal_stay():
    editor = Editor(fq.make_lake(["SF", "FG"]))
    for cell, word in ((0, "only start"), (3, "only goal")):
        with pytest.raises(EditError, match=word):
            editor.set_tile(cell, "H")
    editor.set_tile(1, "G")
    editor.set_tile(3, "H")
    assert editor.env.unwrapped.desc.tobytes() == b"SGFH"


def test_wind_rewards_and_the_chance_of_breaking_outlast_edits():
    env = fq.make_lake(["STG"], wind="left", break_chance=0.5, reward_schedule=(5, -1, 0))
    editor, before = Editor(env), fq.solve(env).q
    editor.set_tile(1, "F")
    editor.set_slip(0.1)
    editor.set_tile(1, "T")
    editor.set_slip(2 / 3)
    assert np.array_equal(fq.solve(env).q, before)
    assert not editor.is_edited


@pytest.mark.parametrize(
    "kind",
    [fq.QLearningAgent, fq.SarsaAgent, fq.DoubleQAgent, *SLOW_PLANNERS],
)
def test_an_agent_finds_its_way_round_a_new_hole(kind):
    lesson = taught(RING, kind)
    edit(lesson, (2, "H"))
    assert fq.evaluate(lesson.env, lesson.agent).success == 0  # nobody has told it
    go_on(lesson, 400)
    assert fq.evaluate(lesson.env, lesson.agent).success == 1


@pytest.mark.parametrize("kind", [fq.QLearningAgent, *SLOW_PLANNERS])
def test_an_agent_takes_a_shortcut_through_what_was_a_hole(kind):
    lesson = taught(["SFHFG", *RING[1:]], kind)
    assert fq.evaluate(lesson.env, lesson.agent).mean_length == 8
    edit(lesson, (2, "F"))
    go_on(lesson, 200)
    assert fq.evaluate(lesson.env, lesson.agent).mean_length == 4


@pytest.mark.slow
def test_an_agent_recovers_from_a_long_time_with_no_way_to_the_goal():
    lesson = taught(["SFFFFF", "FFFFFF", "HFFFFF", "FFFHFF", "FFFFFF", "FFFFFG"])
    lesson.agent.discount = 0.9
    edit(lesson, (29, "H"), (34, "H"))
    go_on(lesson, 600)
    assert lesson.agent.q[0].max() < 0.01
    edit(lesson, (29, "F"))
    go_on(lesson, 300)
    assert fq.evaluate(lesson.env, lesson.agent).success == 1


@pytest.mark.parametrize("kind", [fq.QLearningAgent, *SLOW_PLANNERS])
def test_an_agent_relearns_when_the_ice_turns_slippery(kind):
    env = lake("FrozenLake-v1", is_slippery=False)
    lesson = Lesson(env, trained(env, 5000 if kind is fq.QLearningAgent else 500, kind), seed=0)
    Editor(env).set_slip(2 / 3)
    lesson.follow_lake()
    assert fq.evaluate(env, lesson.agent).success < 0.2
    go_on(lesson, 600)
    successes = []
    for _ in range(9):  # Dyna-Q's policy wavers on this ice, even when it has known no other
        go_on(lesson, 50)
        successes.append(fq.evaluate(env, lesson.agent).success)
    assert max(successes) > 0.7
    assert np.median(successes) > (0.5 if kind is fq.DynaQAgent else 0.7)


def test_an_edit_rewinds_the_rates_but_not_the_episodes_or_the_values():
    lesson = taught(RING)
    agent, before = lesson.agent, lesson.agent.q.copy()
    assert agent.epsilon == 0.01
    edit(lesson, (12, "H"))
    assert (agent.epsilon, agent.episodes, agent.visits.max()) == (1, 300, 1)
    assert not agent.untried()[3, RIGHT]  # whose value is still the starting one, 1
    assert np.array_equal(np.delete(agent.q, 12, 0), np.delete(before, 12, 0))
    assert not agent.q[12].any()
    go_on(lesson, 2)
    assert (agent.epsilon, agent.episodes) == (pytest.approx(0.81), 302)


def test_dyna_forgets_only_the_outcomes_that_changed():
    lesson = taught(RING, fq.DynaQAgent)
    agent, tried = lesson.agent, lesson.agent.tries > 0
    edit(lesson, (2, "H"))
    forgotten = np.argwhere(tried & (agent.tries == 0)).tolist()
    assert forgotten == [[1, RIGHT], [2, 0], [2, 1], [2, 2], [2, 3], [3, 0]]
    assert sorted(agent.tried[: agent.n_tried].tolist()) == np.argwhere(agent.tries).tolist()


@pytest.mark.parametrize(("cell", "letter", "walker"), [(5, "H", 0), (5, "W", 0), (2, "H", 5)])
def test_the_walk_goes_on_unless_the_walker_loses_its_ground(cell, letter, walker):
    lesson = taught(RING, episodes=0)
    lesson.advance(DOWN)
    edit(lesson, (cell, letter))
    assert lesson.observation == lesson.env.unwrapped.s == walker


def test_the_pace_keeps_its_speed_and_does_not_make_up_for_a_long_wait(monkeypatch):
    clock = SimpleNamespace(now=0.0)
    monkeypatch.setattr(pacing, "time", SimpleNamespace(monotonic=lambda: clock.now))
    steps = []
    lesson = SimpleNamespace(
        count=0, next_point=1, is_finished=False, advance=lambda **_: steps.append(clock.now)
    )
    pace = pacing.Pace(4, is_running=True)
    for frame in range(1, 33):
        clock.now = frame / 16
        pace.play(lesson, 1)
    assert steps == [n / 4 for n in range(1, 9)]
    clock.now = 600
    pace.play(lesson, 1)
    assert len(steps) == 9
    pace.pause()
    clock.now = 601
    assert (pace.play(lesson, 1), pace.seconds_to_wait(lesson)) == (False, None)
