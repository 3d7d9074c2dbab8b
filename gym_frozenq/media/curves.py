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
from gym_frozenq.locales import N_, _, in_its_language
from gym_frozenq.media.axis_limits import clip_outliers, fit_axis_to_means, mark_infinite
from gym_frozenq.media.legends import as_text, legend_beside, line_styles, short_names
from gym_frozenq.media.plot_style import PLOT_BLUE, PLOT_GREY, PLOT_ORANGE, axes_for, text_colour
from gym_frozenq.rendering.numerals import format_on_scale

_MOST_POINTS = 2000  # more than a figure has pixels across
_MOST_CLEAR_BANDS = 6
_MEASURES = ("return", "success", "length")
_EXACT_MEASURES = {"return": "mean_return", "success": "success", "value": "value"}
_MEASURE_LABELS = {
    "return": N_("Return"),
    "success": N_("Success"),
    "length": N_("Steps"),
    "value": N_("Value"),
    "distance": N_("Distance from the optimum"),
}
_CURVE_LABELS = {
    "distance": N_("Distance from the optimum"),
    "change": N_("Largest change"),
}


def _series(history: Any, measure: str) -> Floats:
    if checks.one_of("measure", measure, _MEASURES) == "success":
        has_outcomes = hasattr(history, "outcomes")
        won = successes(history.outcomes) if has_outcomes else getattr(history, "successes", None)
        if won is None:
            raise ValueError(
                _(
                    'these episodes do not tell which were a success; use measure="return", '
                    'or have the env set info["is_success"]'
                )
            )
        return np.asarray(won, float)
    given = (
        getattr(history, "lengths", None)
        if measure == "length"
        else getattr(history, "returns", history)
    )
    if not isinstance(given, Iterable):
        raise ValueError(
            _(
                "this plot needs what train or read_log returns, and not {kind}; write "
                "history = train(env, agent, episodes), and pass that",
                kind=type(history).__name__,
            )
        )
    return np.asarray(given, float)


