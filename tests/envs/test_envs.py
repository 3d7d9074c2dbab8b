import copy
import pickle
import warnings

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from helpers import (
    DOWN,
    IDS,
    LEFT,
    RIGHT,
    STOCK_HAS_REWARDS,
    TO_THE_GOAL,
    UP,
    any_map,
    lake,
    python,
    trained,
    walk,
)

import gym_frozenq as fq

any_reachability = pytest.mark.filterwarnings("ignore:The goal is unreachable")


def assert_twins(ours, stock, rng, steps=150):
    seed = int(rng.integers(1000))
    assert ours.reset(seed=seed) == stock.reset(seed=seed)
    for action in rng.integers(4, size=steps):
        *mine, info = ours.step(action)
        *theirs, stock_info = stock.step(action)
        assert (mine, info["prob"], ours.render()) == (theirs, stock_info["prob"], stock.render())
        if (mine[2] or mine[3]) and rng.random() < 0.7:  # sometimes step on past the end
            assert ours.reset() == stock.reset()
    assert ours.np_random.bit_generator.state == stock.np_random.bit_generator.state


@any_reachability
@pytest.mark.parametrize("seed", range(40))
def test_twin_equals_stock_on_any_map(seed):
    rng = np.random.default_rng(seed)
    kwargs = {"desc": any_map(rng), "is_slippery": seed % 4 > 0, "max_episode_steps": 12}
    if STOCK_HAS_REWARDS:
        kwargs |= {
            "success_rate": [0.0, 1.0, rng.random()][seed % 3],
            "reward_schedule": (5, -2, -0.5),
        }
    ours, stock = (
        gym.make(i, render_mode="ansi", **kwargs)
        for i in ("FrozenQ/FrozenLake-v1", "FrozenLake-v1")
    )
    if not STOCK_HAS_REWARDS:  # older stock writes each slip as 1/3, not as (1 - 1/3) / 2
        stock.unwrapped.P = rounded_like(stock.unwrapped.P, copy.deepcopy(ours).unwrapped.P)
    assert_twins(ours, stock, rng)
    for name in ("P", "nrow", "ncol", "s", "lastaction"):
        assert getattr(ours.unwrapped, name) == getattr(stock.unwrapped, name)
    for name in ("desc", "initial_state_distrib"):
        assert np.array_equal(ours.get_wrapper_attr(name), stock.get_wrapper_attr(name))
    assert_twins(ours, stock, rng)  # now that P has been handed out


def rounded_like(theirs, ours):
    for state, by_action in theirs.items():
        for action, entry in by_action.items():
            np.testing.assert_allclose(entry, ours[state][action], rtol=1e-15)
    return ours


@pytest.mark.parametrize("name", ["FrozenLake-v1", "FrozenLake8x8-v1"])
def test_twin_ids_have_stocks_settings(name):
    ours, stock = lake(name), gym.make(name)
    assert np.array_equal(ours.unwrapped.desc, stock.unwrapped.desc)
    for field in ("max_episode_steps", "reward_threshold", "kwargs"):
        assert getattr(ours.spec, field) == getattr(stock.spec, field)


def test_a_generator_that_the_user_holds_is_shared_as_on_stock():
    def mixed(env):
        walk(env, [UP] * 3)
        rng = env.np_random
        return [(rng.random(), env.step(UP)[0]) for _ in range(30)]

    assert mixed(lake("FrozenLake-v1")) == mixed(gym.make("FrozenLake-v1"))


WRAPPERS = {
    "overlay": lambda env: fq.QValueOverlay(env, fq.QLearningAgent(env)),
    "array overlay": lambda env: fq.QValueOverlay(env, np.ones((16, 4))),
    "gif": lambda env: fq.RecordGif(env, "gifs"),
    "mp4": lambda env: fq.RecordMp4(env, "videos", episode_trigger=lambda n: n == 0),
    "log": lambda env: fq.LogRewards(env, "monitor.csv"),
}


