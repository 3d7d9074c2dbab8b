"""Records bursts of a learner's steps, each with what it did to the table."""

import math
from collections.abc import Callable
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

Table = NDArray[Any]  # rows × actions, with NaN for an entry that does not exist yet

# The kinds of step. An env with no goals and holes has OTHER_END. CUT is a script's own limit.
MOVED, STAYED, FELL, REACHED_GOAL, OTHER_END, TIMED_OUT, CUT = range(7)
_ENDINGS = {False: FELL, True: REACHED_GOAL, None: OTHER_END}

_FIRST_BURST, _BURST, _SHORTEST_PAUSE = 300, 60, 240
# Early changes say the most, and on firm ice there may be no others. So each extends its burst.
_EARLY_CHANGES, _AFTER_A_CHANGE, _EARLY_STEPS = 600, 400, 6000
_FIRST_ENDS, _ENDS_PER_BURST = 40, 2  # of each kind, read outside bursts
_FREE_SECONDS, _SHARE_OF_TIME = 0.15, 0.04  # for reading a large or slow table
_LARGE, _MOST_VALUES = 10_000, 300_000  # entries

# The first seven fields of a `RecordedStep`, and its mask. A plain tuple is quicker to make.
_OpenStep = tuple[int, int, int, int, float, int, int, list[bool] | None]


class RecordedStep(NamedTuple):
    """One step, and the table before the script learnt from it.

    A state, row, column or action that is not known is -1, and such a list is None.

    Attributes:
        changes: How many entries changed. `row`, `column` and `new` are set if that is 1.
        here: The row of `state`.
        ahead: The row of `next_state`.
        written: The row that changed.
        mask: The actions that the env allows in `next_state`.
        values: Each row's maximum, on some last steps whose `next_state` is not known.
    """

    number: int
    episode: int
    state: int
    action: int
    reward: float
    next_state: int
    kind: int
    next_action: int
    changes: int
    row: int
    column: int
    new: float
    best_anywhere: float
    here: list[float] | None
    ahead: list[float] | None
    written: list[float] | None
    mask: list[bool] | None
    values: Table | None


