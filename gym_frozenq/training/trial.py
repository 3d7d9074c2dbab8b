"""Compiles a user's agent, and tries it beside the plain loop before it is trusted."""

import copy
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from types import CodeType, FrameType
from typing import Any

import gymnasium as gym
import numpy as np

from gym_frozenq.agents.tabular import TabularAgent
from gym_frozenq.mdp.borrowing import borrowed
from gym_frozenq.mdp.from_env import Reading
from gym_frozenq.mdp.stack import Env, borrow_rng
from gym_frozenq.training import obstacles
from gym_frozenq.training.blueprint import Blueprint, Refusal, instructions
from gym_frozenq.training.compiled import CompiledLoop
from gym_frozenq.training.history import History
from gym_frozenq.training.kernel_arrays import kernel_arrays
from gym_frozenq.training.plain import run_plain
from gym_frozenq.training.stand_ins import EXTRA_FIELDS

_EPISODES, _LONGEST_EPISODE = 80, 150
_USUAL_SUSPECTS = ("**", "**=", "@", "power", "pow", "dot", "sum", "mean", "std", "var", "round")
_REMEDY = "Plain loops and math functions are safe"
_Place = tuple[str, int, int]  # an operation's file, line and offset in its function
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
    results, faults, reached = [], [], set[_Place]()
    noise = np.random.default_rng(0).random(agent.q.shape) / 10
    for is_compiled in (True, False):
        twin, parts = copy.copy(agent), list[History]()
        for name in (*names, "draws", "schedules"):
            setattr(twin, name, copy.deepcopy(getattr(agent, name)))
        # A table of zeros or of ones would hide how a sum of its entries is rounded.
        twin._hold(twin.q + noise * np.where(twin.q, twin.q, 1), twin.visits)
        for name, value in list(vars(twin).items()):
            if getattr(value, "__self__", None) is agent:
                setattr(twin, name, value.__func__.__get__(twin))
        with (
            borrowed(env),
            _noting_operations(reached, [] if is_compiled else blueprint.users_code()),
        ):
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
        code = (blueprint.users_code() or [blueprint.functions[0].__code__])[0]
        place = next(_suspects(blueprint), (code.co_filename, code.co_firstlineno))
        return Refusal(f"{cause}. {_REMEDY}", *place[:2])
    for place in _suspects(blueprint):
        if place not in reached:
            cause = "this may round otherwise when compiled, and the trial never came to it"
            return Refusal(f"{cause}. {_REMEDY}", *place[:2])
    return None


def _suspects(blueprint: Blueprint) -> Iterator[_Place]:
    """Yields the operations that are known to round otherwise when they are compiled."""
    for suspect in _USUAL_SUSPECTS:
        for code in blueprint.users_code():
            for step, line in instructions(code):
                is_power = suspect == "**" and "POWER" in step.opname
                is_variable = any(x in step.opname for x in ("FAST", "DEREF", "CONST"))
                if is_power or (suspect in (step.argrepr, step.argval) and not is_variable):
                    yield code.co_filename, line, step.offset


@contextmanager
def _noting_operations(reached: set[_Place], codes: list[CodeType]) -> Iterator[None]:
    """Adds to `reached` each operation that Python runs in the files of `codes`."""
    files = {code.co_filename for code in codes}

    def note(frame: FrameType, event: str, _: object) -> Any:
        if frame.f_code.co_filename not in files:
            return None
        frame.f_trace, frame.f_trace_opcodes = note, True  # half of a line may be skipped
        if event == "opcode":
            reached.add((frame.f_code.co_filename, frame.f_lineno, frame.f_lasti))
        return note

    sys._getframe().f_trace_opcodes = True  # Python 3.12 reports operations only after this
    earlier = sys.gettrace()
    sys.settrace(note if codes else earlier)
    try:
        yield
    finally:
        sys.settrace(earlier)
