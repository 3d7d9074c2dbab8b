"""Episode logs in Stable-Baselines3's monitor format."""

import csv
import io
import json
import numbers
import re
import time
import weakref
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gym_frozenq.formats.files import (
    MEGABYTE,
    PathLike,
    as_path,
    check_suffix,
    make_folder,
    naming,
    read_text,
    writing_to,
)
from gym_frozenq.formats.tables.numbers_in_text import to_numbers
from gym_frozenq.lake.outcomes import GOAL, OUTCOMES

FORMAT_VERSION = 1
COLUMNS = ("r", "l", "t", "outcome")
CSV_SUFFIXES = (".csv", ".txt", ".log", "")
MAX_LOG_BYTES = 2000 * MEGABYTE

# What a spreadsheet would run as a formula. An apostrophe in front keeps it text.
_FORMULA = re.compile(r"'|[\t\r]|\s*[=+\-@]")
# The line that has a column r. The separator is whatever first follows a name on it.
_HEADER = re.compile(r'(?im)^(?=(?:.*[,;\t|])?[ "]*r[ "]*(?:[,;\t|]|$))[^,;\t|\n]*([,;\t|])')
_BY_SUCCESS_FLAG = {
    **dict.fromkeys(["true", "1", "1.0"], GOAL),
    **dict.fromkeys(["false", "0", "0.0"], "failure"),
}
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]')


def csv_cell(value: object) -> str:
    """Writes a value for a CSV file, such that text stays text in a spreadsheet.

    >>> csv_cell(-1.5), csv_cell("=1+1")
    ('-1.5', "'=1+1")
    """
    if value is None or isinstance(value, numbers.Number):
        return "" if value is None else str(value)
    text = "'" * bool(_FORMULA.match(str(value))) + str(value)
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


class MonitorWriter:
    """Writes one log. It takes a numbered name, `2.monitor.csv`, rather than touch another.

    Args:
        path: The file, or a folder for a `monitor.csv`.
        env_id: For the first line.
        extra_columns: Names to follow `COLUMNS`.
        resume: Go on with the log at `path`, dropping a last row that was cut.
    """

    def __init__(
        self,
        path: PathLike,
        env_id: str | None,
        extra_columns: Sequence[str] = (),
        resume: bool = False,
    ) -> None:
        self._file: io.FileIO | None = None
        self.path = as_path(path).absolute()
        if self.path.is_dir() or str(path).endswith(("/", "\\")):
            self.path /= "monitor.csv"
        check_suffix(self.path, *CSV_SUFFIXES)
        make_folder(self.path.parent)
        if resume and self.path.exists():
            self.t_start = read_log(self.path).t_start
            with writing_to(self.path), self.path.open("r+b") as file:
                file.truncate(file.read().rfind(b"\n") + 1)
            return
        self.t_start = time.time()
        about = {"t_start": self.t_start, "env_id": env_id, "frozenq_format": FORMAT_VERSION}
        with writing_to(self.path):
            self.path = _create_beside(self.path)
        self._append(
            f"#{json.dumps(about)}\n{','.join(map(csv_cell, [*COLUMNS, *extra_columns]))}\n"
        )

    def write(
        self, episodes: Iterable[tuple[float, int, str]], extras: Sequence[object] = ()
    ) -> None:
        """Adds a row for each (return, length, outcome), and hands them to the system at once."""
        seconds = f"{time.time() - self.t_start:.6f}"
        rest = "".join(["," + csv_cell(extra) for extra in extras])
        self._append("".join([f"{r},{n},{seconds},{end}{rest}\n" for r, n, end in episodes]))

    def _append(self, text: str) -> None:
        data, written = text.encode(errors="replace"), 0
        try:
            if self._file is None:
                self._file = io.FileIO(self.path, "a")
                self._close = weakref.finalize(self, self._file.close)
            while written < len(data):
                written += self._file.write(data[written:])
        except OSError:
            with writing_to(self.path):
                if self._file and written:  # half a row would spoil the next one too
                    self._file.truncate(self._file.tell() - written)
                raise

    def close(self) -> None:
        """Lets go of the file. A later row opens it again."""
        if self._file is not None:
            self._close()
            self._file = None

    def __getstate__(self) -> dict[str, Any]:
        return {"path": self.path, "t_start": self.t_start, "_file": None}


