"""Finds the files that a class has handed in, and writes the spreadsheet of their grades."""

import codecs
import math
import os
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from gym_frozenq.formats.files import MEGABYTE, check_file_size
from gym_frozenq.formats.monitor import csv_cell
from gym_frozenq.formats.outputs import move_aside, writing
from gym_frozenq.locales import LANGUAGES, N_, _, speaking

GRADE_COLUMNS = (
    *("file", "holds", "success", "share", "findings", "notes", "error"),
    *("mean_return", "value", "best_success", "best_value"),
)
RUN_COLUMNS = ("rule", "fault")

_LEFT_BY_SYSTEMS = re.compile(r"(?i)\..*|~\$.*|__macosx|__pycache__|thumbs\.db|desktop\.ini")
_ARCHIVE = re.compile(r"(?i).*\.(zip|rar|7z|tar|gz|tgz)")
_OTHER_WORK = re.compile(
    r"(?i).*(\.(py|pyc|ipynb|pdf|docx?|odt|rtf|pptx?|tex|md|html?|png|jpe?g|gif|svg|webp|mp4|mov)"
    r"|monitor\.csv)"
)
_ROOM_FOR_THE_REST, _BYTES_PER_ENTRY = 32 * MEGABYTE, 100
_LONGEST_CELL = 2000
_SUFFIX = re.compile(r"\.[^\W\d_]\w*$")
# A spreadsheet that expects the other separator would start a cell here, with a formula.
_FORMULA_INSIDE = re.compile(r'(?<=[,;])(?="*[=+\-@])')
_COLUMN_TITLES = {
    "file": N_("file"),
    "holds": N_("holds"),
    "success": N_("success"),
    "share": N_("share_of_optimum"),
    "findings": N_("findings"),
    "notes": N_("notes"),
    "error": N_("error"),
    "mean_return": N_("mean_return"),
    "value": N_("value"),
    "best_success": N_("best_success"),
    "best_value": N_("best_value"),
    "rule": N_("rule"),
    "fault": N_("fault"),
}


def handed_in(paths: Sequence[Path], feedback: Path) -> dict[str, Path]:
    """Returns each file once, under a name that tells it from the others. `feedback` is ours."""
    found: dict[str, Path] = {}
    for given in paths:
        # os.path, because Path.is_dir raises in a folder that we may not enter.
        for path in files_in(given) if os.path.isdir(given) else [given]:  # noqa: PTH112
            if not _is_grades_file(path) and not path.absolute().is_relative_to(
                feedback.absolute()
            ):
                found.setdefault(os.path.abspath(path), path)  # noqa: PTH100 - links stay apart
    if not any(map(os.path.lexists, found)):
        raise ValueError(
            _(
                "there are no files to grade in {paths}; give the path of the students' "
                "files or of their folder",
                paths=", ".join(map(str, paths)),
            )
        )
    top = paths[0] if len(paths) == 1 and paths[0] not in found.values() else None
    return {(x.relative_to(top) if top else x).as_posix(): x for x in found.values()}


def files_in(folder: Path) -> Iterator[Path]:
    """Yields the files in a folder and below it, and also links and empty or locked folders."""
    try:
        with os.scandir(folder) as listing:
            entries = sorted(listing, key=lambda entry: _sorting_key(entry.name))
    except OSError:
        yield folder
        return
    for entry in entries:
        if not _LEFT_BY_SYSTEMS.fullmatch(entry.name):
            path = folder / entry.name
            inside = list(files_in(path)) if entry.is_dir(follow_symlinks=False) else []
            yield from inside or [path]


def _sorting_key(name: str) -> tuple[str, str]:
    """Puts student 2 before student 10, and Álvarez among the other names with an A."""
    plain = unicodedata.normalize("NFD", name.casefold()).replace("\u0301", "")
    return re.sub(r"\d+", lambda number: number[0].zfill(20), plain), name


def _is_grades_file(path: Path) -> bool:
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                start = file.read(100).decode("utf-8-sig", "replace")
            first = re.split("[,;]", start.replace('"', ""))[:2]
            return first in [_header(GRADE_COLUMNS[:2], language) for language in LANGUAGES]
    return False


def _header(columns: Sequence[str], language: str | None = None) -> list[str]:
    with speaking(language):
        return [_(_COLUMN_TITLES[name]) for name in columns]


def is_other_work(path: Path) -> bool:
    """Whether a file's name says that it is code, a document, a picture or a log."""
    return bool(_OTHER_WORK.fullmatch(path.name))


def is_program(path: Path) -> bool:
    """Whether a file's name says that it is a script or a notebook."""
    return path.suffix.lower() in (".py", ".ipynb")


def check_submission(path: Path, entries: int, *, is_named: bool) -> None:
    """Refuses a file that is not to be opened, for an env whose table has so many `entries`.

    A link is followed only if the teacher has named it. A student's could lead to any file.
    """
    if path.is_symlink() and not is_named:
        raise ValueError(
            _(
                "it is a link, and links inside a folder are not followed; to grade it, "
                "name it in the command"
            )
        )
    if is_other_work(path):
        raise ValueError(_("it is code, a document, a picture or a log, so it was not opened"))
    if _ARCHIVE.fullmatch(path.name):
        raise ValueError(_("it is an archive, so it was not opened; unpack it, and grade again"))
    if path.is_dir() and os.access(path, os.R_OK):
        raise ValueError(_("this folder is empty, so there is nothing to grade"))
    if path.exists() and not path.is_file():  # opening a pipe would wait for ever
        raise ValueError(_("it is not an ordinary file, or it is a folder that cannot be opened"))
    if path.suffix != ".npz":  # an agent keeps more than its table
        check_file_size(path, _ROOM_FOR_THE_REST + _BYTES_PER_ENTRY * entries)


def write_grades(
    path: Path, columns: Sequence[str], cells: Iterable[Mapping[str, Any]], decimal: str
) -> Path | None:
    """Writes the rows under a header. Returns where an earlier file went, if there was one."""
    separator = ";" if decimal == "," else ","
    rows: list[list[Any]] = [[row.get(name) for name in columns] for row in cells]
    # With no suffix, a spreadsheet would take a name such as 007 or 3-4 for a number or a date.
    named = ([name if _SUFFIX.search(name) else _as_path(name), *rest] for name, *rest in rows)
    lines = (separator.join(_cell(x, decimal) for x in row) for row in [_header(columns), *named])
    with writing(path) as file:
        file.write(codecs.BOM_UTF8)  # without it, Excel garbles accents
        file.write("".join(f"{line}\r\n" for line in lines).encode(errors="backslashreplace"))
        return move_aside(path)


def _as_path(name: str) -> str:
    return name if Path(name).anchor else f"./{name}"


def _cell(value: object, decimal: str) -> str:
    if value is None:
        return ""
    if isinstance(value, float):
        # Excel would take -inf for a formula.
        return f"{value:.6f}".replace(".", decimal) if math.isfinite(value) else ""
    text = re.sub(r"[\x00-\x1f\x7f]", lambda found: repr(found[0])[1:-1], str(value))
    text = text[:_LONGEST_CELL] + "…" * (len(text) > _LONGEST_CELL)
    return csv_cell(_FORMULA_INSIDE.sub("'", text))
