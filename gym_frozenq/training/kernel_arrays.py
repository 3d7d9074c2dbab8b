"""An env's model, as the flat arrays that the kernel runs on."""

from typing import Any

import numpy as np

from gym_frozenq.lake.dynamics import thresholds
from gym_frozenq.mdp.model import Model

_NO_LIMIT = 2**62


def kernel_arrays(model: Model) -> tuple[Any, ...]:
    """Returns what `kernel_for` needs to know of a model, and then the flat arrays to run on."""
    dynamics, (starts, start_cuts) = model.dynamics, model.start_choices()
    cuts = thresholds(dynamics.prob)
    # On most lakes, every action that can happen slips with the same chances.
    can_be_in = model.start > 0
    can_be_in[dynamics.next_state[(dynamics.prob > 0) & ~dynamics.done]] = True
    common = cuts[starts[0], 0]
    shares_cuts = bool((cuts[can_be_in] == common).all())
    return (
        cuts.shape[2],
        shares_cuts,
        (common if shares_cuts else cuts).flatten(),
        # states × outcomes × actions, since the action is the last thing to be known
        dynamics.next_state.astype(np.uint32).swapaxes(1, 2).flatten(),
        dynamics.reward.swapaxes(1, 2).flatten(),
        model.endings.swapaxes(1, 2).flatten(),
        starts.astype(np.uint32),
        start_cuts,
        model.time_limit or _NO_LIMIT,
    )
