"""The one rule for every output: the name given holds the newest result, and nothing is lost.

Whatever had the name before moves to a numbered one. Each step is one atomic call, so processes
that write to one name at once keep a file each.
"""

import os
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import BinaryIO

from gym_frozenq.formats.files import make_folder, writing_to
from gym_frozenq.locales import message


def numbered(path: Path) -> Iterator[Path]:
    """Yields `name-1.ext`, `name-2.ext` and so on.

    A log's number goes in front, because Stable-Baselines3 wants names that end in monitor.csv.
    """
    for number in count(1):
        is_log = path.name.endswith("monitor.csv")
        yield path.with_name(
            f"{number}.{path.name}" if is_log else f"{path.stem}-{number}{path.suffix}"
        )


def reserve_number(path: Path, *, is_folder: bool = False) -> Path:
    """Makes an empty file or folder under the first numbered name that is free."""
    for candidate in numbered(path):
        with suppress(FileExistsError):
            candidate.mkdir() if is_folder else candidate.touch(exist_ok=False)
            break
    return candidate


def move_aside(path: Path) -> Path | None:
    """Moves a file to a numbered name, and returns that name if there was a file."""
    if path.is_dir():
        raise IsADirectoryError(21, message("file.is_a_folder"))
    if not os.path.lexists(path):
        return None
    place = reserve_number(path)
    try:
        return path.replace(place)
    except OSError as error:
        place.unlink()
        if isinstance(error, FileNotFoundError):  # another process was quicker
            return None
        raise


def move_into_folder(files: Iterable[Path], name: Path) -> Path | None:
    """Moves the files of one result into a numbered folder, such as `run-1` for `run`."""
    found = [each for each in files if each.exists()]
    if not found:
        return None
    with writing_to(name.parent):
        folder = reserve_number(name, is_folder=True)
        for each in found:
            each.rename(folder / each.name)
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
            draft.replace(path)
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
        draft.replace(path) if is_update else publish(draft, path)


def identity_of(path: Path) -> tuple[int, ...] | None:
    """Returns what tells one writing of a file from any other, or None if there is no file."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_dev, status.st_ino, status.st_mtime_ns, status.st_size
