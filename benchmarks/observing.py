"""What `frozenq run` costs a plain tutorial loop: python benchmarks/observing.py [ROUNDS]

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

MOST_RATIO, MOST_REPORT_SECONDS = 1.25, 3.0
LOOP = """
import time
import gymnasium as gym
import numpy as np

env = gym.make("FrozenLake-v1", is_slippery={slippery})
rng = np.random.default_rng(0)
Q = np.zeros((16, 4))
env.reset(seed=0)
for episode in range(20_000):
    state, _ = env.reset()
    epsilon, done = max(0.1, 1 - episode / 10_000), False
    while not done:
        action = int(rng.integers(4)) if rng.random() < epsilon else np.argmax(Q[state])
        after, reward, terminated, truncated, _ = env.step(action)
        Q[state, action] += 0.1 * (reward + 0.99 * np.max(Q[after]) - Q[state, action])
        state, done = after, terminated or truncated
print(time.process_time())
"""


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
    for slippery in (True, False):
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "loop.py").write_text(LOOP.format(slippery=slippery))
            pairs = [
                (seconds(folder), seconds(folder, "-m", "gym_frozenq", "run"))
                for _ in range(rounds)
            ]
        ratios = [watched[0] / plain[0] for plain, watched in pairs]
        ratio, alone = statistics.median(ratios), statistics.median(x[0][0] for x in pairs)
        report = statistics.median(watched[1] for _, watched in pairs)
        print(
            f"{'slippery' if slippery else 'firm':<9} plain {alone:.2f} s, observed {ratio:.2f} "
            f"times that ({min(ratios):.2f} to {max(ratios):.2f}), closing report {report:.2f} s"
        )
        is_met &= ratio < MOST_RATIO and report <= MOST_REPORT_SECONDS
    return 0 if is_met else 1


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