def _rolling(values: Floats, window: int | None) -> tuple[NDArray[np.intp], Floats, int]:
    """Returns some episodes, the mean of the window that ends at each, and the window."""
    count = len(values)
    if count == 0:
        raise ValueError(_("there are no episodes to plot; train first"))
    usual = max(10, count // 20)
    window = min(count, usual if window is None else checks.integer("window", window, 1))
    ends = np.linspace(1, count, min(count, _MOST_POINTS)).round().astype(np.intp)
    starts = np.maximum(ends - window, 0)
    sums = np.cumsum(np.insert(values, 0, 0.0))
    return ends - 1, (sums[ends] - sums[starts]) / (ends - starts), window


def _label_axes(ax: Axes, across: str, measure: str, ceiling: float | None) -> None:
    if ceiling is not None:
        label = _("best possible") + f" ({format_on_scale(float(ceiling), abs(ceiling) or 1)})"
        ax.axhline(ceiling, color=text_colour(), linestyle="--", linewidth=1, label=label)
    ax.set(xlabel=across, ylabel=_(_MEASURE_LABELS[measure]))
    ax.spines[["top", "right"]].set_visible(False)


def _format_episode_axes(ax: Axes, measure: str, ceiling: float | None) -> None:
    _label_axes(ax, _("Episode"), measure, ceiling)
    means = np.concatenate([np.asarray(line.get_ydata()) for line in ax.lines])
    fit_axis_to_means(ax, means, is_share=measure == "success")
    if measure != "success":
        clip_outliers(ax, is_high_bad=measure in ("length", "distance"))


@in_its_language
def scores(
    history: Any,
    *,
    ceiling: float | None = None,
    window: int | None = None,
    measure: str = "return",
    language: str | None = None,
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
    ax, each = (
        axes_for(ax),
        (_("each episode") if stride == 1 else _("mean of {count}", count=stride)),
    )
    colour = None if ax.lines else PLOT_BLUE  # a second run on the same Axes gets another colour
    ax.plot(
        places * stride, values[places], ".", color=PLOT_GREY, markersize=3, label=colour and each
    )
    label = _("mean of {count}", count=window * stride)
    ax.plot(
        places * stride, means, color=colour or f"C{len(ax.lines) // 2}", linewidth=2, label=label
    )
    _format_episode_axes(ax, measure, ceiling)
    ax.legend(loc="upper right" if measure == "length" else "lower right", fontsize="small")
    return ax


@in_its_language
def runs(
    histories: Any,
    *,
    ceiling: float | None = None,
    window: int | None = None,
    measure: str = "return",
    exact: bool = False,
    language: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Plots the mean of several runs with a 95% confidence band. The options are `scores`'.

    `histories` is a list of them, a mapping from labels to such lists, or a `sweep`'s result.
    With `exact`, it plots their checkpoints, which have no noise unless they were sampled. Those
    also have the measures "value" and "distance".
    """
    if isinstance(exact, str):
        raise checks.WrongCall(
            _('exact is True or False; write measure="{exact}", exact=True', exact=exact)
        )
    exact = exact or measure in ("value", "distance")
    labels, settings, groups = _groups(histories)
    curves = [_checkpoints(x, measure) if exact else _means(x, measure, window) for x in groups]
    is_new, ax, is_crowded = ax is None, axes_for(ax), len(curves) > _MOST_CLEAR_BANDS
    for label, style, (episodes, values) in zip(labels, line_styles(settings), curves, strict=True):
        mean, margin = _interval(values)
        (line,) = ax.plot(episodes, mean, linewidth=1.5 if is_crowded else 2, **style)
        line.set_label(as_text(label))
        mark_infinite(ax, line)
        if len(values) > 1:
            band, alpha = (mean - margin, mean + margin), 0.06 if is_crowded else 0.2
            ax.fill_between(episodes, *band, color=line.get_color(), alpha=alpha, linewidth=0)
    ax.set_title(
        (
            _("The greedy policy, exactly: mean over runs, with its 95% band")
            if exact
            else _("Mean over runs, with its 95% confidence band")
        ),
        fontsize="medium",
        wrap=True,
    )
    _format_episode_axes(ax, measure, ceiling)
    legend_beside(ax, may_grow=is_new)
    return ax


def _groups(given: Any) -> tuple[list[str], list[Any], list[Any]]:
    """Returns each curve's label, its settings and its histories."""
    if hasattr(given, "histories"):
        groups, settings = given.histories(), {run.label: run.settings for run in given.runs}
        chosen = [settings[label] for label in groups]
    else:
        groups = given if isinstance(given, Mapping) else {"": given}
        chosen = [{"": number} for number in range(len(groups))]
    if not groups:
        raise ValueError(_("there are no episodes to plot; train first"))
    labels = short_names(chosen) if hasattr(given, "histories") else list(map(str, groups))
    # One run may stand where a list of runs would.
    lists = [
        [x] if hasattr(x, "returns") or np.isscalar(next(iter(x), None)) else x
        for x in groups.values()
    ]
    return labels, chosen, lists


def _means(group: Any, measure: str, window: int | None) -> tuple[Any, Floats]:
    shortest = min(map(len, group), default=0)
    rolled = [_rolling(_series(x, measure)[:shortest], window) for x in [*group] or [[]]]
    return rolled[0][0], np.array([means for _, means, _ in rolled])


def _checkpoints(group: Any, measure: str) -> tuple[Any, Floats]:
    names = {**_EXACT_MEASURES, "distance": "distance"}
    name = names[checks.one_of("measure (exact=True)", measure, names)]
    marks = [getattr(history, "checkpoints", None) for history in group]
    if not marks or not all(marks):
        raise ValueError(_("these runs have no checkpoints; pass checkpoints= to train or sweep"))
    if len({each.episodes.tobytes() for each in marks if each}) > 1:
        raise ValueError(
            _("these runs have their checkpoints at different episodes; plot them apart")
        )
    values = np.array([getattr(each, name) for each in marks])
    if measure == "success" and np.isnan(values).any():
        raise ValueError(
            _(
                'these episodes do not tell which were a success; use measure="return", '
                'or have the env set info["is_success"]'
            )
        )
    return getattr(marks[0], "episodes", None), values


def _interval(values: Floats) -> tuple[Floats, Floats]:
    """Returns the mean over runs, and half of Student's 95% interval for it, within 0.5%."""
    mean, degrees = values.mean(axis=0), len(values) - 1
    if not degrees:
        return mean, np.zeros_like(mean)
    t = {1: 12.706, 2: 4.303, 3: 3.182}.get(degrees, 1.96 + 2.37 / degrees + 3.5 / degrees**2)
    with np.errstate(invalid="ignore"):  # an endless episode has no spread
        return mean, t * values.std(axis=0, ddof=1) / np.sqrt(len(values))


@in_its_language
def setting(
    study: Any,
    name: str,
    *,
    measure: str = "success",
    ceiling: float | None = None,
    language: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Plots a sweep's final score against one setting, with a line for each choice of the others.

    Args:
        study: What `sweep` returns.
        name: The setting for the x axis, such as "discount".
        measure: "success", "return", "length" or "value".
        ceiling: A level to mark, such as an evaluation's `best_success`.
        language: "en" or "es".
        ax: Where to draw; by default in a new figure.
    """
    names = {**_EXACT_MEASURES, "length": "mean_length"}
    figure_name = names[checks.one_of("measure", measure, names)]
    checks.one_of("name", name, study.runs[0].settings)
    lines: dict[Any, dict[Any, list[float]]] = {}
    for run in (each for each in study.runs if each.evaluation):
        if getattr(run.evaluation, figure_name) is None:
            raise ValueError(
                _(
                    'these episodes do not tell which were a success; use measure="return", '
                    'or have the env set info["is_success"]'
                )
            )
        others = tuple(each for each in run.settings.items() if each[0] != name)
        score = getattr(run.evaluation, figure_name)
        lines.setdefault(others, {}).setdefault(run.settings[name], []).append(score)
    if not lines:
        raise ValueError(_("no run of this sweep has an evaluation to plot"))
    tried = list(dict.fromkeys(run.settings[name] for run in study.runs))
    is_number = all(isinstance(x, numbers.Real) and not isinstance(x, bool) for x in tried)
    is_new, ax, rests = ax is None, axes_for(ax), [dict(others) for others in lines]
    levels = [] if ceiling is None else [ceiling]
    for label, style, points in zip(
        short_names(rests), line_styles(rests), lines.values(), strict=True
    ):
        values = sorted(points) if is_number else list(points)
        means, margins = zip(*(_interval(np.array(points[x])) for x in values), strict=True)
        places = values if is_number else [tried.index(each) for each in values]
        style |= {"marker": style.get("marker") or "o", "markevery": None}
        style |= {} if is_number else {"linestyle": ""}
        line = ax.errorbar(places, means, margins, capsize=3, label=as_text(label), **style)[0]
        mark_infinite(ax, line)
        levels += means
    if not is_number:
        ax.set_xticks(range(len(tried)), [as_text(each) for each in tried])
    elif min(tried) > 0 and max(tried) >= 30 * min(tried):
        ax.set_xscale("log")
    ax.set_title(
        _("At the end of training: mean over runs, with its 95% interval"), fontsize="medium"
    )
    _label_axes(ax, as_text(name), measure, ceiling)
    fit_axis_to_means(ax, levels, is_share=measure == "success")
    legend_beside(ax, may_grow=is_new)
    return ax


@in_its_language
def convergence(
    rounds: Iterable[Any], *, language: str | None = None, ax: Axes | None = None
) -> Axes:
    """Plots each round's largest change and distance from the optimum, and the actions changed.

    `rounds` is what `value_iteration`, `policy_iteration` or `policy_evaluation` yields.
    """
    rows = [(each.number, each.change, each.distance, each.actions_changed) for each in rounds]
    if not rows:
        raise ValueError(_("there are no rounds; an iterator can be read once, so make it a list"))
    numbers, changes, distances, actions = np.array(rows).T
    ax, marker = axes_for(ax), "o" if len(rows) <= 30 else ""
    for values, key, colour in (
        (changes, "change", PLOT_BLUE),
        (distances, "distance", PLOT_ORANGE),
    ):
        ax.plot(numbers, values, color=colour, marker=marker, label=_(_CURVE_LABELS[key]))
    # A log scale, but for a straight piece at the bottom on which zero has a place.
    sizes = np.append(changes, distances)
    least = max(sizes[sizes > 0].min(initial=1), 1e-12 * sizes.max(initial=1))
    ax.set_yscale("symlog", linthresh=10 ** np.floor(np.log10(least)))
    ax.set(xlabel=_("Round"), ylim=(0, 2 * sizes.max(initial=1e-300)))
    counts, label = ax.twinx(), _("Actions changed")
    bars = counts.vlines(numbers, 0, actions, PLOT_GREY, linewidth=4, label=label)
    counts.set(ylabel=label, ylim=(0, 3 * max(actions.max(), 1)))
    for axis in (ax.xaxis, counts.yaxis):
        axis.set_major_locator(MaxNLocator(integer=True))
    ax.legend(handles=[*ax.lines, bars], loc="upper right", fontsize="small")
    return ax
