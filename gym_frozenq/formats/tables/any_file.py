"""Reads a table or a policy from any kind of file, with what the file tells of its env."""

import ast
import json
import re
import reprlib
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from gym_frozenq import checks
from gym_frozenq.formats.agent_files import opened_archive, parse_agent_file, read_npz
from gym_frozenq.formats.arrays import read_array
from gym_frozenq.formats.files import (
    MEGABYTE,
    PathLike,
    as_path,
    check_file_size,
    naming,
    read_text,
    translating_os_errors,
)
from gym_frozenq.formats.tables.labels import kind_named, table_name
from gym_frozenq.formats.tables.pickles import read_pickle
from gym_frozenq.formats.tables.shape import Sheet, Text
from gym_frozenq.locales import _

MAX_TABLE_BYTES = 256 * MEGABYTE
_FENCE = re.compile(r"(?m)```\w*$")  # around a table that was copied from Markdown
_PRINTED_DICT = re.compile(r"\s*{\s*(np\.|[\d('])")  # in JSON, a key has double quotes
_COURSE_KEYS = {
    "map_name": "map_name",
    "desc": "desc",
    "slippery": "is_slippery",
    "is_slippery": "is_slippery",
    "max_steps": "max_episode_steps",
}


class TableFile(NamedTuple):
    """What a file holds.

    Attributes:
        table: As it was stored, for `contents_of`.
        env_id, env_kwargs: The env, as far as the file tells it.
        is_agent: Whether it is one of our agent files.
        discount: The γ that it was learnt with, if the file tells.
        holds: "policy" or "values", if the name that it is stored under tells which it is.
    """

    table: object
    env_id: str | None = None
    env_kwargs: dict[str, Any] | None = None
    is_agent: bool = False
    discount: float | None = None
    holds: str | None = None


@translating_os_errors()
def read_table_file(path: PathLike) -> TableFile:
    """Reads a table. The first bytes tell the kind of file, since names often do not."""
    path = as_path(path)
    with path.open("rb") as file:
        start = file.read(6)
    with naming(path):
        if path.suffix.lower() in (".xlsx", ".xls", ".ods"):
            raise ValueError(_("workbooks are not read; save the sheet as CSV"))
        if start.startswith(b"PK"):
            return _from_npz(path)
        if start == b"\x93NUMPY":
            with (
                path.open("rb") as file,
                naming(path, _("the array cannot be read or is cut short")),
            ):
                return TableFile(read_array(file))
        if start.startswith(b"\x80") or path.suffix.lower() in (".pkl", ".pickle"):
            check_file_size(path, MAX_TABLE_BYTES)
            with naming(path, _("this pickle is refused; save the table alone with np.save")):
                data = read_pickle(path.read_bytes())
            return _from_data(data)
        text = _FENCE.sub("", read_text(path, MAX_TABLE_BYTES))
        if text.lstrip().startswith("{") or path.suffix.lower() == ".json":
            with naming(path, _("it is not valid JSON")):
                data = _printed_dict(text) if _PRINTED_DICT.match(text) else json.loads(text)
            return _from_data(data)
        return TableFile(Text(text))


def _printed_dict(text: str) -> Any:
    """Reads what `print` writes of a dict. Only literals are read, and nothing is run."""
    return ast.literal_eval(re.sub(r"np\.\w+(?=\()|array(?=\()|, *dtype=\w+", "", text.strip()))


def _from_npz(path: Path) -> TableFile:
    with opened_archive(path) as archive:
        is_network = any(name.endswith((".pth", "data.pkl")) for name in archive.namelist())
    if is_network:
        raise ValueError(
            _(
                "it holds a network, and loading one runs code; load it in Python, with "
                "PyTorch or Stable-Baselines3, and pass it to evaluate or QValueOverlay"
            )
        )
    arrays = read_npz(path)
    if "format_version" in arrays:
        agent = parse_agent_file(path, arrays)
        return TableFile(agent.q, is_agent=True, discount=_discount(agent.settings))
    if len(arrays) == 1:
        ((name, array),) = arrays.items()
        return TableFile(array, holds=kind_named(name))
    return _from_data(arrays)


def _from_data(data: Any) -> TableFile:
    if not isinstance(data, dict):
        return TableFile(_not_empty(data))
    named = {key.casefold(): value for key, value in data.items() if isinstance(key, str)}
    if all(isinstance(named.get(key), list) for key in ("columns", "index", "data")):
        return TableFile(_from_split(named))
    q_key = table_name(named.__contains__)
    keys = [q_key] if q_key else sorted(filter(kind_named, named), key=lambda x: str(kind_named(x)))
    if not keys and not {"index", "states"} & named.keys():  # then a table is told by its shape
        keys = [key for key, value in named.items() if key[:1].isalpha() and _has_rows(value)]
        if len(keys) > 1:
            names = [key for key in data if str(key).casefold() in keys]
            raise ValueError(
                _(
                    "it holds several tables, {names}; save only one, or give the name Q to "
                    "the one that counts",
                    names=reprlib.repr(names),
                )
            )
    if not keys:
        return TableFile(_not_empty(data))
    table, holds = _not_empty(named[keys[0]]), kind_named(keys[0])
    labels = [named[key] for key in ("actions", "columns", "action_names") if key in named]
    if labels and not holds and np.ndim(table) == 2 and np.ndim(labels[0]) == 1:
        table = Sheet(np.array(table), list(labels[0]))
    found = TableFile(table, discount=_discount(named), holds=holds)
    if not isinstance(named.get("env_id"), str):
        return found
    kwargs = {ours: named[theirs] for theirs, ours in _COURSE_KEYS.items() if theirs in named}
    return found._replace(env_id=named["env_id"], env_kwargs=kwargs)


def _has_rows(value: Any) -> bool:
    if isinstance(value, np.ndarray):
        return value.ndim > 1
    return isinstance(value, list) and bool(value) and isinstance(value[0], list)


def _not_empty(table: Any) -> Any:
    if table is None or (isinstance(table, dict | list) and not table):
        raise ValueError(_("it holds no values at all; save the table after training, not before"))
    return table


def _discount(named: dict[str, Any]) -> float | None:
    given = [named[key] for key in checks.DISCOUNT_NAMES if key in named]
    with suppress(IndexError, TypeError, ValueError):  # a garbled note does not spoil a table
        return checks.fraction("discount", float(given[0]))
    return None


def _from_split(frame: dict[str, Any]) -> Sheet:
    """Reads pandas' `orient="split"`."""
    values, index = np.array(frame["data"], dtype=object), np.array(frame["index"], dtype=str)
    if index.ndim != 1 or values.shape != (len(index), len(frame["columns"])):
        raise ValueError(_("its data does not match its index and columns"))
    return Sheet(values, frame["columns"], index)
