"""Makes a user's compiled code raise wherever Python might.

In Numba, `math.exp(1000)` is inf, `int(nan)` is some integer, and `2 ** -1` and a variable that
was never assigned are 0. What is raised here never reaches the user: Python runs those episodes
again, and has the last word.
"""

import math
import operator
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any

import numba
from numba import types
from numba.core import analysis, compiler, ir, ir_utils
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.errors import ConstantInferenceError
from numba.core.untyped_passes import InlineClosureLikes
from numba.extending import overload, register_jitable

_LARGEST = 2.0**62  # safely within a 64-bit integer
_TO_INTEGERS = (int, round, math.floor, math.ceil, math.trunc)
_NOT_FLOATS = (math.isnan, math.isinf, math.isfinite, math.frexp, math.modf, math.gcd)


@register_jitable  # type: ignore[untyped-decorator]
def _finite(value: Any) -> Any:
    if not math.isfinite(value):
        raise ArithmeticError("a result is inf or NaN")
    return value


@register_jitable  # type: ignore[untyped-decorator]
def _math_pow(base: Any, exponent: Any) -> Any:
    return _finite(float(base) ** float(exponent))


@register_jitable  # type: ignore[untyped-decorator]
def _require(is_set: bool) -> None:
    if not is_set:
        raise UnboundLocalError("a variable is read before it is assigned")


def _whole_power(base: Any, exponent: Any) -> Any:
    if exponent < 0 or abs(float(base)) ** exponent > _LARGEST:
        raise OverflowError("a power is not a 64-bit integer")
    return base**exponent


def _checked_power(operation: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    def power(base: Any, exponent: Any) -> Any:
        return operation(base, exponent)

    @overload(power)  # type: ignore[untyped-decorator]
    def choose(base: Any, exponent: Any) -> Any:
        if all(isinstance(each, types.Integer) for each in (base, exponent)):
            return _whole_power
        is_plain = all(isinstance(each, types.Integer | types.Float) for each in (base, exponent))
        # Numba multiplies out a whole exponent, which rounds otherwise than Python's pow.
        return _math_pow if is_plain else power

    return power


_POWERS = {x: _checked_power(x) for x in (operator.pow, operator.ipow)}


@cache
def _checked(function: Any) -> Any:
    """Returns what to call in place of a function of Python's, if it needs a check."""
    if function is pow or function in _POWERS:
        return _POWERS.get(function, _POWERS[operator.pow])
    if function is math.pow:
        return _math_pow

    def to_integer(*values: Any) -> Any:
        if not abs(float(values[0])) < _LARGEST:
            raise OverflowError("a number is not a 64-bit integer")
        return function(*values)

    def of_math(*values: Any) -> Any:
        return _finite(function(*values))

    if function in _TO_INTEGERS:
        return numba.njit(to_integer, forceinline=True)
    if getattr(function, "__self__", None) is math and function not in _NOT_FLOATS:
        return numba.njit(of_math, forceinline=True)
    return None


@register_pass(mutates_CFG=False, analysis_only=False)
class _AddChecks(FunctionPass):  # type: ignore[misc]
    _name = "gym_frozenq_add_checks"

    def __init__(self) -> None:
        FunctionPass.__init__(self)

    def run_pass(self, state: Any) -> bool:
        code = state.func_ir
        for block in code.blocks.values():
            for line in list(block.find_insts(ir.Assign)):
                function, arguments = _operation(code, line.value)
                if callable(function) and (checked := _checked(function)):
                    line.value = _call_before(line, block, checked, arguments)
        _check_variables(code.blocks)
        code._definitions = ir_utils.build_definitions(code.blocks)
        return True


def _call_before(line: Any, block: Any, function: Any, arguments: list[Any]) -> Any:
    """Returns a call of a function, which is loaded just before a line."""
    name = block.scope.redefine("$checked", line.loc)
    _assign_before(line, block, name, ir.Global("checked", function, line.loc))
    return ir.Expr.call(name, arguments, (), line.loc)


def _assign_before(line: Any, block: Any, variable: Any, value: Any) -> None:
    place = next(n for n, each in enumerate(block.body) if each is line)
    block.body.insert(place, ir.Assign(value, variable, line.loc))


def _check_variables(blocks: dict[int, Any]) -> None:
    """Gives a flag to each variable that some path reads before it assigns it."""
    first = blocks[min(blocks)]
    for name in sorted(x for x in _read_too_early(blocks) if not x.startswith("$")):
        is_set = first.scope.redefine(f"is_set_{name}", first.loc)
        for block, line in [(x, line) for x in blocks.values() for line in x.body]:
            is_assigned = isinstance(line, ir.Assign) and line.target.name == name
            if [each.name for each in line.list_vars()].count(name) > is_assigned:
                check = _call_before(line, block, _require, [is_set])
                _assign_before(line, block, block.scope.redefine("$unused", line.loc), check)
            if is_assigned:
                _assign_before(line, block, is_set, ir.Const(True, line.loc))
        _assign_before(first.body[0], first, is_set, ir.Const(False, first.loc))


def _read_too_early(blocks: dict[int, Any]) -> set[str]:
    reads, writes = analysis.compute_use_defs(blocks)
    needed: dict[int, set[str]] = {label: set(names) for label, names in reads.items()}
    for _ in blocks:  # no path needs more rounds than that
        for label, block in blocks.items():
            for later in block.terminator.get_targets():
                needed[label] |= needed[later] - writes[label]
    return needed[min(blocks)]


def _operation(code: Any, value: Any) -> tuple[Any, list[Any]]:
    """Returns the function that an expression applies, if that is known, and its arguments."""
    kind = value.op if isinstance(value, ir.Expr) else None
    if kind in ("binop", "inplace_binop"):
        return value.fn, [value.lhs, value.rhs]
    if kind == "call" and not (value.kws or value.vararg):
        with suppress(ConstantInferenceError):
            return code.infer_constant(value.func), value.args
    return None, []


class CheckingCompiler(compiler.CompilerBase):  # type: ignore[misc]
    """Numba's usual compiler, with those checks."""

    def define_pipelines(self) -> list[Any]:
        """Returns Numba's passes and ours."""
        passes = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)
        passes.add_pass_after(_AddChecks, InlineClosureLikes)
        passes.finalize()
        return [passes]
