"""Runs each student's program in a process of its own, on all cores."""

import os
import pickle
import signal
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from gym_frozenq.cli.grade.program_run import ProgramRun
from gym_frozenq.cli.grade.workspace import copy_program
from gym_frozenq.formats.files import reason_of
from gym_frozenq.formats.submissions import is_program
from gym_frozenq.inspector.ipynb import require_ipython
from gym_frozenq.locales import N_, _, current_language
from gym_frozenq.progress import progress

_SECONDS_TO_REPORT = 30
_START = "from gym_frozenq.cli.grade.student_process import report_on; report_on()"
# No window and no sound, and one core for each program.
_SETTINGS = {"MPLBACKEND": "Agg", "SDL_VIDEODRIVER": "dummy", "SDL_AUDIODRIVER": "dummy"}
_SETTINGS |= {"OMP_NUM_THREADS": "1", "PYTHONIOENCODING": "utf-8"}


def run_programs(
    files: Mapping[str, Path], given: Sequence[Path], timeout: float
) -> dict[str, ProgramRun]:
    """Runs those files that are programs. `given` are the paths that the teacher has named."""
    programs = [
        (name, path)
        for name, path in files.items()
        if is_program(path) and path.is_file() and (path in given or not path.is_symlink())
    ]
    if any(path.suffix.lower() == ".ipynb" for __, path in programs):
        require_ipython()
    with ExitStack() as running:
        runs = _run_all(programs[::-1], given, timeout, running)
        return dict(progress(runs, N_("Running"), len(programs)))


def _run_all(
    waiting: list[tuple[str, Path]], given: Sequence[Path], timeout: float, running: ExitStack
) -> Iterator[tuple[str, ProgramRun]]:
    active: dict[str, _Process] = {}
    while waiting or active:
        if waiting and len(active) < (os.cpu_count() or 1):
            name, path = waiting.pop()
            process = _Process()
            running.callback(process.close)
            try:
                process.start(path, given, timeout)
                active[name] = process
            except (OSError, ValueError) as error:
                process.close()
                yield name, ProgramRun(failure=reason_of(error))
        elif over := [name for name, process in active.items() if process.is_over()]:
            yield over[0], active.pop(over[0]).finish()
        else:
            time.sleep(0.02)


class _Process:
    """One program's process and folder. Closing it leaves neither behind."""

    def __init__(self) -> None:
        self._undo = ExitStack()

    def start(self, program: Path, given: Sequence[Path], timeout: float) -> None:
        scratch = TemporaryDirectory(prefix="frozenq-", ignore_cleanup_errors=True)
        folder = Path(self._undo.enter_context(scratch))
        copy, self._result = copy_program(program, given, folder / "work"), folder / "result"
        arguments = [str(copy), str(self._result), str(timeout), current_language()]
        self._process = self._undo.enter_context(
            subprocess.Popen(
                [sys.executable, "-c", _START, *arguments],
                cwd=folder,  # not yet the program's, whose modules could hide those that we need
                env=os.environ | _SETTINGS,
                stdin=subprocess.PIPE,  # it ends when this closes, so also if we are killed
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )
        )
        self._undo.callback(self._kill)
        self._deadline = time.monotonic() + timeout + _SECONDS_TO_REPORT

    def is_over(self) -> bool:
        return self._process.poll() is not None or time.monotonic() > self._deadline

    def finish(self) -> ProgramRun:
        code = self._process.poll()
        try:
            # The program has run with the teacher's rights, so a pickle adds no danger.
            run: ProgramRun = pickle.loads(self._result.read_bytes())
        except (OSError, EOFError, pickle.UnpicklingError):
            run = ProgramRun(
                failure=_("it did not answer at the time limit, so it was ended with no report")
                if code is None
                else _("it ended Python, with exit code {code}, before any report", code=code)
            )
        self.close()
        return run

    def close(self) -> None:
        self._undo.close()

    def _kill(self) -> None:
        if sys.platform == "win32":
            self._process.kill()  # its job object takes along the processes that it started
        else:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, signal.SIGKILL)
