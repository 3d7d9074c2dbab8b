"""Proves that what an env's steps give depends only on the state, the action and its own draws.

It takes every transition that can be reached, and keeps the variables that changed on the way.

- A variable that always has the same value in a state, such as the last observation, is harmless.
- One that counts the steps of the episode is a `_Clock`, which notes what it is compared with. That
  finds a time limit, whoever keeps it.
- Any other one is made opaque. If all results still come out, and are the same on both sides of
  every condition on it, then that memory cannot matter.
- None, True and False are never made opaque, since `is` cannot be intercepted. A state is tried
  with each combination of them that occurs.
"""

import copy
import math
import operator
from collections.abc import Callable, Iterator
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from gym_frozenq.adapters.branching import DependsOnOpaqueError
from gym_frozenq.adapters.contents import SCALARS
from gym_frozenq.adapters.controlled_env import ControlledEnv, StepResult
from gym_frozenq.adapters.memory import UNSET, Memory, UntraceableError
from gym_frozenq.adapters.opaque import COMPARISONS, Opaque, OpaqueTruth
from gym_frozenq.lake.outcomes import GOES_ON, TRUNCATED
from gym_frozenq.locales import N_
from gym_frozenq.mdp.layout import key_of
from gym_frozenq.progress import progress

Distribution = list[tuple[float, StepResult]]  # each with its chance

_FLAGS = {id(each): str(each) for each in (None, True, False, UNSET)}
_BETWEEN_EPISODES = -1  # in place of a state
_MOST_COMBINATIONS, _MOST_TIMES, _SAMPLED_STARTS = 16, 5, 200


class DrawsError(Exception):
    """A step has made a draw that was not followed."""


class _RestartSearch(Exception):
    """Something new is known of a variable, and so the search has to begin again."""


class _Clock(Opaque):
    """A count of steps. Sums and comparisons are worked out, and anything else is opaque.

    It is `sign` times the variable with that `number`, plus a constant.
    """

    __slots__ = ("_count", "_number", "_proof", "_sign")
    _count: int
    _number: int
    _proof: "Proof"
    _sign: int

    def __init__(self, proof: "Proof", number: int, count: int, sign: int = 1) -> None:
        Opaque.__init__(self, proof.memory.variables[number].name, proof.env.branches)
        for slot, value in zip(self.__slots__, (count, number, proof, sign), strict=True):
            object.__setattr__(self, slot, value)

    def __add__(self, other: Any) -> Any:
        if type(other) is not int:
            return self._absorb()
        return _Clock(self._proof, self._number, self._count + other, self._sign)

    __radd__ = __add__

    def __sub__(self, other: Any) -> Any:
        return self + -other

    def __rsub__(self, other: Any) -> Any:
        return _Clock(self._proof, self._number, -self._count, -self._sign) + other

    def __bool__(self) -> bool:
        return bool(operator.ne(self, 0))


def _comparison(compare: Callable[[Any, Any], Any]) -> Callable[[_Clock, Any], Any]:
    def method(clock: _Clock, bound: Any) -> Any:
        if not isinstance(bound, int | float | np.number):
            return clock._compare(bound)
        clock._proof.comparisons.add((clock._number, clock._sign, clock._count, compare, bound))
        return compare(clock._count, bound)

    return method


for _name in COMPARISONS:
    setattr(_Clock, f"__{_name}__", _comparison(getattr(operator, _name)))


class _Node(NamedTuple):
    """A state, with what the variables hold there."""

    state: int
    values: list[Any]
    summary: list[Any]
    is_plain: bool  # whether the values can be used again with no copying


