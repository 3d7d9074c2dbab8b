"""Counts and logs the episodes of one env. This runs in every step, so it does little."""

import sys
import time
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from gym_frozenq.adapters import gym_internals
from gym_frozenq.adapters.env_info import OutcomeNamer
from gym_frozenq.formats.monitor import MonitorWriter
from gym_frozenq.inspector.callers import place_of_reset, stepped_stack
from gym_frozenq.inspector.copies import Copies
from gym_frozenq.inspector.table_tracker import TableTracker
from gym_frozenq.lake.outcomes import TIMEOUT
from gym_frozenq.wrappers.episodes import EpisodeCounter, EpisodeRow

if TYPE_CHECKING:
    from gym_frozenq.inspector.observer import Observer

_ROWS_WAIT_SECONDS = 0.1
_MOST_PLACES = 200


class Watch(EpisodeCounter):
    """What is kept of every env, however many a script makes.

    Attributes:
        tracker: The costly rest, which only some envs keep.
        number: Its place among the envs that were stepped, from 1.
        episodes: How many episodes have had a step.
        is_attentive: Whether the study wants the next step.
        due: The step at which it wants to look around in any case.
        timer: The `TimeLimit` through which the script steps, if any.
        failure: What went wrong in our own code, if anything did.
    """

    def __init__(self, observer: "Observer", base: gym_internals.Env) -> None:
        super().__init__()
        self.observer, self.env_id = observer, type(base).__name__
        self.tracker: TableTracker | None = TableTracker(self, base)
        self.number: int | None = None
        self.episodes = self.steps = self.due = self.near_limit = 0
        self.is_attentive = True
        self.state: Any = None
        self.timer: Any = None
        self.copies: Copies | None = None
        self.failure: str | None = None
        self.found: str | None = None
        self._rows: list[EpisodeRow] = []
        self._log: MonitorWriter | None = None
        self._flush_at = 0.0
        self._places: set[object] = set()
        self._outcomes: dict[Any, str] = {}
        self._desc: Any = None

    def stepped(self, base: Any, origin: Any, action: Any, result: Any) -> None:
        """Takes note of a step. Nothing that goes wrong here may reach the script."""
        try:
            self.state, reward, terminated, truncated, info = result
            if not self.length:
                self._begin(base)
            self.steps += 1
            self.length += 1
            self.total += reward
            if self.length >= self.near_limit and self.timer is not None and not truncated:
                truncated = gym_internals.steps_left(self.timer) <= 1
            outcome = None
            if (terminated or truncated) and not self.is_over:
                outcome = self._outcome(base, terminated, info)
                self.end(outcome, info)
            if (self.is_attentive or outcome or self.steps >= self.due) and self.tracker:
                self.tracker.step(origin, action, result, truncated, outcome)
        except Exception as error:
            self.fail(error)

    def stepped_together(self, envs: Any, result: Any) -> None:
        """Takes note of a step of the vector env whose lake this watches."""
        try:
            self.copies = self.copies or Copies(self, envs)
            self.copies.stepped(envs, result)
        except Exception as error:
            self.fail(error)

    def _begin(self, base: Any) -> None:
        if self.steps == 0:
            self.timer = gym_internals.timer_of(stepped_stack(base))
            self.observer.note_first_step(self, base)
        # Only near its limit is the timer asked. A script may change that between episodes.
        self.near_limit = gym_internals.steps_left(self.timer) if self.timer else 0
        self.episodes += 1

    def _outcome(self, base: Any, terminated: bool, info: Any) -> str:
        if not terminated:
            return TIMEOUT
        desc, state = getattr(base, "desc", None), getattr(base, "s", self.state)
        if desc is not self._desc or "is_success" in info:
            self._desc, self._outcomes = desc, {}
        if state not in self._outcomes:  # an `OutcomeNamer` would keep the env alive
            self._outcomes[state] = OutcomeNamer(base).name_in(state, terminated, info)
        return self._outcomes[state]

    def was_reset(self, base: Any, result: Any) -> None:
        """Takes note of a new episode."""
        try:
            self.start()
            self.state = result[0] if type(result) is tuple else result
            if self.tracker:
                place = place_of_reset(sys._getframe(2))
                if place not in self._places and len(self._places) < _MOST_PLACES:
                    self._places.add(place)  # other code may hold another table
                    self.tracker.look_soon()
                self.tracker.reset()
        except Exception as error:
            self.fail(error)

    def abandon(self) -> None:
        """Gives a row to an episode that the script has cut short."""
        super().abandon()
        if self.copies:
            self.copies.abandon()

    def record(self, row: EpisodeRow, info: Mapping[str, Any]) -> None:
        """Logs an episode."""
        self.add_rows([row])

    def add_rows(self, rows: list[EpisodeRow]) -> None:
        """Logs some episodes, at once or within a moment."""
        self._rows += rows
        if self.observer.options.is_prompt or time.monotonic() > self._flush_at:
            self.flush()

    def flush(self) -> None:
        """Writes the rows that are waiting."""
        self._flush_at = time.monotonic() + _ROWS_WAIT_SECONDS
        if self._rows and self.number:
            with self.observer.writing():
                self._log = self._log or self.observer.folder.log_of(self.number, self.env_id)
                if self._log:
                    self._log.write(self._rows)
        self._rows = []  # only now, so that Ctrl-C loses none

    def closed(self) -> None:
        """Takes note that the script has closed the env, which it may still use again."""
        try:
            self.abandon()
            self.flush()
            if self.tracker:
                self.tracker.closed()
        except Exception as error:
            self.fail(error)

    def retire(self) -> None:
        """Lets go of the env and the table. Episodes are still counted and logged."""
        if self.tracker and self.steps:
            self.found = self.tracker.finder_name()
        self.tracker = None
        self.flush()

    def fail(self, error: Exception) -> None:
        """Stops studying the env, and keeps the cause for the report."""
        self.failure = self.failure or f"{type(error).__name__}: {error}"
        self.tracker = None