@pytest.mark.filterwarnings("ignore:.*is different from the unwrapped version")
@pytest.mark.parametrize("case", [*IDS, *WRAPPERS])
def test_passes_the_checker_and_is_rebuilt_from_its_spec(case):
    env = gym.make(case if case in IDS else "FrozenQ/FrozenLake-v1", render_mode="rgb_array")
    env = WRAPPERS.get(case, lambda env: env)(env)
    check_env(env)
    again = gym.make(env.spec)
    assert (str(again), again.spec) == (str(env), env.spec)
    assert walk(again, [DOWN, RIGHT]) == walk(env, [DOWN, RIGHT])


def test_writing_s_is_followed():
    env = lake()
    env.reset()
    env.unwrapped.s = np.int64(14)
    assert env.step(RIGHT) == (
        15,
        1.0,
        True,
        False,
        {"prob": 1.0, "move": RIGHT, "outcome": "goal"},
    )


@pytest.mark.parametrize("depth", ["entry", "list", "state", "table"])
def test_an_edit_of_p_is_followed_by_stepping_solving_and_training(depth):
    env, tunnel = lake(), (1.0, 15, 7.0, True)
    table = env.unwrapped.P
    walk(env, [LEFT])
    if depth == "entry":
        table[0][LEFT][0] = tunnel
    elif depth == "list":
        table[0][LEFT] = [tunnel]
    elif depth == "state":
        table[0] = {**table[0], LEFT: [tunnel]}
    else:
        env.unwrapped.P = {**table, 0: {**table[0], LEFT: [tunnel]}}
    assert env.step(LEFT)[:3] == (15, 7.0, True)
    assert fq.solve(env).v[0] == 7
    assert fq.evaluate(env, trained(env, 300)).mean_length == 1


def test_a_broken_edit_of_p_is_named():
    env = lake()
    env.unwrapped.P[4][1] = [(0.5, 8, 0.0, False)]
    with pytest.raises(ValueError, match=r"P\[4\]\[1\].*sum to 1"):
        fq.solve(env)


def test_the_start_distribution_can_be_written():
    env = lake()
    env.unwrapped.initial_state_distrib[:] = np.eye(16)[14]
    assert env.reset()[0] == 14
    assert fq.evaluate(env, fq.solve(env)).mean_length == 1


def test_p_is_built_only_when_asked_for():
    env = lake()
    fq.diagnose(env, trained(env, 60))
    assert env.unwrapped._p is None


def test_reset_to_a_state():
    assert lake().reset(options={"state": 10})[0] == 10
    with pytest.raises(ValueError, match=r"state.*0 to 15.*16"):
        lake().reset(options={"state": 16})
    with pytest.raises(ValueError, match="wall"):
        lake("ThinIce-v0").reset(options={"state": 6})


def test_info_tells_the_move_and_the_outcome():
    env, moves = lake("FrozenLake-v1"), set()
    for seed in range(30):
        env.reset(seed=seed, options={"state": 6})
        state, reward, terminated, _, info = env.step(DOWN)
        assert state == {LEFT: 5, DOWN: 10, RIGHT: 7}[info["move"]]
        assert info.get("outcome") == ("hole" if terminated else None)
        assert (type(state), type(reward), type(info["prob"])) == (int, float, float)
        moves.add(info["move"])
    assert moves == {LEFT, DOWN, RIGHT}


@pytest.mark.parametrize("action", [np.int8(1), np.uint64(1), np.array(1)])
def test_numpy_actions(action):
    assert [step[0] for step in walk(lake(), [action, action])] == [4, 8]


@pytest.mark.parametrize("action", [4, -1, 1.0, "left", None, np.array([1]), np.array(1.5)])
def test_bad_actions_are_named(action):
    env = lake()
    walk(env, [LEFT])
    with pytest.raises(ValueError, match=r"action.*0 to 3"):
        env.step(action)
    assert env.step(DOWN)[0] == 4


