"""Runs a script as `python` would, or a notebook as Jupyter would."""

import builtins
import json
import os
import sys
import threading
from collections.abc import Callable, Sequence
from functools import partial
from importlib.machinery import SourceFileLoader
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType, TracebackType
from typing import Any

from gym_frozenq.formats.files import MEGABYTE, naming, read_text
from gym_frozenq.inspector import old_gym
from gym_frozenq.inspector.enrichment import Enrichment
from gym_frozenq.inspector.observer import Options
from gym_frozenq.inspector.old_gym.version import API_VERSION
from gym_frozenq.locales import _, speaking

_LARGEST_NOTEBOOK = 500 * MEGABYTE


def prepare(script: str, arguments: Sequence[str], options: Options) -> Callable[[], int]:
    """Raises our own errors now. What it returns runs the script, whose errors are its own."""
    path = Path(script).absolute()
    if path.suffix.lower() == ".ipynb":
        program = partial(_run_cells, path, _cells_of(path))
    else:
        program = partial(_run_file, path)
    return partial(_run, program, [script, *arguments], Enrichment(options))


def _run(program: Callable[[], None], argv: list[str], observer: Enrichment) -> int:
    sys.argv[:] = argv
    sys.path[:] = [str(Path(argv[0]).resolve().parent), *filter(None, sys.path[1:])]
    try:
        program()
    except SystemExit as stop:
        if stop.code is None or isinstance(stop.code, int):
            raise
        print(stop.code, file=sys.stderr)  # as Python would, but before our report
        return 1
    except BaseException as error:
        error.__traceback__ = _without_our_frames(error.__traceback__)
        sys.excepthook(type(error), error, error.__traceback__)
        with speaking(observer.language):
            old_gym.print_advice(error)
        if not isinstance(error, KeyboardInterrupt):
            return 1
        sys.excepthook = lambda *_: None
        raise  # so that Python ends by the signal, as it does without us
    finally:
        for thread in threading.enumerate():
            if _is_scripts_own(thread):
                thread.join()
        observer.conclude()
    return 0


def _is_scripts_own(thread: threading.Thread) -> bool:
    """Whether Python would wait for a thread. A pool's idle workers only end after we have."""
    code = (type(thread), getattr(thread, "_target", None))
    is_pools = any(str(getattr(x, "__module__", "")).startswith("concurrent.") for x in code)
    return thread is not threading.current_thread() and not thread.daemon and not is_pools


def _without_our_frames(trace: TracebackType | None) -> TracebackType | None:
    entries = []
    while trace:
        entries.append(trace)
        trace = trace.tb_next
    for entry in reversed(entries):
        module = entry.tb_frame.f_globals.get("__name__", "")
        if not module.startswith(("gym_frozenq.inspector.", "IPython.core.interactiveshell")):
            entry.tb_next, trace = trace, entry
    return trace


def _run_file(path: Path) -> None:
    # Not runpy, which takes the module away again before the script's threads and exit hooks end.
    main = sys.modules["__main__"] = ModuleType("__main__")
    vars(main).update(
        __file__=str(path),
        __cached__=None,
        __builtins__=builtins,
        __loader__=SourceFileLoader("__main__", str(path)),
    )
    if sys.version_info < (3, 14):
        main.__annotations__ = {}
    exec(compile(path.read_bytes(), str(path), "exec", dont_inherit=True), vars(main))


def _cells_of(path: Path) -> list[str]:
    if not find_spec("IPython"):
        raise ImportError(_('a notebook needs IPython; pip install "gym-frozenq[notebook]"'))
    with naming(path, _("this is not a Jupyter notebook of format 4; save it again from Jupyter")):
        cells = json.loads(read_text(path, _LARGEST_NOTEBOOK))["cells"]
        return ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]


def _run_cells(path: Path, cells: list[str]) -> None:
    from IPython.core.interactiveshell import InteractiveShell
    from traitlets.config import Config

    class Shell(InteractiveShell):  # type: ignore[misc]
        def enable_gui(self, gui: object = None) -> None:
            """Lets `%matplotlib inline` pass, which needs no event loop."""

        def showtraceback(self, *_: Any, **__: Any) -> None:
            """Leaves errors to us, who print them to standard error."""

        showsyntaxerror = showtraceback

    os.chdir(path.parent)  # as in Jupyter, where a notebook's files lie beside it
    os.environ.setdefault("MPLBACKEND", "module://matplotlib_inline.backend_inline")
    shell = Shell.instance(config=Config({"HistoryManager": {"enabled": False}}), colors="nocolor")
    API_VERSION.cells_ahead = [shell.transform_cell(cell) for cell in cells]
    for cell in cells:
        shell.run_cell(cell, store_history=True).raise_error()
