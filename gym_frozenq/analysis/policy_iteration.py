"""The optimum with no time limit, by solving each policy's equations outright.

Repeated backups can need millions of rounds where γ is near 1, because the safest way across a lake
may take that many steps. Along a long chain they need one for each state. This needs a few dozen.
"""

from functools import cached_property
from heapq import heappop, heappush

import numpy as np

from gym_frozenq.analysis.equations import Equations
from gym_frozenq.lake.graph import UNREACHED, Indices, bfs_on_edges, ranges
from gym_frozenq.lake.transitions import Floats, Mask, Transitions
from gym_frozenq.locales import N_, _
from gym_frozenq.progress import progress

_GAIN = 1e-13  # a share of the values: an action must be better by this much to be taken up
_SURE = 1e6  # a gain of this many times that share is no rounding
_MOST_ROUNDS = 500


class EndlessGainError(ValueError):
    """A walk can earn rewards for ever."""


def policy_values(dynamics: Transitions, policy: Floats, discount: float) -> Floats:
    """Returns each state's exact value under a policy. It is NaN where it would be endless."""
    chances = dynamics.prob * policy.take(dynamics.pair)
    moves = (chances > 0) & ~dynamics.done
    tails, heads = dynamics.state[moves], dynamics.next_state[moves]
    rewards = (policy * dynamics.expected(dynamics.reward)).sum(axis=1)
    ending = 1 - discount + discount * (policy * dynamics.expected(dynamics.done)).sum(axis=1)
    trapped = bfs_on_edges(ending > 0, heads, tails) == UNREACHED
    free = ~trapped[tails]
    walk = Equations(tails[free], heads[free], discount * chances[moves][free], ending + trapped)
    return np.where(trapped & (rewards != 0), np.nan, walk.totals(rewards))


def optimum(dynamics: Transitions, discount: float, first: Indices) -> tuple[Floats, Indices]:
    """Returns the optimal values, and a policy that has them.

    Of equal actions it keeps those of the policy `first`. Where every policy loses reward for
    ever, the value is −inf.

    Raises:
        EndlessGainError: If some policy earns reward for ever.
    """
    search = _Search(dynamics, discount)
    if not search.is_finite.all() and (search.rewards[~search.usable] > 0).any():
        # A walk that cannot stop may be earning, and not losing. If so, it would not want to stop.
        _Search(dynamics, discount, may_quit=True).run(first)
    return search.run(first)


