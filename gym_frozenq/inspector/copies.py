"""Observes one of our vector envs, whose copies share one lake and never call its `step`."""

from typing import TYPE_CHECKING, Any

import numpy as np

from gym_frozenq.adapters.gym_wrappers import with_time_limit
from gym_frozenq.lake.outcomes import ABANDONED, GOAL, HOLE, TIMEOUT

if TYPE_CHECKING:
    from gym_frozenq.inspector.watch import Watch


class Copies:
    """Counts and logs the episodes of all copies, as those of one env."""

    def __init__(self, watch: "Watch", envs: Any) -> None:
        self._watch = watch
        self._lengths, self._totals = np.zeros(envs.num_envs, int), np.zeros(envs.num_envs)
        if watch.tracker and envs.time_limit:
            watch.tracker.env = with_time_limit(envs.lake, envs.time_limit)

    def stepped(self, envs: Any, result: Any) -> None:
        """Takes note of a step of all copies."""
        watch, (_, rewards, terminated, truncated, info) = self._watch, result
        if not watch.steps:
            watch.observer.note_first_step(watch, envs)
        ended = terminated | truncated
        has_moved = info["_move"] | ended  # the others have only started again
        watch.steps += 1
        watch.episodes += int(np.count_nonzero(has_moved & (self._lengths == 0)))
        self._lengths += has_moved
        self._totals += rewards
        if ended.any():
            is_success = info.get("final_info", info)["is_success"]
            self._end(ended, np.where(is_success, GOAL, np.where(terminated, HOLE, TIMEOUT)))
        if watch.tracker and watch.steps >= watch.due:
            watch.tracker.look_among_copies()

    def abandon(self, which: Any = True) -> None:
        """Gives a row to each episode of these copies that is cut short."""
        self._end(which & (self._lengths > 0), np.full(len(self._lengths), ABANDONED))

    def _end(self, which: Any, outcomes: Any) -> None:
        columns = (each[which].tolist() for each in (self._totals, self._lengths, outcomes))
        self._watch.add_rows(list(zip(*columns, strict=True)))
        self._totals[which] = self._lengths[which] = 0
