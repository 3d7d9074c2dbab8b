"""A real kernel, with no screen."""

import ast
import base64
import io
import random
import re
from collections import Counter

import nbformat
import numpy as np
import pytest
from helpers import DOWN, ROOT, lake, walk
from kernels import human_mode_in_a_kernel
from nbclient import NotebookClient
from PIL import Image

COURSES = ["course-en.ipynb", "curso-es.ipynb"]
WIDGET = "application/vnd.jupyter.widget-view+json"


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


def run(*sources):
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(each) for each in sources])
    return NotebookClient(notebook, timeout=120).execute().cells


def code_cells(name):
    cells = nbformat.read(ROOT / "examples" / name, as_version=4).cells
    return [cell.source for cell in cells if cell.cell_type == "code"]


@pytest.mark.slow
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


@pytest.mark.slow
def test_human_mode_keeps_one_picture_through_clearing_and_new_envs():
    start = """import gymnasium as gym, gym_frozenq as fq
from IPython.display import clear_output
def make():
    env = gym.make("FrozenQ/Classroom-v0", render_mode="human")
    env.unwrapped.metadata = {**env.metadata, "render_fps": 1000}
    env.reset()
    return env"""
    cleared = "env = make()\nfor _ in range(2):\n    clear_output(wait={})\n    env.step(1)"
    cells = run(
        start,
        "%%capture\nmake()",
        cleared.format(True),
        cleared.format(False),
        "for steps in range(3):\n    env = make()\n    for _ in range(steps): env.step(1)",
        "for _ in range(3):\n    env = make(); env.step(1); env.step(1); env.close()",
        "env.reset();",
    )
    env = lake(render_mode="rgb_array")
    for cell, steps in zip(cells[2:], [2, 2, 2, 2, 0], strict=True):
        (picture,) = shown(cell, "image/png")
        walk(env, [DOWN] * steps)
        assert np.array_equal(Image.open(io.BytesIO(base64.b64decode(picture))), env.render())


def told(cell):
    """What a cell shows, but for progress bars, notices and labs, which have new ids each time."""
    printed = "".join(each.text for each in cell.outputs if each.get("name") == "stdout")
    if "fq.lab(" in cell.source:
        return printed, [], []
    return printed, shown(cell, "image/png"), shown(cell, "text/html")


@pytest.mark.slow
@pytest.mark.parametrize("name", COURSES)
def test_the_course_runs(name):
    """Runs it in order, does exercise 2, and then runs every cell again in a shuffled order."""
    sources = code_cells(name)
    (contest,) = (each for each in sources if "contender =" in each)
    exercise = contest.replace("Classroom-v0", "FrozenLake-v1")
    exercise += "\nprint(fq.evaluate(contest_lake, contender))"
    order = random.Random(name).sample(range(len(sources)), len(sources))
    everything = run(*sources, exercise, *(sources[n] for n in order))
    cells, (slippery, *again) = everything[: len(sources)], everything[len(sources) :]
    assert sum(len(told(cell)[1]) for cell in cells) == 8
    assert sum(len(shown(cell, WIDGET)) for cell in cells) == 3

    def printed(source):
        (cell,) = (each for each in cells if source in each.source)
        return told(cell)[0] + "".join(shown(cell, "text/html"))

    is_spanish = name == "curso-es.ipynb"
    assert re.match(r"Éxito +0.0%" if is_spanish else r"Success +0.0%", printed("beginner ="))
    assert ("descuento de 1" if is_spanish else "discount of 1") in printed("patient =")
    # What the text says of the cliff: the shorter way is Q-learning's, the higher return SARSA's.
    q_learning, sarsa = (
        [float(each) for each in re.findall(r"-?[\d.]+\d", line)]
        for line in printed("walkers =").splitlines()
    )
    assert (q_learning[0], sarsa[0] > 13, sarsa[1] > q_learning[1]) == (13, True, True)
    assert "74.0" in printed("rounds =")
    assert "74.0%" in told(slippery)[0].splitlines()[0]
    for n, cell in zip(order, again, strict=True):
        assert told(cell) == told(cells[n]), cell.source


def test_no_cell_of_the_course_rebinds_a_name_that_another_reads():
    bound, borrowed = Counter(), set()
    for source in code_cells(COURSES[0]):
        names = [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Name)]
        own = {each.id for each in names if isinstance(each.ctx, ast.Store)}
        bound.update(own)
        borrowed |= {each.id for each in names} - own
    shared = {name: bound[name] for name in borrowed if name in bound}
    assert shared == {"env": 1, "agent": 1, "lab": 1}


def test_the_two_courses_have_the_same_cells():
    english, spanish = (nbformat.read(ROOT / "examples" / name, 4).cells for name in COURSES)
    assert [cell.cell_type for cell in english] == [cell.cell_type for cell in spanish]
    english, spanish = (re.sub(r'print\(f?".*', "", "\n".join(code_cells(x))) for x in COURSES)
    assert english.replace('fq.set_language("en")', 'fq.set_language("es")') == spanish
    assert spanish.lower().count("language") == 1


@pytest.mark.slow
def test_with_no_screen_human_mode_draws_in_the_cell(monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER"):
        monkeypatch.delenv(name, raising=False)
    assert human_mode_in_a_kernel() == (1, "SDL was left alone")
