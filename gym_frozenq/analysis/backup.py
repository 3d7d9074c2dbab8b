"""The Bellman backup, which `solve`, the ceilings and every round of planning share."""

from typing import NamedTuple

import numpy as np

from gym_frozenq.lake.graph import Indices, ranges
from gym_frozenq.lake.transitions import Floats, Transitions


class Backup(NamedTuple):
    """Turns values V into Q(s, a) = Σ p (r + γ V(s′)). Each state and action is a column.

    NumPy adds up a rectangle several times as fast as a list. So the outcomes that many actions
    have are in a rectangle, and only the further outcomes of a few actions are in a list.

    Attributes:
        rewards: Each column's expected reward.
        weights: γ p, or 0 after an ending, as outcomes × columns.
        targets: The next state of each of those.
        further: The column, weight and next state of each outcome that is not in the rectangle.
    """

    rewards: Floats
    weights: Floats
    targets: Indices
    further: tuple[Indices, Floats, Indices] | None = None

    @classmethod
    def of(cls, dynamics: Transitions, discount: float, states: Indices) -> "Backup":
        """Returns the backup of some states. Its columns are in the order actions × states."""
        pairs = (states * dynamics.n_actions + np.arange(dynamics.n_actions)[:, None]).ravel()
        counts = dynamics.counts.take(pairs)
        # As many outcomes as a third of the actions have, so that padding stays in proportion.
        width = int(np.bincount(counts).cumsum().searchsorted(len(pairs) * 2 / 3))
        entries, chances = dynamics.padded(pairs, width)
        backup = cls(
            dynamics.expected(dynamics.reward).take(pairs),
            discount * chances * ~dynamics.done.take(entries),
            dynamics.next_state.take(entries),
        )
        long = np.flatnonzero(counts > width)
        if not len(long):
            return backup
        rest = ranges(dynamics.first[pairs[long]] + width, counts[long] - width)
        columns = np.repeat(long, counts[long] - width)
        weights = discount * dynamics.prob[rest] * ~dynamics.done[rest]
        return backup._replace(further=(columns, weights, dynamics.next_state[rest]))

    def q(self, values: Floats, out: Floats | None = None) -> Floats:
        """Returns each column's Q."""
        rewards, weights, targets, further = self
        later = np.einsum("kc,kc->c", weights, values.take(targets, None, None, "wrap"))
        if further:
            columns, weights, targets = further
            later += np.bincount(columns, weights * values.take(targets), len(later))
        q: Floats = np.add(later, rewards, out)
        return q

    def only(self, chosen: Indices) -> "Backup":
        """Returns the backup of some of the columns, such as those of a policy."""
        further = self.further
        if further:
            columns, weights, targets = further
            place = np.full(len(self.rewards), -1)
            place[chosen] = np.arange(len(chosen))
            kept = place[columns] >= 0
            further = place[columns[kept]], weights[kept], targets[kept]
        rectangle = self.weights.take(chosen, axis=1), self.targets.take(chosen, axis=1)
        return Backup(self.rewards.take(chosen), *rectangle, further)