@pytest.mark.parametrize(
    "bad",
    [
        {"success_rate": 1.5},
        {"map_name": "5x5"},
        {"reward_schedule": (1, 0)},
        {"reward_schedule": (np.nan, 0, 0)},
        {"wind": "north-east"},
        {"wind_strength": -1},
        {"break_chance": "much"},
        {"is_slippery": "False"},
        {"map_seed": 0},
    ],
)
def test_bad_arguments_are_named(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        lake("FrozenLake-v1", **bad)


def test_step_before_reset():
    with pytest.raises(gym.error.ResetNeeded):
        lake().step(0)


def test_an_unreachable_goal_warns():
    with pytest.warns(UserWarning, match="unreachable"):
        fq.make_lake(["SHG"])
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        fq.make_lake(["SHSG"])


@pytest.mark.parametrize("mode", ["rgb_array", "human"])
@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_copies_after_rendering(mode, duplicate):
    env = lake("FrozenLake8x8-v1", render_mode=mode)
    env = fq.LogRewards(fq.RecordGif(fq.QValueOverlay(env, fq.QLearningAgent(env)), "g"), "m.csv")
    walk(env, [UP])
    twin = duplicate(env)
    assert [twin.step(UP) for _ in range(9)] == [env.step(UP) for _ in range(9)]
    assert np.array_equal(twin.render(), env.render())


@any_reachability
@pytest.mark.filterwarnings("ignore:break_chance has no effect")
@pytest.mark.parametrize("seed", range(20))
def test_probabilities_sum_to_one_whatever_is_combined(seed):
    rng = np.random.default_rng(seed)
    rows = any_map(rng, "FFFHTW")
    env = fq.make_lake(
        rows,
        is_slippery=seed % 2,
        wind=seed % 4,
        wind_strength=rng.random(),
        break_chance=rng.random(),
    )
    tiles = "".join(rows)
    for state, by_action in env.unwrapped.P.items():
        for entry in by_action.values():
            assert sum(chance for chance, *_ in entry) == pytest.approx(1)
            assert all(tiles[after] != "W" or after == state for _, after, _, _ in entry)


def test_wind_thin_ice_and_walls_by_worked_numbers():
    env = fq.make_lake(
        ["STG", "WFF"],
        is_slippery=False,
        wind="down",
        wind_strength=0.25,
        break_chance=0.2,
        reward_schedule=(1, -1, 0),
    )
    np.testing.assert_allclose(
        env.unwrapped.P[0][RIGHT], [(0.6, 1, 0, False), (0.25, 0, 0, False), (0.15, 1, -1, True)]
    )


def test_make_lake_fits_the_time_limit(tmp_path):
    (tmp_path / "lake.txt").write_text("SF\nFG\n")
    assert fq.make_lake("lake.txt").spec.max_episode_steps == 100
    assert fq.make_lake(lake("FrozenLake8x8-v1").unwrapped.desc).spec.max_episode_steps == 200
    corridor = fq.make_lake("S" + "F" * 300 + "G")
    assert fq.evaluate(corridor, fq.solve(corridor)).success > 0.99
    with pytest.raises(FileNotFoundError):
        fq.make_lake("missing.txt")


def test_a_million_cells_work():
    env = fq.make_lake(fq.random_map(1000, seed=0), is_slippery=False, render_mode="rgb_array")
    walk(env, TO_THE_GOAL)
    assert env.render().shape == (1000, 1000, 3)


def test_importing_loads_nothing_heavy_and_leaves_stock_alone():
    code = """
import sys, gymnasium as gym
before = gym.spec("FrozenLake-v1").to_json()
env = gym.make("gym_frozenq:FrozenQ/FrozenLake-v1"); env.reset(); env.step(0)
assert before == gym.spec("FrozenLake-v1").to_json()
print(sorted({"pygame", "imageio", "matplotlib", "numba", "PIL"} & set(sys.modules)))
"""
    assert python("-c", code).stdout.strip() == "[]"
