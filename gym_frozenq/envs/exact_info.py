"""The best chance of success at each step of an episode, and what each action gives up of it."""

from dataclasses import replace

from gym_frozenq.lake.tiles import Grid
from gym_frozenq.lake.transitions import Floats, Transitions

_STEPS_WITH_NO_LIMIT = 10_000
_NEGLIGIBLE = 1e-14


class BestChances:
    """The chances on one map, by the steps that are `left`. None stands for no time limit."""

    def __init__(self, desc: Grid, dynamics: Transitions) -> None:
        goals = (desc == b"G").ravel().astype(float)
        # With a reward of 1 for a success and no discount, a value is a chance.
        wins = goals.take(dynamics.next_state) * dynamics.done
        self._given, self._dynamics = dynamics, replace(dynamics, reward=wins)
        self._by_steps: list[Floats] = [goals]
        self._has_settled = False

    def are_for(self, dynamics: Transitions) -> bool:
        """Whether these chances hold for those transitions."""
        return not self._given.differs_from(dynamics).any()

    def _with(self, left: int | None) -> Floats:
        left = _STEPS_WITH_NO_LIMIT if left is None else max(left, 0)
        known = self._by_steps
        while len(known) <= left and not self._has_settled:
            known.append(best := self._dynamics.backup(known[-1], 1.0).max(axis=1))
            self._has_settled = bool((best - known[-2] <= _NEGLIGIBLE * best).all())
        return known[min(left, len(known) - 1)]

    def best(self, state: int, left: int | None) -> float:
        """Returns the best chance from a state."""
        return min(1.0, float(self._with(left)[state]))

    def regret(self, state: int, action: int, left: int | None) -> float:
        """Returns how much lower the best chance is with an action, after which `left` remain."""
        if left is not None and left < 0:
            return 0.0
        chances = self._dynamics.backup(self._with(left), 1.0)[state]
        return float(chances.max() - chances[action])
