"""One thing that a script may be learning, and the rule that chooses among such things."""

import re
from contextlib import redirect_stdout
from typing import Any

import numpy as np

from gym_frozenq.adapters.tables import estimate_of, unwrap
from gym_frozenq.inspector.callers import Scope
from gym_frozenq.inspector.extract import (
    Numbers,
    is_a,
    is_agent,
    is_callable_module,
    numbers_of,
    rows_of,
    weights_of,
)
from gym_frozenq.inspector.search import Place, is_stack, place_named, walk_variables
from gym_frozenq.inspector.task import Task
from gym_frozenq.locales import N_, _
from gym_frozenq.locales import words as known_words
from gym_frozenq.mdp.estimate import VALUES, Estimate, Policy, Values

_POLICY_WORDS = {"pi", "pol", "actor", *known_words(N_("policy policies"))}
_VALUE_WORDS = {"q", "v", "u", "qtable", "qvalue", "qval", "val", *known_words(N_("value"))}
_COPY_WORDS = {"target", "old", "prev", "previous", "last", "best", "copy", "behavior", "critic"}
_TALLY_WORDS = {"count", "counter", "visit", "visited", "n", "c", "num", "sum", "total", "freq"}
_OTHER_WORDS = {
    *("e", "z", "trace", "eligibility", "r", "reward", "return", "score", "win", "success"),
    *("step", "length", "episode", "epsilon", "alpha", "loss", "error", "delta", "batch"),
    *("state", "obs", "observation", "mask", "grid", "map", "desc", "path", "trajectory", "model"),
}
_LARGEST_CHECKED_FOR_WIPES = 1 << 17  # bytes


def words_in(path: str) -> set[str]:
    """Returns the words of the last name in a path, in the singular.

    >>> sorted(words_in("agent.visitCounts_2[0]"))
    ['count', 'visit']
    """
    name = re.sub(r"\[[\d.]+\]", "", path).rpartition(".")[2]
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)
    return {x.lower().removesuffix("s") if len(x) > 3 else x.lower() for x in words}


def object_key(thing: Any) -> object:
    """Like `id`, but equal for two views of the same numbers."""
    if type(thing) is np.ndarray and thing.base is not None:
        return thing.__array_interface__["data"][0], thing.shape
    return id(thing)


