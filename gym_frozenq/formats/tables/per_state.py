"""Reads one entry for each state, a value or an action, laid out as a list or as the map."""

import re
import reprlib
from collections.abc import Sequence

import numpy as np

from gym_frozenq.formats.tables.labels import kind_named, named_action, row_order
from gym_frozenq.formats.tables.numbers_in_text import (
    NUMBER_PATTERN,
    NumberedRow,
    split_rows,
    to_numbers,
)
from gym_frozenq.formats.tables.shape import Contents, Shape
from gym_frozenq.lake.actions import action_words
from gym_frozenq.lake.tiles import TILES
from gym_frozenq.locales import N_, _, words

_BLANKS = {"", "-", ".", "·", "*", "_", "x", "none", "nan", *words(N_("hole goal"))}
_MOST_CELLS_EACH = 64  # characters for one state; a longer text is a whole table
_LINES_ABOVE = 40


def from_entries(entries: Sequence[object], shape: Shape) -> Contents:
    """Reads actions by name, letter, arrow or number. A mark such as H or G stands for none."""
    numbers = {entry: _number(entry, shape) for entry in set(map(_as_text, entries))}
    for state, entry in enumerate(map(_as_text, entries)):
        if numbers[entry] is None:
            raise ValueError(
                _(
                    "state {state} holds {entry}, which is not an action of this env; use "
                    "{words}, their first letters, or their numbers",
                    state=state,
                    entry=reprlib.repr(entry),
                    words=", ".join(action_words(shape.actions)),
                )
            )
    has_names = any(named_action(entry, shape.actions) is not None for entry in numbers)
    read = np.array([numbers[_as_text(entry)] for entry in entries], float)
    return Contents(read, holds="policy" if has_names else None)


def _as_text(entry: object) -> str:
    return (entry.decode(errors="replace") if isinstance(entry, bytes) else str(entry)).strip()


def _number(entry: str, shape: Shape) -> float | None:
    is_tie = len(entry) > 1 and not entry.strip("←↓→↑")  # of equals, a policy takes the first
    action = named_action(entry[0] if is_tie else entry, shape.actions)
    if action is not None:
        return action
    if _is_blank(entry):
        return np.nan
    return float(entry) if re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?", entry) else None


def per_state_in_text(text: str, shape: Shape) -> Contents | None:
    """Finds a list or a grid with an entry for each state, or returns None if there is none."""
    if len(text) > _MOST_CELLS_EACH * shape.n_states + 10_000:
        return None
    if text.count("[") == 1:  # NumPy and Python wrap one long list over several lines
        text = text[text.index("[") :].replace("\n", " ")
    lines = text.replace("[", " ").replace("]", " ").splitlines()
    if sum(map(bool, lines)) >= shape.n_states > _LINES_ABOVE and _is_whole_table(lines):
        return None
    for separator in (";", "\t", "|", ",", " ", ""):
        if separator.strip(" ") not in text:
            continue
        rows = _rows(lines, separator)
        for height, width in {(1, shape.n_states), (shape.n_states, 1), shape.grid or (0, 0)}:
            found = height and _block(rows, height, width, shape)
            if found:
                return _read(*found, separator, shape)
    return None


def _is_whole_table(lines: list[str]) -> bool:
    """Spares a large table from being split once for each separator."""
    return len(re.findall(r"\d+(?:[.,]\d+)?(?:e[-+]?\d+)?", lines[len(lines) // 2])) > 2


def _rows(lines: list[str], separator: str) -> list[NumberedRow]:
    if separator:
        rows = split_rows([line.strip(" ").removesuffix(",") for line in lines], separator)
    else:  # letters or arrows with nothing between them
        packed = [(n, line.strip(" ,'\"").replace("\ufe0f", "")) for n, line in enumerate(lines, 1)]
        rows = [(n, list(line)) for n, line in packed if line and not re.search(r"[\d\s]", line)]
    rows = [row for row in rows if not row[1][0].startswith("#")]
    used = [column for _, cells in rows[-_LINES_ABOVE:] for column, x in enumerate(cells) if x]
    return [(n, cells[min(used) : max(used) + 1]) for n, cells in rows]


def _block(
    rows: list[NumberedRow], height: int, width: int, shape: Shape
) -> tuple[list[NumberedRow], str | None] | None:
    """Returns the last rows if they are `height` × `width` entries, and what a header says."""
    above, block = rows[:-height], rows[-height:]
    lengths = {len(cells) for _, cells in block}
    if len(block) < height or len(lengths) > 1 or lengths.pop() not in (width, width + 1):
        return None
    header = above[-1][1] if above else []
    counts = [cell for cell in header if NUMBER_PATTERN.fullmatch(cell)]
    has_header = counts in ([str(n + first) for n in range(width)] for first in (0, 1))
    if any(_is_entries(cells, shape) for _, cells in above[: len(above) - has_header]):
        return None
    if len(block[0][1]) > width:
        try:
            labels = np.array([cells[0] for _, cells in block])
            if not all(re.fullmatch(r"\D*\d+(\.0+)?", label) for label in labels):
                return None
            block = [(block[n][0], block[n][1][1:]) for n in row_order(labels)]
        except ValueError:
            return None
    entries = [cell for _, cells in block for cell in cells]
    # A whole row of a table, split by the wrong separator, can look like one long number.
    if not _is_entries(entries, shape) or any(x.count(".") + x.count(",") > 1 for x in entries):
        return None
    return block, kind_named(header[-1]) if header else None


def _is_entries(cells: list[str], shape: Shape) -> bool:
    filled = [cell for cell in cells if cell]
    known = {
        cell
        for cell in set(filled)
        if NUMBER_PATTERN.fullmatch(cell) or (" " not in cell and _number(cell, shape) is not None)
    }
    return 2 * sum(cell in known for cell in filled) > len(filled)


def _read(block: list[NumberedRow], holds: str | None, separator: str, shape: Shape) -> Contents:
    cells = [cell for _, row in block for cell in row]
    if any(re.search(r"\d[.,]\d", cell) for cell in cells):
        block = [(n, ["nan" if _is_blank(x) else x for x in row]) for n, row in block]
        numbers = to_numbers(block, list(range(len(block[0][1]))), separator)
        return Contents(numbers.ravel(), None, holds)
    read = from_entries(cells, shape)
    return read._replace(holds=read.holds or holds)


def _is_blank(cell: str) -> bool:
    """Whether a cell is empty, or holds a mark such as H for a state with no entry."""
    return cell.lower() in _BLANKS or cell.upper() in TILES
