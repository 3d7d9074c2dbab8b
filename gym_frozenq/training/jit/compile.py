"""Hands an agent's own functions to Numba, and makes a refusal of whatever Numba cannot do."""

import ast
import inspect
import re
import textwrap
import threading
from contextlib import suppress
from functools import cache, partial
from hashlib import sha1
from itertools import count
from pathlib import Path
from types import CellType, CodeType, FunctionType
from typing import Any

import numba
from numba import types
from numba.core.ir import SetAttr

from gym_frozenq.adapters.code import attribute_names, outside_values
from gym_frozenq.locales import _
from gym_frozenq.training.jit import intrinsics, numba_self, patches
from gym_frozenq.training.jit.errors import CompileError
from gym_frozenq.training.jit.inspect_agent import AgentCode, is_helper, uses
from gym_frozenq.training.jit.kernel import kernel_for

_MAX_PROGRAMS = 64
_programs: dict[tuple[Any, ...], "Program"] = {}
_lock = threading.Lock()
_numbers = count()


class Program:
    """An agent's code in compiled form. `kind` has the layout of its block."""

    def __init__(self, kind: numba_self.SelfType, functions: list[Any], *, is_cached: bool) -> None:
        self.kind, self._functions = kind, functions
        self._kernel_for, self._is_cached = cache(partial(kernel_for, kind.name)), is_cached

    def narrow_fields(self) -> dict[str, type]:
        """Returns the numbers that need a wider type, such as a 0 that is later given 0.5.

        Numba would cut the new value to fit, without a word. Ask once the loop has run.
        """
        found: dict[str, type] = {}
        for code in (x.type_annotation for f in self._functions for x in f.overloads.values()):
            for line in (x for block in code.blocks.values() for x in block.find_insts(SetAttr)):
                if line.attr in self.kind.fields:
                    held, given = self.kind.type_of(line.attr), code.typemap[line.value.name]
                    if isinstance(given, types.Float) and isinstance(
                        held, types.Boolean | types.Integer
                    ):
                        found[line.attr] = float
                    elif isinstance(given, types.Integer) and isinstance(held, types.Boolean):
                        found.setdefault(line.attr, int)
        return found

    def kernel(self, width: int, shares_cdf: bool, uses_cache: bool, example: Any) -> Any:
        """Returns the loop for envs whose outcomes are laid out so, once it has run an example."""
        with _lock:
            kernel = self._kernel_for(width, shares_cdf, is_cached=self._is_cached and uses_cache)
        try:
            kernel(*example)
        except Exception:
            if not kernel.signatures:
                with suppress(Exception):
                    kernel.recompile()  # which empties its cache, in case that is damaged
            raise
        return kernel


def is_usable() -> bool:
    """Whether Numba really compiles. Under NUMBA_DISABLE_JIT it does not."""
    return not numba.config.DISABLE_JIT


def program_for(agent_code: AgentCode) -> Program:
    """Returns the loop for an agent. Ours are kept on disk, and users' only in this process."""
    key = agent_code.key()
    with _lock:
        if key not in _programs:
            if len(_programs) >= _MAX_PROGRAMS:
                _programs.clear()
            _programs[key] = _AgentCompiler(agent_code, key).program()
        return _programs[key]


@cache
def _checksum_of_our_code() -> str:
    """Numba's cache sees edits to the kernel's file alone, so the others go into its name."""
    package = Path(__file__).parents[2]
    files = sorted([*package.glob("agents/*.py"), *package.glob("training/jit/*.py")])
    return sha1(b"".join(each.read_bytes() for each in files), usedforsecurity=False).hexdigest()


