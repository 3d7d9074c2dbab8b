"""The transitions of any env with numbered states, as one flat list."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gym_frozenq.lake.graph import Indices

Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class Transitions:
    """What each action can lead to. Every array has one entry for each transition.

    The entries are in the order of state, and then of action. Every action has at least one in
    every state, and none has a chance of 0.

    Attributes:
        n_states: How many states there are.
        n_actions: How many actions there are.
        pair: The state and the action, as `state * n_actions + action`.
        prob: The chance of this transition, given that state and action.
        next_state: Where it leads.
        reward: Its reward.
        done: Whether it ends the episode.

    Example:
        >>> coin = Transitions.of(1, 1, [0, 0], [0, 0], [0.25, 0.75], [0, 0], [4, 0], [1, 1])
        >>> coin.expected(coin.reward)
        array([[1.]])
    """

    n_states: int
    n_actions: int
    pair: Indices
    prob: Floats
    next_state: Indices
    reward: Floats
    done: Mask

    @classmethod
    def of(
        cls,
        n_states: int,
        n_actions: int,
        state: ArrayLike,
        action: ArrayLike,
        prob: ArrayLike,
        next_state: ArrayLike,
        reward: ArrayLike,
        done: ArrayLike,
    ) -> "Transitions":
        """Makes them from columns that keep the rules above. No entry is moved, added or lost."""
        made = cls(
            n_states,
            n_actions,
            np.asarray(state, np.intp) * n_actions + np.asarray(action, np.intp),
            np.asarray(prob, float),
            np.asarray(next_state, np.intp),
            np.asarray(reward, float),
            np.asarray(done, bool),
        )
        assert (np.diff(made.pair) >= 0).all(), "the entries are out of order"
        assert made.counts.all(), "an action has no entry"
        assert (made.prob > 0).all(), "an entry cannot happen"
        return made

    @cached_property
    def state(self) -> Indices:
        """The state in which each transition begins."""
        return self.pair // self.n_actions

    @cached_property
    def counts(self) -> Indices:
        """How many entries each pair has."""
        return np.bincount(self.pair, minlength=self.n_states * self.n_actions)

    @cached_property
    def first(self) -> Indices:
        """The first entry of each pair."""
        return np.cumsum(self.counts) - self.counts

    def entries_of(self, state: int, action: int) -> slice:
        """Returns where the transitions of one action in one state are."""
        pair = state * self.n_actions + action
        return slice(*self.pair.searchsorted([pair, pair + 1]).tolist())

    def padded(self, pairs: Indices, width: int) -> tuple[Indices, Floats]:
        """Returns the first `width` entries of some pairs, and their chances, on a new first axis.

        A pair that has fewer repeats its last entry, with a chance of 0.
        """
        ranks, counts = np.arange(width).reshape(-1, *[1] * pairs.ndim), self.counts.take(pairs)
        entries = self.first.take(pairs) + np.minimum(ranks, counts - 1)
        return entries, self.prob.take(entries) * (ranks < counts)

    def expected(self, amounts: Floats | Mask) -> Floats:
        """Averages an amount for each transition into one for each state and action."""
        sums = np.bincount(self.pair, self.prob * amounts)
        return sums.astype(float, copy=False).reshape(self.n_states, self.n_actions)

    def backup(self, values: Floats, discount: float) -> Floats:
        """Returns Q(s, a) = Σ p (r + γ V(s′)), with no future after an ending."""
        after = np.where(self.done, 0, values.take(self.next_state))
        return self.expected(self.reward + discount * after)

    def differs_from(self, other: "Transitions") -> Mask:
        """Returns the actions whose outcomes differ, in whatever order those are listed."""
        values = np.random.default_rng(0).random(self.n_states)
        ours, theirs = self.backup(values, 1.0), other.backup(values, 1.0)
        return ~np.isclose(ours, theirs, rtol=1e-9, atol=1e-12)

    def states_with(self, marked: Mask) -> Mask:
        """Returns the states in which a marked transition begins."""
        found = np.zeros(self.n_states, bool)
        found[self.state[marked]] = True
        return found

    def absorbing(self) -> Mask:
        """Returns the states where every action stays put and is terminal, such as holes."""
        return ~self.states_with(~self.done | (self.next_state != self.state))
