"""Writes episode logs in Stable-Baselines3's monitor format."""

import io
import json
import logging
import numbers
import os
import re
import shutil
import time
import weakref
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gym_frozenq.formats.files import PathLike, as_path, check_suffix, make_folder, writing_to
from gym_frozenq.formats.outputs import move_aside, numbered_files, reserve_number, writing
from gym_frozenq.lake.outcomes import OUTCOMES
from gym_frozenq.locales import _

LOG_FORMAT = 1
LOG_COLUMNS = ("r", "l", "t", "outcome")
CSV_SUFFIXES = (".csv", ".txt", ".log", "")

# What a spreadsheet would run as a formula. An apostrophe in front keeps it text.
_FORMULA = re.compile(r"'|[\t\r]|\s*[=+\-@]")
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]')
_TICKS = 1_000_000  # in a second. Stable-Baselines3 reorders equal times, so each row gets its own.
_THOUSANDTHS = np.array([f"{number:03}" for number in range(1000)], "S3")
_ENDINGS = np.array([f",{outcome}\n" for outcome in OUTCOMES], "S")
_log = logging.getLogger("gym_frozenq")


def csv_cell(value: object) -> str:
    """Writes a value for a CSV file, such that text stays text in a spreadsheet.

    >>> csv_cell(-1.5), csv_cell("=1+1")
    ('-1.5', "'=1+1")
    """
    if value is None or isinstance(value, numbers.Number):
        return "" if value is None else str(value)
    text = "'" * bool(_FORMULA.match(str(value))) + str(value)
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


class LogHeader(NamedTuple):
    """What the first line of a log says. What it leaves out is None."""

    t_start: float | None
    env_id: str | None
    format: int | None

    @classmethod
    def parse(cls, text: str) -> "LogHeader":
        """Reads it by pattern and not as JSON, since a spreadsheet adds quotes and separators."""
        t_start = re.search(r't_start"*: *(\d+(\.\d+)?)', text)
        env_id = re.search(r'env_id"*: *"+([^"]+)', text)
        version = re.search(r'frozenq_format"*: *(\d+)', text)
        return cls(
            float(t_start[1]) if t_start else None,
            env_id[1] if env_id else None,
            int(version[1]) if version else None,
        )


def is_our_log(path: Path) -> bool:
    """Whether a file begins as our logs do, and those of Stable-Baselines3 do not."""
    with suppress(OSError), path.open("rb") as file:
        return LogHeader.parse(file.readline(1000).decode(errors="replace")).format is not None
    return False


