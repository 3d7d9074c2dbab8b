"""Everything that exact analysis needs to know of a lake."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from gym_frozenq.lake.dynamics import Dynamics, Floats, thresholds
from gym_frozenq.lake.routes import UNREACHED, Indices, spread_along
from gym_frozenq.lake.tiles import Grid, cells_with

GOAL, HOLE, TIMEOUT = "goal", "hole", "timeout"


@dataclass(frozen=True, eq=False)
class Lake:
    """A map with its dynamics, its start distribution and its time limit."""

    desc: Grid
    dynamics: Dynamics
    start: NDArray[np.float64]
    time_limit: int | None

    @cached_property
    def wins(self) -> NDArray[np.bool_]:
        """The outcomes that end on a goal. Any other ending counts as a hole."""
        return self.dynamics.done & cells_with(self.desc, "G")[self.dynamics.next_state]

    def start_choices(self) -> tuple[Indices, Floats]:
        """Returns the states in which an episode can start, and the cut points that pick one."""
        starts = np.flatnonzero(self.start)
        return starts, thresholds(self.start[starts])

    @property
    def endings(self) -> NDArray[np.uint8]:
        """For each outcome: 0 if the episode goes on, 1 for a hole and 2 for the goal."""
        return np.add(self.dynamics.done, self.wins, dtype=np.uint8)

    @cached_property
    def steps_to_goal(self) -> Indices:
        """The fewest steps in which a lucky walker wins from each state, or `UNREACHED`."""
        possible = self.dynamics.prob > 0
        goes_on = possible & ~self.dynamics.done
        origins = np.flatnonzero(goes_on) // goes_on[0].size
        next_to_goal = self.dynamics.expected(self.wins).sum(axis=1) > 0
        steps = spread_along(next_to_goal, self.dynamics.next_state[goes_on], origins)
        return np.where(steps == UNREACHED, UNREACHED, steps + 1)
