"""What we need to know of the insides of Gymnasium's own wrappers and specs."""

from collections.abc import Callable
from functools import partial
from typing import Any

import gymnasium as gym
from gymnasium.envs.registration import EnvSpec, load_env_creator

from gym_frozenq.adapters.gym_internals import Env, layers


def _find(env: Env, kind: type) -> Any:
    """Returns the outermost wrapper of a class, or None."""
    return next((layer for layer in layers(env) if isinstance(layer, kind)), None)


def autoreset_check(env: Env) -> Callable[[], bool] | None:
    """Returns a function that says if the next step is really a reset, or None if none ever is."""
    wrapper = _find(env, gym.wrappers.Autoreset)
    return None if wrapper is None else partial(getattr, wrapper, "autoreset")


def has_human_rendering(env: Env) -> bool:
    """Whether a `HumanRendering` wrapper shows the env in a window of its own."""
    return _find(env, gym.wrappers.HumanRendering) is not None


def frame_collector(env: Env) -> Env | None:
    """Returns the innermost wrapper that collects frames, as in the mode "rgb_array_list"."""
    found = [layer for layer in layers(env) if isinstance(layer, gym.wrappers.RenderCollection)]
    return found[-1] if found else None


def collected_frames(env: Env) -> list[Any]:
    """Returns the list of collected frames itself. `render` would take them away from the user."""
    holder = next((layer for layer in layers(env) if hasattr(layer, "frame_list")), env)
    frames: list[Any] = holder.get_wrapper_attr("frame_list")
    return frames


def with_time_limit(env: Env, limit: int | None) -> Env:
    """Returns the env inside a time limit, or as it is if there is none."""
    return gym.wrappers.TimeLimit(env, limit) if limit else env


def creator_of(spec: EnvSpec) -> Any:
    """Returns the class or function that makes a spec's env. This may import its module."""
    creator = spec.entry_point
    return load_env_creator(creator) if isinstance(creator, str) else creator


def resolved_spec(spec: EnvSpec) -> dict[str, Any]:
    """Returns a spec's fields, with the code itself in place of each name for it."""
    wrappers = [(load_env_creator(x.entry_point), x.kwargs) for x in spec.additional_wrappers]
    code = {"entry_point": creator_of(spec), "additional_wrappers": wrappers}
    return vars(spec) | code | {"kwargs": dict(spec.kwargs), "vector_entry_point": 0}
