"""What was seen of a script as it ran, which its table alone does not show."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gym_frozenq.lake.outcomes import WON

_STANDARD_ERRORS = 3


class Observed(NamedTuple):
    """Facts about one learner. Each default means that nothing of the kind was seen.

    Attributes:
        returns: Those of its last episodes.
        endings: How each of these ended, as a code from `lake.outcomes`.
        goals: How many of all its episodes reached the goal.
        is_learnt: Whether the table changed while the env was stepped.
        discount: The script's γ.
        action_counts: How often it took each action, with a row for each observation.
        keeps_to_mask: Whether it chooses among the actions that `action_mask` allows.
        breaks_ties_at_random: Whether it draws among the best actions.
        ignores_truncation: Whether it stepped on after `truncated`.
        knows_update: Whether we could tell how it learns.
        has_fault: Whether its update has a fault that more training cannot mend.
        has_falling_rate: Whether its α falls.
        adds_rewards: Whether it learns from other rewards than the env's.
    """

    returns: Sequence[float] = ()
    endings: Sequence[int] = ()
    goals: int = 0
    is_learnt: bool = False
    discount: float | None = None
    action_counts: NDArray[np.int64] | None = None
    keeps_to_mask: bool = False
    breaks_ties_at_random: bool = False
    ignores_truncation: bool = False
    knows_update: bool = False
    has_fault: bool = False
    has_falling_rate: bool = False
    adds_rewards: bool = False

    @property
    def success(self) -> float:
        """The share of the last episodes that reached the goal."""
        return float(np.equal(self.endings, WON).mean())

    @property
    def mean_return(self) -> float:
        """The mean return of the last episodes."""
        return float(np.mean(self.returns))

    def compare(self, success: float | None, mean_return: float) -> int:
        """Returns 1 if the last episodes clearly beat a figure, -1 if they trail it, or else 0.

        The success counts, where there is one.
        """
        if len(self.returns) < 2:
            return 0
        if success is None:
            gap, spread = self.mean_return - mean_return, float(np.std(self.returns, ddof=1))
        else:
            # One imagined episode of each kind, so that a share of 0 or 1 is not taken as certain.
            gap, spread = self.success - success, np.std([*np.equal(self.endings, WON), 0, 1])
        margin = _STANDARD_ERRORS * spread / math.sqrt(len(self.returns)) + 1e-6
        return int(gap > margin) - int(gap < -margin)
