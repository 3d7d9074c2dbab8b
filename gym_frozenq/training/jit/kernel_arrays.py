"""An env's model, as the flat arrays that the kernel runs on."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gym_frozenq.lake.dynamics import Floats, cdf_of
from gym_frozenq.lake.graph import Indices
from gym_frozenq.lake.transitions import Transitions
from gym_frozenq.mdp.model import Model, start_choices

RAGGED = 0  # in place of a width: each action has as many entries as it has outcomes
_WIDEST = 8  # a lake's most. Beyond it, searching the outcomes is faster than counting them.
_NO_LIMIT = 2**62


class KernelArrays(NamedTuple):
    """The first two choose the kernel, which then runs on the rest.

    Attributes:
        width: How many entries every action has, padding included, or `RAGGED`.
        shares_cdf: Whether every action has the same chances for them.
        bounds: If `RAGGED`, where the entries of each state and action begin, and the last end.
        guide: If `RAGGED`, the entry at which to begin the search for a draw.
    """

    width: int
    shares_cdf: bool
    cdf: Floats
    bounds: NDArray[np.uint64]
    guide: NDArray[np.uint32]
    next_states: NDArray[np.uint32]
    rewards: Floats
    endings: NDArray[np.uint8]
    starts: NDArray[np.uint32]
    start_cdf: Floats
    time_limit: int


def kernel_arrays(model: Model) -> KernelArrays:
    """Flattens a model."""
    dynamics, (starts, start_cdf) = model.dynamics, start_choices(model.start)
    width = int(dynamics.counts.max())
    bounds: Indices = np.zeros(0, np.intp)
    guide = bounds
    if width <= _WIDEST:
        shares_cdf, cdf, entries = _padded(model, width)
    else:
        width, shares_cdf, entries = RAGGED, False, np.arange(len(dynamics.prob))
        cdf, bounds = _ragged_cdf(dynamics), np.r_[dynamics.first, len(entries)]
        guide = _guide_table(dynamics, cdf)
    return KernelArrays(
        width,
        shares_cdf,
        cdf,
        bounds.astype(np.uint64),
        guide.astype(np.uint32),
        dynamics.next_state.take(entries).astype(np.uint32),
        dynamics.reward.take(entries),
        model.endings.take(entries),
        starts.astype(np.uint32),
        start_cdf,
        model.time_limit or _NO_LIMIT,
    )


def _padded(model: Model, width: int) -> tuple[bool, Floats, Indices]:
    """Returns whether the CDF is shared, the CDF, and the transition behind each entry."""
    dynamics = model.dynamics
    pairs = np.arange(len(dynamics.counts)).reshape(-1, dynamics.n_actions)
    entries, prob = dynamics.padded(pairs, width)
    cdf = cdf_of(np.moveaxis(prob, 0, 2))
    # On most lakes, every action that can happen slips with the same chances.
    can_be_in = model.start > 0
    common = cdf[can_be_in.argmax(), 0]
    can_be_in[dynamics.next_state[~dynamics.done]] = True
    shares_cdf = bool((cdf[can_be_in] == common).all())
    # states × outcomes × actions, since the action is the last thing to be known
    return shares_cdf, (common if shares_cdf else cdf).flatten(), entries.swapaxes(0, 1).ravel()


def _ragged_cdf(dynamics: Transitions) -> Floats:
    """Sums each action's chances by themselves, so that they round as they do in `step`."""
    cdf = np.empty(len(dynamics.prob))
    for count in np.unique(dynamics.counts).tolist():
        entries = dynamics.first[dynamics.counts == count, None] + np.arange(count)
        cdf[entries] = cdf_of(dynamics.prob[entries])
    return cdf


def _guide_table(dynamics: Transitions, cdf: Floats) -> Indices:
    """Cuts [0, 1) into as many parts as an action has outcomes, and finds the first in each."""
    count, first = dynamics.counts[dynamics.pair], dynamics.first[dynamics.pair]
    part_of_cdf = first + np.minimum(cdf * count, count - 1).astype(np.intp)
    return part_of_cdf.searchsorted(np.arange(len(cdf)))
