"""The process in which one student's program runs, and is reported on."""

import _thread
import ctypes
import os
import pickle
import signal
import struct
import sys
import threading
import time
import traceback
from contextlib import nullcontext
from pathlib import Path
from typing import NoReturn

from gym_frozenq.adapters.env_description import EnvDescription, EnvSnapshot
from gym_frozenq.cli.grade.program_run import Learnt, ProgramRun
from gym_frozenq.formats.files import reason_of
from gym_frozenq.inspector.callers import is_script
from gym_frozenq.inspector.enrichment import Enrichment
from gym_frozenq.inspector.old_gym.hints import hint_for
from gym_frozenq.inspector.options import options_of
from gym_frozenq.inspector.report_entry import ReportEntry
from gym_frozenq.inspector.running import run_unattended
from gym_frozenq.locales import _, in_its_language, speaking

_SECONDS_TO_ANSWER = 1.0
_LONGEST_ERROR = 500


def report_on() -> None:
    """Runs the program that the command line names, and writes its `ProgramRun`."""
    program, result, timeout, language = sys.argv[1:]
    _end_with_the_teachers_process()
    os.chdir(Path(program).parent)
    _Supervisor(Path(program), Path(result), language).run(float(timeout))


class _Supervisor:
    """Reports once: when the program ends, or at the time limit."""

    def __init__(self, program: Path, result: Path, language: str) -> None:
        self._program, self._result, self.language = program, result, language
        self._enrichment = Enrichment(
            options_of(None, None, None, None, "q", language, is_prompt=False)
        )
        self._errors: list[str] = []
        self._stopped_after: float | None = None
        self._is_reporting, self._process = threading.Lock(), os.getpid()

    def run(self, timeout: float) -> None:
        # A handler that reports, because the program could catch an exception and go on.
        signal.signal(signal.SIGTERM, lambda *__: self._report())
        threading.Thread(target=self._stop_after, args=[timeout], daemon=True).start()
        try:
            with speaking(self.language):
                run_unattended(self._program, self._note_error)
        except ValueError as error:  # it is no notebook
            self._errors.append(reason_of(error).removeprefix(f"{self._program}: "))
        self._report()
        threading.Event().wait()  # for the thread that has begun to report

    def _stop_after(self, timeout: float) -> None:
        time.sleep(timeout)
        self._stopped_after = timeout
        _thread.interrupt_main(signal.SIGTERM)  # this works on Windows too
        time.sleep(_SECONDS_TO_ANSWER)
        self._report()  # the main thread is waiting for something, and runs no handler

    @in_its_language
    def _note_error(self, error: BaseException, cell: int | None) -> None:
        if isinstance(error, SystemExit) and not error.code:
            return
        text = f"{type(error).__name__}: {str(error)[:_LONGEST_ERROR]}"
        places = [(x, n) for x, n in traceback.walk_tb(error.__traceback__) if is_script(x)]
        if cell:
            text = _("Code cell {number}: {error}", number=cell, error=text)
        elif places:
            frame, line = places[-1]
            file = Path(frame.f_code.co_filename).name
            text = _("{file}, line {line}: {error}", file=file, line=line, error=text)
        hint = hint_for(error)
        if isinstance(error, EOFError) and "reading a line" in str(error):
            hint = _("The program asked for the keyboard, and there is none in grading.")
        self._errors.append(f"{text.removesuffix('.')}. {hint or ''}".rstrip())

    @in_its_language
    def _report(self) -> None:
        if os.getpid() != self._process:  # the program has forked
            os._exit(0)
        if not self._is_reporting.acquire(blocking=False):
            return
        run = ProgramRun(errors=self._errors, stopped_after=self._stopped_after)
        try:
            report = self._enrichment.report()
            entries = sorted(self._enrichment.entries, key=lambda entry: entry.number)
            # In full, and with those that a call of `enrich` in the program has seen.
            report = "\n\n".join("\n".join(entry.lines()) for entry in entries) or report
            learners = [_learnt_by(x) for x in entries if x.has_learnt or x.q is not None]
            self._result.write_bytes(pickle.dumps(run._replace(learners=learners, report=report)))
        except Exception as error:
            self._result.write_bytes(pickle.dumps(run._replace(failure=reason_of(error))))
        finally:
            _end()


def _learnt_by(entry: ReportEntry) -> Learnt:
    judgement, verdict = entry.judgement, entry.verdict
    # The program's own functions stay in this process.
    estimate = judgement.estimate and judgement.estimate._replace(act=None, calling=nullcontext)
    origin = EnvSnapshot.of(entry.env).describe() if estimate else EnvDescription()
    findings = list(map(str, judgement.findings))
    return Learnt(estimate, origin, judgement.discount, verdict.rule, verdict.fault, findings)


def _end() -> NoReturn:
    """Ends this process, and all that the program has started."""
    if sys.platform != "win32":
        os.killpg(os.getpid(), signal.SIGKILL)
    os._exit(0)


def _end_with_the_teachers_process() -> None:
    def wait(pipe: int) -> None:
        os.read(pipe, 1)
        _end()

    if sys.platform == "win32":
        _join_a_job()
    pipe = os.dup(0)
    # An empty pipe makes `input` fail at once. Windows would take its null device for a keyboard.
    empty, other_end = os.pipe()
    os.close(other_end)
    os.dup2(empty, 0)
    threading.Thread(target=wait, args=[pipe], daemon=True).start()


if sys.platform == "win32":

    def _join_a_job() -> None:
        """Makes Windows end all of this process's descendants when it ends."""
        windows, handle = ctypes.WinDLL("kernel32"), ctypes.c_void_p
        windows.CreateJobObjectW.restype = windows.GetCurrentProcess.restype = handle
        job = handle(windows.CreateJobObjectW(None, None))
        # A JOBOBJECT_EXTENDED_LIMIT_INFORMATION (class 9), with LimitFlags = KILL_ON_JOB_CLOSE.
        limits = struct.pack("2qI2NIN2I6Q4N", 0, 0, 0x2000, *[0] * 16)
        windows.SetInformationJobObject(job, 9, limits, len(limits))
        windows.AssignProcessToJobObject(job, handle(windows.GetCurrentProcess()))
