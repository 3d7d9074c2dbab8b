"""Reads episode logs, ours or Stable-Baselines3's, a piece at a time."""

import csv
import io
import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, TextIO

import numpy as np
from numpy.typing import NDArray

from gym_frozenq.formats.files import (
    MEGABYTE,
    PathLike,
    as_path,
    check_file_size,
    check_format,
    naming,
    reason_of,
    translating_os_errors,
)
from gym_frozenq.formats.monitor import LOG_COLUMNS, LOG_FORMAT, LogHeader
from gym_frozenq.formats.tables.numbers_in_text import to_numbers
from gym_frozenq.lake.outcomes import ABANDONED, GOAL, OUTCOMES, episodes_repr
from gym_frozenq.locales import _, ngettext

MAX_LOG_BYTES = 2000 * MEGABYTE
_PIECE = 1 << 18  # characters
# The line that has a column r. The separator is whatever first follows a name on it.
_COLUMN_NAMES = re.compile(
    r'(?im)^(?=(?:.*[,;\t|])?[ "]*r[ "]*(?:[,;\t|]|$))[^,;\t|\n]*([,;\t|]).*\n?'
)
_WORDS = ("", "failure", ABANDONED, *dict.fromkeys(OUTCOMES.tolist()))
_BY_SUCCESS_FLAG = {
    **dict.fromkeys(["true", "1", "1.0"], GOAL),
    **dict.fromkeys(["false", "0", "0.0"], "failure"),
}


@dataclass(frozen=True, eq=False)
class Log:
    """The episodes of a log, with the same arrays as a training history.

    Attributes:
        returns: Each episode's sum of rewards.
        lengths: Its number of steps.
        times: When it ended, in seconds since `t_start`.
        info: The other columns, as text.
        t_start: When the log began, as `time.time()`.
        env_id: The env, if the log names it.
    """

    returns: NDArray[np.float64]
    lengths: NDArray[np.int64]
    times: NDArray[np.float64]
    info: dict[str, list[str]] = field(repr=False)
    t_start: float
    env_id: str | None
    _codes: NDArray[np.uint16] = field(repr=False)
    _words: list[str] = field(repr=False)

    @cached_property
    def outcomes(self) -> NDArray[np.str_]:
        """How each episode ended. They are empty strings in a log that does not say."""
        return np.array(self._words).take(self._codes)

    def __len__(self) -> int:
        return len(self.returns)

    def __repr__(self) -> str:
        return episodes_repr("Log", self.returns)


@translating_os_errors()
def read_log(path: PathLike) -> Log:
    """Reads a monitor file, ours or Stable-Baselines3's, up to its last whole row.

    Args:
        path: The file, such as one that `LogRewards` has written.
    """
    path = as_path(path)
    check_file_size(path, MAX_LOG_BYTES)
    # Room for all rows at once, so that the pieces are never all in memory beside the whole.
    with path.open("rb") as file:
        sample = file.read(_PIECE)
    lines = 1 + (sample.count(b"\n") * path.stat().st_size * 5) // (4 * len(sample) + 1)
    columns = [np.empty(lines, kind) for kind in (float, np.int64, float, np.uint16)]
    info: dict[str, list[str]] = {}
    count = 0
    for part in pieces_of_log(path):
        if count + len(part) > len(columns[0]):
            columns = [np.resize(each, 2 * (count + len(part))) for each in columns]
        for column, new in zip(
            columns, (part.returns, part.lengths, part.times, part._codes), strict=True
        ):
            column[count : count + len(part)] = new
        for name, cells in part.info.items():
            info.setdefault(name, []).extend(cells)
        count += len(part)
    returns, lengths, times, codes = (each[:count] for each in columns)
    return Log(returns, lengths, times, info, part.t_start, part.env_id, codes, part._words)


def pieces_of_log(path: Path) -> Iterator[Log]:
    """Yields a log in order, in pieces of a fixed size. There is always at least one."""
    with path.open(encoding="utf-8-sig", errors="replace") as file, naming(path):
        yield from _LogParser(path, file).pieces()


