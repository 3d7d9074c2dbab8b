"""Real processes, killed, interrupted and starved of disk."""

import gc
import os
import signal
import sys
import time
from functools import cache
from pathlib import Path

import gymnasium as gym
import numpy as np
import psutil
import pytest
from helpers import DOWN, RIGHT, decode, lake, python, start, trained, wait_for, walk

import gym_frozenq as fq
from gym_frozenq.cli import main

posix = pytest.mark.skipif(os.name != "posix", reason="the test itself needs signals and rlimits")


def only_posix(*values):
    return [pytest.param(value, marks=posix) for value in values]


@pytest.fixture
def interruptible():
    """Starts Python processes, and ends those that a failed test would leave behind."""
    started = []
    # A test run in the background inherits a SIGINT that is ignored.
    heeding = {"preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}

    def begin(*arguments):
        started.append(start(*arguments, **(heeding if os.name == "posix" else {})))
        return started[-1]

    yield begin
    for process in started:
        process.kill()


def stop(process, how):
    process.kill() if how == "SIGKILL" else process.send_signal(getattr(signal, how))


BUSY = """
import gymnasium as gym, gym_frozenq as fq
env = gym.make("FrozenQ/FrozenLake-v1", render_mode="rgb_array")
agent = fq.QLearningAgent(env)
env = fq.QValueOverlay(env, agent, cell_size=16)
env = fq.LogRewards(fq.RecordGif(env, "gifs", episode_trigger=lambda n: True), "monitor.csv")
while True:
    fq.train(env, agent, 1, progress=False)
    print(agent.episodes, flush=True)
    for _ in range(15):
        agent.save("agent.npz")
"""


@pytest.mark.parametrize("how", ["SIGKILL", *only_posix("SIGINT")])
@pytest.mark.parametrize("delay", [0, 0.013, 0.07])
@pytest.mark.slow
def test_a_stopped_process_leaves_only_whole_files(how, delay, interruptible):
    process = interruptible("-c", BUSY)
    finished = [process.stdout.readline() for _ in range(4)]
    time.sleep(delay)
    stop(process, how)
    process.wait(30)
    finished = int([*finished, *process.stdout.read().split()][-1])
    process.communicate(timeout=30)
    log = fq.read_log("monitor.csv")
    assert len(log) - finished in (0, 1)
    assert fq.QLearningAgent.load("agent.npz").episodes >= finished - 1
    frames = {path.name: len(decode(path)[0]) for path in Path("gifs").glob("*.gif")}
    whole = log.lengths[log.outcomes != "abandoned"]  # Ctrl-C may land half-way through a frame
    assert [frames[f"frozenq-episode-{n}.gif"] for n in range(len(whole))] == list(whole + 1)


@posix
@pytest.mark.slow
def test_ctrl_c_stops_the_compiled_loop_and_leaves_a_usable_agent(interruptible):
    code = """
import gymnasium as gym, gym_frozenq as fq
env = gym.make("FrozenQ/FrozenLake8x8-v1")
agent = fq.QLearningAgent(env, seed=0)
fq.train(env, agent, 5000, seed=0, compiled=True, progress=False)
try:
    print(flush=True)
    fq.train(env, agent, 10**10, progress=False)
except KeyboardInterrupt:
    fq.train(env, agent, 100)
    print(agent.episodes, fq.evaluate(env, agent).success)
"""
    process = interruptible("-c", code)
    process.stdout.readline()
    time.sleep(0.3)
    process.send_signal(signal.SIGINT)
    episodes, success = process.communicate(timeout=30)[0].split()
    assert (int(episodes) > 6000, float(success) > 0.7) == (True, True)


@posix
@pytest.mark.slow
def test_an_interrupt_at_any_moment_of_compiled_training_is_an_ordinary_one():
    code = """
import signal, gymnasium as gym, gym_frozenq as fq
from gym_frozenq.training.jit import compiled_loop
compiled_loop.EPISODES_PER_CALL = 3  # so that most of the time goes to entering the kernel
env = gym.make("FrozenQ/FrozenLake8x8-v1")
agent = fq.QLearningAgent(env)
fq.train(env, agent, 100, compiled=True)
signal.signal(signal.SIGALRM, signal.default_int_handler)
for attempt in range(400):
    try:
        signal.setitimer(signal.ITIMER_REAL, 0.003 + attempt * 1e-5)
        fq.train(env, agent, 10_000, progress=False)
    except KeyboardInterrupt:
        pass
"""
    assert python("-c", code).returncode == 0


LONG = 1_000_000
TO_COMPILE = 300  # seconds, with an empty cache on a busy machine
TRAIN = ("-m", "gym_frozenq", "train", "--agent", "sarsa", "--out", "o")


def in_this_process(*arguments):
    return main([str(each) for each in arguments[2:]])


@cache
def unbroken():
    env = lake("FrozenLake-v1")
    agent = fq.SarsaAgent(env, seed=0)
    return agent, fq.train(env, agent, LONG, seed=0, progress=False).lengths


@pytest.mark.parametrize("how", [*only_posix("SIGINT", "SIGTERM", "SIGHUP"), "SIGKILL"])
@pytest.mark.slow
def test_frozenq_train_survives_a_signal_and_resumes_exactly(how, interruptible):
    process, log = interruptible(*TRAIN, "--episodes", LONG), Path("o/monitor.csv")
    wait_for(lambda: log.exists() and log.stat().st_size > 2000, TO_COMPILE)
    stop(process, how)
    errors = process.communicate(timeout=60)[1]
    saved, rows = fq.QLearningAgent.load("o/agent.npz").episodes, len(fq.read_log(log))
    if how != "SIGKILL":
        assert (process.returncode, "--resume" in errors) == (128 + getattr(signal, how), True)
        assert 0 < saved == rows < LONG
    assert in_this_process(*TRAIN, "--resume") == 0
    assert np.array_equal(fq.QLearningAgent.load("o/agent.npz").q, unbroken()[0].q)
    assert np.array_equal(fq.read_log(log).lengths, unbroken()[1])
    assert (np.diff(fq.read_log(log).times) > 0).all()
    assert rows == saved or len(fq.read_log("o/surplus.csv")) == rows - saved


@pytest.mark.slow
def test_a_run_saves_as_it_goes_and_has_its_folder_to_itself(capsys):
    process, agent = start(*TRAIN, "--episodes", 10**10), Path("o/agent.npz")
    try:
        wait_for(lambda: agent.exists() and fq.QLearningAgent.load(agent).episodes, TO_COMPILE)
        psutil.Process(process.pid).suspend()  # it still holds the lock, and fills no disk
        assert in_this_process(*TRAIN, "--resume") == 2
        assert "another process" in capsys.readouterr().err
        assert in_this_process(*TRAIN, "--episodes", 7) == 0
    finally:
        process.kill()
        process.communicate()
    assert fq.QLearningAgent.load("o/run-1/agent.npz").episodes == 7
    assert in_this_process(*TRAIN[:-1], "o/run-1", "--resume", "--episodes", 3) == 0
    assert len(fq.read_log("o/run-1/monitor.csv")) == 10 < fq.QLearningAgent.load(agent).episodes


def test_a_save_that_fails_keeps_the_draft_and_says_where():
    Path("agent.npz").mkdir()
    with pytest.raises(OSError, match="kept as") as failure:
        trained(lake(), 9).save("agent.npz")
    assert fq.QLearningAgent.load(str(failure.value).split("kept as ")[1]).episodes == 9


def test_saving_replaces_only_the_agents_own_last_save():
    first, second = trained(lake(), 1), trained(lake(), 2)
    for agent in (first, first, second, second, first):
        agent.save("agent.npz")
    files = {path.name: fq.QLearningAgent.load(path).episodes for path in Path().iterdir()}
    assert files == {"agent.npz": 1, "agent-1.npz": 1, "agent-2.npz": 2}


@pytest.mark.parametrize(
    ("how", "more"), [pytest.param("SIGINT", [], marks=posix), ("SIGKILL", ["--workers", 2])]
)
@pytest.mark.slow
def test_a_stopped_sweep_keeps_its_runs_and_leaves_no_workers(how, more, interruptible):
    command = ("-m", "gym_frozenq", "sweep", "--episodes", 200_000, "--seeds", 16, "--out", "o")
    process, table = interruptible(*command, *more), Path("o/sweep.csv")
    wait_for(lambda: table.exists() and table.read_text().count("\n") > 2, TO_COMPILE)
    workers = psutil.Process(process.pid).children(recursive=True)
    stop(process, how)
    process.communicate(timeout=60)
    assert len(workers) >= len(more)
    wait_for(lambda: not any(x.is_running() and x.status() != "zombie" for x in workers), 20)
    kept = {path: path.stat().st_mtime_ns for path in Path("o/sweep-runs").glob("*.npz")}
    assert 2 <= len(kept) < 16
    assert in_this_process(*command) == 0
    assert kept == {path: path.stat().st_mtime_ns for path in kept}
    whole = fq.sweep("FrozenQ/FrozenLake-v1", episodes=200_000, seeds=16, progress=False)
    assert table.read_bytes() == whole.to_csv("whole.csv").read_bytes()


FULL_DISK = """
import resource, gymnasium as gym, gym_frozenq as fq
env = gym.make("FrozenQ/FrozenLake-v1", render_mode="rgb_array")
agent = fq.QLearningAgent(env, seed=0)
agent.save("agent.npz")
logged, recorded = fq.LogRewards(env, "monitor.csv"), fq.RecordGif(env, "gifs")
resource.setrlimit(resource.RLIMIT_FSIZE, (1000, resource.RLIM_INFINITY))
for attempt in (lambda: fq.train(logged, agent, 99), lambda: fq.train(recorded, agent, 1),
                lambda: agent.save("agent.npz")):
    try:
        attempt()
    except OSError as error:
        print(error)
resource.setrlimit(resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
fq.train(logged, agent, 1)
agent.save("later.npz")
"""


@posix
def test_a_full_disk_is_a_clear_error_and_loses_nothing():
    result = python("-B", "-c", FULL_DISK)
    for line, name in zip(
        result.stdout.splitlines(), ["monitor.csv", "episode-0.gif", "agent.npz"], strict=True
    ):
        assert f"{name} (File too large)" in line
        assert "disk with room" in line
    assert fq.QLearningAgent.load("agent.npz").episodes == 0
    assert fq.QLearningAgent.load("later.npz").visits.any()
    assert set(fq.read_log("monitor.csv").outcomes) <= {"goal", "hole", "timeout"}
    assert not list(Path().rglob("*.part")) + list(Path("gifs").iterdir())


# Not even an administrator may write in Linux's /sys, which Wine shows too.
@pytest.mark.parametrize(
    "folder", ["a-file", "a-file/deeper", *filter(os.path.isdir, [Path("/sys").absolute()])]
)
def test_a_bad_folder_fails_at_construction(folder):
    Path("a-file").write_text("mine")
    env = lake(render_mode="rgb_array")
    for attempt in (
        lambda: fq.RecordGif(env, folder),
        lambda: fq.LogRewards(env, f"{folder}/m.csv"),
        lambda: fq.QLearningAgent(env).save(f"{folder}/a.npz"),
    ):
        with pytest.raises(OSError, match=r"cannot write .*choose a folder"):
            attempt()
    assert Path("a-file").read_text() == "mine"


def shared_outputs():
    env = fq.RecordGif(
        gym.make("FrozenQ/Cliff-v0", render_mode="rgb_array"),
        "gifs",
        episode_trigger=lambda n: n < 5,
    )
    return fq.LogRewards(env, "monitor.csv")


@pytest.mark.slow
def test_processes_that_share_a_folder_and_a_log_lose_nothing():
    envs = gym.vector.AsyncVectorEnv([shared_outputs] * 3, context="spawn")
    envs.reset(seed=0)
    ended = sum(envs.step([RIGHT] * 3)[2].sum() for _ in range(20))
    envs.close()
    assert sum(len(fq.read_log(path)) for path in Path().glob("*monitor.csv")) == ended == 30
    assert [len(decode(path)[0]) for path in Path("gifs").iterdir()] == [2] * 15


def test_an_exception_inside_the_env_spoils_no_later_episode():
    class Flaky(gym.Wrapper):
        def step(self, action):
            if action == 3:
                raise RuntimeError("inner")
            return self.env.step(action)

    env = fq.QValueOverlay(Flaky(lake(render_mode="human")), {})
    env = fq.LogRewards(fq.RecordGif(env, "gifs"), "monitor.csv")
    with pytest.raises(RuntimeError, match="inner"):
        walk(env, [DOWN, 3])
    walk(env, [DOWN, RIGHT])
    env.close()
    assert env.render_mode == "human"
    assert fq.read_log("monitor.csv").lengths.tolist() == [1, 2]
    assert [len(decode(path)[0]) for path in sorted(Path("gifs").iterdir())] == [2, 3]


@pytest.mark.slow
def test_a_million_episodes_hold_no_more_than_a_thousand():
    env = fq.make_lake(["SG"], is_slippery=False, render_mode="rgb_array")
    env = fq.QValueOverlay(env, fq.QLearningAgent(env), cell_size=16)
    env = fq.LogRewards(
        fq.RecordGif(env, "gifs", episode_trigger=lambda n: n % 10_000 == 0), "monitor.csv"
    )

    def held_after(episodes):
        for _ in range(episodes):
            env.reset()
            env.step(RIGHT)
        gc.collect()
        me = psutil.Process()
        return np.array([sys.getallocatedblocks(), me.memory_info().rss, len(me.open_files())])

    few = held_after(1000)
    blocks, memory, files = held_after(999_000) - few
    assert env.episodes == 10**6
    assert (blocks < 5000, memory < 15e6, files) == (True, True, 0)  # the slack is the caches'
