"""Everything that exact analysis and the compiled loop need to know of an env."""

from dataclasses import dataclass
from functools import cached_property
from hashlib import sha1
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gym_frozenq.lake.dynamics import cdf_of
from gym_frozenq.lake.graph import UNREACHED, Indices, bfs_on_edges
from gym_frozenq.lake.outcomes import ENDED, TRUNCATED, WON
from gym_frozenq.lake.transitions import Floats, Mask, Transitions
from gym_frozenq.locales import N_, _
from gym_frozenq.mdp.layout import Layout

_REASONS = {
    "draws": N_("{culprit} draws random numbers of its own"),
    "memory": N_(
        "what {culprit} returns depends on more than the state, the action and the "
        "outcome, as it does with a memory of earlier steps"
    ),
    "starts": N_("{culprit} chooses the start by itself"),  # only in stored studies
    "no_starts": N_("{culprit} chooses the start with draws that we cannot follow"),
    "fickle": N_("the fickle passenger of {culprit} changes the destination outside P"),
    "broken": N_("stepping through each transition failed in {culprit}"),
    "large": N_("the env has too many transitions to step {culprit} through each of them"),
    "random_policy": N_("{culprit} chooses at random"),
    "opaque": N_("a result depends on {culprit}, which we cannot look into"),
    "no_model": N_("{culprit} does not list its transitions in P"),
    "changing_maps": N_("we cannot follow {culprit} over maps that change"),
    "live": N_("live=True was given"),
}


class InexactReason(NamedTuple):
    """Why figures cannot be exact: a kind of reason, and the code that is the cause."""

    kind: str
    culprit: str

    def text(self) -> str:
        """Returns the cause as a clause."""
        return _(_REASONS[self.kind], culprit=self.culprit)


@dataclass(frozen=True, eq=False)
class Model:
    """The env that an agent faces, wrappers included.

    Attributes:
        layout: Its map, and the names of its actions.
        dynamics: Its transitions, between the states of the unwrapped env.
        start: The chance of starting in each state.
        time_limit: The most steps in an episode.
        seen_endings: The `endings`, if they were found by stepping wrappers and not from the map.
        inexact_reason: Why this model is only approximate, or None if it is exact.
    """

    layout: Layout
    dynamics: Transitions
    start: Floats
    time_limit: int | None
    seen_endings: NDArray[np.uint8] | None = None
    inexact_reason: InexactReason | None = None

    @cached_property
    def endings(self) -> NDArray[np.uint8]:
        """For each transition, a code from `lake.outcomes`."""
        done, goals = self.dynamics.done, self.layout.goals
        if self.seen_endings is not None:
            return self.seen_endings
        if goals is None:
            return np.multiply(done, ENDED, dtype=np.uint8, casting="unsafe")
        return endings_by_map(done, self.dynamics.next_state, goals)

    @cached_property
    def wins(self) -> Mask:
        """The transitions that are a success."""
        return np.equal(self.endings, WON)

    @cached_property
    def truncations(self) -> Mask:
        """The transitions on which a wrapper truncates the episode."""
        return np.equal(self.endings, TRUNCATED)

    @cached_property
    def tells_success(self) -> bool:
        """Whether the env shows which endings are a success."""
        is_by_the_map = self.seen_endings is None and self.layout.goals is not None
        return is_by_the_map or bool(self.wins.any())

    @cached_property
    def absorbing(self) -> Mask:
        """The states in which every action stays put and ends the episode."""
        return self.dynamics.absorbing()

    @cached_property
    def steps_to_goal(self) -> Indices:
        """The length of the shortest path from each state to a success, or `UNREACHED`."""
        return self.steps_to(self.wins)

    def steps_to(self, marked: Mask) -> Indices:
        """Returns the length of the shortest path from each state through a marked transition."""
        dynamics, goes_on = self.dynamics, ~self.dynamics.done
        backwards = dynamics.next_state[goes_on], dynamics.state[goes_on]
        steps = bfs_on_edges(dynamics.states_with(marked), *backwards)
        return np.where(steps == UNREACHED, UNREACHED, steps + 1)

    @cached_property
    def success_reward(self) -> float | None:
        """The reward for a success, if that is always the same and every other reward is 0."""
        dynamics = self.dynamics
        has_reward = dynamics.reward != 0
        if (has_reward & ~self.wins).any():
            return None
        rewards = dynamics.reward[self.wins & ~self.absorbing.take(dynamics.state)]
        return float(rewards[0]) if rewards.size and rewards.min() == rewards.max() > 0 else None

    def digest(self, *, rewards: bool) -> bytes:
        """Returns a hash of the model, with or without its rewards, as a key for a cache."""
        digest, dynamics = sha1(usedforsecurity=False), self.dynamics
        arrays = [dynamics.pair, dynamics.prob, dynamics.next_state, self.endings, self.start]
        for array in [*arrays, dynamics.reward] if rewards else arrays:
            digest.update(np.ascontiguousarray(array).data)
        return digest.digest()


def endings_by_map(done: Mask, next_state: Indices, goals: Mask) -> NDArray[np.uint8]:
    """Returns a code from `lake.outcomes` for each transition, where the map tells the goals."""
    return np.add(done, done & goals.take(next_state), dtype=np.uint8)


def start_choices(start: Floats) -> tuple[Indices, Floats]:
    """Returns the states in which an episode can start, and the CDF that picks one."""
    starts = np.flatnonzero(start)
    return starts, cdf_of(start[starts])
