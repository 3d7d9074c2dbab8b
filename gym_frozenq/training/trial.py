"""Compiles a user's agent, and tries it beside the plain loop before it is trusted."""

import copy
from typing import Any

import gymnasium as gym
import numpy as np

from gym_frozenq.agents.tabular import TabularAgent
from gym_frozenq.mdp.borrowing import borrowed
from gym_frozenq.mdp.from_env import Reading
from gym_frozenq.mdp.stack import Env, borrow_rng
from gym_frozenq.training import obstacles
from gym_frozenq.training.blueprint import Blueprint, Refusal, instructions
from gym_frozenq.training.compiled import CompiledLoop, kernel_arrays
from gym_frozenq.training.history import History
from gym_frozenq.training.plain import run_plain
from gym_frozenq.training.stand_ins import EXTRA_FIELDS

_EPISODES, _LONGEST_EPISODE = 80, 150
_USUAL_SUSPECTS = ("**", "**=", "@", "power", "pow", "dot", "sum", "mean", "std", "var", "round")
_passed: set[tuple[Any, ...]] = set()


def tried(env: Env, agent: TabularAgent) -> Blueprint:
    """Returns the blueprint of an agent whose compiled form does what its Python does.

    Raises:
        Refusal: Naming the line that stands in the way.
    """
    from numba.core import errors

    from gym_frozenq.training.translation import program_for, refusal_for

    # Before Numba 0.61, bytecode that it does not support is a NumbaError like any other.
    bytecode_error = getattr(errors, "UnsupportedBytecodeError", errors.NumbaError)
    while (blueprint := Blueprint(agent)).key() not in _passed:
        for obstacle in obstacles.in_the_code(blueprint):
            raise obstacle
        try:
            refusal = _compare(gym.wrappers.TimeLimit(env, _LONGEST_EPISODE), agent, blueprint)
        except (errors.NumbaError, bytecode_error) as error:
            raise refusal_for(error, blueprint) from None
        if narrow := program_for(blueprint).narrow_fields():
            for name, wider in narrow.items():
                setattr(agent, name, wider(getattr(agent, name)))  # as Python soon would
        elif refusal:
            raise refusal
        else:
            _passed.add(blueprint.key())
    return blueprint


def _compare(env: Env, agent: TabularAgent, blueprint: Blueprint) -> Refusal | None:
    loop = CompiledLoop(kernel_arrays(Reading(env).model), blueprint)
    names = [name for name in blueprint.fields if name not in EXTRA_FIELDS]
    results, faults = [], []
    for is_compiled in (True, False):
        twin, parts = copy.copy(agent), list[History]()
        for name in (*names, "draws", "schedules"):
            setattr(twin, name, copy.deepcopy(getattr(agent, name)))
        twin._hold(twin.q, twin.visits)
        for name, value in list(vars(twin).items()):
            if getattr(value, "__self__", None) is agent:
                setattr(twin, name, value.__func__.__get__(twin))
        with borrowed(env):
            try:
                while left := _EPISODES - sum(map(len, parts)):
                    parts.append(
                        loop.run(twin, borrow_rng(env), left)
                        if is_compiled
                        else run_plain(env, twin, left)
                    )
            except (ArithmeticError, IndexError, ValueError) as error:
                if not is_compiled:
                    raise
                faults.append(f"compiled code fails with {error!r} where Python does not")
        results.append([History.join(parts).lengths, *(getattr(twin, name) for name in names)])
    pairs = zip(
        ["the episodes", *(f"self.{name.lstrip('_')}" for name in names)], *results, strict=True
    )
    differing = [name for name, a, b in pairs if not np.array_equal(a, b, equal_nan=True)]
    if faults or differing:
        cause = (
            faults[0] if faults else f"a trial gave other numbers than Python in {differing[-1]}"
        )
        return _suspect(blueprint, f"{cause}. Plain loops and math functions are safe")
    return None


def _suspect(blueprint: Blueprint, cause: str) -> Refusal:
    """Points to the first operation that is known to round otherwise when it is compiled."""
    codes = [f.__code__ for f in blueprint.functions if not f.__module__.startswith("gym_frozenq.")]
    for suspect in _USUAL_SUSPECTS:
        for code in codes:
            for step, line in instructions(code):
                if suspect in (step.argrepr, step.argval) or (
                    suspect == "**" and "POWER" in step.opname
                ):
                    return Refusal(cause, code.co_filename, line)
    code = (codes or [blueprint.functions[0].__code__])[0]
    return Refusal(cause, code.co_filename, code.co_firstlineno)
