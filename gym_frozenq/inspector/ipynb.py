"""Runs a notebook's cells as Jupyter would, but installs nothing."""

import json
import os
import re
import sys
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from gym_frozenq.formats.files import MEGABYTE, naming, read_text
from gym_frozenq.inspector.old_gym.version import API_VERSION
from gym_frozenq.locales import _

_LARGEST_NOTEBOOK = 500 * MEGABYTE
_INSTALLER = re.compile(r"(?<![\w.-])(pip[\d.]*|uv|conda|(micro)?mamba|apt(-get)?)(\s|$)")
_SHELL_MAGICS = ("bash", "sh", "cmd", "script", "shell")  # the last is Colab's


def require_ipython() -> None:
    """Refuses to go on without the library that runs notebooks."""
    if not find_spec("IPython"):
        raise ImportError(_('a notebook needs IPython; pip install "gym-frozenq[notebook]"'))


def cells_of(path: Path) -> list[str]:
    """Returns the source of each cell of code."""
    require_ipython()
    with naming(path, _("this is not a Jupyter notebook of format 4; save it again from Jupyter")):
        cells = json.loads(read_text(path, _LARGEST_NOTEBOOK))["cells"]
        return ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]


def run_cells(
    path: Path, cells: list[str], on_error: Callable[[BaseException, int], None] | None = None
) -> None:
    """Runs cells up to the first error.

    With `on_error`, nobody is watching. Then it runs no shell command, and goes on after an error.
    """
    os.chdir(path.parent)  # as in Jupyter, where a notebook's files lie beside it
    os.environ.setdefault("MPLBACKEND", "module://matplotlib_inline.backend_inline")
    shell = _make_shell(skips_all_commands=on_error is not None)
    API_VERSION.cells_ahead = cells
    for number, cell in enumerate(cells, 1):
        result = shell.run_cell(cell, store_history=True)
        if on_error is None:
            result.raise_error()
        elif not result.success:
            on_error(result.error_before_exec or result.error_in_exec, number)


def _make_shell(skips_all_commands: bool) -> Any:
    from IPython.core.interactiveshell import InteractiveShell
    from IPython.utils.text import SList
    from traitlets.config import Config

    def is_skipped(command: str) -> bool:
        if skips_all_commands or _INSTALLER.search(command):
            print("frozenq:", _("Skipped: {command}", command=command.strip()), file=sys.stderr)
            return True
        return False

    class Shell(InteractiveShell):  # type: ignore[misc]
        def enable_gui(self, gui: object = None) -> None:
            """Lets `%matplotlib inline` pass, which needs no event loop."""

        def showtraceback(self, *_: Any, **__: Any) -> None:
            """Leaves errors to us, who print them to standard error."""

        showsyntaxerror = showtraceback

        def system(self, command: str) -> None:
            if not is_skipped(command):
                super().system(self.var_expand(command, depth=1))

        def getoutput(self, command: str, split: bool = True, depth: int = 0) -> Any:
            return SList() if is_skipped(command) else super().getoutput(command, split, depth + 1)

        def run_line_magic(self, name: str, line: str, _stack_depth: int = 1) -> Any:
            if _INSTALLER.fullmatch(name) and is_skipped(f"{name} {line}"):
                return None
            return super().run_line_magic(name, line, _stack_depth + 1)

        def run_cell_magic(self, name: str, line: str, cell: str) -> Any:
            if name in _SHELL_MAGICS and is_skipped(cell):
                return None
            return super().run_cell_magic(name, line, cell)

    return Shell.instance(config=Config({"HistoryManager": {"enabled": False}}), colors="nocolor")
