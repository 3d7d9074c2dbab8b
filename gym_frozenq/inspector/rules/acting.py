"""Reads how a script chooses its actions and runs its episodes."""

import numpy as np

from gym_frozenq.inspector.rules.recorder import Recorder
from gym_frozenq.inspector.rules.steps import Steps
from gym_frozenq.lake.transitions import Floats, Mask

_FEWEST_EPISODES, _FEWEST_CHOICES = 20, 150
_WINDOW, _WORSE_STEPS = 50, 15  # steps in which ε is about level


def episode_faults(recorder: Recorder, has_chance: bool) -> list[str]:
    """Returns the faults that resets and endings show. A short demonstration is not one."""
    faults = []
    is_habit = recorder.overruns > recorder.ends / 2 and recorder.steps_after_end >= _FEWEST_CHOICES
    # A script that sets the env's state by hand needs no reset, and does not stay at the end.
    is_stuck = recorder.ends_after_end > 0.9 * recorder.steps_after_end
    if is_habit and (is_stuck or recorder.overruns >= _FEWEST_EPISODES):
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
        is_blank: Whether the table has shown nothing learnt so far.
    """

    def __init__(self, steps: Steps, keeps_to_mask: bool) -> None:
        is_known = ~np.isnan(steps.here[:, 0]) & (steps.follows | (not keeps_to_mask))
        # Where only a change tells the row, the steps that changed something are no fair sample.
        self._is_fair = np.isnan(steps.here[:, 0]).mean() < 0.2
        self.steps = steps = steps.only(is_known)
        self.rows = np.where(steps.allowed | (not keeps_to_mask), steps.here, -np.inf)
        self.best = self.rows.max(axis=1)
        self.is_best = self.rows[np.arange(len(steps)), steps.action] == self.best
        self.is_first = self.rows.argmax(axis=1) == steps.action
        self.bests = (self.rows == self.best[:, None]).sum(axis=1)
        self.options = (self.rows > -np.inf).sum(axis=1).clip(1)
        self.is_blank = np.cumsum(steps.changes + (self.bests < self.options)) == 0

    def faults(self, is_q_learning: bool) -> list[str]:
        """Returns what is wrong with them."""
        if len(self.steps) < _FEWEST_CHOICES or not self._is_fair:
            return []
        found = {
            "never_explores": self._never_explores(),
            "not_greedy": is_q_learning and self._avoids_best(),
            "exploration_rises": self._explores_more(),
        }
        return [fault for fault, is_found in found.items() if is_found]

    def breaks_ties_at_random(self) -> bool:
        """Whether it passes over both the first and the last of equal actions, beyond exploring."""
        # ε shows only where some action is worse, so it is read off the next such steps.
        worse = np.cumsum(1 - self.bests / self.options)
        explored = np.cumsum(~self.is_best)
        until = np.searchsorted(worse, worse + _WORSE_STEPS)
        tells = (self.bests > 1) & ~self.is_blank & (until < len(worse))
        epsilon = (explored[until.clip(max=len(worse) - 1)] - explored) / _WORSE_STEPS
        by_exploring = (epsilon * (self.bests - 1) / self.options)[tells].sum()
        by_ties = ((1 - epsilon) * (1 - 1 / self.bests))[tells].sum()
        is_last = self.rows[:, ::-1].argmax(axis=1) + self.steps.action == self.rows.shape[1] - 1
        seen = min((tells & self.is_best & ~x).sum() for x in (self.is_first, is_last))
        # With much exploring, little is left for the ties to show.
        at_most = (1 - 1 / self.bests)[tells].sum()
        return bool(seen - by_exploring > max(0.7 * by_ties, 0.3 * at_most, 20))

    def _never_explores(self) -> bool:
        """Greedy acting explores by itself if what it tries loses value, so that is no fault."""
        steps = self.steps
        is_stuck = self.is_first.all() and not steps.action[steps.allowed.all(axis=1)].any()
        is_untrained = self.bests[0] == self.options[0] > 1
        is_long = steps.episode[-1] - steps.episode[0] >= _FEWEST_EPISODES
        return bool(is_stuck and is_untrained and is_long)

    def _avoids_best(self) -> bool:
        """Whether another way of choosing foretells its actions far better than argmax does."""
        steps, index = self.steps, np.arange(len(self.steps))
        is_late = steps.is_learning & (np.cumsum(steps.is_learning) > steps.is_learning.sum() / 2)
        stale = np.roll(self.rows.argmax(axis=1), 1)  # the best action of the state before
        rivals = [
            (np.where(self.rows > -np.inf, self.rows, np.inf).argmin(axis=1), is_late),
            (np.full(len(index), np.bincount(steps.action).argmax()), is_late),
            # To repeat an action for a few steps is no mistake.
            (stale, is_late & steps.follows & (stale != np.roll(steps.action, 1))),
        ]
        for actions, which in rivals:
            tells = which & (self.rows[index, actions] < self.best)
            taken = (steps.action == actions)[tells].sum()
            enough = max(_WINDOW, tells.sum() / 2, 2.5 * (self.is_best / self.bests)[tells].sum())
            if taken > enough and len(np.unique(steps.state[tells])) >= 3:
                return True
        return False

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
        # A bonus, as in UCB, spares the actions that are far worse. Chance does not.
        rows = np.where(self.rows > -np.inf, self.rows, np.inf)[which][late]
        losses = self.best[which][late] - rows.min(axis=1)
        is_far = losses >= np.quantile(losses, 0.75)
        by_chance = (epsilons[late].mean() / self.options[which][late])[is_far].sum()
        if (rows.argmin(axis=1) == actions)[is_far].sum() < by_chance / 2:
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
