"""Results show themselves as a cell's value, and stay the types that they were."""

import base64
import copy
import io
import os
import pickle
import re
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from helpers import DOWN, lake, python, trained, walk
from IPython.core.formatters import DisplayFormatter
from PIL import Image
from reading import colours_in

import gym_frozenq as fq
from gym_frozenq.envs.making import newest_id
from gym_frozenq.media import animation


def cell(value):
    """Returns the text and the HTML that IPython makes of a value."""
    data, _ = DisplayFormatter().format(value)
    return data["text/plain"], data["text/html"]


def embedded(page):
    return [base64.b64decode(each) for each in re.findall(r'base64,([^"]*)"', page)]


def film(name="film.gif"):
    return fq.animate(lake(), [np.zeros((16, 4)), np.ones((16, 4))], name, cell_size=24)


def test_an_agent_shows_its_table_as_the_overlay_does():
    agent = trained(lake(), 30)
    agent.save("agent.npz")
    overlay = fq.QValueOverlay(lake(), agent).draw_still()
    for each in (agent, fq.QLearningAgent.load("agent.npz"), pickle.loads(pickle.dumps(agent))):
        text, page = cell(each)
        assert text == "<QLearningAgent, table: 16 x 4, episodes: 30>"
        (picture,) = (np.asarray(Image.open(io.BytesIO(data))) for data in embedded(page))
        for state in range(16):
            assert colours_in(picture, state) == colours_in(overlay, state)


def test_showing_an_agent_leaves_its_learning_alone():
    agents = [trained(lake("FrozenLake-v1"), 20) for _ in range(2)]
    cell(agents[0])
    for agent in agents:
        fq.train(lake("FrozenLake-v1"), agent, 20, seed=1, progress=False)
    assert np.array_equal(agents[0].q, agents[1].q)


def test_an_agent_whose_rows_may_not_be_cells_shows_words():
    space = gym.spaces.Discrete(16)
    mirrored = gym.wrappers.TransformObservation(lake(), lambda state: 15 - state, space)
    kind = type("<b>Mine", (fq.QLearningAgent,), {})
    for env in (mirrored, gym.make(newest_id("CliffWalking"))):
        page = cell(kind(env))[1]
        assert ("&lt;b&gt;Mine, table" in page, "<b>" in page, embedded(page)) == (True, False, [])


def test_an_animation_plays_and_is_still_a_path():
    path = film("tom & jerry's.gif")
    page = cell(path)[1]
    assert embedded(page) == [Path("tom & jerry's.gif").read_bytes()]
    assert "tom &amp; jerry&#x27;s.gif" in page
    plain = Path("tom & jerry's.gif")
    assert isinstance(path, Path)
    assert (path, hash(path), repr(path)) == (plain, hash(plain), repr(plain))
    assert os.fspath(path) == str(plain)
    assert copy.deepcopy(path) == path
    assert pickle.dumps(path).count(b"gym_frozenq") == 0
    assert pickle.loads(pickle.dumps(path)) == plain
    assert path.rename(path.with_name("other.gif")).is_file()
    assert embedded(cell(path)[1]) == embedded(cell(path.parent)[1]) == []


def test_a_video_gets_a_player():
    path = film("film.mp4")
    page = cell(path)[1]
    assert (page.startswith("<video"), embedded(page)) == (True, [path.read_bytes()])


def test_a_large_animation_stays_out_of_the_notebook(monkeypatch):
    monkeypatch.setattr(animation, "_LARGEST_SHOWN", 100)
    page = cell(film())[1]
    assert ("film.gif is too large" in page, embedded(page)) == (True, [])


def test_a_clean_diagnosis_says_so_and_is_still_an_empty_list():
    findings = fq.diagnose(lake(), fq.solve(lake()), language="es")
    for each in (findings, copy.deepcopy(findings), pickle.loads(pickle.dumps(findings))):
        assert (each, bool(each), repr(each), isinstance(each, list)) == ([], False, "[]", True)
        assert all("ningún problema" in shown for shown in cell(each))


def test_findings_are_shown_as_text():
    findings = fq.diagnose(lake(), np.zeros((16, 4)))
    findings.append(fq.Finding("mine", "<script>", "mend it"))
    text, page = cell(findings)
    assert text == "\n\n".join(map(str, findings))
    assert ("all zeros" in page, "&lt;script&gt;; mend it." in page) == (True, True)


@pytest.mark.slow
def test_marimo_shows_the_same():
    marimo = pytest.importorskip("marimo")
    for value in (trained(lake(), 5), film(), fq.diagnose(lake(), fq.solve(lake()))):
        assert marimo.as_html(value).text == cell(value)[1]


@pytest.mark.slow
def test_human_mode_draws_in_marimos_cell():
    pytest.importorskip("marimo")
    Path("walk.py").write_text("""import marimo
app = marimo.App()
@app.cell
def _():
    import gymnasium as gym, gym_frozenq
    env = gym.make("FrozenQ/Classroom-v0", render_mode="human")
    _ = env.reset(), env.step(1)
""")
    result = python("-m", "marimo", "export", "html", "walk.py")
    assert result.returncode == 0, result.stderr
    (data,) = re.findall(r"data:image/png;base64,([\w+/=]+)", result.stdout)
    env = lake(render_mode="rgb_array")
    walk(env, [DOWN])
    assert np.array_equal(Image.open(io.BytesIO(base64.b64decode(data))), env.render())