def _create_beside(path: Path) -> Path:
    # The number goes in front, because Stable-Baselines3 looks for names ending in monitor.csv.
    for number in count(1):
        candidate = path if number == 1 else path.with_name(f"{number}.{path.name}")
        try:
            candidate.touch(exist_ok=False)
        except FileExistsError:
            continue
        break
    return candidate


@dataclass(frozen=True, eq=False)
class Log:
    """The episodes of a log, with the same arrays as a training history.

    Attributes:
        returns: Each episode's sum of rewards.
        lengths: Its number of steps.
        outcomes: How it ended; empty strings in a log that does not say.
        times: When it ended, in seconds since `t_start`.
        info: The other columns, as text.
        t_start: When the log began, as `time.time()`.
        env_id: The env, if the log names it.
    """

    returns: NDArray[np.float64]
    lengths: NDArray[np.int64]
    outcomes: NDArray[np.str_]
    times: NDArray[np.float64]
    info: dict[str, list[str]] = field(repr=False)
    t_start: float
    env_id: str | None

    def __len__(self) -> int:
        return len(self.returns)


def read_log(path: PathLike) -> Log:
    """Reads a monitor file, ours or Stable-Baselines3's, up to its last whole row."""
    path = as_path(path)
    text = read_text(path, MAX_LOG_BYTES)
    with naming(path):
        header = _HEADER.search(text)
        if header is None:
            raise ValueError("it is no monitor log: the header r,l,t is missing")
        about = _about(text[: header.start()])
        first_line = text.count("\n", 0, header.start())
        reader = csv.reader(
            io.StringIO(text[header.start() :]), delimiter=header[1], skipinitialspace=True
        )
        with naming(path, "it cannot be read as CSV"):
            rows = [
                (first_line + reader.line_num, cells)
                for cells in reader
                if any(map(str.strip, cells))
            ]
        names = [name.strip().removeprefix("'") for name in rows.pop(0)[1]]
        place = {
            name.lower() if name.lower() in COLUMNS else name: n
            for n, name in enumerate(names)
            if name
        }
        if not place.keys() >= set(COLUMNS[:3]):
            raise ValueError("it is no monitor log: the header needs the columns r, l and t")
        if rows and _is_cut(text, rows[-1][1], place):
            rows.pop()
        for line, cells in rows:
            if len(cells) <= max(place.values()):
                raise ValueError(f"line {line} has {len(cells)} cells; the header has {len(names)}")
        figures = to_numbers(rows, [place.pop(name) for name in COLUMNS[:3]], header[1]).T
        if not (abs(figures[1]) < 2**53).all():
            raise ValueError("the column l must count steps")
        info = {
            name: [cells[n].removeprefix("'") for _, cells in rows] for name, n in place.items()
        }
        outcomes = [each.strip().lower() for each in info.pop("outcome", [""] * len(rows))]
        for row, flag in enumerate(info.get("is_success", [])):  # Stable-Baselines3's way to tell
            outcomes[row] = outcomes[row] or _BY_SUCCESS_FLAG.get(flag.strip().lower(), "")
    return Log(
        figures[0], figures[1].astype(np.int64), np.array(outcomes, str), figures[2], info, *about
    )


def _about(preamble: str) -> tuple[float, str | None]:
    # By pattern, not as JSON: a spreadsheet saves this line with its own quotes and separators.
    version = re.search(r'frozenq_format"*: *(\d+)', preamble)
    if version and int(version[1]) > FORMAT_VERSION:
        raise ValueError(
            f"it is in format {version[1]}, from a newer gym-frozenq; upgrade the package"
        )
    t_start = re.search(r't_start"*: *(\d+(\.\d+)?)', preamble)
    env_id = re.search(r'env_id"*: *"+([^"]+)', preamble)
    return float(t_start[1]) if t_start else 0.0, env_id[1] if env_id else None


def _is_cut(text: str, last_row: list[str], place: dict[str, int]) -> bool:
    """A row with no line end is whole only if it ends in an outcome, which proves it."""
    if text.count('"', text.rfind("}", 0, 1000) + 1) % 2:  # cut inside a quoted cell
        return True
    ends_in_outcome = len(last_row) - 1 == place.get("outcome") == max(place.values())
    proven = ends_in_outcome and last_row[-1] in OUTCOMES
    return not text.endswith("\n") and not proven
