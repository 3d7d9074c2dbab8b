"""Lays the lab's curve out. Places are in hundredths of the chart, from its top left corner."""

import math
from typing import Any, NamedTuple

from gym_frozenq.lab.learning_curve import CurvePoint
from gym_frozenq.rendering.numerals import figure

_SHORTEST_AXIS = 10


class Line(NamedTuple):
    """One algorithm's curve. It `is_old` if the lake has changed since its last point."""

    label: str
    points: list[CurvePoint]
    is_current: bool
    is_old: bool


def chart(lines: list[Line], *, is_success: bool) -> dict[str, Any]:
    """Returns the lines, the ceiling of the lake as it is now, and the current line's edits.

    The part of a line that was measured on an earlier lake is `old`. It may lie above the ceiling.
    """
    longest = max(line.points[-1].done for line in lines)
    right = _round_up(max(longest, _SHORTEST_AXIS))
    low, high = (0.0, 1.0) if is_success else _range_of(lines)

    def place(done: int, score: float) -> list[float]:
        height = (min(max(score, low), high) - low) / (high - low) if score == score else 0.0
        return [round(100 * done / right, 2), round(100 * (1 - height), 1)]

    points = next(line.points for line in lines if line.is_current)
    ceiling = points[-1].ceiling

    def drawn(line: Line) -> dict[str, Any]:
        places = [place(each.done, each.score) for each in line.points]
        first = len(places) if line.is_old else _first_on_this_lake(line.points, ceiling)
        parts = {"old": places[:first], "points": places[first:]}
        return {"label": line.label, "is_current": line.is_current, **parts}

    heights = (high, (low + high) / 2, low)
    return {
        "lines": list(map(drawn, lines)),
        "ceiling": [] if ceiling is None else [place(0, ceiling), place(right, ceiling)],
        "edits": [place(each.done, low)[0] for each in points if each.follows_edit],
        "x_ticks": ["0", str(right)],
        "y_ticks": [f"{each:.0%}" if is_success else figure(each) for each in heights],
    }


def _first_on_this_lake(points: list[CurvePoint], ceiling: float | None) -> int:
    edits = (n for n, each in enumerate(points) if each.follows_edit)
    # A cell can change the env too, as by writing into `P`, and then only the ceiling tells.
    others = (n + 1 for n, each in enumerate(points) if each.ceiling != ceiling)
    return max([0, *edits, *others])


def _round_up(count: int) -> int:
    """Returns a round end for the axis, so that it does not move in every frame.

    >>> [_round_up(each) for each in (10, 11, 250, 6001)]
    [10, 20, 300, 8000]
    """
    power = 10 ** (len(str(count)) - 1)
    return int(next(each * power for each in (1, 2, 3, 4, 6, 8, 10) if each * power >= count))


def _range_of(lines: list[Line]) -> tuple[float, float]:
    scores = (x for line in lines for each in line.points for x in each[1:3])
    finite = [each for each in scores if each is not None and math.isfinite(each)] or [0.0]
    low, high = min(finite), max(finite)
    return (low, high) if low < high else (low - 1, high)
