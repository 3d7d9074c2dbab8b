"""Tells whose code a module is, and which names a function uses. It reads the bytecode."""

import dis
import sys
import sysconfig
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from types import CodeType, FrameType, FunctionType
from typing import Any

_STANDARD_LIBRARY = sysconfig.get_path("stdlib")
_LOOK_UPS = ("LOAD_", "RESUME", "RETURN_", "COPY_FREE", "BINARY_SUBSCR", "NOP")
_ATTRIBUTE_READS = ("LOAD_ATTR", "LOAD_METHOD")


def is_users(module_name: str | None) -> bool:
    """Whether a module is the user's own, and not ours or an installed library."""
    package = str(module_name).partition(".")[0]
    file = str(getattr(sys.modules.get(module_name or ""), "__file__", None) or "")
    if package == "gym_frozenq" or not file:
        return package != "gym_frozenq" and package not in sys.stdlib_module_names
    is_installed = "site-packages" in file or "dist-packages" in file
    return module_name == "__main__" or not (is_installed or file.startswith(_STANDARD_LIBRARY))


def instructions(code: CodeType) -> Iterator[tuple[dis.Instruction, int]]:
    """Yields each instruction with its line, those of inner functions included."""
    starts, line = dict(dis.findlinestarts(code)), code.co_firstlineno
    for step in dis.get_instructions(code):
        line = starts.get(step.offset) or line
        if step.opname != "EXTENDED_ARG":
            yield step, line
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from instructions(inner)


@lru_cache(maxsize=4096)
def dotted_names(code: CodeType) -> tuple[tuple[str, ...], ...]:
    """Returns each read of a variable: where it lives, its name, and the attributes taken from it.

    It lives in "global", "enclosed" or "local", or it is an "import". The attributes of anything
    else, such as a call's result, come after "other".

    >>> dotted_names((lambda: sys.float_info.max).__code__)
    (('global', 'sys', 'float_info', 'max'),)
    """
    places = {"LOAD_GLOBAL": "global", "LOAD_NAME": "global", "LOAD_DEREF": "enclosed"}
    found: list[list[str]] = []
    current, imported = None, ""
    for step, _ in instructions(code):
        name = step.argval
        if step.opname in _ATTRIBUTE_READS and current:
            current.append(name)
            continue
        if step.opname in _ATTRIBUTE_READS:
            current = ["other", "", name]
        elif step.opname in places:
            current = [places[step.opname], name]
        elif step.opname.startswith("LOAD_FAST"):
            current = ["local", name if isinstance(name, str) else name[-1]]
        elif step.opname == "IMPORT_NAME":
            current, imported = ["import", name], name
        elif step.opname == "IMPORT_FROM":
            if found[-1] == ["import", imported]:
                found.pop()
            current = ["import", imported, name]
        else:
            current = None
        found += [current] if current else []
    return tuple(dict.fromkeys(map(tuple, found)))


def global_names(code: CodeType) -> list[str]:
    """Returns the globals and builtins that some code reads."""
    return sorted({name for place, name, *_ in dotted_names(code) if place == "global"})


@lru_cache(maxsize=4096)
def attribute_names(code: CodeType) -> frozenset[str]:
    """Returns the attributes that some code reads or writes, on any object."""
    uses = (*_ATTRIBUTE_READS, "STORE_ATTR", "DELETE_ATTR", "LOAD_SUPER_ATTR")
    return frozenset(step.argval for step, _ in instructions(code) if step.opname in uses)


def constants_tested_for(frame: FrameType | None) -> tuple[object, ...]:
    """Returns what the value that a frame is now working out will be compared with by `is`.

    It follows the value into a variable of the same function, and through `return`.
    """
    while frame:
        offsets, uses = _identity_tests(frame.f_code)
        use = uses[bisect_right(offsets, frame.f_lasti)]
        if use is not None:
            return use
        frame = frame.f_back
    return ()


@lru_cache(maxsize=4096)
def _identity_tests(code: CodeType) -> tuple[list[int], list[tuple[object, ...] | None]]:
    """For each instruction, the constants that its operand meets in an `is`. None is a `return`."""
    skipped = ("EXTENDED_ARG", "COPY", "DUP_TOP", "NOP")
    steps = [step for step in dis.get_instructions(code) if step.opname not in skipped]
    direct: list[tuple[object, ...]] = [() for _ in steps]
    by_name: dict[object, tuple[object, ...]] = {}
    for at, (step, then) in enumerate(zip(steps, [*steps[1:], steps[0]], strict=True)):
        if step.opname.endswith("_NONE") or (step.opname, then.opname) == ("LOAD_CONST", "IS_OP"):
            direct[at] = (step.argval if step.opname == "LOAD_CONST" else None,)
            name = steps[at - 1].argval
            by_name[name[-1] if isinstance(name, tuple) and name else name] = direct[at]
    uses: list[tuple[object, ...] | None] = []
    for at, step in enumerate(steps):
        store = (
            steps[at + 1] if [x.opname for x in steps[at + 1 : at + 2]] == ["STORE_ATTR"] else step
        )
        name = store.argval[0] if store.opname.startswith("STORE_FAST_") else store.argval
        stored = by_name.get(name, ()) if store.opname.startswith("STORE_") else ()
        uses.append(None if step.opname == "RETURN_VALUE" else direct[at] or stored)
    return [step.offset for step in steps], [*uses, ()]


def users_line() -> str:
    """Returns the file and the line of the user's code that is running, if any is."""
    frame: FrameType | None = sys._getframe()
    while frame and not is_users(frame.f_globals.get("__name__")):
        frame = frame.f_back
    return f" ({Path(frame.f_code.co_filename).name}:{frame.f_lineno})" if frame else ""


def outside_values(function: FunctionType) -> dict[str, Any]:
    """Returns the globals and the enclosed variables that a function names."""
    scope = function.__globals__
    found = {name: scope[name] for name in global_names(function.__code__) if name in scope}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # a variable that is not assigned yet
            found[name] = cell.cell_contents
    return found


def is_table_not_made_yet(error: NameError) -> bool:
    """Tells `lambda: Q`, called before the program has made Q, from a fault in the function."""
    trace = error.__traceback__
    assert trace is not None
    if trace.tb_next is None or trace.tb_next.tb_next is not None or type(error) is not NameError:
        return False
    frame = trace.tb_next.tb_frame
    steps = list(dis.get_instructions(frame.f_code))
    failed = next(step for step in steps if step.offset == trace.tb_next.tb_lasti)
    first_name = next(step.argval for step in steps if step.opname.startswith("LOAD_"))
    only_looks_up = all(x.opname.startswith(_LOOK_UPS) or x.argrepr == "[]" for x in steps)
    if failed.argval in frame.f_code.co_freevars or (only_looks_up and first_name == failed.argval):
        return True
    caller: FrameType | None = sys._getframe()
    while caller:
        if caller.f_globals is frame.f_globals and _assigns(caller.f_code, failed.argval):
            return True
        caller = caller.f_back
    return False


def _assigns(code: CodeType, name: str) -> bool:
    stores = ("STORE_NAME", "STORE_GLOBAL")
    inner = (each for each in code.co_consts if isinstance(each, CodeType))
    return any(x.opname in stores and x.argval == name for x in dis.get_instructions(code)) or any(
        _assigns(each, name) for each in inner
    )
