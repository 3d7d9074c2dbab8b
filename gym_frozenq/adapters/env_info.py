"""Makes the layout and the model of an env, through any wrappers."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

import gymnasium as gym
import numpy as np

from gym_frozenq.adapters import gym_internals
from gym_frozenq.adapters.gym_internals import Env, state_of
from gym_frozenq.adapters.observation_spaces import (
    AllObservations,
    is_blackjack,
    state_parts_of,
    table_axes,
)
from gym_frozenq.lake.actions import LAKE_ACTIONS, numbered_actions
from gym_frozenq.lake.maps import parse_map
from gym_frozenq.lake.outcomes import GOES_ON, OUTCOMES
from gym_frozenq.lake.transitions import Transitions
from gym_frozenq.locales import _
from gym_frozenq.mdp.chart_layout import BlackjackLayout, ChartLayout
from gym_frozenq.mdp.layout import (
    CliffLayout,
    Layout,
    ListLayout,
    ObservationMap,
    TaxiLayout,
    ending_of,
)
from gym_frozenq.mdp.model import InexactReason, Model
from gym_frozenq.mdp.numbered_layout import direction_names, live_states


def has_model(env: Env) -> bool:
    """Whether the env lists its transitions in `P`, and its actions can be counted."""
    base = env.unwrapped
    spaces = (base.observation_space, base.action_space, env.action_space)
    is_listed = gym_internals.lists_transitions(base)
    is_counted = all(isinstance(each, gym.spaces.Discrete) for each in spaces)
    return is_listed and (is_counted or gym_internals.is_procedural(env))


class EnvInfo:
    """An env's layout and model. Each is worked out when first asked for, and then kept.

    With `is_live`, figures come from episodes that are played on the env itself.
    """

    def __init__(self, env: Env, *, is_live: bool = False) -> None:
        gym_internals.check_env(env)
        self.env, self.is_live = env, is_live

    @cached_property
    def layout(self) -> Layout:
        """The layout, as the agent meets it. Any env that a table can fit has one."""
        if not has_model(self.env):
            return _layout_of_spaces(self.env)
        base = self.env.unwrapped
        wrappers = [x for x in gym_internals.modifying_wrappers(self.env) if x is not base]
        shows_the_state = not gym_internals.is_procedural(self.env)
        if shows_the_state and all(map(gym_internals.only_maps_rewards, wrappers)):
            return self.bare_layout
        return self.model.layout

    @cached_property
    def bare_layout(self) -> Layout:
        """The layout of the unwrapped env."""
        family = gym_internals.family_of(self.env)
        if family == gym_internals.LAKE:
            desc, physics = gym_internals.map_of(self.env), gym_internals.physics_of(self.env)
            return Layout(desc, LAKE_ACTIONS, physics, is_lake=True)
        if family == gym_internals.CLIFF:
            return CliffLayout(parse_map(CliffLayout.MAP), CliffLayout.ACTIONS)
        if family == gym_internals.TAXI:
            return TaxiLayout(np.full((5, 5), b"F"), TaxiLayout.ACTIONS)
        if family == gym_internals.MDP:
            return gym_internals.declared_layout(self.env)
        return _guessed_layout(self.env.unwrapped, self._dynamics)

    @cached_property
    def _dynamics(self) -> Transitions:
        return gym_internals.listed_transitions(self.env)

    def listed_model(self) -> Model:
        """Returns the model that the unwrapped env declares, under the stack's time limit."""
        if not has_model(self.env):
            raise ValueError(
                _(
                    "this needs an env with Discrete states and actions that lists its "
                    "transitions in P, and {env} does not; use FrozenLake, CliffWalking or "
                    "Taxi, or give your env a P[state][action] of (probability, next state, "
                    "reward, terminated)",
                    env=self.env.unwrapped,
                )
            )
        layout, declared = self.bare_layout, gym_internals.declared_starts(self.env)
        start = np.zeros(layout.n_states) if declared is None else np.array(declared, float).ravel()
        return Model(layout, self._dynamics, start, gym_internals.time_limit_of(self.env))

    @property
    def inexact_reason(self) -> InexactReason | None:
        """Why figures have to be sampled, if they do. It can be asked of an env with no model."""
        if has_model(self.env):
            return self.model.inexact_reason
        return InexactReason("no_model", type(self.env.unwrapped).__name__)

    @cached_property
    def model(self) -> Model:
        """The model of the whole stack, as it is now."""
        env, model = self.env, self.listed_model()
        if gym_internals.is_procedural(env):
            from gym_frozenq.adapters.procedural_models import current_model

            model = current_model(env, model)
        elif gym_internals.modifying_wrappers(env):
            from gym_frozenq.adapters.probing import probed

            model = probed(env, model, lambda base: EnvInfo(base).listed_model())
            model = _with_rows_for_parts(env, model)
        if self.is_live:
            layout = _with_a_real_observation(env, model)
            return replace(model, layout=layout, inexact_reason=InexactReason("live", ""))
        if gym_internals.has_fickle_passenger(env):
            return replace(
                model, inexact_reason=InexactReason("fickle", type(env.unwrapped).__name__)
            )
        return model


