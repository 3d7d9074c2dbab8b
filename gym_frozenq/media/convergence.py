"""Curves of planning: how fast its rounds settle."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from gym_frozenq import checks
from gym_frozenq.lake.dynamics import Floats
from gym_frozenq.locales import N_, _, in_its_language
from gym_frozenq.media.legends import as_text, labelled, line_styles
from gym_frozenq.media.placement import settle
from gym_frozenq.media.plot_style import PLOT_BLUE, PLOT_GREY, PLOT_ORANGE, axes_for

_MOST_MARKED = 30
_ACROSS = {"round": N_("Round"), "seconds": N_("Seconds")}
_MEASURES = {"change": N_("Largest change"), "distance": N_("Distance from the optimum")}
_COLOURS = {"change": PLOT_BLUE, "distance": PLOT_ORANGE}


@in_its_language
def convergence(
    rounds: Iterable[Any] | Mapping[Any, Iterable[Any]],
    *,
    measure: str | None = None,
    across: str = "round",
    language: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Plots each round's largest change and distance from the optimum, and the actions changed.

    Args:
        rounds: What `value_iteration`, `policy_iteration` or `policy_evaluation` yields. A dict
            from labels to these gives one curve for each.
        measure: "change" or "distance", to plot only that. For a dict, it is "change" by default.
        across: The x axis: "round", or "seconds" for the time that planning has taken.
        language: "en" or "es".
        ax: Where to draw; by default in a new figure.
    """
    checks.one_of("across", across, _ACROSS)
    if measure is None and not isinstance(rounds, Mapping):
        places, *curves, actions = _columns(rounds, across, *_MEASURES, "actions_changed")
        ax = axes_for(ax)
        for name, values in zip(_MEASURES, curves, strict=True):
            _curve(ax, places, values, _(_MEASURES[name]), color=_COLOURS[name])
        counts, label = ax.twinx(), _("Actions changed")
        entries = [(counts.vlines(places, 0, actions, PLOT_GREY, linewidth=4, label=label), label)]
        counts.set_ylabel(label, fontsize="small")
        counts.set_ylim(0, 3 * max(actions.max(), 1))
        counts.yaxis.set_major_locator(MaxNLocator("auto", integer=True))
    else:
        measure = checks.one_of("measure", measure or "change", _MEASURES)
        named = rounds if isinstance(rounds, Mapping) else {"": rounds}
        series = [_columns(each, across, measure) for each in named.values() or [[]]]
        ax, entries = axes_for(ax, curves=len(series)), []
        styles = line_styles([{"": str(number)} for number in range(len(series))])
        for name, columns, style in zip(named, series, styles, strict=True):
            _curve(ax, columns[0], columns[1], as_text(name), **style)
        ax.set_ylabel(_(_MEASURES[measure]))
        ax.spines[["top", "right"]].set_visible(False)
    _use_a_log_scale(ax)
    ax.set_xlabel(_(_ACROSS[across]))
    ax.xaxis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5], integer=across == "round"))
    settle(ax, [*labelled(ax), *entries])
    return ax


def _columns(rounds: Iterable[Any], across: str, *names: str) -> Floats:
    """Returns each round's place on the x axis, and then its attributes of these names."""
    first = "number" if across == "round" else "seconds"
    try:
        rows = [[getattr(each, name) for name in (first, *names)] for each in rounds]
    except (AttributeError, TypeError):
        raise ValueError(
            _("this plot needs rounds of planning, such as value_iteration(env) yields")
        ) from None
    if not rows:
        raise ValueError(_("there are no rounds; an iterator can be read once, so make it a list"))
    columns = np.array(rows, float).T
    columns[0] = columns[0].cumsum() if across == "seconds" else columns[0]
    return columns


def _curve(ax: Axes, places: Floats, values: Floats, label: str, **style: Any) -> None:
    dots: dict[str, Any] = {"marker": "o", "markersize": 4, "markevery": None}
    (line,) = ax.plot(places, values, **style | (dots if len(values) <= _MOST_MARKED else {}))
    line.set_label(label)


def _use_a_log_scale(ax: Axes) -> None:
    """It has a straight piece at the bottom, on which zero has a place."""
    sizes = np.concatenate([np.asarray(line.get_ydata()) for line in ax.lines])
    sizes = sizes[np.isfinite(sizes) & (sizes > 0)]
    most = sizes.max(initial=0) or 1
    low, high = (
        int(np.floor(np.log10(x))) for x in (max(sizes.min(initial=most), 1e-12 * most), most)
    )
    step = 1 + (high - low) // 4  # decades from one tick to the next, and from the last to zero
    ticks = [10.0**power for power in range(high, low - step, -step)]
    ax.set_yscale("symlog", linthresh=ticks[-1], linscale=0.9 * step)
    ax.set(ylim=(0, 2 * most), yticks=[0, *ticks])
