"""Curves: over episodes, over a setting, and over the rounds of planning.

A history is what `train` or `read_log` returns, or just a list of each episode's score.
"""

import numbers
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from gym_frozenq import checks
from gym_frozenq.lake.dynamics import Floats
from gym_frozenq.lake.outcomes import successes
from gym_frozenq.locales import say
from gym_frozenq.plot.style import BLUE, GREY, NAVY, ORANGE, as_text, axes_for
from gym_frozenq.rendering.phrases import figure

_MOST_POINTS = 2000  # more than a figure has pixels across
_MEASURES = ("return", "success", "length")
_EXACT_MEASURES = {"return": "mean_return", "success": "success", "value": "value"}
_UNTOLD = (
    'these episodes do not tell which were a success; use measure="return", or have the env set '
    'info["is_success"]'
)


def _series(history: Any, measure: str) -> Floats:
    if checks.one_of("measure", measure, _MEASURES) == "success":
        has_outcomes = hasattr(history, "outcomes")
        won = successes(history.outcomes) if has_outcomes else getattr(history, "successes", None)
        if won is None:
            raise ValueError(_UNTOLD)
        return np.asarray(won, float)
    given = history.lengths if measure == "length" else getattr(history, "returns", history)
    return np.asarray(given, float)


def _rolling(values: Floats, window: int | None) -> tuple[NDArray[np.intp], Floats, int]:
    """Returns some episodes, the mean of the window that ends at each, and the window."""
    count = len(values)
    if count == 0:
        raise ValueError("there are no episodes to plot; train first")
    usual = max(10, count // 20)
    window = min(count, usual if window is None else checks.integer("window", window, 1))
    ends = np.linspace(1, count, min(count, _MOST_POINTS)).round().astype(np.intp)
    starts = np.maximum(ends - window, 0)
    sums = np.cumsum(np.insert(values, 0, 0.0))
    return ends - 1, (sums[ends] - sums[starts]) / (ends - starts), window


def _finish(ax: Axes, across: str, measure: str, ceiling: float | None, language: str) -> Axes:
    if ceiling is not None:
        label = f"{say('plot.best', language)} ({figure(float(ceiling))})"
        ax.axhline(ceiling, color=NAVY, linestyle="--", linewidth=1, label=label)
    ax.set(xlabel=across, ylabel=say(f"plot.{measure}", language))
    ax.spines[["top", "right"]].set_visible(False)
    if ax.get_legend_handles_labels()[0]:
        falls = measure in ("length", "distance")
        ax.legend(loc="upper right" if falls else "lower right", fontsize="small")
    return ax


def scores(
    history: Any,
    *,
    ceiling: float | None = None,
    window: int | None = None,
    measure: str = "return",
    language: str = "en",
    ax: Axes | None = None,
) -> Axes:
    """Plots each episode's score with a rolling mean.

    Args:
        history: One run.
        ceiling: A level to mark, such as an evaluation's `best_success`.
        window: The episodes in the rolling mean; by default a twentieth of them.
        measure: "return", "success" or "length".
        language: "en" or "es".
        ax: Where to draw; by default in a new figure.
    """
    values = _series(history, measure)
    stride = getattr(history, "stride", 1)  # a very long run comes as the means of its blocks
    places, means, window = _rolling(values, window)
    ax, each = axes_for(ax), say("plot.each" if stride == 1 else "plot.mean", language, stride)
    ax.plot(places * stride, values[places], ".", color=GREY, markersize=3, label=each)
    label = say("plot.mean", language, window * stride)
    ax.plot(places * stride, means, color=BLUE, linewidth=2, label=label)
    return _finish(ax, say("plot.episode", language), measure, ceiling, language)


def runs(
    histories: Any,
    *,
    ceiling: float | None = None,
    window: int | None = None,
    measure: str = "return",
    exact: bool = False,
    language: str = "en",
    ax: Axes | None = None,
) -> Axes:
    """Plots the mean of several runs with a 95% confidence band. The options are `scores`'.

    `histories` is a list of them, a mapping from labels to such lists, or a `sweep`'s result.
    With `exact`, it plots their checkpoints, which have no noise. Those also have the measures
    "value" and "distance".
    """
    if isinstance(exact, str):
        raise checks.WrongCall(f'exact is True or False; write measure="{exact}", exact=True')
    groups = histories.histories() if hasattr(histories, "histories") else histories
    groups = [groups] if hasattr(groups, "returns") else groups
    exact, curves = exact or measure in ("value", "distance"), {}
    for label, group in (groups if isinstance(groups, Mapping) else {"": groups}).items():
        curves[label] = _checkpoints(group, measure) if exact else _means(group, measure, window)
    ax = axes_for(ax)
    for label, (episodes, values) in curves.items():
        mean, margin = _interval(values)
        (line,) = ax.plot(episodes, mean, linewidth=2, label=as_text(label))
        if len(values) > 1:
            band = (mean - margin, mean + margin)
            ax.fill_between(episodes, *band, color=line.get_color(), alpha=0.2, linewidth=0)
    ax.set_title(say("plot.exact_band" if exact else "plot.band", language), fontsize="medium")
    return _finish(ax, say("plot.episode", language), measure, ceiling, language)


def _means(group: Any, measure: str, window: int | None) -> tuple[Any, Floats]:
    shortest = min(map(len, group), default=0)
    rolled = [_rolling(_series(x, measure)[:shortest], window) for x in group or [[]]]
    return rolled[0][0], np.array([means for _, means, _ in rolled])


def _checkpoints(group: Any, measure: str) -> tuple[Any, Floats]:
    names = {**_EXACT_MEASURES, "distance": "distance"}
    name = names[checks.one_of("with exact=True, measure", measure, names)]
    marks = [getattr(history, "checkpoints", None) for history in group]
    if not marks or not all(marks):
        raise ValueError("these runs have no checkpoints; pass checkpoints= to train or sweep")
    if len({each.episodes.tobytes() for each in marks if each}) > 1:
        raise ValueError("these runs have their checkpoints at different episodes; plot them apart")
    values = np.array([getattr(each, name) for each in marks])
    if measure == "success" and np.isnan(values).any():
        raise ValueError(_UNTOLD)
    return getattr(marks[0], "episodes", None), values


def _interval(values: Floats) -> tuple[Floats, Floats]:
    """Returns the mean over runs, and half of Student's 95% interval for it, within 0.5%."""
    mean, degrees = values.mean(axis=0), len(values) - 1
    if not degrees:
        return mean, 0 * mean
    t = {1: 12.706, 2: 4.303, 3: 3.182}.get(degrees, 1.96 + 2.37 / degrees + 3.5 / degrees**2)
    return mean, t * values.std(axis=0, ddof=1) / np.sqrt(len(values))


def setting(
    study: Any,
    name: str,
    *,
    measure: str = "success",
    ceiling: float | None = None,
    language: str = "en",
    ax: Axes | None = None,
) -> Axes:
    """Plots a sweep's final score against one setting, with a line for each choice of the others.

    `measure` is "success", "return", "length" or "value".
    """
    names = {**_EXACT_MEASURES, "length": "mean_length"}
    figure_name = names[checks.one_of("measure", measure, names)]
    checks.one_of("the setting", name, study.runs[0].settings)
    lines: dict[str, dict[Any, list[float]]] = {}
    for run in (each for each in study.runs if each.evaluation):
        if getattr(run.evaluation, figure_name) is None:
            raise ValueError(_UNTOLD)
        others = ", ".join(f"{key}={value}" for key, value in run.settings.items() if key != name)
        score = getattr(run.evaluation, figure_name)
        lines.setdefault(others, {}).setdefault(run.settings[name], []).append(score)
    if not lines:
        raise ValueError("no run of this sweep has an evaluation to plot")
    tried = list(dict.fromkeys(run.settings[name] for run in study.runs))
    is_number = all(isinstance(x, numbers.Real) and not isinstance(x, bool) for x in tried)
    ax = axes_for(ax)
    for label, points in lines.items():
        values = sorted(points) if is_number else list(points)
        means, margins = zip(*(_interval(np.array(points[x])) for x in values), strict=True)
        places = values if is_number else [tried.index(each) for each in values]
        style = "o-" if is_number else "o"
        ax.errorbar(places, means, margins, fmt=style, capsize=3, label=as_text(label))
    if not is_number:
        ax.set_xticks(range(len(tried)), [as_text(each) for each in tried])
    elif min(tried) > 0 and max(tried) >= 30 * min(tried):
        ax.set_xscale("log")
    ax.set_title(say("plot.final", language), fontsize="medium")
    return _finish(ax, as_text(name), measure, ceiling, language)


def convergence(rounds: Iterable[Any], *, language: str = "en", ax: Axes | None = None) -> Axes:
    """Plots each round's largest change and distance from the optimum, and the actions changed.

    `rounds` is what `value_iteration`, `policy_iteration` or `policy_evaluation` yields.
    """
    rows = [(each.number, each.change, each.distance, each.actions_changed) for each in rounds]
    if not rows:
        raise ValueError("there are no rounds; an iterator can be read once, so make it a list")
    numbers, changes, distances, actions = np.array(rows).T
    ax, marker = axes_for(ax), "o" if len(rows) <= 30 else ""
    for values, key, colour in ((changes, "change", BLUE), (distances, "distance", ORANGE)):
        ax.plot(numbers, values, color=colour, marker=marker, label=say(f"plot.{key}", language))
    # A log scale, but for a straight piece at the bottom on which zero has a place.
    sizes = np.append(changes, distances)
    least = max(sizes[sizes > 0].min(initial=1), 1e-12 * sizes.max(initial=1))
    ax.set_yscale("symlog", linthresh=10 ** np.floor(np.log10(least)))
    ax.set(xlabel=say("plot.round", language), ylim=(0, 2 * sizes.max(initial=1e-300)))
    counts, label = ax.twinx(), say("plot.actions_changed", language)
    bars = counts.vlines(numbers, 0, actions, GREY, linewidth=4, label=label)
    counts.set(ylabel=label, ylim=(0, 3 * max(actions.max(), 1)))
    for axis in (ax.xaxis, counts.yaxis):
        axis.set_major_locator(MaxNLocator(integer=True))
    ax.legend(handles=[*ax.lines, bars], loc="upper right", fontsize="small")
    return ax
