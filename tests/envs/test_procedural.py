"""The lake with a new map in each episode: its maps, observations, steps and exact info."""

import hashlib
import itertools
import pickle
from collections import Counter
from functools import cache

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.envs.registration import EnvSpec
from gymnasium.utils.env_checker import check_env
from helpers import DOWN, LEFT, RIGHT, STOCK_HAS_REWARDS

import gym_frozenq as fq
from gym_frozenq.lake.map_family import MapFamily

ID = "FrozenQ/Procedural-v0"
OBSERVATIONS = ["planes", "local", "text"]
STORMY = {"is_slippery": True, "success_rate": 0.6, "wind": "up", "reward_schedule": (5, -3, -1)}


def make(**settings):
    return gym.make(ID, **settings)


def rows(env):
    return [row.tobytes().decode() for row in env.unwrapped.desc]


def map_of(seed, **settings):
    env = make(**settings)
    env.reset(options={"map_seed": seed})
    return rows(env)


def many(count, map_size=4, p=0.8, split="all"):
    return MapFamily.of(map_size, p, split).maps(np.arange(count))


def is_solvable(cells, side):
    reached = [cells.index("S")]
    for cell in reached:
        for other in range(len(cells)):
            apart = abs(cell // side - other // side) + abs(cell % side - other % side)
            if apart == 1 and cells[other] in "FG" and other not in reached:
                reached.append(other)
    return cells.index("G") in reached


def test_a_seed_names_the_same_map_for_ever():
    assert map_of(0) == ["HSFF", "FFHG", "FFFF", "FFFF"]
    assert map_of(2**63 - 1, split="test") == ["FFFH", "HGSF", "HFFF", "FFFF"]
    assert map_of(7, map_size=(3, 5), p=0.6, split="train") == [
        "FFFWW",
        "HFFWW",
        "HSGWW",
        "WWWWW",
        "WWWWW",
    ]
    digest = hashlib.sha256(many(500, (2, 12), 0.7, "test").tobytes()).hexdigest()
    assert digest[:16] == "48620ecaeb650862"


def test_a_map_does_not_depend_on_the_others_that_are_made_with_it():
    family = MapFamily.of((3, 6), 0.5, "train")
    alone = [family.maps(np.array([seed]))[0] for seed in range(0, 3000, 100)]
    assert np.array_equal(alone, family.maps(np.arange(3000))[::100])


@pytest.mark.parametrize(("side", "p"), [(2, 0), (3, 0), (4, 0.8), (7, 0.6), (2, 1), (3, 1)])
@pytest.mark.parametrize("split", ["all", "train", "test"])
def test_every_map_has_one_start_one_goal_and_a_way_between(side, p, split):
    for each in many(40, side, p, split):
        cells = each.tobytes().decode()
        assert (cells.count("S"), cells.count("G")) == (1, 1) and is_solvable(cells, side)


def test_each_solvable_map_is_as_likely_as_its_holes_make_it():
    weights = {
        cells: 0.3 ** cells.count("H") * 0.7 ** cells.count("F")
        for cells in map("".join, itertools.product("SGFH", repeat=4))
        if cells.count("S") == cells.count("G") == 1 and is_solvable(cells, 2)
    }
    found = Counter(each.tobytes().decode() for each in many(20_000, 2, 0.7))
    assert found.keys() == weights.keys()
    expected = 20_000 * np.array(list(weights.values())) / sum(weights.values())
    assert (abs([found[x] for x in weights] - expected) < 4 * expected**0.5).all()


def test_train_and_test_share_no_map_even_with_other_sizes_and_ice():
    def contents(*settings):
        maps = many(5000, *settings)  # without the start, which no observation shows
        return {each.tobytes().replace(b"W", b"").replace(b"S", b"F") for each in maps}

    train, test = contents(3, 0.9, "train"), contents(3, 0.9, "test")
    assert len(train) < 2500  # so maps come again, and other seeds alone would not part them
    assert train.isdisjoint(test | contents((2, 4), 0.7, "test"))
    assert len(train & contents((2, 4), 0.7, "train")) > 100


def test_each_reset_has_a_new_map_that_its_seed_brings_back():
    env, other, seen = make(map_size=6), make(map_size=6), []
    for episode in range(30):
        planes, info = env.reset(seed=None if episode else 3)
        again, named = other.reset(options={"map_seed": info["map_seed"]})
        assert np.array_equal(planes, again) and named == info
        assert env.step(LEFT)[4]["map_seed"] == info["map_seed"]
        seen.append(tuple(rows(env)))
    assert len(set(seen)) == 30
    other.reset(seed=3)  # and the order of the maps does not depend on the steps taken
    assert [other.reset() and tuple(rows(other)) for _ in range(29)] == seen[1:]


def test_maps_limits_how_many_there_are():
    env = make(maps=5, split="train")
    assert {env.reset(seed=None if n else 0)[1]["map_seed"] for n in range(100)} == set(range(5))


def test_a_range_of_sizes_keeps_one_space():
    env, sides = make(map_size=(3, 6)), set()
    for episode in range(60):
        assert env.reset(seed=None if episode else 0)[0] in env.observation_space
        side = len(rows(env)[0].rstrip("W"))
        assert (
            "".join(rows(env)).count("W") == 36 - side**2 and "W" not in rows(env)[side - 1][:side]
        )
        sides.add(side)
    assert sides == {3, 4, 5, 6}


def test_the_three_observations_of_one_map():
    options = {"desc": ["FSH", "WFG"]}
    planes, _ = make(map_size=3).reset(options=options)
    cells = [np.flatnonzero(plane).tolist() for plane in planes]
    assert cells == [[1], [2], [5], [3, 6, 7, 8]]
    view, _ = make(map_size=3, observation="local", view_size=3).reset(options=options)
    assert [np.flatnonzero(plane).tolist() for plane in view] == [[4], [5], [8], [0, 1, 2, 6]]
    env = make(map_size=3, observation="text")
    rules, *grid = env.reset(options=options)[0].splitlines()
    assert grid == [".PH", "#.G", "###"] and "never slip" in rules
    assert env.step(DOWN)[0].splitlines()[1:] == ["..H", "#PG", "###"]


def test_the_text_states_the_slip_and_the_wind_in_english():
    from gym_frozenq.locales import speaking

    with speaking("es"):
        rules = make(observation="text", **STORMY).reset()[0].splitlines()[0]
    assert all(
        part in rules for part in ("of 60%", "20% for each side", "30%, the wind moves you up")
    )


def test_pixels_come_from_gymnasium_s_wrapper():
    env = gym.wrappers.AddRenderObservation(make(map_size=(3, 5), render_mode="rgb_array"))
    for seed in range(3):
        pixels, _ = env.reset(seed=seed)
        plain = fq.make_lake(rows(env), is_slippery=False, render_mode="rgb_array")
        plain.reset()
        assert pixels in env.observation_space and np.array_equal(pixels, plain.render())


@pytest.mark.parametrize("is_slippery", [False, True])
def test_it_steps_as_gymnasium_s_lake_does_on_the_same_map(is_slippery):
    settings = {"is_slippery": is_slippery}
    if STOCK_HAS_REWARDS and is_slippery:
        settings |= {"success_rate": 0.7, "reward_schedule": (4, -2, -1)}
    env, rng = make(**settings), np.random.default_rng(0)
    for seed in range(30):
        env.reset(seed=seed)
        stock = gym.make("FrozenLake-v1", desc=rows(env), **settings)
        assert stock.reset(seed=seed)[0] == env.unwrapped.s
        for action in rng.integers(4, size=15).tolist():  # also past the end
            planes, *ours, info = env.step(action)
            state, *theirs, their_info = stock.step(action)
            assert (planes[0].argmax(), ours) == (state, theirs) and env.unwrapped.s == state
            assert info["prob"] == pytest.approx(their_info["prob"])
        assert np.allclose(fq.solve(env).v, fq.solve(stock).v)
        assert np.allclose(env.unwrapped.P[state][0], stock.unwrapped.P[state][0])


def test_it_steps_as_our_lake_does_with_walls_and_wind():
    env, rng = make(map_size=(2, 5), **STORMY), np.random.default_rng(0)
    for seed in range(30):
        map_seed = env.reset(seed=seed)[1]["map_seed"]
        plain = fq.make_lake(rows(env), **STORMY)
        plain.reset(seed=seed)
        for action in rng.integers(4, size=10):
            *theirs, info = plain.step(action)
            ours = env.step(action)[1:]
            assert [env.unwrapped.s, *ours] == [*theirs, {**info, "map_seed": map_seed}]


def test_it_follows_edits_of_p_and_s_until_the_next_reset():
    env = make()
    env.reset(options={"desc": ["SFFG"], "state": 1})
    env.unwrapped.P[1][LEFT] = [(1.0, 2, 7.0, False)]
    assert env.step(LEFT)[1] == 7 and env.unwrapped.s == 2
    env.reset(options={"desc": ["SFFG"]})
    env.unwrapped.s = 1
    assert env.step(LEFT)[1] == 0 and env.unwrapped.s == 0


@pytest.mark.parametrize("observation", OBSERVATIONS)
def test_gymnasium_s_checker_passes_and_the_env_can_be_remade(observation):
    env = make(observation=observation, map_size=(3, 4), exact_info=True, split="test")
    check_env(env.unwrapped, skip_render_check=observation != "planes")
    env.reset(seed=1)
    pickled, remade = (
        pickle.loads(pickle.dumps(env)),
        gym.make(EnvSpec.from_json(env.spec.to_json())),
    )
    remade.reset(seed=1)
    assert env.reset()[1] == pickled.reset()[1] == remade.reset()[1]


@pytest.mark.slow
@pytest.mark.filterwarnings(
    "ignore::UserWarning:stable_baselines3"
)  # it takes planes for a picture
@pytest.mark.parametrize("observation", ["planes", "local"])
def test_the_checker_of_stable_baselines3_passes(observation):
    checker = pytest.importorskip("stable_baselines3.common.env_checker")
    checker.check_env(make(observation=observation, map_size=(3, 5), exact_info=True))


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"map_size": 1}, "map_size must be an integer from 2 to 64"),
        ({"map_size": (4, 65)}, "map_size must be an integer from 2 to 64"),
        ({"map_size": (6, 4)}, "the smallest and the largest"),
        ({"p": 2}, "p must be"),
        ({"maps": 0}, "maps must be"),
        ({"split": "validation"}, "split must be one of"),
        ({"observation": "pixels"}, "observation must be one of"),
        ({"observation": "local", "view_size": 4}, "must be odd"),
    ],
)
def test_a_wrong_argument_is_named(settings, words):
    with pytest.raises(ValueError, match=words):
        make(**settings)


