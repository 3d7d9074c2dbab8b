"""A real window on a virtual screen, driven by real key presses."""

import os
import shutil
import subprocess
import time

import numpy as np
import pytest
from helpers import frozenq, python, start, wait_for
from kernels import human_mode_in_a_kernel
from PIL import ImageGrab

needs_x = pytest.mark.skipif(
    not (shutil.which("Xvfb") and shutil.which("xdotool")), reason="needs Xvfb and xdotool"
)


@pytest.fixture
def screen(monkeypatch):
    command = [
        "Xvfb",
        "-displayfd",
        "1",
        "-screen",
        "0",
        "800x800x24",
        "-nolisten",
        "tcp",
        "-noreset",
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        monkeypatch.setenv("DISPLAY", f":{int(server.stdout.readline())}")
        monkeypatch.setenv("SDL_VIDEODRIVER", "x11")
        monkeypatch.setenv("SDL_VIDEO_WINDOW_POS", "0,0")
        yield
        server.terminate()


def xdotool(*arguments):
    return subprocess.run(["xdotool", *arguments], capture_output=True, text=True).stdout.split()


def windows():
    return xdotool("search", "--onlyvisible", "--class", ".+")


def shot():
    return np.asarray(ImageGrab.grab((0, 0, 544, 700), xdisplay=os.environ["DISPLAY"]))


def settled():
    """A screenshot, once the picture has stood still for longer than a step takes."""

    def stands_still():
        before = shot()
        time.sleep(0.4)
        return np.array_equal(before, shot())

    wait_for(stands_still)
    return shot()


def press(*keys):
    before = shot()
    xdotool("key", "--delay", "60", *keys)
    wait_for(lambda: not np.array_equal(before, shot()))


@pytest.fixture
def launch(screen):
    processes = []

    def launched(*arguments):
        processes.append(start(*arguments))
        wait_for(lambda: windows() and shot().any())
        xdotool("mousemove", "300", "5", "windowfocus", "--sync", windows()[0])
        return processes[-1]

    yield launched
    for process in processes:
        process.kill()
        process.communicate()


@pytest.mark.slow
@needs_x
def test_watch_answers_every_key_while_paused(launch):
    process = launch("-m", "gym_frozenq", "watch", "--seed", "0")
    press("space")
    pictures = [settled()]
    for key in ("n", "v", "s"):
        press(key)
        pictures.append(settled())
    assert len({picture.tobytes() for picture in pictures}) == 4
    press("minus", "minus", "space")
    slow = shot()[-50:]
    press("plus")
    wait_for(lambda: not np.array_equal(slow, shot()[-50:]))
    process.terminate()  # SDL turns this into the event that the close button sends
    output, errors = process.communicate(timeout=30)
    assert (process.returncode, "Traceback" in errors) == (0, False)
    assert 100 <= int(output.split()[1]) < 110


@pytest.mark.slow
@needs_x
def test_play_learns_from_the_arrow_keys(launch):
    process = launch(
        "-m", "gym_frozenq", "play", "--env", "FrozenQ/Classroom-v0", "--learning-rate", "1"
    )
    for _ in range(6):  # the reward spreads back one cell an episode
        press("Down", "Down", "Down", "Right", "Right", "Right", "r")
    red, _, blue = settled()[52 + 117, 16 + 35]  # the start cell's lower triangle
    assert blue > 2 * int(red)
    xdotool("key", "q")
    output, _ = process.communicate(timeout=30)
    assert process.returncode == 0
    assert "After 6 episodes" in output
    assert "Success          100.0%" in output


@pytest.mark.slow
@needs_x
@pytest.mark.parametrize("env_id", ["FrozenQ/FrozenLake-v1", "FrozenLake-v1"])
def test_a_click_changes_a_tile(launch, env_id):
    process = launch("-m", "gym_frozenq", "play", "--env", env_id, "--no-slippery")

    def click(row, column, button):
        x, y = 16 + 128 * column + 64, 52 + 128 * row + 64
        before = settled()
        xdotool("mousemove", str(x), str(y), "click", button)
        wait_for(lambda: not np.array_equal(before, shot()))
        return settled()[y, x - 20].sum() < 150  # dark water

    assert not click(1, 1, "3")
    assert click(3, 2, "1")  # which cuts the goal off
    xdotool("key", "q")
    output, _ = process.communicate(timeout=30)
    assert "No policy can reach the goal" in output


SHARING = """
import os, subprocess, gymnasium as gym, gym_frozenq as fq, numpy as np, pygame
from PIL import ImageGrab
def visible():
    found = subprocess.run("xdotool search --onlyvisible --class .+".split(), capture_output=True)
    return len(found.stdout.split())
def shows(env):
    env.reset(); env.step(1); env.render()
    frame = env.draw_frame()
    seen = ImageGrab.grab((0, 0, frame.shape[1], frame.shape[0]), xdisplay=os.environ["DISPLAY"])
    return visible() == 1 and np.array_equal(seen, frame)
env = fq.QValueOverlay(gym.make("FrozenLake-v1", render_mode="human"), {})
assert shows(env)
env.close()
assert visible() == 0
assert shows(env)
for env_id, mode in (("FrozenLake-v1", "rgb_array"), ("FrozenLake-v1", "human"),
                     ("FrozenQ/Cliff-v0", "human")):
    other = gym.make(env_id, render_mode=mode)
    other.reset(); other.render(); other.close()
    assert shows(env), (env_id, mode)
stock = gym.make("FrozenLake-v1", render_mode="human")
stock.reset(); env.close(); stock.step(0); stock.close()
assert shows(env)
pygame.event.post(pygame.event.Event(pygame.QUIT))
env.reset(); env.step(0)
assert visible() == 0
env.close()
assert shows(env)
"""


@pytest.mark.slow
@needs_x
def test_one_window_that_reopens_and_outlives_other_envs(screen):
    result = python("-c", SHARING)
    assert result.returncode == 0, result.stderr


@pytest.mark.slow
@needs_x
def test_in_a_kernel_human_mode_draws_in_the_cell_although_there_is_a_screen(screen):
    assert human_mode_in_a_kernel() == (1, "SDL was left alone")


def test_with_no_screen_watch_says_so():
    result = frozenq("watch")
    assert (result.returncode, "no screen" in result.stderr) == (2, True)