class MonitorWriter:
    """Writes one log. If a newer log takes its name, it goes on under the name that it is given.

    A copy of a writer, or the one in a forked process, starts a numbered log of its own.

    Args:
        path: The file, or a folder for a `monitor.csv`.
        env_id: For the first line.
        extra_columns: Names to follow `LOG_COLUMNS`.
        resume_after: Go on with the log at `path` after so many rows. Any others are set aside.

    Attributes:
        moved_aside: Where what had the name, or the surplus rows, went.
        kept_rows: How many rows a resumed log had left.
    """

    def __init__(
        self,
        path: PathLike,
        env_id: str | None,
        extra_columns: Sequence[str] = (),
        resume_after: int | None = None,
    ) -> None:
        self._file: io.FileIO | None = None
        self._given = as_path(path).absolute()
        if self._given.is_dir() or str(path).endswith(("/", "\\")):
            self._given /= "monitor.csv"
        check_suffix(self._given, *CSV_SUFFIXES)
        make_folder(self._given.parent)
        self._env_id, self._columns = env_id, [*LOG_COLUMNS, *extra_columns]
        self.moved_aside: Path | None = None
        self._process, self._tick, self.kept_rows = os.getpid(), 0, 0
        with writing_to(self._given):
            if resume_after is None or not self._resume(resume_after):
                self._take_name()

    def _take_name(self) -> None:
        while self._file is None:
            try:
                self.moved_aside = move_aside(self._given) or self.moved_aside
            except PermissionError:  # Windows will not move a log that is still being written
                self._begin(reserve_number(self._given), "a")
                _log.warning(
                    _(
                        "{path} is open in another program, so the log goes to {other}",
                        path=self._given,
                        other=self._path,
                    )
                )
            else:
                with suppress(FileExistsError):
                    self._begin(self._given, "x")

    def _open(self, path: Path, mode: str) -> None:
        self._file = io.FileIO(path, mode)
        self._close = weakref.finalize(self, self._file.close)
        self._close.atexit = False  # a last row may still come at exit
        self._status, self._path = os.fstat(self._file.fileno()), path

    def _begin(self, path: Path, mode: str) -> None:
        self._open(path, mode)
        self.t_start, self._process, self._tick = time.time(), os.getpid(), 0
        about = {"t_start": self.t_start, "env_id": self._env_id, "frozenq_format": LOG_FORMAT}
        self._append(f"#{json.dumps(about)}\n{','.join(map(csv_cell, self._columns))}\n".encode())

    def _resume(self, rows: int) -> bool:
        with suppress(FileNotFoundError), self._given.open("r+b") as file:
            head, last = file.readline() + file.readline(), b",,0"
            end = len(head)
            t_start = LogHeader.parse(head.decode(errors="replace")).t_start
            # Our rows would not fit a log that a spreadsheet has saved. It quotes the first line.
            if t_start is None or not head.startswith(b"#") or not head.endswith(b"\n"):
                return False
            while self.kept_rows < rows and (line := file.readline()).endswith(b"\n"):
                self.kept_rows, last, end = self.kept_rows + 1, line, end + len(line)
            file.seek(end)
            if file.readline().endswith(b"\n"):
                file.seek(end)
                self.moved_aside = self._given.with_name("surplus.csv")
                with writing(self.moved_aside) as surplus:
                    surplus.write(head)
                    shutil.copyfileobj(file, surplus)
            file.truncate(end)
            self.t_start, self._tick = t_start, round(float(last.split(b",")[2]) * _TICKS)
            self._open(self._given, "a")
            return True
        return False

    @property
    def path(self) -> Path:
        """Where the log is now."""
        self._ensure_own_file()
        for candidate in (self._path, self._given):
            if self._is_at(candidate):
                return candidate
        self._path = next(filter(self._is_at, numbered_files(self._given)), self._path)
        return self._path

    def _is_at(self, path: Path) -> bool:
        return path.exists() and os.path.samestat(path.stat(), self._status)

    def _ensure_own_file(self) -> None:
        if self._process != os.getpid():
            with writing_to(self._given):
                self._begin(reserve_number(self._given), "a")

    def _ticks(self, count: int) -> int:
        """Reserves `count` rising times that end at about now, and returns the first."""
        self._ensure_own_file()
        now = int((time.time() - self.t_start) * _TICKS)
        first = max(self._tick + 1, now - count + 1)
        self._tick = first + count - 1
        return first

    def write(
        self, episodes: Iterable[tuple[float, int, str]], extras: Sequence[object] = ()
    ) -> None:
        """Adds a row for each (return, length, outcome), and hands them to the system at once."""
        listed, rest = list(episodes), "".join(["," + csv_cell(extra) for extra in extras])
        rows = enumerate(listed, self._ticks(len(listed)))
        text = "".join([f"{r},{n},{tick / _TICKS:.6f},{end}{rest}\n" for tick, (r, n, end) in rows])
        self._append(text.encode(errors="replace"))

    def write_many(
        self,
        returns: NDArray[np.float64],
        lengths: NDArray[np.integer[Any]],
        endings: NDArray[np.uint8],
    ) -> None:
        """Does what `write` does, for arrays of thousands of episodes. `endings` holds codes."""
        seconds, ticks = np.divmod(np.arange(len(returns)) + self._ticks(len(returns)), _TICKS)
        parts = [_formatted(returns, "{},"), _formatted(lengths, "{},"), _formatted(seconds, "{}.")]
        parts += [
            *(_THOUSANDTHS.take(each) for each in np.divmod(ticks, 1000)),
            _ENDINGS.take(endings),
        ]
        rows = np.empty(len(returns), [(f"part{n}", each.dtype) for n, each in enumerate(parts)])
        for number, part in enumerate(parts):
            rows[f"part{number}"] = part
        self._append(rows.tobytes().translate(None, b"\0"))

    def _append(self, data: bytes) -> None:
        written = 0
        try:
            if self._file is None:  # it was closed, and may have been moved or deleted since
                path = self.path
                if self._is_at(path):
                    self._open(path, "a")
                else:
                    self._begin(reserve_number(path), "a")
            assert self._file is not None
            while written < len(data):
                written += self._file.write(data[written:])
        except OSError:
            with writing_to(self._path):
                if self._file and written:  # half a row would spoil the next one too
                    self._file.seek(self._file.truncate(self._file.tell() - written))
                raise

    def sync(self) -> None:
        """Waits until the rows so far are on disk."""
        if self._file is not None:
            os.fsync(self._file.fileno())

    def close(self) -> None:
        """Lets go of the file. A later row opens it again."""
        if self._file is not None:
            self._close()
            self._file = None

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_file": None, "_close": None, "_process": None}


def _formatted(values: NDArray[Any], form: str) -> NDArray[np.bytes_]:
    """Writes each number, formatting each distinct one only once."""
    low, high = values.min(), values.max()
    if high - low < 4096 and (values == (whole := values.astype(np.intp))).all():
        distinct, places = np.arange(low, high + 1, dtype=values.dtype), whole - int(low)
    else:
        distinct, places = np.unique(values, return_inverse=True)
    return np.array([form.format(each) for each in distinct.tolist()], "S").take(places)
