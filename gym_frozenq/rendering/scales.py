"""Which colour a value gets, and how that stays the same from one frame to the next."""

import math
import reprlib
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gym_frozenq import checks
from gym_frozenq.locales import _
from gym_frozenq.rendering import colours
from gym_frozenq.rendering.views import CHANCE, COUNT, ERROR, VALUE, Marks

_HUGE = 1e9  # such values are left off a scale, lest they wash out the rest
_SLACK = 0.05  # values may pass a scale's end by this share of it before the scale widens
_FEWEST_VISITS = 100


class Scale(NamedTuple):
    """A range of values. `clips_low` and `clips_high` say that some values lie beyond its ends."""

    low: float
    high: float
    is_log: bool = False
    is_error: bool = False
    clips_low: bool = False
    clips_high: bool = False

    @property
    def diverges(self) -> bool:
        """Whether zero has the neutral colour, with orange below it and blue above."""
        return self.is_error or self.low < 0 < self.high

    @property
    def palette(self) -> NDArray[np.uint8]:
        """The colour of each code."""
        return colours.DIVERGING if self.diverges else colours.SEQUENTIAL

    @property
    def size(self) -> float:
        """How far its further end is from zero."""
        return max(abs(self.low), abs(self.high))

    def codes(self, values: NDArray[Any]) -> NDArray[np.uint8]:
        """Returns each value's place in the palette."""
        kept = np.fmin(np.fmax(values, self.low), self.high)
        if self.is_log:
            share = (np.log(kept) - math.log(self.low)) / (math.log(self.high) - math.log(self.low))
        elif self.diverges:
            below, above = colours.NEUTRAL, colours.LEVELS - 1 - colours.NEUTRAL
            steps = kept / np.where(kept < 0, (-self.low or 1) / below, (self.high or 1) / above)
            share = (colours.NEUTRAL + steps) / (colours.LEVELS - 1)
        else:
            share = (kept - self.low) / (self.high - self.low)
        codes: NDArray[np.uint8] = (share * (colours.LEVELS - 1) + 0.5).astype(np.uint8)
        if not np.isfinite(values).all():
            codes[np.isnan(values)] = colours.NOT_A_NUMBER
            codes[values == np.inf] = colours.PLUS_INFINITY
            codes[values == -np.inf] = colours.MINUS_INFINITY
        return codes


def checked_scale(ends: Any) -> tuple[float, float] | None:
    """Returns a user's `scale=` as two floats."""
    if ends is None:
        return None
    with suppress(TypeError, ValueError):
        low, high = (checks.number("scale", end) for end in ends)
        if low < high:
            return low, high
    raise ValueError(
        _(
            "scale must be two numbers, the lower one first, such as (0, 1), and not {ends}",
            ends=reprlib.repr(ends),
        )
    )


class Scales:
    """Keeps a scale for each kind of number, so that a colour goes on meaning the same.

    A scale starts from the values that the env lets us expect. It never narrows.
    """

    def __init__(self) -> None:
        self._kept: dict[str, Scale] = {}

    def widen(self, marks: Marks, *, may_change_kind: bool = True) -> None:
        """Makes room for a picture's values, and chooses between a plain and a log scale."""
        scale = _widened(self._kept.get(marks.measure) or _expected(marks), marks)
        self._kept[marks.measure] = _log_or_not(scale, marks) if may_change_kind else scale

    def share(self, panels: Sequence[Sequence[Marks]]) -> None:
        """Makes room for several series of pictures, which are then drawn with one scale."""
        for series in panels:
            self.widen(series[-1], may_change_kind=not self.knows(series[-1]))
            for number, marks in enumerate(series):
                # The wild values of a first round would leave no shades for the later ones.
                if marks.measure != VALUE or 2 * number >= len(series):
                    self.widen(marks, may_change_kind=False)
        for marks in (marks for series in panels for marks in series):
            self.of(marks)  # notes which ends are passed, so that the legend is the same throughout

    def knows(self, marks: Marks) -> bool:
        """Whether there is a scale for such numbers yet."""
        return marks.measure in self._kept

    def of(self, marks: Marks) -> Scale:
        """Returns the scale for a picture."""
        if not self.knows(marks):
            self.widen(marks)
        scale = kept = self._kept[marks.measure]
        if marks.fixed:
            low, high = marks.fixed
            scale = scale._replace(low=low, high=high, is_log=False)
            if scale.is_error:
                scale = scale._replace(low=min(low, 0.0), high=max(high, 0.0))
        elif scale.low == scale.high:
            return scale._replace(low=-float(scale.is_error), high=1.0)
        least, most = marks.extent
        margin = (scale.high - scale.low) / colours.LEVELS  # less would not change the colour
        below = scale.clips_low or (least < scale.low - margin and marks.measure != COUNT)
        above = scale.clips_high or most > scale.high + margin
        self._kept[marks.measure] = kept._replace(clips_low=below, clips_high=above)
        return scale._replace(clips_low=below, clips_high=above)


