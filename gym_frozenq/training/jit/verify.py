"""Compiles a user's agent, and tries it beside the plain loop before it is trusted."""

import copy
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from inspect import ismethod
from types import CodeType, FrameType, FunctionType, ModuleType
from typing import Any

import numpy as np

from gym_frozenq.adapters.code import instructions
from gym_frozenq.adapters.env_info import EnvInfo
from gym_frozenq.adapters.gym_internals import Env
from gym_frozenq.adapters.gym_wrappers import with_time_limit
from gym_frozenq.agents.copies import copy_agent
from gym_frozenq.agents.tabular import TabularAgent
from gym_frozenq.analysis.history import History
from gym_frozenq.locales import _
from gym_frozenq.training.jit import eligibility
from gym_frozenq.training.jit.compiled_loop import CompiledLoop, RolledBack
from gym_frozenq.training.jit.errors import CompileError
from gym_frozenq.training.jit.inspect_agent import AgentCode, is_helper, uses
from gym_frozenq.training.jit.kernel_arrays import kernel_arrays
from gym_frozenq.training.jit.replacements import EXTRA_FIELDS
from gym_frozenq.training.plain import private_copy, run_plain

_EPISODES, _LONGEST_EPISODE = 80, 150
# The functions of Python and NumPy, and the members of an array, whose results leave no choice of
# rounding. Any other is accepted only if the trial comes to it.
_EXACT = frozenset(
    """abs absolute all any arange argmax argmin array asarray astype bool ceil clip copy
    copysign cos count_nonzero countOf dtype empty empty_like enumerate exp expm1 fabs fill
    flatnonzero flatten float float32 float64 floor full full_like indexOf int int32 int64
    isfinite isinf isinstance isnan item len list log log10 log1p log2 max maximum min minimum
    ndarray ndim nonzero ones ones_like print range ravel reshape roll shape sign sin size sort
    sorted sqrt super T tanh trunc tuple uint8 where zeros zeros_like zip""".split()  # noqa: SIM905
)
_Place = tuple[str, int, int]  # an operation's file, line and offset in its function
_passed: set[tuple[Any, ...]] = set()


def verified(env: Env, agent_code: AgentCode) -> AgentCode:
    """Returns an agent's final code, if its compiled form does what its Python does.

    Raises:
        CompileError: Naming the line that stands in the way.
    """
    from gym_frozenq.training.jit.compile import program_for, refusal_for

    agent = agent_code.agent
    eligibility.check_code(agent_code)
    while agent_code.key() not in _passed:
        short = _short_copy(env)
        arrays = kernel_arrays(EnvInfo(short).model)
        try:
            loop = CompiledLoop(short, arrays, agent_code)
        except CompileError:
            raise
        except Exception as error:
            raise refusal_for(error, agent_code) from None
        refusal = _compare(loop, short, agent_code)
        if narrow := program_for(agent_code).narrow_fields():
            for name, wider in narrow.items():
                setattr(agent, name, wider(getattr(agent, name)))  # as Python soon would
            agent_code = AgentCode(agent)
        elif refusal:
            raise refusal
        else:
            _passed.add(agent_code.key())
    return agent_code


def _short_copy(env: Env) -> Env:
    return with_time_limit(private_copy(env, np.random.default_rng(0)), _LONGEST_EPISODE)


def _compare(loop: CompiledLoop, env: Env, agent_code: AgentCode) -> CompileError | None:
    """Trains a copy of the agent in each loop. Returns the error to raise, if they may differ."""
    agent, rng = agent_code.agent, copy.deepcopy(env.np_random)
    names = [name for name in agent_code.fields if name not in EXTRA_FIELDS]
    codes = [each.__code__ for each in agent_code.users_functions()]
    reached = set[_Place]()
    with _tracing(reached, codes):
        expected = _outcome(agent, names, lambda twin, left: run_plain(env, twin, left))
    inexact = list(_inexact_operations(agent_code))
    code = (codes or [agent_code.functions[0].__code__])[0]
    suspect = inexact[0][:2] if inexact else (code.co_filename, code.co_firstlineno)
    try:
        found = _outcome(agent, names, lambda twin, left: loop.attempt(twin, rng, left))
    except RolledBack as failure:
        error = eligibility.summary(failure.__cause__ or failure)
        cause = _("compiled code fails in a trial ({error}) where Python does not", error=error)
        return CompileError(cause, *suspect)
    for name in reversed(expected):
        if not np.array_equal(expected[name], found[name], equal_nan=True):
            cause = _(
                "a trial gave other numbers than Python in `{name}`. Plain loops and math "
                "functions are safe",
                name=name.lstrip("_"),
            )
            return CompileError(cause, *suspect)
    if untried := [place for place in inexact if place not in reached]:
        cause = _(
            "this may round otherwise when compiled, and the trial never came to it. "
            "Plain loops and math functions are safe"
        )
        return CompileError(cause, *untried[0][:2])
    return None


def _outcome(
    agent: TabularAgent, names: list[str], run: Callable[[TabularAgent, int], History]
) -> dict[str, Any]:
    """Trains a copy of an agent, and returns the attributes with those names."""
    # The rest is not used by its code, and may be something that cannot be copied.
    used = {id(getattr(agent, name)) for name in (*names, "draws", "schedules")}
    rest = [x for x in vars(agent).values() if id(x) not in used and not ismethod(x)]
    twin, parts = copy_agent(agent, shared=rest), list[History]()
    for name in set(names) - vars(agent).keys():  # an array of the class would be shared
        setattr(twin, name, copy.copy(getattr(agent, name)))
    # A table of zeros or of ones would hide how a sum of its entries is rounded.
    noise = np.random.default_rng(0).random(twin.q.shape) / 10
    twin.q[...] += noise * np.where(twin.q, twin.q, 1)
    while left := _EPISODES - sum(map(len, parts)):
        parts.append(run(twin, left))
    return {"lengths": History.join(parts).lengths} | {x: getattr(twin, x) for x in names}


def _inexact_operations(agent_code: AgentCode) -> Iterator[_Place]:
    """Yields the user's operations that are not known to round alike when they are compiled."""
    own = {*agent_code.fields, *agent_code.constants, *agent_code.methods, *agent_code.properties}
    members = set(dir(np.ndarray)) - _EXACT - own
    for function in agent_code.users_functions():
        inexact = members | {
            name.rpartition(".")[2]
            for name, value in uses(function).items()
            if _may_round_otherwise(value)
        }
        for step, line in instructions(function.__code__):
            is_read = step.opname in ("LOAD_GLOBAL", "LOAD_DEREF", "LOAD_ATTR", "LOAD_METHOD")
            symbol = step.argrepr if step.opname == "BINARY_OP" else step.opname  # 3.10 has names
            if (is_read and step.argval in inexact) or re.search(r"\*\*|@|POWER|MATRIX", symbol):
                yield function.__code__.co_filename, line, step.offset


def _may_round_otherwise(value: Any) -> bool:
    if isinstance(value, FunctionType) and is_helper(value):
        return False
    if isinstance(value, type) and issubclass(value, Exception):
        return False
    is_library = callable(value) or isinstance(value, ModuleType)
    return is_library and getattr(value, "__name__", None) not in _EXACT


@contextmanager
def _tracing(reached: set[_Place], codes: list[CodeType]) -> Iterator[None]:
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
