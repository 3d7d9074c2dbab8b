"""Runs a script for the old `gym` on Gymnasium, and says how to mend the line where that fails."""

import ast
import linecache
import re
import sys
import traceback
from collections.abc import Iterator
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import find_spec
from types import FrameType, ModuleType
from typing import Any

import gymnasium as gym

from gym_frozenq.inspector.callers import callers, is_script
from gym_frozenq.inspector.search import attributes_of
from gym_frozenq.locales import _, speaking

_OLD_ID = re.compile(r"""(?<=["'])(FrozenLake(?:8x8)?|Taxi|CliffWalking)-v\d(?=["'])""")
_ENV = r"\b((?:self\.)?\w+)(?:\.env|\.unwrapped)*"
# By the attribute that is missing: what the line says, and what it should say.
_MOVED = {
    "nS": (rf"{_ENV}\.nS\b", r"\1.observation_space.n"),
    "nA": (rf"{_ENV}\.nA\b", r"\1.action_space.n"),
    "seed": (rf"{_ENV}\.seed\(", r"\1.reset(seed="),
    **{
        name: (rf"{_ENV}\.{name}\b", rf"\1.unwrapped.{name}")
        for name in ("P", "desc", "nrow", "ncol", "s")
    },
}


class _Alias:
    """An import finder that answers for `gym` and its modules with Gymnasium's."""

    language = "en"

    def find_spec(self, name: str, *__: object) -> ModuleSpec | None:
        if name.partition(".")[0] != "gym":
            return None
        if name == "gym":
            # A library that only tries whether gym is there must still find that it is not.
            if PathFinder.find_spec(name) or not all(map(is_script, list(callers())[:1])):
                return None
            with speaking(self.language):
                notice = _(
                    "The old gym is not installed, so this script gets Gymnasium in its place. "
                    "To make that permanent, write: import gymnasium as gym"
                )
            print(f"frozenq: {notice}", file=sys.stderr)
        return ModuleSpec(name, self) if find_spec(_renamed(name)) else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = import_module(_renamed(module.__name__))


_ALIAS: Any = _Alias()


def _renamed(name: str) -> str:
    return "gymnasium" + name.removeprefix("gym")


def install(language: str) -> None:
    """Lets `import gym` give Gymnasium, where `gym` is not installed."""
    _ALIAS.language = language
    if _ALIAS not in sys.meta_path and "gym" not in sys.modules and not find_spec("gym"):
        sys.meta_path.insert(0, _ALIAS)


def uninstall() -> None:
    """Takes `install` back."""
    if _ALIAS in sys.meta_path:
        sys.meta_path.remove(_ALIAS)
        if sys.modules.get("gym") is gym:
            for name in [name for name in sys.modules if name.partition(".")[0] == "gym"]:
                del sys.modules[name]


def print_advice(error: BaseException | None) -> None:
    """Prints the new form of the line that caused an error, if that is written for the old gym."""
    if not isinstance(error, Exception):
        return
    places = [x for x in traceback.walk_tb(error.__traceback__) if is_script(x[0])][::-1]
    for frame, number, lines in _mendings(error, places):
        file = frame.f_code.co_filename
        old = linecache.getline(file, number).strip()
        told = _(
            "Line {line} of {file} is written for the old gym. Replace", line=number, file=file
        )
        new = [f"    {line}" for line in lines]
        print(
            f"\nfrozenq: {told}",
            f"    {old}",
            _("with"),
            *new,
            sep="\n",
            file=sys.stderr,
        )
        return


def _mendings(
    error: Exception, places: list[tuple[FrameType, int]]
) -> Iterator[tuple[FrameType, int, list[str]]]:
    for frame, number in places:
        source = linecache.getlines(frame.f_code.co_filename)
        line = "".join(source[number - 1 : number]).strip()
        if isinstance(error, gym.error.DeprecatedEnv | gym.error.UnregisteredEnv):
            # The id may be in a constant, on another line.
            for at, text in [(number, line), *enumerate(source, 1)]:
                new = _OLD_ID.sub(_newest_id, text.strip())
                if new != text.strip() and not new.startswith("#"):
                    yield frame, at, [new]
        elif isinstance(error, AttributeError) and error.name in _MOVED:
            pattern, new = _MOVED[error.name]
            if isinstance(error.obj, gym.Env) and re.sub(pattern, new, line) != line:
                yield frame, number, [re.sub(pattern, new, line)]
        elif "too many values to unpack (expected 4" in str(error):
            for call in _assignments(source, "step"):
                if call.lineno <= number <= (call.end_lineno or 0) and (
                    lines := _five_values(call)
                ):
                    yield frame, call.lineno, lines
        elif any(_holds_a_reset_pair(each) for each, _ in places):
            for call in _resets_of_one_value(source, frame, number):
                target, value = ast.unparse(call.targets[0]), ast.unparse(call.value)
                yield frame, call.lineno, [f"{target}, _ = {value}"]


def _newest_id(old: re.Match[str]) -> str:
    return max(each for each in gym.registry if each.startswith(f"{old[1]}-v"))


def _assignments(source: list[str], method: str) -> list[ast.Assign]:
    """Returns the statements that assign what a method returns."""
    try:
        nodes = ast.walk(ast.parse("".join(source)))
    except SyntaxError:
        return []
    return [
        node
        for node in nodes
        if isinstance(node, ast.Assign)
        and isinstance(node.value, ast.Call)
        and getattr(node.value.func, "attr", None) == method
    ]


def _five_values(call: ast.Assign) -> list[str]:
    names = [ast.unparse(each) for each in getattr(call.targets[0], "elts", ())]
    if len(names) != 4:
        return []
    state, reward, done, info = names
    unpacking = f"{state}, {reward}, terminated, truncated, {info} = {ast.unparse(call.value)}"
    return [unpacking] + [f"{done} = terminated or truncated"] * (done not in ("_", "terminated"))


def _is_reset_pair(value: Any) -> bool:
    return (
        type(value) is tuple and len(value) == 2 and type(value[1]) is dict and "prob" in value[1]
    )


def _holds_a_reset_pair(frame: FrameType) -> bool:
    variables = frame.f_locals
    return any(
        map(_is_reset_pair, [*variables.values(), *attributes_of(variables.get("self")).values()])
    )


def _resets_of_one_value(source: list[str], frame: FrameType, number: int) -> list[ast.Assign]:
    """Returns those that may have made the pair, the nearest above the failed line first."""
    text = "".join(source)
    found = [
        call
        for call in _assignments(source, "reset")
        if isinstance(call.targets[0], ast.Name | ast.Attribute)
        # A script that goes on to take `state[0]` knows about the pair.
        and f"{ast.unparse(call.targets[0])}[0]" not in text
    ]
    is_held = [x for x in found if _is_reset_pair(frame.f_locals.get(ast.unparse(x.targets[0])))]
    is_stored = [x for x in found if isinstance(x.targets[0], ast.Attribute)]
    return sorted(is_held or is_stored, key=lambda x: (x.lineno > number, abs(x.lineno - number)))
