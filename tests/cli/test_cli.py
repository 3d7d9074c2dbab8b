import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import IDS, decode, lake, trained
from PIL import Image

import gym_frozenq as fq
from gym_frozenq.cli import main

FILES = ["agent.npz", "monitor.csv", "learning.gif", "policy.gif", "policy.png", "curves.png"]


@pytest.fixture
def run(capsys):
    def ran(line):
        assert main(line.split()) == 0
        return capsys.readouterr().out

    return ran


@pytest.mark.slow
def test_the_main_job_with_no_arguments(run):
    figures, folder = json.loads(run("train --json")), Path("frozenq-out")
    assert (figures["random_success"], figures["best_success"]) == pytest.approx(
        (0.013940, 0.744190), abs=1e-6
    )
    agent = fq.QLearningAgent.load(folder / "agent.npz")
    assert figures["success"] == fq.evaluate(lake("FrozenLake-v1"), agent).success > 0.7
    assert np.array_equal(agent.q, trained(lake("FrozenLake-v1"), 2000).q)
    assert fq.read_log(folder / "monitor.csv").lengths.sum() == agent.visits.sum()
    assert len({frame.tobytes() for frame in decode(folder / "learning.gif")[0]}) > 30
    assert len(decode(folder / "policy.gif")[0]) > 6
    for name in ("policy.png", "curves.png"):
        with Image.open(folder / name) as picture:
            assert np.asarray(picture).std() > 20


@pytest.mark.slow
def test_flags_findings_and_earlier_runs(run):
    Path("lake.txt").write_text("sff\nftg\n")
    run(
        "train --map lake.txt --no-slippery --wind up --rewards 2 -1 0 "
        "--agent sarsa --discount 0.9 --episodes 20 --out o"
    )
    first = {name: Path("o", name).read_bytes() for name in FILES}
    agent = fq.QLearningAgent.load("o/agent.npz")
    assert (type(agent), agent.discount, agent.map) == (fq.SarsaAgent, 0.9, ["SFF", "FTG"])
    assert (agent.origin.lake["wind"], agent.origin.lake["reward_schedule"]) == ("up", [2, -1, 0])
    assert "out of reach" in run("train --env FrozenLake-v1 --max-steps 3 --episodes 5 --out o")
    assert first == {name: Path("o/run-1", name).read_bytes() for name in FILES}
    assert len(fq.read_log("o/monitor.csv")) == fq.QLearningAgent.load("o/agent.npz").episodes == 5


@pytest.mark.parametrize(
    "line",
    [
        "train --env Nope-v0",
        "train --env CartPole-v1",
        "train --map missing.txt",
        "train --map .",
        "train --episodes 0",
        "train --episodes x",
        "train --discount 2",
        "train --seed -1",
        "train --view heat",
        "train --max-steps 0",
        "train --agent dqn",
        "train --out a-file",
        "train --resume",
        "train --env FrozenLake-v1 --wind up",
        "show a-file",
        "show missing.npz",
        "run missing.py",
        "sweep --seeds 0",
        "sweep --learning-rate 0.1 5",
        "train --wind-strength 0.5",
        "train --no-slippery --success-rate 0.8",
        "train --break-chance 0.5",
        "train --agent random --discount 0.5",
        "sweep --wind-strength 0.1 0.2",
        "show a-file --png x.docx",
        "show a-file --gif x.png",
        "train --n 3",
        "train --agent model-based --learning-rate 0.5",
        "sweep --agent sarsa double-q --planning-steps 5",
        "dance",
    ],
)
def test_user_errors_give_one_line(line, capsys):
    Path("a-file").write_text("words")
    try:
        code = main(line.split())
    except SystemExit as stop:
        code = stop.code
    output, errors = capsys.readouterr()
    assert (code, output, errors.count("\n")) == (2, "", 1)
    assert errors.startswith("frozenq: error: ")
    assert [path.name for path in Path().iterdir()] == ["a-file"]


def test_show_finds_the_lake_from_the_file(run):
    trained(lake("ThinIce-v0"), 1000).save("agent.npz")
    output = run("show agent.npz --png q.png --gif walk.gif")
    assert "↓ W W W ↑" in output
    assert "Success          100.0%" in output
    assert len(decode("walk.gif")[0]) == 11
    first = Path("q.png").read_bytes()
    run("show agent.npz --png q.png --view value")
    assert Path("q-1.png").read_bytes() == first != Path("q.png").read_bytes()
    q = fq.solve(lake("FrozenLake8x8-v1", is_slippery=False)).q
    course = {
        "qtable": q,
        "env_id": "FrozenLake-v1",
        "map_name": "8x8",
        "slippery": False,
        "max_steps": 99,
    }
    Path("course.pkl").write_bytes(pickle.dumps(course))
    assert "8x8, not slippery, 99 steps (as the file says)" in run("show course.pkl")
    np.save("bare.npy", q)
    assert "8x8, slippery, 200 steps (assumed" in run("show bare.npy")


