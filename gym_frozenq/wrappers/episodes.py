"""What all our code that follows an env's episodes has in common."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import gymnasium as gym
import numpy as np
from numpy.typing import NDArray

from gym_frozenq.adapters.gym_internals import Env
from gym_frozenq.adapters.gym_wrappers import autoreset_check
from gym_frozenq.lake.outcomes import ABANDONED

if TYPE_CHECKING:
    from gym_frozenq.analysis.history import History

EpisodeRow = tuple[float, int, str]  # the return, the length and the outcome


class EpisodeCounter:
    """Counts the running episode, and reports each episode that had a step exactly once.

    Its user adds to `total` and `length` directly, because a call would slow down every step.

    Attributes:
        total: The sum of the episode's rewards so far.
        length: Its number of steps so far.
        is_over: Whether it has ended. A loop may still take more steps.
    """

    def __init__(self) -> None:
        self.total, self.length, self.is_over = 0.0, 0, False

    def start(self) -> None:
        """Begins a new episode."""
        if not self.is_over:
            self.abandon()
        self.total, self.length, self.is_over = 0.0, 0, False

    def end(self, outcome: str, info: Mapping[str, Any]) -> None:
        """Ends the episode, unless it has ended already. `info` is that of its last step."""
        if self.length and not self.is_over:
            row, self.is_over = (float(self.total), self.length, outcome), True
            self.record(row, info)

    def abandon(self) -> None:
        """Ends an episode that the user's loop has cut short."""
        self.end(ABANDONED, {})

    def record(self, row: EpisodeRow, info: Mapping[str, Any]) -> None:
        """Is given each episode as it ends. Override this to keep it."""


class EpisodeWrapper(gym.Wrapper[Any, Any, Any, Any]):
    """A wrapper that follows episodes and changes nothing in them.

    Compiled training does not call `step`. It asks such a wrapper which episodes it need not see,
    and reports them afterwards.
    """

    def __init__(self, env: Env) -> None:
        gym.Wrapper.__init__(self, env)
        self._step_will_reset = autoreset_check(env)

    def can_skip_episodes(self) -> bool:
        """Whether compiled training may run any episodes without this wrapper."""
        raise NotImplementedError

    def episodes_to_skip(self, at_most: int) -> int:
        """Returns how many of the coming episodes it does not need to see."""
        return at_most

    def skip_episodes(self, batch: "History", visits: NDArray[np.int64]) -> None:
        """Counts episodes that were run without it. `visits` has their states × actions."""
        raise NotImplementedError