def test_mistakes_in_use_are_explained():
    for idle in {"success_rate": 0.8}, {"view_size": 3}, {"wind_strength": 0.1}:
        with pytest.warns(UserWarning, match=f"{next(iter(idle))} has no effect"):
            env = make(**idle)
    with pytest.raises(gym.error.ResetNeeded):
        env.step(0)
    with pytest.warns(UserWarning, match="ignores the option 'seed'"):
        env.reset(options={"seed": 1})
    for action in -1, 4, 1.0, "left":
        with pytest.raises(ValueError, match="action"):
            env.step(action)
    for options in {"map_seed": -1}, {"map_seed": [1, 2]}, {"desc": ["STG"]}, {"desc": ["SFFFG"]}:
        with pytest.raises(ValueError, match=next(iter(options))):
            env.reset(options=options)
    with pytest.raises(ValueError, match="not both"):
        env.reset(options={"desc": ["SG"], "map_seed": 1})
    with pytest.raises(AttributeError, match="the next reset"):
        env.unwrapped.desc = ["SG"]


def test_exact_info_on_a_worked_example():
    env = make(is_slippery=True, success_rate=0.8, max_episode_steps=2, exact_info=True)
    _, info = env.reset(seed=0, options={"desc": ["SG"]})
    assert info["best_success"] == pytest.approx(0.8 + 0.2 * 0.8)
    info = env.step(LEFT)[4]  # which stays put for certain, and leaves one try
    assert (info["regret"], info["best_success"]) == pytest.approx((0.16, 0.8))
    info = env.step(LEFT)[4]
    assert (info["regret"], info["best_success"]) == pytest.approx((0.8, 0))
    assert "regret" not in make().reset()[1]


