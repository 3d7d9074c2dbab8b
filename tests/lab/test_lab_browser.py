"""The lab in a real JupyterLab and a real marimo, in a real Chromium."""

import base64
import io
import shutil
import time
from importlib.metadata import version

import nbformat
import numpy as np
import pytest
from helpers import wait_for
from PIL import Image

pytest.importorskip("jupyterlab")
pytest.importorskip("playwright")
if not shutil.which("chromium"):
    pytest.skip("needs Chromium", allow_module_level=True)

from browser import chromium, expect, jupyterlab, marimo

pytestmark = pytest.mark.slow

SET_UP = """import os, time, gymnasium as gym, numpy as np, gym_frozenq as fq
env = gym.make("FrozenQ/Classroom-v0")"""
STEPS_TAKEN = "print(lab.agent.visits.sum())"


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture(scope="module")
def opened(tmp_path_factory, browser):
    with jupyterlab(tmp_path_factory.mktemp("jupyter"), browser) as opener:
        yield opener


@pytest.fixture(scope="module")
def shared_notebook(opened):
    notebook = opened("shared", [SET_UP, "", "", ""], height=2200)
    notebook.run(0)
    return notebook


@pytest.fixture
def notebook(shared_notebook):
    faults = []
    shared_notebook.page.on("pageerror", lambda fault: faults.append(fault.stack))
    yield shared_notebook
    shared_notebook.command("notebook:clear-all-cell-outputs")
    assert not [each for each in faults if "blob:" in each]  # where anywidget keeps our script


def press(lab, name):
    lab.get_by_role("button", name=name, exact=True).click()


def slide(lab, name, key):
    lab.get_by_role("slider", name=name).press(key)


def decoded(png):
    return np.asarray(Image.open(io.BytesIO(base64.b64decode(png.split(",")[-1]))))[..., :3]


def picture(lab):
    return decoded(lab.locator("canvas").evaluate("canvas => canvas.toDataURL()"))


def on_cell(lab, row, column):
    """A cell's middle on a 4x4 lake: 128 pixels to a cell, under a heading of 52."""
    zoom = lab.locator("canvas").bounding_box()["width"] / 544
    return {"x": zoom * (16 + 128 * column + 64), "y": zoom * (52 + 128 * row + 64)}


def test_it_learns_is_edited_and_relearns_by_mouse(notebook):
    lab = notebook.lab(1, "lab = fq.lab(env, seed=0)\nlab")
    score, board = lab.locator(".fq-score b"), lab.locator(".fq-board")
    expect(score).to_have_text("0.0%")
    slide(lab, "Speed", "End")
    press(lab, "Run")
    expect(score).to_have_text("100.0%")
    board.click(position=on_cell(lab, 3, 2))
    expect(lab.locator(".fq-findings")).to_contain_text("No path leads")
    board.click(position=on_cell(lab, 2, 3))
    expect(lab.locator(".fq-score")).to_contain_text("The best possible is 100.0%")
    expect(score).to_have_text("100.0%")
    board.hover(position=on_cell(lab, 2, 3))
    expect(lab.get_by_role("row", name="Down")).to_contain_text("100% → 15 (goal, r = 1)")
    press(lab, "Pause")
    expect(lab.get_by_role("button", name="Run")).to_be_visible()
    check = "print(lab.map, fq.evaluate(lab.env, lab.agent).success, env.unwrapped.desc[3, 2])"
    assert notebook.run(2, check) == "['SFFF', 'FHFF', 'FFFF', 'FFHG'] 1.0 b'F'"

    lab.get_by_label("Algorithm").select_option("value-iteration")
    press(lab, "One round")
    slide(lab, "γ discount", "End")
    press(lab, "Skip 100 rounds")
    expect(lab.get_by_role("status")).to_contain_text("Planning has finished")
    assert notebook.run(2, "print(lab.agent.discount, lab.agent.v[0])") == "1.0 1.0"


