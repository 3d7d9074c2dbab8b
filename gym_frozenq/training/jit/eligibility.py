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
from gym_frozenq.locales import _
from gym_frozenq.training.jit import patches
from gym_frozenq.training.jit.errors import CompileError, not_possible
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


def repays(episodes: int, seconds_each: float | None) -> bool:
    """Whether episodes are done sooner compiled, given the plain loop's pace if it is known."""
    if "gym_frozenq.training.jit.compile" in sys.modules:  # Numba has started up already
        return episodes >= 50
    return seconds_each is not None and episodes * seconds_each > _START_UP_SECONDS


def numba_fault(*, insists: bool = False) -> str | None:
    """Loads Numba, and says what is wrong with it. After a failure, only `insists` tries again."""
    if _failure and not insists:
        return unusable(_failure)
    try:
        from gym_frozenq.training.jit import compile
    except Exception as error:  # such as a NumPy that is newer than it allows
        if isinstance(error, ModuleNotFoundError) and error.name == "numba":
            return _("Numba is missing; install this package's `fast` extra")
        if not insists:
            give_up_on_numba(error)
        return unusable(str(error))
    return None if compile.is_usable() else _("NUMBA_DISABLE_JIT is set")


def unusable(reason: str) -> str:
    """Says that Numba has failed."""
    return _("Numba is installed but cannot be used ({reason})", reason=reason)


def give_up_on_numba(error: Exception) -> None:
    """Makes plain Python the default for the rest of this process, and says so once."""
    global _failure
    with _failure_lock:
        if not _failure:
            _failure = summary(error)
            _log.warning(
                _(
                    "Numba failed ({error}), so training runs as plain Python. That is slower, "
                    "and gives the same results.",
                    error=_failure,
                ),
            )


def summary(error: BaseException) -> str:
    """Returns an error's type and the first line of its text."""
    return ": ".join([type(error).__name__, *str(error).strip().splitlines()[:1]])


def obstacle_in(env: Env, agent: TabularAgent, *, insists: bool) -> str | None:
    """Says why training cannot be compiled, without looking at the agent's code."""
    return env_obstacle(env, insists=insists) or _agent_obstacle(agent)


def _patched(thing: object, name: str) -> str:
    return _(
        "{kind} has its own or a patched `{name}`, which compiled code would skip; "
        "pass compiled=False",
        kind=type(thing).__name__,
        name=name,
    )


def env_obstacle(env: Env, *, insists: bool) -> str | None:
    """Says what in the env would miss the steps that the compiled loop takes without it.

    Unless the user `insists`, that is any class of theirs.
    """
    *wrappers, base = layers = list(gym_internals.layers(env))
    for layer in layers:
        if changed := _changes_to_episodes(layer):
            return _patched(layer, min(changed))
        if not (insists or patches.is_known(type(layer))):
            return _("{name} has a step or a reset of its own", name=type(layer).__name__)
    if gym_internals.family_of(base) is None:
        return _("{name} has a step or a reset of its own", name=type(base).__name__)
    for wrapper in wrappers:
        can_skip = isinstance(wrapper, EpisodeWrapper) and wrapper.can_skip_episodes()
        if type(wrapper) not in _IDLE_WRAPPERS and not can_skip:
            return _("{kind} would miss the steps", kind=type(wrapper).__name__)
    if base.render_mode == "human" or gym_internals.is_watched(env):
        return _("a window or `enrich` would miss the steps")
    if gym_internals.has_fickle_passenger(env):
        return _("the fickle passenger acts outside P")
    if not gym_internals.is_unseeded(env) and not _is_pcg64(gym_internals.borrow_rng(env)):
        return _("the env's generator is not NumPy's default kind")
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
        for name, value in uses(gym_internals.unwatched(method)).items():
            if isinstance(value, FunctionType) and is_users(patches.defining_module(value)):
                changed.add(name)
    return changed


def _is_pcg64(rng: np.random.Generator) -> bool:
    return type(rng) is np.random.Generator and type(rng.bit_generator) is np.random.PCG64


def _agent_obstacle(agent: object) -> str | None:
    if not isinstance(agent, TabularAgent):
        return _(
            "{kind} is not a subclass of QLearningAgent or another of our agents",
            kind=type(agent).__name__,
        )
    if implicit := [x for x in patches.IMPLICIT if _has_own(type(agent), x)]:
        return _patched(agent, min(implicit))
    if not np.isfinite(agent.q).all():
        return _("the table holds NaN or inf")
    if agent.spaces.first_state or agent.spaces.first_action:
        return _("the agent's states or actions do not count from 0")
    if not all(map(patches.is_unchanged, agent.schedules.values())):
        return _("a schedule is not one of ours, or is patched")
    if not (patches.is_unchanged(agent.draws) and _is_pcg64(agent.draws.lend())):
        return _("the agent's generator is not the kind that it was made with")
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
                raise ValueError(not_possible(_patched(agent, name)))
        stale |= skipped & _assigned_in(original.__code__)
    arrays = [
        x for name in agent_code.fields if type(x := getattr(agent, name, None)) is np.ndarray
    ]
    for function in agent_code.users_functions():
        code = function.__code__
        # A copy of one of our algorithms assigns the overlay's notes, and that does no harm.
        read = {step.argval for step, __ in instructions(code) if step.opname == "LOAD_ATTR"}
        for name in sorted(attribute_names(code) & stale - ({NOTES} - read)):
            raise CompileError.at_name(
                _(
                    "compiled code does not keep self.{name}; use an attribute of your own",
                    name=name,
                ),
                code,
                name,
            )
        for name in sorted(attribute_names(code) & agent_code.unsupported.keys()):
            held = type(agent_code.unsupported[name]).__name__
            raise CompileError.at_name(
                _(
                    "self.{name} holds a {kind}, and compiled code has only numbers, NumPy "
                    "arrays, methods and self.random()",
                    name=name,
                    kind=held,
                ),
                code,
                name,
            )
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
        return _("compiled code cannot share that generator; use self.random()")
    if isinstance(value, np.ufunc) and not _rounds_as_math_does(value.__name__):
        return _(
            "{name} rounds otherwise in compiled code; use math.{function}",
            name=name,
            function=value.__name__,
        )
    if isinstance(value, np.ndarray) and any(np.may_share_memory(value, x) for x in arrays):
        return _(
            "compiled code would not see {name} change; reach that array through self", name=name
        )
    return None


@cache
def _rounds_as_math_does(name: str) -> bool:
    if name not in _ROUNDED:
        return True
    values = np.random.default_rng(0).random(20_000) * 30 + 1e-3
    return bool(getattr(np, name)(values).tolist() == [getattr(math, name)(x) for x in values])