class _LogParser:
    """Reads the header at once. NumPy parses a piece if it can, since `csv` is far slower."""

    def __init__(self, path: Path, file: TextIO) -> None:
        self._file, text = file, file.read(_PIECE)
        if "\0" in text[:1000]:
            raise ValueError(_("it is not UTF-8 text; save it as plain text or as CSV UTF-8"))
        header = _COLUMN_NAMES.search(text)
        if header is None:
            raise ValueError(_("it is not a monitor log: the header r,l,t is missing"))
        t_start, env_id, version = LogHeader.parse(text[: header.start()])
        check_format(path, version or LOG_FORMAT, LOG_FORMAT)
        self._about, self._separator = (t_start or 0.0, env_id), header[1]
        self._line, self._rest = text.count("\n", 0, header.end()), text[header.end() :]
        names = [name.strip().removeprefix("'") for name in self._split(header[0])[0][1]]
        self._place = {
            name.lower() if name.lower() in LOG_COLUMNS else name: n
            for n, name in enumerate(names)
            if name
        }
        if not self._place.keys() >= set(LOG_COLUMNS[:3]):
            raise ValueError(_("it is not a monitor log: the header needs the columns r, l and t"))
        self._others = [name for name in self._place if name not in LOG_COLUMNS]
        self._codes = {word: code for code, word in enumerate(_WORDS)}

    def pieces(self) -> Iterator[Log]:
        text = self._rest
        while more := self._file.read(_PIECE):
            text += more
            end = text.rfind("\n") + 1
            if end and not ('"' in text and text.count('"', 0, end) % 2):  # not in a quoted cell
                whole, text = text[:end], text[end:]
                lines = whole.split("\n")
                yield self._with_numpy(whole, lines) or self._with_csv(whole)
                self._line += len(lines) - 1
        yield self._with_csv(text, is_last=True)

    def _with_numpy(self, text: str, lines: list[str]) -> Log | None:
        """Reads rows just as programs write them, or returns None."""
        if '"' in text or self._separator != ",":
            return None
        kinds = {"r": "f8", "l": "i8", "t": "f8", "outcome": "S8"}
        form = [
            (f"_{n}" if name not in kinds else name, kinds.get(name, "O"))
            for name, n in self._place.items()
        ]
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("error")
                options: dict[str, Any] = {"usecols": list(self._place.values()), "comments": None}
                rows = np.loadtxt(lines, form, delimiter=",", ndmin=1, **options)
        except (ValueError, Warning):
            return None
        codes = np.zeros(len(rows), np.uint16)
        if "outcome" in self._place:
            starts, left = rows["outcome"].copy().view(np.uint64), len(rows)
            for code, word in enumerate(_WORDS):  # the first eight letters tell them apart
                matches = starts == np.array([word], "S8").view(np.uint64)
                if count := int(np.count_nonzero(matches)):
                    codes, left = codes + matches * np.uint16(code), left - count
            if left:
                return None
        info = {name: rows[f"_{self._place[name]}"].tolist() for name in self._others}
        return self._piece(rows["r"], rows["l"], rows["t"], codes, info)

    def _split(self, text: str) -> list[tuple[int, list[str]]]:
        reader = csv.reader(io.StringIO(text), delimiter=self._separator, skipinitialspace=True)
        try:
            return [(self._line + reader.line_num, x) for x in reader if any(map(str.strip, x))]
        except csv.Error as error:
            raise ValueError(
                _("it cannot be read as CSV ({reason})", reason=reason_of(error))
            ) from error

    def _with_csv(self, text: str, *, is_last: bool = False) -> Log:
        """Reads rows as people and spreadsheets save them, and names the line of any fault."""
        if is_last and text.endswith("\n") and (quick := self._with_numpy(text, text.split("\n"))):
            return quick
        rows, place = self._split(text), self._place
        if is_last and rows and self._is_cut(text, rows[-1][1]):
            rows.pop()
        for line, cells in rows:
            if len(cells) <= max(place.values()):
                raise ValueError(
                    ngettext(
                        "line {line} has {n} cell; the header has {wanted}",
                        "line {line} has {n} cells; the header has {wanted}",
                        len(cells),
                        line=line,
                        wanted=max(place.values()) + 1,
                    )
                )
        r, n, t = to_numbers(rows, [place[name] for name in LOG_COLUMNS[:3]], self._separator).T
        words = [cells[place["outcome"]] if "outcome" in place else "" for _, cells in rows]
        codes = self._codes_of([word.removeprefix("'").strip().lower() for word in words])
        return self._piece(
            r, n, t, codes, {x: [cells[place[x]] for _, cells in rows] for x in self._others}
        )

    def _codes_of(self, words: list[str]) -> NDArray[np.uint16]:
        codes = [self._codes.setdefault(word, len(self._codes)) for word in words]
        if len(self._codes) > 60_000:
            raise ValueError(_("the column outcome must hold a few words, such as goal and hole"))
        return np.array(codes, np.uint16)

    def _piece(
        self,
        returns: NDArray[np.float64],
        lengths: NDArray[Any],
        times: NDArray[np.float64],
        codes: NDArray[np.uint16],
        info: dict[str, list[str]],
    ) -> Log:
        if not (abs(lengths) < 2**53).all():
            raise ValueError(_("the column l must count steps"))
        info = {name: [cell.removeprefix("'") for cell in cells] for name, cells in info.items()}
        if "is_success" in info:  # Stable-Baselines3's way to tell
            told = [_BY_SUCCESS_FLAG.get(flag.strip().lower(), "") for flag in info["is_success"]]
            codes = np.where(codes == 0, self._codes_of(told), codes)
        return Log(
            returns, lengths.astype(np.int64), times, info, *self._about, codes, list(self._codes)
        )

    def _is_cut(self, text: str, last_row: list[str]) -> bool:
        """A row with no line end is whole only if it ends in an outcome, which proves it."""
        if text.count('"') % 2:  # cut inside a quoted cell
            return True
        ends_in_outcome = (
            len(last_row) - 1 == self._place.get("outcome") == max(self._place.values())
        )
        return not text.endswith("\n") and not (ends_in_outcome and last_row[-1] in _WORDS[1:])
