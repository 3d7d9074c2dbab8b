"""A user's MDP as one table with a row for each transition, and how that is read from `P`."""

import numbers
import reprlib
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from gym_frozenq import checks
from gym_frozenq.lake.graph import ranges
from gym_frozenq.lake.transitions import Floats, Mask, Transitions
from gym_frozenq.locales import _

MAX_TRANSITIONS = 20_000_000
# The columns of a table
_STATE, _ACTION, _PROB, _NEXT_STATE, _REWARD, _DONE = range(6)
_TOLERANCE = 1e-6


class MdpTable(NamedTuple):
    """An MDP as it was given: each state has rows for its own actions only.

    Attributes:
        rows: Transitions × the six columns. "terminated" is NaN where it was not given.
        states, actions: What the user calls each one.
        place: A format string that names a state's action as the user would index it.
    """

    rows: Floats
    states: Sequence[Hashable]
    actions: Sequence[Hashable]
    place: str = "P[{state!r}][{action!r}]"

    def checked_rows(self) -> Floats:
        """Returns the rows that can happen, in order, with "terminated" filled in."""
        n_states, n_actions = len(self.states), len(self.actions)
        check_mdp_size(max(len(self.rows), n_states * n_actions))
        if not len(self.rows):
            raise ValueError(_("this MDP has no transitions; give at least one state an action"))
        state, action, prob, __, reward, __ = self.rows.T
        indexes = self.rows[:, [_STATE, _ACTION, _NEXT_STATE]]
        if not ((indexes >= 0) & (indexes < (n_states, n_actions, n_states))).all():
            raise ValueError(_("its table names a state or an action that it does not have"))
        pair = (state * n_actions + action).astype(np.intp)
        for row in np.flatnonzero(~(prob >= 0) | ~np.isfinite(reward))[:1]:
            place = self._name(pair[row])
            checks.fraction(_("each chance in {place}", place=place), float(prob[row]))
            checks.number(_("the reward of {place}", place=place), float(reward[row]))
        sums = np.bincount(pair, prob)[pair]
        if (is_off := abs(sums - 1) > _TOLERANCE).any():
            raise ValueError(
                _(
                    "the chances in {place} add up to {total:.8g}; make them add up to 1",
                    place=self._name(pair[is_off.argmax()]),
                    total=sums[is_off.argmax()],
                )
            )
        kept = np.flatnonzero(prob > 0)
        rows: Floats = self.rows[kept[np.argsort(pair[kept], kind="stable")]]
        _fill_in_endings(rows, n_states)
        return rows

    def _name(self, pair: int) -> str:
        state, action = divmod(pair, len(self.actions))
        return self.place.format(state=self.states[state], action=self.actions[action])


def check_mdp_size(count: int) -> None:
    """Refuses an MDP with so many transitions, or states × actions, if that is too many."""
    if count > MAX_TRANSITIONS:
        raise ValueError(
            _(
                "this MDP is over the limit of {limit:,} transitions, or states × actions",
                limit=MAX_TRANSITIONS,
            )
        )


def _fill_in_endings(rows: Floats, n_states: int) -> None:
    """A state with no actions is terminal. By default, so is an absorbing one that pays 0."""
    state, next_state = rows[:, [_STATE, _NEXT_STATE]].T.astype(np.intp)
    has_actions = np.bincount(state, minlength=n_states) > 0
    can_change = np.bincount(state, (state != next_state) | (rows[:, _REWARD] != 0), n_states) > 0
    done = np.where(np.isnan(rows[:, _DONE]), ~can_change[next_state], rows[:, _DONE] != 0)
    rows[:, _DONE] = done | ~has_actions[next_state]


def transitions_of(rows: Floats, n_states: int, n_actions: int) -> tuple[Transitions, Mask]:
    """Gives every state every action, and returns which of those are its own.

    Any other action does what the first one does. A state with none stays put, as a hole does.
    """
    state, action, next_state = rows[:, [_STATE, _ACTION, _NEXT_STATE]].T.astype(np.intp)
    counts = np.bincount(state * n_actions + action, minlength=n_states * n_actions)
    firsts, is_own = counts.cumsum() - counts, counts.reshape(n_states, n_actions) > 0
    terminal = np.flatnonzero(~is_own.any(axis=1))
    counts[terminal * n_actions] = 1
    firsts[terminal * n_actions] = len(rows) + np.arange(len(terminal))
    pairs = np.arange(counts.size).reshape(is_own.shape)
    source = np.where(is_own, pairs, pairs[:, :1] + is_own.argmax(axis=1, keepdims=True)).ravel()
    check_mdp_size(int(counts[source].sum()))
    entries, ones = ranges(firsts[source], counts[source]), np.ones(len(terminal))
    is_own[terminal] = True
    return Transitions(
        n_states,
        n_actions,
        pairs.ravel().repeat(counts[source]),
        np.r_[rows[:, _PROB], ones][entries],
        np.r_[next_state, terminal][entries],
        np.r_[rows[:, _REWARD], 0 * ones][entries],
        np.r_[rows[:, _DONE], ones][entries] != 0,
    ), is_own


