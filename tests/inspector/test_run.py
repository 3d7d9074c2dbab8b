"""`frozenq run`, in real processes, beside plain `python`."""

import json
import signal
import sys
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from helpers import decode, frozenq, has_values, python, start, wait_for
from PIL import Image

import gym_frozenq as fq

LESSON = """
import sys, gymnasium as gym, numpy as np
rng = np.random.default_rng(0)
def make(mode):
    env = gym.make("FrozenLake-v1", desc=["SFFF", "FHFF", "FFFH", "FFFG"], is_slippery=False,
                   render_mode=mode, max_episode_steps=8)
    env.unwrapped.metadata = {**env.metadata, "render_fps": 500}
    env.reset(seed=0)
    return env
def episode(env, choose, learn=False):
    (s, _), done, steps = env.reset(), False, 0
    while not done:  # truncated is ignored
        a = choose(s)
        n, r, done, _, _ = env.step(a)
        if learn:
            Q_table[s, a] = r + 0.9 * Q_table[n].max()
        s, steps = n, steps + 1
    print(steps, r, repr(env.render()))
env = make("human")
print(__name__, sys.argv[1:], env.get_wrapper_attr("desc").shape)
for _ in range(3): episode(env, lambda s: rng.integers(4))
env.close()
env, Q_table = make("ansi"), np.zeros((16, 4))
for _ in range(300): episode(env, lambda s: rng.integers(4), learn=True)
env = make("human")
for _ in range(2): episode(env, lambda s: Q_table[s].argmax())
env.close()
sys.exit(7)
"""


def report(folder):
    return json.loads(Path(folder, "report.json").read_text())["envs"]


@pytest.mark.slow
def test_a_script_runs_unchanged_and_every_episode_is_recorded_and_logged(monkeypatch):
    monkeypatch.setenv("PYGAME_HIDE_SUPPORT_PROMPT", "1")
    Path("lesson.py").write_text(LESSON)
    plain = python("lesson.py", "--q", "x y")
    rich = frozenq("run", "--gif", "gifs", "--log", "monitor.csv", "lesson.py", "--q", "x y")
    assert (rich.returncode, rich.stdout) == (7, plain.stdout)
    assert plain.stdout.startswith("__main__ ['--q', 'x y']")
    logs = [fq.read_log(f"{prefix}monitor.csv") for prefix in ("", "test.")]
    assert [len(log) for log in logs] == [300, 3 + 2]
    assert set(logs[0].outcomes) == {"goal", "hole", "timeout"}
    training, after = (decode(f"gifs/frozenq-{x}episode-1.gif")[0] for x in ("", "test-"))
    assert has_values(training[0]) and has_values(after[0])
    assert len(after) == 7
    assert [(each["episodes"], each["test_episodes"]) for each in report("gifs")] == [(300, 5)]
    assert "Your update is Q-learning with α = 1 and γ = 0.9." in rich.stderr


TRAINING = """
import os, pickle, random, sys, gymnasium as gym, numpy as np
from helper import RATE
def main():
    env, q = gym.make("FrozenLake-v1"), np.zeros((16, 4))
    random.seed(1); np.random.seed(1); env.reset(seed=1); env.action_space.seed(1)
    for episode in range({episodes}):
        (s, _), done = env.reset(), False
        while not done:
            explores = random.random() < 0.5 or not q[s].any()
            a = env.action_space.sample() if explores else q[s].argmax()
            n, r, ended, cut, _ = env.step(a)
            q[s, a] += RATE * (r + 0.95 * q[n].max() - q[s, a])
            s, done = n, ended or cut
        if episode == 500: open("ready", "w").close()
    print(q.tolist(), random.random(), np.random.random(), env.np_random.random(), __file__)
    print(sys.path, sorted(globals()), pickle.loads(pickle.dumps(main)) is main)
    np.save("q.npy", q); os.chdir("src")
    {ending}
main()
"""


def write_training(episodes, ending=""):
    Path("src").mkdir()
    Path("src/helper.py").write_text("RATE = 0.2")
    Path("src/train.py").write_text(TRAINING.format(episodes=episodes, ending=ending))


