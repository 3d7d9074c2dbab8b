"""The classes of gym 0.21 from which a program derives its own envs and wrappers."""

from abc import ABC
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.utils import seeding

TRUNCATED_KEY = "TimeLimit.truncated"


def five_values(result: Any) -> tuple[Any, Any, bool, bool, Any]:
    """Returns the four values of an old `step` as Gymnasium's five.

    >>> five_values((3, 0.0, True, {}))
    (3, 0.0, True, False, {})
    """
    observation, reward, done, info = result
    truncated = bool(done and isinstance(info, dict) and info.get(TRUNCATED_KEY))
    return observation, reward, bool(done) and not truncated, truncated, info


def has_info(result: object) -> bool:
    """Whether it has the form of what Gymnasium's `reset` returns."""
    return type(result) is tuple and len(result) == 2 and type(result[1]) is dict


def old_np_random(seed: int | None = None) -> tuple[np.random.RandomState, int]:
    """`gym.utils.seeding.np_random`, whose generator had `rand` and `randint`."""
    generator, used = seeding.np_random(seed)
    return np.random.RandomState(generator.bit_generator), used


class Old:
    """An env or a wrapper with the old methods.

    A Gymnasium wrapper stands for it in the analysis. Unless it is an env that the inspector
    observes by itself, the program's steps pass through that wrapper too.
    """

    def __new__(cls, *_: Any, **__: Any) -> Any:
        """Not `__init__`, which subclasses need not call."""
        old = super().__new__(cls)
        if old._has_own_code() and not isinstance(old, gym.Env):
            vars(old)["step"] = old._step_through_gymnasium  # `super().step` does not see this
        return old

    def _has_own_code(self) -> bool:
        return True

    def _inside(self) -> Any:
        """Returns the Gymnasium env that its own code adds to."""
        return self

    def _as_gymnasium(self) -> Any:
        if not self._has_own_code():
            return self._inside()
        if "_from_old" not in vars(self):
            is_mapped = isinstance(self, OldObservationWrapper | OldActionWrapper)
            vars(self)["_from_old"] = (_MappedFromOld if is_mapped else _FromOld)(self)
        return vars(self)["_from_old"]

    def _step_through_gymnasium(self, /, *given: Any, **named: Any) -> Any:
        if named or len(given) != 1:
            return type(self).step(self, *given, **named)  # type: ignore[attr-defined]
        wrapper = self._as_gymnasium()
        result = wrapper.step(*given)
        if not wrapper.has_converted:
            return result
        observation, reward, terminated, truncated, info = result
        return observation, reward, terminated or truncated, info


class _FromOld(gym.Wrapper[Any, Any, Any, Any]):
    """Gives Gymnasium's methods to a program's own old class."""

    def __init__(self, old: Any) -> None:
        super().__init__(old._inside())
        self._old, self.has_converted = old, True
        for name in ("observation_space", "action_space"):
            setattr(self, name, getattr(old, name, None))

    def step(self, action: Any) -> Any:
        old = self._old
        result = old.step(action) if old is self.env else type(old).step(old, action)
        if isinstance(result, tuple | list) and len(result) == 4:
            return five_values(result)
        self.has_converted = False
        return result

    def reset(self, *, seed: int | None = None, options: Any = None) -> Any:
        if seed is not None:
            self._old.seed(seed)
        result = self._old.reset() if options is None else self._old.reset(options=options)
        return result if has_info(result) else (result, {})


class _MappedFromOld(_FromOld, gym.ObservationWrapper[Any, Any, Any]):
    """Its class tells that the agent does not see the env's own states and actions."""


def as_gymnasium(env: Any) -> Any:
    """Returns an env with Gymnasium's methods, whichever it has."""
    return env._as_gymnasium() if isinstance(env, Old) else env


class OldEnv(Old, gym.Env[Any, Any], ABC):
    """`gym.Env`, for a program's own envs. It is Gymnasium's too, so they are observed."""

    reward_range = (-np.inf, np.inf)

    def seed(self, seed: int | None = None) -> None:
        """Seeds `np_random`, unless the subclass has put the old kind of generator there."""
        if not isinstance(self.np_random, np.random.RandomState):
            gym.Env.reset(self, seed=None if seed is None else int(seed))


@OldEnv.register
class OldWrapper(Old):
    """`gym.Wrapper`."""

    def __init__(self, env: Any) -> None:
        self.env = env

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name == "env":
            raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")
        return getattr(self.env, name)

    def __repr__(self) -> str:
        return f"<{type(self).__name__}{self.env}>"

    def _inside(self) -> Any:
        return as_gymnasium(self.env)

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
