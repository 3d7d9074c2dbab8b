"""Reads a map from text, CSV or JSON."""

import json
import re
import string
from pathlib import Path
from typing import Any

from gym_frozenq.formats.files import MEGABYTE, PathLike, naming, read_text
from gym_frozenq.lake.maps import MAX_CELLS, letters, map_rows, parse_map
from gym_frozenq.lake.tiles import TILES

MAX_MAP_BYTES = 32 * MEGABYTE
_ROOM_FOR_WORDS = 10_000  # tile letters that a title and comments may hold
_ROW_NUMBER = re.compile(r"""^[\s"']*\d+["']?[\s,;|:]""")


def read_map(path: PathLike) -> list[str]:
    """Reads a map file, and returns its rows in capitals.

    Separators, quotes, empty rows, `#` comments, a title above the map and a spreadsheet's row
    and column numbers are all skipped.

    Raises:
        ValueError: Naming the file, the cause and, where there is one, the row and column.
    """
    path = Path(path)
    text = read_text(path, MAX_MAP_BYTES)
    with naming(path):
        tiles = sum(map(text.count, "".join(TILES) + "".join(TILES).lower()))
        if tiles > MAX_CELLS + _ROOM_FOR_WORDS:  # found out now, not after seconds of parsing
            raise ValueError(f"the map is over the limit of {MAX_CELLS:,} cells; use a smaller one")
        is_json = text.lstrip().startswith("{") or path.suffix.lower() == ".json"
        return map_rows(parse_map(_from_json(path, text) if is_json else _from_text(text)))


def _from_json(path: Path, text: str) -> Any:
    with naming(path, "it is not valid JSON"):
        data = json.loads(text)
    if not isinstance(data, dict):
        return data
    for key, value in data.items():
        if key.casefold() in ("desc", "map", "mapa"):
            return value
    raise ValueError('put the map\'s rows in a list, alone or under the key "desc"')


def _from_text(text: str) -> str:
    lines = [line for line in text.splitlines() if letters(line)]
    lines = [line.rpartition("=")[2] if "[" in line else line for line in lines]  # desc = [...
    last = next((line for line in reversed(lines) if "#" not in line), "".join(lines[-1:]))
    width = len(_content(last))
    lines = [line.partition("#")[0] if _has_comment(line, width) else line for line in lines]
    lines = [line for line in lines if letters(line)]
    lines = lines[next((n for n, line in enumerate(lines) if not _is_heading(line, width)), 0) :]
    if all(_ROW_NUMBER.match(line) for line in lines):
        lines = [_ROW_NUMBER.sub("", line) for line in lines]
    return "\n".join(lines)


def _content(line: str) -> str:
    return letters(_ROW_NUMBER.sub("", line))


def _has_comment(line: str, width: int) -> bool:
    """Tells a comment from a # that was meant as a wall, which must be reported."""
    content = _content(line) if "#" in line else ""
    return bool(set(content) - {*TILES, "#"}) or (content.startswith("#") and len(content) != width)


def _is_heading(line: str, width: int) -> bool:
    """Tells a title or column names from a first row with a typo, which must not be dropped."""
    names, content = letters(line), _content(line)
    if names.isdigit() or (len(names) > 1 and string.ascii_uppercase.startswith(names)):
        return True
    strangers = content.translate(dict.fromkeys(map(ord, TILES)))
    is_wordy = len(strangers) > 1 and 3 * len(strangers) > len(content)
    return is_wordy and (len(content) != width or len(set(strangers)) > 2)
