"""Prints the speed table: `python benchmarks/run.py`. Run it while nothing else runs.

Each row times us and its yardstick in turns, and reports the median of the rounds' ratios.
"""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
from importlib.util import find_spec
from pathlib import Path

import gymnasium as gym
import imageio.v2 as imageio
import numpy as np
import peers

import gym_frozenq as fq
from gym_frozenq.agents.catalogue import AGENTS
from gym_frozenq.formats.gif import GifWriter

OURS, STOCK = "FrozenQ/FrozenLake8x8-v1", "FrozenLake8x8-v1"
ROUNDS = 5
FOLDER = tempfile.TemporaryDirectory()
OUT = Path(FOLDER.name)


def rate(work):
    """Work done a second, where `work()` returns how much it did."""
    started = time.perf_counter()
    return work() / (time.perf_counter() - started)


def ratio(work, yardstick):
    work(), yardstick()  # warms caches and compilers
    return statistics.median(rate(work) / rate(yardstick) for _ in range(ROUNDS))


def stepping(env, steps):
    actions = np.random.default_rng(0).integers(4, size=steps).tolist()
    env.reset(seed=0)

    def work():
        for action in actions:
            _, _, terminated, truncated, _ = env.step(action)
            if terminated or truncated:
                env.reset()
        return steps

    return work


stock_steps = stepping(gym.make("FrozenLake-v1", map_name="8x8"), 30_000)


def wrapped():
    env = gym.make(OURS, render_mode="rgb_array")
    env = fq.QValueOverlay(env, fq.QLearningAgent(env))
    env = fq.RecordGif(env, OUT, episode_trigger=lambda _: False)
    return fq.LogRewards(env, Path(tempfile.mkdtemp(dir=OUT)))


def own_loop():
    env, steps = gym.make(OURS), 0
    agent = fq.QLearningAgent(env, seed=0)
    for episode in range(1000):
        obs, _ = env.reset(seed=None if episode else 0)
        done = False
        while not done:
            action = agent.get_action(obs)
            next_obs, reward, terminated, truncated, _ = env.step(action)
            agent.update(obs, action, reward, terminated, next_obs)
            obs, done, steps = next_obs, terminated or truncated, steps + 1
        agent.decay_epsilon()
    return steps


