"""Reads how a script chooses its actions and runs its episodes."""

import numpy as np

from gym_frozenq.inspector.rules.recorder import Recorder
from gym_frozenq.inspector.rules.steps import Steps
from gym_frozenq.lake.transitions import Floats, Mask

_FEWEST_EPISODES, _FEWEST_CHOICES = 20, 150
_WINDOW = 50  # steps in which ε is about level


def episode_faults(recorder: Recorder, has_chance: bool) -> list[str]:
    """Returns the faults that resets and endings show. A short demonstration is not one."""
    faults = []
    if recorder.overruns > recorder.ends / 2 and recorder.steps_after_end >= _FEWEST_CHOICES:
        faults.append("steps_after_end")
    if has_chance and recorder.same_seeds >= max(_FEWEST_EPISODES, 0.9 * recorder.episodes):
        faults.append("same_seed")
    return faults


def is_within_mask(steps: Steps) -> bool:
    """Whether the env forbade actions often, and the script all but never took one."""
    (limited,) = np.nonzero(~steps.allowed.all(axis=1))
    return len(limited) >= _WINDOW and bool(
        steps.allowed[limited, steps.action[limited]].mean() > 0.99
    )


class Choices:
    """Each action beside the row that it was chosen from.

    Attributes:
        is_best: Whether it has the row's greatest value. `is_first` is for the first such action.
        bests: How many actions have that value.
        options: How many actions there were to choose from.
    """

    def __init__(self, steps: Steps, keeps_to_mask: bool) -> None:
        self.is_blank = np.cumsum(steps.changes) == 0
        is_known = ~np.isnan(steps.here[:, 0]) & (steps.follows | (not keeps_to_mask))
        self.steps = steps = steps.only(is_known)
        self.is_blank = self.is_blank[is_known]
        self.rows = np.where(steps.allowed | (not keeps_to_mask), steps.here, -np.inf)
        self.best = self.rows.max(axis=1)
        self.is_best = self.rows[np.arange(len(steps)), steps.action] == self.best
        self.is_first = self.rows.argmax(axis=1) == steps.action
        self.bests = (self.rows == self.best[:, None]).sum(axis=1)
        self.options = (self.rows > -np.inf).sum(axis=1).clip(1)

    def faults(self, is_q_learning: bool) -> list[str]:
        """Returns what is wrong with them."""
        if len(self.steps) < _FEWEST_CHOICES:
            return []
        found = {
            "never_explores": self._never_explores(),
            "not_greedy": is_q_learning and self._avoids_best(),
            "exploration_rises": self._explores_more(),
        }
        return [fault for fault, is_found in found.items() if is_found]

    def breaks_ties_at_random(self) -> bool:
        """Whether it takes a later one of equal actions more often than its exploring explains."""
        seen = if_first = if_random = 0.0
        is_tie = self.bests > 1
        for start in range(0, len(self.steps), 2 * _WINDOW):
            part = slice(start, start + 2 * _WINDOW)
            chance = (1 - self.bests / self.options)[part].sum()
            epsilon = (~self.is_best[part]).sum() / max(chance, 1)
            if chance >= 10 and epsilon < 0.6:
                by_exploring = epsilon * (self.bests - 1)[part] / self.options[part]
                seen += (is_tie & self.is_best & ~self.is_first)[part].sum()
                if_first += by_exploring.sum()
                if_random += (by_exploring + (1 - epsilon) * (1 - 1 / self.bests[part])).sum()
        return bool(seen > max((if_first + if_random) / 2, if_first + 4 * if_first**0.5 + 5))

    def _never_explores(self) -> bool:
        """Greedy acting explores by itself if what it tries loses value, so that is no fault."""
        steps = self.steps
        is_stuck = self.is_first.all() and not steps.action[steps.allowed.all(axis=1)].any()
        is_untrained = self.bests[0] == self.options[0] > 1
        is_long = steps.episode[-1] - steps.episode[0] >= _FEWEST_EPISODES
        return bool(is_stuck and is_untrained and is_long)

    def _avoids_best(self) -> bool:
        """Whether it holds to one action in each state, and that is seldom the best."""
        tells = self.steps.is_learning & (self.bests < self.options)
        tells &= np.cumsum(tells) > tells.sum() / 2
        # The action that it takes most is learnt the soonest, so it may be the best by accident.
        habit = np.bincount(self.steps.action[tells], minlength=1).argmax()
        tells &= self.rows[:, habit] < self.best
        if tells.sum() < 2 * _WINDOW or len(np.unique(self.steps.state[tells])) < 3:
            return False
        chance = (self.bests / self.options)[tells].sum()
        taken = self.rows[np.arange(len(tells)), self.steps.action]
        is_worst = taken == np.where(self.rows > -np.inf, self.rows, np.inf).min(axis=1)
        favourite = max((self.steps.action[tells] == habit).sum(), is_worst[tells].sum())
        is_seldom = self.is_best[tells].sum() < min(0.6 * chance, chance - 5 * chance**0.5)
        return bool(is_seldom and favourite > 0.6 * tells.sum())

    def _explores_more(self) -> bool:
        """Whether it leaves the greedy action more and more, outside its test episodes."""
        # An untried action that is still the best says nothing: UCB takes it, as greed does.
        tells = (self.bests == 1) & (self.options > 1) & (self.best != self.best[0])
        tells &= self.steps.is_learning
        # While the table is blank, only a script that takes the first of equals shows its ε.
        is_blank = self.is_blank & (self.bests == self.options) & (self.options > 1)
        return self._rises(tells) or self._rises(tells | is_blank)

    def _rises(self, which: Mask) -> bool:
        epsilons: Floats = (~self.is_first / (1 - 1 / self.options))[which]
        if len(epsilons) < 3 * _FEWEST_CHOICES:
            return False
        # Softmax explores more where values are closer, so the gaps must be as wide as at first.
        gaps = np.diff(np.sort(self.rows[which], axis=1)[:, -2:])[:, 0]
        late = slice(-len(epsilons) // 3, None)
        at_last = epsilons[late][gaps[late] >= np.median(gaps[:_FEWEST_CHOICES])]
        # A fixed policy that is being evaluated repeats itself, and exploring does not.
        states, actions = self.steps.state[which][late], self.steps.action[which][late]
        repeats = np.diff(actions[np.argsort(states, kind="stable")]) == 0
        if len(at_last) < 2 * _WINDOW or repeats.mean() > 0.7:
            return False
        levels = np.convolve(epsilons, np.ones(2 * _WINDOW) / (2 * _WINDOW), "valid")
        never_falls = (np.maximum.accumulate(levels) - levels).max() < 0.5
        has_risen = at_last.mean() > max(0.6, levels[:_WINDOW].max() + 0.25)
        return bool(never_falls and has_risen and _is_gradual(epsilons))


def _is_gradual(values: Floats) -> bool:
    """Whether they also rise before or after their greatest jump, unlike a change of phase."""
    counts = np.arange(1, len(values))
    jumps = np.cumsum(values.mean() - values)[:-1] / np.sqrt(counts * counts[::-1])
    return any(
        len(part) > _WINDOW and np.corrcoef(np.arange(len(part)), part)[0, 1] * len(part) ** 0.5 > 4
        for part in np.split(values, [jumps.argmax() + 1])
    )