def test_the_keyboard_is_enough_and_does_not_move_the_notebooks_selection(notebook):
    lab = notebook.lab(1, "lab = fq.lab(env, seed=0, language='es')\nlab")
    keys = notebook.page.keyboard
    lab.get_by_role("button", name="Ejecutar").focus()
    for _ in range(6):
        keys.press("Tab")
    expect(lab.get_by_role("application", name="El lago")).to_be_focused()
    for key in ["ArrowDown"] * 3 + ["ArrowRight"] * 3 + ["Shift+ArrowRight"] * 2 + ["Enter", "a"]:
        keys.press(key)
    expect(lab.locator(".fq-cell b")).to_have_text("Estado 2 · Agujero")
    assert notebook.active_cell == 1
    expect(notebook.page.locator(".jp-Notebook .jp-Cell")).to_have_count(4)  # A adds a cell
    for key in ["Tab"] * 3 + ["Enter"] + ["Shift+Tab"] * 3 + ["Shift+ArrowDown", "Enter"]:
        keys.press(key)
    expect(lab.locator(".fq-cell b")).to_contain_text("Muro")
    slide(lab, "ε exploración", "Home")
    expect(lab.get_by_role("button", name="Que cambie solo")).to_be_visible()
    check = "print(lab.map[:2], lab.agent.epsilon, np.argwhere(lab.earlier_agents[0].visits)[:, 0])"
    assert notebook.run(2, check) == "['SFHF', 'FHWF'] 0.0 [ 0  4  8 12 13 14]"


def test_other_cells_run_undisturbed_while_two_labs_play(notebook):
    play_beside_a_slow_cell(notebook)


def test_there_is_no_race_when_messages_arrive_on_another_thread(opened):
    notebook = opened("threads", [SET_UP, "", "", ""], height=2200, subshells="perCommTarget")
    notebook.run(0)
    play_beside_a_slow_cell(notebook)
    threads = notebook.run(3, "import threading; print(threading.enumerate())")
    assert "subshell" in threads.lower() or int(version("ipykernel").split(".")[0]) < 7
    notebook.page.close()


def test_it_plays_where_each_frame_has_to_be_an_answer(notebook):
    notebook.run(2, "import sys; sys.modules['google.colab'] = time")
    lab = notebook.lab(1, "lab = fq.lab(env, seed=0); lab.set_speed(2000); lab.run(); lab")
    expect(lab.locator(".fq-score b")).to_have_text("100.0%")
    notebook.run(2, "del sys.modules['google.colab']")


def play_beside_a_slow_cell(notebook):
    talker = """class Talker(fq.QLearningAgent):
    def end_episode(self):
        print("<b>episode</b>")
lab = fq.lab(env, Talker(env)); lab.set_speed(500); lab.run(); lab"""
    first = notebook.lab(1, talker)
    second = notebook.lab(2, "other = fq.lab(env, seed=0)\nother")
    second.locator(".fq-board").click(position=on_cell(second, 0, 1))
    press(second, "Skip 100 episodes")
    expect(second.locator(".fq-score b")).to_have_text("100.0%")
    expect(first.locator(".fq-printed pre")).to_contain_text("<b>episode</b>")
    slow = """before = lab.agent.visits.sum()
print("waiting", flush=True)
while not os.path.exists("go on"):
    time.sleep(0.05)
os.remove("go on")
print("done", end="", flush=True)
print("", lab.agent.visits.sum() - before, lab.map[0], other.map[0])"""
    notebook.start(3, slow)
    expect(notebook.cell(3).locator(".jp-OutputArea")).to_contain_text("waiting")
    expect(first.locator(".fq-busy")).to_be_visible()
    (notebook.path.parent / "go on").touch()
    assert notebook.finish(3) == "waiting\ndone 0 SFFF SHFF"
    steps = notebook.run(3, STEPS_TAKEN)
    wait_for(lambda: notebook.run(3) != steps)


CONTAINERS = [
    "w.HBox([button, lab])",
    "w.Tab([w.VBox([button, lab]), w.Label('other')])",
    "out = w.Output()\nwith out: display(button, lab)\nout",
    "out = w.Output(); out.append_display_data(lab); w.VBox([button, out])",
    "@w.interact(slip=(0.0, 0.8))\ndef show(slip=0):\n    display(button)\n    return lab",
]


@pytest.mark.parametrize("container", CONTAINERS, ids=["HBox", "Tab", "with", "append", "interact"])
def test_it_works_in_a_container_and_follows_other_widgets(notebook, container):
    made = """import ipywidgets as w
lab, button = fq.lab(env, seed=0), w.Button(description="Dig")
button.on_click(lambda _: lab.set_tile(1, "G"))
"""
    lab = notebook.lab(1, made + container)
    expect(notebook.page.get_by_role("img", name="A still picture")).to_be_hidden()
    press(notebook.cell(1), "Dig")
    expect(lab.get_by_role("row", name="Right")).to_contain_text("100% → 1 (goal")
    press(lab, "Skip 100 episodes")
    expect(lab.locator(".fq-score b")).to_have_text("100.0%")
    area, whole = lab.bounding_box(), notebook.cell(1).bounding_box()
    assert area["width"] > 700
    assert area["x"] + area["width"] <= whole["x"] + whole["width"]


