"""What each name in the `gym` package stands for."""

from collections.abc import Callable
from dataclasses import replace
from types import ModuleType
from typing import Any

import gymnasium as gym
from gymnasium.envs.registration import EnvSpec, load_env_creator
from gymnasium.utils import seeding

from gym_frozenq.adapters.gym_ids import spec_to_make
from gym_frozenq.envs.discrete_env import DiscreteEnv
from gym_frozenq.inspector.old_gym import classes, facades
from gym_frozenq.inspector.old_gym.version import API_VERSION, FOUR_VALUES


class _Registry(dict[str, EnvSpec]):
    """The registry as it is now, with the old ways to list it."""

    env_specs = gym.registry
    all = dict.values


def _monitor(env: Any, *_: Any, **__: Any) -> Any:
    """Records nothing: the run has a log and GIFs of its own."""
    return env


def _make(id: str, new_step_api: bool = False, **keywords: Any) -> Any:
    spec = spec_to_make(id)
    creator: Any = spec.entry_point
    creator = load_env_creator(creator) if isinstance(creator, str) else creator
    if _is_gymnasiums(creator):
        # With no checkers in between, `.env` takes off the time limit and gives the env itself.
        bare = replace(spec, order_enforce=False, disable_env_checker=True)
        env = facades.facade_of(gym.make(bare, **keywords))
    else:
        limit = keywords.pop("max_episode_steps", spec.max_episode_steps)
        keywords = {**spec.kwargs, **keywords}
        env = creator(**keywords)
        env.unwrapped.spec = replace(spec, kwargs=keywords)
        if limit:
            env = facades.facade_class(gym.wrappers.TimeLimit)(env, limit)
    env.new_step_api = new_step_api
    return env


def _register(id: str, entry_point: Any = None, **keywords: Any) -> None:
    if isinstance(entry_point, str) and entry_point.startswith("gym."):
        entry_point = "gymnasium" + entry_point.removeprefix("gym")
    elif isinstance(entry_point, type) and "_kind" in vars(entry_point):
        entry_point = vars(entry_point)["_kind"]  # the class behind a facade
    gym.register(id, entry_point, **keywords)


def _set_level(level: int) -> None:
    gym.logger.min_level = level


def _is_gymnasiums(thing: Any) -> bool:
    is_env = isinstance(thing, type) and issubclass(thing, gym.Env)
    return is_env and thing.__module__.startswith(("gymnasium.", "gym_frozenq.envs."))


# What Gymnasium has dropped, by the old module.
_DROPPED: dict[str, dict[str, Any]] = {
    "gym.envs.toy_text.discrete": {"DiscreteEnv": DiscreteEnv},
    "gym.logger": {"set_level": _set_level, "DEBUG": 10, "INFO": 20, "DISABLED": 50},
    "gym.wrappers": {"Monitor": _monitor},
}
_IN_FOUR_VALUES: dict[Callable[..., Any], Callable[..., Any]] = {
    gym.make: _make,
    gym.Env: classes.OldEnv,
    gym.Wrapper: classes.OldWrapper,
    gym.ObservationWrapper: classes.OldObservationWrapper,
    gym.RewardWrapper: classes.OldRewardWrapper,
    gym.ActionWrapper: classes.OldActionWrapper,
    seeding.np_random: classes.old_np_random,
}


def look_up(module: str, modern: ModuleType, name: str) -> Any:
    """Returns a name of one of gym's modules, given the module of Gymnasium that succeeded it."""
    if name == "__version__":
        return f"{API_VERSION.current()}.0"
    value = _DROPPED.get(module, {}).get(name) or getattr(modern, name)
    if value is gym.register:
        return _register
    if value is gym.registry:
        return _Registry(value) if API_VERSION.current() == FOUR_VALUES else value
    replacement = next((old for new, old in _IN_FOUR_VALUES.items() if new is value), None)
    if (replacement or _is_gymnasiums(value)) and API_VERSION.current() == FOUR_VALUES:
        return replacement or facades.facade_class(value)
    return value
