"""The Markov chain that a policy makes of an env."""

import math
from functools import cached_property

import numpy as np

from gym_frozenq.analysis.equations import FEW_STATES, Equations, dense
from gym_frozenq.lake.dynamics import Floats
from gym_frozenq.lake.graph import UNREACHED, bfs_on_edges
from gym_frozenq.lake.transitions import Mask
from gym_frozenq.locales import N_, _
from gym_frozenq.mdp.model import Model
from gym_frozenq.progress import progress

# The columns of `MarkovChain.gains`.
WINS, OTHER_ENDINGS, TRUNCATIONS, REWARD, ABS_REWARD, STEPS = range(6)
_NEGLIGIBLE = 1e-14
_UNCOUNTED = 1e-4  # more than the rounding that the chances in a P may have


class MarkovChain:
    """The Markov chain of a policy, on just the states that it can reach.

    Attributes:
        states: Those states. The other attributes count them from 0 in this order.
        start: The chance of starting in each.
        tails, heads, chances: The transitions that do not end the episode, as the edges of a graph:
            the state that each leaves, the state that it enters, and its chance.
        gains: What one step from each state adds on average, in the columns named above.
    """

    def __init__(self, model: Model, policy: Floats) -> None:
        self.model, dynamics = model, model.dynamics
        chances = dynamics.prob * policy.take(dynamics.pair)
        goes_on = (chances > 0) & ~dynamics.done
        tails, heads = dynamics.state[goes_on], dynamics.next_state[goes_on]
        depths = bfs_on_edges(model.start > 0, tails, heads)
        reached = depths != UNREACHED
        place, kept = np.cumsum(reached) - 1, reached[tails]
        self._depths = depths[reached]
        self.states, self.start = np.flatnonzero(reached), model.start[reached]
        self.tails, self.heads = place[tails[kept]], place[heads[kept]]
        self.chances = chances[goes_on][kept]
        taken = np.flatnonzero(reached.take(dynamics.state) & (chances > 0))
        wins, truncations = model.wins[taken], model.truncations[taken]
        rewards, origins = dynamics.reward[taken], place[dynamics.state[taken]]
        others, chances = dynamics.done[taken] & ~wins & ~truncations, chances[taken]
        amounts = (wins, others, truncations, rewards, abs(rewards), 1.0)
        sums = [np.bincount(origins, chances * each, len(self.states)) for each in amounts]
        self.gains: Floats = np.stack(sums, axis=1, dtype=float)
        if not self.gains[:, STEPS].all():
            state = self.states[self.gains[:, STEPS].argmin()]
            raise ValueError(
                _(
                    "the policy reaches state {state} but has no action for it; give one",
                    state=state,
                )
            )

    @cached_property
    def _ending(self) -> Floats:
        return np.asarray(self.gains[:, :REWARD].sum(axis=1))

    @cached_property
    def trapped(self) -> Mask:
        """The states from which the walk never ends."""
        return np.equal(bfs_on_edges(self._ending > 0, self.heads, self.tails), UNREACHED)

    @cached_property
    def _recurrent(self) -> Mask:
        """The trapped states that a walk comes back to for ever."""
        if not self.trapped.any():
            return self.trapped
        from scipy import sparse
        from scipy.sparse.csgraph import connected_components

        graph = sparse.csr_matrix((self.chances, (self.tails, self.heads)), (len(self.states),) * 2)
        group = connected_components(graph, connection="strong")[1]
        leaky = group[self.tails[group[self.tails] != group[self.heads]]]
        return np.asarray(self.trapped & ~np.isin(group, leaky))

    @cached_property
    def occupancy(self) -> tuple[Floats, Floats]:
        """The expected visits to each state, and the chance of being there when time is up.

        With no limit, time is up when the walk enters a recurrent state.
        """
        limit = self.model.time_limit
        if limit is None:
            return self._occupancy_by_solving()
        if len(self.states) <= FEW_STATES:
            return self._occupancy_by_squaring(limit)
        return self._occupancy_by_stepping(limit)

    def _occupancy_by_stepping(self, limit: int) -> tuple[Floats, Floats]:
        # With states in order of distance from the start, a step needs only a stretch of them.
        size, order = len(self.states), self._depths.argsort(kind="stable")
        place = order.argsort()
        by_tail = place[self.tails].argsort(kind="stable")
        tails, heads = place[self.tails[by_tail]], place[self.heads[by_tail]]
        chances, firsts = self.chances[by_tail], tails.searchsorted(np.arange(size + 1))
        lowest = np.minimum.accumulate(heads[::-1])[::-1]  # that this move or a later one leads to
        now, visits = self.start[order], np.zeros(size)
        low, high = 0, np.count_nonzero(now)
        for __ in progress(range(limit), N_("Evaluating")):
            here, moves = now[low:high], slice(firsts[low], firsts[high])
            if here.sum() <= _NEGLIGIBLE:
                break
            visits[low:high] += here
            flows = now.take(tails[moves]) * chances[moves]
            here.fill(0)
            if len(flows):
                low = lowest[moves.start]
                arrivals = np.bincount(heads[moves] - low if low else heads[moves], flows)
                high = low + len(arrivals)
                now[low:high] = arrivals
        return visits[place], now[place]

    def _occupancy_by_squaring(self, limit: int) -> tuple[Floats, Floats]:
        step = power = dense(self.tails, self.heads, self.chances, len(self.states))
        visits = self.start
        for digit in f"{limit:b}"[1:]:  # each doubles the steps so far, and a 1 adds one more
            visits, power = visits + visits @ power, power @ power
            if digit == "1":
                visits, power = self.start + visits @ step, power @ step
        return visits, self.start @ power

    def _occupancy_by_solving(self) -> tuple[Floats, Floats]:
        # Arrivals add up along the moves as totals add up against them.
        moves = ~self._recurrent[self.tails]
        tails, heads, chances = self.tails[moves], self.heads[moves], self.chances[moves]
        rest = 1 - np.bincount(heads, chances, len(self.states)).astype(float)
        arrivals = Equations(heads, tails, chances, rest).totals(self.start)
        return arrivals * ~self._recurrent, arrivals * self._recurrent

    def _endless_sums(self) -> Floats:
        """Returns the sum of each gain with no time limit, and last the chance of never ending."""
        stops, moves = self._recurrent, ~self._recurrent[self.tails]
        gains = np.c_[self.gains * ~stops[:, None], stops]
        edges = (self.tails[moves], self.heads[moves], self.chances[moves])
        walk = Equations(*edges, self._ending + stops)
        sums = np.array([self.start @ walk.totals(gain) for gain in gains.T])
        uncounted = 1 - sums[[WINS, OTHER_ENDINGS, TRUNCATIONS, -1]].sum()
        if uncounted > _UNCOUNTED:  # these walks end, but later than floats can count
            sums[-1] += uncounted
            is_endless = abs(sums) > abs(gains).max(axis=0) / _UNCOUNTED
            sums[is_endless] *= math.inf
        if stops.any():
            sums[STEPS] = math.inf
        if self.gains[stops, ABS_REWARD].any():
            sums[ABS_REWARD], sums[REWARD] = math.inf, math.copysign(math.inf, self.value(1 - 1e-9))
        return sums

    def sums(self) -> tuple[Floats, float]:
        """Returns the expected sum of each gain over an episode, and the chance of a timeout."""
        if self.model.time_limit is None:
            sums = self._endless_sums()
            return sums[:-1], float(sums[-1] + sums[TRUNCATIONS])
        visits, left = self.occupancy
        sums = visits @ self.gains
        return sums, float(left.sum() + sums[TRUNCATIONS])

    def value(self, discount: float) -> float:
        """Returns the expected discounted return, which has no time limit."""
        if discount == 1:
            return float(self._endless_sums()[REWARD])
        ending = 1 - discount + discount * self._ending
        walk = Equations(self.tails, self.heads, discount * self.chances, ending)
        return float(self.start @ walk.totals(self.gains[:, REWARD]))