def test_interact_can_make_a_new_lab_for_each_value(notebook):
    source = """import ipywidgets as w
@w.interact(size=(2, 3))
def show(size=2):
    return fq.lab(fq.make_lake(["S" + "F" * (size - 2) + "G"], is_slippery=False))"""
    lab = notebook.lab(1, source)
    expect(lab.get_by_role("row", name="Right")).to_contain_text("(goal")
    notebook.cell(1).get_by_role("slider").first.press("ArrowRight")
    expect(lab.get_by_role("row", name="Right")).not_to_contain_text("(goal")
    press(lab, "Skip 100 episodes")
    expect(lab.locator(".fq-score b")).to_have_text("100.0%")
    expect(notebook.page.get_by_role("img", name="A still picture")).to_be_hidden()


def test_two_views_of_one_lab_stay_alike(notebook):
    first, second = notebook.lab(1, "lab = fq.lab(env, seed=0)\nlab"), notebook.lab(2, "lab")
    before = picture(second)
    press(first, "One step")
    wait_for(lambda: not np.array_equal(picture(second), before))
    wait_for(lambda: np.array_equal(picture(first), picture(second)))


def test_it_works_in_marimo(browser, tmp_path):
    pytest.importorskip("marimo")
    made = """def _():
    import gymnasium as gym, gym_frozenq as fq, marimo as mo
    lab, dig = fq.lab(gym.make("FrozenQ/Classroom-v0"), seed=0), mo.ui.run_button(label="Dig")
    dig
    return dig, lab"""
    edited = """def _(dig, lab):
    if dig.value:
        lab.set_tile(14, "H")"""
    with marimo(tmp_path, browser, [made, "def _(lab):\n    lab", edited]) as page:
        lab = page.locator(".fq-lab")
        slide(lab, "Speed", "End")
        press(lab, "Run")
        expect(lab.locator(".fq-score b")).to_have_text("100.0%")
        press(lab, "Pause")
        lab.locator(".fq-board").click(position=on_cell(lab, 0, 2))
        expect(lab.locator(".fq-cell b")).to_have_text("State 2 · Hole")
        press(page, "Dig")
        expect(lab.locator(".fq-findings")).to_contain_text("No path leads")
        expect(lab).to_have_attribute("data-theme", "light")


def test_a_slow_browser_gets_fewer_frames_and_none_waits(notebook):
    source = """lab = fq.lab(gym.make("FrozenLake8x8-v1"), seed=0); lab.set_speed(100_000)
pictures, send = open("pictures", "wb", buffering=0), lab.send
lab.send = lambda reply: (reply.get("picture") and pictures.write(b"."), send(reply))
lab"""
    lab = notebook.lab(1, source)
    canvas, sent = lab.locator("canvas"), notebook.path.parent / "pictures"
    devtools = notebook.page.context.new_cdp_session(notebook.page)
    press(lab, "Run")
    devtools.send("Emulation.setCPUThrottlingRate", {"rate": 10})
    try:
        for _ in range(5):
            time.sleep(1)
            assert sent.stat().st_size - int(canvas.get_attribute("data-frame")) <= 1
        at_pause = canvas.evaluate(
            """(canvas) => {
                canvas.closest(".fq-lab").querySelector(".fq-play").click();
                return Number(canvas.dataset.frame);
            }"""
        )
        expect(lab.get_by_role("button", name="Run")).to_be_visible()
    finally:
        devtools.send("Emulation.setCPUThrottlingRate", {"rate": 1})
    notebook.run(2, "np.save('frame', lab.draw_frame('light'))")
    assert 2 < at_pause <= sent.stat().st_size <= at_pause + 2
    assert np.array_equal(picture(lab), np.load(notebook.path.parent / "frame.npy"))


def test_in_a_narrow_window_errors_and_refusals_are_beside_the_lake(notebook):
    source = """class Faulty(fq.QLearningAgent):
    def learn(self, *step):
        return 1 / 0
fq.lab(env, Faulty)"""
    size = notebook.page.viewport_size
    notebook.page.set_viewport_size({"width": 520, "height": 700})
    try:
        lab = notebook.lab(1, source)
        lab.locator(".fq-board").click(position=on_cell(lab, 0, 0))
        expect(lab.get_by_text("only start")).to_be_in_viewport(ratio=1)
        press(lab, "Run")
        expect(lab.get_by_role("alert")).to_be_in_viewport(ratio=0.99)
        expect(lab.locator("canvas")).to_be_in_viewport()
    finally:
        notebook.page.set_viewport_size(size)


