"""Reads names and labels: which entry is the table, and which column or row is which."""

import re
import reprlib
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gym_frozenq.checks import TABLE_NAMES
from gym_frozenq.lake.actions import Actions, action_words, actions_by_word
from gym_frozenq.locales import N_, _, words

_STATE_NAMES = {"", "s", "index", "obs", "unnamed: 0", *words(N_("state states"))}
_OTHER_ARROWS = str.maketrans("<>^⬅⬇➡⬆⇦⇩⇨⇧◀▼▶▲", "←→↑" + "←↓→↑" * 3, "\ufe0f")
_NUMBERED = re.compile(r"(?:[^\W\d]|[\s(\[:#,=])*(\d+)(?:\.0+)?[)\]]?")  # 2, 2.0, a2, Q(s, 2)
_NAMES_OF = {
    "policy": {"pi", "π", *words(N_("policy action actions best_action"))},
    "values": {"v", "v(s)", *words(N_("value values state_values value_function"))},
}


def table_name(has: Callable[[str], bool]) -> str | None:
    """Returns the name of the Q-table in an agent or a file, given which names it `has`."""
    return next(filter(has, TABLE_NAMES), None)


def kind_named(label: object) -> str | None:
    """Returns "policy" or "values", if a column's name or a key says which it holds."""
    return next((kind for kind, names in _NAMES_OF.items() if str(label).lower() in names), None)


@lru_cache(maxsize=16)
def _vocabulary(actions: Actions) -> tuple[dict[str, int], dict[str, int]]:
    """Returns the actions by their words, and by the letters that may stand for them alone."""
    initials = [action[0] for action in actions]
    letters = {
        letter: number
        for number, letter in enumerate(initials)
        if letter.isalpha() and initials.count(letter) == 1
    }
    by_word = actions_by_word(actions)
    return by_word, letters | ({"v": by_word["↓"]} if "↓" in by_word else {})


def named_action(label: object, actions: Actions) -> int | None:
    """Returns the action that a label such as "Left", "Q(abajo)", "2: →" or "U" names, if any.

    >>> named_action("Q_left", ("up", "right", "down", "left"))
    3
    """
    by_word, letters = _vocabulary(actions)
    text = str(label).strip().casefold().translate(_OTHER_ARROWS)
    text = re.sub(r"(pick|drop)[ _-](up|off)", r"\1\2", text)
    named = {by_word[word] for word in re.findall(r"[a-z]+|[←↓→↑]", text) if word in by_word}
    return named.pop() if len(named) == 1 else letters.get(text)


def action_columns(labels: Sequence[str], width: int, actions: Actions) -> list[int] | None:
    """Returns the column of each action, or None if the table is not of a width to tell."""
    count, listed = len(actions), ", ".join(action_words(actions))
    named = [named_action(label, actions) for label in labels]
    # A lone letter may be something else, such as s for the state or v for its value.
    spelt = [each if len(label) > 1 else None for each, label in zip(named, labels, strict=True)]
    for choice in (named, spelt, [None, *named[1:]]):
        if sorted(each for each in choice if each is not None) == list(range(count)):
            return [choice.index(action) for action in range(count)]
    if any(each is not None for each in spelt):
        raise ValueError(
            _(
                "the columns are {labels}; name each of {listed} once, in English or Spanish",
                labels=reprlib.repr(labels),
                listed=listed,
            )
        )
    if width not in (count, count + 1):
        return None
    columns, names = list(range(width - count, width)), labels[-count:]
    if not any(names):
        return columns
    if names[0].casefold() in _STATE_NAMES and count > 1:
        raise ValueError(
            _("column 1 numbers the states, which leaves {count} actions", count=count - 1)
        )
    numbers = [int(found[1]) if (found := _NUMBERED.fullmatch(name)) else -1 for name in names]
    for first in (0, 1):
        if sorted(numbers) == list(range(first, first + count)):
            return [columns[numbers.index(first + action)] for action in range(count)]
    by_name = "" if actions[0].isdecimal() else _("name them {listed}, or ", listed=listed)
    raise ValueError(
        _(
            "the columns {labels} do not say which action each is; {by_name}number them from 0",
            labels=reprlib.repr(labels),
            by_name=by_name,
        )
    )


def state_column(labels: Sequence[str], values: NDArray[Any], actions: list[int]) -> int | None:
    """Returns the column that numbers the states, if there is one."""
    spare = [column for column in range(values.shape[1]) if column not in actions]
    named = [column for column in spare if labels and labels[column].casefold() in _STATE_NAMES]
    if named:
        return named[-1]
    if spare[:1] == [0]:
        return 0
    counts_up = len(values) > 4 and np.array_equal(values[:, 0], np.arange(len(values)))
    if counts_up and not any(labels[:1]):
        raise ValueError(
            _("column 1 numbers the states, which leaves {count} actions", count=len(actions) - 1)
        )
    return None


def row_order(states: NDArray[Any]) -> NDArray[np.intp]:
    """Returns the row of each state, given the rows' labels."""
    if states.dtype.kind not in "iuf":  # labels such as "s3" or "Estado 3"
        found = [re.findall(r"\d+(?:\.\d+)?", str(label)) for label in states]
        if {len(numbers) for numbers in found} == {2}:  # (row, column)
            rows, columns = np.array(found, dtype=float).T
            return np.lexsort((columns, rows))
        if any(len(numbers) != 1 for numbers in found):
            return np.arange(len(states))
        states = np.array(found, dtype=float)[:, 0]
    order = np.argsort(states)
    if states.min() not in (0, 1) or not (np.diff(states[order]) == 1).all():
        raise ValueError(
            _(
                "the rows are labelled {labels}; number the {count} states once each, from "
                "0 or from 1, or drop that extra column",
                labels=reprlib.repr(states.tolist()),
                count=len(states),
            )
        )
    return order
