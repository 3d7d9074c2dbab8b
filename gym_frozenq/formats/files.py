"""Paths as users give them, reading within limits, and errors that name the file."""

import errno
import glob
import json
import os
import re
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from gym_frozenq.locales import N_, Message, _, current_language, gettext

PathLike = str | os.PathLike[str]
MEGABYTE = 1_000_000
_OS_ERRORS = {
    "ENOENT": N_("No such file or directory"),
    "EACCES": N_("Permission denied"),
    "EPERM": N_("Operation not permitted"),
    "EISDIR": N_("Is a directory"),
    "ENOTDIR": N_("Not a directory"),
    "EEXIST": N_("File exists"),
    "ENOSPC": N_("No space left on device"),
    "EDQUOT": N_("Disk quota exceeded"),
    "EFBIG": N_("File too large"),
    "EROFS": N_("Read-only file system"),
    "ENAMETOOLONG": N_("File name too long"),
    "ELOOP": N_("Too many levels of symbolic links"),
    "EMFILE": N_("Too many open files"),
    "EINVAL": N_("Invalid argument"),
    "EIO": N_("Input/output error"),
}


def as_path(given: PathLike) -> Path:
    """Returns a user's path, with `~` read as their home folder."""
    return Path(os.path.expanduser(given))  # noqa: PTH111 - Path's own raises on a name like "~x"


def expand_patterns(paths: Iterable[Path]) -> list[Path]:
    """Puts the files that match in place of a name with `*` or `?`, as Windows' shells do not.

    A name that exists, or that matches nothing, stays as it is.
    """
    expanded = []
    for path in paths:
        pattern = str(path).replace("[", "[[]")  # as in "class [2027]"
        matches = [] if os.path.lexists(path) else glob.glob(pattern)  # noqa: PTH207 - any root
        expanded += [Path(each) for each in sorted(matches)] or [path]
    return expanded


def check_suffix(path: Path, *suffixes: str) -> str:
    """Returns the suffix of a file to write, unless it promises a format that we would not write.

    Put "" among the `suffixes` where a name may also promise nothing, as `agent` and `run.5` do.
    """
    suffix = path.suffix.lower() if re.fullmatch(r"\.[a-zA-Z]\w{1,6}", path.suffix) else ""
    if suffix not in suffixes:
        *others, last = filter(None, suffixes)
        offered = _(" or ").join(filter(None, [", ".join(others), last]))
        raise ValueError(
            _(
                "cannot write {path} in that format; end the name in {offered}",
                path=path,
                offered=offered,
            )
        )
    return suffix


def reason_of(error: BaseException) -> str:
    """Says what went wrong in the current language, as far as we can.

    Other libraries speak only English, so in another language their errors are just named.
    """
    if isinstance(error, json.JSONDecodeError) and current_language() != "en":
        return _("line {line}, column {column}", line=error.lineno, column=error.colno)
    text = error.strerror if isinstance(error, OSError) else next(iter(error.args), None)
    if isinstance(text, Message):
        return text
    if isinstance(error, OSError) and error.strerror:
        return gettext(_OS_ERRORS.get(errno.errorcode.get(error.errno or 0, ""), error.strerror))
    if current_language() == "en" and str(error):
        return str(error)
    return _("an error of type {kind}", kind=type(error).__name__)


@contextmanager
def translating_os_errors() -> Iterator[None]:
    """Lets an error of the operating system pass, with its words in the current language."""
    try:
        yield
    except OSError as error:
        if error.strerror:
            error.strerror = reason_of(error)
        raise


class FileError(ValueError):
    """A fault in a file's contents. The message starts with the file's name."""

    @classmethod
    def of(cls, path: Path, fault: str) -> "FileError":
        """Returns the error for a fault in a file."""
        return cls(Message(f"{path}: {fault}"))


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
            raise FileError.of(path, f"{damage} ({reason_of(error)})") from error
        if isinstance(error, ValueError):
            raise FileError.of(path, reason_of(error)) from error
        raise


def check_file_size(path: Path, limit: int) -> None:
    """Refuses a file of more than `limit` bytes."""
    size = path.stat().st_size
    if size > limit:
        raise FileError.of(
            path,
            _(
                "at {size:,.0f} MB it is over the limit of {limit:,.0f} MB for this kind "
                "of file; check that it is the right one",
                size=size / MEGABYTE,
                limit=limit / MEGABYTE,
            ),
        )


def check_format(path: Path, version: int, newest: int) -> None:
    """Refuses one of our files that a later release has written."""
    if version > newest:
        fault = _(
            "it is in format {version}, from a newer gym-frozenq than this one, which "
            "reads up to format {newest}; upgrade the package",
            version=version,
            newest=newest,
        )
        raise FileError.of(path, fault)


@translating_os_errors()
def read_text(path: Path, limit: int) -> str:
    """Reads a text file. Bytes that are not UTF-8 do no harm in a title or a comment."""
    check_file_size(path, limit)
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    if "\0" in text:
        raise FileError.of(path, _("it is not UTF-8 text; save it as plain text or as CSV UTF-8"))
    return text


class FileInUse(PermissionError):
    """A file cannot be moved or changed. On Windows, that is so while any program has it open.

    Attributes:
        path: That file.
        draft: The finished file that was to get its name, if there is one.
    """

    path: Path
    draft: Path | None = None

    def discard_draft(self) -> None:
        """Removes the draft, for a caller who will write the file again."""
        if self.draft:
            self.draft.unlink(missing_ok=True)


@contextmanager
def writing_to(path: Path, *, kept_as: Path | None = None) -> Iterator[None]:
    """Says which path could not be written, what to do about it, and where a whole draft is."""
    try:
        yield
    except FileInUse:
        raise
    except OSError as error:
        reason = reason_of(error)
        kept = _(". The finished file is kept as {kept_as}", kept_as=kept_as) if kept_as else ""
        is_a_move = error.filename2 is not None
        # os.path, because Path.is_file raises in a folder that we may not enter.
        if isinstance(error, PermissionError) and (is_a_move or os.path.isfile(path)):  # noqa: PTH113
            in_use = FileInUse(
                error.errno,
                _(
                    "cannot change {path} ({reason}); if another program has it open, close it "
                    "there and try again{kept}",
                    path=path,
                    reason=reason,
                    kept=kept,
                ),
            )
            in_use.path, in_use.draft = path, kept_as
            raise in_use from error
        raise OSError(
            error.errno,
            _(
                "cannot write {path} ({reason}); choose a folder that you can write to, on "
                "a disk with room{kept}",
                path=path,
                reason=reason,
                kept=kept,
            ),
        ) from error


def make_folder(folder: Path) -> None:
    """Makes a folder if need be, and checks now that files can be written in it."""
    with writing_to(folder):
        if folder.is_file():
            raise NotADirectoryError(20, _("it is a file, not a folder"))
        folder.mkdir(parents=True, exist_ok=True)
        # Not with tempfile, which on Windows answers a refusal by trying other names for hours.
        trial = folder / f".{uuid.uuid4().hex[:8]}.part"
        trial.touch(exist_ok=False)
        with suppress(OSError):  # a virus scanner may be looking at it
            trial.unlink()
