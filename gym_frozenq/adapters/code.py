"""Tells whose code a module is, and which names a function uses. Only this file reads bytecode."""

import dis
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from types import CodeType, FunctionType
from typing import Any

_STANDARD_LIBRARY = sysconfig.get_path("stdlib")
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


def outside_values(function: FunctionType) -> dict[str, Any]:
    """Returns the globals and the enclosed variables that a function names."""
    scope = function.__globals__
    found = {name: scope[name] for name in global_names(function.__code__) if name in scope}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # a variable that is not assigned yet
            found[name] = cell.cell_contents
    return found
