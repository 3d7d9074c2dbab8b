"""Reads a policy for an env that has no model, and so can only be played."""

import copy
import random
from dataclasses import replace
from typing import Any

import gymnasium as gym
import numpy as np

from gym_frozenq.adapters.copying import Copier
from gym_frozenq.adapters.env_info import EnvInfo, has_model
from gym_frozenq.adapters.gym_internals import first_of, size_of
from gym_frozenq.adapters.observation_spaces import state_parts_of
from gym_frozenq.adapters.tables import estimate_of, needs_calling
from gym_frozenq.lake.actions import numbered_actions
from gym_frozenq.locales import _
from gym_frozenq.mdp.estimate import Estimate
from gym_frozenq.mdp.layout import Layout, ListLayout, ObservationMap, key_of

_TRIAL_STEPS = 100


def estimate_to_play(q: object, env_info: EnvInfo, discount: float | None = None) -> Estimate:
    """Does what `estimate_of` does, for an env with or without a model.

    Without one, code is asked about a state only when an episode gets there: the space may hold
    many states that never occur, or too many to count.
    """
    env = env_info.env
    if not isinstance(env.action_space, gym.spaces.Discrete):
        raise ValueError(
            _(
                "a policy needs Discrete actions, but this env has {actions}",
                actions=env.action_space,
            )
        )
    if has_model(env) or not needs_calling(q):
        return estimate_of(q, env_info, discount)
    as_met = EnvInfo(env)
    as_met.layout = _layout_of(some_observations(env_info), env_info)
    return estimate_of(q, as_met, discount)._replace(inexact_reason=env_info.inexact_reason)


def some_observations(env_info: EnvInfo) -> list[Any]:
    """Takes a few random steps. A policy's answers there tell what kind of answers it gives."""
    copier, rng, seen = Copier(), random.Random(0), list[Any]()
    env = env_info.env if env_info.is_live else copier.copy(env_info.env)
    first, count = first_of(env.action_space), size_of(env.action_space)
    with copier.unknowns.running():
        while len(seen) < _TRIAL_STEPS:
            observation, ends = env.reset()[0], [False]
            while not any(ends) and len(seen) < _TRIAL_STEPS:
                key_of(observation)  # which refuses an opaque one
                seen.append(copy.deepcopy(observation))
                observation, __, *ends = env.step(first + rng.randrange(count))[:4]
    return seen


def _layout_of(observations: list[Any], env_info: EnvInfo) -> Layout:
    """Returns a layout in which the agent acts only where it sees one of these."""
    env = env_info.env
    if parts := state_parts_of(env.observation_space):
        live, whole = np.zeros(parts.n_states, bool), env_info.layout
        live[list(map(parts.row_of, observations))] = True
        return replace(ListLayout.of(live, whole.actions), observation_map=whole.observation_map)
    actions = numbered_actions(size_of(env.action_space))
    seen = ObservationMap(observations, None, len(observations))
    return replace(ListLayout.of(np.ones(seen.n_rows, bool), actions), observation_map=seen)
