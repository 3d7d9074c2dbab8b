"""Decides whether training can be compiled, and whether that would save time."""

import logging
import math
import sys
import threading
from functools import cache
from types import CodeType, FunctionType, ModuleType
from typing import Any

import gymnasium as gym
import numpy as np

from gym_frozenq.adapters import gym_internals
from gym_frozenq.adapters.code import attribute_names, instructions, is_users
from gym_frozenq.adapters.gym_internals import Env
from gym_frozenq.agents.tabular import TabularAgent
from gym_frozenq.locales import message
from gym_frozenq.training.jit import patches
from gym_frozenq.training.jit.errors import CompileError
from gym_frozenq.training.jit.inspect_agent import AgentCode, uses
from gym_frozenq.training.jit.replacements import NOTES
from gym_frozenq.wrappers.episodes import EpisodeWrapper

_START_UP_SECONDS = 1.5  # importing Numba and loading the kernel from its cache
_IDLE_WRAPPERS = (
    gym.wrappers.TimeLimit,
    gym.wrappers.OrderEnforcing,
    gym.wrappers.PassiveEnvChecker,
)
# NumPy may have faster code of its own for these, which rounds otherwise than Numba's.
_ROUNDED = {"exp", "expm1", "log", "log2", "log10", "log1p", "tanh", "sin", "cos"}
_NOT_IN_EPISODES = {"render", "close"}
_log = logging.getLogger("gym_frozenq")
_failure: str | None = None  # the first thing that went wrong with Numba in this process
_failure_lock = threading.Lock()


def is_loaded() -> bool:
    """Whether Numba has been imported already, so that using it costs no more start-up time."""
    return "gym_frozenq.training.jit.compile" in sys.modules


def repays(episodes: int, seconds_each: float | None) -> bool:
    """Whether episodes are done sooner compiled, given the plain loop's pace if it is known."""
    if is_loaded():
        return episodes >= 50
    return seconds_each is not None and episodes * seconds_each > _START_UP_SECONDS


def numba_fault(*, insists: bool = False) -> str | None:
    """Loads Numba, and says what is wrong with it. After a failure, only `insists` tries again."""
    if _failure and not insists:
        return message("obstacle.broken_numba", _failure)
    try:
        from gym_frozenq.training.jit import compile
    except Exception as error:  # such as a NumPy that is newer than it allows
        if isinstance(error, ModuleNotFoundError) and error.name == "numba":
            return message("obstacle.no_numba")
        if not insists:
            give_up_on_numba(error)
        return message("obstacle.broken_numba", error)
    return None if compile.is_usable() else message("obstacle.no_jit")


def give_up_on_numba(error: Exception) -> None:
    """Makes plain Python the default for the rest of this process, and says so once."""
    global _failure
    with _failure_lock:
        if not _failure:
            _failure = summary(error)
            _log.warning("%s", message("train.numba_failed", error=_failure))


def summary(error: BaseException) -> str:
    """Returns an error's type and the first line of its text."""
    return ": ".join([type(error).__name__, *str(error).strip().splitlines()[:1]])


def env_obstacle(env: Env, *, insists: bool) -> str | None:
    """Says what in the env would miss the steps that the compiled loop takes without it.

    Unless the user `insists`, that is any class of theirs.
    """
    *wrappers, base = layers = list(gym_internals.layers(env))
    for layer in layers:
        name = type(layer).__name__
        if changed := _changes_to_episodes(layer):
            return message("obstacle.changed", kind=name, name=min(changed))
        if not (insists or patches.is_known(type(layer))):
            return message("obstacle.own_step", name)
    if gym_internals.family_of(base) is None:
        return message("obstacle.own_step", type(base).__name__)
    for wrapper in wrappers:
        can_skip = isinstance(wrapper, EpisodeWrapper) and wrapper.can_skip_episodes()
        if type(wrapper) not in _IDLE_WRAPPERS and not can_skip:
            return message("obstacle.wrapper", type(wrapper).__name__)
    if base.render_mode == "human" or gym_internals.is_watched(env):
        return message("obstacle.watched")
    if gym_internals.has_fickle_passenger(env):
        return message("obstacle.fickle")
    if not gym_internals.is_unseeded(env) and not _is_usual(gym_internals.borrow_rng(env)):
        return message("obstacle.generator")
    return None


