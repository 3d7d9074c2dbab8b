"""Finds the model of a wrapped or subclassed env, by stepping a copy through each transition."""

import copy
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from types import FunctionType
from typing import Any

import gymnasium as gym
import numpy as np

from gym_frozenq.adapters import gym_internals
from gym_frozenq.adapters.branching import Branches
from gym_frozenq.adapters.code import attribute_names
from gym_frozenq.adapters.controlled_env import ControlledEnv, StepResult
from gym_frozenq.adapters.copying import Copier
from gym_frozenq.adapters.gym_copies import caches_of
from gym_frozenq.adapters.gym_internals import Env, first_of, size_of
from gym_frozenq.adapters.memory import Memory, UntraceableError
from gym_frozenq.adapters.opaque import Opaque, OpaqueError
from gym_frozenq.adapters.proof import Distribution, DrawsError, Proof
from gym_frozenq.adapters.symbolic_env import as_listed
from gym_frozenq.lake.actions import numbered_actions
from gym_frozenq.lake.outcomes import ENDED, GOES_ON, LOST, TRUNCATED, WON
from gym_frozenq.lake.transitions import Transitions
from gym_frozenq.locales import N_
from gym_frozenq.mdp.layout import Layout, ObservationMap
from gym_frozenq.mdp.model import InexactReason, Model
from gym_frozenq.progress import progress

MOST_TRANSITIONS = 1_000_000
_MOST_FOR_A_ROUGH_MODEL = 50_000
Read = Callable[[Env], Model]  # gives the model that an unwrapped env's `P` lists


def probed(env: Env, listed: Model, read: Read) -> Model:
    """Returns the model of the whole stack, given the one that its `P` lists. It never raises.

    Where there is no proof, the model is rough, and its `inexact_reason` names the innermost cause.
    """
    *inner, outermost = layers = gym_internals.modifying_wrappers(env)
    is_alone = outermost is env.unwrapped
    model = as_listed(outermost, listed, read) if is_alone else with_mapped_rewards(layers, listed)
    if model:
        return model
    if len(listed.dynamics.prob) > MOST_TRANSITIONS:
        return _unprobed(env, listed, InexactReason("large", type(outermost).__name__))
    found = _proved(outermost, listed, read, gym_internals.time_limit_of(env, outside=outermost))
    if isinstance(found, Model):
        return found
    for layer in (x for x in inner if isinstance(x.action_space, gym.spaces.Discrete)):
        if isinstance(cause := _proved(layer, listed, read, None), InexactReason):
            found = cause
            break
    return _rough_model(env, listed, read, found)


def with_mapped_rewards(layers: list[Env], listed: Model) -> Model | None:
    """A short way for wrappers whose `reward` is a function of the reward and of nothing else."""
    if not all(map(gym_internals.only_maps_rewards, layers)):
        return None
    branches = Branches(1)
    memory, branches.follows_draws = Memory(branches), False
    for layer in gym_internals.layers(layers[-1]):
        if not any(layer is each for each in layers):
            memory.copier.replace(layer, Opaque("env", branches))
    rewards, where = np.unique(listed.dynamics.reward, return_inverse=True)
    wrappers: list[Any] = memory.copier.copy(layers)
    memory.watch((), ())
    with suppress(Exception):  # whatever it is, the long way will meet it too
        for wrapper in wrappers:
            rewards = np.array([float(wrapper.reward(each)) for each in rewards.tolist()])
            branches.check()
            if memory.read() or branches.has_drawn or branches.condition:
                return None
        reward = rewards[where] * ~listed.absorbing[listed.dynamics.state]
        return replace(listed, dynamics=replace(listed.dynamics, reward=reward))
    return None


def _controlled(env: Env, copier: Copier, listed: Model, read: Read) -> ControlledEnv:
    assert isinstance(copier.unknowns, Branches)
    return ControlledEnv(copier.copy(env), copier.unknowns, listed, read)


def _branches(listed: Model) -> Branches:
    return Branches(most_runs=2000 + 4 * listed.layout.n_states)


