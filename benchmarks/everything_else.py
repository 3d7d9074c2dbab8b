"""Times what has no peer, on small and large lakes: `python benchmarks/everything_else.py`."""

import pickle
import shutil
import subprocess
import sys
import tempfile
import time
from functools import partial
from itertools import islice
from pathlib import Path

import gymnasium as gym
import numpy as np
from matplotlib.figure import Figure

import gym_frozenq as fq
from gym_frozenq.analysis import ceilings

LAKES = {
    "8x8": {"side": 8, "is_slippery": True},
    "80x80": {"side": 80, "is_slippery": True},
    "320x320, no slip": {"side": 320, "is_slippery": False},
}


def milliseconds(work):
    """The best of a few calls; of one, if it is slow."""
    times = []
    while len(times) < 20 and sum(times) < 1:
        ceilings._cache.clear()
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return f"{1000 * min(times):,.{1 if min(times) < 0.1 else 0}f}"


def jobs(folder, side, is_slippery):
    rows = fq.random_map(side, p=0.9, seed=7)
    env = fq.make_lake(rows, is_slippery=is_slippery)
    agent = fq.QLearningAgent(env, initial_q=fq.solve(env), seed=0)
    fq.train(env, agent, 20, seed=0, progress=False)
    yield "make_lake", partial(fq.make_lake, rows)
    yield "solve", partial(fq.solve, env)
    yield "evaluate", partial(fq.evaluate, env, agent)
    yield "diagnose", partial(fq.diagnose, env, agent)
    stacked = gym.wrappers.TransformReward(env, lambda reward: reward - 0.01)
    yield "evaluate under a reward wrapper", partial(fq.evaluate, stacked, agent)
    actions = agent.q.argmax(axis=1)
    yield "evaluate a function", partial(fq.evaluate, env, lambda state: actions[state])
    for rounds in (fq.value_iteration, fq.policy_iteration):
        yield f"{rounds.__name__}, 5 rounds", lambda r=rounds: list(islice(r(env), 5))
    for view in ("q", "value", "policy", "visits", "error"):
        overlay = fq.QValueOverlay(env, agent, view=view)

        def next_frame(overlay=overlay):
            agent.update(0, 1, 0.001, False, 0)
            overlay.draw_frame()

        next_frame()
        yield f"frame, {view}", next_frame
    rounds = list(islice(fq.value_iteration(env), 20))
    yield "animate, 20 rounds", partial(fq.animate, env, rounds, folder / "rounds.gif")

    def handout():
        figure = Figure()
        fq.plot.board(env, agent, ax=figure.subplots())
        figure.savefig(folder / "board.pdf")

    yield "plot.board, as a PDF", handout
    (folder / "class").mkdir()
    for student in range(10):
        np.save(folder / "class" / f"{student}.npy", agent.q + student)
    (folder / "map.txt").write_text("\n".join(rows))
    np.savetxt(folder / "q.csv", agent.q, delimiter=",")
    (folder / "q.pkl").write_bytes(pickle.dumps(agent.q))
    yield "save", partial(agent.save, folder / "agent.npz")
    yield "read_map", partial(fq.read_map, folder / "map.txt")
    for name in ("agent.npz", "q.csv", "q.pkl"):
        yield f"read_q, {name}", partial(fq.read_q, folder / name, env)
    lake = "--map map.txt " + ("--slippery" if is_slippery else "--no-slippery")
    for line in (
        f"train {lake} --episodes 2000",
        "show agent.npz --png q.png",
        f"sweep {lake} --episodes 2000 --seeds 8",
        f"grade class {lake}",
        "list",
    ):
        command = [sys.executable, "-m", "gym_frozenq", *line.split()]

        def afresh(command=command):
            shutil.rmtree(folder / "frozenq-out", ignore_errors=True)  # or a sweep would carry on
            subprocess.run(command, cwd=folder, capture_output=True, check=True)

        yield f"frozenq {line.split()[0]}", afresh


if __name__ == "__main__":
    table = {}
    for settings in LAKES.values():
        with tempfile.TemporaryDirectory() as folder:
            for name, work in jobs(Path(folder), **settings):
                table.setdefault(name, []).append(milliseconds(work))
    print(f"| Milliseconds | {' | '.join(LAKES)} |\n|---|{'---:|' * len(LAKES)}")
    for name, figures in table.items():
        print(f"| {name} | {' | '.join(figures)} |")
