"""The views: each turns the tables into numbers and arrows for the cells."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gym_frozenq.locales import N_, current_language, translations
from gym_frozenq.rendering.scene import ACTIONS, CHANCES, VALUES, CellTables, Overlay

CellValues = NDArray[Any]
VALUE, COUNT, ERROR, CHANCE = "worth", "count", "error", "chance"  # what a number can measure
CHOICE = "choice"  # a number that only stands for an action's colour
MAP = "map"  # the view that needs no table

# The least cell size, in pixels, at which each kind of detail is still readable
FOUR_NUMBERS, ONE_NUMBER, TRIANGLES, SMALLEST_WITH_ARROWS = 56, 36, 20, 10

_ROUNDING = 1e-9  # values that differ by less than this share of their size are equal


def _across(combine: np.ufunc, table: CellValues) -> CellValues:
    """Reduces states × actions to states × 1; a long table by columns, which is faster."""
    is_small = len(table) <= 64
    combined: CellValues = combine.reduce(table, axis=1) if is_small else reduce(combine, table.T)
    return combined[:, None]


def _highest(table: CellValues) -> CellValues:
    return _across(np.maximum, table)


def _largest_in_size(table: CellValues) -> CellValues:
    highest, lowest = _highest(table), _across(np.minimum, table)
    return np.where(highest >= -lowest, highest, lowest)


class View(NamedTuple):
    """One way to look at the tables.

    Attributes:
        symbol: Its name on the legend. A view without one has no colours.
        titles: What it shows, by language.
        values: Its number for each state and action.
        merge: Turns a cell's numbers into one, for a cell that is not drawn with triangles.
        blank: The number that an untried action counts as in `merge`.
        per_action: Whether it draws four triangles when there is room.
        has_numbers: Whether it writes its numbers when there is room.
        measure: What its numbers measure. Views with one measure share a colour scale.
    """

    symbol: str
    titles: dict[str, str]
    values: Callable[[CellTables], Any] = lambda tables: tables.q
    merge: Callable[[CellValues], CellValues] = _highest
    blank: float = -np.inf
    per_action: bool = True
    has_numbers: bool = True
    measure: str = ""

    def title(self) -> str:
        """Returns its title in the current language or, if it has none there, its first one."""
        return self.titles.get(current_language()) or next(iter(self.titles.values()))


def _error(learnt: CellValues, exact: CellValues) -> CellValues:
    with np.errstate(invalid="ignore", over="ignore"):
        difference = learnt - exact
        difference[abs(difference) <= _ROUNDING * abs(exact)] = 0.0
    return np.asarray(difference)


def _loss(tables: CellTables) -> CellValues:
    """Returns Q*(s, π(s)) − V*(s): what one step of the policy loses."""
    exact = np.asarray(tables.optimal)
    taken = tables.q if tables.chosen is None else np.eye(tables.q.shape[1])[tables.chosen]
    return _error((taken * exact).sum(axis=1, keepdims=True), _highest(exact))


VIEWS = {
    "q": View("Q", translations(N_("What each action is worth")), measure=VALUE),
    "value": View(
        "V", translations(N_("What each cell is worth")), per_action=False, measure=VALUE
    ),
    "policy": View(
        "V",
        translations(N_("The best action in each cell")),
        per_action=False,
        has_numbers=False,
        measure=VALUE,
    ),
    "visits": View(
        "N",
        translations(N_("How often each action was tried")),
        lambda tables: tables.visits,
        lambda table: _across(np.add, table),
        blank=0,
        measure=COUNT,
    ),
    "error": View(
        "Q − Q*",
        translations(N_("How far Q is from the exact answer")),
        lambda tables: _error(tables.q, np.asarray(tables.optimal)),
        _largest_in_size,
        blank=0,
        measure=ERROR,
    ),
    MAP: View("", translations(N_("The map alone"))),
}

# What is not Q is drawn and labelled as what it is, whichever view was asked for.
_V = View(
    "V",
    translations(N_("Values V; arrows look one step ahead")),
    lambda tables: np.c_[tables.v],
    per_action=False,
    measure=VALUE,
)
_V_ERROR = View(
    "V − V*",
    translations(N_("How far V is from the exact answer")),
    lambda tables: _error(np.c_[tables.v], _highest(np.asarray(tables.optimal))),
    _largest_in_size,
    per_action=False,
    measure=ERROR,
)
_CHANCES = View("π", translations(N_("A policy: the chance of each action")), measure=CHANCE)
_LOSS = _V_ERROR._replace(
    symbol="Q* − V*", titles=translations(N_("What the policy's action gives up")), values=_loss
)
_BY_ACTION = VIEWS["policy"]._replace(symbol="π", measure=CHOICE)
_SUBSTITUTES = {
    VALUES: {"q": _V, "policy": _V._replace(has_numbers=False), "error": _V_ERROR},
    ACTIONS: {
        "q": View(
            "",
            translations(N_("A policy: the action in each cell")),
            per_action=False,
            has_numbers=False,
        ),
        "error": _LOSS,
    },
    CHANCES: {"q": _CHANCES, "error": _LOSS},
}


def view_of(tables: CellTables | None, name: str) -> View:
    """Returns the view of that name or, where there are no Q-values, the nearest one to it."""
    substitutes = _SUBSTITUTES.get(tables.kind) if tables and name not in ("visits", MAP) else None
    return substitutes.get(name, substitutes["q"]) if substitutes else VIEWS[name]


@dataclass(frozen=True, eq=False)
class Marks:
    """What to draw on the cells. It shares no memory with the tables that it was made from.

    Attributes:
        values: A column for each action, or one for the cell. Where nothing is shown, it is 0.
        untried: Which of those were never tried.
        best: The actions that get an arrow.
        may_log: Whether cells are too small for numbers, so that colours must tell all.
        expected: The lowest and the highest value that the env makes likely.
        fixed: The user's own ends for the colour scale.
        is_masked: Whether `untried` also has the actions that a state lacks.
    """

    view: View
    values: CellValues
    untried: NDArray[np.bool_]
    best: NDArray[np.bool_]
    has_numbers: bool = True
    may_log: bool = False
    expected: tuple[float, float] = (0.0, 0.0)
    fixed: tuple[float, float] | None = None
    is_masked: bool = False

    @property
    def measure(self) -> str:
        """The name of the colour scale that it is drawn with."""
        return self.view.measure or self.view.symbol

    @property
    def any_untried(self) -> bool:
        """Whether the legend has to explain grey."""
        return bool(self.untried.any())

    @cached_property
    def extent(self) -> tuple[float, float]:
        """The lowest and the highest finite value, or zero."""
        values = self.values
        least, most = float(values.min(initial=0)), float(values.max(initial=0))
        if math.isfinite(least) and math.isfinite(most):
            return least, most
        finite = values[np.isfinite(values)]
        return float(finite.min(initial=0)), float(finite.max(initial=0))


def is_best(table: CellValues) -> NDArray[np.bool_]:
    """Returns each row's highest entries. Those that differ only by rounding tie."""
    top = _highest(table)
    return np.asarray(table >= top * (1 - np.copysign(_ROUNDING, top)))


