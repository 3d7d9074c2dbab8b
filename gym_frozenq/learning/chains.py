"""The Markov chain that a policy makes of a lake."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from gym_frozenq.lake.dynamics import Floats
from gym_frozenq.lake.model import Lake
from gym_frozenq.lake.routes import UNREACHED, spread_along

NEGLIGIBLE = 1e-14
_SMALL_CHAIN = 150  # up to this many states, squaring a matrix beats stepping through time


class Chain:
    """The walk that a policy makes, on just the states that it can reach.

    Attributes:
        states: Those states. The other attributes count them from 0 in this order.
        start: The chance of starting in each.
        tails, heads, chances: The moves that do not end the episode, those nearest the start first.
        gains: For one step from each state: the chances of the goal and of a hole, the expected
            reward, and 1.
    """

    def __init__(self, lake: Lake, policy: Floats) -> None:
        self.lake, dynamics = lake, lake.dynamics
        chances = dynamics.prob * policy[..., None]
        goes_on = (chances > 0) & ~dynamics.done
        tails, heads = np.flatnonzero(goes_on) // goes_on[0].size, dynamics.next_state[goes_on]
        depths = spread_along(lake.start > 0, tails, heads)
        reached = depths != UNREACHED
        place, kept = np.cumsum(reached) - 1, np.flatnonzero(reached[tails])
        kept = kept[np.argsort(depths[tails[kept]], kind="stable")]
        self._depths = depths[tails[kept]]
        self.states, self.start = np.flatnonzero(reached), lake.start[reached]
        self.tails, self.heads = place[tails[kept]], place[heads[kept]]
        self.chances = chances[goes_on][kept]
        wins = lake.wins[reached]
        amounts = (wins, dynamics.done[reached] & ~wins, dynamics.reward[reached], 1.0)
        self.gains = np.stack([(chances[reached] * each).sum(axis=(1, 2)) for each in amounts], 1)

    @cached_property
    def trapped(self) -> NDArray[np.bool_]:
        """The states from which the walk never ends."""
        can_end = self.gains[:, :2].sum(axis=1) > 0
        return np.equal(spread_along(can_end, self.heads, self.tails), UNREACHED)

    @cached_property
    def occupancy(self) -> tuple[Floats, Floats]:
        """The expected steps taken from each state, and where the walk is when time is up.

        With no limit, time is up once all the walks that can end have ended.
        """
        size, limit = len(self.states), self.lake.time_limit
        if limit and size <= _SMALL_CHAIN:
            return self._occupancy_by_squaring(limit)
        free = np.ones(size) if limit else 1.0 - self.trapped
        here, spent, steps = self.start, np.zeros(size), 0
        while steps != limit and here @ free > NEGLIGIBLE:
            spent += here
            moves = slice(self._depths.searchsorted(steps, side="right"))  # the rest are too far
            flows = here.take(self.tails[moves]) * self.chances[moves]
            here = np.bincount(self.heads[moves], flows, size).astype(float, copy=False)
            steps += 1
        return spent, here

    def _occupancy_by_squaring(self, limit: int) -> tuple[Floats, Floats]:
        size = len(self.states)
        leap = np.zeros((size, size))
        np.add.at(leap, (self.tails, self.heads), self.chances)
        here, spent, spent_in_leap = self.start, np.zeros(size), np.eye(size)
        while limit:
            if limit % 2:
                here, spent = here @ leap, spent + here @ spent_in_leap
            leap, spent_in_leap, limit = (
                leap @ leap,
                spent_in_leap + leap @ spent_in_leap,
                limit // 2,
            )
        return spent, here
