import pickle

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.envs.registration import EnvSpec
from gymnasium.vector import AutoresetMode
from helpers import IDS, lake

import gym_frozenq as fq
from gym_frozenq.envs.vector import LakeVectorEnv


def both(env_id, mode, copies=7, **kwargs):
    native = gym.make_vec(env_id, copies, autoreset_mode=mode, **kwargs)
    sync = gym.make_vec(env_id, copies, "sync", {"autoreset_mode": mode}, **kwargs)
    return native, sync


def assert_same_info(ours, theirs):
    if "outcome" in theirs:  # the single env's word is a boolean here
        theirs = dict(theirs)
        theirs["is_success"] = theirs.pop("outcome") == "goal"
        theirs["_is_success"] = theirs.pop("_outcome")
    for key in {key.lstrip("_") for key in (*ours, *theirs)}:
        mask = ours.get(f"_{key}", False)
        assert np.all(mask == theirs.get(f"_{key}", False)), key
        if key == "final_info":
            assert_same_info(ours[key], theirs[key])
        elif np.any(mask):
            assert ours[key][mask].tolist() == theirs[key][mask].tolist()


@pytest.mark.parametrize("mode", AutoresetMode)
@pytest.mark.parametrize("env_id", ["FrozenQ/Classroom-v0", "FrozenQ/Cliff-v0"])
@pytest.mark.parametrize("render_mode", ["ansi", "ansi_list"])
def test_acts_as_sync_vector_env(env_id, mode, render_mode):
    native, sync = both(env_id, mode, max_episode_steps=9, render_mode=render_mode)
    rng = np.random.default_rng(0)
    assert native.metadata["autoreset_mode"] is mode
    assert (native.observation_space, native.action_space) == (
        sync.observation_space,
        sync.action_space,
    )
    mask = np.ones(7, bool)
    for _ in range(200):
        if mask.any():
            ours, theirs = (envs.reset(options={"reset_mask": mask}) for envs in (native, sync))
            assert np.array_equal(ours[0], theirs[0])
            assert_same_info(ours[1], theirs[1])
        actions = rng.integers(4, size=7)
        (*ours, our_info), (*theirs, their_info) = native.step(actions), sync.step(actions)
        for mine, stock in zip(ours, theirs, strict=True):
            assert (mine.tolist(), mine.dtype) == (stock.tolist(), stock.dtype)
        assert_same_info(our_info, their_info)
        if render_mode == "ansi" or rng.random() < 0.3:
            assert native.render() == sync.render()
        mask = (rng.random(7) < 0.03) | ((ours[2] | ours[3]) & (mode is AutoresetMode.DISABLED))


@pytest.mark.parametrize("env_id", IDS)
def test_every_id_is_native_and_follows_its_p(env_id):
    envs, single = gym.make_vec(env_id, 20_000), gym.make(env_id)
    assert isinstance(envs, LakeVectorEnv)
    envs.reset(seed=0, options={"state": 1})
    states, _, terminated, _, _ = envs.step(np.full(20_000, 2))
    entry = single.unwrapped.P[1][2]
    for _, after, _, done in entry:
        chance = sum(p for p, s, _, d in entry if (s, d) == (after, done))
        assert np.mean((states == after) & (terminated == done)) == pytest.approx(chance, abs=0.015)


def test_seeds_and_several_starts():
    envs = gym.make_vec("FrozenQ/FrozenLake-v1", 999, desc=["SFS", "SFG"])
    first = envs.reset(seed=3)[0]
    assert np.bincount(first)[[0, 2, 3]] == pytest.approx([333] * 3, abs=60)
    assert np.array_equal(envs.reset(seed=3)[0], first)
    assert not np.array_equal(envs.reset(seed=list(range(999)))[0], first)


def test_gymnasiums_wrappers_work_and_count_right():
    envs = gym.wrappers.vector.ClipReward(gym.make_vec("FrozenQ/FrozenLake-v1", 3000), 0, 1)
    envs = gym.wrappers.vector.RecordEpisodeStatistics(envs)
    policy = fq.solve(lake("FrozenLake-v1")).policy
    states, first_returns = envs.reset(seed=0)[0], np.full(3000, np.nan)
    for _ in range(100):
        states, *_, infos = envs.step(policy[states])
        if "episode" in infos:
            is_first = infos["_episode"] & np.isnan(first_returns)
            first_returns[is_first] = infos["episode"]["r"][is_first]
    assert first_returns.mean() == pytest.approx(0.740165, abs=0.03)

    listed = gym.wrappers.vector.DictInfoToList(gym.make_vec("FrozenQ/Cliff-v0", 2))
    listed.reset()
    assert listed.step([3, 2])[4] == [
        {"prob": 1, "move": 3},
        {"prob": 1, "move": 2, "is_success": False},
    ]


