"""What was seen of a script as it ran, which its table alone does not show."""

import math
from collections.abc import Sequence
from typing import NamedTuple, SupportsFloat

import numpy as np
from numpy.typing import NDArray

from gym_frozenq.lake.outcomes import WON

_STANDARD_ERRORS = 3
_FEWEST_RETURNS = 20  # to tell their spread


class Observed(NamedTuple):
    """Facts about one learner. Each default means that nothing of the kind was seen.

    Attributes:
        returns: Those of its last episodes.
        endings: How each of these ended, as a code from `lake.outcomes`.
        goals: How many of all its episodes reached the goal.
        is_learnt: Whether the table changed while the env was stepped.
        discount: The script's γ.
        action_counts: How often it took each action, with a row for each observation.
        is_cut_short: Whether the script left some of its last episodes before their end.
        fits_no_rule: Whether its update was read, and is none of those that we know.
        keeps_to_mask: Whether it chooses among the actions that `action_mask` allows.
        breaks_ties_at_random: Whether it draws among the best actions.
        ignores_truncation: Whether it stepped on after `truncated`.
        knows_update: Whether we could tell how it learns.
        has_fault: Whether its update has a fault that more training cannot mend.
        has_constant_rate: Whether its α is known to stay the same.
        adds_rewards: Whether it learns from other rewards than the env's.
    """

    returns: Sequence[float] = ()
    endings: Sequence[int] = ()
    goals: int = 0
    is_learnt: bool = False
    discount: float | None = None
    action_counts: NDArray[np.int64] | None = None
    is_cut_short: bool = False
    fits_no_rule: bool = False
    keeps_to_mask: bool = False
    breaks_ties_at_random: bool = False
    ignores_truncation: bool = False
    knows_update: bool = False
    has_fault: bool = False
    has_constant_rate: bool = False
    adds_rewards: bool = False

    @property
    def success(self) -> float:
        """The share of the last episodes that reached the goal."""
        return float(np.equal(self.endings, WON).mean())

    @property
    def mean_return(self) -> float:
        """The mean return of the last episodes."""
        return float(np.mean(self.returns))

    def lead_in_success(self, success: float) -> int:
        """Returns 1 if the last episodes clearly beat a success, -1 if they trail it, or else 0."""
        # One imagined episode of each kind, so that a share of 0 or 1 is not taken as certain.
        wins = [*np.equal(self.endings, WON), 0, 1]
        return self._lead(self.success - success, np.std(wins)) if len(self.endings) else 0

    def lead_in_return(self, mean_return: float) -> int:
        """Does the same for a mean return."""
        if len(self.returns) < _FEWEST_RETURNS:
            return 0
        lead = self._lead(self.mean_return - mean_return, np.std(self.returns, ddof=1))
        return min(lead, 0) if self.is_cut_short else lead  # it saved the cost of the other steps

    def _lead(self, gap: float, spread: SupportsFloat) -> int:
        margin = _STANDARD_ERRORS * float(spread) / math.sqrt(len(self.returns)) + 1e-6
        return int(gap > margin) - int(gap < -margin)