def _with_a_real_observation(env: Env, model: Model) -> Layout:
    """Takes an observation from a real reset, where the copy of the env could give none."""
    if model.inexact_reason and model.inexact_reason.kind == "opaque":
        seen, size = env.reset()[0], model.layout.n_states
        if not isinstance(seen, int | np.integer):
            return replace(model.layout, observation_map=ObservationMap([seen] * size, None, size))
    return model.layout


def _layout_of_spaces(env: Env) -> Layout:
    """Lays out an env with no model. All that we know of its states is their observations."""
    parts, n_actions = table_axes(env)
    live, actions = np.ones(parts.n_states, bool), numbered_actions(n_actions)
    if not (parts.keys or parts.parts[0].first):
        return ListLayout.of(live, actions)
    observations = AllObservations(env.observation_space, parts)
    seen = ObservationMap(observations, None, parts.n_states, parts=parts)
    if len(parts.sizes) == 1:
        return replace(ListLayout.of(live, actions), observation_map=seen)
    if is_blackjack(env):
        return BlackjackLayout.of(seen, parts, BlackjackLayout.ACTIONS)
    return ChartLayout.of(seen, parts, actions)


def _with_rows_for_parts(env: Env, model: Model) -> Model:
    """Gives a table a row for each observation, where a wrapper shows the state in parts."""
    seen, parts = model.layout.observation_map, state_parts_of(env.observation_space)
    if seen is None or seen.rows is not None or parts is None:
        return model
    rows = list(map(parts.find, seen.observations))
    if None in rows:  # its space was not updated
        return model
    seen = replace(seen, rows=np.array(rows), n_rows=parts.n_states, parts=parts)
    return replace(model, layout=replace(model.layout, observation_map=seen))


def _guessed_layout(base: Env, dynamics: Transitions) -> Layout:
    """Lays out a user's own env: on its map if it has one that we can read, or else as a list."""
    n_states, n_actions = dynamics.n_states, dynamics.n_actions
    desc = gym_internals.declared_map(base, n_states)
    if desc is not None:
        return Layout(desc, direction_names(dynamics, desc.shape[1]))
    declared = gym_internals.declared_starts(base)
    start = np.eye(1, n_states)[0] if declared is None else np.ravel(declared)
    return ListLayout.of(live_states(dynamics, start), numbered_actions(n_actions))


class OutcomeNamer:
    """Names how each episode of an env ends."""

    def __init__(self, env: Env) -> None:
        self._base = env.unwrapped
        self._desc: object = self
        self._layout: Layout
        self._is_known = gym_internals.family_of(env) is not None

    @property
    def layout(self) -> Layout:
        """The layout of the unwrapped env, made again whenever that gets a new map."""
        desc = getattr(self._base, "desc", None)
        if desc is not self._desc:
            self._desc, self._layout = desc, ListLayout.of(np.ones(1, bool), ())
            if self._is_known or (desc is not None and has_model(self._base)):
                self._layout = EnvInfo(self._base).bare_layout
        return self._layout

    def code(self, observation: Any, terminated: bool, info: Mapping[str, Any]) -> int:
        """Returns the code from `lake.outcomes` for an episode's last step."""
        if not terminated:
            return GOES_ON
        return ending_of(self.layout, state_of(self._base, observation), info)

    def name(self, observation: Any, terminated: bool, info: Mapping[str, Any]) -> str:
        """Returns "goal", "hole", "timeout" or, where the env does not tell, "terminated"."""
        return self.name_in(state_of(self._base, observation), terminated, info)

    def name_in(self, state: Any, terminated: bool, info: Mapping[str, Any]) -> str:
        """Does what `name` does, for a state that the env may have left since."""
        return _OUTCOME_NAMES[ending_of(self.layout, state, info) if terminated else GOES_ON]


_OUTCOME_NAMES: list[str] = OUTCOMES.tolist()