def _expected(marks: Marks) -> Scale:
    low, high = marks.expected
    if marks.measure == COUNT:
        return Scale(1, _FEWEST_VISITS, is_log=True)
    if marks.measure == ERROR:  # smaller errors are rounding, and no reason for strong colours
        least = _round_up(max(-low, high) / 100)
        return Scale(-least, least, is_error=True)
    if marks.measure == CHANCE:
        return Scale(0, 1)
    return _reaching(Scale(0, 0), low, high) if marks.measure == VALUE else Scale(0, 0)


def _widened(scale: Scale, marks: Marks) -> Scale:
    values, (least, most) = marks.values, marks.extent
    if not -_HUGE < least <= most < _HUGE:
        ordinary = np.where(abs(values) < max(_HUGE, 10 * scale.size), values, 0)
        values = ordinary if ordinary.any() else np.where(np.isfinite(values), values, 0)
        least, most = float(values.min()), float(values.max())
    if marks.measure == COUNT:
        high = 10.0 ** math.ceil(math.log10(max(most, scale.high)))
        return scale if high == scale.high else Scale(1, high, is_log=True)
    if marks.measure == ERROR:
        least, most = min(least, -most), max(most, -least)
    if marks.measure == VALUE and least < 0:
        # A cliff's −100 would leave no shades for the differences that decide the policy.
        reach = max(1.5 * float(abs(values.max(axis=1)).max()), scale.size)
        least = max(least, -reach) if reach else least
    return _reaching(scale, least, most)


def _reaching(scale: Scale, least: float, most: float) -> Scale:
    low, high, slack = 0.0 if scale.is_log else scale.low, scale.high, _SLACK * scale.size
    if low - slack <= least and most <= high + slack:
        return scale
    low = -_round_up(-least) if least < low - slack else low
    high = _round_up(most) if most > high + slack else high
    if low < 0 < high:  # or else a tiny loss would look as strong as the goal's reward
        low, high = min(low, -_round_up(high / 5)), max(high, _round_up(-low / 5))
    return Scale(low, high, is_error=scale.is_error)


def _log_or_not(scale: Scale, marks: Marks) -> Scale:
    """Goes logarithmic where cells have no numbers, and most would look like zero."""
    if not marks.may_log or scale.low < 0 or marks.measure in (COUNT, ERROR, CHANCE):
        return scale
    positive = marks.values[(marks.values > 0) & (marks.values < np.inf)]
    if 4 * positive.size < marks.values.size:
        return scale
    smallest, median = np.quantile(positive, [0.02, 0.5])
    # Two thresholds, so that values near one do not make the scale switch back and forth.
    if scale.is_log:
        return Scale(0, scale.high) if median > scale.high / 5 else scale
    low = 10.0 ** max(math.floor(math.log10(smallest)), -300)
    is_faint = median < scale.high / 50 and low < scale.high
    return Scale(low, scale.high, is_log=True, clips_low=True) if is_faint else scale


def _round_up(size: float) -> float:
    if size < 1e-300 or size > 1e307:
        return size
    unit = 10.0 ** math.floor(math.log10(size))
    steps = (1, 1.5, 2, 3, 5, 10, 15)
    return next(step * unit for step in steps if step * unit * (1 + _SLACK) >= size)
