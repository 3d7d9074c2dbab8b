"""One thing that may be what a script learns, and the signs for and against it."""

import re
from functools import lru_cache
from typing import Any

import numpy as np

from gym_frozenq.inspector.extract import Numbers, is_agent
from gym_frozenq.inspector.search import Sighting
from gym_frozenq.locales import N_
from gym_frozenq.locales import words as known_words
from gym_frozenq.mdp.estimate import Policy, Values

_POLICY_WORDS = {"pi", "pol", "actor", *known_words(N_("policy policies"))}
_LEARNT_WORDS = _POLICY_WORDS | {"q", "v", "u", "qtable", "qvalue", "qval", "val"}
_LEARNT_WORDS |= known_words(N_("value"))
_SECOND_WORDS = {"target", "old", "prev", "previous", "last", "best", "copy", "behavior", "critic"}
_TALLY_WORDS = {"count", "counter", "visit", "visited", "n", "c", "num", "sum", "total", "freq"}
_OTHER_WORDS = _TALLY_WORDS | {
    *("e", "z", "trace", "eligibility", "r", "reward", "return", "score", "win", "success"),
    *("step", "length", "episode", "epsilon", "alpha", "loss", "error", "delta", "batch"),
    *("state", "obs", "observation", "mask", "grid", "map", "desc", "path", "trajectory", "model"),
}


@lru_cache(maxsize=1024)
def words_in(path: str) -> frozenset[str]:
    """Returns the words of the last name in a path, in the singular.

    >>> sorted(words_in("agent.visitCounts_2[0]"))
    ['count', 'visit']
    """
    name = re.sub(r"\[[\d.]+\]", "", path).rpartition(".")[2]
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)
    return frozenset(x.lower().removesuffix("s") if len(x) > 3 else x.lower() for x in words)


class Candidate:
    """Follows one table, policy or network from look to look.

    Attributes:
        seen: Its latest sighting.
        path, function: Its name when the env was first stepped, and where that is a local.
        activity: From 0 to 1, how often it has changed lately, when anything did.
        rank: For a network, what its answers count for; None until it was asked.
        is_owed: Whether it should hold something by now, as after a reward or a planner's work.
        standing: For a planner, what counts for it or against it besides its looks.
    """

    def __init__(self, seen: Sighting) -> None:
        self.seen, self.path, self.function = seen, seen.path, seen.scope.function
        self.activity, self.has_changed = 0.0, False
        self.rank: float | None = None
        self.is_owed, self.standing, self.was_weighed = False, 0.0, False
        self._compared, self._words = seen.numbers, words_in(seen.path)
        self._only_rises, self._wipes, self._rises_by_counting = True, 0, 0
        self._agreements = self._choices = 0

    @property
    def is_blank(self) -> bool:
        """Whether all its numbers are alike, as they are before learning."""
        numbers = self.seen.numbers
        return not self.seen.is_code and bool(np.fmax.reduce(numbers, None) == np.nanmin(numbers))

    @property
    def is_table(self) -> bool:
        """Whether it has a number for each state and action."""
        return self.seen.numbers.ndim == 2

    def compare(self, episodes: int, is_same_episode_or_next: bool) -> bool:
        """Returns whether it changed since the last comparison, which was `episodes` ago."""
        before, now = self._compared, self.seen.numbers
        self._compared = now
        if before.shape != now.shape or before.tobytes() == now.tobytes():
            return False
        self.has_changed = True
        if not self.seen.is_code:
            before, now = np.nan_to_num(before), np.nan_to_num(now)
            self._only_rises &= bool((now >= before).all())
            self._wipes += is_same_episode_or_next and not now.any()
            counted = self._only_rises and _are_whole(now) and now.sum() - before.sum() >= episodes
            self._rises_by_counting = self._rises_by_counting + 1 if counted else 0
        return True

    def note_choice(self, choice: tuple[int, int] | None) -> None:
        """Notes whether the script's state and action are what this would have chosen."""
        numbers = self.seen.numbers
        if not self.was_weighed:
            self.was_weighed = True
            self.path, self.function = self.seen.path, self.seen.scope.function
        state, action = choice or (len(numbers), 0)
        if self.is_table and state < len(numbers) and action < numbers.shape[1]:
            row = numbers[state].tolist()
            if max(row) > min(row):
                self._choices += 1
                self._agreements += row[action] == max(row)

    def is_plausible(self, n_actions: int) -> bool:
        """Whether it could be shown if there were nothing else."""
        numbers, words = self.seen.numbers, self._words
        if self.seen.is_code:
            return True
        if words & _LEARNT_WORDS:
            return not words & _TALLY_WORDS or not _are_whole(numbers)
        most = np.fmax.reduce(numbers, None)
        if words & _OTHER_WORDS or (self._rises_by_counting > 2 and most >= n_actions):
            return False
        if self.is_table:
            return True
        is_one_hot = np.count_nonzero(numbers) == 1 and most == 1
        is_sparse = 2 * np.isnan(numbers).sum() > len(numbers) and not self.has_changed
        is_list_of_states = _are_whole(numbers) and most >= n_actions
        return not (self.is_blank or is_one_hot or is_sparse or is_list_of_states)

    def score(self) -> float:
        """Returns how likely it is to be what is learnt. Change counts most, then nearness."""
        seen, words = self.seen, self._words
        score = 6 * self.activity - min(seen.distance, 4) + 1.0 * bool(words & _LEARNT_WORDS)
        score -= 2.0 * bool(words & _SECOND_WORDS) + 3.0 * bool(words & _TALLY_WORDS)
        score += self.standing - self.is_blank * (5 if self.is_owed else 0.3)
        if seen.is_code:
            return score + (8 if is_agent(seen.thing) else self.rank or 0)
        numbers = seen.numbers
        if self.is_table:
            are_chances = abs(numbers[0].sum() - 1) < 1e-6 and numbers.min() >= 0
            score += 0.5 if are_chances else 2.5
            score += (2 * self._agreements - self._choices) / (self._choices + 2)
            score -= 1.5 * (numbers.dtype.kind != "f")
            # Counts and sums of returns outgrow any value.
            if self._only_rises and numbers.min() >= 0 and numbers.max() > 1.5:
                score -= 3 if _are_whole(numbers) else 1.5 * self.has_changed
        return score - 5 * (self._rises_by_counting > 0) - 5 * (self._wipes > 1)

    def labelled(self, numbers: Numbers, n_actions: int) -> Any:
        """Returns some of its numbers in the form that analysis takes."""
        if numbers.ndim == 2:
            return numbers
        held = numbers[~np.isnan(numbers)]
        could_act = np.isin(held, range(n_actions)).all()
        is_named_values = self._words & _LEARNT_WORDS and not self._words & _POLICY_WORDS
        looks_so = self._words & _POLICY_WORDS or numbers.dtype.kind != "f" or held.max() > 1
        if could_act and looks_so and not is_named_values:
            return Policy(numbers)
        return Values(np.where(np.isnan(numbers), 0.0, numbers))


def _are_whole(numbers: Numbers) -> bool:
    return not np.any(numbers % 1 > 0)
