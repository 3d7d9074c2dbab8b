"""What training returns."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gym_frozenq.lake.dynamics import Floats
from gym_frozenq.lake.outcomes import OUTCOMES, episodes_repr
from gym_frozenq.locales import ngettext


@dataclass(frozen=True, eq=False)
class Checkpoints:
    """How the greedy policy did during training, with one entry for each checkpoint.

    Attributes:
        episodes: How many episodes of this call had been run.
        success: The chance of a success. It is NaN where the env does not tell.
        mean_return: The expected sum of rewards.
        value: The expected discounted return.
        distance: The largest gap between Q and the optimal Q, where an action is chosen.
            It is NaN where the optimum cannot be known.
        exact: Whether the figures are computed, and not sampled.
    """

    episodes: NDArray[np.int64]
    success: Floats
    mean_return: Floats
    value: Floats
    distance: Floats
    exact: NDArray[np.bool_]

    def __repr__(self) -> str:
        last = self.episodes.max(initial=0)
        return ngettext(
            "<{n:,} checkpoint, up to episode {episodes:,}>",
            "<{n:,} checkpoints, up to episode {episodes:,}>",
            len(self.episodes),
            episodes=last,
        )


@dataclass(frozen=True, eq=False)
class History:
    """One entry per episode.

    Attributes:
        returns: The sum of its rewards.
        lengths: Its number of steps.
        endings: How it ended, as a code. `outcomes` has the words.
        checkpoints: The greedy policy's figures along the way, if they were asked for.
        seconds: How long the training took, without the checkpoints. None if it was not timed.
    """

    returns: Floats
    lengths: NDArray[np.signedinteger[Any]]
    endings: NDArray[np.uint8]
    checkpoints: Checkpoints | None = field(default=None, repr=False)
    seconds: float | None = field(default=None, repr=False)

    @property
    def outcomes(self) -> NDArray[np.str_]:
        """Each is "goal", "hole", "timeout" or, where success is not told, "terminated"."""
        return OUTCOMES.take(self.endings)

    def __len__(self) -> int:
        return len(self.returns)

    def __repr__(self) -> str:
        return episodes_repr("History", self.returns)

    @classmethod
    def join(cls, parts: Sequence["History"]) -> "History":
        """Puts histories end to end."""
        if len(parts) == 1:
            return parts[0]
        return cls(
            np.concatenate([np.empty(0), *(part.returns for part in parts)]),
            np.concatenate([np.empty(0, np.int32), *(part.lengths for part in parts)]),
            np.concatenate([np.empty(0, np.uint8), *(part.endings for part in parts)]),
        )