def test_show_never_judges_an_agent_on_a_lake_that_was_not_its_own(capsys):
    env = lake()
    env.unwrapped.P[0][0] = [(1.0, 15, 1.0, True)]
    trained(env, 5).save("agent.npz")
    assert main(["show", "agent.npz"]) == 2
    assert "edited" in capsys.readouterr().err


def test_sweep(run):
    output = run("sweep --learning-rate 0.1 0.5 --seeds 3 --episodes 60 --out o")
    assert "learning_rate=0.5: 3 runs" in output
    table = pd.read_csv("o/sweep.csv")
    assert table[["learning_rate", "seed"]].to_numpy().tolist() == [
        [r, s] for r in (0.1, 0.5) for s in range(3)
    ]
    assert Path("o/sweep.png").stat().st_size > 10_000


def test_list(run):
    assert [line.split()[0] for line in run("list").splitlines()] == [*IDS, "FrozenQ/Procedural-v0"]


def test_show_says_what_it_assumed_and_where_the_table_does_far_better(run):
    q = fq.solve(lake("FrozenLake-v1", is_slippery=False), 0.9).q
    course = {"qtable": q, "env_id": "FrozenLake-v1", "map_name": "4x4", "gamma": 0.9}
    Path("course.pkl").write_bytes(pickle.dumps(course))
    output = run("show course.pkl --view error")
    assert "slippery is assumed" in output
    assert "far better on firm ice, with a success of 100.0%" in output
    assert "γ = 0.9, as the file says" in output
    assert run("show course.pkl --view error --no-slippery").count(" 0.00") == 11
    np.save("slippery.npy", fq.solve(lake("FrozenLake-v1")).q)
    assert "far better" not in run("show slippery.npy")
    figures = json.loads(run("show slippery.npy --json --discount 0.99"))
    assert (figures["value"], figures["exact"]) == (pytest.approx(0.542026, abs=1e-6), True)


def test_a_saved_agent_names_the_lake_that_it_was_trained_on(run):
    agent, env = (
        fq.QLearningAgent(lake("FrozenLake-v1"), seed=0),
        lake("FrozenLake-v1", is_slippery=False),
    )
    env.unwrapped.initial_state_distrib = np.eye(16)[13]
    fq.train(env, agent, 200, seed=0)
    agent.save("agent.npz")
    output = run("show agent.npz")
    assert "not slippery, 100 steps, starts in 13 (as the file says)" in output
    assert "Mean length         2.0" in output


@pytest.mark.slow
def test_names_and_numbers_as_people_type_them(run, monkeypatch):
    monkeypatch.setenv("HOME", str(Path.cwd()))
    monkeypatch.setenv("USERPROFILE", str(Path.cwd()))
    run("train --rewards 1 -1 -1e-2 --episodes 5 --out=~/mine")
    run("show ~/mine/agent.npz --png ~/x.pdf")
    assert Path("x.pdf").read_bytes().startswith(b"%PDF")
    agent = fq.QLearningAgent.load("~/mine/agent.npz")
    assert agent.origin.lake["reward_schedule"] == [1, -1, -0.01]
    assert main(["train", "--resume", "--out", "mine", "--epsilon", "0.5"]) == 2
    for attempt in (lambda: agent.save("a.csv"), lambda: fq.LogRewards(lake(), "log.json")):
        with pytest.raises(ValueError, match="end the name in"):
            attempt()


def test_idle_settings_warn_in_python_and_stop_a_sweep():
    for settings in ({"wind_strength": 0.5}, {"break_chance": 0.5}):
        with pytest.warns(UserWarning, match="no effect"):
            lake(**settings)
        with pytest.raises(ValueError, match="no effect"):
            fq.sweep("FrozenQ/Classroom-v0", episodes=1, seeds=1, grid=settings)
    lake(success_rate=0.5), lake("Windy-v0", wind=None)  # no warning, which would fail the test
    grid = {"wind": [None, "up"], "wind_strength": [0.1]}
    assert not fq.sweep("FrozenQ/Classroom-v0", episodes=1, seeds=1, grid=grid).failures


def test_a_repeated_flag_is_compared_or_refused_but_never_dropped(run, capsys):
    printed = run("sweep --learning-rate 0.1 --learning-rate 0.5 --seeds 1 --episodes 20")
    assert ("learning_rate=0.1:" in printed, "learning_rate=0.5:" in printed) == (True, True)
    for flags in ("--slippery --no-slippery", "--rewards 1 0 0 --rewards 1 -1 0"):
        with pytest.raises(SystemExit, match="2"):
            run(f"sweep {flags}")
        assert f"{flags.split()[0]} is given twice" in capsys.readouterr().err
