"""Evaluates an agent's greedy policy at chosen episodes while it trains."""

import warnings
from collections.abc import Iterable

import numpy as np

from gym_frozenq import checks
from gym_frozenq.adapters.env_info import EnvInfo, has_model
from gym_frozenq.adapters.gym_internals import modifying_wrappers
from gym_frozenq.adapters.model_free import estimate_to_play
from gym_frozenq.adapters.opaque import OpaqueError
from gym_frozenq.agents.catalogue import AGENTS
from gym_frozenq.analysis.evaluation import evaluate_estimate
from gym_frozenq.analysis.history import Checkpoints
from gym_frozenq.analysis.solving import check_solvable, solve_model
from gym_frozenq.lake.dynamics import Floats
from gym_frozenq.locales import _
from gym_frozenq.mdp.estimate import Estimate, Q
from gym_frozenq.mdp.model import Model

_MOST_CHECKPOINTS = 100_000


def checkpoint_episodes(checkpoints: int | Iterable[int] | None, episodes: int) -> list[int]:
    """Returns the episodes after which to measure: so many, evenly spread, or those given.

    >>> checkpoint_episodes(4, 1000), checkpoint_episodes([500, 0], 1000)
    ([250, 500, 750, 1000], [0, 500])
    """
    if isinstance(checkpoints, Iterable):
        return sorted({checks.integer(_("each checkpoint"), x, 0, episodes) for x in checkpoints})
    if checkpoints is None:
        return []
    count = checks.integer("checkpoints", checkpoints, 1, _MOST_CHECKPOINTS)
    return sorted({-(-episodes * number // count) for number in range(1, count + 1)})


def warn_of_no_evaluation(error: OpaqueError) -> None:
    """Says that a copy of the env could not be played. Training goes on without the figures."""
    warnings.warn(
        _(
            "training goes on without the greedy policy's figures, because they depend "
            "on {name}, which we cannot look into; to get them, call evaluate with "
            "live=True afterwards",
            name=error.name,
        ),
        stacklevel=1,  # so that it is shown only once
    )


class CheckpointEvaluator:
    """Evaluates agents on one env. If the env can change, it is read again each time."""

    def __init__(self, env_info: EnvInfo) -> None:
        self._env_info, self._changes_itself = env_info, bool(modifying_wrappers(env_info.env))
        self._solved: tuple[Model, float, Floats] | None = None
        self._has_model = has_model(env_info.env)

    def row(self, agent: object, episode: int) -> tuple[float, ...]:
        """Returns an entry for each field of `Checkpoints`."""
        try:
            return self._figures(agent, episode)
        except OpaqueError as error:
            warn_of_no_evaluation(error)
            return episode, np.nan, np.nan, np.nan, np.nan, False

    def _figures(self, agent: object, episode: int) -> tuple[float, ...]:
        # Only a user's code, in the env or in the agent, can change the env during training.
        may_differ = self._changes_itself or type(agent) not in AGENTS.values()
        env_info = EnvInfo(self._env_info.env) if may_differ else self._env_info
        estimate = estimate_to_play(agent, env_info)
        discount = estimate.discount_or(None)
        result = evaluate_estimate(env_info, estimate, discount, rewinds=True)
        success = np.nan if result.success is None else result.success
        distance = self._distance(env_info.model, estimate, discount) if self._has_model else np.nan
        return episode, success, result.mean_return, result.value, distance, result.exact

    def _distance(self, model: Model, estimate: Estimate, discount: float) -> float:
        try:
            check_solvable(model)
        except ValueError:  # there is no optimum to compare with
            return np.nan
        if estimate.kind != Q:
            return np.nan
        gaps = estimate.table - self._optimal_q(model, discount)
        return float(abs(gaps[model.layout.live & ~model.absorbing]).max(initial=0))

    def _optimal_q(self, model: Model, discount: float) -> Floats:
        """Solves the model, unless it is the one that was solved last."""
        if solved := self._solved:
            last, last_discount, q = solved
            is_same = last is model or last.digest(rewards=True) == model.digest(rewards=True)
            if is_same and last_discount == discount:
                return q
        q = solve_model(model, discount).q
        self._solved = model, discount, q
        return q

    @staticmethod
    def as_checkpoints(rows: list[tuple[float, ...]]) -> Checkpoints:
        """Turns the rows into columns."""
        episodes, success, mean_return, value, distance, exact = np.array(rows).reshape(-1, 6).T
        return Checkpoints(
            episodes.astype(np.int64), success, mean_return, value, distance, exact == 1
        )
