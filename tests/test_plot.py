import matplotlib
import numpy as np
import pytest
from helpers import lake, trained
from matplotlib import pyplot
from matplotlib.figure import Figure

import gym_frozenq as fq


@pytest.fixture
def ax():
    return Figure().subplots()


def test_each_plot_takes_and_returns_axes_and_leaves_the_style_alone():
    env = lake()
    agent, style = trained(env, 50), dict(matplotlib.rcParams)
    calls = [(fq.plot.scores, [0, 1, 1]), (fq.plot.runs, [[0, 1], [1, 1]])]
    calls += [
        (each, env, agent)
        for each in (fq.plot.table, fq.plot.policy, fq.plot.visits, fq.plot.compare)
    ]
    for draw, *arguments in calls:
        given = Figure().subplots()
        assert draw(*arguments, ax=given, language="es") is given
        assert given.has_data()
        assert not pyplot.get_fignums()
        own = draw(*arguments)
        own.figure.savefig("plot.png")
        pyplot.close(own.figure)
    assert dict(matplotlib.rcParams) == style


def test_scores_rolling_mean_and_ceiling(ax):
    _, mean, ceiling = fq.plot.scores([0, 1, 1, 0, 0], window=2, ceiling=0.74, ax=ax).lines
    assert mean.get_ydata().tolist() == [0, 0.5, 1, 0.5, 0]
    assert ceiling.get_ydata()[0] == 0.74


@pytest.mark.parametrize(("count", "t"), [(2, 12.706), (5, 2.776), (20, 2.093)])
def test_the_band_is_students_interval(ax, count, t):
    scores = np.arange(count, dtype=float)
    fq.plot.runs({"a": [[score] * 3 for score in scores]}, ax=ax)
    top = ax.collections[0].get_paths()[0].vertices[:, 1].max()
    assert top - scores.mean() == pytest.approx(t * scores.std(ddof=1) / count**0.5, rel=0.005)


def test_the_table_is_annotated_with_action_names(ax):
    fq.plot.table(lake(), fq.solve(lake()), language="es", ax=ax)
    assert [label.get_text() for label in ax.get_xticklabels()] == [
        "Izquierda",
        "Abajo",
        "Derecha",
        "Arriba",
    ]
    assert (len(ax.texts), ax.texts[1].get_text()) == (64, "0.951")


def test_random_against_trained(ax):
    env = lake("FrozenLake-v1")
    heights = [bar.get_height() for bar in fq.plot.compare(env, fq.solve(env), ax=ax).patches]
    assert (heights[0], heights[3]) == pytest.approx((0.013940, 0.740165), abs=1e-6)


def test_exact_curves_and_a_score_against_a_setting(ax):
    grid = {"discount": [0.9, 0.5], "agent": ["q-learning", "sarsa"]}
    study = fq.sweep("FrozenQ/Classroom-v0", episodes=400, seeds=2, grid=grid, checkpoints=4)
    line = fq.plot.runs(study, measure="value", ax=ax).lines[0]
    assert (line.get_xdata().tolist(), line.get_ydata()[-1]) == (
        [100, 200, 300, 400],
        pytest.approx(0.9**5),
    )
    ax = fq.plot.setting(study, "discount", measure="value", ax=Figure().subplots())
    assert ax.lines[0].get_xydata() == pytest.approx(np.array([[0.5, 0.5**5], [0.9, 0.9**5]]))
    assert [text.get_text() for text in ax.get_legend().texts] == ["q-learning", "sarsa"]


def test_convergence(ax):
    change, distance = fq.plot.convergence(fq.value_iteration(lake(), 0.5), ax=ax).lines
    halves = [0.5**n for n in range(6)]
    assert (list(change.get_ydata()), list(distance.get_ydata())) == (
        [*halves, 0],
        [*halves[1:], 0, 0],
    )
    assert ax.figure.axes[1].collections[0].get_segments()[0][1].tolist() == [1, 1]
