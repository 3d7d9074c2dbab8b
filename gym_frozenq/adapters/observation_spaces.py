"""Counts the observations of a `Discrete`, `MultiDiscrete`, `Tuple` or `Dict` space."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from gymnasium import Space, spaces

from gym_frozenq.adapters.gym_internals import Env, check_env, check_keeps_its_map
from gym_frozenq.locales import _
from gym_frozenq.mdp.state_parts import StatePart, StateParts

_MOST_STATES = 10_000_000  # parts multiply, so a modest space can ask for terabytes


def _parts(space: Space[Any], path: tuple[int | str, ...]) -> list[StatePart | None]:
    """Returns each number's part, and None for what cannot be counted."""
    if isinstance(space, spaces.Discrete):
        return [StatePart(path, int(space.start), int(space.n))]
    if isinstance(space, spaces.MultiDiscrete):
        sizes = np.ndenumerate(space.nvec)
        return [StatePart((*path, *at), int(space.start[at]), int(n)) for at, n in sizes]
    if isinstance(space, spaces.Tuple | spaces.Dict):
        inner = space.items() if isinstance(space, spaces.Dict) else enumerate(space)
        return [part for key, each in inner for part in _parts(each, (*path, key))]
    return [None]


def state_parts_of(space: Space[Any]) -> StateParts | None:
    """Returns the parts of a space's observations, if a table can have a row for each."""
    found = _parts(space, ())
    if not found or None in found:
        return None
    parts = StateParts(tuple(filter(None, found)))
    return parts if len(found) == 1 or parts.n_states <= _MOST_STATES else None


def table_axes(env: Env) -> tuple[StateParts, int]:
    """Returns the rows of an env's table and its number of columns, or says why it has none."""
    check_env(env)
    check_keeps_its_map(env)
    states, actions = env.observation_space, env.action_space
    parts = state_parts_of(states)
    if parts is None or not isinstance(actions, spaces.Discrete):
        raise ValueError(
            _(
                "a Q-table needs Discrete actions, and states that are Discrete or made of "
                "Discrete parts (Tuple, MultiDiscrete or Dict, up to {most:,} states), but this "
                "env has {states} and {actions}; wrap it so that it has, for example by putting "
                "each number into bins",
                most=_MOST_STATES,
                states=states,
                actions=actions,
            )
        )
    return parts, int(actions.n)


def is_blackjack(env: Env) -> bool:
    """Whether this is Gymnasium's Blackjack, with its own observations and actions."""
    base = env.unwrapped
    modules = [kind.__module__ for kind in type(base).__mro__]
    stock = spaces.Tuple(map(spaces.Discrete, (32, 11, 2))), spaces.Discrete(2)
    has_stock_spaces = (env.observation_space, env.action_space) == stock
    return "gymnasium.envs.toy_text.blackjack" in modules and has_stock_spaces


class AllObservations(Sequence[Any]):
    """The observation of each row of a table. Each is made when it is asked for."""

    def __init__(self, space: Space[Any], parts: StateParts) -> None:
        self._space, self._parts = space, parts

    def __len__(self) -> int:
        return self._parts.n_states

    def __getitem__(self, row: Any) -> Any:
        places = np.unravel_index(range(len(self))[row], self._parts.sizes)
        numbers = (int(n) + part.first for n, part in zip(places, self._parts.parts, strict=True))
        return _observation(self._space, numbers)


def _observation(space: Space[Any], numbers: Iterator[int]) -> Any:
    if isinstance(space, spaces.MultiDiscrete):
        return np.fromiter(numbers, space.dtype, space.nvec.size).reshape(space.shape)
    if isinstance(space, spaces.Tuple):
        return tuple(_observation(each, numbers) for each in space)
    if isinstance(space, spaces.Dict):
        return {key: _observation(each, numbers) for key, each in space.items()}
    return next(numbers)
