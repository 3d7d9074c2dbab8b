"""Gives a lab an env of its own, so that it disturbs neither your code nor another lab."""

import copy
from typing import Any

import gymnasium as gym

from gym_frozenq.adapters import gym_internals
from gym_frozenq.adapters.env_info import EnvInfo, has_model
from gym_frozenq.adapters.gym_internals import Env
from gym_frozenq.locales import _
from gym_frozenq.wrappers.overlay import QValueOverlay

_WRITERS = {"LogRewards", "RecordGif", "RecordVideo", "Monitor"}


def own_copy(env: Env, agent: Any) -> tuple[Env, str]:
    """Returns a copy with all its wrappers. Where none would do, returns the env and the reason."""
    while isinstance(env, QValueOverlay):  # the lab draws its own
        env = env.env
    for layer in gym_internals.layers(env):
        if _WRITERS & {kind.__name__ for kind in type(layer).__mro__}:
            return env, _(
                "The lab plays on your env itself, so that {kind} goes on writing its "
                "files. It never edits your env. To change tiles or the slip, pass the env "
                "without {kind}.",
                kind=type(layer).__name__,
            )
    try:
        twin = copy.deepcopy(env, _not_to_copy(env, agent))
    except Exception:  # a user's object can refuse to be copied with any error at all
        return env, _(
            "The lab plays on your env itself, because it cannot be copied. It never "
            "edits your env. To change tiles or the slip, pass it without the wrapper "
            "that holds a file, a lock or the like."
        )
    # A wrapper's function may read the env by its name, and then the copy would go astray.
    if has_model(env) and _behaviour(twin) != _behaviour(env):
        return env, _(
            "The lab plays on your env itself, because a copy would behave "
            "differently. It never edits your env. To change tiles or the slip, let "
            "each wrapper read self.env, and not a variable outside it."
        )
    return twin, ""


def _not_to_copy(env: Env, agent: Any) -> dict[int, Any]:
    """Returns what stands in the copy for the agent, for drawn tables and for pygame's objects."""
    overlays = [layer for layer in gym_internals.layers(env) if isinstance(layer, QValueOverlay)]
    stand_ins = {id(each): each for each in (agent, *(overlay.q for overlay in overlays))}
    for value in vars(env.unwrapped).values():
        sample = value[0] if isinstance(value, list) and value else value
        if type(sample).__module__.partition(".")[0] == "pygame":
            stand_ins[id(value)] = None  # Gymnasium's envs make them again when they next draw
    return stand_ins


def _behaviour(env: gym.Env[Any, Any]) -> tuple[object, ...]:
    model = EnvInfo(env).model
    return model.digest(rewards=True), model.inexact_reason
