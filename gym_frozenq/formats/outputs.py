"""The one rule for every output: the name given holds the newest result, and nothing is lost.

Whatever had the name before moves to a numbered one. Each step is one atomic call, so processes
that write to one name at once keep a file each.
"""

import os
import re
import time
import uuid
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from gym_frozenq.formats.files import make_folder, writing_to
from gym_frozenq.locales import _

# On Windows, a virus scanner or a short read keeps a file from being moved for a moment.
_PAUSES = (0.01, 0.03, 0.1, 0.2) if os.name == "nt" else ()


def numbered(path: Path, number: int) -> Path:
    """Returns a name such as `name-1.ext`.

    A log's number goes in front, because Stable-Baselines3 wants names that end in monitor.csv.
    """
    if path.name.endswith("monitor.csv"):
        return path.with_name(f"{number}.{path.name}")
    return path.with_name(f"{path.stem}-{number}{path.suffix}")


def numbered_files(path: Path) -> list[Path]:
    """Returns the files that have a numbered form of this name, whoever wrote them."""
    names = os.listdir(path.parent) if path.parent.is_dir() else []  # noqa: PTH208
    numbers = {int(digits) for name in names for digits in re.findall(r"\d+", name)}
    return [each for n in sorted(numbers) if (each := numbered(path, n)).exists()]


def reserve_number(path: Path, *, is_folder: bool = False) -> Path:
    """Makes an empty file or folder under the next numbered name."""

    def is_free(number: int) -> bool:
        return not os.path.lexists(numbered(path, number))

    # Doubling and halving finds the end of 10,000 names in 28 looks.
    limit = 1
    while not is_free(limit):
        limit *= 2
    number = bisect_left(range(limit), True, lo=limit // 2 + 1, key=is_free)
    while True:
        candidate = numbered(path, number)
        with suppress(FileExistsError):  # another process was quicker
            candidate.mkdir() if is_folder else candidate.touch(exist_ok=False)
            return candidate
        number += 1


def _move(source: Path, target: Path) -> Path:
    for seconds in _PAUSES:
        with suppress(PermissionError):
            return source.replace(target)
        time.sleep(seconds)
    return source.replace(target)


def move_aside(path: Path) -> Path | None:
    """Moves a file to a numbered name, and returns that name if there was a file."""
    if path.is_dir():
        raise IsADirectoryError(21, _("it is a folder"))
    if not os.path.lexists(path):
        return None
    place = reserve_number(path)
    try:
        return _move(path, place)
    except OSError as error:
        place.unlink()
        if isinstance(error, FileNotFoundError):  # another process was quicker
            return None
        raise


def move_into_folder(files: Iterable[Path], name: Path) -> Path | None:
    """Moves the files of one result into a numbered folder, such as `run-1` for `run`.

    If one of them cannot be moved, they all stay where they were.
    """
    found = [each for each in files if each.exists()]
    if not found:
        return None
    with ExitStack() as undo:
        with writing_to(name.parent):
            folder = reserve_number(name, is_folder=True)
        undo.callback(folder.rmdir)
        for each in found:
            with writing_to(each):
                undo.callback(_move, _move(each, folder / each.name), each)
        undo.pop_all()
    return folder


def draft_of(path: Path) -> Path:
    """Returns a name of its own, beside `path`, for a file that is not whole yet."""
    return path.with_name(f"{path.name}.{uuid.uuid4().hex[:8]}.part")


def publish(draft: Path, path: Path) -> None:
    """Gives a finished draft its name."""
    while True:
        move_aside(path)
        try:
            os.link(draft, path)  # unlike a rename, this fails if the name has been taken again
        except FileExistsError:
            continue
        except OSError:  # a disk with no hard links
            _move(draft, path)
        draft.unlink(missing_ok=True)
        return


@contextmanager
def writing(path: Path, *, is_update: bool = False) -> Iterator[BinaryIO]:
    """Opens a file that gets its name only once it is whole and on disk.

    Args:
        path: The name.
        is_update: Whether the file there is an earlier state of this same result, to be replaced.
    """
    make_folder(path.parent)
    draft = draft_of(path)
    try:
        with writing_to(path), draft.open("xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
    except BaseException:
        draft.unlink(missing_ok=True)
        raise
    with writing_to(path, kept_as=draft):
        _move(draft, path) if is_update else publish(draft, path)


def identity_of(path: Path) -> tuple[int, ...] | None:
    """Returns what tells one writing of a file from any other, or None if there is no file."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_dev, status.st_ino, status.st_mtime_ns, status.st_size
