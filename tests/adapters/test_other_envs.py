"""CliffWalking, Taxi and envs with no map."""

import json
import os
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from helpers import ROOT, decode, frozenq, lake, trained, walk
from matplotlib.figure import Figure
from own_envs import newest

import gym_frozenq as fq
from gym_frozenq.lake.tiles import GOAL_REWARD, TILES, Tile
from gym_frozenq.rendering import colours

TAXI, CLIFF = newest("Taxi").spec.id, newest("CliffWalking").spec.id


@pytest.mark.parametrize(
    ("name", "kwargs", "value", "mean_return"),
    [
        ("CliffWalking", {}, -12.247898, -13),
        ("CliffWalking", {"is_slippery": True}, -46.352672, -64.709176),
        ("Taxi", {}, 6.327464, 7.93),
        ("Taxi", {"is_rainy": True}, 2.247629, 3.954575),
    ],
)
def test_reference_values(name, kwargs, value, mean_return):
    if "is_rainy" in kwargs and TAXI < "Taxi-v4":
        pytest.skip("the reference is for the rain of Taxi-v4")
    env = newest(name, **kwargs)
    result = fq.evaluate(env, solution := fq.solve(env))
    figures = (result.value, result.best_value, result.mean_return, result.success)
    assert figures == pytest.approx((value, value, mean_return, 1), abs=1e-6)
    assert ("as good as this env allows" in str(result), fq.diagnose(env, solution)) == (True, [])


def colour_at(frame, x, y):
    return tuple(frame[y, x])


def test_cliff_walking_is_drawn_in_its_own_action_order():
    q = np.random.default_rng(0).random((48, 4))
    # The same map, with left, down, right and up, and with no rewards to write on its tiles
    twin = lake("Cliff-v0", reward_schedule=(0, 0, 0))
    ours = fq.QValueOverlay(twin, q[:, ::-1], scale=(0, 1))
    stock = fq.QValueOverlay(gym.make(CLIFF), q, scale=(0, 1))
    assert np.array_equal(ours.draw_still(), stock.draw_still())
    text = fq.QValueOverlay(gym.make(CLIFF, render_mode="ansi"), q)
    walk(text, [1])
    assert "Chose → Right, fell and went back to the start" in text.render()


def test_taxi_is_drawn_for_the_current_passenger_and_destination():
    env, q = gym.make(TAXI, render_mode="rgb_array"), np.zeros((500, 6))
    encode = env.unwrapped.encode
    q[encode(2, 3, 1, 2)] = [0, 0, 1, 0, 0, 1]  # east and drop-off
    q[encode(2, 3, 4, 2), 4] = 1
    overlay, (x, y) = fq.QValueOverlay(env, q, scale=(0, 1)), (16 + 3 * 128, 52 + 2 * 128)
    full, empty = (tuple(colours.SEQUENTIAL[code]) for code in (63, 0))
    spots = {"east": (118, 42), "west": (8, 40), "pickup": (121, 3), "dropoff": (121, 96)}
    for passenger, lit in ((1, {"east", "dropoff"}), (4, {"pickup"}), (0, set())):
        overlay.reset(seed=0)
        env.unwrapped.s = encode(0, 0, passenger, 2)
        frame = overlay.render()
        seen = {name: colour_at(frame, x + dx, y + dy) for name, (dx, dy) in spots.items()}
        assert seen == {name: full if name in lit else empty for name in spots}


def test_an_env_with_no_map_gets_a_stripe_for_each_action():
    q = np.zeros((6, 3))
    q[1, 2] = 1
    frame = fq.QValueOverlay(gym.make("Ladder-v0"), q, cell_size=100, scale=(0, 1)).draw_still()
    stripes = [colour_at(frame, 16 + 100 + 4, 52 + y) for y in (36, 60, 86)]
    assert stripes == [tuple(colours.SEQUENTIAL[code]) for code in (0, 0, 63)]


@pytest.mark.parametrize("env_id", [TAXI, CLIFF, "Ladder-v0"])
def test_every_plot_and_a_sweep(env_id):
    env = gym.make(env_id)
    agent = trained(env, 30)
    for draw in (fq.plot.table, fq.plot.policy, fq.plot.visits, fq.plot.compare):
        assert draw(env, agent, ax=Figure().subplots()).has_data()
    result = fq.sweep(env_id, episodes=30, seeds=1)
    assert result.rows()[0]["mean_return"] == fq.evaluate(env, agent).mean_return


def test_success_is_delivering_and_is_never_0_where_it_is_not_told():
    env = fq.LogRewards(gym.make(TAXI), "taxi.csv")
    agent = fq.QLearningAgent(env, initial_q=fq.solve(env), epsilon=0, learning_rate=0)
    history = fq.train(env, agent, 20, progress=False)
    for each in (history, fq.read_log("taxi.csv")):
        line = fq.plot.scores(each, measure="success", ax=Figure().subplots()).lines[1]
        assert set(line.get_ydata()) == {env.success_rate} == {1}
    ladder = fq.LogRewards(gym.make("Ladder-v0"), "ladder.csv")
    untold = fq.train(ladder, fq.QLearningAgent(ladder, seed=0), 20, seed=0, progress=False)
    assert ladder.success_rate is None
    Path("sb3.csv").write_text('#{"t_start": 1}\nr,l,t\n1.0,6,0.25\n')
    for each in (untold, fq.read_log("sb3.csv"), [0, 1]):
        with pytest.raises(ValueError, match="do not tell"):
            fq.plot.scores(each, measure="success")
    Path("told.csv").write_text("r,l,t,is_success\n1,6,0.2,True\n0,6,0.3,False\n")
    ax = fq.plot.scores(fq.read_log("told.csv"), measure="success", ax=Figure().subplots())
    assert ax.lines[0].get_ydata().tolist() == [1, 0]


def test_a_new_tile_that_ends_well_is_a_success(monkeypatch):
    monkeypatch.setitem(TILES, "K", Tile("key", pays=GOAL_REWARD, ends=True))
    env = fq.make_lake(["SFK"], is_slippery=False)
    assert fq.evaluate(env, fq.solve(env)).success == 1
    assert walk(env, [2, 2])[-1][4]["outcome"] == "goal"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("env_id", "least"), [(TAXI, 7.5), (CLIFF, -13), ("own_envs:Ladder-v0", -5.5)]
)
def test_train_resume_and_show(env_id, least, monkeypatch):
    for folder in (ROOT / "tests", ROOT):
        monkeypatch.setenv("PYTHONPATH", str(folder), prepend=os.pathsep)
    result = frozenq("train", "--env", env_id, "--json")
    figures = json.loads(result.stdout)
    assert (figures["mean_return"] >= least, figures["findings"]) == (True, [])
    assert len(decode("frozenq-out/policy.gif")[0]) > 3
    named = ["--env", env_id] * (":" in env_id)
    assert frozenq("train", "--resume", "--episodes", 5, *named).returncode == 0
    shown = json.loads(frozenq("show", "frozenq-out/agent.npz", "--json", *named).stdout)
    assert shown["mean_return"] == pytest.approx(figures["mean_return"], abs=0.6)
