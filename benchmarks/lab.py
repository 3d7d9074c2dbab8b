"""The frames a second that Chromium shows of the lab, in JupyterLab: python benchmarks/lab.py

A frame counts if a new picture has been drawn since the browser's last animation frame.
It needs Chromium and the extra `test-browser`. It exits with 1 if the 8x8 lake has fewer
than 20 frames a second.
"""

import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

from browser import chromium, jupyterlab

FEWEST_FRAMES, SECONDS = 20, 5
LAKE = 'gym.make("FrozenLake8x8-v1")'
SHAPED = f"gym.wrappers.TransformReward({LAKE}, lambda reward: reward - 0.001)"
CASES = [  # a name, the env, the view, and the steps a second
    ("8x8", LAKE, "q", 120),
    ("8x8", LAKE, "q", 100_000),
    ("8x8", LAKE, "error", 100_000),
    ("8x8 with a reward wrapper", SHAPED, "q", 100_000),
    ("32x32", 'gym.make("FrozenQ/Random32x32-v0")', "q", 100_000),
]
COUNT_FRAMES = """(picture, seconds) => new Promise((done) => {
    let [count, last, end] = [0, picture.dataset.frame, performance.now() + 1000 * seconds];
    requestAnimationFrame(function look(now) {
        if (picture.dataset.frame !== last) [count, last] = [count + 1, picture.dataset.frame];
        now < end ? requestAnimationFrame(look) : done(count);
    });
})"""

with (
    tempfile.TemporaryDirectory() as folder,
    chromium() as browser,
    jupyterlab(folder, browser) as opened,
):
    notebook = opened("benchmark", ["import gymnasium as gym, gym_frozenq as fq", "", ""])
    notebook.run(0)
    is_fast_enough = True
    for name, env, view, speed in CASES:
        source = f"lab = fq.lab({env}, view={view!r}, seed=0); lab.set_speed({speed}); lab"
        lab = notebook.lab(1, source)
        started = time.perf_counter()
        lab.get_by_role("button", name="Run").click()
        frames = lab.locator("canvas").evaluate(COUNT_FRAMES, SECONDS) / SECONDS
        steps = int(notebook.run(2, "lab.pause(); print(lab.agent.visits.sum())"))
        steps /= time.perf_counter() - started
        print(f"{name}, {view}, {speed}: {frames:.0f} frames and {steps:,.0f} steps a second")
        is_fast_enough &= frames >= FEWEST_FRAMES or name != "8x8"
sys.exit(0 if is_fast_enough else 1)
