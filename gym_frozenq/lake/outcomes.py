"""The ways in which an episode can end: as words, and as the codes that arrays hold."""

import numpy as np
from numpy.typing import NDArray

from gym_frozenq.locales import _, ngettext

GOAL, HOLE, TIMEOUT = "goal", "hole", "timeout"
TERMINATED = "terminated"  # in an env that does not tell a success from a failure
ABANDONED = "abandoned"

# ENDED is `TERMINATED`'s code. TRUNCATED says that a wrapper truncates on this very transition.
GOES_ON, LOST, WON, ENDED, TRUNCATED = range(5)
# By code. An episode whose last step would have gone on has run out of time.
OUTCOMES = np.array([TIMEOUT, HOLE, GOAL, TERMINATED, TIMEOUT])


def successes(outcomes: NDArray[np.str_]) -> NDArray[np.bool_] | None:
    """Returns which episodes were a success, or None if the outcomes do not show that."""
    is_untold = (outcomes == TERMINATED) | (outcomes == "")
    return None if is_untold.any() else np.asarray(outcomes == GOAL)


def episodes_repr(name: str, returns: NDArray[np.float64]) -> str:
    """Returns the line that stands for a history or a log."""
    recent, mean = returns[-100:], ""
    if len(recent):
        mean = _(
            ", mean return {mean:.3g} in the last {count}", mean=recent.mean(), count=len(recent)
        )
    return ngettext(
        "<{name} of {n:,} episode{mean}>",
        "<{name} of {n:,} episodes{mean}>",
        len(returns),
        name=name,
        mean=mean,
    )