class Recorder:
    """Is told of every reset, of every step that ends an episode, and of each step that is due.

    Args:
        read_table: Returns the table as rows by actions, or None. Rows keep their numbers.

    Attributes:
        due: The number of the next step that it wants.
        same_seeds: How many resets had the seed of the reset before.
        ends: How many episodes terminated.
        overruns: How many of those went on without a reset.
        steps_after_end: How many steps they then took.
        ends_after_end: How many of those steps terminated again.
    """

    def __init__(self, read_table: Callable[[], Table | None]) -> None:
        self.due = 0
        self.steps: list[RecordedStep] = []
        self.episodes = self.same_seeds = self.ends = self.overruns = 0
        self.steps_after_end = self.ends_after_end = 0
        self.seed: int | None = None
        self.ignores_truncation = False
        self._read_table = read_table
        self._before: Table = np.empty((0, 0))
        self._values_left = _MOST_VALUES
        self._best: float | None = None
        self._open: _OpenStep | None = None
        self._burst_end = self._next_burst = self._changes = self._extra_steps = 0
        self._number = self._since_end = 0
        self._was_truncated = False
        self._ends_wanted = dict.fromkeys((*_ENDINGS.values(), TIMED_OUT), _FIRST_ENDS)
        self._started, self._spent, self._cost = perf_counter(), 0.0, math.inf

    @property
    def actions(self) -> int:
        """How many columns the table has."""
        return int(self._before.shape[1])

    @property
    def is_integer(self) -> bool:
        """Whether the table stores integers."""
        return self._before.dtype.kind != "f"

    def reset(self, seed: int | None) -> None:
        """Takes note of a new episode."""
        self.episodes += 1
        self.same_seeds += seed is not None and seed == self.seed
        self.seed, self._since_end, self._was_truncated = seed, 0, False
        self.due = 0 if self._open or self._number < self._burst_end else self._next_burst

    def step(
        self,
        number: int,
        state: int | None,
        action: int,
        reward: float,
        next_state: int | None,
        terminated: bool,
        truncated: bool,
        mask: ArrayLike | None = None,
        is_goal: bool | None = None,
    ) -> None:
        """Takes note of a step that the script has not yet learnt from.

        The states are row numbers, or None where the observation does not tell them.
        """
        self.ignores_truncation |= self._was_truncated and not self._since_end
        self._number, self._was_truncated = number, bool(truncated)
        is_overrun = self._since_end > 0
        if is_overrun or terminated:
            self.ends += not is_overrun
            self.overruns += self._since_end == 1
            self.steps_after_end += is_overrun
            self.ends_after_end += is_overrun and bool(terminated)
            self._since_end += 1
        kind = _ENDINGS[is_goal] if terminated else TIMED_OUT if truncated else MOVED
        is_wanted = self._wants(number, kind)
        has_table = (is_wanted or self._open) and self._read(number, int(action))
        if has_table and (is_wanted or number < self._burst_end) and not is_overrun:
            self._open = (
                number,
                self.episodes,
                -1 if state is None else int(state),
                int(action),
                float(reward),
                -1 if next_state is None else int(next_state),
                kind,
                None if mask is None else np.asarray(mask).tolist(),
            )
        # After an end, the next step is wanted only if no reset comes first.
        is_due = self._open or terminated or truncated or number < self._burst_end
        self.due = 0 if is_due else self._next_burst

    def close_step(self) -> None:
        """Reads the latest step's update now, since the next step may be another loop's."""
        if self._open:
            self._read(self._open[0] + 1, -1)

    def _wants(self, number: int, kind: int) -> bool:
        if number < self._burst_end:
            self._next_burst = self._burst_end + max(_SHORTEST_PAUSE, number // 12)
            if self._overdraft() < _FREE_SECONDS:
                return True
            self._burst_end = number
        elif number >= self._next_burst:
            self._next_burst, self._cost = number + max(_SHORTEST_PAUSE, number // 12), math.inf
            if self._overdraft() < 0:
                self._burst_end = number + (_BURST if self.steps else _FIRST_BURST)
                for each, left in self._ends_wanted.items():
                    self._ends_wanted[each] = max(left, _ENDS_PER_BURST)
                return True
        elif self._ends_wanted.get(kind) and self._overdraft() < 0:
            self._ends_wanted[kind] -= 1
            return True
        return False

    def _overdraft(self) -> float:
        return self._spent - _FREE_SECONDS - _SHARE_OF_TIME * (perf_counter() - self._started)

    def _read(self, number: int, action: int) -> bool:
        """Brings our copy of the table up to date. Returns whether there is a table."""
        started = perf_counter()
        table, step, self._open = self._read_table(), self._open, None
        if table is None:
            self._burst_end = 0
            return False
        before = self._before
        is_same = table.shape[1] == before.shape[1] and table.dtype == before.dtype
        if step and step[0] == number - 1 and is_same and len(table) >= len(before):
            self._close(step, table, action)
        else:
            self._before, self._best = table.copy(), None
        # A read that took far longer than the burst's quickest was held up by a busy machine.
        seconds = perf_counter() - started
        self._cost = min(self._cost, seconds)
        self._spent += min(seconds, 5 * self._cost)
        return True

    def _close(self, step: _OpenStep, table: Table, next_action: int) -> None:
        number, episode, state, action, reward, next_state, kind, mask = step
        changed, is_new = self._changed_entries(table, state, action)
        before = self._before
        if episode != self.episodes or next_action < 0:
            kind, next_action = kind or CUT, -1
        elif kind == TIMED_OUT:
            kind = MOVED  # the script went on
        here = before[state].tolist() if 0 <= state < len(before) and not is_new else None
        ahead = before[next_state].tolist() if 0 <= next_state < len(before) else None
        if self._best is None:
            self._best = before.item(before.argmax()) if 0 < before.size <= _LARGE else math.nan
        row, column, new, best, written = -1, -1, math.nan, self._best, None
        values = None
        if len(changed) == 1:
            if ahead is None and kind in _ENDINGS.values() and self._values_left > 0:
                values = np.fmax.reduce(before, axis=1)
                self._values_left -= len(values)
            row, column = divmod(int(changed[0]), before.shape[1])
            new, written = table.item(row, column), before[row].tolist()
            before[row, column] = new
        elif len(changed):
            before[:] = table
        if len(changed):
            self._changes, self._best = self._changes + 1, None
            end = max(self._burst_end, number + _AFTER_A_CHANGE)
            if self._changes < _EARLY_CHANGES and self._extra_steps < _EARLY_STEPS:
                self._extra_steps += end - max(self._burst_end, number)
                self._burst_end = end
        taken = number, episode, state, action, reward, next_state, kind, next_action
        change = len(changed), row, column, new, best
        self.steps.append(RecordedStep._make((*taken, *change, here, ahead, written, mask, values)))

    def _changed_entries(self, table: Table, state: int, action: int) -> tuple[Table, bool]:
        """Returns the flat indices that changed, and whether the step's own entry is new.

        An entry that has just come to exist is taken to have had its value before.
        """
        rows = len(self._before)
        is_new = state >= rows
        if len(table) > rows:
            self._before = np.concatenate([self._before, table[rows:]])
        before = self._before
        changed = (table != before).ravel().nonzero()[0]
        if len(changed) > 1 or (len(changed) and math.isnan(before.item(changed[0]))):
            missing = np.isnan(before)
            is_new = is_new or (state >= 0 and bool(missing[state, action]))
            before[missing] = table[missing]
            changed = changed[~missing.ravel()[changed]]
        return changed, is_new
