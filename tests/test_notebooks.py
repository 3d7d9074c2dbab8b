"""A real kernel, with no screen."""

import base64
import io
import re

import nbformat
import pytest
from helpers import ROOT
from kernels import human_mode_in_a_kernel
from nbclient import NotebookClient
from PIL import Image

COURSES = ["course-en.ipynb", "curso-es.ipynb"]


class Counting(NotebookClient):
    updates = 0

    def process_message(self, msg, cell, cell_index):
        self.updates += msg["msg_type"] == "update_display_data"
        return super().process_message(msg, cell, cell_index)


@pytest.fixture(autouse=True)
def _as_on_a_server(monkeypatch):
    monkeypatch.delenv("MPLBACKEND")


def shown(cell, kind):
    return [output.data[kind] for output in cell.outputs if kind in output.get("data", {})]


def test_things_display_inline_and_human_mode_animates_in_place():
    sources = [
        """import gymnasium as gym, numpy as np, gym_frozenq as fq
observer = fq.enrich(q=lambda: Q_table, gif_dir="gifs", log="monitor.csv")
env = gym.make("FrozenLake-v1", is_slippery=False, render_mode="human")
env.metadata["render_fps"] = 100
env.reset(); env.step(1); env.step(1);""",
        "Q_table = fq.solve(env).q\nfor action in (2, 1, 2, 2): env.step(action)",
        "env",
        "fq.QValueOverlay(gym.make('FrozenQ/FrozenLake-v1'), Q_table)",
        "fq.evaluate(env, Q_table)",
        "observer",
    ]
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(each) for each in sources])
    client = Counting(notebook, timeout=120, kernel_name="python3")
    plain, with_values, recording, overlay, evaluation, report = client.execute().cells
    assert client.updates == 2 + 3
    (before,), (after,), (still,) = (
        shown(cell, "image/png") for cell in (plain, with_values, overlay)
    )
    pictures = [Image.open(io.BytesIO(base64.b64decode(each))) for each in (before, after, still)]
    assert [picture.getpixel((24, 87)) == (212, 230, 244) for picture in pictures] == [
        True,
        False,
        False,
    ]
    gif = shown(recording, "text/html")[0].split("base64,")[1].split('"')[0]
    assert Image.open(io.BytesIO(base64.b64decode(gif))).n_frames == 7
    assert "100.0%" in shown(evaluation, "text/html")[0]
    assert "a success of 100.0%" in shown(report, "text/html")[0]
    assert "data:image/png" in shown(report, "text/html")[0]


@pytest.mark.parametrize("name", COURSES)
def test_the_course_runs(name):
    notebook = nbformat.read(ROOT / "examples" / name, as_version=4)
    NotebookClient(notebook, timeout=120).execute()
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert sum(len(shown(cell, "image/png")) for cell in cells) == 11
    assert sum(len(shown(cell, "application/vnd.jupyter.widget-view+json")) for cell in cells) == 3

    def printed(source):
        (cell,) = (each for each in cells if source in each.source)
        return "".join(output.get("text", "") for output in cell.outputs)

    assert " 0.0%" in printed("beginner =").splitlines()[0]
    assert "γ = 1" in printed("patient =")
    # What the text says of the cliff: the shorter way is Q-learning's, the higher return SARSA's.
    q_learning, sarsa = (
        [float(each) for each in re.findall(r"-?[\d.]+\d", line)]
        for line in printed("walkers =").splitlines()
    )
    assert (q_learning[0], sarsa[0] > 13, sarsa[1] > q_learning[1]) == (13, True, True)
    assert "74.0" in printed("rounds =")


def test_the_two_courses_have_the_same_cells():
    english, spanish = (nbformat.read(ROOT / "examples" / name, 4).cells for name in COURSES)
    assert [cell.cell_type for cell in english] == [cell.cell_type for cell in spanish]


def test_with_no_screen_human_mode_draws_in_the_cell(monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER"):
        monkeypatch.delenv(name, raising=False)
    assert human_mode_in_a_kernel() == (1, "SDL was left alone")
