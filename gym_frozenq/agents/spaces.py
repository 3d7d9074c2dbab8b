"""Fits an agent's table to an env: its size, its first values, and the checks of its indexes."""

import numbers
import reprlib
import warnings
from dataclasses import dataclass
from operator import index
from typing import Any

import numpy as np

from gym_frozenq import checks
from gym_frozenq.adapters.env_info import EnvInfo
from gym_frozenq.adapters.gym_internals import LAKE, MDP, family_of, first_of
from gym_frozenq.adapters.observation_spaces import table_axes
from gym_frozenq.formats.tables.shape import Shape
from gym_frozenq.lake.actions import Actions, numbered_actions
from gym_frozenq.lake.dynamics import Floats
from gym_frozenq.locales import _
from gym_frozenq.mdp.model import Model
from gym_frozenq.mdp.state_parts import StateParts

_FLAGS = (bool, np.bool_)


@dataclass
class Spaces:
    """An env's states and actions. A table has a row for each state, and counts from 0."""

    states: StateParts
    first_action: int
    action_names: Actions

    def __post_init__(self) -> None:
        self.n_states, self.n_actions = self.states.n_states, len(self.action_names)
        self.first_state = self.states.parts[0].first
        is_plain = not (self.states.keys or self.first_state or self.first_action)
        # The observations below this number are their own rows, which is quick to check.
        self._n_plain = self.n_states if is_plain else 0

    @classmethod
    def of(cls, env_info: EnvInfo) -> "Spaces":
        """Reads them from an env, whose states and actions must be countable."""
        (states, n_actions), model = table_axes(env_info.env), _known_model(env_info)
        names = model.layout.actions if model else numbered_actions(n_actions)
        return cls(states, first_of(env_info.env.action_space), names)

    def checked_state(self, obs: Any) -> int:
        """Returns the table's row for an observation."""
        if type(obs) is int and 0 <= obs < self._n_plain:
            return obs
        if self.states.keys:
            return self.states.row_of(obs)
        try:
            state = index(obs) - self.first_state
        except TypeError:
            raise ValueError(
                _(
                    "the observation must be one integer, not {observation}; reset() returns a "
                    "pair, so unpack it: obs, info = env.reset()",
                    observation=reprlib.repr(obs),
                )
            ) from None
        if 0 <= state < self.n_states:
            return state
        raise ValueError(
            _(
                "state {state} is outside this agent's table of {count} states; the agent "
                "was made for another lake, so make one from this env: QLearningAgent(env)",
                state=obs,
                count=self.n_states,
            )
        )

    def checked_step(
        self, obs: Any, action: int, terminated: bool, next_obs: Any
    ) -> tuple[int, int, bool, int]:
        """Returns the same four as plain Python values, which count from 0."""
        if (  # the usual case, which has to be quick
            type(obs) is type(action) is type(next_obs) is int
            and type(terminated) is bool
            and 0 <= obs < self._n_plain
            and 0 <= next_obs < self._n_plain
            and 0 <= action < self.n_actions
        ):
            return obs, action, terminated, next_obs
        is_flag = isinstance(terminated, _FLAGS) or (
            not np.ndim(terminated) and terminated in (0, 1)
        )
        if isinstance(next_obs, _FLAGS) or not is_flag:
            raise checks.WrongCall(
                _(
                    "the order is agent.update(obs, action, reward, terminated, next_obs), but "
                    "terminated is {terminated!r} and next_obs is {next_obs!r}",
                    terminated=terminated,
                    next_obs=next_obs,
                )
            )
        first, last = self.first_action, self.first_action + self.n_actions - 1
        if not isinstance(action, np.integer | int) or not first <= int(action) <= last:
            action = checks.integer("action", action, first, last)
        state, next_state = self.checked_state(obs), self.checked_state(next_obs)
        return state, int(action) - first, bool(terminated), next_state

    def checked_table(self, table: object) -> Floats:
        """Returns a user's table, in any form that we read, as an array of states × actions."""
        return _as_array(table, Shape(self.n_states, self.action_names), self.states)


def warn_if_changed_in_place(obs: object) -> None:
    """Warns of an observation that is no longer what it was when the env returned it."""
    if isinstance(obs, np.ndarray | dict | list):
        warnings.warn(
            _(
                "obs and next_obs are the same object, so the agent cannot see where the step "
                "began. Make the env's reset and step return a copy, such as self.position.copy()."
            ),
            stacklevel=3,
        )


def best_reward_of(env_info: EnvInfo) -> float:
    """Returns the highest reward of a lake or of our MDP, but at least 0. Elsewhere it is 0."""
    model = _known_model(env_info)
    return max(0.0, float(model.dynamics.reward.max())) if model else 0.0


def initial_table(env_info: EnvInfo, spaces: Spaces, initial_q: object) -> Floats:
    """Makes a table from a number or from another table. Rows of holes and goals are 0."""
    if isinstance(initial_q, numbers.Number):
        table = np.full((spaces.n_states, spaces.n_actions), checks.number("initial_q", initial_q))
    else:
        layout = env_info.layout
        given = _as_array(initial_q, layout.shape, spaces.states, layout.row_names)
        table = np.array(given, order="C")
    model = _known_model(env_info)
    if model and not model.inexact_reason:
        table[model.layout.by_row(model.absorbing)] = 0.0
    return table


def _known_model(env_info: EnvInfo) -> Model | None:
    return env_info.model if family_of(env_info.env) in (LAKE, MDP) else None


def _as_array(
    table: object, shape: Shape, states: StateParts, names: tuple[str, ...] = ()
) -> Floats:
    from gym_frozenq.adapters.tables import table_of  # only now, as it loads the readers of files

    return table_of(table, shape, states, names)