class _AgentCompiler:
    def __init__(self, agent_code: AgentCode, key: tuple[Any, ...]) -> None:
        self._agent_code, self._done = agent_code, dict[FunctionType, Any]()
        name = f"users_{next(_numbers)}"
        if agent_code.is_ours:
            functions = [(each.__module__, each.__qualname__) for each in agent_code.functions]
            about = repr((_checksum_of_our_code(), functions, key[1:]))
            name = "agent_" + sha1(about.encode(), usedforsecurity=False).hexdigest()[:20]
        self._kind = numba_self.SELF_TYPES.get(name) or numba_self.SelfType(name, agent_code)

    def program(self) -> Program:
        for name, function in self._agent_code.methods.items():
            numba_self.add_method(self._kind, name, self._compiled(function))
        for name, function in self._agent_code.properties.items():
            self._kind.properties[name] = self._compiled(function)
        return Program(self._kind, list(self._done.values()), is_cached=self._agent_code.is_ours)

    def _compiled(self, function: FunctionType) -> Any:
        """Compiles a copy of a function, in which each helper that it calls is compiled too."""
        function = self._agent_code.add_function(function)
        if function not in self._done:
            outside, code = outside_values(function), function.__code__
            if any(x is super or _is_parents(name, outside) for name, x in uses(function).items()):
                code = self._without_super(function, outside)
            faster = intrinsics.faster_functions(self._agent_code.agent.n_actions)
            scope = {"max": faster[max], **function.__globals__}
            cells = tuple(CellType() for _ in code.co_freevars)
            copy = FunctionType(code, scope, function.__name__, function.__defaults__, cells)
            self._done[function] = numba.njit(forceinline=True, **self._options(function))(copy)
            for name, value in outside.items():
                is_code = isinstance(value, FunctionType) and is_helper(value)
                if any(value is each for each in faster):
                    scope[name] = faster[value]
                else:
                    scope[name] = self._compiled(value) if is_code else value
            for name, cell in zip(code.co_freevars, cells, strict=True):
                cell.cell_contents = scope[name]
        return self._done[function]

    def _options(self, function: FunctionType) -> dict[str, Any]:
        """A user's slip must raise as it does in Python, and not write outside an array."""
        if patches.is_ours(function):
            return {"error_model": "numpy", "boundscheck": not self._agent_code.is_ours}
        from gym_frozenq.training.jit.runtime_checks import CheckingCompiler

        return {"error_model": "python", "boundscheck": True, "pipeline_class": CheckingCompiler}

    def _without_super(self, function: FunctionType, outside: dict[str, Any]) -> CodeType:
        """Numba has no `super`, so each call of a parent's method gets a name of its own."""
        code = function.__code__
        try:
            source = textwrap.dedent(inspect.getsource(code))
            (tree,) = ast.parse(source).body
            assert isinstance(tree, ast.FunctionDef)
        except (OSError, SyntaxError, AssertionError):
            raise CompileError.at_name(
                _("a parent's method is called, which needs source in a file or a cell"),
                code,
                "super",
            ) from None
        tree.decorator_list, ancestors = [], type(self._agent_code.agent).__mro__
        calls = {id(each.func): each for each in ast.walk(tree) if isinstance(each, ast.Call)}
        for node in [each for each in ast.walk(tree) if isinstance(each, ast.Attribute)]:
            call, receiver = calls.get(id(node)), ast.unparse(node.value)
            if re.fullmatch(r"super\([^()]*\)", receiver):
                after = _looked_up(receiver[6:-1].split(",")[0] or "__class__", outside)
                kinds = ancestors[ancestors.index(after) + 1 :]
            elif _is_parents(ast.unparse(node), outside) and call and call.args:
                kinds, call.args = _looked_up(receiver, outside).__mro__, call.args[1:]
            else:
                continue
            owner = next((each for each in kinds if node.attr in vars(each)), None)
            parent = vars(owner)[node.attr] if owner else None
            node.attr = f"_{id(owner)}_{node.attr}"
            node.value = ast.copy_location(ast.Name(code.co_varnames[0], ast.Load()), node)
            if isinstance(parent, FunctionType):
                numba_self.add_method(self._kind, node.attr, self._compiled(parent))
            elif type(parent) is property and isinstance(parent.fget, FunctionType):
                self._kind.properties[node.attr] = self._compiled(parent.fget)
        module = ast.increment_lineno(ast.Module([tree], []), code.co_firstlineno - 1)
        made = compile(module, code.co_filename, "exec").co_consts
        # From Python 3.14 on, the annotations have a code object too.
        return next(x for x in made if isinstance(x, CodeType) and x.co_name == tree.name)


def _is_parents(dotted: str, outside: dict[str, Any]) -> bool:
    """Whether a name is that of a method in an agent's class, such as `fq.SarsaAgent.update`."""
    kind = _looked_up(dotted.rpartition(".")[0], outside)
    return isinstance(kind, type) and hasattr(kind, "decay_epsilon")


def _looked_up(dotted: str, outside: dict[str, Any]) -> Any:
    first, *rest = dotted.split(".")
    found = outside.get(first)
    for name in rest:
        found = getattr(found, name, None)
    return found


def refusal_for(error: Exception, agent_code: AgentCode) -> CompileError:
    """Finds the user's line in Numba's long message."""
    text = re.sub(r"\x1b\[\d*m", "", str(error))
    codes = [each.__code__ for each in agent_code.users_functions() or agent_code.functions]
    if unknown := re.search(
        r"(?:Unknown attribute|Cannot resolve setattr: \S+\)?\.) ?'?(\w+)", text
    ):
        name = unknown[1]
        if "users_" in text[unknown.start() :].partition("\n")[0]:
            code = next((each for each in codes if name in attribute_names(each)), codes[0])
            return CompileError.at_name(
                _(
                    "`{name}` is not a number or an array that was set in __init__, and "
                    "compiled code has only those and self.random()",
                    name=name,
                ),
                code,
                name,
            )
    lines = (
        re.sub(r"Cannot bind .* to signature", "a call does not fit", x) for x in text.split("\n")
    )
    causes = [x.strip() for x in lines if x.strip() and not x.startswith(("Failed in", "- Resol"))]
    cause = _(
        "Numba cannot compile this ({error})", error=causes[0] if causes else type(error).__name__
    )
    for file, line in re.findall(r'File "([^"]+)", line (\d+)', text) + re.findall(
        r"at (\S+) \((\d+)\)", text
    ):
        for code in codes:
            if Path(file).name == Path(code.co_filename).name:
                return CompileError(cause, code.co_filename, int(line))
    named = [each for each in codes if each.co_name in text] or codes
    return CompileError(cause, named[-1].co_filename, named[-1].co_firstlineno)
