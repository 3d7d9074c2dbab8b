"""Converts between the transition arrays and `P`, stock's nested dict."""

from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gym_frozenq.lake.dynamics import PADDING, LakeArrays
from gym_frozenq.lake.transitions import Transitions
from gym_frozenq.locales import _

Transition = tuple[float, int, float, bool]  # probability, next state, reward, terminated
PTable = dict[int, dict[int, list[Transition]]]


def to_p_table(dynamics: LakeArrays | Transitions) -> PTable:
    """Lists the transitions as `P[state][action]`. A lake's keep stock's entries of chance 0."""
    columns: list[NDArray[Any]] = [
        dynamics.prob,
        dynamics.next_state,
        dynamics.reward,
        dynamics.done,
    ]
    if isinstance(dynamics, LakeArrays):
        listed = dynamics.move != PADDING
        columns, counts = [column[listed] for column in columns], listed.sum(axis=2)
    else:
        counts = dynamics.counts.reshape(dynamics.n_states, dynamics.n_actions)
    flat = list(zip(*(column.tolist() for column in columns), strict=True))
    ends = np.cumsum(counts).tolist()
    entries = iter(flat[start:end] for start, end in zip([0, *ends], ends, strict=False))
    states, actions = map(range, counts.shape)
    return {state: {action: next(entries) for action in actions} for state in states}


def from_p_table(
    table: Any, n_states: int, n_actions: int, states: Sequence[int] | None = None
) -> Transitions:
    """Reads a `P`, which a user may have edited. Entries with a chance of 0 are left out.

    Args:
        table: The `P` to read.
        n_states: How many states the env has.
        n_actions: How many actions it has.
        states: The states to read, by default all.
    """
    states = range(n_states) if states is None else states
    try:
        rows = [table[state] for state in states]
        entries = [row[action] for row in rows for action in range(n_actions)]
        counts = np.fromiter(map(len, entries), np.intp, len(entries))
        flat = np.fromiter(chain.from_iterable(chain.from_iterable(entries)), float)
        prob, next_state, reward, done = flat.reshape(counts.sum(), 4).T
    except (LookupError, TypeError, ValueError) as error:
        raise ValueError(
            _(
                "P[state][action] must be a list of (probability, next state, reward, "
                "terminated) for every state and action ({error})",
                error=repr(error),
            )
        ) from error
    pair = np.repeat(np.arange(len(entries)), counts)
    sound = (prob >= 0) & (next_state >= 0) & (next_state < n_states) & np.isfinite(reward)
    faulty = ~(abs(np.bincount(pair, prob, len(entries)) - 1) < 1e-6)
    faulty[pair[~sound]] = True
    if faulty.any():
        first = int(faulty.argmax())
        raise ValueError(
            _(
                "P[{state}][{action}] is {entry}; its probabilities must sum to 1, its "
                "states must be from 0 to {last} and its rewards must be finite",
                state=states[first // n_actions],
                action=first % n_actions,
                entry=entries[first],
                last=n_states - 1,
            )
        )
    kept = prob > 0
    columns = (prob[kept], next_state[kept].astype(np.intp), reward[kept], done[kept] != 0)
    return Transitions(len(states), n_actions, pair[kept], *columns)
