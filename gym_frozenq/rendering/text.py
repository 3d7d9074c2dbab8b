"""The lake and the overlay as text, for `ansi` mode and the terminal."""

import sys

from gym_frozenq.formats.streams import printable
from gym_frozenq.lake.actions import LAKE_ACTIONS, action_symbol
from gym_frozenq.lake.tiles import Grid
from gym_frozenq.rendering import phrases
from gym_frozenq.rendering.numerals import figure, format_on_scale
from gym_frozenq.rendering.scene import Chart, Q, Scene
from gym_frozenq.rendering.views import MAP, ONE_NUMBER, SMALLEST_WITH_ARROWS, mark

_WIDEST_WITH_NUMBERS = 16


def _highlighted(text: str) -> str:
    return f"\x1b[41m{text}\x1b[0m"


def lake_text(desc: Grid, state: int, last_action: int | None) -> str:
    """Returns stock FrozenLake's text, to the letter."""
    rows = [row.tobytes().decode() for row in desc]
    row, col = divmod(int(state), desc.shape[1])
    rows[row] = rows[row][:col] + _highlighted(rows[row][col]) + rows[row][col + 1 :]
    heading = "" if last_action is None else f"  ({LAKE_ACTIONS[last_action].title()})"
    return "\n".join([heading, *rows, ""])


def grid_text(scene: Scene) -> str:
    """Returns the map with each cell's best actions and, if there is room, one number."""
    cells, walkable = list(scene.desc.tobytes().decode()), scene.walkable()
    n_cols, count = scene.desc.shape[1], len(scene.scenery.numbered)
    cells = ["·"] * count if count else cells
    if scene.overlay and scene.overlay.tables and scene.overlay.view != MAP:
        size = ONE_NUMBER if n_cols <= _WIDEST_WITH_NUMBERS else SMALLEST_WITH_ARROWS
        marks = mark(scene.overlay, walkable, size, triangles=False)
        symbols = [action_symbol(action, scene.actions) for action in scene.actions]
        between = "," * any(symbol.isdecimal() for symbol in symbols)
        rows = [row.tobytes() for row in marks.best]
        by_row = {
            row: between.join(x for x, is_best in zip(symbols, row, strict=True) if is_best) or "·"
            for row in set(rows)
        }
        arrows = [by_row[row] for row in rows]
        if marks.has_numbers:
            pairs = zip(marks.values[:, 0].tolist(), marks.untried[:, 0], strict=True)
            reach = max(-marks.extent[0], marks.extent[1], marks.expected[1]) or 1
            numbers = ["" if untried else format_on_scale(value, reach) for value, untried in pairs]
            arrows = [f"{arrow} {number:>5}" for arrow, number in zip(arrows, numbers, strict=True)]
        cells = [new if x else old for old, new, x in zip(cells, arrows, walkable, strict=False)]
    if scene.scenery.chart:
        return _chart_text(scene.scenery.chart, cells, n_cols, scene.cell)
    if count:
        cells = [f" s{state}: {cell}" for state, cell in enumerate(cells)]
    width = max(map(len, cells))
    cells = [cell.rjust(width) for cell in cells]
    if scene.cell is not None:
        cells[scene.cell] = _highlighted(cells[scene.cell])
    cells = [cell + ("|" if n in scene.scenery.fences else " ") for n, cell in enumerate(cells)]
    return "\n".join("".join(cells[n : n + n_cols])[:-1] for n in range(0, len(cells), n_cols))


def _chart_text(chart: Chart, cells: list[str], n_cols: int, walker: int | None) -> str:
    """Returns a chart's panels, one below the other, with their axes."""
    width, margin = max(map(len, [*cells, *chart.column_labels])), max(map(len, chart.row_labels))
    cells = [cell.rjust(width) for cell in cells]
    if walker is not None:
        cells[walker] = _highlighted(cells[walker])
    panels, header = [], [each.rjust(width) for each in chart.column_labels]
    for title, top, left in chart.panels:
        lines = [f"{title}  (↓ {chart.row_name}, → {chart.column_name})".lstrip()]
        lines.append(" ".join([" " * margin, *header]))
        for row, label in enumerate(chart.row_labels, top):
            first = row * n_cols + left
            lines.append(" ".join([label.rjust(margin), *cells[first : first + len(header)]]))
        panels.append("\n".join(lines))
    return "\n\n".join(panels)


def overlay_text(scene: Scene, state: int) -> str:
    """Returns what the overlay's picture of a state says, as text that `print` can write."""
    overlay = scene.overlay
    assert overlay is not None
    lines = [
        "    ".join(phrases.heading(overlay, scene.physics)).rstrip(),
        grid_text(scene),
        phrases.caption(overlay, scene),
        phrases.explanation(overlay, scene.actions),
    ]
    tables = overlay.tables
    if tables and tables.kind == Q and overlay.view == "q" and scene.cell is not None:
        symbols = [action_symbol(action, scene.actions) for action in scene.actions]
        values = zip(symbols, tables.q[scene.cell].tolist(), strict=True)
        lines.insert(2, f"Q({state}):" + "".join(f"  {a} {figure(v)}" for a, v in values))
    return printable("\n".join(line for line in lines if line) + "\n", sys.stdout)