def test_a_crash_is_the_scripts_own_and_still_ends_with_an_answer():
    write_training(1000, "env.step(9)")
    plain, rich = python("src/train.py"), frozenq("run", "src/train.py")
    assert (rich.returncode, rich.stdout) == (1, plain.stdout)
    assert rich.stderr.startswith(plain.stderr)
    out, q = Path("frozenq-out/train"), np.load("q.npy")
    (env,), lake = report(out), gym.make("FrozenLake-v1")
    assert (env["id"], env["episodes"], env["found"]) == ("FrozenLake-v1", 1000, "q in main()")
    assert (env["success"], round(env["best_success"], 6)) == (
        fq.evaluate(lake, q).success,
        0.74419,
    )
    assert [env["update"][key] for key in ("rule", "learning_rate", "discount", "fault")] == [
        *("q-learning", 0.2, 0.95, None)
    ]
    assert len(fq.read_log(out / "monitor.csv")) == 1000
    board = fq.QValueOverlay(lake, q).draw_still()[52:564]
    assert np.array_equal(np.asarray(Image.open(out / "final.png"))[52:564], board)
    lapse = decode(out / "learning.gif")[0]
    assert len(lapse) > 8
    assert [abs(x[52:564] - board.astype(int)).mean() < 2 for x in (lapse[0], lapse[-1])] == [0, 1]
    assert len(decode(out / "final.gif")[0]) > 6


@pytest.mark.skipif(sys.platform == "win32", reason="it sends a signal")
@pytest.mark.slow
def test_ctrl_c_ends_with_an_answer():
    write_training(10**7)
    process = start("-m", "gym_frozenq", "run", "--out", "out", "--language", "es", "src/train.py")
    try:
        wait_for(Path("ready").exists)
        process.send_signal(signal.SIGINT)
        said = process.communicate(timeout=60)[1]
    finally:
        process.kill()
    assert process.returncode == -signal.SIGINT
    assert (said.count("KeyboardInterrupt"), "Tu actualización es Q-learning" in said) == (1, True)
    assert report("out")[0]["episodes"] == len(fq.read_log("out/monitor.csv")) > 500
    assert Path("out/final.png").exists()


SHORT = """
import types, gymnasium as gym, numpy as np
{}
env = gym.make("FrozenLake-v1"); env.reset(); env.close()
"""


@pytest.mark.parametrize(
    ("setup", "flags", "notice"),
    [
        ("a = types.SimpleNamespace(t={0: [1, 0, 0, 0]})", ["--q", "a.t"], "Found: a.t"),
        ("q = np.ones((64, 4))", ["--q", "q"], "another lake"),
        ("q = np.ones((16, 4))", ["--q", "Q"], "No variable named Q"),
        ("", [], "name it with --q NAME"),
        ("raise SystemExit", [], "No env was made"),
    ],
)
def test_the_end_says_what_was_found_or_why_not(setup, flags, notice):
    Path("main.py").write_text(SHORT.format(setup))
    result = frozenq("run", *flags, "main.py")
    assert (result.returncode, notice in result.stderr) == (0, True)
    assert Path("frozenq-out/main/final.png").exists() == notice.startswith("Found")


def test_an_earlier_run_is_moved_and_other_files_stay():
    Path("main.py").write_text("import sys; print(sys.argv[1])")
    Path("out/env-2").mkdir(parents=True)
    Path("out/report.json").write_text('{"envs": []}')
    Path("out/notes.txt").touch()
    for _ in range(2):
        frozenq("run", "--out", "out", "main.py", "x")
    assert (report("out"), report("out/run-2")) == ([], [])
    assert Path("out/run-1/report.json").read_text() == '{"envs": []}'
    assert Path("out/run-1/env-2").is_dir() and Path("out/notes.txt").exists()


def test_enrich_in_a_script_reports_at_exit():
    lines = "import gym_frozenq; gym_frozenq.enrich(gif_dir='out')\nV = np.linspace(0, 1, 16)"
    Path("main.py").write_text(SHORT.format(lines))
    assert "Found: V" in python("main.py").stderr
    assert has_values(decode("out/final.gif")[0][0])


@pytest.mark.slow
def test_a_notebook_runs_in_order_and_stays_as_it_was():
    cells = [
        ("code", ["%matplotlib inline\n", "import gymnasium as gym, matplotlib.pyplot as plt"]),
        ("markdown", "print('not code')"),
        ("code", "env = gym.make('FrozenLake-v1'); policy = [0] * 15 + [3]\n!echo shell"),
        ("code", "%time env.reset(); env.step(0)\nplt.plot([1]); plt.show(); print('third')"),
        ("code", "1 / 0"),
        ("code", "print('too late')"),
    ]
    text = json.dumps({"cells": [{"cell_type": kind, "source": code} for kind, code in cells]})
    Path("lesson.ipynb").write_text(text)
    result = frozenq("run", "lesson.ipynb")
    words = ("not code", "shell", "third", "too late")
    assert [word for word in words if word in result.stdout] == ["shell", "third"]
    assert (result.returncode, "ZeroDivisionError" in result.stderr) == (1, True)
    assert report("frozenq-out/lesson")[0]["found"] == "policy"
    assert Path("lesson.ipynb").read_text() == text
    Path("lesson.ipynb").write_text("[]")
    assert "not a Jupyter notebook" in frozenq("run", "lesson.ipynb").stderr