class Proof:
    """Call `run`, which raises if there is no proof.

    Attributes:
        starts: The chance of each start.
        outcomes: What each action can lead to, by the state.
        observations: What each state looks like.
        time_limit: The step at which the stack truncates every episode, if it does.
        has_sampled_starts: Whether `reset` made draws that were not followed.
        comparisons: What the clocks were compared with.
    """

    def __init__(self, env: ControlledEnv, memory: Memory) -> None:
        self.env, self.memory = env, memory
        self._opaque: set[int] = set()  # variables, by their numbers
        self._opaque_at_reset: set[int] = set()
        self._clocks: set[int] = set()
        self._has_hidden_data = self._is_concrete = self.has_sampled_starts = False

    def run(self, longest: int | None) -> None:
        """Looks at episodes of up to `longest` steps."""
        while True:
            self.starts: list[tuple[float, int]] = []
            self.outcomes: dict[int, list[Distribution]] = {}
            self.observations: dict[int, Any] = {}
            self._obs_keys: dict[int, Any] = {}
            try:
                self._search(longest)
                if self._has_hidden_data:
                    # `seen.get(state) is None` is False for an opaque `seen`, and nothing tells us.
                    # So the results must also be those that the real data gives.
                    self._is_concrete = True
                    self._search(1)
                return self.memory.check_locked()
            except _RestartSearch:
                self._is_concrete = False
            except ValueError:  # perhaps from writing to a large array
                if self.env.branches.needed or not self.memory.unlock_arrays():
                    raise

    def _search(self, longest: int | None) -> None:
        memory, limit = self.memory, None
        numbers = range(len(memory.variables))
        unknown = self._opaque | self._clocks
        self._is_compared = [number not in unknown for number in numbers]
        unknown |= self._opaque_at_reset
        self._is_compared_at_reset = [number not in unknown for number in numbers]
        self._stand_ins = [Opaque(each.name, self.env.branches) for each in memory.variables]
        self._discoveries = memory.discoveries
        self._first_counts: dict[int, int] = {}
        self._rates: dict[int, int] = {}
        self._nodes: dict[tuple[Any, ...], _Node] = {}
        self._queue: list[_Node] = []
        self.comparisons: set[tuple[Any, ...]] = set()
        self._time: float = 0
        self._arrive(_BETWEEN_EPISODES, memory.first_values())
        for _ in range(_MOST_TIMES):
            # At a later time, steps must give the same results, or the same ones cut short.
            self._can_be = {"same", "cut"} if self._time else {"same"}
            for node in progress(self._queued_nodes(), N_("Reading the env")):
                (self._try_reset if node.state == _BETWEEN_EPISODES else self._try_steps)(node)
            if "same" not in self._can_be:
                limit = int(self._time) + 1
            self._time += min(self._steps_until_a_change(), default=math.inf)
            if limit or self._time >= (longest or math.inf):
                self.time_limit: int | None = self.time_limit if self._is_concrete else limit
                return
            self.comparisons = set()
        raise DependsOnOpaqueError

    def _queued_nodes(self) -> Iterator[_Node]:
        for node in self._queue:  # which grows meanwhile
            if len(self._queue) > _MOST_COMBINATIONS * (
                len(self.outcomes) + len(self._obs_keys) + 4
            ):
                raise DependsOnOpaqueError
            yield node

    def _steps_until_a_change(self) -> Iterator[int]:
        for number, sign, count, compare, bound in self.comparisons:
            rate = sign * self._rates.get(number, 0)
            if rate and math.isfinite(bound):
                steps = math.ceil((bound - count) / rate)
                for later in (steps, steps + 1):
                    if later > 0 and compare(count + rate * later, bound) != compare(count, bound):
                        yield later

    def _try_reset(self, node: _Node) -> None:
        branches = self.env.branches
        starts = branches.outcomes(lambda: self._reset(node))
        if branches.has_drawn_unfollowed:
            raise DrawsError
        if branches.has_drawn:
            most, branches.most_draws, self.has_sampled_starts = branches.most_draws, 0, True
            self.starts = [(1.0, self._reset(node)) for _ in range(_SAMPLED_STARTS)]
            branches.most_draws, branches.has_drawn = most, False
        self.starts = self.starts or starts
        if starts != self.starts and not self.has_sampled_starts:
            raise DependsOnOpaqueError

    def _try_steps(self, node: _Node) -> None:
        env, branches = self.env, self.env.branches
        values = node.values[:]
        for number in self._clocks:
            count = self._first_counts[number] + self._rates.get(number, 0) * int(self._time)
            values[number] = _Clock(self, number, count)
        found = [
            branches.outcomes(lambda: self._step(node, values, action))  # noqa: B023
            for action in range(env.n_actions)
        ]
        if branches.has_drawn:
            raise DrawsError
        known = self.outcomes.setdefault(node.state, found)
        if self._time or known is not found:
            cut = [[(p, x._replace(ending=x.ending or TRUNCATED)) for p, x in row] for row in known]
            self._can_be &= {way for way, rows in (("same", known), ("cut", cut)) if rows == found}
            if not self._can_be:
                raise DependsOnOpaqueError

    def _restore(self, node: _Node, values: list[Any]) -> None:
        self.env.state = node.state
        self.memory.write(values if node.is_plain else self._duplicate(values, node.state))

    def _duplicate(self, values: list[Any], state: int) -> list[Any]:
        """Copies the values that are compared. The others are opaque, or are left to pile up."""
        mask = self._is_compared_at_reset if state == _BETWEEN_EPISODES else self._is_compared
        copies = iter(self.memory.duplicate(list(compress(values, mask))))
        return [next(copies) if kept else x for x, kept in zip(values, mask, strict=True)]

    def _read(self) -> list[Any]:
        values = self.memory.read()
        if self.memory.discoveries != self._discoveries:
            raise _RestartSearch
        if OpaqueTruth in map(type, values):  # it may have met an `is True` already
            raise DependsOnOpaqueError
        return values

    def _reset(self, node: _Node) -> int:
        self._restore(node, node.values)
        state, values = self.env.reset(), self._read()
        for number in self._clocks:
            count = values[number]
            if type(count) is not int or self._first_counts.setdefault(number, count) != count:
                self._make_opaque(number, state)
        self._arrive(state, values)
        return state

    def _step(self, node: _Node, before: list[Any], action: int) -> StepResult:
        self._restore(node, before)
        step, values = self.env.step(action), self._read()
        if step.ending != GOES_ON:
            if step.state not in self.observations:
                self.observations[step.state] = copy.deepcopy(self.env.observation)
            self._arrive(_BETWEEN_EPISODES, values)
            return step
        for number in self._clocks:
            clock = values[number]
            is_clock = type(clock) is _Clock and (clock._number, clock._sign) == (number, 1)
            rate = clock._count - before[number]._count if is_clock else None
            if rate is None or self._rates.setdefault(number, rate) != rate:
                self._make_opaque(number, step.state)
        self._arrive(step.state, values)
        return step

    def _arrive(self, state: int, values: list[Any]) -> None:
        """Compares the variables with what they held before in this state, or notes a new node."""
        is_between = state == _BETWEEN_EPISODES
        mask = self._is_compared_at_reset if is_between else self._is_compared
        summary = list(compress(values, mask))
        if not (is_plain := SCALARS.issuperset(map(type, summary))):
            summary = [self._summary(n, values[n], state) for n in compress(range(len(mask)), mask)]
        key = (state, *map(_FLAGS.get, map(id, values)))
        if node := self._nodes.get(key):
            if summary != node.summary:
                self._on_mismatch(node, values, summary, mask)
        else:
            kept = values[:] if is_plain else self._duplicate(values, state)
            for number, value in enumerate(values):
                if not (mask[number] or self._is_concrete or id(value) in _FLAGS):
                    kept[number] = self._stand_ins[number]
            self._nodes[key] = _Node(state, kept, summary, is_plain)
            self._queue.append(self._nodes[key])
            if not is_between:  # since an episode can be abandoned in any state
                self._arrive(_BETWEEN_EPISODES, values)
        if not is_between:
            self._check_observation(state)

    def _check_observation(self, state: int) -> None:
        seen = self.env.observation
        key = seen if type(seen) is int else key_of(seen)
        if state not in self._obs_keys:
            self._obs_keys[state] = key
            self.observations[state] = seen if key is seen else copy.deepcopy(seen)
        elif self._obs_keys[state] != key:
            raise DependsOnOpaqueError

    def _summary(self, number: int, value: Any, state: int) -> Any:
        try:
            return self.memory.summary(value)
        except UntraceableError:
            self._has_hidden_data |= not isinstance(value, Opaque)
            self._make_opaque(number, state)

    def _on_mismatch(self, node: _Node, values: list[Any], summary: list[Any], mask: Any) -> None:
        numbers = compress(range(len(mask)), mask)
        pairs = zip(numbers, summary, node.summary, strict=True)
        number = next(number for number, new, old in pairs if new != old)
        if type(values[number]) is int and node.state != _BETWEEN_EPISODES:
            self._clocks.add(number)
            raise _RestartSearch
        self._has_hidden_data |= type(values[number]) not in SCALARS
        self._make_opaque(number, node.state)

    def _make_opaque(self, number: int, state: int) -> None:
        (self._opaque_at_reset if state == _BETWEEN_EPISODES else self._opaque).add(number)
        self._clocks -= self._opaque
        raise _RestartSearch