class ScriptTable:
    """A Q-table, values, a policy, a network or an agent, followed from look to look.

    Attributes:
        thing: The script's own object.
        place: Where the script keeps it. None if the user passed it as `q`.
        numbers: A copy of what it held at the last look. For a network, a digest of its weights.
        is_code: Whether it has to be asked, as a network or an agent has.
        has_states: Whether its rows are the env's states, and not the script's own bins or keys.
        is_trace: Whether it is wiped after each episode.
        changes: At how many looks it had changed.
    """

    def __init__(self, thing: Any, place: Place | None, task: Task, numbers: Numbers) -> None:
        self.place, self._task, self._words = place, task, words_in(place.path if place else "q")
        self.is_code = is_agent(thing) or is_callable_module(thing)
        self.is_trace = False
        self.follow(thing)
        self.numbers = self._first = numbers.copy()
        self.changes, self._only_counts, self._blank = 0, True, b""
        if type(thing) is np.ndarray and thing.nbytes <= _LARGEST_CHECKED_FOR_WIPES:
            self._blank = thing.tobytes()

    def follow(self, thing: Any) -> None:
        """Takes another object for the same table, as after `Q = Q + change`."""
        self.thing, self.identity, shape = thing, object_key(thing), self._task.shape
        self._is_empty, self._at_end = _has_no_rows(thing), b""
        self._is_plain = type(thing) is np.ndarray and thing.shape == shape.table
        self.has_states = bool(shape.n_states) and (
            self.is_code or self._is_empty or numbers_of(thing, shape) is not None
        )

    def name(self) -> str:
        """Returns what to call it."""
        if self.place is None:
            return _("the q that you passed")
        path, function = self.place.path, self.place.scope.function
        return _("{name} in {function}()", name=path, function=function) if function else path

    def read(self) -> Numbers:
        """Returns what it holds now, which may be the script's own array."""
        if self._is_plain:
            return self.thing  # type: ignore[no-any-return]
        numbers = _read(self.thing, self._task)
        return self.numbers if numbers is None else numbers

    def read_q(self) -> Numbers | None:
        """Returns that, if it is rows × actions."""
        numbers = self.read()
        return numbers if numbers.ndim == 2 else None

    def look(self, episodes: int | None) -> None:
        """Notes whether the last `episodes` have changed it. With None, it only reads."""
        before, self.numbers = self.numbers, self.read().copy()
        if self._is_empty:
            self.follow(self.thing)  # a dict shows its kind only once it has entries
        if episodes is not None and _count_differences(before, self.numbers):
            self.changes += 1
            rise = np.nansum(self.numbers) - np.nansum(before)
            self._only_counts &= bool(rise >= episodes) and _are_whole(self.numbers)

    def is_copied_in(self, other: "ScriptTable") -> bool:
        """Whether another table holds most of what this one has learnt."""
        now = self.read()
        learnt = _count_differences(self._first, now)
        return learnt > 2 * _count_differences(now, other.numbers)

    def began_as(self, earlier: "ScriptTable") -> bool:
        """Whether it is an earlier table, and had not been wiped when we met it again."""
        is_same = self.identity == earlier.identity and not earlier.is_blank
        return is_same and not _count_differences(earlier.numbers, self._first)

    def note_end(self) -> None:
        """Notes a small array at an episode's last step, in case the script is to wipe it."""
        if self._blank:
            self._at_end = self.thing.tobytes()

    def before_wipe(self) -> Numbers | None:
        """If it was filled anew since the last episode's last step, returns what it held then."""
        if not self._at_end or not self.thing.tobytes() == self._blank != self._at_end:
            return None
        then = np.frombuffer(self._at_end, self.thing.dtype).reshape(self.thing.shape)
        # That step's own update may have put one entry back.
        is_wiped = np.count_nonzero(then != self.thing) > 1
        return _read(then, self._task) if is_wiped else None

    def has_left_blank(self) -> bool:
        """Whether a small array is no longer as it was at first."""
        return bool(self._blank) and self.thing.tobytes() != self._blank

    @property
    def holder(self) -> str:
        """The path of the list, dict or array of which it is an item, or else ""."""
        path = self.place.path if self.place else ""
        return path.rpartition("[")[0] if path.endswith("]") else ""

    @property
    def is_blank(self) -> bool:
        """Whether all its numbers are alike, as they are before learning."""
        held = self.numbers[self.numbers == self.numbers]
        return not self.is_code and (not held.size or bool(held.min() == held.max()))

    @property
    def is_q(self) -> bool:
        """Whether it has a number for each state and action, and these are not chances."""
        if self.numbers.ndim != 2:
            return False
        if self.is_code or self._words & _VALUE_WORDS or not self.numbers.size:
            return True
        return not (abs(self.numbers.sum(axis=1) - 1).max() < 1e-6 and self.numbers.min() >= 0)

    @property
    def is_values(self) -> bool:
        """Whether it is V."""
        return not self.is_code and isinstance(self._labelled(self.numbers), Values)

    def is_plausible(self) -> bool:
        """Whether it could be what is learnt, and is no tally or other record."""
        numbers, words, n_actions = self.numbers, self._words, len(self._task.shape.actions)
        if self.is_code or self.is_trace:
            return self.is_code
        if words & (_VALUE_WORDS | _POLICY_WORDS):
            return not words & _TALLY_WORDS or not _are_whole(numbers)
        is_count = self.changes and self._only_counts and np.nanmax(numbers) > 1
        if is_count or words & (_TALLY_WORDS | _OTHER_WORDS):
            return False
        if not self.has_states:  # any array could be such a table, until it changes like one
            return numbers.ndim == 2 and self.changes > 0
        if numbers.ndim == 2:
            return True
        most = np.fmax.reduce(numbers, None)
        is_one_hot = np.count_nonzero(numbers) == 1 and most == 1
        is_sparse = 2 * np.isnan(numbers).sum() > len(numbers) and not self.changes
        is_list_of_states = _are_whole(numbers) and most >= n_actions
        return not (self.is_blank or is_one_hot or is_sparse or is_list_of_states)

    def rank(self) -> tuple[object, ...]:
        """The table is what changes after the env's steps. Each later item only breaks a tie."""
        is_named = bool(self._words & _VALUE_WORDS)
        is_copy = bool(self._words & _COPY_WORDS)
        is_listed = bool(self.holder)  # as results are
        nearness = -self.place.distance if self.place else 0
        if not self.changes:
            is_q, ties = self.is_q or self.is_code, (nearness, not is_copy, self.is_blank, is_named)
            return False, is_agent(self.thing), is_q, not is_listed, *ties
        # Sums of returns change as often as their means do, but are larger.
        size = np.nanmax(abs(self.numbers), initial=0)
        kind = is_agent(self.thing), self.is_q or self.is_code, not is_copy, is_named
        return True, *kind, self.changes, not is_listed, nearness, -size

    def snapshot(self, numbers: Numbers | None = None) -> Any:
        """Returns it as a `q` that later learning does not change. None if it fits no board."""
        if self.has_states and not self.is_code:
            return self._labelled((self.read() if numbers is None else numbers).copy())
        if not self.has_states and not (self._task.has_chart and self.is_q):
            return None
        try:
            estimate = self.ask()
        except ValueError:
            if self.has_states:
                raise
            return None  # its states are the script's own
        arrays = estimate._asdict().items()
        copies: Any = {name: x.copy() for name, x in arrays if isinstance(x, np.ndarray)}
        return estimate._replace(**copies)

    def ask(self) -> Estimate:
        """Asks a network or an agent about each state."""
        with redirect_stdout(None):  # its code may print
            return estimate_of(self.thing, self._task.env_info)

    def _labelled(self, numbers: Numbers) -> Any:
        if numbers.ndim == 2:
            return numbers
        held = numbers[~np.isnan(numbers)]
        could_act = np.isin(held, range(len(self._task.shape.actions))).all()
        is_policy = self._words & _POLICY_WORDS or (
            not self._words & _VALUE_WORDS
            and (numbers.dtype.kind != "f" or held.max(initial=0) > 1)
        )
        return Policy(numbers) if could_act and is_policy else Values(np.nan_to_num(numbers))


