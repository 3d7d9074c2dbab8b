"""Reads Gymnasium's `TimeLimit`, whose count of steps is private and whose spec can be stale.

This is not in `adapters/`, because one of our envs needs it.
"""

import sys
from types import FrameType
from typing import Any

import gymnasium as gym


def steps_left(timer: "gym.wrappers.TimeLimit[Any, Any]") -> int:
    """Returns how many steps a `TimeLimit` still allows, with one that is being taken inside it."""
    left: int = timer._max_episode_steps - (timer._elapsed_steps or 0)
    return left


def steps_left_after_this_call(env: gym.Env[Any, Any]) -> int | None:
    """Returns what the tightest `TimeLimit` will still allow, from inside `reset` or `step`.

    Gymnasium tells an env nothing of that wrapper, but it is among our callers.
    """
    frame: FrameType | None = sys._getframe(1)
    counts = []
    while frame:
        method = frame.f_code.co_name
        caller = frame.f_locals.get("self") if method in ("reset", "step") else None
        if isinstance(caller, gym.wrappers.TimeLimit) and caller.unwrapped is env:
            counts.append(int(steps_left(caller)) - (method == "step"))
        frame = frame.f_back
    return min(counts, default=None)
