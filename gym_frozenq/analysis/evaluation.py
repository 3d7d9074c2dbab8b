"""Evaluates a policy: exactly where the env has a model, and otherwise by sampling."""

import math
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from functools import partial

import numpy as np

from gym_frozenq import checks
from gym_frozenq.adapters.env_description import warn_of_another_lake
from gym_frozenq.adapters.env_info import EnvInfo, has_model
from gym_frozenq.adapters.gym_internals import Env, check_env, is_procedural
from gym_frozenq.adapters.model_free import estimate_to_play
from gym_frozenq.adapters.opaque import OpaqueError
from gym_frozenq.adapters.tables import check_fits_new_maps
from gym_frozenq.analysis import ceilings
from gym_frozenq.analysis.evaluation_result import Evaluation
from gym_frozenq.analysis.markov_chain import (
    ABS_REWARD,
    OTHER_ENDINGS,
    REWARD,
    STEPS,
    WINS,
    MarkovChain,
)
from gym_frozenq.lake.outcomes import GOAL, HOLE, TIMEOUT
from gym_frozenq.locales import _
from gym_frozenq.mdp.estimate import CHANCES, Estimate
from gym_frozenq.mdp.model import Model

_95_PERCENT = 1.96  # standard errors
_NEGLIGIBLE = 1e-5


def evaluate(
    env: Env,
    q: object,
    *,
    discount: float | None = None,
    live: bool = False,
    episodes: int | None = None,
    maps: int | Sequence[int] | None = None,
) -> Evaluation:
    """Works out how a policy fares on the env as the agent meets it, wrappers included.

    Args:
        env: Any env; without a `P`, it is sampled. Unless `live` is true, it is left as it was.
        q: An agent, a table, values, a policy or a network. A table takes its first best action.
        discount: The γ of `value`, and for looking ahead from V. By default the one that `q`
            was learnt with, or 0.99.
        live: Whether to play episodes on the env itself, side effects and all. It is for an env
            whose results depend on something that cannot be copied, such as a file or a network.
        episodes: How many episodes to play, if the figures are sampled. By default up to 5,000.
        maps: On `FrozenQ/Procedural-v0`, how many of its maps to take the mean of, or a list of
            their seeds. By default 200, and never more than the env has.

    Raises:
        ValueError: Naming what cannot be copied, if the results depend on it and `live` is false.

    Example:
        >>> import gymnasium as gym, gym_frozenq as fq
        >>> env = gym.make("FrozenLake-v1")
        >>> round(evaluate(env, fq.solve(env).q).success, 6)
        0.740165
    """
    check_env(env)
    episodes = None if episodes is None else checks.integer("episodes", episodes, 2)
    if is_procedural(env):
        return _on_many_maps(env, q, discount, live, episodes, maps)
    if maps is not None:
        raise ValueError(_("maps= is for FrozenQ/Procedural-v0; this env has only one map"))
    env_info, estimate, discount = read_arguments(env, q, discount, live)
    return evaluate_estimate(env_info, estimate, estimate.discount_or(discount), episodes=episodes)


def _on_many_maps(
    env: Env, q: object, discount: float | None, live: bool, episodes: int | None, maps: object
) -> Evaluation:
    from gym_frozenq.analysis import many_maps

    check_fits_new_maps(q, env)
    discount = None if discount is None else checks.fraction("discount", discount)
    with many_maps.read_on_maps(env, q, maps, discount, live) as (env_info, estimate, count):
        discount = estimate.discount_or(discount)
        evaluation = evaluate_estimate(env_info, estimate, discount, episodes=episodes)
    return evaluation.over(count)


def read_arguments(
    env: Env, q: object, discount: float | None, live: bool = False
) -> tuple[EnvInfo, Estimate, float | None]:
    """Checks and converts the arguments that `evaluate` and `diagnose` share."""
    discount = None if discount is None else checks.fraction("discount", discount)
    env_info = EnvInfo(env, is_live=live)
    if is_procedural(env):  # findings about one of its maps would mislead
        check_fits_new_maps(q, env)
        raise ValueError(_("this needs a lake that keeps its map; on this one, use evaluate"))
    inexact_reason = env_info.inexact_reason
    if inexact_reason and inexact_reason.kind == "opaque":
        raise OpaqueError(inexact_reason.culprit)
    estimate = estimate_to_play(q, env_info, discount)
    warn_of_another_lake(estimate.map, env_info.model.layout.map if has_model(env) else None)
    return env_info, estimate, discount