def _changes_to_episodes(layer: Any) -> set[str]:
    """Returns what a layer has that is not as written, and that `step` or `reset` may run."""
    kind = type(layer)
    known = next(each for each in kind.__mro__ if patches.is_known(each))
    changed = set()
    for name in patches.changed_names(layer) - _NOT_IN_EPISODES:
        # No known code calls a new method. A new property may hide an attribute, such as `s`.
        member = getattr(kind, name, None)
        is_property = patches.is_code(member) and not callable(member)
        if is_property or name in patches.IMPLICIT or patches.is_code(getattr(known, name, None)):
            changed.add(name)
    for method in (getattr(kind, name) for name in {"step", "reset"} - changed):
        for name, value in uses(getattr(method, "watched_method", method)).items():
            if isinstance(value, FunctionType) and is_users(patches.defining_module(value)):
                changed.add(name)
    return changed


def _is_usual(rng: np.random.Generator) -> bool:
    return type(rng) is np.random.Generator and type(rng.bit_generator) is np.random.PCG64


def agent_obstacle(agent: object) -> str | None:
    """Says what, besides its code, keeps an agent from being compiled."""
    if not isinstance(agent, TabularAgent):
        return message("obstacle.not_ours", type(agent).__name__)
    if implicit := [x for x in patches.IMPLICIT if _has_own(type(agent), x)]:
        return message("obstacle.changed", kind=type(agent).__name__, name=min(implicit))
    if not np.isfinite(agent.q).all():
        return message("obstacle.not_finite")
    if agent.spaces.first_state or agent.spaces.first_action:
        return message("obstacle.offset")
    if not all(map(patches.is_unchanged, agent.schedules.values())):
        return message("obstacle.schedule")
    if not (patches.is_unchanged(agent.draws) and _is_usual(agent.draws.lend())):
        return message("obstacle.agent_generator")
    return None


def _has_own(kind: type, name: str) -> bool:
    return any(name in vars(each) for each in kind.__mro__[:-1])


def check_code(agent_code: AgentCode) -> None:
    """Refuses what compiled code would leave out, or would run with another meaning."""
    agent, stale = agent_code.agent, set[str]()
    for original, stand_in in agent_code.replaced.items():
        skipped = attribute_names(original.__code__) - attribute_names(stand_in.__code__)
        for name in sorted(skipped & agent_code.changed):
            if patches.is_code(getattr(TabularAgent, name, None)):
                cause = message("obstacle.changed", kind=type(agent).__name__, name=name)
                raise ValueError(message("train.not_compiled", cause))
        stale |= skipped & _assigned_in(original.__code__)
    arrays = [
        x for name in agent_code.fields if type(x := getattr(agent, name, None)) is np.ndarray
    ]
    for function in agent_code.users_functions():
        code = function.__code__
        # A copy of one of our algorithms assigns the overlay's notes, and that does no harm.
        read = {step.argval for step, _ in instructions(code) if step.opname == "LOAD_ATTR"}
        for name in sorted(attribute_names(code) & stale - ({NOTES} - read)):
            raise CompileError.at_name(message("refusal.stale", name=name), code, name)
        for name in sorted(attribute_names(code) & agent_code.unsupported.keys()):
            held = type(agent_code.unsupported[name]).__name__
            raise CompileError.at_name(message("refusal.holds", name=name, kind=held), code, name)
        for name, value in uses(function).items():
            if fault := _fault_of(name, value, arrays):
                raise CompileError.at_name(fault, code, name)


@cache
def _assigned_in(code: CodeType) -> set[str]:
    return {step.argval for step, _ in instructions(code) if step.opname == "STORE_ATTR"}


def _fault_of(name: str, value: Any, arrays: list[Any]) -> str | None:
    owner = getattr(value, "__self__", value)
    home = value.__name__ if isinstance(value, ModuleType) else type(owner).__module__
    if home.startswith(("numpy.random", "random", "_random")):
        return message("refusal.generator")
    if isinstance(value, np.ufunc) and not _rounds_as_math_does(value.__name__):
        return message("refusal.ufunc", name=name, function=value.__name__)
    if isinstance(value, np.ndarray) and any(np.may_share_memory(value, x) for x in arrays):
        return message("refusal.frozen", name=name)
    return None


@cache
def _rounds_as_math_does(name: str) -> bool:
    if name not in _ROUNDED:
        return True
    values = np.random.default_rng(0).random(20_000) * 30 + 1e-3
    return bool(getattr(np, name)(values).tolist() == [getattr(math, name)(x) for x in values])
