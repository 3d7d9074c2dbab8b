"""A lake's own tiles, and the rewards that pictures write on tiles."""

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.envs.registration import EnvSpec
from helpers import ROOT, any_map, trained, walk
from matplotlib.figure import Figure

import gym_frozenq as fq
from gym_frozenq.lab.controls import fixed_parts
from gym_frozenq.lake.tiles import TILES
from gym_frozenq.rendering.art import DRAWINGS, Drawing

OWN = {
    "A": fq.Tile("exit", reward=10, ends=True),
    "B": fq.Tile("pit", reward=-7, ends=True),
    "M": fq.Tile("mud", reward=-2),
    "R": fq.Tile("rock", blocks=True),
    "Z": fq.Tile("dock", starts=True),
}
ROWS = ["SMA", "BRF"]


def world(**kwargs):
    return fq.make_lake(ROWS, **{"tiles": OWN, "is_slippery": False, **kwargs})


def exits(**rewards):
    return {letter: fq.Tile("exit", reward=each, ends=True) for letter, each in rewards.items()}


def test_russell_and_norvig_s_4x3_world_has_the_book_s_values_and_policy():
    rules = {"success_rate": 0.8, "reward_schedule": (0, 0, -0.04)}
    env = fq.make_lake(["FFFA", "FWFB", "SFFF"], tiles=exits(A=1, B=-1), **rules)
    solution, live = fq.solve(env, 1), [0, 1, 2, 4, 6, 8, 9, 10, 11]
    # The third edition counts the state's own −0.04 too.
    book = [0.812, 0.868, 0.918, 0.762, 0.660, 0.705, 0.655, 0.611, 0.388]
    assert solution.v[live] - 0.04 == pytest.approx(book, abs=5e-4)
    assert "".join("←↓→↑"[a] for a in solution.policy[live]) == "→→→↑↑↑←←←"


def test_berkeley_s_grids_have_their_values_but_for_the_step_that_exits():
    book = fq.make_lake(["FFFA", "FWFB", "SFFF"], tiles=exits(A=1, B=-1), success_rate=0.8)
    assert 0.9 * fq.solve(book, 0.9).v[8:] == pytest.approx([0.49, 0.43, 0.48, 0.28], abs=0.005)
    rows = ["WCCCCCW", "ASFFFFB", "WCCCCCW"]
    bridge = fq.make_lake(rows, tiles=exits(A=1, B=10, C=-100), success_rate=0.8)
    values = [-17.28, -30.44, -36.56, -25.78, -10.80]
    assert 0.9 * fq.solve(bridge, 0.9).v[8:13] == pytest.approx(values, abs=0.005)


def test_each_tile_does_what_it_says():
    steps = walk(world(), [2, 1, 2])
    assert [step[:3] for step in steps] == [(1, -2, False), (1, -2, False), (2, 10, True)]
    assert steps[-1][4]["outcome"] == "goal"
    assert walk(world(), [1])[0][1:] == (-7, True, False, {"prob": 1, "move": 1, "outcome": "hole"})
    assert world().unwrapped.reward_range == (-7, 10)
    assert "A" not in TILES


def test_a_built_in_letter_can_get_another_tile_and_small_letters_count_as_capitals():
    env = fq.make_lake(["sHg"], is_slippery=False, tiles={"h": fq.Tile("puddle", -0.5)})
    result = fq.evaluate(env, fq.solve(env))
    assert (result.success, result.mean_return) == (1, 0.5)


@pytest.mark.filterwarnings("ignore:The goal is unreachable")
@pytest.mark.parametrize("seed", range(8))
def test_one_lake_its_copies_and_its_model_agree_on_any_map(seed):
    rows = any_map(np.random.default_rng(seed), "FFHABMRZT")
    env = fq.make_lake(rows, tiles=OWN, reward_schedule=(1, -3, -0.5), max_episode_steps=8)
    letters = "".join(rows)
    pays = {"A": {10}, "B": {-7}, "M": {-2}, "G": {1}, "H": {-3}, "T": {-0.5, -3}}
    envs = gym.make_vec(env.spec, 3000)
    states, _ = envs.reset(seed=seed)
    assert {letters[s] for s in states} == set(letters) & set("SZ")
    envs.action_space.seed(seed + 100)  # or the first actions would be the draws of the starts
    running, wins = np.ones(3000, bool), 0
    for _ in range(8):
        states, rewards, ended, _, info = envs.step(envs.action_space.sample())
        for state, reward in set(zip(states[running], rewards[running], strict=True)):
            assert reward in pays.get(letters[state], {-0.5}) and letters[state] != "R"
        wins += (info["is_success"] & running).sum()
        running &= ~ended
    exact = fq.evaluate(env, fq.RandomAgent(env)).success
    assert wins / 3000 == pytest.approx(exact, abs=0.035)


def test_it_can_be_remade_from_its_spec_and_from_that_as_json():
    env = world()
    for spec in env.spec, EnvSpec.from_json(env.spec.to_json()):
        assert gym.make(spec).unwrapped.P == env.unwrapped.P


def test_a_map_file_may_use_the_letters(tmp_path):
    (tmp_path / "map.txt").write_text("My world\nAB  # the exits\nSM\n")
    assert fq.read_map("map.txt", OWN) == ["AB", "SM"]
    assert fq.make_lake("map.txt", tiles=OWN).unwrapped.desc.tobytes() == b"ABSM"