def _proved(env: Env, listed: Model, read: Read, outer_limit: int | None) -> Model | InexactReason:
    name, memory = type(env).__name__, Memory(_branches(listed))
    try:
        controlled = _controlled(env, memory.copier, listed, read)
        codes = (x.__code__ for x in memory.copier.holders if isinstance(x, FunctionType))
        reads_p = any("P" in attribute_names(code) for code in codes)
        if reads_p and getattr(controlled.base, "is_unedited", False):
            controlled.base.P = memory.copier.copy(controlled.base.P)  # or it would seem to change
        memory.watch(*caches_of(controlled.base))
        proof = Proof(controlled, memory)
        proof.run(outer_limit)
        builder = _ModelBuilder(controlled, proof.outcomes, proof.observations)
        if builder.has_gaps():
            twin = _controlled(env, Copier(_branches(listed)), listed, read)
            builder = _ModelBuilder(twin, proof.outcomes, proof.observations)
            twin.base_actions = controlled.base_actions
            builder.fill_gaps()
    except DrawsError:
        return InexactReason("draws", name)
    except Exception:  # the user's code can fail on an opaque value with any error at all
        return InexactReason("memory", name)
    model = builder.model(proof.starts, proof.time_limit or outer_limit)
    if proof.has_sampled_starts:
        return replace(model, inexact_reason=InexactReason("no_starts", name))
    return model


def _rough_model(env: Env, listed: Model, read: Read, reason: InexactReason) -> Model:
    """Returns what the first step of an episode does, which is enough to draw by."""
    if len(listed.dynamics.prob) > _MOST_FOR_A_ROUGH_MODEL:
        return _unprobed(env, listed, reason)
    branches = _branches(listed)
    try:
        builder = _ModelBuilder(_controlled(env, Copier(branches), listed, read), {}, {})
        with branches.running():
            starts = builder.fill_gaps()
        model = builder.model(starts, listed.time_limit)
    except OpaqueError as error:
        return _unprobed(env, listed, InexactReason("opaque", error.name))
    except UntraceableError:
        return _unprobed(env, listed, reason)
    except Exception as error:  # sampling will raise it again, if it is not of our own making
        return _unprobed(env, listed, InexactReason("broken", f"{reason.culprit} ({error!r})"))
    if branches.condition:
        reason = InexactReason("opaque", branches.condition)
    return replace(model, inexact_reason=reason)


def _unprobed(env: Env, listed: Model, reason: InexactReason) -> Model:
    """Returns a model with the stack's spaces and as much of `P` as fits them."""
    count, layout, old = size_of(env.action_space), listed.layout, listed.dynamics
    rows = int(getattr(env.observation_space, "n", layout.n_states))
    seen = [first_of(env.observation_space) + state % rows for state in range(layout.n_states)]
    if count != old.n_actions:
        layout = replace(layout, actions=numbered_actions(count), action_mask=None)
        pairs = np.add.outer(
            np.arange(old.n_states) * old.n_actions, np.arange(count) % old.n_actions
        )
        entries, counts = old.first[pairs.ravel()], np.ones(pairs.size)
        columns = (counts, old.next_state[entries], old.reward[entries], old.done[entries])
        old = Transitions(old.n_states, count, np.arange(pairs.size), *columns)
    layout = _with_observations(layout, env, seen)
    return replace(listed, layout=layout, dynamics=old, inexact_reason=reason)


