"""The scripts that reproduce Sutton and Barto's experiments draw and print the book's results."""

import re
import runpy

import numpy as np
import pytest
from helpers import ROOT
from matplotlib import pyplot
from PIL import Image

pytestmark = pytest.mark.slow  # each repeats one of the book's experiments in full


@pytest.fixture
def example(capsys):
    """Runs a script. Returns the numbers that it prints and the curves that it draws, by label."""

    def run(name):
        ax = runpy.run_path(str(ROOT / f"examples/{name}.py"))["ax"]
        with Image.open(f"{name}.png") as picture:
            assert picture.format == "PNG"
        printed = {
            label: [float(each) for each in re.findall(r"-?[\d.]+", numbers)]
            for label, numbers in re.findall(r"(?m)^  (.*): (.*)$", capsys.readouterr().out)
        }
        return printed, {line.get_label(): np.array(line.get_ydata()) for line in ax.lines}

    yield run
    pyplot.close("all")


def test_cliff_walking(example):
    printed, drawn = example("cliff_walking")
    for agent, mean in {"q-learning": -49.7, "sarsa": -27.1, "expected-sarsa": -21.1}.items():
        assert [*printed[agent], drawn[agent][200:].mean()] == pytest.approx([mean] * 2, abs=1.5)


def test_step_sizes(example):
    printed, drawn = example("step_sizes")
    q_learning, sarsa, expected = (drawn[x] for x in ("q-learning", "sarsa", "expected-sarsa"))
    assert (expected > sarsa).all()
    assert (sarsa > q_learning)[:8].all()
    assert (np.diff(expected[:8]) > 0).all()
    assert sarsa[-1] < sarsa.max() - 2  # only its target is too noisy for α = 1
    assert (q_learning[0], expected[-1]) == pytest.approx((-150, -45), abs=3)
    assert printed == {agent: pytest.approx(means, abs=0.06) for agent, means in drawn.items()}


def test_maximization_bias(example):
    printed, drawn = example("maximization_bias")
    assert printed == {
        "q-learning": pytest.approx([94, 11], abs=3),
        "double-q": pytest.approx([52, 6], abs=3),
    }
    assert drawn["q-learning"][10:50].min() > 75
    assert drawn["double-q"][50:].max() < 20


def test_dyna_maze(example):
    printed, drawn = example("dyna_maze")
    assert printed == {
        "0 planning steps": [pytest.approx(25, abs=2)],
        "5 planning steps": [5],
        "50 planning steps": [3],
    }
    slow, quick, quickest = drawn.values()
    assert slow[0] > quick[0] > quickest[0]
    assert all(14 <= lengths[-1] < 20 for lengths in drawn.values())  # the shortest walk is 14