def vector_steps(copies):
    envs = gym.make_vec(OURS, copies)
    actions = np.random.default_rng(0).integers(4, size=(4_000_000 // copies, copies))
    envs.reset(seed=0)

    def work():
        for row in actions:
            envs.step(row)
        return actions.size

    return work


def training(make, episodes, kind=fq.QLearningAgent, wrap=None, **options):
    def work():
        env = make()
        agent = kind(env, seed=0)
        env = wrap(env, agent) if wrap else env
        history = fq.train(env, agent, episodes, seed=0, progress=False, **options)
        env.close()
        return history.lengths.sum()

    return work


def lake():
    return gym.make(OURS, render_mode="rgb_array")


def stock(prefix):
    return lambda: gym.make(max(x for x in gym.registry if x.startswith(f"{prefix}-v")))


def recorded(env, agent):
    """The README's stack, which logs every episode and films three."""
    env = fq.QValueOverlay(env, agent)
    env = fq.RecordGif(env, OUT, episode_trigger=lambda number: number in (0, 1000, 100_000))
    return fq.LogRewards(env, Path(tempfile.mkdtemp(dir=OUT)))


class Cautious(fq.QLearningAgent):
    """A user's own rule."""

    def future_value(self, state, values):
        return 0.9 * max(values) + 0.1 * sum(values) / len(values)


def sweeping(seeds, episodes, env_id=OURS):
    def work():
        result = fq.sweep(env_id, episodes=episodes, seeds=seeds, progress=False)
        return sum(run.history.lengths.sum() for run in result.runs)

    return work


def frames(env_id, count, overlay=False):
    """Yields the frames of an agent that is learning."""
    env = gym.make(env_id, render_mode="rgb_array")
    agent = fq.QLearningAgent(env, seed=0)
    fq.train(env, agent, 100, seed=0, progress=False)
    env = fq.QValueOverlay(env, agent) if overlay else env
    obs, _ = env.reset(seed=0)
    for _ in range(count):
        action = agent.get_action(obs)
        next_obs, reward, terminated, truncated, _ = env.step(action)
        agent.update(obs, action, reward, terminated, next_obs)
        yield env.render()
        obs = env.reset()[0] if terminated or truncated else next_obs


def drawing(env_id, count, overlay=False):
    endless = frames(env_id, 10**9, overlay)
    return lambda: sum(1 for _ in zip(range(count), endless, strict=False))


def gif_row(env_id, overlay):
    pictures, sizes = list(frames(env_id, 200, overlay)), {}

    def ours():
        with GifWriter(OUT / "ours.gif", 4) as writer:
            for picture in pictures:
                writer.add(picture)
        sizes["ours"] = writer.path.stat().st_size
        return 1

    def theirs():
        imageio.mimsave(OUT / "theirs.gif", pictures, duration=250, loop=0)
        sizes["theirs"] = (OUT / "theirs.gif").stat().st_size
        return 1

    return f"{ratio(ours, theirs):.1f}× as fast, {sizes['ours'] / sizes['theirs']:.2f} of the size"


def in_new_process(setup, statement):
    """The seconds and the peak extra megabytes that a statement takes in a fresh Python."""
    code = f"""
import os, threading, time, psutil, gymnasium as gym
{setup}
me = psutil.Process(); peak = base = me.memory_info().rss; running = True
def watch():
    global peak
    while running:
        peak = max(peak, me.memory_info().rss); time.sleep(0.002)
threading.Thread(target=watch, daemon=True).start()
started = time.perf_counter()
{statement}
print(time.perf_counter() - started, (max(peak, me.memory_info().rss) - base) / 1e6)
running = False
"""
    runs = [subprocess.check_output([sys.executable, "-c", code], text=True) for _ in range(3)]
    return np.median([[float(x) for x in run.split()[-2:]] for run in runs], axis=0)


def recording_memory():
    setup = f"""import gym_frozenq as fq
env = gym.make("{OURS}", render_mode="rgb_array", max_episode_steps=5000)
env = fq.RecordGif(fq.QValueOverlay(env, fq.solve(env).q), {str(OUT)!r})"""
    walk = "env.reset(seed=0); [env.step(3) and None for _ in range({})]; env.close()"
    few, many = (in_new_process(setup, walk.format(count))[1] for count in (20, 2000))
    return f"{many - few:+.0f} MB"


def making():
    setup = "import gym_frozenq as fq; desc = fq.random_map(512, seed=1); gym.make({!r})"
    make = "env = gym.make({!r}, desc=desc); env.reset(); env.step(1)"
    ours, stock = (in_new_process(setup.format(each), make.format(each)) for each in (OURS, STOCK))
    return f"{stock[0] / ours[0]:.0f}× as fast, {ours[1] / stock[1]:.2f} of the memory"


def resetting():
    def resets(env):
        return lambda: len([env.reset() for _ in range(20_000)])

    large = fq.make_lake(fq.random_map(512, seed=1))
    return f"{ratio(resets(large), resets(gym.make(OURS))):.2f}× the 8x8 rate"


def solving():
    if not find_spec("scipy"):
        return "needs SciPy"
    ratios = []
    for seed, frozen in ((1, 0.8), (2, 0.9), (3, 0.97)):
        env = fq.make_lake(fq.random_map(64, p=frozen, seed=seed))
        sparse = peers.sparse_value_iteration(fq.make_lake(env.unwrapped.desc).unwrapped.P)
        assert np.allclose(sparse(), fq.solve(env).v, atol=1e-7)
        ratios.append(ratio(lambda e=env: fq.solve(e).v.size, lambda s=sparse: s().size))
    return ", ".join(f"{each:.1f}×" for each in ratios)


def log_reading():
    import pandas as pd

    env = fq.LogRewards(gym.make("FrozenQ/FrozenLake-v1"), path := OUT / "long.monitor.csv")
    fq.train(env, fq.QLearningAgent(env, seed=0), 3_000_000, seed=0, progress=False)
    speed = ratio(lambda: len(fq.read_log(path)), lambda: len(pd.read_csv(path, skiprows=1)))
    ours = in_new_process("from gym_frozenq import read_log", f"log = read_log({str(path)!r})")
    theirs = in_new_process("import pandas", f"log = pandas.read_csv({str(path)!r}, skiprows=1)")
    return f"{1 / speed:.1f}× pandas' time, {ours[1] / theirs[1]:.2f} of its memory"


def in_stock_steps(work):
    return f"{ratio(work, stock_steps):.3g}×"


ROWS = {
    "step": lambda: in_stock_steps(stepping(gym.make(OURS), 150_000)),
    "step under three wrappers": lambda: in_stock_steps(stepping(wrapped(), 100_000)),
    "own loop": lambda: in_stock_steps(own_loop),
    "make_vec 1,024": lambda: in_stock_steps(vector_steps(1024)),
    "make_vec 16,384": lambda: in_stock_steps(vector_steps(16_384)),
    "train, one long run": lambda: in_stock_steps(training(lake, 400_000)),
    "train under three wrappers": lambda: in_stock_steps(training(lake, 400_000, wrap=recorded)),
    "train on Taxi": lambda: in_stock_steps(training(stock("Taxi"), 400_000)),
    "train on CliffWalking": lambda: in_stock_steps(training(stock("CliffWalking"), 400_000)),
    "train a user's rule": lambda: in_stock_steps(training(lake, 200_000, Cautious, compiled=True)),
    **{
        f"agent {name}": lambda kind=kind: in_stock_steps(
            training(lake, 100_000, kind, compiled=True)
        )
        for name, kind in AGENTS.items()
        if kind not in (fq.QLearningAgent, fq.RandomAgent)
    },
    "sweep, long runs": lambda: in_stock_steps(sweeping(20, 100_000)),
    "sweep, 400 runs of 400": lambda: in_stock_steps(sweeping(400, 400)),
    "overlay frame": lambda: f"{ratio(drawing(OURS, 1000, True), drawing(STOCK, 100)):.1f}×",
    "plain frame": lambda: f"{ratio(drawing(OURS, 2000), drawing(STOCK, 100)):.1f}×",
    "GIF of stock frames": lambda: gif_row(STOCK, overlay=False),
    "GIF of overlay frames": lambda: gif_row(OURS, overlay=True),
    "memory, 2,000 frames over 20": recording_memory,
    "making 512x512": making,
    "reset 512x512": resetting,
    "solve 64x64": solving,
    "read_log": log_reading,
    "import": lambda: f"{1000 * in_new_process('', 'import gym_frozenq')[0]:.1f} ms",
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="*", help="run only the rows whose name holds one of these")
    only = parser.parse_args().only
    print(f"One stock step: {rate(stock_steps):,.0f} a second\n")
    print("| Work | Measured |\n|---|---|")
    for name, measure in ROWS.items():
        if not only or any(part in name for part in only):
            print(f"| {name} | {measure()} |", flush=True)
    print("\n| Peer | In stock steps |\n|---|---|")
    for name, (module, prepare) in peers.PEERS.items():
        if not only or any(part in f"peers {name}" for part in only):
            figure = in_stock_steps(prepare()) if find_spec(module) else "not installed"
            print(f"| {name} | {figure} |", flush=True)
