"""Curves of training: over episodes, and over a setting.

A history is what `train` or `read_log` returns, or just a list of each episode's score.
"""

import numbers
from itertools import chain
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from gym_frozenq import checks
from gym_frozenq.locales import N_, _, in_its_language
from gym_frozenq.media.axis_limits import clip_outliers, fit_axis_to_means, mark_infinite
from gym_frozenq.media.legends import as_text, labelled, line_styles, short_names
from gym_frozenq.media.placement import settle
from gym_frozenq.media.plot_style import PLOT_BLUE, PLOT_GREY, axes_for, text_colour
from gym_frozenq.media.series import (
    EXACT_MEASURES,
    checkpoint_figures,
    episode_scores,
    groups_of,
    limits_of,
    mean_and_band,
    means_by_episode,
    no_success_told,
    rolling_means,
)
from gym_frozenq.rendering.numerals import format_on_scale

_MOST_CLEAR_BANDS = 6
_MEASURE_LABELS = {
    "return": N_("Return"),
    "success": N_("Success"),
    "length": N_("Steps"),
    "value": N_("Value"),
    "distance": N_("Distance from the optimum"),
}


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
    values = episode_scores(history, measure)
    stride = getattr(history, "stride", 1)  # a very long run comes as the means of its blocks
    places, means, window = rolling_means(values, window)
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
    settle(ax, labelled(ax))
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
    labels, settings, groups = groups_of(histories)
    curves = [
        checkpoint_figures(x, measure) if exact else means_by_episode(x, measure, window)
        for x in groups
    ]
    ax, is_crowded = axes_for(ax, curves=len(curves)), len(curves) > _MOST_CLEAR_BANDS
    limits = limits_of(measure, chain(*groups))
    for label, style, (episodes, values) in zip(labels, line_styles(settings), curves, strict=True):
        mean, low, high = mean_and_band(values, limits)
        (line,) = ax.plot(episodes, mean, linewidth=1.5 if is_crowded else 2, **style)
        line.set_label(as_text(label))
        mark_infinite(ax, line)
        if len(values) > 1:
            alpha = 0.06 if is_crowded else 0.2
            ax.fill_between(episodes, low, high, color=line.get_color(), alpha=alpha, linewidth=0)
    title = _("Greedy policy: mean and 95% band") if exact else _("Mean of runs, with 95% band")
    ax.set_title(title, fontsize="medium")
    _format_episode_axes(ax, measure, ceiling)
    settle(ax, labelled(ax))
    return ax


@in_its_language
def setting(
    study: Any,
    name: str,
    *,
    measure: str | None = None,
    ceiling: float | None = None,
    language: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Plots a sweep's final score against one setting, with a line for each choice of the others.

    Args:
        study: What `sweep` returns.
        name: The setting for the x axis, such as "discount".
        measure: "success", "return", "length" or "value". By default the success or, where the
            env does not tell of any, the return.
        ceiling: A level to mark, such as an evaluation's `best_success`.
        language: "en" or "es".
        ax: Where to draw; by default in a new figure.
    """
    if measure is None:
        has_none = any(x.evaluation and x.evaluation.success is None for x in study.runs)
        measure = "return" if has_none else "success"
    names = {**EXACT_MEASURES, "length": "mean_length"}
    figure_name = names[checks.one_of("measure", measure, names)]
    checks.one_of("name", name, study.runs[0].settings)
    lines: dict[Any, dict[Any, list[float]]] = {}
    for run in (each for each in study.runs if each.evaluation):
        if getattr(run.evaluation, figure_name) is None:
            raise no_success_told()
        others = tuple(each for each in run.settings.items() if each[0] != name)
        score = getattr(run.evaluation, figure_name)
        lines.setdefault(others, {}).setdefault(run.settings[name], []).append(score)
    if not lines:
        raise ValueError(_("no run of this sweep has an evaluation to plot"))
    tried = list(dict.fromkeys(run.settings[name] for run in study.runs))
    is_number = all(isinstance(x, numbers.Real) and not isinstance(x, bool) for x in tried)
    ax, rests = axes_for(ax, curves=len(lines)), [dict(others) for others in lines]
    limits = limits_of(measure, (run.history for run in study.runs if run.history))
    levels = [] if ceiling is None else [ceiling]
    shifts = np.linspace(-0.3, 0.3, len(lines) + 2)[1:-1]  # so that no bar hides another
    for label, style, points, shift in zip(
        short_names(rests), line_styles(rests), lines.values(), shifts, strict=True
    ):
        values = sorted(points) if is_number else list(points)
        means, lows, highs = np.array(
            [mean_and_band(np.array(points[x]), limits) for x in values]
        ).T
        with np.errstate(invalid="ignore"):  # an endless return has no bar
            margins = np.abs([means - lows, highs - means])
        places = values if is_number else [tried.index(each) + shift for each in values]
        style |= {"marker": style.get("marker") or "o", "markevery": None}
        style |= {} if is_number else {"linestyle": ""}
        line = ax.errorbar(places, means, margins, capsize=3, label=as_text(label), **style)[0]
        mark_infinite(ax, line)
        levels += means.tolist()
    if not is_number:
        ax.set_xticks(range(len(tried)), [as_text(x).replace("(", "\n(", 1) for x in tried])
        ax.set_xlim(-0.5, len(tried) - 0.5)
    elif min(tried) > 0 and max(tried) >= 30 * min(tried):
        ax.set_xscale("log")
    ax.set_title(_("After training: mean and 95% interval"), fontsize="medium")
    _label_axes(ax, as_text(name), measure, ceiling)
    fit_axis_to_means(ax, levels, is_share=measure == "success")
    settle(ax, labelled(ax))
    return ax