@pytest.mark.parametrize(
    ("inner", "outer", "best"), [(3, 50, 1), (50, 2, 0), (2, 50, 0), (-1, 0, 1)]
)
def test_exact_info_heeds_the_tightest_time_limit(inner, outer, best):
    env = make(max_episode_steps=inner, exact_info=True)
    env = gym.wrappers.TimeLimit(env, outer) if outer else env
    assert env.reset(options={"desc": ["SFFG"]})[1]["best_success"] == best
    assert [env.step(RIGHT)[4]["best_success"] for _ in range(2)] == [best, best]


def test_exact_info_follows_the_limit_that_really_truncates():
    env, road = make(exact_info=True), {"desc": ["SFFG"]}
    assert env.spec.max_episode_steps == 100 and env.reset(options=road)[1]["best_success"] == 1
    env._max_episode_steps = 3  # as many programs do, and here in the middle of an episode
    assert env.step(LEFT)[4]["regret"] == 1
    env._max_episode_steps = 2
    assert env.reset(options=road)[1]["best_success"] == 0
    env._max_episode_steps = 3
    assert env.step(RIGHT)[4]["best_success"] == 1

    without_spec = gym.wrappers.TimeLimit(type(env.unwrapped)(exact_info=True), 3)
    without_spec.reset(options=road)
    without_spec.unwrapped.reset(options=road)  # which the wrapper does not see
    assert without_spec.step(LEFT)[4]["regret"] == 1


