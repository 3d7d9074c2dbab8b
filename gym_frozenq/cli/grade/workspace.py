"""Gives a student's program a folder of its own, with a copy of the files that it may need."""

import re
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path

from gym_frozenq.formats.files import MEGABYTE
from gym_frozenq.formats.submissions import files_in, is_program
from gym_frozenq.locales import _

_MOST_BYTES, _MOST_FILES = 200 * MEGABYTE, 5000


def copy_program(program: Path, given: Sequence[Path], target: Path) -> Path:
    """Copies a program with its student's folder, and returns the path of the copy.

    A student's folder is one that lies in a `given` folder. The neighbours of any other program
    may be other students' work, so it gets only those that it names.
    """
    homes = (folder for folder in program.parents if folder.parent in given and folder not in given)
    home = next(homes, None)
    files = files_in(home) if home else _with_named_neighbours(program)
    top, size = home or program.parent, 0
    for count, file in enumerate(files, 1):
        if file.is_symlink() and file != program:
            continue  # it could lead to the teacher's solution
        size += file.stat().st_size
        if size > _MOST_BYTES or count > _MOST_FILES:
            raise ValueError(
                _(
                    "its folder has over {megabytes} MB or {count:,} files, so it was not run; "
                    "take out what it does not need",
                    megabytes=_MOST_BYTES // MEGABYTE,
                    count=_MOST_FILES,
                )
            )
        copy = target / file.relative_to(top)
        (copy if file.is_dir() else copy.parent).mkdir(parents=True, exist_ok=True)
        if file.is_file():
            shutil.copyfile(file, copy)
    return target / program.relative_to(top)


def _with_named_neighbours(program: Path) -> Iterator[Path]:
    unread, neighbours = [program], set(program.parent.iterdir()) - {program}
    while unread:
        path = unread.pop()
        is_folder = path.is_dir() and not path.is_symlink()
        yield from list(files_in(path)) or [path] if is_folder else [path]
        if is_program(path) and path.is_file():
            text = path.read_text("utf-8", "replace")
            named = {each for each in neighbours if _is_named(each, text)}
            neighbours -= named
            unread += named


def _is_named(path: Path, text: str) -> bool:
    name = path.stem if path.suffix == ".py" else path.name
    return bool(re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text))
