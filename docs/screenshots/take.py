"""Takes lab.png again: python docs/screenshots/take.py. It needs what the browser tests need."""

import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).parent
sys.path.insert(0, str(HERE.parent.parent / "tests"))

from browser import chromium, expect, jupyterlab  # noqa: E402

SOURCE = """import gymnasium as gym, gym_frozenq as fq
lab = fq.lab(gym.make("FrozenLake-v1"), seed=0)
lab.skip(400); lab.set_tile(5, "F"); lab.skip(350)
for _ in range(9): lab.step()
lab"""

with (
    tempfile.TemporaryDirectory() as folder,
    chromium() as browser,
    jupyterlab(folder, browser) as opened,
):
    lab = opened("screenshot", [SOURCE, ""]).lab(0)
    lab.locator("canvas").hover(position={"x": 320, "y": 360})
    expect(lab.locator(".fq-cell b")).to_contain_text("State 10")
    lab.screenshot(path=HERE / "lab.png")
