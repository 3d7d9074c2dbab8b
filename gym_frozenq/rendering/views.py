"""The views: each turns the tables into numbers and arrows for the cells."""

from collections.abc import Callable
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gym_frozenq.rendering.colours import Scale, fit_scale
from gym_frozenq.rendering.scene import Knowledge

Values = NDArray[Any]
_BITS = np.array([1, 2, 4, 8], np.uint8)


def _across(combine: np.ufunc, table: Values) -> Values:
    """Reduces states × actions to states × 1; by columns, which NumPy does much faster."""
    combined: Values = reduce(combine, table.T)
    return combined[:, None]


def _highest(table: Values) -> Values:
    return _across(np.maximum, table)


def _largest_in_size(table: Values) -> Values:
    highest, lowest = _highest(table), _across(np.minimum, table)
    return np.where(highest >= -lowest, highest, lowest)


class View(NamedTuple):
    """One way to look at the tables.

    Attributes:
        symbol: Its name on the legend.
        titles: What it shows, by language.
        values: Its number for each state and action.
        merge: Makes one number of a cell's four, where there is no room or no call for four.
        blank: What stands in for an untried action when merging.
        per_action: Whether it draws four triangles when there is room.
        has_numbers: Whether it writes its numbers when there is room.
    """

    symbol: str
    titles: dict[str, str]
    values: Callable[[Knowledge], Any] = lambda known: known.q
    merge: Callable[[Values], Values] = _highest
    blank: float = -np.inf
    per_action: bool = True
    has_numbers: bool = True


VIEWS = {
    "q": View("Q", {"en": "What each action is worth", "es": "Lo que vale cada acción"}),
    "value": View(
        "V",
        {"en": "What each cell is worth", "es": "Lo que vale cada casilla"},
        per_action=False,
    ),
    "policy": View(
        "V",
        {"en": "The best action in each cell", "es": "La mejor acción en cada casilla"},
        per_action=False,
        has_numbers=False,
    ),
    "visits": View(
        "N",
        {"en": "How often each action was tried", "es": "Veces que se probó cada acción"},
        lambda known: known.visits,
        lambda table: _across(np.add, table),
        blank=0,
    ),
    "error": View(
        "Q − Q*",
        {"en": "How far Q is from the exact answer", "es": "Distancia de Q a la solución exacta"},
        lambda known: known.q - np.asarray(known.optimal),
        _largest_in_size,
        blank=0,
    ),
}


class Marks(NamedTuple):
    """What to draw on the cells. `values` and `untried` have four columns or one."""

    values: Values
    untried: NDArray[np.bool_]
    best: NDArray[np.uint8]  # one bit for each action that gets an arrow
    scale: Scale
    has_numbers: bool


def best_actions(known: Knowledge) -> NDArray[np.uint8]:
    """Returns a bit for each best action: none if all four tie, or if one of them is untried."""
    is_best = known.q == _highest(known.q)
    bits: NDArray[np.uint8] = is_best.view(np.uint8) @ _BITS
    if known.untried is not None:
        bits[(bits & (known.untried.view(np.uint8) @ _BITS)) > 0] = 0
    bits[bits == 15] = 0
    return bits


def mark(
    known: Knowledge, name: str, walkable: NDArray[np.bool_], *, triangles: bool, numbers: bool
) -> Marks:
    """Applies a view, given whether a cell has room for triangles and for numbers."""
    view = VIEWS[name]
    values = view.values(known)
    counts = values.dtype.kind == "i"
    untried = values == 0 if counts else known.untried
    untried = np.zeros(values.shape, bool) if untried is None else untried
    if not (triangles and view.per_action):
        values = view.merge(np.where(untried, view.blank, values))
        untried = _across(np.logical_and, untried)
    shown = np.where(untried | ~walkable[:, None], 0, values)
    # A cliff's −100 would leave no shades for the differences that decide the policy.
    reach = 1.5 * float(abs(_highest(shown)).max()) if view.merge is _highest else 0
    scale = fit_scale(shown, may_log=counts or not numbers, floor=-reach if reach > 0 else -np.inf)
    return Marks(shown, untried, best_actions(known), scale, numbers and view.has_numbers)