def read_p(table: Any, shape: Any = None) -> MdpTable:
    """Reads `P[state][action]`, in dicts or in lists. Keys that are names are numbered in order.

    With a `shape`, states that are pairs of integers are the cells of that grid.
    """
    by_state = {state: _items(row, f"P[{state!r}]") for state, row in _items(table, "P").items()}
    is_grid = shape is not None and all(map(_is_cell, by_state))
    states = _numbered(_cells(by_state, read_shape(shape)) if is_grid else by_state)
    actions = _numbered(action for row in by_state.values() for action in row)
    rows = []
    for state, row in by_state.items():
        for action, outcomes in row.items():
            place = f"P[{state!r}][{action!r}]"
            for outcome in _items(outcomes, place).values():
                prob, next_state, reward, done = _outcome(outcome, place)
                if next_state not in by_state:
                    raise ValueError(
                        _(
                            "{place} leads to {state!r}, which is not a state of P; if that "
                            "is a terminal state, add P[{state!r}] = {{}}",
                            place=place,
                            state=next_state,
                        )
                    )
                rows.append(
                    (states[state], actions[action], prob, states[next_state], reward, done)
                )
    return MdpTable(np.array(rows, float).reshape(-1, 6), list(states), list(actions))


def _items(given: Any, place: str) -> Mapping[Any, Any]:
    if isinstance(given, Mapping):
        return given
    if given is None or isinstance(given, list | tuple | np.ndarray):
        return dict(enumerate(() if given is None else given))
    raise ValueError(
        _(
            "{place} is {value}, but P[state][action] must be a list of (chance, next state, "
            "reward, terminated); for arrays, call make_mdp(T, R)",
            place=place,
            value=reprlib.repr(given),
        )
    )


def _numbered(keys: Iterable[Hashable]) -> dict[Hashable, int]:
    """Integers from 0 up keep their numbers, gaps included. Other numbers count from the lowest."""
    names: list[Any] = list(dict.fromkeys(keys))
    if all(isinstance(each, numbers.Integral) and int(each) >= 0 for each in names):
        check_mdp_size(int(max(names, default=0)))
        names = list(range(max(names, default=-1) + 1))
    elif all(isinstance(each, numbers.Real) for each in names):
        names.sort()
    return {name: number for number, name in enumerate(names)}


def name_of_key(key: object) -> str:
    """Writes a key of `P`, in the same way whether its numbers are Python's or NumPy's."""
    return f"({', '.join(map(name_of_key, key))})" if isinstance(key, tuple) else str(key)


def _is_cell(state: object) -> bool:
    return isinstance(state, tuple) and [isinstance(x, numbers.Integral) for x in state] == [1, 1]


def _cells(states: Iterable[Any], shape: tuple[int, int]) -> Iterable[Hashable]:
    for row, column in states:
        if not (0 <= row < shape[0] and 0 <= column < shape[1]):
            raise ValueError(
                _(
                    "the state ({row}, {column}) is outside a grid of the shape {shape}; write "
                    "each state as (row, column), counted from 0, or leave shape out",
                    row=row,
                    column=column,
                    shape=shape,
                )
            )
    check_mdp_size(shape[0] * shape[1])
    return np.ndindex(shape)


def read_shape(shape: Any, n_states: int | None = None) -> tuple[int, int]:
    """Reads `shape=`, which must have a cell for each state if their number is given."""
    if np.shape(shape) != (2,):
        raise ValueError(_("shape must be (rows, columns), not {shape}", shape=reprlib.repr(shape)))
    rows, columns = (checks.integer("shape", each, 1) for each in shape)
    if n_states not in (None, rows * columns):
        raise ValueError(
            _(
                "shape must be (rows, columns), with a cell for each of the {count} states, "
                "not {shape}",
                count=n_states,
                shape=(rows, columns),
            )
        )
    return rows, columns


def _outcome(given: Any, place: str) -> tuple[float, Hashable, float, float]:
    try:
        prob, next_state, reward, *done = given
        hash(next_state)
        if done in ([], [False], [True]):
            return float(prob), next_state, float(reward), float(done[0]) if done else np.nan
    except (TypeError, ValueError):
        pass
    raise ValueError(
        _(
            "{place} holds {value}, but P[state][action] must be a list of (chance, next "
            "state, reward, terminated); for arrays, call make_mdp(T, R)",
            place=place,
            value=reprlib.repr(given),
        )
    )


def read_start(start: Any, states: Sequence[Hashable]) -> Floats:
    """Reads `start=`: a state, a dict of states and their chances, or a chance for each state."""
    probs = np.zeros(len(states))
    is_name = isinstance(start, tuple) and any(isinstance(each, tuple) for each in states)
    if isinstance(start, list | tuple | np.ndarray) and not is_name:
        start = dict(zip(states, start, strict=True)) if len(start) == len(states) else {}
    elif not isinstance(start, Mapping | Hashable):
        start = {}
    number_of = {state: number for number, state in enumerate(states)}
    for state, prob in (start if isinstance(start, Mapping) else {start: 1}).items():
        if state not in number_of:
            raise ValueError(_("start has {state!r}, which is not a state", state=state))
        probs[number_of[state]] = checks.fraction(f"start[{state!r}]", prob)
    if abs(probs.sum() - 1) > _TOLERANCE:
        raise ValueError(
            _(
                "start must be one state, or chances that add up to 1: a dict such as "
                "{{0: 0.5, 3: 0.5}}, or a list with one for each of the {count} states",
                count=len(states),
            )
        )
    return probs