def test_exact_info_follows_an_edited_p():
    env = make(exact_info=True)
    env.reset(options={"desc": ["SFG"]})
    env.unwrapped.P[1][RIGHT] = [(0.25, 2, 1.0, True), (0.75, 1, 0.0, True)]
    assert env.step(RIGHT)[4]["best_success"] == 0.25
    assert env.reset(options={"desc": ["SFG"]})[1]["best_success"] == 1


def test_some_copies_can_be_reset_to_chosen_maps():
    envs = gym.make_vec(ID, 3, autoreset_mode="Disabled")
    envs.reset(options={"map_seed": [1, 2, 3]})
    for seeds, now in ([7, 8, 9], [7, 2, 9]), (5, [5, 2, 5]):
        mask = np.array([True, False, True])
        planes, _ = envs.reset(options={"map_seed": seeds, "reset_mask": mask})
        assert np.array_equal(planes, [make().reset(options={"map_seed": k})[0] for k in now])


def test_text_is_not_sent_through_shared_memory():
    with pytest.raises(ValueError, match="shared_memory"):
        gym.make_vec(ID, 2, "async", observation="text")


@pytest.mark.slow
def test_text_reaches_the_caller_from_other_processes():
    envs = gym.make_vec(ID, 2, "async", {"shared_memory": False}, observation="text")
    texts, _ = envs.reset(options={"map_seed": 0})
    envs.close()
    assert [text.splitlines()[1:] for text in texts] == [["HP..", "..HG", "....", "...."]] * 2


def chance_function(table):
    """Returns Q(state, action, steps left) for a `P` whose only reward is the goal's 1."""

    @cache
    def q(state, action, left):
        return left and sum(
            prob * (reward if done else max(q(after, a, left - 1) for a in range(4)))
            for prob, after, reward, done in table[state][action]
        )

    return q


def test_exact_info_agrees_with_a_recursion_on_gymnasium_s_table():
    env, rng = (
        make(is_slippery=True, max_episode_steps=6, exact_info=True),
        np.random.default_rng(0),
    )
    for seed in range(10):
        info, done, left = env.reset(seed=seed)[1], False, 6
        q = chance_function(gym.make("FrozenLake-v1", desc=rows(env)).unwrapped.P)
        while not done:
            chances, action = [q(env.unwrapped.s, a, left) for a in range(4)], rng.integers(4)
            assert info["best_success"] == pytest.approx(max(chances))
            _, reward, terminated, truncated, info = env.step(action)
            assert info["regret"] == pytest.approx(max(chances) - chances[action])
            done, left = terminated or truncated, left - 1
        assert info["best_success"] == reward


