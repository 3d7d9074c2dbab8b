"""The ceilings: the highest success, return and value that any policy can reach."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from gym_frozenq.analysis.backup import Backup
from gym_frozenq.analysis.policy_iteration import EndlessGainError, optimum
from gym_frozenq.analysis.solving import solve_model
from gym_frozenq.lake.dynamics import Floats
from gym_frozenq.lake.graph import UNREACHED
from gym_frozenq.lake.transitions import Mask
from gym_frozenq.locales import N_
from gym_frozenq.mdp.model import Model
from gym_frozenq.progress import progress

_NEGLIGIBLE = 1e-14
_CACHE_SIZE = 256
_cache: dict[tuple[object, ...], float] = {}  # sweeps ask about one env again and again


def _cached(compute: Callable[[], float], *key: object) -> float:
    ceiling = _cache.get(key)
    if ceiling is None:
        if len(_cache) >= _CACHE_SIZE:
            _cache.clear()
        ceiling = _cache[key] = compute()
    return ceiling


def at_start(model: Model, values: Floats) -> float:
    """Averages values over the start states. The others are left out, as they may be infinite."""
    starts = np.flatnonzero(model.start)
    return float(model.start[starts] @ values[starts])


def best_success(model: Model, limit: int | None) -> float:
    """Returns the highest chance of a success within `limit` steps."""

    def compute() -> float:
        steps = model.steps_to_goal
        in_reach = (steps != UNREACHED) & (steps <= (limit or math.inf))
        if (model.dynamics.counts == 1).all():  # a deterministic env needs only distances
            return at_start(model, in_reach.astype(float))
        return _best_total(
            model, model.wins & ~model.absorbing[model.dynamics.state], limit, in_reach
        )

    return min(1.0, _cached(compute, "success", model.digest(rewards=False), limit))


def best_return(model: Model) -> float:
    """Returns the highest mean return within the time limit."""
    if model.success_reward is not None:
        return model.success_reward * best_success(model, model.time_limit)
    return _cached(
        lambda: _best_total(model, model.dynamics.reward, model.time_limit, ~model.absorbing),
        "return",
        model.digest(rewards=True),
        model.time_limit,
    )


def best_value(model: Model, discount: float) -> float:
    """Returns the optimal value at the start."""
    if discount == 1:
        return _best_total(model, model.dynamics.reward, None, ~model.absorbing)
    return _cached(
        lambda: at_start(model, solve_model(model, discount, as_seen=False).v),
        "value",
        model.digest(rewards=True),
        discount,
    )


def _best_total(model: Model, amounts: Floats | Mask, limit: int | None, matters: Mask) -> float:
    """Returns the highest expected sum of `amounts`, for a policy that knows the steps left."""
    dynamics = replace(model.dynamics, reward=amounts.astype(float, copy=False))
    if limit is None:
        discounted = solve_model(
            Model(model.layout, dynamics, model.start, None), 0.99, as_seen=False
        )
        try:
            return at_start(model, optimum(dynamics, 1.0, discounted.policy)[0])
        except EndlessGainError:
            return math.inf
    backup = Backup.of(dynamics, 1.0, np.flatnonzero(matters))
    values, before = np.zeros(len(matters)), 0.0
    for step in progress(range(limit), N_("Finding the best possible")):
        best = backup.q(values).reshape(dynamics.n_actions, -1).max(axis=0)
        if step % 8 == 7 and (abs(best - before) <= _NEGLIGIBLE * abs(best)).all():
            break
        values[matters] = before = best
    return at_start(model, values)
