import pickle
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from helpers import CLASSROOM, TO_THE_GOAL, decode, frozenq, python, walk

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


def has_values(frame):
    """Whether the start cell has any other colour than bare ice."""
    return abs(frame[87, 24].astype(int) - (212, 230, 244)).max() > 12


def test_a_script_runs_unchanged_and_every_env_is_recorded_and_logged(monkeypatch):
    monkeypatch.setenv("PYGAME_HIDE_SUPPORT_PROMPT", "1")
    Path("lesson.py").write_text(LESSON)
    plain = python("lesson.py", "--q", "x y")
    rich = frozenq("run", "--gif", "gifs", "--log", "monitor.csv", "lesson.py", "--q", "x y")
    assert (rich.returncode, rich.stdout) == (7, plain.stdout)
    assert plain.stdout.startswith("__main__ ['--q', 'x y']")
    logs = [fq.read_log(f"{prefix}monitor.csv") for prefix in ("", "2.", "3.")]
    assert [len(log) for log in logs] == [3, 300, 2]
    assert set(logs[1].outcomes) == {"goal", "hole", "timeout"}
    before, training, after = (
        decode(f"gifs/frozenq-episode-1{n}.gif")[0] for n in ("", "-2", "-3")
    )
    assert [has_values(frames[0]) for frames in (before, training, after)] == [False, True, True]
    assert len(after) == 7


SHORT = """
import types, gymnasium as gym, numpy as np
from helper import NUMBER
{}
env = gym.make("FrozenLake-v1"); env.reset(); env.close()
"""


@pytest.mark.parametrize(
    ("setup", "flags", "drawn", "notice"),
    [
        (
            "agent = types.SimpleNamespace(qtable={0: [1, 0, 0, 0]})",
            ["--q", "agent.qtable"],
            True,
            "",
        ),
        ("q = same = [[2, 0, 0, 0]] * 16; other = np.ones((3, 4))", [], True, ""),
        (
            "q, counts = np.ones((16, 4)), np.ones((16, 4))",
            [],
            False,
            "q, counts; choose one with --q",
        ),
        ("q = np.ones((64, 4))", ["--q", "q"], False, "another lake"),
        ("q = np.ones((16, 4))", ["--q", "Q"], False, "no global named Q"),
    ],
)
def test_finding_the_table(setup, flags, drawn, notice):
    Path("src").mkdir()
    Path("src/helper.py").write_text("NUMBER = 1")
    Path("src/main.py").write_text(SHORT.format(setup))
    result = frozenq("run", *flags, "src/main.py")
    assert result.returncode == 0
    assert notice in result.stderr
    assert has_values(decode("frozenq-out/script/frozenq-episode-0.gif")[0][0]) == drawn


def test_a_scripts_own_error_stays_its_own():
    Path("bad.py").write_text("raise ValueError('mine')")
    result = frozenq("run", "bad.py")
    assert (result.returncode, result.stderr.splitlines()[-1]) == (1, "ValueError: mine")


def test_calling_twice_is_harmless_and_the_block_undoes_it():
    stock, q = gym.spec("FrozenLake-v1"), np.zeros((16, 4))
    with fq.enrich(q=q, log="monitor.csv"), fq.enrich(q=q, gif_dir="gifs", log="monitor.csv"):
        env = gym.make(
            "FrozenLake-v1", desc=CLASSROOM, is_slippery=False, render_mode="rgb_array_list"
        )
        assert len(env.spec.additional_wrappers) == 4
        env.reset()
        q[0, 0] = 1
        walk(env, TO_THE_GOAL)
        assert tuple(env.render()[0][87, 24]) == (36, 54, 146)
        assert gym.make(env.spec).reset(seed=0)[0] == 0
        assert gym.make_vec("FrozenLake8x8-v1", 2).reset()[0].tolist() == [0, 0]
    assert gym.spec("FrozenLake-v1") is stock
    assert len(fq.read_log("monitor.csv")) == 1


def test_maps_that_only_stock_accepts_still_run():
    with fq.enrich(q={}):
        env = gym.make(
            "FrozenLake-v1", desc=["SxW", "fFH"], is_slippery=False, render_mode="rgb_array"
        )
    assert walk(env, [2, 2])[-1][0] == 2
    assert env.render().ndim == 3


def test_scripts_may_reach_into_the_time_limit_and_pickle_the_env():
    with fq.enrich(q="Q", gif_dir="gifs", log="monitor.csv"):
        env = gym.make("FrozenLake-v1", is_slippery=False)
    assert env._max_episode_steps == 100
    env._max_episode_steps = 2
    assert [step[3] for step in walk(pickle.loads(pickle.dumps(env)), [0, 0])] == [False, True]