def best_actions(tables: CellTables) -> NDArray[np.bool_]:
    """Returns the actions that get an arrow: none if all tie, or if one of the best is untried."""
    own = tables.action_mask
    if tables.chosen is not None:
        return _among(own, np.equal(tables.chosen[:, None], np.arange(tables.q.shape[1])))
    best = is_best(tables.q)
    has_choice = best.shape[1] > 1 if own is None else _across(np.add, own * 1) > 1
    is_open = _across(np.logical_and, best) & has_choice
    if tables.untried is not None:
        is_open |= _across(np.logical_or, best & tables.untried)
    return _among(own, best > is_open)


def _among(own: NDArray[np.bool_] | None, best: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Keeps to each state's own actions. Any other does what the first of them does."""
    if own is None:
        return best
    is_first = own & (own.cumsum(axis=1) == 1)
    return np.asarray(best & own | is_first & _across(np.logical_or, best & ~own))


def mark(
    overlay: Overlay, walkable: NDArray[np.bool_], size: int, *, triangles: bool = True
) -> Marks:
    """Applies an overlay's view, for cells of `size` pixels."""
    tables = overlay.tables
    assert tables is not None
    view = view_of(tables, overlay.view)
    values = view.values(tables)
    untried = values == 0 if view.measure == COUNT else tables.untried
    untried = np.zeros(values.shape, bool) if untried is None else untried
    triangles = triangles and view.per_action
    if not (triangles and size >= TRIANGLES):
        values = view.merge(np.where(untried, view.blank, values))
        untried = _across(np.logical_and, untried)
    elif tables.action_mask is not None:
        untried = untried | ~tables.action_mask
    has_room = size >= (FOUR_NUMBERS if triangles else ONE_NUMBER)
    return Marks(
        view,
        np.where(untried | ~walkable[:, None], 0, values),
        untried & walkable[:, None],
        best_actions(tables) if size >= SMALLEST_WITH_ARROWS else np.zeros((len(values), 0), bool),
        has_numbers=has_room and view.has_numbers,
        may_log=not has_room,
        expected=tables.expected,
        fixed=overlay.scale,
        is_masked=tables.action_mask is not None and values.shape[1] > 1,
    )


def action_shades(count: int) -> CellValues:
    """Returns each action's place, from 0 to 1, on the ramp of colours."""
    return np.linspace(0.08, 0.95, count)


def coloured_by_action(marks: Marks, tables: CellTables, walkable: NDArray[np.bool_]) -> Marks:
    """Gives each cell its best action's colour, where a view shows a policy and nothing else."""
    if marks.view.has_numbers or tables.kind == VALUES:
        return marks
    best = best_actions(tables)
    shades = action_shades(best.shape[1])[best.argmax(axis=1), None]
    undecided = (walkable & ~best.any(axis=1))[:, None]
    return Marks(_BY_ACTION, shades, undecided, marks.best, has_numbers=False, fixed=(0.0, 1.0))
