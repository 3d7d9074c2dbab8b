"""Keeps wide bands, a bad start or one extreme curve from flattening the rest of a plot."""

from itertools import compress
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from gym_frozenq.lake.dynamics import Floats
from gym_frozenq.locales import _
from gym_frozenq.rendering.numerals import figure

_EARLY = 0.1  # the share of the episodes that may leave the axes
_FLATTENS = 3  # they leave if they would make the axis this many times as long
_OUTLIER = 10  # a curve leaves if it gets this many times as bad as the usual curve does


def _finite(values: Any) -> Floats:
    numbers = np.asarray(values, float)
    return np.extract(np.isfinite(numbers), numbers)


def _set_limits(ax: Axes, low: float, high: float) -> None:
    if ax.get_autoscaley_on():  # limits that the user has set stay
        ax.set_ylim(low, high, auto=None)


def fit_axis_to_means(ax: Axes, means: Any, *, is_share: bool) -> None:
    """Fits the y axis to the means. With few runs, the confidence bands can be huge."""
    levels = _finite(means)
    if not levels.size:
        return
    room = max(np.ptp(levels), abs(levels).max() / 2) / 2 or 1
    low, high = levels.min() - room, levels.max() + room
    low, high = (max(low, -0.04), min(high, 1.04)) if is_share else (low, high)
    bottom, top = ax.get_ylim()
    _set_limits(ax, max(low, bottom), min(high, top))


def mark_infinite(ax: Axes, line: Line2D) -> None:
    """Writes ∞ at the edge where a curve is infinite, as for a policy that never ends."""
    points = np.asarray(line.get_xydata())
    endless, earlier = points[np.isinf(points[:, 1])], len({x.get_color() for x in ax.texts})
    for x, y in endless[:: max(1, len(endless) // 12)].tolist():
        height = 0.95 - 0.04 * earlier if y > 0 else 0.02 + 0.04 * earlier
        frame = ax.get_xaxis_transform()
        ax.text(x, height, figure(y), color=line.get_color(), ha="center", transform=frame)
    ax.update_datalim(np.c_[points[:, 0], np.zeros(len(points))], updatey=False)


def clip_outliers(ax: Axes, *, is_high_bad: bool) -> None:
    """Shortens the y axis on its bad side if that is needed, and says what was left off."""
    sign = 1 if is_high_bad else -1
    lines = [line for line in ax.lines if np.size(line.get_xdata()) > 2]  # not a level's line
    curves = [np.asarray(line.get_xydata()) * (1, sign) for line in lines]
    later = [curve[curve[:, 0] >= _EARLY * curve[-1, 0], 1] for curve in curves]
    # Zero counts, so that a climb from nothing to success always stays in sight.
    worst = np.array([_finite(each).max(initial=0) for each in later])
    if not worst.any() or not ax.get_autoscaley_on():
        return
    is_outlier = (worst > _OUTLIER * np.median(worst)) & (np.median(worst) > 0)
    everything = sign * _finite(np.concatenate([np.asarray(x.get_ydata()) for x in ax.lines]))
    best = everything.min(initial=0)
    span = worst[~is_outlier].max() - best
    if everything.max() - best <= _FLATTENS * span:
        return
    _set_limits(ax, *sorted(sign * (best + share * span) for share in (-0.05, 1.25)))
    if any(curve[0, 1] > best + 1.25 * span for curve in curves):
        ax.set_xlabel(_("Episode (the first ones are off the scale)"))
    for line in compress(lines, is_outlier):
        line.set_label(_("{label} (off the scale)", label=line.get_label()))
