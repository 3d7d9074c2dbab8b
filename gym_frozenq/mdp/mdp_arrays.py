"""Reads an MDP that is given as the arrays `T` and `R`."""

import reprlib
from typing import Any

import numpy as np

from gym_frozenq.lake.graph import Indices
from gym_frozenq.lake.transitions import Floats, Mask
from gym_frozenq.locales import _
from gym_frozenq.mdp.mdp_tables import MdpTable, check_mdp_size


def read_arrays(transitions: Any, rewards: Any) -> MdpTable:
    """Reads pymdptoolbox's form. A reward of −∞ marks an action that its state does not have."""
    chances = _as_array(transitions, "T")
    shape = _shape_of(chances)
    if len(shape) != 3 or shape[1] != shape[2]:
        is_by_state = len(shape) == 3 and shape[0] == shape[2]
        hint = _("; if it is states × actions × states, pass np.transpose(T, (1, 0, 2))")
        if len(shape) == 3 and shape[0] == shape[1]:
            hint = _("; if it is states × states × actions, pass np.transpose(T, (2, 0, 1))")
        elif not is_by_state:
            hint = ""
        raise ValueError(
            _(
                "T has the shape {shape}, and must be actions × states × states{hint}",
                shape=shape,
                hint=hint,
            )
        )
    n_actions, n_states, __ = shape
    paid, parts = _as_array(rewards, "R"), []
    if (given := _shape_of(paid)) not in ((n_states, n_actions), (n_states,), shape):
        raise ValueError(
            _(
                "R has the shape {given}, and must be states × actions, {needed}{hint}",
                given=given,
                needed=(n_states, n_actions),
                hint=_("; pass np.transpose(R)") * (given == (n_actions, n_states)),
            )
        )
    count = 0
    for action, matrix in enumerate(chances):
        is_own = paid[:, action] != -np.inf if len(given) == 2 else np.ones(n_states, bool)
        state, next_state = matrix.nonzero()
        _refuse_rows_of_zeros(is_own & (np.bincount(state, minlength=n_states) == 0), action)
        state, next_state = state[is_own[state]], next_state[is_own[state]]
        check_mdp_size(count := count + len(state))
        if len(given) == 3:
            reward = _entries(paid[action], state, next_state)
        else:
            reward = paid[state, action] if len(given) == 2 else paid[state]
        prob = _entries(matrix, state, next_state)
        parts.append(np.broadcast_arrays(state, action, prob, next_state, reward, np.nan))
    rows = np.concatenate(parts, axis=1).T
    return MdpTable(rows, range(n_states), range(n_actions), "T[{action}][{state}]")


def _refuse_rows_of_zeros(is_empty: Mask, action: int) -> None:
    if is_empty.any():
        raise ValueError(
            _(
                "the chances in T[{action}][{state}] are all 0, and must add up to 1; for a "
                "terminal state set T[{action}][{state}][{state}] = 1, and for an action that "
                "the state lacks set R[{state}][{action}] = -np.inf, with R as states × actions",
                action=action,
                state=is_empty.argmax(),
            )
        )


def _as_array(given: Any, name: str) -> Any:
    """Returns an array or, so that a large MDP stays small, a list of SciPy's sparse matrices."""
    try:
        if hasattr(given, "toarray"):
            return given.toarray()
        if len(given) and all(hasattr(each, "tocsr") for each in given):
            (__,) = {each.shape for each in given}
            return [each.tocsr() for each in given]
        holds_arrays = isinstance(given, np.ndarray) and given.dtype == object
        return np.asarray(list(given) if holds_arrays else given, float)
    except (TypeError, ValueError, KeyError):
        raise ValueError(
            _(
                "{name} must be an array of numbers with rows of equal length, not {value}",
                name=name,
                value=reprlib.repr(given),
            )
        ) from None


def _shape_of(array: Any) -> tuple[int, ...]:
    return (len(array), *array[0].shape) if isinstance(array, list) else tuple(array.shape)


def _entries(matrix: Any, rows: Indices, columns: Indices) -> Floats:
    return np.asarray(matrix[rows, columns] if len(rows) else (), float).ravel()
