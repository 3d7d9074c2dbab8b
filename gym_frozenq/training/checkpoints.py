"""Exact figures of an agent's greedy policy, taken while it trains."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from gym_frozenq import checks
from gym_frozenq.analysis.evaluation import evaluate_estimate
from gym_frozenq.analysis.solving import check_solvable, solve_model
from gym_frozenq.lake.dynamics import Floats
from gym_frozenq.locales import message
from gym_frozenq.mdp.estimate import Q
from gym_frozenq.mdp.from_env import Reading
from gym_frozenq.mdp.from_user import estimate_of
from gym_frozenq.training.history import Checkpoints

_MOST = 100_000


def marks_of(checkpoints: int | Iterable[int] | None, episodes: int) -> list[int]:
    """Returns the episodes after which to measure: so many, evenly spread, or those given.

    >>> marks_of(4, 1000), marks_of([500, 0], 1000)
    ([250, 500, 750, 1000], [0, 500])
    """
    if isinstance(checkpoints, Iterable):
        return sorted(
            {checks.integer(message("train.each_checkpoint"), x, 0, episodes) for x in checkpoints}
        )
    count = 0 if checkpoints is None else checks.integer("checkpoints", checkpoints, 1, _MOST)
    return sorted({-(-episodes * number // count) for number in range(1, count + 1)})


class Meter:
    """Measures agents on one env."""

    def __init__(self, reading: Reading) -> None:
        self._reading, self._optimal = reading, dict[float, Floats]()
        check_solvable(reading.model)

    def row(self, agent: Any, episode: int) -> tuple[float, ...]:
        """Returns an entry for each field of `Checkpoints`."""
        model, estimate = self._reading.model, estimate_of(agent, self._reading)
        discount = estimate.discount_or(None)
        result = evaluate_estimate(self._reading, estimate, discount)
        if discount not in self._optimal:
            self._optimal[discount] = solve_model(model, discount).q
        gaps = (estimate.table - self._optimal[discount])[model.layout.live & ~model.resting]
        distance = abs(gaps).max(initial=0) if estimate.kind == Q else np.nan
        success = np.nan if result.success is None else result.success
        return episode, success, result.mean_return, result.value, distance


def collected(rows: list[tuple[float, ...]]) -> Checkpoints:
    """Turns `Meter`'s rows into columns."""
    episodes, *figures = np.array(rows).reshape(-1, 5).T
    return Checkpoints(episodes.astype(np.int64), *figures)
