"""Runs a script as `python` would, or a notebook as Jupyter would."""

import builtins
import re
import sys
import threading
from collections.abc import Callable, Sequence
from functools import partial
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType, TracebackType

from gym_frozenq.inspector import old_gym
from gym_frozenq.inspector.enrichment import Enrichment
from gym_frozenq.inspector.ipynb import cells_of, run_cells
from gym_frozenq.inspector.options import Options
from gym_frozenq.locales import speaking


def prepare(script: str, arguments: Sequence[str], options: Options) -> Callable[[], int]:
    """Raises our own errors now. What it returns runs the script, whose errors are its own."""
    path = Path(script).absolute()
    program = (
        partial(run_cells, path, cells_of(path)) if _is_notebook(path) else partial(_run_file, path)
    )
    return partial(_run, program, [script, *arguments], Enrichment(options))


def run_unattended(path: Path, on_error: Callable[[BaseException, int | None], None]) -> None:
    """Runs a program with no shell lines. `on_error` gets each error, and its cell's number."""
    if _is_notebook(path):
        program = partial(run_cells, path, cells_of(path), on_error)
    else:
        program = partial(_run_file, path, skips_shell_lines=True)
    _start([str(path)])
    try:
        program()
    except BaseException as error:
        on_error(error, None)
    _wait_for_threads()


def _is_notebook(path: Path) -> bool:
    return path.suffix.lower() == ".ipynb"


def _start(argv: list[str]) -> None:
    sys.argv[:] = argv
    sys.path[:] = [str(Path(argv[0]).resolve().parent), *filter(None, sys.path[1:])]


def _run(program: Callable[[], None], argv: list[str], observer: Enrichment) -> int:
    _start(argv)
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
        _wait_for_threads()
        observer.conclude()
    return 0


def _wait_for_threads() -> None:
    for thread in filter(_is_scripts_own, threading.enumerate()):
        thread.join()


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


def _run_file(path: Path, *, skips_shell_lines: bool = False) -> None:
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
    exec(_compile(path, skips_shell_lines), vars(main))


def _compile(path: Path, skips_shell_lines: bool) -> CodeType:
    """A script that was saved from Colab still has lines such as `!pip install gym`."""
    lines = path.read_bytes().splitlines(keepends=True)
    while True:
        try:
            return compile(b"".join(lines), str(path), "exec", dont_inherit=True)
        except SyntaxError as error:
            at = (error.lineno or 0) - 1
            shell_line = re.match(rb"([ \t]*)[!%]", b"".join(lines[at : at + 1]))
            if not (skips_shell_lines and shell_line):
                raise
            lines[at] = shell_line[1] + b"pass\n"
