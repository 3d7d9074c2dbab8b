"""Reads a table of numbers from text, as NumPy, pandas and spreadsheets write it."""

import csv
import re

import numpy as np

from gym_frozenq.formats.files import reason_of
from gym_frozenq.formats.tables.labels import named_action
from gym_frozenq.formats.tables.shape import Shape, Sheet
from gym_frozenq.lake.dynamics import Floats
from gym_frozenq.locales import N_, _, words

NumberedRow = tuple[int, list[str]]  # the line's number, and its cells

NUMBER_PATTERN = re.compile(r"[-+]?(\d[\d.,]*(e[-+]?\d+)?|[.,]\d+|inf(inity)?|nan)", re.IGNORECASE)
_GROUPED = {mark: re.compile(rf"[-+]?[1-9]\d{{0,2}}(\{mark}\d{{3}})+") for mark in ".,"}
_DECORATION = re.compile(r"[\[\]\xa0]")
_SAMPLE_LINES = 40
_EVERYDAY_WORDS = {
    "q",
    "=",
    "frozenlake",
    *words(N_("the of for on by with after my q-table table final episodes lake")),
}


def without_remarks(text: str, shape: Shape) -> str:
    """Drops the lines around a printed array, such as a name and a score, unless they label it."""
    start, end = text.find("[["), text.rfind("]]") + 2
    if not 0 <= start < end or "[" in text[:start] + text[end:]:
        return text
    first, last = text.rfind("\n", 0, start) + 1, (text + "\n").find("\n", end)
    above = text[:first].strip().rpartition("\n")[2].split()
    is_header = len(above) == len(shape.actions) or any(
        named_action(word, shape.actions) is not None and not word.isdecimal() for word in above
    )
    return text[0 if is_header else first : last]


def without_array_syntax(text: str) -> str:
    """Takes away what Python writes around the numbers when it prints an array or a tensor."""
    if "[" not in text:
        return text.replace("\u2212", "-").replace("\xa0", " ")
    if re.search(r"(^|[\s,])\.\.\.[\s,]", text):
        raise ValueError(_("it was printed with ... in place of some rows; save it with np.save"))
    text = re.sub(r"(?s)^[^\[]*?(\w+\s*=\s*)?[\w.]*(array|tensor)\((?=\[)", "", text)
    text = re.sub(r"\](,\s*(dtype|shape|device|grad_fn|requires_grad)=[^\]]*)?\)\s*$", "]", text)
    text = re.sub(r"np\.\w+\(([^)]*)\)", r"\1", text)  # np.float64(0.5), in a list
    if re.match(r"\s*(\w+\s*=\s*)?\[\s*\[", text):  # one line for each row, however it was wrapped
        text = re.sub(r"\]\s*,?\s*\[", "]\n[", " ".join(text[text.index("[") :].split()))
    return text


def parse_sheet(text: str, shape: Shape) -> Sheet:
    """Finds the numbers, and the header above them if there is one.

    >>> parse_sheet("My table\\nleft;up\\n0,5;1", Shape(1, ("left", "up"))).values.tolist()
    [[0.5, 1.0]]
    """  # noqa: D301
    lines = _DECORATION.sub(" ", text).replace("\u2212", "-").splitlines()
    separator = max(";\t|, ", key=lambda each: _fit(lines[:_SAMPLE_LINES], each))
    rows = _without_empty_edges(split_rows(lines, separator))
    first = next((n for n, (__, cells) in enumerate(rows) if _is_data(cells)), None)
    if first is None:
        raise ValueError(
            _(
                "it holds no rows of numbers, and not one action for each of {count} "
                "states; give a Q-table, or a policy or values as one list or in the shape "
                "of the map",
                count=shape.n_states,
            )
        )
    if _counts_columns(rows[first][1], rows[-1][1]):
        first += 1
    above = [cells for __, cells in rows[:first]]
    rows = [row for row in rows[first:] if not _is_comment(row[1])]
    if not rows:
        raise ValueError(_("it holds a header and no rows of numbers"))
    width = max(len(cells) for __, cells in rows[:_SAMPLE_LINES])
    for line, cells in rows:
        if len(cells) != width or "" in cells:
            place = cells.index("") if "" in cells else min(len(cells), width)
            fault = _("one cell too many") if place == width else _("an empty cell")
            raise ValueError(
                _(
                    "line {line} has {fault} in column {column}; each row needs {width} cells, "
                    "and a number for every action",
                    line=line,
                    fault=fault,
                    column=place + 1,
                    width=width,
                )
            )
    header = _header(above, width, shape)
    # Columns of words, such as row labels or the best action's name, are no values.
    is_text = [
        not any(NUMBER_PATTERN.fullmatch(c[n]) for __, c in rows[:_SAMPLE_LINES])
        for n in range(width)
    ]
    kept = [column for column in range(width) if not is_text[column]]
    return Sheet(
        to_numbers(rows, kept, separator),
        header and [header[column] for column in kept],
        np.array([cells[0] for __, cells in rows]) if is_text[0] else None,
    )


