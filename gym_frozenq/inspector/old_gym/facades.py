"""Gives Gymnasium's own envs and wrappers the methods of gym 0.21."""

import inspect
import sys
from functools import cache
from typing import Any, ClassVar

import gymnasium as gym
import numpy as np
from gymnasium.envs.registration import EnvSpec
from gymnasium.envs.toy_text import BlackjackEnv
from gymnasium.utils import seeding

from gym_frozenq.adapters.gym_internals import Env, in_render_mode
from gym_frozenq.inspector.old_gym.classes import (
    TRUNCATED_KEY,
    Old,
    OldEnv,
    OldWrapper,
    as_gymnasium,
)
from gym_frozenq.inspector.old_gym.version import API_VERSION, FIVE_VALUES


def old_attribute(base: Any, name: str) -> Any:
    """Returns an attribute of an unwrapped env, or one that it had in the old gym."""
    if not hasattr(base, name):
        if name in ("nS", "nA") and hasattr(base, "P"):
            return len(base.P if name == "nS" else base.P[0])
        if name == "isd":
            return base.initial_state_distrib
        if name == "reward_range":
            return -np.inf, np.inf
    return getattr(base, name)


@OldEnv.register
class Facade(Old):
    """Stands in front of one of Gymnasium's envs or wrappers, which keeps all the attributes."""

    _kind: ClassVar[type[Env]]
    _modern: Any
    new_step_api = False

    def __new__(cls, *_: Any, **__: Any) -> Any:
        """Makes the env behind it now, as a subclass may set attributes before `__init__`."""
        facade = super().__new__(cls)
        vars(facade)["_modern"] = cls._kind.__new__(cls._kind)
        return facade

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):  # so that `copy` and `pickle` treat the facade itself
            raise AttributeError(name)
        return self._attribute(name)

    def __setattr__(self, name: str, value: Any) -> None:
        if hasattr(type(self), name):
            object.__setattr__(self, name, value)
        else:
            setattr(self._modern, name, value)

    def __repr__(self) -> str:
        return str(self._modern)

    def __enter__(self) -> "Facade":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _has_own_code(self) -> bool:
        return (type(self).step, type(self).reset) != (Facade.step, Facade.reset)

    def _inside(self) -> Any:
        return self._modern

    def _attribute(self, name: str) -> Any:
        return old_attribute(self._modern, name)

    def _take_seed(self) -> int | None:
        return vars(self).pop("_next_seed", None)  # type: ignore[no-any-return]

    def step(self, action: Any) -> Any:
        """Returns four values."""
        result = self._modern.step(action)
        # In a notebook, the cell that shows the API may come after the one that made the env.
        if self.new_step_api or API_VERSION.current() == FIVE_VALUES:
            return result
        observation, reward, terminated, truncated, info = result
        if truncated:
            info = {**info, TRUNCATED_KEY: not terminated}
        return observation, reward, terminated or truncated, info

    def reset(self, *, return_info: bool = False, **options: Any) -> Any:
        """Returns the first observation."""
        if (seed := self._take_seed()) is not None:
            options.setdefault("seed", seed)  # where Gymnasium, and so the inspector, expects it
        result = self._modern.reset(**options)
        return result if return_info or API_VERSION.current() == FIVE_VALUES else result[0]

    def close(self) -> None:
        """Closes the env."""
        self._modern.close()


class EnvFacade(Facade):
    """The facade of an unwrapped env."""

    def __new__(cls, *arguments: Any, **keywords: Any) -> Any:
        """Lets the env behind a program's subclass go by that class's name and arguments."""
        facade = super().__new__(cls)
        if "_kind" not in vars(cls):
            names = list(inspect.signature(cls.__init__).parameters.values())[1:]
            listed = [each.name for each in names if each.kind is each.POSITIONAL_OR_KEYWORD]
            given = dict(zip(listed, arguments, strict=False)) | keywords
            facade.spec = EnvSpec(cls.__name__, kwargs=given)
        return facade

    def __init__(self, *arguments: Any, **keywords: Any) -> None:
        self._modern.__init__(*arguments, **keywords)
        _give_a_state(self._modern)

    @property
    def unwrapped(self) -> "EnvFacade":
        """The env itself."""
        return self

    def seed(self, seed: int | None = None) -> list[int]:
        """Seeds the env's random numbers."""
        self._modern.np_random, used = seeding.np_random(None if seed is None else int(seed))
        vars(self)["_next_seed"] = used
        return [used]

    def render(self, mode: str | None = None, close: bool = False) -> Any:
        """Renders in a mode. A toy-text env shows itself to a human by printing."""
        env = self._modern
        if close:
            return None
        if env.render_mode and mode in (None, env.render_mode):
            return env.render()
        mode = mode or "human"
        is_printed = mode == "human" and "ansi" in env.metadata["render_modes"]
        with in_render_mode(env, "ansi" if is_printed else mode):
            frame = env.render()
        if not is_printed:
            return frame
        sys.stdout.write(frame)
        return None


class WrapperFacade(Facade, OldWrapper):
    """The facade of one of Gymnasium's wrappers."""

    env: Any = None  # the old env inside, where the wrapper behind has its Gymnasium form

    def __init__(self, env: Any, *arguments: Any, **keywords: Any) -> None:
        self.env = env
        self._modern.__init__(as_gymnasium(env), *arguments, **keywords)

    @property
    def unwrapped(self) -> Any:
        """The old env inside all wrappers."""
        return self.env.unwrapped

    def _attribute(self, name: str) -> Any:
        if hasattr(self._modern, name):
            return getattr(self._modern, name)
        return OldWrapper.__getattr__(self, name)

    def _take_seed(self) -> int | None:
        is_bare = isinstance(self.env, Facade) and not self.env._has_own_code()
        return self.env._take_seed() if is_bare else None


def _give_a_state(base: Env) -> None:
    """Old programs render a toy-text env, and even step it, before they reset it."""
    if hasattr(base, "P") or isinstance(base, BlackjackEnv):
        with in_render_mode(base, None):
            base.reset()


@cache
def facade_class(kind: type[Env]) -> type[Facade]:
    """Returns the old form of one of Gymnasium's envs or wrappers, which can be subclassed."""
    parent = WrapperFacade if issubclass(kind, gym.Wrapper) else EnvFacade
    made = type(kind.__name__, (parent,), {"_kind": kind, "__module__": __name__})
    globals().setdefault(kind.__name__, made)  # where `pickle` will look for it
    return made


def facade_of(env: Env) -> Any:
    """Returns the old form of an env that was just made, and of each of its wrappers."""
    kind: type = type(env)
    facade = object.__new__(facade_class(kind))
    vars(facade)["_modern"] = env
    if isinstance(env, gym.Wrapper):
        facade.env = facade_of(env.env)
    else:
        _give_a_state(env)
    return facade
