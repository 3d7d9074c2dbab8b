"""Chooses, among all that a script holds, what it learns on one env."""

from collections.abc import Callable
from contextlib import redirect_stdout
from typing import Any

import numpy as np

from gym_frozenq.adapters.env_info import EnvInfo
from gym_frozenq.adapters.tables import estimate_of, unwrap
from gym_frozenq.formats.tables.shape import Shape
from gym_frozenq.inspector.callers import Scope
from gym_frozenq.inspector.candidates import Candidate
from gym_frozenq.inspector.extract import Numbers, numbers_of
from gym_frozenq.inspector.search import Sighting, discount_in, named, sighting_of, sightings
from gym_frozenq.locales import _, in_its_language
from gym_frozenq.mdp.estimate import VALUES, Estimate

_MOST_REMEMBERED = 8


class Finder:
    """Keeps the candidates of one env.

    Args:
        wanted: What the user passed as `q`: a name, the thing itself, or None to search.
        shape: What a table has to fit.
        env_info: Returns the env as the script's agent meets it.
        language: That of `name` and `problem`, whatever the script's own is.

    Attributes:
        best: The likeliest candidate.
        discount: The γ that the script names near it.
        problem: Why the last thing that was found or given could not be used.
    """

    def __init__(
        self, wanted: Any, shape: Shape, env_info: Callable[[], EnvInfo], language: str
    ) -> None:
        self._wanted, self.shape, self._env_info = wanted, shape, env_info
        self.language = language
        self._candidates: list[Candidate] = []
        self.best: Candidate | None = None
        self.discount: float | None = None
        self.problem: str | None = None

    @in_its_language
    def name(self) -> str | None:
        """Returns what to call the best candidate."""
        best = self.best
        if best is None:
            return None
        if not best.path:
            return _("the q that you passed")
        return (
            _("{name} in {function}()", name=best.path, function=best.function)
            if best.function
            else best.path
        )

    def look(self, scopes: list[Scope], *, is_plan: bool = False) -> None:
        """Finds what is in sight now, and keeps what was seen to learn and has gone from sight.

        `is_plan` says that the env was never stepped, so that nothing was seen to learn.
        """
        found = self._given(scopes) if self._wanted is not None else sightings(scopes, self.shape)
        # The scopes must not be kept: they would keep all the script's variables alive.
        now = [x._replace(scope=x.scope._replace(variables={})) for x in found]
        by_object = {id(each.seen.thing): each for each in self._candidates}
        known = [by_object.pop(id(seen.thing), None) for seen in now]
        by_name = {(each.seen.path, each.seen.scope.function): each for each in by_object.values()}
        current = []
        for seen, candidate in zip(now, known, strict=True):
            candidate = candidate or by_name.pop((seen.path, seen.scope.function), None)
            candidate = candidate or Candidate(seen)
            candidate.seen = seen
            current.append(candidate)
        gone = [x for x in by_name.values() if x.has_changed or x is self.best]
        if self._wanted is not None and current:
            gone = []
        self._candidates = current + [x for x in gone if self._refresh(x)][:_MOST_REMEMBERED]
        for candidate in self._candidates:
            if is_plan:  # one that is gone may be from a round before the last
                candidate.standing = max(candidate.standing, 0) if candidate in current else -4
                candidate.is_owed = True
            elif not candidate.was_weighed:
                candidate.standing, candidate.is_owed = 0.0, False
        self.choose()
        if self.best and not self.best.is_table and (self.discount is None or self.best in current):
            self.discount = discount_in(scopes) or self.discount

    def credit_plan(self) -> None:
        """Takes the best as the result of a function that has just planned on this very env."""
        for candidate in self._candidates:
            candidate.standing = 2.0 if candidate is self.best else min(candidate.standing, 0)

    def note_reward(self) -> None:
        """From now on, a table that is still blank is probably not in use."""
        for candidate in self._candidates:
            candidate.is_owed = True

    def _refresh(self, candidate: Candidate) -> bool:
        """Reads one that is out of sight, and returns whether it still has the right shape."""
        old = candidate.seen
        seen = sighting_of(old.thing, old.path, old.scope, old.distance + 1, self.shape)
        candidate.seen = seen or old
        return seen is not None or old.is_code

    @in_its_language
    def _given(self, scopes: list[Scope]) -> list[Sighting]:
        path, scope, thing = "", Scope({}, None, 0), self._wanted
        try:
            if isinstance(thing, str):
                path, (thing, scope) = thing, named(thing, scopes) or (None, scope)
            thing = unwrap(thing)
            if thing is None:
                return []
            seen = sighting_of(thing, path, scope, 0, self.shape)
            if seen is None and not any(x.seen.thing is thing for x in self._candidates):
                self._ask(thing)
            return [seen or Sighting(thing, path, scope, 0, np.empty(0), is_code=True)]
        except (NameError, AttributeError):  # it is not made yet
            return []
        except Exception as error:
            self.problem = str(error)
            return []

    def weigh(self, episodes: int, is_soon: bool, choice: tuple[int, int] | None) -> None:
        """Compares each candidate with what it was `episodes` ago, and with the action taken."""
        changes = [each.compare(episodes, is_soon) for each in self._candidates]
        for candidate, has_changed in zip(self._candidates, changes, strict=True):
            candidate.note_choice(choice)
            if any(changes):  # while the script only plays, what it learnt before stays ahead
                candidate.activity += 0.4 * (has_changed - candidate.activity)
        self.choose()

    def choose(self) -> None:
        """Sets `best`."""
        usable = self._candidates
        if self._wanted is None:
            count = len(self.shape.actions)
            usable = [x for x in usable if x.is_plausible(count) and self._answers(x)]
        self.best = max(usable, key=Candidate.score) if usable[1:] else next(iter(usable), None)

    def _answers(self, candidate: Candidate) -> bool:
        """Whether a network fits the env. Each is asked once."""
        if candidate.seen.is_code and candidate.rank is None:
            candidate.rank = 0
            try:
                if candidate.seen.numbers.size:  # a loss function is a module too
                    candidate.rank = 0.5 if self._ask(candidate.seen.thing).kind == VALUES else 3
            except Exception as error:
                self.problem = f"{candidate.path}: {error}"
        return candidate.rank != 0

    def _ask(self, thing: Any) -> Estimate:
        with redirect_stdout(None):  # its code may print
            return estimate_of(thing, self._env_info(), self.discount)

    def table(self) -> Numbers | None:
        """Returns a copy of the best candidate's numbers as they are now, if it is a table."""
        if self.best is None or not self.best.is_table:
            return None
        numbers = numbers_of(self.best.seen.thing, self.shape)
        return self.best.seen.numbers if numbers is None else numbers  # a dict that is still empty

    @in_its_language
    def snapshot(self) -> Any:
        """Returns what is learnt by now, as a `q` that later learning does not change."""
        if self.best is None:
            return None
        seen = self.best.seen
        if seen.is_code:
            estimate = self._ask(seen.thing)
            arrays = estimate._asdict().items()
            copies: Any = {name: x.copy() for name, x in arrays if isinstance(x, np.ndarray)}
            return estimate._replace(**copies)
        numbers = numbers_of(seen.thing, self.shape)
        return self.best.labelled(
            seen.numbers if numbers is None else numbers, len(self.shape.actions)
        )
