"""Finds the settings and seeds of a study in format 1, which has them only in `sweep.csv`.

That table may be out of order, if the sweep was stopped or a user has sorted it in a spreadsheet.
So a row is paired with a run's file by its figures, and not by its place.
"""

import csv
import io
import logging
import re
from contextlib import suppress
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path
from typing import Any

from gym_frozenq.analysis.evaluation_result import FIGURES
from gym_frozenq.formats.files import MEGABYTE, read_text
from gym_frozenq.locales import N_, _, words
from gym_frozenq.training.sweep.results import Run

_HEADER = re.compile(r"""^.*\bseed\b[" ]*([,;\t|]).*\bsteps\b""", re.MULTILINE | re.IGNORECASE)
_RESULTS = ("seed", "episodes", "steps", *FIGURES, "error")
_log = logging.getLogger("gym_frozenq")


def named_by_table(results: dict[int, Run], table: Path) -> tuple[list[Run], int]:
    """Returns the runs that have both a row and a file or an error, and how many have either."""
    if not table.is_file():
        raise ValueError(
            _(
                "a study from version 0.2.0 has its settings only in this file, which is "
                "missing; put it back"
            )
        )
    rows, figures = _read(table), {number: run.row() for number, run in results.items()}
    unpaired: dict[int, list[int]] = {}
    for number, stored in figures.items():
        unpaired.setdefault(stored["steps"], []).append(number)
    runs, is_in_order, has_ties = [], len(rows) >= len(results), False
    for place, (settings, row) in enumerate(rows):
        if row["steps"] is None:
            runs.append((place, Run(settings, settings, row["seed"], error=str(row["error"]))))
        elif numbers := unpaired.get(row["steps"]):
            gaps = [_gap(row, figures[number]) for number in numbers]
            number = numbers.pop(gaps.index(min(gaps)))
            run = replace(results[number], params=settings, settings=settings, seed=row["seed"])
            runs.append((number, run))
            is_in_order &= number == place
            has_ties |= gaps.count(min(gaps)) > 1
    if has_ties and not is_in_order:
        _log.warning(
            _(
                "{path} is not in the order of its runs, and some runs have equal figures. "
                "The curves and tables of those runs may be swapped",
                path=table,
            )
        )
    runs.sort(key=lambda pair: pair[0])
    return [run for __, run in runs], len(rows) + sum(map(len, unpaired.values()))


def _gap(row: dict[str, Any], stored: dict[str, Any]) -> float:
    """Returns how far apart two rows' figures are. A spreadsheet may have rounded them."""
    pairs = [(row.get(name), stored[name]) for name in FIGURES]
    known = [(x, y) for x, y in pairs if isinstance(x, int | float) and y is not None]
    return float(sum(abs(x - y) for x, y in known if x != y))


def _read(table: Path) -> list[tuple[dict[str, Any], dict[str, Any]]]:
    """Returns each row's settings, which are the columns before the seed, and its results."""
    text = read_text(table, 100 * MEGABYTE)
    if not text:  # the sweep was stopped before any run had ended
        return []
    header = _HEADER.search(text)
    lines = csv.reader(
        io.StringIO(text[header.start() :] if header else ""),
        delimiter=header[1] if header else ",",
        skipinitialspace=True,
    )
    names = [name.strip() for name in next(lines, [])]
    lowered = [name.lower() for name in names]
    if not {"seed", "steps"} <= set(lowered):
        raise ValueError(
            _(
                "no row names the column seed and, to its right, steps; put the columns "
                "back as they were"
            )
        )
    before_seed = names[: lowered.index("seed")]
    rows, steps_of = [], dict[str, int | None]()
    for cells in lines:
        row = {
            name: _count(cell) if name in ("seed", "steps") else _value(cell)
            for name, cell in zip_longest(lowered, cells, fillvalue="")
        }
        if row["seed"] is None or not (row["steps"] or row.get("error")):
            continue  # a user's own row, such as a total
        named = zip(before_seed, map(_value, cells), strict=False)
        settings = {name: x for name, x in named if name and name.lower() not in _RESULTS}
        if steps_of.setdefault(repr((settings, row["seed"])), row["steps"]) != row["steps"]:
            raise ValueError(
                _(
                    "two different runs have seed {seed} and the same settings; keep each "
                    "setting's column to the left of seed",
                    seed=row["seed"],
                )
            )
        rows.append((settings, row))
    return rows


def _count(cell: str) -> int | None:
    """Reads a whole number, which pandas may have saved as 2112.0 and a spreadsheet as 2,112."""
    digits = re.sub(r"[.,]00?$|[.,'\s]", "", cell.strip())
    return int(digits) if digits.isdecimal() else None


def _value(cell: str) -> Any:
    """Undoes `csv_cell`, also after a spreadsheet has saved the cell in its own language."""
    cell = cell.strip()
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", cell):  # a thousand or one? It stays as it is written
        return cell
    for kind in (int, float):
        with suppress(ValueError):
            return kind(cell.replace(",", "."))
    if cell.lower() in words(N_("true")) | words(N_("false")):
        return cell.lower() in words(N_("true"))
    return cell.removeprefix("'") or None
