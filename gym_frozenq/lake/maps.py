"""Maps, from any of the forms in which people hold them."""

import re
import reprlib
from collections.abc import Iterable, Mapping, Set
from typing import Any

import numpy as np

from gym_frozenq.lake.tiles import TILES, Grid, TileTable
from gym_frozenq.locales import _, gettext

MAX_CELLS = 2048 * 2048

STOCK_MAPS = {
    "4x4": "SFFF FHFH FFFH HFFG",
    "8x8": "SFFFFFFF FFFFFFFF FFFHFFFF FFFFFHFF FFFHFFFF FHHFFFHF FHFFHFHF FFFHFFFG",
}

_PUNCTUATION = " \t\r\n\xa0\ufeff,;|\"'[]()"
_WITHOUT_PUNCTUATION = str.maketrans("", "", _PUNCTUATION)
_WORD = re.compile(f"[^{re.escape(_PUNCTUATION)}]+")
_TWO_ROWS = re.compile(r"""[A-Za-z]{2}[\s,;|"']+[A-Za-z]{2}""")
_EMPTY_CELL = re.compile(r"""\w["']? *([,;\t])["' ]*\1[\s,;"']*\w""")


def check_size(rows: int, cols: int) -> None:
    """Refuses a map with more than `MAX_CELLS` cells."""
    if rows * cols > MAX_CELLS:
        raise ValueError(
            _(
                "the map is over the limit of {limit:,} cells, because it has {rows:,} "
                "rows of {columns:,}; use a smaller one",
                limit=MAX_CELLS,
                rows=rows,
                columns=cols,
            )
        )


def letters(line: str) -> str:
    """Returns a line in capitals, without spaces, separators, quotes and brackets."""
    return line.translate(_WITHOUT_PUNCTUATION).upper()


def without_desc_syntax(text: str) -> str:
    """Takes away what Python writes around the letters when it prints a `desc`.

    >>> letters(without_desc_syntax("array([[b'S', b'G']], dtype='|S1')"))
    'SG'
    """
    if "[" not in text:
        return text
    return re.sub(r"""\b(np\.|numpy\.)?array\(|dtype=\S*|\bb(?=['"][A-Za-z]+['"])""", "", text)


def check_one_map(lines: Iterable[str], tiles: TileTable) -> None:
    """Refuses blocks of rows, set apart by empty lines, of which several are whole maps."""
    blocks = "".join(letters(line) or " " for line in lines).split()
    starts = [letter for letter, tile in tiles.items() if tile.starts]
    goals = [letter for letter, tile in tiles.items() if tile.wins]
    whole = [
        block
        for block in blocks
        if any(map(block.__contains__, starts)) and any(map(block.__contains__, goals))
    ]
    if len(whole) > 1:
        raise ValueError(
            _(
                "it holds {count} maps, each with a start and a goal; keep one or, if they "
                "are one map, take out the lines between its rows",
                count=len(whole),
            )
        )


def parse_map(desc: Any, tiles: TileTable = TILES) -> Grid:
    """Checks a map and returns it as an array of letters.

    >>> map_rows(parse_map("sf hg"))
    ['SF', 'HG']

    Raises:
        ValueError: For a ragged row, an unknown letter, no start or no goal.
    """
    rows: list[str] = []
    for line in _lines(desc, tiles):
        if row := letters(line):
            rows.append(row)
            check_size(len(rows), len(rows[0]))
            if len(row) < len(line) and (gap := _EMPTY_CELL.search(line)):
                column = len(letters(line[: gap.end()]))
                raise ValueError(
                    _(
                        "row {row}, column {column} of the map is empty; write F for ice",
                        row=len(rows),
                        column=column,
                    )
                )
    if not rows:
        raise ValueError(_("the map is empty; give rows of letters, such as ['SF', 'HG']"))
    widths = [len(row) for row in rows]
    width = max(dict.fromkeys(widths[:9]), key=widths.count)  # the odd row may be the first
    not_a_tile = re.compile(f"[^{''.join(tiles)}]")
    for row_number, row in enumerate(rows, start=1):
        if unknown := not_a_tile.search(row):
            known = ", ".join(f"{letter} ({gettext(tiles[letter].name)})" for letter in tiles)
            raise ValueError(
                _(
                    "row {row}, column {column} of the map has the unknown letter {letter!r}; "
                    "use {known}",
                    row=row_number,
                    column=unknown.end(),
                    letter=unknown.group(),
                    known=known,
                )
            )
        if len(row) != width:
            raise ValueError(
                _(
                    "row {row} of the map has {count} tiles but row {other_row} has {width}; "
                    "make every row the same length",
                    row=row_number,
                    count=len(row),
                    other_row=widths.index(width) + 1,
                    width=width,
                )
            )
    text = "".join(rows)
    for trait, usual in (("starts", "S"), ("wins", "G")):
        wanted = [letter for letter, tile in tiles.items() if getattr(tile, trait)]
        if not wanted:
            raise ValueError(
                _(
                    "tiles leaves the lake with no {tile}; give your tile another letter than "
                    "{letter}",
                    tile=gettext(TILES[usual].name),
                    letter=usual,
                )
            )
        if not any(letter in text for letter in wanted):
            raise ValueError(
                _(
                    "the map has no {tile}; put the letter {letter} on one of its {rows} x "
                    "{columns} tiles",
                    tile=gettext(TILES[usual].name),
                    letter=wanted[0],
                    rows=len(rows),
                    columns=width,
                )
            )
    return np.frombuffer(text.encode(), dtype="S1").reshape(len(rows), width).copy()


def map_rows(desc: Grid) -> list[str]:
    """Returns a map as one string a row."""
    return [row.tobytes().decode() for row in desc]


def _lines(desc: Any, tiles: TileTable) -> Iterable[str]:
    if hasattr(desc, "__array__"):
        desc = np.asarray(desc)
        if desc.ndim == 2:
            check_size(*desc.shape)
        desc = desc.tolist()
    if isinstance(desc, str | bytes):
        lines = re.sub(r"\]\s*,?\s*\[", "\n", without_desc_syntax(_text(desc))).strip().splitlines()
        check_size(len(lines), 1)
        check_one_map(lines, tiles)
        if len(lines) > 1 and any(map(_TWO_ROWS.search, lines)):
            if _text(desc).count("[") != 1:
                raise ValueError(
                    _(
                        "a line holds several rows, as two maps side by side do; write one map, "
                        "with one row on each line"
                    )
                )
            return _WORD.findall(" ".join(lines))  # one list of rows, wrapped over several lines
        if len(lines) == 1 and len(lines[0]) <= 2 * MAX_CELLS:
            parts = _WORD.findall(lines[0])
            return parts if len(max(parts, key=len, default="")) > 1 else lines
        return lines
    if not isinstance(desc, Iterable) or isinstance(desc, Mapping | Set):
        raise ValueError(_("desc must be rows of letters, not {value}", value=reprlib.repr(desc)))
    return map(_row_text, desc)


def _row_text(row: Any) -> str:
    if not _is_list(row):
        return _text(row)
    if len(row) > 1 and (_is_list(row[0]) or len(letters(_text(row[0]))) > 1):
        raise ValueError(_("this is a list of several maps; give one map, as a list of its rows"))
    return ",".join(map(_text, row))


def _is_list(row: object) -> bool:
    return isinstance(row, list | tuple | np.ndarray)


def _text(part: object) -> str:
    return part.decode(errors="replace") if isinstance(part, bytes) else str(part)