class _Search:
    """Policy iteration, in which a discount counts as a chance of 1 − γ that each step is the last.

    With γ = 1 a walk may also *idle*: go on for ever at no cost, which is worth 0. With
    `may_quit`, it can have that 0 in any state.
    """

    def __init__(self, dynamics: Transitions, discount: float, *, may_quit: bool = False) -> None:
        self.dynamics, self.discount = dynamics, discount
        self.goes_on, self.states = ~dynamics.done, np.arange(dynamics.n_states)
        self.rewards = dynamics.expected(dynamics.reward)
        self.ending = 1 - discount + discount * dynamics.expected(dynamics.done)
        self.idling = self._lasting((self.rewards == 0) & (self.ending == 0))
        self.can_idle: Mask = np.asarray(self.idling.any(axis=1) | may_quit)
        self.usable, self.nearer = self._sure_to_stop()
        self.is_finite: Mask = np.asarray(self.usable.any(axis=1))

    def run(self, first: Indices) -> tuple[Floats, Indices]:
        policy = np.where(self.usable[self.states, first], first, self.nearer)
        stuck = self._endless(policy, np.zeros(len(policy), bool))
        policy, idles = np.where(stuck, self.nearer, policy), stuck & self.can_idle
        for number in progress(iter(range(1, _MOST_ROUNDS + 1)), N_("Solving")):
            values = self._values(policy, self.is_finite & ~idles)
            gains, margin = self._gains(values)
            new_policy, rises = self._improved(policy, idles, gains, margin)
            switches, is_sure = rises > 0, rises > _SURE * margin
            new_idles = ~switches & (idles | (self.can_idle & (values < -margin)))
            while (stuck := self._endless(new_policy, new_idles) & switches).any():
                if is_sure[stuck].any():
                    raise EndlessGainError
                switches &= ~stuck  # only rounding made these look better
                new_policy[stuck], new_idles[stuck] = policy[stuck], idles[stuck]
            if not switches.any() and (new_idles == idles).all():
                break
            if number == _MOST_ROUNDS and is_sure.any():
                raise ValueError(
                    _(
                        "with discount={discount:g} the values do not settle; use a lower discount",
                        discount=self.discount,
                    )
                )
            policy, idles = new_policy, new_idles
        policy = np.where(idles, self.idling.argmax(axis=1), policy)
        return np.where(self.is_finite, values, -np.inf), policy

    def _moves(self, policy: Indices, acts: Mask) -> tuple[Indices, Indices, Floats]:
        dynamics = self.dynamics
        pairs = (self.states * dynamics.n_actions + policy)[acts]
        entries = ranges(dynamics.first[pairs], dynamics.counts[pairs])
        entries = entries.compress(self.goes_on[entries])
        return dynamics.state[entries], dynamics.next_state[entries], dynamics.prob[entries]

    def _values(self, policy: Indices, acts: Mask) -> Floats:
        tails, heads, chances = self._moves(policy, acts)
        ending = np.where(acts, self.ending[self.states, policy], 1.0)
        walk = Equations(tails, heads, self.discount * chances, ending)
        return walk.totals(self.rewards[self.states, policy] * acts)

    def _endless(self, policy: Indices, idles: Mask) -> Mask:
        """Returns the states from which a policy's walk neither ends nor idles."""
        stops = (self.ending[self.states, policy] > 0) | idles | ~self.is_finite
        tails, heads, _ = self._moves(policy, ~stops)
        return np.equal(bfs_on_edges(stops, heads, tails), UNREACHED)

    def _gains(self, values: Floats) -> tuple[Floats, Floats]:
        """Returns Q − V, and for each state the gain that rounding could explain."""
        dynamics, discount = self.dynamics, self.discount
        after = np.where(self.goes_on, values.take(dynamics.next_state), 0.0)
        rise = dynamics.expected(after - values.take(dynamics.state))
        gains = self.rewards + discount * rise - (1 - discount) * values[:, None]
        sizes = np.maximum.reduceat(abs(after), dynamics.first[:: dynamics.n_actions])
        margin = _GAIN * (sizes + abs(self.rewards).max(axis=1)) + 1e-300
        return np.where(self.usable, gains, -np.inf), margin

    def _improved(
        self, policy: Indices, idles: Mask, gains: Floats, margin: Floats
    ) -> tuple[Indices, Floats]:
        """Returns a better policy, and how much each state gains at least by its new action."""
        best = gains.argmax(axis=1)
        switches = (gains[self.states, best] > margin) & ((best != policy) | idles)
        if 0 < switches.sum() < len(policy) / 100:
            pairs = (self.states * self.dynamics.n_actions + best)[switches]
            return self._passed_back(policy, pairs, gains, margin)
        return np.where(switches, best, policy), np.where(switches, gains[self.states, best], 0.0)

    def _passed_back(
        self, policy: Indices, changes: Indices, gains: Floats, margin: Floats
    ) -> tuple[Indices, Floats]:
        """Also changes the actions that a few changes make better, the greatest gain first.

        Without this, an improvement would travel back along a chain by one state in each round.
        """
        (firsts, pairs, chances), count = self._arrivals, self.dynamics.n_actions
        chosen, gain, least = policy.tolist(), gains.ravel().tolist(), margin.tolist()
        rises = [0.0] * len(chosen)
        heap = sorted((-gain[x], x) for x in changes.tolist())
        while heap:
            better = heappop(heap)[1]
            changed = better // count
            if rises[changed]:
                continue
            chosen[changed], rises[changed] = better % count, gain[better]
            for arrival in range(firsts[changed], firsts[changed + 1]):
                pair = pairs[arrival]
                gain[pair] += self.discount * chances[arrival] * rises[changed]
                state = pair // count
                to_beat = max(0, gain[state * count + chosen[state]]) + least[state]
                if not rises[state] and gain[pair] > to_beat:
                    heappush(heap, (-gain[pair], pair))
        return np.array(chosen), np.array(rises)

    @cached_property
    def _arrivals(self) -> tuple[list[int], list[int], list[float]]:
        """The pairs that lead to each state: where its part begins, the pairs, their chances."""
        dynamics, entries = self.dynamics, np.flatnonzero(self.goes_on)
        entries = entries[dynamics.next_state[entries].argsort(kind="stable")]
        firsts = dynamics.next_state[entries].searchsorted(np.arange(dynamics.n_states + 1))
        return firsts.tolist(), dynamics.pair[entries].tolist(), dynamics.prob[entries].tolist()

    def _lasting(self, allowed: Mask) -> Mask:
        """Returns the allowed actions to which a walk can keep, wherever they lead it."""
        left = allowed.sum(axis=1)
        if left.all() or not left.any():
            return allowed
        firsts, pairs, _ = self._arrivals
        kept, counts = allowed.ravel().tolist(), left.tolist()
        dead_ends = np.flatnonzero(left == 0).tolist()
        for dead_end in dead_ends:
            for pair in pairs[firsts[dead_end] : firsts[dead_end + 1]]:
                if kept[pair]:
                    state, kept[pair] = pair // self.dynamics.n_actions, False
                    counts[state] -= 1
                    if not counts[state]:
                        dead_ends.append(state)
        return np.reshape(kept, allowed.shape)

    def _sure_to_stop(self) -> tuple[Mask, Indices]:
        """Finds the actions after which a walk can end or idle for sure, and one that gets on."""
        dynamics, usable = self.dynamics, np.ones(self.rewards.shape, bool)
        while True:
            may_end = usable & (self.ending > 0)
            stops = may_end.any(axis=1) | self.can_idle
            moves = self.goes_on & usable.take(dynamics.pair) & ~stops.take(dynamics.state)
            steps = bfs_on_edges(stops, dynamics.next_state[moves], dynamics.state[moves])
            if not usable[steps == UNREACHED].any():
                is_nearer = moves & (steps[dynamics.next_state] < steps[dynamics.state])
                return usable, (dynamics.expected(is_nearer) + may_end).argmax(axis=1)
            usable = self._lasting(usable & (steps != UNREACHED)[:, None])
