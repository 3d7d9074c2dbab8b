"""Collects how a script's table changes from one step to the next."""

from collections import deque
from itertools import chain
from typing import NamedTuple

import numpy as np

from gym_frozenq.inspector.extract import Numbers

MOVED, STAYED, FELL, REACHED_GOAL, TIMED_OUT = STEP_KINDS = range(5)

_KEPT = (250, 40, 40, 40, 40)  # of each kind, both from the start of a run and from its end
# How many steps of each kind are read at first, after each look, and after an early change.
_AT_FIRST, _AT_A_LOOK, _AFTER_A_CHANGE = 200, 12, 150
_FEW_CHANGES, _AFTER_ONE_OF_FEW = 30, 1000  # the first changes can be hundreds of steps apart


class ObservedStep(NamedTuple):
    """One step, as the script met it. `kind` is one of `STEP_KINDS`."""

    state: int
    action: int
    reward: float
    next_state: int
    kind: int
    start: int
    number: int


class Change(NamedTuple):
    """A step after which just one entry of the table had changed, and the values before that."""

    step: ObservedStep
    row: int
    column: int
    old: float
    new: float
    next_action: int
    next_row: list[float]
    best_here: float
    best_anywhere: float

    def is_finite(self) -> bool:
        """Whether its values are still far from overflowing."""
        values = self.old, self.new, self.best_here, self.best_anywhere, self.step.reward
        return all(abs(each) < 1e100 for each in (*values, *self.next_row))


class Evidence:
    """A bounded sample of a table's changes: the first and the latest of each kind of step.

    Attributes:
        open: The step whose update has not been seen yet.
        allowance: How many more steps of each kind are to be read.
        bulk_in_episodes: How often several entries changed at once, inside an episode.
        bulk_at_ends: The same, after an episode's last step.
        lost_rewards: How often a reward left an entry at 0.
        ignored_bests: How often an entry stayed 0 after a next action that was not the best.
        missed_futures: How often one stayed 0 after a next action that had a value, while the
            script was still learning.
        is_integer: Whether the table stores integers.
    """

    def __init__(self) -> None:
        self.open: ObservedStep | None = None
        self.allowance = [_AT_FIRST for _ in STEP_KINDS]
        self.bulk_in_episodes = self.bulk_at_ends = self.lost_rewards = self.ignored_bests = 0
        self.missed_futures = self._missed_so_far = 0
        self.is_integer = False
        self._before: Numbers = np.empty(0)
        self._first: list[list[Change]] = [[] for _ in STEP_KINDS]
        self._latest = [deque[Change](maxlen=most) for most in _KEPT]

    def changes(self) -> list[Change]:
        """Returns what was kept, in the order in which it happened."""
        return sorted(chain(*self._first, *self._latest), key=lambda change: change.step.number)

    def renew(self) -> None:
        """Allows a few more steps to be read."""
        self.allowance = [max(left, _AT_A_LOOK) for left in self.allowance]

    def begin(self, step: ObservedStep, table: Numbers) -> None:
        """Notes a step, and the table before the script has learnt from it."""
        self.allowance[step.kind] -= 1
        self.open, self._before = step, table

    def end(self, table: Numbers, next_action: int) -> None:
        """Compares the table, as it is at the next step, with what it was."""
        step, before, self.open = self.open, self._before, None
        if step is None or table.shape != before.shape or step.next_state >= len(table):
            return
        self.is_integer = table.dtype.kind != "f"
        if table.tobytes() == before.tobytes():
            self.lost_rewards += step.reward != 0 and not table.any()
            if step.kind == MOVED and not table[step.state, step.action]:
                row = table[step.next_state].tolist()
                self.ignored_bests += row[next_action] < max(row)
                self._missed_so_far += row[next_action] > 0
            return
        rows, columns = np.nonzero(table != before)
        if len(rows) > 1:
            self.bulk_in_episodes += step.kind < FELL
            self.bulk_at_ends += step.kind >= FELL
        elif len(rows):
            at = int(rows[0]), int(columns[0])
            values = float(before[at]), float(table[at])
            bests = float(max(before[step.state].tolist())), float(before.max())
            next_row = before[step.next_state].tolist()
            self._keep(Change(step, *at, *values, next_action, next_row, *bests))

    def _keep(self, change: Change) -> None:
        kind, self.missed_futures = change.step.kind, self._missed_so_far
        if len(self._first[kind]) < _KEPT[kind]:
            # Early changes are few and far between, and on firm ice there may be no others.
            self._first[kind].append(change)
            is_scarce = (
                len(self._first[MOVED]) < _FEW_CHANGES and len(self._first[kind]) < _FEW_CHANGES
            )
            steps = _AFTER_ONE_OF_FEW if is_scarce else _AFTER_A_CHANGE
            for each in STEP_KINDS:
                if len(self._first[each]) < _KEPT[each]:
                    self.allowance[each] = max(self.allowance[each], steps)
        else:
            self._latest[kind].append(change)
