"""The changes of a table as columns, and the test of whether one α could have made them."""

from typing import NamedTuple

import numpy as np

from gym_frozenq.inspector.evidence import Change
from gym_frozenq.lake.dynamics import Floats
from gym_frozenq.lake.transitions import Mask

CONSTANT, FALLING, BY_VISITS = range(3)  # from the strictest test to the loosest
# The fewest changes that must pass each test. A looser one is passed by chance more easily.
_FEWEST = {CONSTANT: 3, FALLING: 25, BY_VISITS: 60}
_ROUNDING = 4e-7  # enough for a table of 32-bit floats


class FittedRate(NamedTuple):
    """A learning rate: how it moves, its largest and smallest value, and how often it was seen."""

    pace: int
    highest: float
    lowest: float
    count: int  # type: ignore[assignment]


class Changes:
    """One array for each part of some changes.

    Attributes:
        noise: How much of each change may be rounding.
        is_clear: Whether a change is far larger than that.
    """

    def __init__(self, changes: list[Change]) -> None:
        steps, *columns = zip(*changes, strict=True)
        (
            self.state,
            self.action,
            self.reward,
            self.next_state,
            self.kind,
            self.start,
            self.number,
        ) = map(np.array, zip(*steps, strict=True))
        self.row, self.column, self.old, new, next_action, next_rows, *bests = map(
            np.array, columns
        )
        self.next_rows, (self.best_here, self.best_anywhere) = next_rows.astype(float), bests
        self.best_next = self.next_rows.max(axis=1)
        self.taken_next = self.next_rows[np.arange(len(changes)), next_action]
        self.change = new - self.old
        sizes = abs(self.old) + abs(new) + abs(self.reward) + abs(self.next_rows).max(axis=1)
        self.noise = _ROUNDING * sizes + 1e-37
        self.is_clear = abs(self.change) > 100 * self.noise
        self._entry = self.row * self.next_rows.shape[1] + self.column

    def rate(self, which: Mask, errors: Floats, change: Floats | None = None) -> FittedRate | None:
        """Returns the α for which `change = α × errors` in some changes, if there is one."""
        change = (self.change if change is None else change)[which]
        errors, noise = errors[which], self.noise[which]
        if not (abs(change) <= abs(errors) + 2 * noise).all():
            return None
        tells = abs(errors) > 10 * noise
        rates, slack = change[tells] / errors[tells], 2 * noise[tells] / abs(errors[tells])
        is_sharp = slack < 0.02 * rates
        count, low, high = int(is_sharp.sum()), rates - slack, rates + slack
        if count < _FEWEST[CONSTANT] or high.min() <= 0:
            return None
        if low.max() <= high.min():
            rate = float(rates[slack.argmin()])
            return FittedRate(CONSTANT, rate, rate, count)
        extremes = float(rates[is_sharp].max()), float(rates[is_sharp].min())
        if (low <= np.minimum.accumulate(high)).all():
            return FittedRate(FALLING, *extremes, count) if count >= _FEWEST[FALLING] else None
        entries = self._entry[which][tells]
        order = np.argsort(entries, kind="stable")
        is_repeat = np.diff(entries[order]) == 0
        has_fallen = (low[order][1:] <= high[order][:-1])[is_repeat]
        is_enough = (is_repeat & is_sharp[order][1:]).sum() >= _FEWEST[BY_VISITS]
        return FittedRate(BY_VISITS, *extremes, count) if is_enough and has_fallen.all() else None
