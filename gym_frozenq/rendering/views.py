"""The views: each turns the tables into numbers and arrows for the cells."""

from collections.abc import Callable
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gym_frozenq.locales import translations
from gym_frozenq.rendering.colours import Scale, fit_scale
from gym_frozenq.rendering.scene import ACTIONS, CHANCES, VALUES, Knowledge

Values = NDArray[Any]
_ROUNDING = 1e-9  # values that differ by less than this share of their size are equal


def _across(combine: np.ufunc, table: Values) -> Values:
    """Reduces states × actions to states × 1; a long table by columns, which is faster."""
    is_small = len(table) <= 64
    combined: Values = combine.reduce(table, axis=1) if is_small else reduce(combine, table.T)
    return combined[:, None]


def _highest(table: Values) -> Values:
    return _across(np.maximum, table)


def _largest_in_size(table: Values) -> Values:
    highest, lowest = _highest(table), _across(np.minimum, table)
    return np.where(highest >= -lowest, highest, lowest)


class View(NamedTuple):
    """One way to look at the tables.

    Attributes:
        symbol: Its name on the legend. A view without one has no colours.
        titles: What it shows, by language.
        values: Its number for each state and action.
        merge: Makes one number of a cell's several, where there is no room or no call for more.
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


def _error(learnt: Values, exact: Values) -> Values:
    with np.errstate(invalid="ignore", over="ignore"):
        difference = learnt - exact
        difference[abs(difference) <= _ROUNDING * abs(exact)] = 0.0
    return np.asarray(difference)


def _loss(known: Knowledge) -> Values:
    """What following the policy for one step is worth, less what the best action is."""
    exact = np.asarray(known.optimal)
    taken = known.q if known.chosen is None else np.eye(known.q.shape[1])[known.chosen]
    return _error((taken * exact).sum(axis=1, keepdims=True), _highest(exact))


VIEWS = {
    "q": View("Q", translations("view.q")),
    "value": View("V", translations("view.value"), per_action=False),
    "policy": View("V", translations("view.policy"), per_action=False, has_numbers=False),
    "visits": View(
        "N",
        translations("view.visits"),
        lambda known: known.visits,
        lambda table: _across(np.add, table),
        blank=0,
    ),
    "error": View(
        "Q − Q*",
        translations("view.error"),
        lambda known: _error(known.q, np.asarray(known.optimal)),
        _largest_in_size,
        blank=0,
    ),
}

# What is not Q is drawn and labelled as what it is, whichever view was asked for.
_V = View("V", translations("view.values"), lambda known: np.c_[known.v], per_action=False)
_V_ERROR = View(
    "V − V*",
    translations("view.values_error"),
    lambda known: _error(np.c_[known.v], _highest(np.asarray(known.optimal))),
    _largest_in_size,
    per_action=False,
)
_CHANCES = View("π", translations("view.chances"))
_LOSS = _V_ERROR._replace(symbol="Q* − V*", titles=translations("view.policy_error"), values=_loss)
_STAND_INS = {
    VALUES: {"q": _V, "policy": _V._replace(has_numbers=False), "error": _V_ERROR},
    ACTIONS: {
        "q": View("", translations("view.actions"), per_action=False, has_numbers=False),
        "error": _LOSS,
    },
    CHANCES: {"q": _CHANCES, "error": _LOSS},
}


def view_of(known: Knowledge | None, name: str) -> View:
    """Returns the view of that name or, where there are no Q-values, the nearest one to it."""
    stand_ins = _STAND_INS.get(known.kind) if known and name != "visits" else None
    return stand_ins.get(name, stand_ins["q"]) if stand_ins else VIEWS[name]


class Marks(NamedTuple):
    """What to draw on the cells. `values` and `untried` have a column for each action, or one."""

    values: Values
    untried: NDArray[np.bool_]
    best: NDArray[np.bool_]  # the actions that get an arrow
    scale: Scale | None
    has_numbers: bool


def is_best(table: Values) -> NDArray[np.bool_]:
    """Returns each row's highest entries. Those that differ only by rounding tie."""
    top = _highest(table)
    return np.asarray(table >= top * (1 - np.copysign(_ROUNDING, top)))


def best_actions(known: Knowledge) -> NDArray[np.bool_]:
    """Returns the actions that get an arrow: none if all tie, or if one of the best is untried."""
    if known.chosen is not None:
        return np.equal(known.chosen[:, None], np.arange(known.q.shape[1]))
    best = is_best(known.q)
    is_open = _across(np.logical_and, best) & (best.shape[1] > 1)
    if known.untried is not None:
        is_open |= _across(np.logical_or, best & known.untried)
    return np.asarray(best > is_open)


def mark(
    known: Knowledge,
    view: View,
    walkable: NDArray[np.bool_],
    *,
    triangles: bool,
    numbers: bool,
    arrows: bool = True,
) -> Marks:
    """Applies a view, given whether a cell has room for triangles, numbers and arrows."""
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
    scale = Scale(0, 1) if view is _CHANCES else scale
    best = best_actions(known) if arrows else untried[:, :0]
    return Marks(shown, untried, best, scale if view.symbol else None, numbers and view.has_numbers)
