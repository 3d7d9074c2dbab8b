"""The agent file: a versioned `.npz` with no pickle in it."""

import json
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import BadZipFile, ZipFile

import numpy as np
from numpy.typing import NDArray

from gym_frozenq.formats.arrays import MAX_ARRAY_BYTES, read_array
from gym_frozenq.formats.files import (
    MEGABYTE,
    FileError,
    PathLike,
    as_path,
    check_file_size,
    check_format,
    check_suffix,
    naming,
    translating_os_errors,
)
from gym_frozenq.formats.outputs import writing
from gym_frozenq.locales import _

AGENT_FORMAT = 3
_MAX_ARRAYS, _MAX_BYTES = 1024, 4 * MAX_ARRAY_BYTES
_OWN = "own."  # in front of the name of each array that an algorithm keeps besides Q


class AgentFile(NamedTuple):
    """What an agent file holds."""

    q: NDArray[np.float64]
    visits: NDArray[np.int64]
    initial_q: NDArray[np.float64]
    map: list[str] | None
    settings: dict[str, Any]
    own: dict[str, NDArray[Any]]


def write_agent_file(path: PathLike, agent: AgentFile, *, is_update: bool) -> None:
    """Writes the file at exactly this path, all at once or not at all."""
    check_suffix(as_path(path), ".npz", "")
    own: dict[str, Any] = {_OWN + name: array for name, array in agent.own.items()}
    sizes = [array.nbytes for array in (agent.q, agent.visits, agent.initial_q, *own.values())]
    if len(own) > _MAX_ARRAYS - 6 or max(sizes) > MAX_ARRAY_BYTES or sum(sizes) > _MAX_BYTES:
        raise ValueError(
            _("the agent's arrays are over the limit, so {path} could not be read back", path=path)
        )
    with writing(as_path(path), is_update=is_update) as file:
        np.savez(
            file,
            format_version=AGENT_FORMAT,
            q=agent.q,
            visits=agent.visits,
            initial_q=agent.initial_q,
            map=np.array(agent.map or [], dtype=str),
            settings=json.dumps(agent.settings),
            **own,
        )


def is_agent_file(path: Path) -> bool:
    """Whether a file has the arrays of an agent file, in any format."""
    with suppress(OSError, BadZipFile), ZipFile(path) as archive:
        return {"format_version.npy", "q.npy", "settings.npy"} <= set(archive.namelist())
    return False


def _naming_damage(path: Path) -> AbstractContextManager[None]:
    damage = _("the file is damaged or cut short, or is not a saved agent; use another copy")
    return naming(path, damage)


@contextmanager
def opened_archive(path: Path) -> Iterator[ZipFile]:
    """Opens an `.npz` file, or any other zip archive. A fault in it is told as damage."""
    with path.open("rb") as file, _naming_damage(path), ZipFile(file) as archive:
        yield archive


@translating_os_errors()
def read_npz(path: Path) -> dict[str, NDArray[Any]]:
    """Reads the arrays of any `.npz` file."""
    check_file_size(path, 2 * _MAX_BYTES)
    arrays = {}
    with opened_archive(path) as archive:
        members = archive.infolist()
        if len(members) > _MAX_ARRAYS or sum(m.file_size for m in members) > _MAX_BYTES + MEGABYTE:
            raise FileError.of(path, _("its contents are over the limit for an agent or a table"))
        for member in members:
            with archive.open(member) as stream:
                arrays[member.filename.removesuffix(".npy")] = read_array(stream)
    return arrays


def parse_agent_file(path: Path, arrays: dict[str, NDArray[Any]]) -> AgentFile:
    """Checks the arrays of an agent file."""
    with _naming_damage(path):
        check_format(path, int(arrays["format_version"]), AGENT_FORMAT)
        q, initial_q = (np.ascontiguousarray(arrays[name], float) for name in ("q", "initial_q"))
        visits = np.ascontiguousarray(arrays["visits"], np.int64)
        if q.ndim != 2 or not q.shape == visits.shape == initial_q.shape:
            raise ValueError(_("its tables differ in shape"))
        settings = dict(json.loads(arrays["settings"].item()))
        own = {name.removeprefix(_OWN): x for name, x in arrays.items() if name.startswith(_OWN)}
        return AgentFile(q, visits, initial_q, arrays["map"].tolist() or None, settings, own)


def read_agent_file(path: PathLike) -> AgentFile:
    """Reads a file that `write_agent_file` wrote, in this or any earlier format."""
    return parse_agent_file(as_path(path), read_npz(as_path(path)))