def test_the_mean_sum_of_regrets_is_the_best_success_minus_the_agent_s():
    """The mean is exact: it weighs the env's regrets by the chance of each state at each step."""
    limit, settings = 4, {"map_size": 3, "is_slippery": True, "exact_info": True}
    env, total = make(max_episode_steps=limit, **settings), 0.0

    def policy(planes):
        return int(planes[0].argmax() + planes[2].argmax()) % 4

    for seed in range(6):
        env.reset(options={"map_seed": seed})
        table, now = env.unwrapped.P, {env.unwrapped.s: 1.0}
        for left in range(limit, 0, -1):
            later, rest = Counter(), make(max_episode_steps=left, **settings)
            for state, chance in now.items():
                action = policy(rest.reset(options={"map_seed": seed, "state": state})[0])
                total += chance * rest.step(action)[4]["regret"] / 6
                for prob, after, _, done in table[state][action]:
                    later.update({} if done else {after: chance * prob})
            now = later
    result = fq.evaluate(env, policy, maps=6)
    assert total == pytest.approx(result.best_success - result.success, abs=1e-12) and total > 0.1


@pytest.mark.parametrize("observation", OBSERVATIONS)
@pytest.mark.parametrize("mode", ["NextStep", "SameStep", "Disabled"])
def test_each_copy_does_what_one_env_does_on_its_map(observation, mode):
    settings = {"map_size": (3, 4), "max_episode_steps": 4, "exact_info": True, "split": "test"}
    settings |= {"observation": observation, "reward_schedule": (3, -2, -1)}
    envs = gym.make_vec(ID, 4, autoreset_mode=mode, **settings)
    singles, seeds = [make(**settings) for _ in range(4)], set()

    def check(result, seen, info, n):
        assert np.array_equal(result[0], seen[n])
        for key in "map_seed", "best_success", "regret", "prob":
            assert info[key][n] == result[-1][key] and info[f"_{key}"][n]

    def restart(seen, info, which):
        for n in np.flatnonzero(which):
            seeds.add(info["map_seed"][n])
            check(singles[n].reset(options={"map_seed": info["map_seed"][n]}), seen, info, n)

    restart(*envs.reset(seed=0), np.ones(4, bool))
    waiting = np.zeros(4, bool)
    for actions in np.random.default_rng(1).integers(4, size=(12, 4)):
        seen, *ends, info = envs.step(actions)
        assert seen in envs.observation_space
        ended = ends[1] | ends[2]
        for n in np.flatnonzero(~waiting):
            result = singles[n].step(actions[n])
            assert list(result[1:4]) == [each[n] for each in ends]
            is_final = mode == "SameStep" and ended[n]
            check(
                result, *((info["final_obs"], info["final_info"]) if is_final else (seen, info)), n
            )
        if mode == "Disabled" and ended.any():
            seen, info = envs.reset(options={"reset_mask": ended})
        restart(seen, info, waiting if mode == "NextStep" else ended)
        waiting = ended & (mode == "NextStep")
    assert len(seeds) > 10


def test_copies_succeed_as_often_as_the_exact_figure_says():
    settings = {"map_size": (3, 4), "maps": 50, "max_episode_steps": 6, **STORMY}
    envs, wins, running = gym.make_vec(ID, 8000, **settings), 0, True
    assert set(envs.reset(seed=0)[1]["map_seed"]) == set(range(50))
    for _ in range(6):
        _, _, terminated, _, info = envs.step(np.full(8000, RIGHT))
        wins, running = wins + (info["is_success"] & running).sum(), running & ~terminated
    exact = fq.evaluate(make(**settings), lambda obs: RIGHT).success
    assert wins / 8000 == pytest.approx(exact, abs=0.018)


def test_copies_take_a_seed_each_and_draw_their_own_maps():
    envs, single = gym.make_vec(ID, 2, render_mode="ansi"), make(render_mode="ansi")
    envs.reset(options={"map_seed": [4, 9]})
    assert envs.render() == tuple(
        single.reset(options={"map_seed": k}) and single.render() for k in (4, 9)
    )
    assert envs.reset(options={"map_seed": 4})[1]["map_seed"].tolist() == [4, 4]
    assert np.array_equal(envs.reset(seed=1)[0], envs.reset(seed=1)[0])
    with pytest.raises(ValueError, match="one for each of the 2"):
        envs.reset(options={"map_seed": [1, 2, 3]})