class _ModelBuilder:
    """The outcomes and the observations of the states, as far as they are known."""

    def __init__(
        self,
        env: ControlledEnv,
        outcomes: dict[int, list[Distribution]],
        observations: dict[int, Any],
    ) -> None:
        self._env, self._outcomes, self._observations = env, outcomes, observations

    def _unknown_states(self) -> set[int]:
        return set(np.flatnonzero(~self._env.listed.absorbing).tolist()) - self._outcomes.keys()

    def has_gaps(self) -> bool:
        """Whether there are states that no episode reaches."""
        n_states = self._env.listed.layout.n_states
        return len(self._observations) < n_states or bool(self._unknown_states())

    def fill_gaps(self) -> list[tuple[float, int]]:
        """Puts the env in each state that is not known yet. Returns the starts of one `reset`."""
        env, env.branches.follows_conditions = self._env, False
        starts = env.branches.outcomes(env.reset)
        is_live = env.listed.layout.live
        for state in progress(self._unknown_states(), N_("Reading the env")):
            try:
                self._outcomes[state] = [
                    env.branches.outcomes(lambda: self._take(state, action))  # noqa: B023
                    for action in range(env.n_actions)
                ]
            except Exception:  # an ending that does not absorb; an env may refuse to go on
                if is_live[state]:
                    raise
        for state in set(range(env.listed.layout.n_states)) - self._observations.keys():
            env.reset(state)
            self._note(state)
        return starts

    def _note(self, state: int) -> None:
        if state not in self._observations:
            np.asarray(self._env.observation, object)  # which refuses an opaque one
            self._observations[state] = copy.deepcopy(self._env.observation)

    def _take(self, state: int, action: int) -> StepResult:
        # From a reset, so that a wrapper which keeps the last observation has the right one.
        if self._env.reset(state) == state:
            self._note(state)
        step = self._env.step(action, state)
        self._note(step.state)
        return step

    def model(self, starts: Iterable[tuple[float, int]], time_limit: int | None) -> Model:
        """Returns the model. States that are never acted in rest, as a lake's holes do."""
        env, size = self._env, self._env.listed.layout.n_states
        rows = [
            row
            for state in range(size)
            for row in self._outcomes.get(state)
            or [[(1.0, StepResult(state, 0.0, LOST))]] * env.n_actions
        ]
        probs, steps = zip(*chain.from_iterable(rows), strict=True)
        columns: Any = np.fromiter(chain.from_iterable(steps), float).reshape(-1, 3).T
        next_state, endings = columns[0].astype(np.intp), columns[2].astype(np.uint8)
        if (endings == WON).any():  # an env may set is_success only when it is true
            endings[endings == ENDED] = LOST
        if time_limit == 1:
            endings[endings == TRUNCATED] = GOES_ON
        pair = np.repeat(np.arange(len(rows)), list(map(len, rows)))
        columns = (np.array(probs), next_state, columns[1].copy(), endings != GOES_ON)
        dynamics = Transitions(size, env.n_actions, pair, *columns)
        chances, states = zip(*starts, strict=True)
        start = np.bincount(states, chances, size) / sum(chances)
        return Model(self._layout(), dynamics, start, time_limit, endings)

    def _layout(self) -> Layout:
        env, layout = self._env, self._env.listed.layout
        passed_on = [min(each, default=0) for each in env.base_actions]
        is_renaming = len(set(passed_on)) == sum(map(len, env.base_actions)) == env.n_actions
        names = tuple(layout.actions[each] for each in passed_on) if is_renaming else ("0",)
        if names[0].isdecimal():
            names = numbered_actions(env.n_actions)
        seen = [self._observations[state] for state in range(layout.n_states)]
        mask = layout.action_mask
        is_kept = mask is not None and passed_on == list(range(len(layout.actions))) and is_renaming
        layout = replace(layout, actions=names, action_mask=mask if is_kept else None)
        return _with_observations(layout, env.env, seen)


def _with_observations(layout: Layout, env: Env, observations: list[Any]) -> Layout:
    space, size = env.observation_space, layout.n_states
    # A wrapper may have changed the observations, and not their space.
    are_integers = all(isinstance(each, int | np.integer) for each in observations)
    if not (isinstance(space, gym.spaces.Discrete) and are_integers):
        return replace(layout, observation_map=ObservationMap(observations, None, size))
    if space.n == size and observations == list(range(size)):
        return layout
    rows = np.clip(np.array(observations) - space.start, 0, space.n - 1)
    seen = ObservationMap(observations, rows, int(space.n), int(space.start))
    return replace(layout, observation_map=seen)
