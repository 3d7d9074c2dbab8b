"""Lays the lab's curve out. Places are in hundredths of the chart, from its top left corner."""

import math
from typing import Any

from gym_frozenq.interactive.progress import CurvePoint
from gym_frozenq.rendering.numerals import figure

_SHORTEST_AXIS = 10


def chart(curves: dict[str, list[CurvePoint]], current: str, *, is_success: bool) -> dict[str, Any]:
    """Returns each algorithm's line, and for the `current` one its ceiling and its edits."""
    longest = max((points[-1].done for points in curves.values() if points), default=0)
    right = _round_up(max(longest, _SHORTEST_AXIS))
    low, high = (0.0, 1.0) if is_success else _range_of(curves)

    def place(done: int, score: float) -> list[float]:
        height = (min(max(score, low), high) - low) / (high - low) if score == score else 0.0
        return [round(100 * done / right, 2), round(100 * (1 - height), 1)]

    points = curves[current]
    ceiling = [place(each.done, each.ceiling) for each in points if each.ceiling is not None]
    heights = (high, (low + high) / 2, low)
    return {
        "lines": [
            {
                "label": label,
                "is_current": label == current,
                "points": [place(each.done, each.score) for each in curve],
            }
            for label, curve in curves.items()
        ],
        "ceiling": ceiling and [[0, ceiling[0][1]], *ceiling, [100, ceiling[-1][1]]],
        "edits": [place(each.done, low)[0] for each in points if each.follows_edit],
        "x_ticks": ["0", str(right)],
        "y_ticks": [f"{each:.0%}" if is_success else figure(each) for each in heights],
    }


def _round_up(count: int) -> int:
    """Returns a round end for the axis, so that it does not move in every frame.

    >>> [_round_up(each) for each in (10, 11, 250, 6001)]
    [10, 20, 300, 8000]
    """
    power = 10 ** (len(str(count)) - 1)
    return int(next(each * power for each in (1, 2, 3, 4, 6, 8, 10) if each * power >= count))


def _range_of(curves: dict[str, list[CurvePoint]]) -> tuple[float, float]:
    scores = (x for points in curves.values() for each in points for x in each[1:3])
    finite = [each for each in scores if each is not None and math.isfinite(each)] or [0.0]
    low, high = min(finite), max(finite)
    return (low, high) if low < high else (low - 1, high)
