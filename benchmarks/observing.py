"""What `frozenq run` costs plain tutorial loops: python benchmarks/observing.py [ROUNDS]

Each round runs the loop under `python` and then under `frozenq run`, in processes of their own.
The script notes its process's CPU time at its last line, so start-up counts. The rest of the
process's CPU time is the closing report. It exits with 1 if a target is missed.
"""

import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

MOST_RATIO, MOST_REPORT_SECONDS = 1.25, 2.0
LOOP = """
import time
from collections import defaultdict
import gymnasium as gym
import numpy as np

env = gym.make({made})
rng, actions = np.random.default_rng(0), env.action_space.n
Q = {table}
env.reset(seed=0)
for episode in range({episodes}):
    if {is_new}:
        env = gym.make({made})
    state, _ = env.reset()
    epsilon, done = max(0.1, 1 - 2 * episode / {episodes}), False
    while not done:
        action = int(rng.integers(actions)) if rng.random() < epsilon else np.argmax(Q[state])
        after, reward, terminated, truncated, _ = env.step(action)
        Q[state][action] += 0.1 * (reward + 0.99 * np.max(Q[after]) - Q[state][action])
        state, done = after, terminated or truncated
print(time.process_time())
"""
ARRAY, DICT = "np.zeros((16, 4))", "defaultdict(lambda: np.zeros(actions))"
SLIPPERY, FIRM = '"FrozenLake-v1"', '"FrozenLake-v1", is_slippery=False'
SCRIPTS = {
    "slippery": LOOP.format(made=SLIPPERY, table=ARRAY, episodes=20_000, is_new=False),
    "firm": LOOP.format(made=FIRM, table=ARRAY, episodes=20_000, is_new=False),
    "env for each episode": LOOP.format(made=SLIPPERY, table=ARRAY, episodes=3000, is_new=True),
    "Blackjack": LOOP.format(made='"Blackjack-v1"', table=DICT, episodes=30_000, is_new=False),
}


def seconds(folder, *command):
    """Returns the CPU time up to the script's last line, and after it."""
    before = sum(os.times()[2:4])
    result = subprocess.run(
        [sys.executable, *command, "loop.py"], cwd=folder, capture_output=True, check=True
    )
    running = float(result.stdout)
    return running, sum(os.times()[2:4]) - before - running


def main(rounds=5):
    is_met = True
    for name, script in SCRIPTS.items():
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "loop.py").write_text(script)
            pairs = [
                (seconds(folder), seconds(folder, "-m", "gym_frozenq", "run"))
                for _ in range(rounds)
            ]
        ratios = [watched[0] / plain[0] for plain, watched in pairs]
        ratio, alone = statistics.median(ratios), statistics.median(x[0][0] for x in pairs)
        report = statistics.median(watched[1] for _, watched in pairs)
        print(
            f"{name:<20} plain {alone:.2f} s, observed {ratio:.2f} "
            f"times that ({min(ratios):.2f} to {max(ratios):.2f}), closing report {report:.2f} s"
        )
        is_met &= ratio < MOST_RATIO and report <= MOST_REPORT_SECONDS
    return 0 if is_met else 1


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
