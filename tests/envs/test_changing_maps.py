"""A lake's map can change during training."""

import runpy

import gymnasium as gym
import numpy as np
import pytest
from helpers import ROOT, any_map, trained, walk
from matplotlib import pyplot

import gym_frozenq as fq

BEFORE, AFTER = ["SFG", "HFF"], ["FHF", "GFS"]


def firm(rows=BEFORE, **kwargs):
    return fq.make_lake(rows, is_slippery=False, **kwargs)


def by_option(env, rows):
    env.reset(options={"desc": rows})


def by_assigning(env, rows):
    env.unwrapped.desc = rows


def by_wrapper_attr(env, rows):
    env.set_wrapper_attr("desc", np.asarray(rows, dtype="c"))


@pytest.mark.filterwarnings("ignore:The goal is unreachable")
@pytest.mark.parametrize("change", [by_option, by_assigning, by_wrapper_attr])
@pytest.mark.parametrize("seed", range(4))
def test_a_changed_lake_walks_as_stock_does_on_the_new_map(change, seed):
    rng = np.random.default_rng(seed)
    rows = any_map(rng)
    env = fq.make_lake([row[::-1] for row in rows[::-1]])
    stock, actions = gym.make("FrozenLake-v1", desc=rows), rng.integers(4, size=30).tolist()
    for state in range(env.observation_space.n):  # so that every state's old rules are in use
        env.reset(options={"state": state})
        env.step(0)
    env.unwrapped.P[0][0] = [(1.0, 0, 99.0, False)]
    change(env, rows)
    assert [x[:3] for x in walk(env, actions)] == [x[:3] for x in walk(stock, actions)]
    assert fq.solve(env).v == pytest.approx(fq.solve(stock).v)


@pytest.mark.parametrize("change", [by_option, by_assigning])
@pytest.mark.parametrize(
    ("rows", "message"),
    [(["SF", "FF", "FG"], "new map is 3x2 and this lake is 2x3"), (["SFX", "FFG"], "letter 'X'")],
)
def test_a_wrong_map_is_refused_and_the_lake_stays(change, rows, message):
    env = firm()
    with pytest.raises(ValueError, match=message):
        change(env, rows)
    assert walk(env, [2, 2])[-1][:3] == (2, 1, True)


def test_an_unknown_option_warns_and_the_others_still_count():
    for env in firm(), gym.make_vec(firm().spec, 2):
        with pytest.warns(UserWarning, match="ignores the option 'map'.*'desc'"):
            assert np.all(env.reset(options={"map": AFTER, "state": 4})[0] == 4)


def test_two_maps_at_once_are_refused():
    with pytest.raises(ValueError, match="both give a map"):
        gym.make("FrozenQ/Random8x8-v0").reset(options={"desc": fq.random_map(8), "map_seed": 1})


def test_an_edit_in_place_is_pointed_out_and_counts_once_it_is_assigned():
    env = firm()
    rows = env.unwrapped.desc
    rows[0, 1] = b"G"
    with pytest.warns(UserWarning, match="edited in place"):
        fq.solve(env)
    env.unwrapped.desc = rows
    assert fq.solve(env).v[0] == 1


def test_the_copies_of_a_vector_env_follow():
    envs = gym.make_vec(firm().spec, 2)
    assert envs.reset(options={"desc": AFTER})[0].tolist() == [5, 5]
    envs.step([0, 0])
    assert envs.step([0, 3])[4]["is_success"].tolist() == [True, False]


@pytest.mark.parametrize("change", [by_option, by_assigning])
def test_the_overlay_follows_at_once(change):
    q = np.arange(24).reshape(6, 4) / 24
    env, fresh = (fq.QValueOverlay(firm(rows), q, view="error") for rows in (BEFORE, AFTER))
    env.reset()
    env.draw_still()
    change(env, AFTER)
    for each in env, fresh:
        each.forget_scale()
    assert np.array_equal(env.draw_still(), fresh.draw_still())


def test_the_log_follows_in_mid_episode():
    env = fq.LogRewards(firm(), "monitor.csv")
    walk(env, [1])
    env.reset()
    env.unwrapped.desc = AFTER
    env.step(1)
    env.close()
    assert list(fq.read_log("monitor.csv").outcomes) == ["hole", "goal"]


@pytest.mark.parametrize("own_loop", [False, True])
def test_an_agent_trains_on_with_no_warning_and_its_file_names_the_new_map(own_loop):
    env = firm()
    agent = trained(env, 5)
    by_option(env, AFTER)
    if own_loop:
        agent.update(5, 0, 0, False, env.step(0)[0])
        agent.decay_epsilon()
    else:
        fq.train(env, agent, 5, compiled=False)
    fq.evaluate(env, agent)
    agent.save("agent.npz")
    assert fq.QLearningAgent.load("agent.npz").origin.make().unwrapped.P == firm(AFTER).unwrapped.P


def test_a_wrapper_that_changes_the_map_later_is_not_taken_for_exact():
    class Blocking(gym.Wrapper):
        episodes = 0

        def reset(self, *, seed=None, options=None):
            self.episodes += 1
            return self.env.reset(seed=seed, options={"desc": AFTER} if self.episodes > 3 else None)

    env = Blocking(firm())
    with pytest.raises(ValueError, match="no exact answer"):
        fq.solve(env)
    assert env.unwrapped.desc.tobytes() == b"SFGHFF"


@pytest.mark.slow
def test_compiled_training_follows():
    pytest.importorskip("numba")
    tables = []
    for compiled in True, False:
        env = fq.make_lake(BEFORE)
        agent = trained(env, 100, compiled=compiled)
        by_assigning(env, AFTER)
        fq.train(env, agent, 100, compiled=compiled)
        tables.append(agent.q)
    assert np.array_equal(*tables)


@pytest.mark.slow
def test_in_the_blocking_maze_rewards_stop_when_the_wall_moves_and_then_come_back():
    ax = runpy.run_path(str(ROOT / "examples/blocking_maze.py"))["ax"]
    pyplot.close("all")
    plus, plain = (line.get_ydata() for line in ax.lines[:2])
    for total in plus, plain:
        before, after, at_last = (total[step + 199] - total[step] for step in (800, 1000, 2800))
        assert after < at_last / 3 and at_last < before  # the new way is the longer
    assert plus[-1] > plain[-1]
