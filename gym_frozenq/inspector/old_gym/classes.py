"""The classes of gym 0.21. A facade gives a real Gymnasium env the old methods."""

import sys
from abc import ABC
from functools import cache
from typing import Any, ClassVar

import gymnasium as gym
import numpy as np
from gymnasium.utils import seeding

from gym_frozenq.adapters.gym_internals import Env, in_render_mode
from gym_frozenq.inspector.old_gym.version import API_VERSION, FIVE_VALUES

_TRUNCATED = "TimeLimit.truncated"


def five_values(result: Any) -> tuple[Any, Any, bool, bool, Any]:
    """Returns the four values of an old `step` as Gymnasium's five.

    >>> five_values((3, 0.0, True, {}))
    (3, 0.0, True, False, {})
    """
    observation, reward, done, info = result
    truncated = bool(done and isinstance(info, dict) and info.get(_TRUNCATED))
    return observation, reward, bool(done) and not truncated, truncated, info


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


class OldEnv(gym.Env[Any, Any], ABC):
    """`gym.Env`, for a program's own envs. It is Gymnasium's too, so they are observed."""

    reward_range = (-np.inf, np.inf)

    def seed(self, seed: int | None = None) -> Any:
        """Does nothing, unless a subclass has random numbers to seed."""


@OldEnv.register
class OldWrapper:
    """`gym.Wrapper`. What a program's subclass does counts as part of the program's own loop."""

    def __init__(self, env: Any) -> None:
        self.env = env

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name == "env":
            raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")
        return getattr(self.env, name)

    def __repr__(self) -> str:
        return f"<{type(self).__name__}{self.env}>"

    def step(self, action: Any) -> Any:
        """Steps the env inside."""
        return self.env.step(action)

    def reset(self, **options: Any) -> Any:
        """Resets the env inside."""
        return self.env.reset(**options)

    def render(self, *mode: Any, **options: Any) -> Any:
        """Renders the env inside."""
        return self.env.render(*mode, **options)

    def seed(self, seed: int | None = None) -> Any:
        """Seeds the env inside."""
        return self.env.seed(seed)

    def close(self) -> None:
        """Closes the env inside."""
        self.env.close()


class OldObservationWrapper(OldWrapper):
    """`gym.ObservationWrapper`."""

    def step(self, action: Any) -> Any:
        """Passes the observation through the subclass's `observation`."""
        observation, *rest = self.env.step(action)
        return self.observation(observation), *rest

    def reset(self, **options: Any) -> Any:
        """Does the same with the first one."""
        return self.observation(self.env.reset(**options))


class OldRewardWrapper(OldWrapper):
    """`gym.RewardWrapper`."""

    def step(self, action: Any) -> Any:
        """Passes the reward through the subclass's `reward`."""
        observation, reward, *rest = self.env.step(action)
        return observation, self.reward(reward), *rest


class OldActionWrapper(OldWrapper):
    """`gym.ActionWrapper`."""

    def step(self, action: Any) -> Any:
        """Passes the action through the subclass's `action`."""
        return self.env.step(self.action(action))


@OldEnv.register
class Facade:
    """Stands in front of one of Gymnasium's envs or wrappers, which keeps all the attributes."""

    _kind: ClassVar[type[Env]]
    _modern: Any
    new_step_api = False

    def __new__(cls, *_: Any, **__: Any) -> "Facade":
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
            info = {**info, _TRUNCATED: not terminated}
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
        self._modern.__init__(_as_gymnasium(env), *arguments, **keywords)

    @property
    def unwrapped(self) -> Any:
        """The old env inside all wrappers."""
        return self.env.unwrapped

    def _attribute(self, name: str) -> Any:
        if hasattr(self._modern, name):
            return getattr(self._modern, name)
        return OldWrapper.__getattr__(self, name)

    def _take_seed(self) -> int | None:
        return self.env._take_seed() if _is_bare_facade(self.env) else None


class _FromOld(gym.Wrapper[Any, Any, Any, Any]):
    """Lets Gymnasium's wrappers step through a program's own old classes."""

    def __init__(self, old: Any) -> None:
        base = old.unwrapped
        super().__init__(base._modern if isinstance(base, Facade) else base)
        self._old = old
        self.observation_space, self.action_space = old.observation_space, old.action_space

    def step(self, action: Any) -> Any:
        result = self._old.step(action)
        return five_values(result) if len(result) == 4 else result

    def reset(self, **options: Any) -> Any:
        result = self._old.reset(**{name: x for name, x in options.items() if x is not None})
        return result if API_VERSION.current() == FIVE_VALUES else (result, {})


def _is_bare_facade(old: Any) -> bool:
    """Whether stepping it is the same as stepping the env behind it."""
    return (type(old).step, type(old).reset) == (Facade.step, Facade.reset)


def _as_gymnasium(old: Any) -> Any:
    if _is_bare_facade(old):
        return old._modern
    return _FromOld(old) if isinstance(old, OldEnv) else old


def _give_a_state(base: Env) -> None:
    """Old programs render a toy-text env, and even step it, before they reset it."""
    if hasattr(base, "P"):
        with in_render_mode(base, None):
            base.reset()


@cache
def facade_class(kind: type[Env]) -> type[Facade]:
    """Returns the old form of one of Gymnasium's envs or wrappers, which can be subclassed."""
    parent = WrapperFacade if issubclass(kind, gym.Wrapper) else EnvFacade
    module = kind.__module__.replace("gymnasium.", "gym.", 1)  # where `pickle` will find it
    return type(kind.__name__, (parent,), {"_kind": kind, "__module__": module})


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
