"""Keeps a bad start, or one wild curve, from flattening all the rest of a plot."""

from itertools import compress

import numpy as np
from matplotlib.axes import Axes

from gym_frozenq.locales import message

_EARLY = 0.1  # the share of the episodes that may leave the axes
_FLATTENS = 3  # they leave if they would make the axis this many times as long
_WILD = 10  # a curve leaves if it gets this many times as bad as the usual curve does


def keep_readable(ax: Axes, *, is_high_bad: bool) -> None:
    """Shortens the y axis on its bad side if that is needed, and says what was left off."""
    sign = 1 if is_high_bad else -1
    lines = [line for line in ax.lines if np.size(line.get_xdata()) > 2]  # not a level's line
    curves = [np.asarray(line.get_xydata()) for line in lines]
    later = [sign * curve[curve[:, 0] >= _EARLY * curve[-1, 0], 1] for curve in curves]
    # Zero counts, so that a climb from nothing to success always stays in sight.
    worst = np.array([each[np.isfinite(each)].max(initial=0) for each in later])
    if not worst.any():
        return
    is_wild = (worst > _WILD * np.median(worst)) & (np.median(worst) > 0)
    everything = sign * np.concatenate([np.asarray(line.get_ydata()) for line in ax.lines])
    best = everything[np.isfinite(everything)].min(initial=0)
    span = worst[~is_wild].max() - best
    if max(sign * ax.dataLim.intervaly) - best <= _FLATTENS * span:
        return
    ax.set_ylim(*sorted(sign * (best + share * span) for share in (-0.05, 1.25)))
    if any((sign * curve[0, 1] > best + 1.25 * span) for curve in curves):
        ax.set_xlabel(message("plot.early"))
    for line in compress(lines, is_wild):
        line.set_label(message("plot.off_scale", line.get_label()))
