"""Reads a map from text, CSV or JSON."""

import json
import re
import string
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from gym_frozenq.formats.files import MEGABYTE, PathLike, as_path, naming, read_text
from gym_frozenq.lake.maps import (
    MAX_CELLS,
    check_one_map,
    letters,
    map_rows,
    parse_map,
    without_desc_syntax,
)
from gym_frozenq.lake.tiles import TILES, Tile, TileTable, checked_tiles
from gym_frozenq.locales import N_, _, words

MAX_MAP_BYTES = 32 * MEGABYTE
_ROOM_FOR_WORDS = 10_000  # tile letters that a title and comments may hold
_ROW_NUMBER = re.compile(r"""^[\s"']*\d+["']?[\s,;|:]""")


def read_map(path: PathLike, tiles: Mapping[str, Tile] | None = None) -> list[str]:
    """Reads a map file, and returns its rows in capitals.

    Separators, quotes, empty rows, `#` comments, a title above the map and a spreadsheet's row
    and column numbers are all skipped. In a spreadsheet with no F, an empty cell is ice.

    Args:
        path: The file.
        tiles: Letters of your own, as `make_lake` takes them.

    Raises:
        ValueError: Naming the file, the cause and, where there is one, the row and column.
    """
    path, table = as_path(path), TILES | checked_tiles(tiles)
    text = read_text(path, MAX_MAP_BYTES)
    with naming(path):
        cells = sum(map(text.count, "".join(table) + "".join(table).lower()))
        if cells > MAX_CELLS + _ROOM_FOR_WORDS:  # found out now, not after seconds of parsing
            raise ValueError(
                _(
                    "the map is over the limit of {limit:,} cells; use a smaller one",
                    limit=MAX_CELLS,
                )
            )
        is_json = text.lstrip().startswith("{") or path.suffix.lower() == ".json"
        desc = _from_json(path, text) if is_json else _from_text(text, table)
        return map_rows(parse_map(desc, table))


def _from_json(path: Path, text: str) -> Any:
    with naming(path, _("it is not valid JSON")):
        data = json.loads(text)
    if not isinstance(data, dict):
        return data
    for key, value in data.items():
        if key.casefold() in words(N_("desc map")):
            return value
    raise ValueError(_('put the map\'s rows in a list, alone or under the key "desc"'))


def _from_text(text: str, tiles: TileTable) -> str:
    every_line = _with_ice_filled_in(without_desc_syntax(text).splitlines(), tiles)
    lines = [line for line in every_line if letters(line)]
    lines = [line.rpartition("=")[2] if "[" in line else line for line in lines]  # desc = [...
    last = next((line for line in reversed(lines) if "#" not in line), "".join(lines[-1:]))
    width = len(_content(last))
    lines = [line.partition("#")[0] if _has_comment(line, width, tiles) else line for line in lines]
    if sum(map(text.upper().count, (x for x, tile in tiles.items() if tile.starts))) > 1:
        check_one_map(_rows_and_gaps(every_line, tiles), tiles)
    lines = [line for line in lines if letters(line)]
    rows = (n for n, line in enumerate(lines) if not _is_heading(line, width, tiles))
    lines = lines[next(rows, 0) :]
    if all(_ROW_NUMBER.match(line) for line in lines):
        lines = [_ROW_NUMBER.sub("", line) for line in lines]
    return "\n".join(lines)


def _rows_and_gaps(lines: list[str], tiles: TileTable) -> list[str]:
    """Keeps the lines of tiles. A title or a comment sets maps apart as an empty line does."""
    contents = [_content(line.partition("#")[0]) for line in lines]
    return ["" if content.strip("".join(tiles)) else content for content in contents]


def _with_ice_filled_in(lines: list[str], tiles: TileTable) -> list[str]:
    """Writes F in the empty cells of a spreadsheet that leaves all its ice blank."""
    if not any(separator in line for line in lines for separator in ",;\t"):
        return lines
    rows = _rows_and_gaps(lines, tiles)
    used = [number for number, row in enumerate(rows) if row]
    if not used or any("F" in row for row in rows):
        return lines
    separator = max(",;\t", key=lines[used[0]].count)
    first, last = used[0], used[-1]
    is_numbered = bool(_ROW_NUMBER.match(lines[first]))
    cells = [
        [letters(cell) for cell in line.split(separator)[is_numbered:]]
        for line in lines[first : last + 1]
        if line.strip(" ")
    ]
    if all(all(row) for row in cells):
        return lines
    beyond = lines[last + 1 : last + 2] + lines[max(first - 1, 0) : first]
    if any(separator in line and not _content(line) and len(letters(line)) < 3 for line in beyond):
        edge = _("row")
    elif not all(any(row[end] for row in cells if row) for end in (0, -1)):
        edge = _("column")
    else:
        return [",".join(cell or "F" for cell in row) for row in cells]
    raise ValueError(
        _(
            "the ice is left blank, so an empty {edge} at the edge could be ice or a "
            "margin; write F in every cell of ice",
            edge=edge,
        )
    )


def _content(line: str) -> str:
    return letters(_ROW_NUMBER.sub("", line))


def _has_comment(line: str, width: int, tiles: TileTable) -> bool:
    """Tells a comment from a # that was meant as a wall, which must be reported."""
    content = _content(line) if "#" in line else ""
    return bool(set(content) - {*tiles, "#"}) or (content.startswith("#") and len(content) != width)


def _is_heading(line: str, width: int, tiles: TileTable) -> bool:
    """Tells a title or column names from a first row with a typo, which must not be dropped."""
    names, content = letters(line), _content(line)
    strangers = content.translate(dict.fromkeys(map(ord, tiles)))
    is_alphabet = len(names) > 1 and string.ascii_uppercase.startswith(names)
    if names.isdigit() or (is_alphabet and strangers):
        return True
    is_wordy = len(strangers) > 1 and 3 * len(strangers) > len(content)
    return is_wordy and (len(content) != width or len(set(strangers)) > 2)
