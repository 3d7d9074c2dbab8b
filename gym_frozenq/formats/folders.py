"""A folder that one process at a time works in, and in which others' files are left alone."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from gym_frozenq.formats.files import make_folder, writing_to
from gym_frozenq.formats.outputs import reserve_number
from gym_frozenq.locales import _

_log = logging.getLogger("gym_frozenq")


def folder_beside(foreign: Sequence[Path]) -> Path:
    """Makes a numbered folder for a run whose names are taken by others' files, and says so."""
    folder, names = foreign[0].parent, ", ".join(each.name for each in foreign)
    with writing_to(folder):
        other = reserve_number(folder / "run", is_folder=True)
    _log.warning(
        _(
            "{folder} holds {names}, which may not be from an earlier run. Nothing is "
            "moved, and this run goes to {other}",
            folder=folder,
            names=names,
            other=other,
        )
    )
    return other


@contextmanager
def working_in(folder: Path, kind: str, *, may_go_elsewhere: bool) -> Iterator[Path]:
    """Locks a folder for one `kind` of work, such as "run", until the block or the process ends.

    If another process is at work there, it gives a numbered folder inside, or else refuses.
    """
    make_folder(folder)
    lock = FileLock(folder / f".{kind}.lock", timeout=0)
    with writing_to(folder), suppress(Timeout):
        lock.acquire()
    if lock.is_locked:
        try:
            yield folder
        finally:
            lock.release()
    elif may_go_elsewhere:
        inside = reserve_number(folder / kind, is_folder=True)
        with working_in(inside, kind, may_go_elsewhere=True) as elsewhere:
            yield elsewhere
    else:
        raise ValueError(
            _("another process is at work in {folder}; wait for it, or stop it", folder=folder)
        )
