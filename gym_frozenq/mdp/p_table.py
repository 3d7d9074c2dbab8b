"""Converts between the transition arrays and `P`, stock's nested dict."""

from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np

from gym_frozenq.lake.actions import MOVES, NO_MOVE
from gym_frozenq.lake.dynamics import PADDING, Dynamics
from gym_frozenq.locales import message

Transition = tuple[float, int, float, bool]  # probability, next state, reward, terminated
PTable = dict[int, dict[int, list[Transition]]]


def to_p_table(dynamics: Dynamics) -> PTable:
    """Lists the transitions as `P[state][action]`."""
    listed = dynamics.move != PADDING
    flat = list(zip(*(column[listed].tolist() for column in dynamics[:4]), strict=True))
    ends = np.cumsum(listed.sum(axis=2)).tolist()
    entries = iter(flat[start:end] for start, end in zip([0, *ends], ends, strict=False))
    return {state: {action: next(entries) for action in MOVES} for state in range(len(listed))}


def from_p_table(
    table: Any, n_states: int, n_actions: int, states: Sequence[int] | None = None
) -> Dynamics:
    """Reads a `P`, which a user may have edited. It does not tell the moves.

    Args:
        table: The `P` to read.
        n_states: How many states the env has.
        n_actions: How many actions it has.
        states: The states to read, by default all.
    """
    states = range(n_states) if states is None else states
    try:
        entries = [table[state][action] for state in states for action in range(n_actions)]
        counts = np.array([len(entry) for entry in entries])
        flat = np.fromiter(chain.from_iterable(chain.from_iterable(entries)), float)
        flat = flat.reshape(counts.sum(), 4)
    except (LookupError, TypeError, ValueError) as error:
        raise ValueError(message("env.bad_p", repr(error))) from error
    listed = np.arange(counts.max()) < counts[:, None]
    padded = np.zeros((4, *listed.shape))
    padded[:, listed] = flat.T
    prob, next_state, reward, done = padded
    sound = (prob >= 0) & (next_state >= 0) & (next_state < n_states) & np.isfinite(reward)
    faulty = ~(sound.all(axis=1) & (abs(prob.sum(axis=1) - 1) < 1e-6))
    if faulty.any():
        first = int(faulty.argmax())
        raise ValueError(
            message(
                "env.bad_p_entry",
                states[first // n_actions],
                first % n_actions,
                entries[first],
                n_states - 1,
            )
        )
    move = np.where(listed, NO_MOVE, PADDING).astype(np.int8)
    columns = (prob, next_state.astype(np.int32), reward, done.astype(bool), move)
    return Dynamics._make(column.reshape(len(states), n_actions, -1) for column in columns)