def uniform_policy(env: Model | EnvInfo) -> Estimate:
    """Returns the policy that takes every action equally often."""
    shape = env.layout.n_states, len(env.layout.actions)
    row = np.full(shape[1], 1 / shape[1])
    return Estimate(CHANCES, np.broadcast_to(row, shape), is_baseline=True, act=lambda __: row)


def evaluate_estimate(
    env_info: EnvInfo,
    estimate: Estimate,
    discount: float,
    *,
    rewinds: bool = False,
    episodes: int | None = None,
) -> Evaluation:
    """Does what `evaluate` does, for arguments that are read. The options are `Sampler`'s."""
    if env_info.inexact_reason or estimate.inexact_reason:
        return _sampled(env_info, estimate, discount, rewinds, episodes)
    return evaluate_chain(MarkovChain(env_info.model, estimate.policy()), discount)


def evaluate_chain(chain: MarkovChain, discount: float) -> Evaluation:
    """Does what `evaluate` does, for a policy's Markov chain."""
    model, (sums, timeout) = chain.model, chain.sums()
    success, hole = np.clip(sums[[WINS, OTHER_ENDINGS]], 0, 1).tolist()
    best_success, later = _ceilings(model, discount)
    return Evaluation(
        success if model.tells_success else None,
        hole if model.tells_success else None,
        min(max(timeout, 0.0), 1.0),
        float(sums[REWARD]),
        float(sums[STEPS]),
        best_success,
        discount,
        {**later, "value": partial(chain.value, discount)},
        stake=float(sums[ABS_REWARD]) / 2,
        is_lake=model.layout.is_lake,
    )


def _ceilings(
    model: Model, discount: float
) -> tuple[float | None, dict[str, Callable[[], float | None]]]:
    if model.inexact_reason:
        return None, {}
    return ceilings.best_success(model, model.time_limit) if model.tells_success else None, {
        "best_value": partial(ceilings.best_value, model, discount),
        "best_return": partial(ceilings.best_return, model),
    }


def _sampled(
    env_info: EnvInfo, estimate: Estimate, discount: float, rewinds: bool, episodes: int | None
) -> Evaluation:
    from gym_frozenq.analysis.sampling import Sampler

    model = env_info.model if has_model(env_info.env) else None
    new_sampler = partial(Sampler, env_info, estimate, rewinds=rewinds, episodes=episodes)
    played = new_sampler().sample(discount)
    count = len(played.outcomes)
    won, timed_out = played.outcomes == GOAL, played.outcomes == TIMEOUT
    tells = won.any() or HOLE in played.outcomes or (model and model.tells_success)
    shares = {"success": won, "hole": ~won & ~timed_out, "timeout": timed_out}
    means = {"mean_return": played.returns, "mean_length": played.lengths}
    # Two imagined episodes of each kind, so that a share of 0 or 1 does not pass for certain.
    spreads = {name: np.append(each, [0, 0, 1, 1]).std() for name, each in shares.items()}
    spreads |= {name: each.std(ddof=1) for name, each in means.items()}
    best_success, later = _ceilings(model, discount) if model else (None, {})
    value: Callable[[], float] = played.values.mean
    if timed_out.any() and discount ** played.lengths[timed_out].min() > _NEGLIGIBLE:
        # The value ignores the time limit, so it needs episodes of its own.
        value = partial(new_sampler().value, discount)
        if env_info.is_live or estimate.calling is not nullcontext:  # which may change meanwhile
            value = partial(float, value())
    return Evaluation(
        float(won.mean()) if tells else None,
        float(shares["hole"].mean()) if tells else None,
        float(timed_out.mean()),
        float(played.returns.mean()),
        float(played.lengths.mean()),
        best_success,
        discount,
        {**later, "value": value},
        env_info.inexact_reason or estimate.inexact_reason,
        count,
        tuple((name, float(_95_PERCENT * x / math.sqrt(count))) for name, x in spreads.items()),
        is_lake=bool(model and model.layout.is_lake),
    )