def split_rows(lines: list[str], separator: str) -> list[NumberedRow]:
    """Returns the cells of each line that is not empty."""
    try:
        split = (
            (line.split() for line in lines)
            if separator == " "
            else csv.reader(lines, delimiter=separator, skipinitialspace=True)
        )
        rows = [(n, [cell.strip(" \t'") for cell in cells]) for n, cells in enumerate(split, 1)]
    except csv.Error as error:
        raise ValueError(
            _(
                "it cannot be read as CSV ({reason}); look for a stray quote",
                reason=reason_of(error),
            )
        ) from error
    return [row for row in rows if any(row[1])]


def _fit(lines: list[str], separator: str) -> tuple[int, int]:
    """Scores a separator by the lines that it turns into numbers, then by the cells it spoils."""
    data = [cells for _, cells in split_rows(lines, separator) if _is_data(cells)]
    return len(data), -sum(
        bool(c) and not NUMBER_PATTERN.fullmatch(c) for cells in data for c in cells
    )


def _is_comment(cells: list[str]) -> bool:
    return cells[0].startswith("#") and not re.match(r"#(N/[AD]|\S+[!?])$", cells[0])  # not #DIV/0!


def _is_data(cells: list[str]) -> bool:
    numbers = sum(bool(NUMBER_PATTERN.fullmatch(cell)) for cell in cells)
    return numbers > 1 and 2 * numbers > sum(map(bool, cells)) and not _is_comment(cells)


def _without_empty_edges(rows: list[NumberedRow]) -> list[NumberedRow]:
    """Drops the empty columns that a spreadsheet leaves to the left and right of the numbers."""
    data = [cells for _, cells in rows[:_SAMPLE_LINES] if _is_data(cells)]
    used = [column for cells in data for column, cell in enumerate(cells) if cell]
    start, end = min(used, default=0), max(used, default=0) + 1
    return [
        (line, cells if any(cells[:start]) or any(cells[end:]) else cells[start:end])
        for line, cells in rows
    ]


def _counts_columns(cells: list[str], last_row: list[str]) -> bool:
    """Tells a header of numbers, such as pandas' `0,1,2,3`, from a row of values."""
    has_corner = not NUMBER_PATTERN.fullmatch(cells[0]) and NUMBER_PATTERN.fullmatch(last_row[0])
    if has_corner or not cells[0]:
        return all(re.fullmatch(r"\d+(\.0+)?", cell) for cell in cells[1:])
    return cells == [str(number) for number in range(max(len(cells), 3))]


def _header(above: list[list[str]], width: int, shape: Shape) -> list[str] | None:
    """Picks the column names: the last line that names actions, or else the line just above."""
    for cells in reversed(above):
        parts = re.split(r"[\s,;|]+", " ".join(cells).strip("# "))
        named = sum(named_action(word, shape.actions) is not None for word in parts)
        if named >= min(3, len(shape.actions)):
            # np.savetxt's header starts with # and need not use the numbers' separator.
            names = parts if len(cells) < width - 1 or cells[0] == "#" else cells
            break
    else:
        names = above[-1] if above else []
        if names and _is_comment(names):
            # A comment with a word for each column is their labels, unless it reads as a sentence.
            names = re.split(r"[\s,;|]+", " ".join(names).strip("# "))
            names = [] if _EVERYDAY_WORDS & {name.lower() for name in names} else names
            names = names if len(names) in (width, len(shape.actions)) else []
        if len(names) < width - 1 or any(names[width:]) or not any(names[1:width]):
            return None
    if len(names) < width - 1 or any(names[width:]):
        count = sum(map(bool, names))
        raise ValueError(
            _(
                "the header has {count} names but the rows have {width} cells",
                count=count,
                width=width,
            )
        )
    return [""] * (width - len(names)) + names[:width]


def to_numbers(rows: list[NumberedRow], columns: list[int], separator: str) -> Floats:
    """Converts some columns, whose decimal mark may be a point or a comma."""
    cells = [row[column].strip().replace("\u2212", "-") for __, row in rows for column in columns]
    decimal = _decimal_mark(cells, separator)
    grouping = "," if decimal == "." else "."
    values = []
    for position, cell in enumerate(cells):
        plain = cell
        if grouping in cell:
            is_grouped = _GROUPED[grouping].fullmatch(cell.partition(decimal)[0])
            plain = cell.replace(grouping, "" if is_grouped else "?")
        try:
            values.append(float(plain.replace(decimal, ".")))
        except ValueError:
            row, column = divmod(position, len(columns))
            raise ValueError(
                _(
                    "line {line}, column {column} holds {cell!r}, which is not a number; write "
                    "it like 0{decimal}25",
                    line=rows[row][0],
                    column=columns[column] + 1,
                    cell=cell,
                    decimal=decimal,
                )
            ) from None
    return np.array(values).reshape(len(rows), len(columns))


def _decimal_mark(cells: list[str], separator: str) -> str:
    doubtful = None
    for cell in cells:
        mark = max(".,", key=cell.rfind)
        if mark in cell and not _GROUPED[mark].fullmatch(cell):
            return mark
        if mark in cell and (mark == "," or separator == ";"):
            doubtful = cell
    if doubtful:
        raise ValueError(
            _(
                "{doubtful!r} could be a decimal or a number of thousands; save the "
                "numbers with another count of decimals and no thousands separator",
                doubtful=doubtful,
            )
        )
    return "."