def tables_in(
    scopes: list[Scope], task: Task, known: dict[object, ScriptTable]
) -> list[ScriptTable]:
    """Returns all that is shaped like something learnt. Those in `known` are not made again."""
    found: dict[object, ScriptTable] = {}

    def is_found(thing: Any, place: Place) -> bool:
        table = found.get(object_key(thing)) or known.get(object_key(thing))
        table = table or _candidate(thing, place, task)
        if table and table.place:
            found[table.identity] = table
            if place.scope.is_own and not table.place.scope.is_own:
                table.place = place
        return table is not None

    walk_variables(scopes, task.shape, is_found)
    return list(found.values())


def given_table(q: Any, scopes: list[Scope], task: Task) -> ScriptTable | None:
    """Returns what the user passed or named as `q`, or None if it is not made yet."""
    place = place_named(q, scopes) if isinstance(q, str) else None
    thing = unwrap((place and place.look_up()) if isinstance(q, str) else q)
    if thing is None:
        return None
    numbers = _read(thing, task)
    table = ScriptTable(thing, place, task, np.empty(0) if numbers is None else numbers)
    if task.shape.n_states and not table.has_states:
        table.ask()  # which says what is wrong with it
        table.is_code = table.has_states = True
    return table


def _candidate(thing: Any, place: Place, task: Task) -> ScriptTable | None:
    if _has_no_rows(thing) and not words_in(place.path) & _VALUE_WORDS:
        return None
    if (numbers := _read(thing, task)) is None:
        return None
    table = ScriptTable(thing, place, task, numbers)
    if is_callable_module(thing):
        # A loss function is a module too, and a critic does not say what to do.
        try:
            return table if numbers.size and not _is_critic(table) else None
        except Exception:  # it is for another env, or is only a part of the network
            return None
    return table


def _is_critic(network: ScriptTable) -> bool:
    return network.has_states and network.ask().kind == VALUES


def _read(thing: Any, task: Task) -> Numbers | None:
    shape = task.shape
    if (numbers := numbers_of(thing, shape)) is not None:
        return numbers
    if is_agent(thing) or is_callable_module(thing):
        return weights_of(thing)
    if shape.n_states and _has_no_rows(thing):
        return np.zeros(shape.table)
    return None if is_stack(thing, shape) else rows_of(thing, len(shape.actions))


def _has_no_rows(thing: Any) -> bool:
    if is_a(thing, "pandas", "DataFrame"):
        return not len(thing)
    return issubclass(type(thing), dict) and not dict.__len__(thing)


def _count_differences(before: Numbers, now: Numbers) -> int:
    """A dict's new row counts only if it has been learnt in, since a look-up alone may add one."""
    if before.shape[1:] != now.shape[1:] or len(now) < len(before):
        return int(np.count_nonzero(np.nan_to_num(now)))
    old, new = now[: len(before)], np.nan_to_num(now[len(before) :])
    differs = (old != before) & (old == old) & ((before == before) | (old != 0))
    return int(np.count_nonzero(differs) + np.count_nonzero(new != new[..., :1]))


def _are_whole(numbers: Numbers) -> bool:
    return not np.any(numbers % 1 > 0)
