"""Reads a Q-table from any kind of file, with what the file tells of its lake."""

import json
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from gym_frozenq.formats.agent_files import parse_agent_file, read_npz
from gym_frozenq.formats.arrays import read_array
from gym_frozenq.formats.files import MEGABYTE, PathLike, check_file_size, naming, read_text
from gym_frozenq.formats.pickles import read_pickle
from gym_frozenq.formats.sheets import parse_sheet
from gym_frozenq.formats.tables import Sheet

MAX_TABLE_BYTES = 256 * MEGABYTE
_TABLE_KEYS = ("q", "qtable", "q_table", "q_values")
_COURSE_KEYS = {
    "map_name": "map_name",
    "desc": "desc",
    "slippery": "is_slippery",
    "max_steps": "max_episode_steps",
}


class TableFile(NamedTuple):
    """A table as it was stored, for `as_table`, and the lake if the file names it."""

    table: Any
    env_id: str | None = None
    env_kwargs: dict[str, Any] | None = None
    is_agent: bool = False


def read_table_file(path: PathLike) -> TableFile:
    """Reads a table. The first bytes tell the kind of file, since names often do not."""
    path = Path(path)
    with path.open("rb") as file:
        start = file.read(6)
    with naming(path):
        if path.suffix.lower() in (".xlsx", ".xls", ".ods"):
            raise ValueError("workbooks are not read; save the sheet as CSV")
        if start.startswith(b"PK"):
            return _from_npz(path)
        if start == b"\x93NUMPY":
            with path.open("rb") as file, naming(path, "the array cannot be read or is cut short"):
                return TableFile(read_array(file))
        if start.startswith(b"\x80") or path.suffix.lower() in (".pkl", ".pickle"):
            check_file_size(path, MAX_TABLE_BYTES)
            with naming(path, "this pickle is refused; save the table alone with np.save"):
                data = read_pickle(path.read_bytes())
            return _from_data(data)
        text = read_text(path, MAX_TABLE_BYTES)
        if text.lstrip().startswith("{") or path.suffix.lower() == ".json":
            with naming(path, "it is not valid JSON"):
                data = json.loads(text)
            return _from_data(data)
        return TableFile(parse_sheet(text))


def _from_npz(path: Path) -> TableFile:
    arrays = read_npz(path)
    if "format_version" in arrays:
        agent = parse_agent_file(path, arrays)
        recipe = agent.settings.get("lake")
        kwargs = {**recipe, "desc": agent.map} if isinstance(recipe, dict) else None
        return TableFile(agent.q, None, kwargs, is_agent=True)
    return TableFile(next(iter(arrays.values()))) if len(arrays) == 1 else _from_data(arrays)


def _from_data(data: Any) -> TableFile:
    if not isinstance(data, dict):
        return TableFile(data)
    named = {key.casefold(): value for key, value in data.items() if isinstance(key, str)}
    if all(isinstance(named.get(key), list) for key in ("columns", "index", "data")):
        return TableFile(_from_split(named))
    key = next((key for key in _TABLE_KEYS if key in named), None)
    if key is None:
        return TableFile(data)
    if not isinstance(named.get("env_id"), str):
        return TableFile(named[key])
    kwargs = {ours: named[theirs] for theirs, ours in _COURSE_KEYS.items() if theirs in named}
    return TableFile(named[key], named["env_id"], kwargs)


def _from_split(frame: dict[str, Any]) -> Sheet:
    """Reads pandas' `orient="split"`."""
    values, index = np.array(frame["data"], dtype=object), np.array(frame["index"], dtype=str)
    if index.ndim != 1 or values.shape != (len(index), len(frame["columns"])):
        raise ValueError("its data does not match its index and columns")
    return Sheet(values, frame["columns"], index)
