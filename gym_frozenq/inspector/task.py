"""A task: all the envs that were made alike."""

import inspect
import zlib
from contextlib import suppress
from functools import cached_property, lru_cache
from typing import Any

import gymnasium as gym
import numpy as np

from gym_frozenq.adapters import gym_internals
from gym_frozenq.adapters.env_info import EnvInfo, OutcomeNamer, has_model
from gym_frozenq.adapters.gym_internals import Env
from gym_frozenq.adapters.observation_spaces import is_blackjack
from gym_frozenq.formats.tables.shape import Shape
from gym_frozenq.lake.actions import numbered_actions
from gym_frozenq.lake.outcomes import GOAL, HOLE, TERMINATED
from gym_frozenq.lake.tiles import Tile

Call = tuple[tuple[Any, ...], dict[str, Any]]  # the arguments with which a class was built

_PLAIN = (bool, int, float, str, type(None))
_MOST_NUMBERS, _LONGEST = 16, 1000  # of an argument that is written out


class Task:
    """What some envs have in common. How they render does not count.

    Attributes:
        env: One of them, with its wrappers.
        id: Its id, or else the name of its class.
        arguments: Those in which it differs from the defaults.
        key: Equal for envs that were made alike.
    """

    def __init__(self, env: Env, call: Call) -> None:
        self.env, self.id = env, id_of(env.unwrapped)
        self.arguments = _changed_arguments(env, call)
        wrappers = tuple(type(each).__name__ for each in gym_internals.modifying_wrappers(env))
        self.is_changed_by_wrappers = len(wrappers) > 0
        self.key = self.id, repr(sorted(self.arguments.items())), wrappers
        self._is_procedural = gym_internals.is_procedural(env.unwrapped)
        self._outcomes: dict[object, str] = {}

    @cached_property
    def env_info(self) -> EnvInfo:
        """The env as the script's agent meets it."""
        return EnvInfo(drawn_env(self.env))

    @cached_property
    def shape(self) -> Shape:
        """What its tables have to fit. It has no states if they cannot be counted."""
        env: Any = self.env_info.env
        if has_model(env) or isinstance(env.observation_space, gym.spaces.Discrete):
            return self.env_info.layout.shape
        return Shape(0, numbered_actions(int(env.action_space.n)))

    @cached_property
    def has_board(self) -> bool:
        """Whether we can draw it. Bins that a wrapper has numbered would make no picture."""
        states = self.env.unwrapped.observation_space
        return isinstance(states, gym.spaces.Discrete) and int(states.start) == 0

    @cached_property
    def has_chart(self) -> bool:
        """Whether we can draw its tables, though not its episodes."""
        return is_blackjack(self.env)

    def outcome(self, base: Env, state: Any, info: Any) -> str:
        """Names how an episode of one of its envs terminated."""
        if type(info) is dict and "is_success" in info:
            return GOAL if info["is_success"] else HOLE
        if self._is_procedural:  # whose observation is not its state
            return str(info.get("outcome", TERMINATED))
        if not self.has_board:
            return TERMINATED
        desc = getattr(base, "desc", None)
        key = state, desc.tobytes() if type(desc) is np.ndarray else None
        if key not in self._outcomes:
            self._outcomes[key] = OutcomeNamer(base).name_in(state, True, {})
        return self._outcomes[key]


def recipe_key(env: Env, call: Call) -> object:
    """Returns something quick to make, which is equal only for envs of one task."""
    spec, kinds = env.unwrapped.spec, tuple(map(type, gym_internals.layers(env)))
    arguments = repr(_plain(spec.kwargs if spec else call))
    return kinds, spec and spec.id, arguments, gym_internals.time_limit_of(env)


def id_of(base: Env) -> str:
    """Returns an env's id, or else the name of its class."""
    return base.spec.id if base.spec else type(base).__name__


def drawn_env(env: Env) -> Env:
    """Returns the bare env, which is the quickest to read, unless the agent sees another."""
    base, kinds = env.unwrapped, (gym.ObservationWrapper, gym.ActionWrapper)
    is_other = any(isinstance(layer, kinds) for layer in gym_internals.layers(env)) or (
        env is not base and env.observation_space is not base.observation_space
    )
    return env if is_other else base


def _changed_arguments(env: Env, call: Call) -> dict[str, Any]:
    base, (positional, named) = env.unwrapped, call
    defaults, names = _parameters(type(base).__init__)
    given = dict(zip(names, positional, strict=False)) | named
    registered = gym.registry.get(base.spec.id) if base.spec else None
    if base.spec:
        given = dict(base.spec.kwargs)
    if registered:
        defaults = defaults | registered.kwargs
    given["max_episode_steps"] = gym_internals.time_limit_of(env)
    defaults = defaults | {"max_episode_steps": registered and registered.max_episode_steps}
    return {
        name: plain
        if len(text := repr(plain)) <= _LONGEST
        else _digest(type(value).__name__, text.encode())
        for name, value in given.items()
        if name != "render_mode" and (plain := _plain(value)) != _plain(defaults.get(name))
    }


@lru_cache(maxsize=64)
def _parameters(initialiser: Any) -> tuple[dict[str, Any], list[str]]:
    """Returns the defaults of a class's arguments, and the names of all."""
    listed = list(inspect.signature(initialiser).parameters.values())[1:]
    defaults = {each.name: each.default for each in listed if each.default is not each.empty}
    return defaults, [each.name for each in listed]


def _digest(kind: str, data: bytes) -> str:
    return f"<{kind} {zlib.crc32(data):08x}>"


def _plain(value: Any) -> Any:
    """Returns an argument as JSON can hold it. Of an object, that is only its class."""
    if type(value) is Tile:
        value = {k: x for k, x in value._asdict().items() if x != Tile._field_defaults.get(k)}
    if type(value) is list and value and all(type(x) in (float, list) for x in value):
        with suppress(ValueError):  # its rows are not alike
            value = array if (array := np.array(value)).dtype.kind == "f" else value
    if isinstance(value, np.ndarray) and value.size > _MOST_NUMBERS and value.dtype.kind in "biuf":
        return _digest(f"array {value.shape}", value.tobytes())
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if type(value) in (list, tuple):
        return [_plain(each) for each in value]
    if type(value) is dict:
        return {str(key): _plain(each) for key, each in value.items()}
    if type(value) is bytes:
        return value.decode(errors="replace")
    return value if type(value) in _PLAIN else f"<{type(value).__name__}>"
