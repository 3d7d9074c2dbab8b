"""Paths as users give them, reading within limits, and errors that name the file."""

import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

PathLike = str | os.PathLike[str]
MEGABYTE = 1_000_000


def as_path(given: PathLike) -> Path:
    """Returns a user's path, with `~` read as their home folder."""
    return Path(os.path.expanduser(given))  # noqa: PTH111 - Path's own raises on a name like "~x"


def check_suffix(path: Path, *suffixes: str) -> str:
    """Returns the suffix of a file to write, unless it promises a format that we would not write.

    Put "" among the `suffixes` where a name may also promise nothing, as `agent` and `run.5` do.
    """
    suffix = path.suffix.lower() if re.fullmatch(r"\.[a-zA-Z]\w{1,6}", path.suffix) else ""
    if suffix not in suffixes:
        offered = " or ".join(each for each in suffixes if each)
        raise ValueError(f"cannot write {path} in that format; end the name in {offered}")
    return suffix


class FileError(ValueError):
    """A fault in a file's contents. The message starts with the file's name."""


@contextmanager
def naming(path: Path, damage: str | None = None) -> Iterator[None]:
    """Puts the file's name on errors about its contents.

    Args:
        path: The file being read.
        damage: What to say of any other exception. Decoders raise all kinds on damaged input.
    """
    try:
        yield
    except FileError:
        raise
    except Exception as error:
        if damage:
            raise FileError(f"{path}: {damage} ({error or type(error).__name__})") from error
        if isinstance(error, ValueError):
            raise FileError(f"{path}: {error}") from error
        raise


def check_file_size(path: Path, limit: int) -> None:
    """Refuses a file of more than `limit` bytes."""
    size = path.stat().st_size
    if size > limit:
        raise FileError(
            f"{path}: at {size / MEGABYTE:,.0f} MB it is over the limit of "
            f"{limit / MEGABYTE:,.0f} MB for this kind of file; check that it is the right one"
        )


def read_text(path: Path, limit: int) -> str:
    """Reads a text file. Bytes that are not UTF-8 do no harm in a title or a comment."""
    check_file_size(path, limit)
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    if "\0" in text:
        raise FileError(f"{path}: it is not UTF-8 text; save it as plain text or as CSV UTF-8")
    return text


@contextmanager
def writing_to(path: Path, *, kept_as: Path | None = None, unless: Any = ()) -> Iterator[None]:
    """Says which path could not be written, what to do about it, and where a whole draft is."""
    try:
        yield
    except unless:
        raise
    except OSError as error:
        kept = f". The finished file is kept as {kept_as}" if kept_as else ""
        raise OSError(
            error.errno,
            f"cannot write {path} ({error.strerror or error}); choose a folder that you can "
            f"write to, on a disk with room{kept}",
        ) from error


def make_folder(folder: Path) -> None:
    """Makes a folder if need be, and checks now that files can be written in it."""
    with writing_to(folder):
        if folder.is_file():
            raise NotADirectoryError(20, "it is a file, not a folder")
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
