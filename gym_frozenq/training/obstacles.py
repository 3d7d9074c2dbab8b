"""Says when the compiled loop can stand in for the plain one, and what stands in its way."""

import math
import sys
from collections.abc import Iterator
from functools import cache
from types import CodeType, ModuleType
from typing import Any

import gymnasium as gym
import numpy as np

from gym_frozenq.agents.schedules import SCHEDULES
from gym_frozenq.agents.tabular import TabularAgent
from gym_frozenq.locales import current_language, message, say
from gym_frozenq.mdp import stack
from gym_frozenq.mdp.stack import Env
from gym_frozenq.training.blueprint import Blueprint, Refusal, line_of, outside_values

_START_UP_SECONDS = 1.5  # importing Numba and loading the kernel from its cache
_IDLE_WRAPPERS = (
    gym.wrappers.TimeLimit,
    gym.wrappers.OrderEnforcing,
    gym.wrappers.PassiveEnvChecker,
)
# NumPy may have faster code of its own for these, which rounds otherwise than Numba's.
_ROUNDED = {"exp", "expm1", "log", "log2", "log10", "log1p", "tanh", "sin", "cos"}


def is_loaded() -> bool:
    """Whether Numba's start-up is already paid."""
    return "gym_frozenq.training.translation" in sys.modules


def repays(episodes: int, seconds_each: float | None) -> bool:
    """Whether episodes are done sooner compiled, given the plain loop's pace if it is known."""
    if is_loaded():
        return episodes >= 50
    return seconds_each is not None and episodes * seconds_each > _START_UP_SECONDS


def numba_fault() -> str | None:
    """Loads Numba, and says what is wrong with it if anything is."""
    return _numba_fault(current_language())


@cache
def _numba_fault(language: str) -> str | None:
    try:
        from gym_frozenq.training import translation
    except Exception as error:  # such as a NumPy that is newer than it allows
        if isinstance(error, ModuleNotFoundError) and error.name == "numba":
            return say("obstacle.no_numba", language)
        return say("obstacle.broken_numba", language, error)
    return None if translation.is_usable() else say("obstacle.no_jit", language)


def in_the_env(env: Env) -> str | None:
    """Says what in the env would miss the steps that the compiled loop takes without it."""
    *wrappers, base = stack.layers(env)
    if changers := stack.changers(env):
        return message("obstacle.own_step", type(changers[-1]).__name__)
    for wrapper in wrappers:
        if type(wrapper) not in _IDLE_WRAPPERS:
            can_skip = getattr(wrapper, "can_skip_episodes", None)
            if not can_skip or not can_skip():
                return message("obstacle.wrapper", type(wrapper).__name__)
    if base.render_mode == "human" or stack.is_watched(env):
        return message("obstacle.watched")
    if stack.has_fickle_passenger(env):
        return message("obstacle.fickle")
    if not stack.is_unseeded(env) and not _is_pcg64(stack.borrow_rng(env)):
        return message("obstacle.generator")
    return None


def _is_pcg64(rng: np.random.Generator) -> bool:
    return type(rng.bit_generator) is np.random.PCG64


def in_the_agent(agent: object) -> str | None:
    """Says what, besides its code, keeps an agent from being compiled."""
    if not isinstance(agent, TabularAgent):
        return message("obstacle.not_ours", type(agent).__name__)
    if not np.isfinite(agent.q).all():
        return message("obstacle.not_finite")
    if agent._first_state or agent._first_action:
        return message("obstacle.offset")
    if not all(type(each) in SCHEDULES.values() for each in agent.schedules.values()):
        return message("obstacle.schedule")
    return None


def in_the_code(blueprint: Blueprint) -> Iterator[Refusal]:
    """Finds what Numba would compile without complaint, but to other results than Python's."""
    for function in blueprint.functions:
        code = function.__code__
        if function.__module__.startswith("gym_frozenq."):
            continue
        for name, value in _with_numpys_names(outside_values(function), code).items():
            owner = getattr(value, "__self__", value)
            home = value.__name__ if isinstance(value, ModuleType) else type(owner).__module__
            if home.startswith(("numpy.random", "random", "_random")):
                cause = "compiled code cannot share that generator; use self.random()"
                yield Refusal.at_name(cause, code, name)
            if isinstance(value, np.ufunc) and not _rounds_as_math_does(value.__name__):
                cause = f"{name} rounds otherwise in compiled code; use math.{value.__name__}"
                yield Refusal.at_name(cause, code, name)
        for name in set(code.co_names) & blueprint.unsupported.keys():
            cause = (
                f"self.{name} holds a {type(blueprint.unsupported[name]).__name__}, and compiled "
                "code has only numbers, NumPy arrays, methods and self.random()"
            )
            yield Refusal.at_name(cause, code, name)


def _with_numpys_names(outside: dict[str, Any], code: CodeType) -> dict[str, Any]:
    """Adds what the code takes from NumPy, under names such as `np.random`."""
    return outside | {
        f"{alias}.{name}": getattr(np, name, None)
        for alias, value in outside.items()
        for name in (code.co_names if value is np else ())
        if line_of(code, f"{alias}.{name}")
    }


@cache
def _rounds_as_math_does(name: str) -> bool:
    if name not in _ROUNDED:
        return True
    values = np.random.default_rng(0).random(20_000) * 30 + 1e-3
    return bool(getattr(np, name)(values).tolist() == [getattr(math, name)(x) for x in values])