def test_logs_histories_and_findings_tell_the_exit_from_the_pit():
    env = fq.LogRewards(world(), "monitor.csv")
    agent = fq.QLearningAgent(env, seed=0)
    history = fq.train(env, agent, 200, seed=0, compiled=False)
    env.close()
    log = fq.read_log("monitor.csv")
    assert list(log.outcomes) == list(history.outcomes) and set(log.outcomes) == {"goal", "hole"}
    assert fq.evaluate(world(), agent).success == 1
    assert list(fq.diagnose(world(), agent)) == []
    assert repr(fq.solve(world())).split()[-4:-2] == ["B", "R"]


def test_a_saved_agent_brings_its_tiles():
    trained(world(), 5).save("agent.npz")
    for path in "agent.npz", ROOT / "tests/fixtures/agent-format-3-tiles.npz":
        agent = fq.QLearningAgent.load(path)
        assert agent.origin.make().unwrapped.P == world().unwrapped.P
        assert len(fq.train(world(), agent, 2, compiled=False)) == 2


def test_the_lab_paints_with_them():
    lab = fq.lab(world())
    assert ("A", "exit (A)") in fixed_parts(lab)["tiles"]
    lab.set_tile(5, "A")
    lab.set_tile(2, "M")
    assert gym.make(lab.env.spec).unwrapped.P[2][1] == [(1, 5, 10, True)]
    with pytest.raises(ValueError, match="only goal"):
        lab.set_tile(5, "B")


@pytest.mark.slow
def test_compiled_training_gives_the_bits_of_the_plain_loop():
    pytest.importorskip("numba")
    fast, plain = (trained(world(is_slippery=True), 300, compiled=x) for x in (True, False))
    assert np.array_equal(fast.q, plain.q) and fast.q.min() < 0


@pytest.mark.parametrize(
    ("tiles", "message"),
    [
        ([OWN["A"]], "tiles must be a dict"),
        (OWN["A"], "tiles must be a dict"),
        ((OWN["A"], OWN["B"]), "tiles must be a dict"),
        ({"AB": OWN["A"]}, "'AB' is not"),
        ({"#": OWN["A"]}, "'#' is not"),
        ({"A": OWN["A"], "a": OWN["B"]}, "'a' is not"),
        ({"A": 10}, r"tiles\['A'\] must be a tile"),
        ({"A": {"reward": 10}}, r"tiles\['A'\] must be a tile"),
        ({"A": fq.Tile("exit", reward=np.nan)}, r"tiles\['A'\].reward must be a finite"),
        ({"A": fq.Tile("exit", ends="yes")}, r"tiles\['A'\].ends must be one of"),
        ({"A": fq.Tile("wall", reward=-1, blocks=True)}, "nobody gets onto it"),
        ({"A": fq.Tile("exit", ends=True, starts=True)}, "cannot also"),
        ({"B": OWN["B"]}, r"unknown letter 'A'.* B \(pit\)"),
        ({"A": OWN["B"]}, "no goal"),
        ({"A": OWN["A"], "S": OWN["M"]}, "leaves the lake with no start"),
    ],
)
def test_wrong_tiles_are_refused(tiles, message):
    with pytest.raises(ValueError, match=message):
        fq.make_lake(["SA"], tiles=tiles)


def rewards_written(env):
    ax = fq.plot.board(env, np.zeros((6, 4)), ax=Figure().subplots())
    texts = [each.get_text() for each in ax.texts]
    return sorted(x for x in texts if x[0] in "+−" and x[1:].isdecimal())


def test_a_vector_picture_writes_what_each_tile_pays_wrappers_included():
    assert {"+10", "−2", "−7"} <= set(rewards_written(world()))
    tripled = gym.wrappers.TransformReward(world(), lambda reward: 3 * reward)
    assert {"+30", "−6", "−21"} <= set(rewards_written(tripled))
    assert not {"+10", "−2", "−7"} & set(rewards_written(tripled))


def test_thin_ice_shows_its_reward_and_that_of_a_fall():
    env = fq.make_lake(["STG", "FFF"], reward_schedule=(0, -10, 0))
    for scale in 1, 2:
        scaled = gym.wrappers.TransformReward(env, lambda reward, scale=scale: scale * reward)
        ax = fq.plot.board(scaled, np.zeros((6, 4)), ax=Figure().subplots())
        assert f"0/−{10 * scale}" in [each.get_text() for each in ax.texts]


@pytest.mark.parametrize(("entry", "cells"), [(0, {2}), (1, {3}), (2, {0, 1})])
def test_each_reward_changes_the_pixels_of_the_tiles_that_pay_it_and_no_others(entry, cells):
    schedules = (0, 0, 0), np.eye(3)[entry] * -10
    lakes = (fq.make_lake(["SFGHW"], reward_schedule=each).unwrapped for each in schedules)
    plain, paying = (lake.draw_frame() for lake in lakes)
    columns = np.flatnonzero((plain != paying).any(axis=(0, 2)))
    assert set((columns * 5 // plain.shape[1]).tolist()) == cells


def test_a_tile_looks_like_the_built_in_one_that_acts_like_it_unless_it_has_a_drawing(monkeypatch):
    def frame(row, **kwargs):
        return fq.make_lake([row], **kwargs).unwrapped.draw_frame()

    usual = frame("SGHW", reward_schedule=(10, -7, 0))
    assert np.array_equal(frame("ZABR", tiles=OWN), usual)
    assert np.array_equal(frame("SHGR", tiles=OWN | exits(H=10, G=-7)), usual)
    monkeypatch.setitem(DRAWINGS, "X", Drawing(lambda pen: pen.box((1, 2, 3))))
    assert frame("SGX", tiles={"X": OWN["R"]})[50, -50].tolist() == [1, 2, 3]
