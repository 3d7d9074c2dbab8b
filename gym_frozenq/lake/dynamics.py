"""The one statement of a lake's dynamics, as arrays that every other part reads."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gym_frozenq.lake.actions import NO_MOVE
from gym_frozenq.lake.physics import Physics
from gym_frozenq.lake.routes import neighbours
from gym_frozenq.lake.tiles import HOLE_REWARD, Grid, per_cell

Floats = NDArray[np.float64]

PADDING = -2  # in `Dynamics.move`: a slot that is there only to keep the arrays rectangular


class Dynamics(NamedTuple):
    """What each action can lead to. Every array is states × actions × outcomes."""

    prob: Floats
    next_state: NDArray[np.int32]
    reward: Floats
    done: NDArray[np.bool_]
    move: NDArray[np.int8]

    def expected(self, amount: Floats | NDArray[np.bool_]) -> Floats:
        """Averages an amount per outcome into one per state and action."""
        mean: Floats = np.einsum("sak,sak->sa", self.prob, amount)
        return mean

    def backup(self, values: Floats, discount: float) -> Floats:
        """Returns Q(s, a) = Σ p (r + γ V(s′)), with no future after an ending."""
        goes_on = ~self.done & (self.prob > 0)
        return self.expected(self.reward + discount * np.where(goes_on, values[self.next_state], 0))

    def joined(self, other: "Dynamics") -> "Dynamics":
        """Returns the outcomes of both, side by side."""
        pairs: Any = zip(self, other, strict=True)
        return Dynamics._make(np.concatenate(pair, axis=2) for pair in pairs)

    def resting(self) -> NDArray[np.bool_]:
        """Returns the states in which nothing is left to choose: goals, holes and walls."""
        here = np.arange(len(self.prob)).reshape(-1, 1, 1)
        stays = (self.done & (self.next_state == here)) | (self.prob == 0)
        return np.asarray(stays.reshape(len(here), -1).all(axis=1))


def build_dynamics(desc: Grid, physics: Physics) -> Dynamics:
    """Works out every transition of a lake."""
    moves, chances = physics.moves()
    reached = neighbours(desc)
    rewards = physics.reward_schedule
    shape = (desc.size, *moves.shape)
    dynamics = Dynamics(
        prob=np.tile(chances, desc.size * 4).reshape(shape),
        next_state=reached.take(moves, axis=1),
        reward=per_cell(desc, lambda tile: rewards[tile.pays])[reached].take(moves, axis=1),
        done=per_cell(desc, lambda tile: tile.ends)[reached].take(moves, axis=1),
        move=np.tile(moves, (desc.size, 1, 1)),
    )
    breaks = per_cell(desc, lambda tile: tile.breaks)
    if breaks.any():
        dynamics = _with_breaking_ice(dynamics, breaks[dynamics.next_state], physics)

    # Like stock: where the walk is over, every action stays put and pays nothing.
    over = np.flatnonzero(~per_cell(desc, lambda tile: tile.walkable))
    first = np.arange(dynamics.prob.shape[2]) == 0
    dynamics.prob[over] = first
    dynamics.next_state[over] = over.reshape(-1, 1, 1)
    dynamics.reward[over] = 0.0
    dynamics.done[over] = True
    dynamics.move[over] = np.where(first, NO_MOVE, PADDING)
    return dynamics


def _with_breaking_ice(firm: Dynamics, thin: NDArray[np.bool_], physics: Physics) -> Dynamics:
    """Splits each landing on thin ice in two: it holds, or the walker falls through."""
    chance = thin * physics.break_chance
    holds = firm._replace(prob=firm.prob * (1.0 - chance))
    falls = firm._replace(
        prob=firm.prob * chance,
        reward=np.where(thin, physics.reward_schedule[HOLE_REWARD], firm.reward),
        done=np.ones_like(firm.done),
        move=np.where(thin, firm.move, np.int8(PADDING)),
    )
    return holds.joined(falls)


def thresholds(prob: Floats) -> Floats:
    """Returns cut points along the last axis: a draw picks the first outcome whose cut is above it.

    This is stock's rule. The last possible outcome takes what rounding leaves over.

    >>> thresholds(np.array([0.25, 0.75, 0.0]))
    array([0.25,  inf,  inf])
    """
    cuts = np.cumsum(prob, axis=-1)
    cuts[cuts >= cuts[..., -1:]] = np.inf
    return cuts
