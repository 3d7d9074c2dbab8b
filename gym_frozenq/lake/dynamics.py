"""The rules of movement on a lake, as arrays. Every other part reads them from here."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gym_frozenq.lake.actions import NO_MOVE
from gym_frozenq.lake.graph import neighbours
from gym_frozenq.lake.physics import Physics
from gym_frozenq.lake.tiles import HOLE_REWARD, Grid, per_cell
from gym_frozenq.lake.transitions import Floats as Floats
from gym_frozenq.lake.transitions import Transitions

PADDING = -2  # in `LakeArrays.move`: a slot that is there only to keep the arrays rectangular


class LakeArrays(NamedTuple):
    """A lake's transitions as its envs step through them: states × actions × outcomes."""

    prob: Floats
    next_state: NDArray[np.int32]
    reward: Floats
    done: NDArray[np.bool_]
    move: NDArray[np.int8]

    @classmethod
    def of(cls, dynamics: Transitions) -> "LakeArrays":
        """Pads transitions that were read from an edited `P`, which does not tell the moves."""
        pairs = np.arange(len(dynamics.counts)).reshape(-1, dynamics.n_actions)
        entries, prob = dynamics.padded(pairs, int(dynamics.counts.max()))
        entries, prob = np.moveaxis(entries, 0, 2), np.moveaxis(prob, 0, 2)
        return cls(
            prob,
            dynamics.next_state[entries].astype(np.int32),
            dynamics.reward[entries],
            dynamics.done[entries],
            np.where(prob > 0, NO_MOVE, PADDING).astype(np.int8),
        )

    def transitions(self) -> Transitions:
        """Lists the outcomes that can happen."""
        n_states, n_actions, width = self.prob.shape
        kept = np.flatnonzero(self.prob > 0)
        return Transitions(
            n_states,
            n_actions,
            kept // width,
            self.prob.take(kept),
            self.next_state.take(kept).astype(np.intp),
            self.reward.take(kept),
            self.done.take(kept),
        )


def build_dynamics(desc: Grid, physics: Physics) -> Transitions:
    """Lists every transition of a lake."""
    return build_arrays(desc, physics).transitions()


def build_arrays(desc: Grid, physics: Physics) -> LakeArrays:
    """Works out every transition of a lake."""
    moves, chances = physics.moves()
    tiles = physics.tile_table
    reached = neighbours(desc, tiles)
    rewards = per_cell(desc, lambda tile: tile.reward_in(physics.reward_schedule), tiles)
    shape = (desc.size, *moves.shape)
    dynamics = LakeArrays(
        prob=np.tile(chances, desc.size * 4).reshape(shape),
        next_state=reached.take(moves, axis=1),
        reward=rewards[reached].take(moves, axis=1),
        done=per_cell(desc, lambda tile: tile.ends, tiles)[reached].take(moves, axis=1),
        move=np.tile(moves, (desc.size, 1, 1)),
    )
    breaks = per_cell(desc, lambda tile: tile.breaks, tiles)
    if breaks.any():
        dynamics = _with_breaking_ice(dynamics, breaks[dynamics.next_state], physics)

    # Like stock: where the episode is over, every action stays put with a reward of 0.
    absorbing = np.flatnonzero(~per_cell(desc, lambda tile: tile.walkable, tiles))
    first = np.arange(dynamics.prob.shape[2]) == 0
    dynamics.prob[absorbing] = first
    dynamics.next_state[absorbing] = absorbing.reshape(-1, 1, 1)
    dynamics.reward[absorbing] = 0.0
    dynamics.done[absorbing] = True
    dynamics.move[absorbing] = np.where(first, NO_MOVE, PADDING)
    return dynamics


def _with_breaking_ice(firm: LakeArrays, thin: NDArray[np.bool_], physics: Physics) -> LakeArrays:
    """Splits each landing on thin ice in two: it holds, or the agent falls through."""
    chance = thin * physics.break_chance
    holds = firm._replace(prob=firm.prob * (1.0 - chance))
    falls = firm._replace(
        prob=firm.prob * chance,
        reward=np.where(thin, physics.reward_schedule[HOLE_REWARD], firm.reward),
        done=np.ones_like(firm.done),
        move=np.where(thin, firm.move, np.int8(PADDING)),
    )
    pairs: Any = zip(holds, falls, strict=True)
    return LakeArrays._make(np.concatenate(pair, axis=2) for pair in pairs)


def cdf_of(prob: Floats) -> Floats:
    """Returns the CDF along the last axis. A draw picks the first outcome whose CDF is above it.

    This is stock's rule. The last possible outcome gets infinity, so rounding leaves no gap.

    >>> cdf_of(np.array([0.25, 0.75, 0.0]))
    array([0.25,  inf,  inf])
    """
    cdf = np.cumsum(prob, axis=-1)
    cdf[cdf >= cdf[..., -1:]] = np.inf
    return cdf