@pytest.mark.parametrize("mode", ["rgb_array", "rgb_array_list"])
def test_frames_equal_the_single_envs(mode):
    native, sync = both("FrozenQ/Classroom-v0", AutoresetMode.NEXT_STEP, 2, render_mode=mode)
    for envs in (native, sync):
        envs.reset()
        envs.step([1, 2])
        envs.step([2, 2])
    assert np.array_equal(native.render(), sync.render())


def test_what_is_returned_is_the_callers_to_change():
    envs = gym.make_vec("FrozenQ/Classroom-v0", 2)
    envs.reset()[0][:] = 9
    envs.step([1, 1])[0][:] = 9
    assert envs.step([1, 1])[0].tolist() == [8, 8]


@pytest.mark.parametrize("actions", [[0, 4], [0, -1], [0.0, 1.0], [0], 1])
def test_bad_actions(actions):
    envs = gym.make_vec("FrozenQ/Classroom-v0", 2)
    envs.reset()
    with pytest.raises(ValueError, match="2 integers from 0 to 3"):
        envs.step(actions)


def test_an_ended_copy_needs_a_reset_when_autoreset_is_off():
    envs = gym.make_vec("FrozenQ/Cliff-v0", 2, autoreset_mode="Disabled")
    envs.reset()
    envs.step([0, 2])
    with pytest.raises(gym.error.ResetNeeded, match="copy 1"):
        envs.step([0, 0])


@pytest.mark.parametrize("how", [None, "vector_entry_point", "sync"])
def test_it_takes_what_stock_takes(how):
    options = {"autoreset_mode": AutoresetMode.SAME_STEP, "copy": False}
    envs = gym.make_vec("FrozenQ/Cliff-v0", 2, how, options, disable_env_checker=True)
    assert isinstance(envs, LakeVectorEnv) == (how != "sync")
    for each in (envs, gym.make_vec(envs.spec)):
        each.reset()
        assert each.step([2, 3])[4]["_final_obs"].tolist() == [True, False]
    assert "copy" not in gym.spec("FrozenQ/Cliff-v0").kwargs


def test_it_works_under_numpy_to_torch():
    torch = pytest.importorskip("torch")
    pytest.importorskip("array_api_compat")
    envs = gym.make_vec("FrozenQ/Classroom-v0", 2, desc=["SG", "HF"])
    envs = gym.wrappers.vector.NumpyToTorch(envs)
    envs.reset(seed=0)
    is_success = envs.step(torch.tensor([2, 1]))[4]["is_success"]
    assert (is_success.dtype, is_success.tolist()) == (torch.bool, [True, False])


@pytest.mark.parametrize("limit", [None, 7, -1])
def test_a_lake_of_ones_own_is_remade_from_its_spec(limit):
    env = fq.make_lake(fq.random_map(size=5, seed=1), wind="left", max_episode_steps=limit)
    written = EnvSpec.from_json(env.spec.to_json())
    for spec in (env.spec, written, pickle.loads(pickle.dumps(env.spec))):
        again = gym.make(spec)
        assert (again.unwrapped.P, str(again)) == (env.unwrapped.P, str(env))
        assert again.spec.max_episode_steps == env.spec.max_episode_steps
    assert gym.make(env.spec.id, **env.spec.kwargs).unwrapped.P == env.unwrapped.P
    assert gym.make_vec(env.spec, 2, vector_kwargs={"copy": True}).lake.P == env.unwrapped.P


def test_size_is_the_side_of_a_random_map():
    assert fq.random_map(size=5, seed=1) == fq.random_map(5, 5, seed=1)
    with pytest.raises(ValueError, match="not both"):
        fq.random_map(4, size=5)


@pytest.mark.parametrize("q", [np.ones((16, 4)), lambda: None])
def test_an_overlays_spec_is_written_as_json(q):
    env = fq.QValueOverlay(lake(render_mode="ansi"), q, language="es")
    assert gym.make(env.spec).q is q
    again = gym.make(EnvSpec.from_json(env.spec.to_json()))
    again.reset()
    assert again.render().startswith("Episodio 0")
