import matplotlib
import numpy as np
import pytest
from helpers import lake, trained
from matplotlib import pyplot
from matplotlib.figure import Figure

import gym_frozenq as fq
from gym_frozenq.envs.making import newest_id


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


def test_success_is_the_share_of_goals(ax):
    env = lake("FrozenLake-v1")
    history = fq.train(env, fq.RandomAgent(env, seed=0), 600, seed=0)
    won = (history.returns == 1).astype(float)  # only the goal pays on this lake
    assert 0 < won.mean() < 0.1
    dots, mean = fq.plot.scores(history, measure="success", window=600, ax=ax).lines
    assert (dots.get_ydata().tolist(), mean.get_ydata()[-1]) == (won.tolist(), won.mean())
    (line,) = fq.plot.runs([history], measure="success", window=600, ax=Figure().subplots()).lines
    assert line.get_ydata()[-1] == won.mean()


def legend_of(ax):
    return [text.get_text() for text in ax.get_legend().texts]


@pytest.fixture(scope="module")
def twenty():
    grid = {
        "agent": ["q-learning", "sarsa", "expected-sarsa", "double-q"],
        "learning_rate": [0.1, 0.2, 1 / 3, 0.4, 0.5],
        "epsilon": [0.1],
    }
    return fq.sweep("FrozenQ/Classroom-v0", episodes=30, seeds=2, grid=grid, compiled=False)


@pytest.mark.parametrize("layout", ["own", None, "tight", "constrained"])
def test_twenty_curves_can_be_told_apart_and_the_legend_covers_none(twenty, layout):
    axes = None if layout == "own" else Figure((11, 3.5), layout=layout).subplots(1, 2)
    ax = fq.plot.runs(twenty, ax=None if axes is None else axes[0])
    ax.figure.savefig("plot.png")
    assert legend_of(ax)[2:6] == [
        "q-learning, α=0.333",
        "q-learning, α=0.4",
        "q-learning, α=0.5",
        "sarsa, α=0.1",
    ]
    looks = [(line.get_color(), str(line._unscaled_dash_pattern)) for line in ax.lines]
    assert len(set(looks)) == 20
    assert looks[0][0] == looks[5][0]  # one colour for each learning rate
    legend, page = ax.get_legend().get_window_extent(), ax.figure.bbox
    assert page.contains(legend.x0, legend.y0)
    assert page.contains(legend.x1, legend.y1)
    assert not any(legend.overlaps(each.bbox) for each in ax.figure.axes)
    assert ax.bbox.width > 150
    pyplot.close("all")


def test_your_own_labels_stay_as_they_are(ax):
    fq.plot.runs({"_first": [0, 1, 1], "$5 or $6": [[0, 0, 1], [1, 1, 1]]}, ax=ax)
    assert legend_of(ax) == ["_first", r"\$5 or \$6"]


def test_a_bad_start_and_a_wild_curve_do_not_flatten_the_rest(ax):
    calm = np.r_[[-3000.0] * 5, [-20.0] * 195]
    wild = np.r_[calm[:100], [-9000.0] * 100]
    fq.plot.runs({"a": calm, "b": calm - 20, "c": wild}, window=1, ax=ax)
    low, high = ax.get_ylim()
    assert -100 < low < -40 < -20 < high < 10
    assert legend_of(ax) == ["a", "b", "c (off the scale)"]
    assert "off the scale" in ax.get_xlabel()


def test_a_quick_climb_from_zero_stays_in_sight(ax):
    fq.plot.runs({"a": [0.0] * 3 + [0.74] * 197, "b": [0.0] * 200, "c": [0.0] * 200}, ax=ax)
    low, high = ax.get_ylim()
    assert (low <= 0, high >= 0.74, ax.get_xlabel()) == (True, True, "Episode")


def test_the_wide_band_of_two_runs_does_not_set_the_axis(ax):
    low, high = fq.plot.runs(np.array([[0.2] * 9, [0.8] * 9]), ax=ax).get_ylim()
    assert 0 < low < 0.5 < high < 1
    ax.set_ylim(-5, 5)
    assert fq.plot.runs([[0.2] * 9, [0.8] * 9], ax=ax).get_ylim() == (-5, 5)


def test_an_endless_return_is_written_where_its_point_would_be(ax):
    study = fq.sweep(newest_id("CliffWalking"), episodes=6, seeds=1, checkpoints=3, compiled=False)
    fq.plot.runs(study, exact=True, ax=ax)
    assert [(text.get_position()[0], text.get_text()) for text in ax.texts] == [
        (episode, "−∞") for episode in (2, 4, 6)
    ]
    assert ax.get_xlim()[0] <= 2 < 6 <= ax.get_xlim()[1]


def test_a_table_too_long_for_numbers_has_a_colour_key(ax):
    env = lake("Random16x16-v0")
    fq.plot.table(env, fq.solve(env), ax=ax)
    assert [label.get_text() for label in ax.child_axes[0].get_yticklabels()] == ["0", "1"]


def test_plots_suit_the_users_style():
    with matplotlib.style.context(["ggplot", "dark_background"]):
        ceiling = fq.plot.scores([0, 1], ceiling=1, ax=Figure().subplots()).lines[-1]
        table = fq.plot.table(lake(), {}, ax=Figure().subplots())
    assert ceiling.get_color() == "white"
    assert not any(line.get_visible() for line in table.get_ygridlines())
    with pytest.raises(ValueError, match=r"axes\[0\]"):
        fq.plot.board(lake(), {}, ax=Figure().subplots(1, 2))
