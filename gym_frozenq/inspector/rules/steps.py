"""Recorded steps as columns, with the states that only the table's changes can tell."""

from copy import copy

import numpy as np
from numpy.typing import NDArray

from gym_frozenq.inspector.rules.recorder import FELL, MOVED, OTHER_END, STAYED, RecordedStep
from gym_frozenq.lake.transitions import Floats, Mask

_ROUNDING = 4e-7  # enough for a table of 32-bit floats


class Steps:
    """One array for each field of `RecordedStep`. What is not known is -1 or NaN.

    Attributes:
        is_told: Whether the observation told its state.
        follows: Whether the step before it was read too, in the same episode.
        allowed: The actions that the env allowed for this step. `next_allowed` is for the next.
        is_learning: Whether the table changed in its episode, which is then no test episode.
        old: The entry that changed, or else the step's own.
        noise: How much of `change` may be rounding.
        is_clear: Whether `change` is far larger than that.
        visit: A number that rises by 1 from one visit of an entry to the very next.
    """

    def __init__(self, steps: list[RecordedStep], actions: int) -> None:
        *columns, here, ahead, written, masks, values = zip(*steps, strict=True)
        self.number, self.episode, self.state, self.action, self.reward = map(np.array, columns[:5])
        self.next_state, self.kind, self.next_action, self.changes = map(np.array, columns[5:9])
        self.row, self.column, new, self.best_anywhere = map(np.array, columns[9:])
        self.here, self.ahead, before = (_rows(x, actions) for x in (here, ahead, written))
        self.values = np.fromiter(values, object)
        is_next = np.diff(self.number, prepend=-1) == 1
        self.follows = is_next & (np.diff(self.episode, prepend=-1) == 0)
        self.next_allowed = _rows(masks, actions) != 0
        self.allowed = np.roll(self.next_allowed, 1, axis=0) | ~self.follows[:, None]
        self.is_told = self.state >= 0
        self._fill_in_states(before)

        index, is_single = np.arange(len(steps)), self.changes == 1
        self.kind[(self.kind == MOVED) & (self.state == self.next_state)] = STAYED
        self.is_ordinary: Mask = self.kind <= STAYED
        self.is_end: Mask = (self.kind >= FELL) & (self.kind <= OTHER_END)
        self.is_learning = np.isin(self.episode, self.episode[self.changes > 0])
        self.old = np.where(is_single, before[index, self.column], self.here[index, self.action])
        self.change = np.where(is_single, new - self.old, 0.0)
        self.best_next: Floats = self.ahead.max(axis=1)
        self.taken_next = np.where(
            self.next_action < 0, np.nan, self.ahead[index, self.next_action]
        )
        sizes = 2 * abs(self.old) + abs(self.change) + abs(self.reward)
        self.noise = _ROUNDING * (sizes + np.nan_to_num(abs(self.best_next))) + 1e-37
        self.is_clear = abs(self.change) > 100 * self.noise
        self.entry = self.state * actions + self.action
        # A step that was not read, or whose state is not known, may have been a visit too.
        stretch = np.cumsum(~is_next | (self.state < 0))
        visited = stretch * (self.entry.max() + actions + 1) + self.entry
        order = np.argsort(visited, kind="stable")
        self.visit = np.empty_like(index)
        self.visit[order] = index + np.cumsum(np.diff(visited[order], prepend=0) != 0)

    def _fill_in_states(self, before: Floats) -> None:
        """The row that changed is the step's state, and the next state of the step before."""
        is_shown = (self.changes == 1) & np.isnan(self.here[:, 0])
        self.state[is_shown], self.here[is_shown] = self.row[is_shown], before[is_shown]
        (last,) = np.nonzero(self.follows[1:] & np.isnan(self.ahead[:-1, 0]))
        self.next_state[last] = self.state[last + 1]
        is_same = (self.state[last] == self.next_state[last])[:, None]
        self.ahead[last] = np.where(is_same, self.here[last], self.here[last + 1])

    def __len__(self) -> int:
        return len(self.number)

    def only(self, which: Mask | NDArray[np.intp] | slice) -> "Steps":
        """Returns some of the steps."""
        part = copy(self)
        vars(part).update({name: column[which] for name, column in vars(self).items()})
        return part


def _rows(rows: tuple[list[float] | None, ...], actions: int) -> Floats:
    """A missing row is NaN. A missing entry of a row is 0, as `Q.get(key, 0)` has it."""
    known = [n for n, row in enumerate(rows) if row is not None and len(row) == actions]
    values = np.array([rows[n] for n in known], float).reshape(-1, actions)
    result = np.full((len(rows), actions), np.nan)
    result[known] = np.where(np.isnan(values), 0.0, values)
    return result
