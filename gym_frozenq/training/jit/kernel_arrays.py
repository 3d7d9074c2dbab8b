"""An env's model, as the flat arrays that the kernel runs on."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gym_frozenq.lake.dynamics import Floats, cdf_of
from gym_frozenq.mdp.model import Model, start_choices

_NO_LIMIT = 2**62
_SMALL = 2_000_000  # entries, which take about 100 MB to make


class KernelArrays(NamedTuple):
    """The first two choose the kernel, which then runs on the rest.

    Attributes:
        width: The most outcomes that an action has.
        shares_cdf: Whether every action has the same chances for them.
    """

    width: int
    shares_cdf: bool
    cdf: Floats
    next_states: NDArray[np.uint32]
    rewards: Floats
    endings: NDArray[np.uint8]
    starts: NDArray[np.uint32]
    start_cdf: Floats
    time_limit: int


def is_too_uneven(model: Model) -> bool:
    """Whether the arrays would be mostly padding, and large. They give every action equal room."""
    counts = model.dynamics.counts
    return bool(len(counts) * counts.max() > max(_SMALL, 10 * counts.sum()))


def kernel_arrays(model: Model) -> KernelArrays:
    """Flattens a model."""
    dynamics, (starts, start_cdf) = model.dynamics, start_choices(model.start)
    pairs = np.arange(len(dynamics.counts)).reshape(-1, dynamics.n_actions)
    entries, prob = dynamics.padded(pairs, int(dynamics.counts.max()))
    cdf = cdf_of(np.moveaxis(prob, 0, 2))
    # On most lakes, every action that can happen slips with the same chances.
    can_be_in = model.start > 0
    can_be_in[dynamics.next_state[~dynamics.done]] = True
    common = cdf[starts[0], 0]
    shares_cdf = bool((cdf[can_be_in] == common).all())
    # states × outcomes × actions, since the action is the last thing to be known
    entries = entries.swapaxes(0, 1).ravel()
    return KernelArrays(
        cdf.shape[2],
        shares_cdf,
        (common if shares_cdf else cdf).flatten(),
        dynamics.next_state.take(entries).astype(np.uint32),
        dynamics.reward.take(entries),
        model.endings.take(entries),
        starts.astype(np.uint32),
        start_cdf,
        model.time_limit or _NO_LIMIT,
    )