def test_a_lab_that_is_no_longer_shown_stops(notebook):
    notebook.lab(1, "lab = fq.lab(env); lab.set_speed(500); lab.run(); lab")
    wait_for(lambda: notebook.run(2, STEPS_TAKEN) != "0")
    notebook.run(1, "pass")

    def stands_still():
        steps = notebook.run(2)
        time.sleep(0.5)
        return notebook.run(2) == steps

    wait_for(stands_still, 20)


def test_an_error_shows_in_the_lab_and_a_hang_can_be_stopped(notebook):
    source = """class Faulty(fq.QLearningAgent):
    hangs = False
    def learn(self, *step):
        while self.hangs:
            open("hanging", "w").close()
        raise KeyError("<img src=x>")
lab = fq.lab(env, Faulty(env))
lab"""
    lab = notebook.lab(1, source)
    press(lab, "Run")
    expect(lab.get_by_role("alert")).to_contain_text("KeyError: '<img src=x>'")
    notebook.run(2, "lab.agent.hangs = True")
    press(lab, "Run")
    wait_for((notebook.path.parent / "hanging").exists)
    notebook.command("notebook:interrupt-kernel")
    expect(lab.get_by_role("alert")).to_contain_text("KeyboardInterrupt")


def test_the_stop_button_never_ends_the_kernel(notebook):
    lab = notebook.lab(1, "lab = fq.lab(env); lab.run(); lab")
    expect(lab.get_by_role("button", name="Pause")).to_be_visible()
    while_a_frame_is_encoded = """import signal
from gym_frozenq.lab import frame_encoder as feed
def interrupted(frame, real=feed.png_bytes):
    feed.png_bytes = real
    signal.raise_signal(signal.SIGINT)
feed.png_bytes = interrupted"""
    notebook.run(2, while_a_frame_is_encoded)
    expect(lab.get_by_role("button", name="Run")).to_be_visible()
    assert notebook.run(2, "print(lab.algorithm)") == "q-learning"


def test_the_patches_of_a_running_lab_add_up_and_it_outlives_a_reload(notebook):
    lab = notebook.lab(1, "lab = fq.lab(env, seed=0); lab.set_speed(30); lab.run(); lab")
    wait_for(lambda: int(lab.locator("canvas").get_attribute("data-frame")) > 10)
    frozen = """from PIL import Image
Image.fromarray(lab.draw_frame("light")).save("frame.png")
print("saved", flush=True)
while os.path.exists("frame.png"):
    time.sleep(0.05)"""
    notebook.start(2, frozen)
    expect(notebook.cell(2).locator(".jp-OutputArea")).to_contain_text("saved")
    file = notebook.path.parent / "frame.png"
    drawn = np.asarray(Image.open(file))
    wait_for(lambda: np.array_equal(picture(lab), drawn))
    file.unlink()
    notebook.finish(2)
    notebook.command("docmanager:save")
    notebook.page.reload()
    press(lab, "Pause")
    expect(lab.get_by_role("button", name="Run")).to_be_visible()
    expect(lab.locator(".fq-notice")).to_contain_text("This page was reloaded")
    notebook.wait_for_kernel()


def test_it_follows_the_notebooks_theme(notebook):
    lab = notebook.lab(1, "fq.lab(env)")
    expect(lab).to_have_attribute("data-theme", "light")
    wait_for(lambda: picture(lab)[0, 0].min() > 200)
    notebook.command("apputils:change-theme", theme="JupyterLab Dark")
    expect(lab).to_have_attribute("data-theme", "dark")
    wait_for(lambda: picture(lab)[0, 0].max() < 60)
    notebook.command("apputils:change-theme", theme="JupyterLab Light")
    expect(lab).to_have_attribute("data-theme", "light")
    notebook.wait_for_kernel()


def test_a_saved_notebook_shows_the_latest_picture_as_a_still(notebook):
    lab = notebook.lab(1, "lab = fq.lab(env, seed=0)\nlab")
    still = notebook.page.get_by_role("img", name="A still picture")
    expect(still).to_be_hidden()
    first = picture(lab)
    notebook.run(2, "fq.train(lab.env, lab.agent, 200, progress=False);")
    wait_for(lambda: not np.array_equal(picture(lab), first))

    def saved_still():
        notebook.command("docmanager:save")
        return nbformat.read(notebook.path, 4).cells[1].outputs[0].data["image/png"]

    wait_for(lambda: np.array_equal(decoded(saved_still()), picture(lab)))
    latest = picture(lab)
    notebook.page.evaluate("jupyterapp.shell.currentWidget.sessionContext.shutdown()")
    notebook.page.reload()
    expect(still).to_be_visible()
    assert np.array_equal(decoded(still.get_attribute("src")), latest)
