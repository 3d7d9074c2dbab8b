"""The Bellman backup, which `solve`, the ceilings and every round of planning share."""

from typing import Any

import numpy as np

from gym_frozenq.lake.dynamics import Dynamics, Floats


class Backup:
    """Turns values V into Q(s, a) = Σ p (r + γ V(s′)), for some of a model's states.

    Its arrays are outcomes × actions × states, so that NumPy's inner loops are the long ones.

    Args:
        dynamics: The transitions.
        discount: γ.
        states: Which states to back up, by default all.
    """

    def __init__(self, dynamics: Dynamics, discount: float, states: Any = slice(None)) -> None:
        self.weights = np.ascontiguousarray((discount * dynamics.prob * ~dynamics.done)[states].T)
        self.targets = np.ascontiguousarray(dynamics.next_state[states].T, dtype=np.intp)
        self.rewards = np.ascontiguousarray(dynamics.expected(dynamics.reward)[states].T)

    def __call__(self, values: Floats) -> Floats:
        """Returns Q as actions × states."""
        after = values.take(self.targets, mode="wrap")
        q: Floats = np.einsum("kas,kas->as", self.weights, after) + self.rewards
        return q
