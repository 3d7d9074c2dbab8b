"""Tells from a program's source whether it was written for gym 0.21 or for 0.26."""

import ast
import re
import sys
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from gym_frozenq.adapters.code import is_users

FOUR_VALUES, FIVE_VALUES = GYM_APIS = ("0.21", "0.26")

_MAGIC = re.compile(r"(?m)^([ \t]*)[%!].*")  # such as %%time, which is not Python
_BY_LENGTH = {4: FOUR_VALUES, 5: FIVE_VALUES}
# The surest first. Gym 0.25 had `new_step_api`, and took `seed` and `render_mode` with four values.
_CLUES = ("new_step_api", "step unpacked", "step defined", "reset unpacked", "new argument")


class ApiVersion:
    """The API that a program expects, by its notebook cells and the modules it has loaded so far.

    Attributes:
        given: The user's choice, which overrides the source.
        cells_ahead: A notebook's cells, if they are known before they run.
    """

    def __init__(self) -> None:
        self.forget()

    def forget(self) -> None:
        """Forgets the last program."""
        self.given: str | None = None
        self.cells_ahead: Sequence[str] = ()
        self._told, self._read_at = FOUR_VALUES, (0, 0)

    def current(self) -> str:
        """Returns "0.21" or "0.26". The source is read again only when there is more of it."""
        if self.given:
            return self.given
        cells = _cells_run()
        if self._read_at != (len(sys.modules), len(cells)):
            self._read_at = len(sys.modules), len(cells)
            self._told = api_of(_own_modules(), [*self.cells_ahead, *cells])
        return self._told


API_VERSION = ApiVersion()


def api_of(modules: Iterable[str | bytes], cells: Iterable[str] = ()) -> str:
    """Returns the API that some sources are written for. A later cell overrules an earlier one.

    >>> api_of(["s, r, done, info = env.step(a)"]), api_of(["s, info = env.reset()"])
    ('0.21', '0.26')
    """
    # Five values win, since a program may turn them into four for the rest of its code.
    clues = dict(sorted(clue for source in modules for clue in _clues_in(source)))
    for cell in cells:
        clues.update(_clues_in(_MAGIC.sub(r"\1pass", cell)))
    return next((clues[kind] for kind in _CLUES if kind in clues), FOUR_VALUES)


def _cells_run() -> Sequence[str]:
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    return shell.history_manager.input_hist_raw if shell else ()


def _own_modules() -> Iterator[bytes]:
    for name in filter(is_users, list(sys.modules)):
        with suppress(AttributeError, TypeError, OSError):  # not every module has a file
            yield Path(sys.modules[name].__file__).read_bytes()  # type: ignore[arg-type]


@lru_cache(maxsize=1024)
def _clues_in(source: str | bytes) -> list[tuple[str, str]]:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # Python gives them when it runs the code
            tree = ast.parse(source)
    except (SyntaxError, ValueError):
        return []
    return sorted({clue for node in ast.walk(tree) for clue in _clues_at(node)})


def _clues_at(node: ast.AST) -> Iterator[tuple[str, str]]:
    match node:
        case ast.Assign(targets=[ast.Tuple(elts=names) | ast.List(elts=names), *_], value=value):
            is_counted = not any(isinstance(name, ast.Starred) for name in names)
            if _is_call_of(value, "step") and is_counted and len(names) in _BY_LENGTH:
                yield "step unpacked", _BY_LENGTH[len(names)]
            elif _is_call_of(value, "reset") and len(names) == 2:
                yield "reset unpacked", FIVE_VALUES
        case ast.Subscript(value=value, slice=ast.Constant(value=0)) if _is_call_of(value, "reset"):
            yield "reset unpacked", FIVE_VALUES
        case ast.FunctionDef(name="step", body=[*_, ast.Return(value=ast.Tuple(elts=values))]):
            if len(values) in _BY_LENGTH:
                yield "step defined", _BY_LENGTH[len(values)]
        case ast.keyword(arg="new_step_api" | "return_info"):
            yield "new_step_api", FOUR_VALUES
        case ast.keyword(arg="render_mode"):
            yield "new argument", FIVE_VALUES


def _is_call_of(node: ast.expr, method: str) -> bool:
    return isinstance(node, ast.Call) and getattr(node.func, "attr", None) == method
