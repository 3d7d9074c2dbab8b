"""Tests whether one learning rate, or one that falls, could have made a table's changes."""

from typing import NamedTuple

import numpy as np

from gym_frozenq.inspector.rules.steps import Steps
from gym_frozenq.lake.graph import Indices
from gym_frozenq.lake.transitions import Floats, Mask

# From the strictest test to the loosest. BY_VISITS is one schedule that all entries follow.
# BY_ENTRY asks only that no entry's α rises.
CONSTANT, FALLING, BY_VISITS, BY_ENTRY = range(4)
# The fewest changes that must pass each test. A looser one is passed by chance more easily.
_FEWEST = {CONSTANT: 3, FALLING: 25, BY_VISITS: 60, BY_ENTRY: 60}


class FittedRate(NamedTuple):
    """A learning rate: how it moves, its largest and smallest value, and how often it was seen."""

    pace: int
    highest: float
    lowest: float
    seen: int


def fitted_rate(
    steps: Steps, which: Mask, errors: Floats, change: Floats | None = None
) -> FittedRate | None:
    """Returns the α for which `change = α × errors` in some steps, if there is one.

    A step that changed nothing counts like any other, so its error must be too small to show.
    """
    which = which & np.isfinite(errors)
    change = (steps.change if change is None else change)[which]
    errors, noise = errors[which], steps.noise[which]
    if not (abs(change) <= abs(errors) + 2 * noise).all():
        return None
    tells = abs(errors) > 10 * noise
    rates, slack = change[tells] / errors[tells], 2 * noise[tells] / abs(errors[tells])
    is_sharp = slack < 0.02 * rates
    seen, low, high = int(is_sharp.sum()), rates - slack, rates + slack
    if seen < _FEWEST[CONSTANT] or high.min() <= 0:
        return None
    # An α that has fallen would still change something, so this is an update left out.
    if (high[rates == 0] < 0.02 * rates[rates > 0].min()).any():
        return None
    if low.max() <= high.min():
        rate = float(rates[slack.argmin()])
        return FittedRate(CONSTANT, rate, rate, seen)
    extremes = float(rates[is_sharp].max()), float(rates[is_sharp].min())
    if (low <= np.minimum.accumulate(high)).all():
        return FittedRate(FALLING, *extremes, seen) if seen >= _FEWEST[FALLING] else None
    entries, visits = steps.entry[which][tells], steps.visit[which][tells]
    order = np.argsort(entries, kind="stable")
    is_repeat = np.diff(entries[order]) == 0
    earlier, later = order[:-1][is_repeat], order[1:][is_repeat]
    if is_sharp[later].sum() < _FEWEST[BY_ENTRY] or (low[later] > high[earlier]).any():
        return None
    is_pair = (visits[later] - visits[earlier] == 1) & is_sharp[earlier] & is_sharp[later]
    pace = BY_VISITS if _is_one_schedule(low, high, earlier[is_pair], later[is_pair]) else BY_ENTRY
    return FittedRate(pace, *extremes, seen)


def _is_one_schedule(low: Floats, high: Floats, earlier: Indices, later: Indices) -> bool:
    """Whether the α of one visit decides that of the next, and entries have their αs in common."""
    order = np.argsort(high[earlier])
    earlier, later = earlier[order], later[order]
    # For each pair, the greatest α that came after any α that is surely smaller than its own.
    smaller = np.searchsorted(high[earlier], low[earlier])
    floor = np.maximum.accumulate(np.append(0.0, low[later]))[smaller]
    has_fallen = high[later] < low[earlier]
    is_shared = low[earlier][1:] <= high[earlier][:-1]
    shared = (is_shared & has_fallen[1:] & has_fallen[:-1]).sum()
    return bool(shared >= _FEWEST[BY_VISITS] and (high[later] >= floor).all())
