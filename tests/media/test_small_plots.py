"""Every plot reads in one column of a paper and in a grid, by the extents of what is drawn."""

import pickle
from itertools import combinations

import numpy as np
import pytest
from helpers import lake
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

import gym_frozenq as fq

EPSILONS = [fq.Exponential(1.0, 0.01, 0.99), fq.Linear(1, 0.1, 500), 0.1]
COLUMN = (3.3, 2.5)


@pytest.fixture(scope="module")
def study():
    grid = {"epsilon": EPSILONS, "agent": ["q-learning", "sarsa"]}
    options = {"episodes": 40, "seeds": 2, "checkpoints": 4, "compiled": False}
    return fq.sweep("FrozenQ/Classroom-v0", grid=grid, **options)


@pytest.fixture(scope="module")
def plots(study):
    env = lake("FrozenLake-v1")
    best, rounds = fq.solve(env), list(fq.value_iteration(env, 0.9, tol=1e-6))
    series = {"Value iteration": rounds, "Policy iteration": list(fq.policy_iteration(env, 0.9))}
    bad_start = np.r_[[-3000.0] * 5, [-20.0] * 99_995]
    return {
        "scores": lambda **x: fq.plot.scores(bad_start, window=1, ceiling=-13, **x),
        "runs": lambda **x: fq.plot.runs(study, measure="success", ceiling=1, **x),
        "distance": lambda **x: fq.plot.runs(study, measure="distance", **x),
        "setting": lambda **x: fq.plot.setting(study, "epsilon", **x),
        "table": lambda **x: fq.plot.table(env, best, **x),
        "compare": lambda **x: fq.plot.compare(env, best, **x),
        "convergence": lambda **x: fq.plot.convergence(rounds, **x),
        "series": lambda **x: fq.plot.convergence(series, **x),
        "board": lambda **x: fq.plot.board(env, {"One": best, "Two": best}, view="value", **x),
    }


def words_of(ax):
    """The texts that are drawn around the data."""
    if not ax.axison:
        return []
    words = [ax.title, *(ax.get_legend().texts if ax.get_legend() else ())]
    for axis in (each for each in (ax.xaxis, ax.yaxis) if each.get_visible()):
        low, high = sorted(axis.get_view_interval())
        ticks = zip(axis.get_majorticklocs(), axis.get_ticklabels(), strict=True)
        words += [axis.label, *(label for place, label in ticks if low <= place <= high)]
    return [each for each in words if each.get_text()]


def assert_it_reads(figure):
    FigureCanvasAgg(figure).draw()
    words = [each for ax in figure.axes for each in words_of(ax)]
    boxes = [(each.get_text(), each.get_window_extent().padded(-1)) for each in words]
    assert [text for text, box in boxes if figure.bbox.count_contains(box.corners()) < 4] == []
    assert [(a, b) for (a, one), (b, other) in combinations(boxes, 2) if one.overlaps(other)] == []
    assert [text for text, box in boxes if any(box.overlaps(x.bbox) for x in figure.axes)] == []
    assert min((each.get_fontsize() for each in words), default=6) >= 6
    assert not any("start=" in text for text, _ in boxes)
    for ax in figure.axes:
        if legend := ax.get_legend():
            assert not any(legend.get_window_extent().overlaps(x.bbox) for x in figure.axes)
        numbers = [each.get_window_extent().padded(-1) for each in ax.texts if ax.axison]
        assert not any(one.overlaps(other) for one, other in combinations(numbers, 2))
        assert ax.bbox.width > 1.2 * figure.dpi and ax.bbox.height > 0.6 * figure.dpi


@pytest.mark.slow
@pytest.mark.parametrize(("layout", "language"), [(None, "es"), ("constrained", "en")])
def test_in_one_column(plots, layout, language):
    for draw in plots.values():
        assert_it_reads(draw(ax=Figure(COLUMN, layout=layout).subplots(), language=language).figure)


@pytest.mark.slow
@pytest.mark.parametrize(("layout", "language"), [(None, "en"), ("constrained", "es")])
def test_in_a_grid(plots, layout, language):
    figure = Figure((10, 8.5), layout=layout)
    for draw, ax in zip(plots.values(), figure.subplots(3, 3).flat, strict=True):
        draw(ax=ax, language=language)
    assert_it_reads(figure)
    if layout is None:
        figure.tight_layout()
        assert_it_reads(figure)


def test_a_later_title_and_twin_get_room_and_no_other_plot_moves():
    figure = Figure((6.6, 2.5))
    ax, other = figure.subplots(1, 2)
    before = other.get_position().bounds
    fq.plot.scores([0, 1, 1], ax=ax).set_title("A title\nof two lines")
    twin = ax.twinx()
    twin.set_ylabel("ε")
    other.set_axis_off()
    assert_it_reads(figure)
    assert (twin.bbox.bounds, other.get_position().bounds) == (ax.bbox.bounds, before)
    assert pickle.loads(pickle.dumps(figure)).axes[0].get_title() == ax.get_title()


def test_axes_that_were_placed_by_hand():
    figure = Figure((6, 4))
    inset = figure.subplots().inset_axes((0.5, 0.5, 0.4, 0.4))
    fq.plot.scores([0, 1, 1], ax=inset)
    fq.plot.scores([0, 1, 1], ax=(own := figure.add_axes((0.2, 0.5, 0.25, 0.3))))
    FigureCanvasAgg(figure).draw()
    assert inset.bbox.width == pytest.approx(0.4 * figure.axes[0].bbox.width)
    assert own.bbox.x0 == pytest.approx(0.2 * figure.bbox.width, abs=10)


@pytest.mark.parametrize("measure", ["success", "return"])
def test_a_band_of_success_stays_between_0_and_1(study, measure):
    ax = fq.plot.runs(study, measure=measure, ax=Figure().subplots())
    heights = np.concatenate([band.get_paths()[0].vertices[:, 1] for band in ax.collections])
    assert (heights.min(), heights.max()) == (0, 1)  # with two runs, the interval is far wider
    assert ax.get_legend().texts[0].get_text() == "ε=exp(1→0.01, 0.99), q-learning"
    bars = fq.plot.setting(study, "epsilon", measure=measure, ax=Figure().subplots()).collections
    ends = np.concatenate([np.ravel(np.array(each.get_segments())[..., 1]) for each in bars])
    assert (ends.min(), ends.max()) == (0, 1)


def test_panels_are_stacked_where_the_room_is_tall():
    tables = dict.fromkeys("ab", np.zeros((16, 4)))
    for size, is_tall in (((3.3, 7), True), ((7, 3.3), False)):
        ax = fq.plot.board(lake(), tables, view="policy", ax=Figure(size).subplots())
        assert (ax.get_ylim()[0] > ax.get_xlim()[1]) == is_tall
