"""Opens a saved agent, table or policy together with the env that it belongs to."""

import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import gymnasium as gym
import numpy as np

from gym_frozenq.adapters import gym_internals
from gym_frozenq.adapters.env_info import EnvInfo
from gym_frozenq.adapters.gym_internals import Env
from gym_frozenq.adapters.idle_settings import make_quietly
from gym_frozenq.adapters.tables import contents_of_file, estimate_of
from gym_frozenq.agents.q_learning import QLearningAgent
from gym_frozenq.analysis.evaluation import evaluate
from gym_frozenq.envs.making import newest_id
from gym_frozenq.envs.registry import DEFAULT_LAKE
from gym_frozenq.formats.files import naming
from gym_frozenq.formats.tables.any_file import TableFile, read_table_file
from gym_frozenq.formats.tables.containers import contents_of
from gym_frozenq.lake.tiles import start_cells
from gym_frozenq.locales import message
from gym_frozenq.mdp.estimate import Q

_TWINS = {"FrozenLake-v1": "FrozenQ/FrozenLake-v1", "FrozenLake8x8-v1": "FrozenQ/FrozenLake8x8-v1"}
_FAR_BETTER = 0.3  # of each lake's own ceiling
_MOST_STARTS_NAMED = 8


class Shown(NamedTuple):
    """What a file holds, its env, its γ if that is known, and lines that say which and why."""

    q: Any
    env: Env
    discount: float | None
    about: list[str]


def open_shown(
    path: Path,
    source: Any,
    settings: Mapping[str, Any],
    *,
    discount: float | None = None,
    holds: type | None = None,
) -> Shown:
    """Reads a file for the given env (an id or a map's path) or, if None, the one that it tells."""
    file, agent = read_saved(path)
    if source is not None:
        env, why = make_quietly(source, settings), "given"
    elif file.env_id or (agent and (agent.map or agent.origin.env or not _is_stock_size(agent))):
        with naming(path, message("show.cannot_make")):
            env = agent.origin.make(settings) if agent else _course_env(file, settings)
        is_lake = gym_internals.family_of(env) == gym_internals.LAKE
        is_told = agent or not is_lake or "is_slippery" in {**(file.env_kwargs or {}), **settings}
        why = "told" if is_told else "ice_assumed"
    else:
        with naming(path):
            env, why = _assumed_env(file.table, settings), "assumed"
    env_info = EnvInfo(env)
    with naming(path):
        q = learnt_in(file, agent, env_info, holds)
        estimate = estimate_of(q, env_info, discount)
    gamma_why = "given" if discount is not None else "default" if file.discount is None else "told"
    discount = file.discount if discount is None else discount
    about = [
        f"{describe(env_info)} ({message(f'show.{why}')})",
        message(f"show.holds.{estimate.kind}"),
        message(f"show.discount.{gamma_why}", estimate.discount_or(discount)),
    ]
    is_ice_assumed = why.endswith("assumed") and "is_slippery" not in settings
    if env_info.layout.is_lake and is_ice_assumed:  # noqa: SIM102
        if success := success_on_other_ice(env, q, discount):
            is_slippery = env_info.layout.physics.is_slippery
            about.append(message("show.try_firm" if is_slippery else "show.try_slippery", success))
    if source is None and not agent and fits_another_map(q, env_info):
        about.append(message("show.other_map"))
    return Shown(q, env, discount, about)


def read_saved(path: Path) -> tuple[TableFile, QLearningAgent | None]:
    """Reads a file and, if it is an agent file, its agent."""
    file = read_table_file(path)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)  # of another class, but nothing learns here
        return file, QLearningAgent.load(path) if file.is_agent else None


def learnt_in(file: TableFile, agent: Any, env_info: EnvInfo, holds: type | None) -> Any:
    """Returns the agent, table, policy or values of a file, if they fit the env."""
    q = contents_of_file(file, env_info, holds)
    return agent if agent and not holds else q


def describe(env_info: EnvInfo) -> str:
    """Says in a line which env this is."""
    layout, model = env_info.layout, env_info.model
    limit = model.time_limit
    parts = [message("show.steps", limit) if limit else message("show.unlimited")]
    if not layout.is_lake:
        spec = env_info.env.unwrapped.spec
        given = spec.kwargs.items() if spec else ()
        named = [f"{name}={value}" for name, value in given if name != "render_mode"]
        name = spec.id if spec else type(env_info.env.unwrapped).__name__
        return message("show.env", ", ".join([name, *named, *parts]))
    physics, usual = layout.physics, type(layout.physics)()
    ice = message("show.slippery" if physics.is_slippery else "show.firm")
    idle = {"is_slippery", *physics.idle_settings(layout.desc)}
    parts += [
        f"{name}={value}"
        for name, value in vars(physics).items()
        if name not in idle and value != getattr(usual, name)
    ]
    if not np.allclose(model.start * start_cells(layout.desc).sum(), start_cells(layout.desc)):
        starts = list(map(str, np.flatnonzero(model.start)))
        named = starts[:_MOST_STARTS_NAMED] + ["…"] * (len(starts) > _MOST_STARTS_NAMED)
        parts.append(message("show.starts", " ".join(named)))
    return message("show.lake", ", ".join(["{}x{}".format(*layout.desc.shape), ice, *parts]))


def _is_stock_size(agent: QLearningAgent) -> bool:
    """Whether a table is CliffWalking's or Taxi's, whose agents did not name them in format 1."""
    return agent.q.shape in ((48, 4), (500, 6))


def _course_env(file: TableFile, settings: Mapping[str, Any]) -> Env:
    # Only envs that we know: an id such as "module:Env-v0" would import whatever it names.
    env_id, kwargs = _TWINS.get(str(file.env_id), str(file.env_id)), dict(file.env_kwargs or {})
    name = env_id.partition("-")[0]
    if name in ("Taxi", "CliffWalking"):
        env_id = str(newest_id(name))
        kwargs = {key: kwargs[key] for key in ["max_episode_steps"] if key in kwargs}
    elif not env_id.startswith("FrozenQ/") or env_id not in gym.registry:
        raise ValueError(message("show.unknown_env", file.env_id))
    return make_quietly(env_id, {**kwargs, **settings})


def fits_env(table: Any, env_info: EnvInfo) -> bool:
    """Whether a file's table can be read for an env."""
    try:
        contents_of(table, env_info.layout.shape)
    except ValueError:
        return False
    return True


def stock_env_that_fits(table: Any) -> str | None:
    """Returns the id of the env of Gymnasium's that has this table's size, if one has."""
    ids = (*_TWINS.values(), newest_id("CliffWalking"), newest_id("Taxi"))
    return next((each for each in ids if each and fits_env(table, EnvInfo(gym.make(each)))), None)


def _assumed_env(table: Any, settings: Mapping[str, Any]) -> Env:
    env_id = stock_env_that_fits(table) or DEFAULT_LAKE
    try:
        contents_of(table, EnvInfo(gym.make(env_id)).layout.shape)
    except ValueError as error:
        raise ValueError(message("show.no_fit", error)) from None
    return make_quietly(env_id, settings)


def success_on_other_ice(env: Env, q: Any, discount: float | None) -> float | None:
    """Returns the success on firm ice for a slippery lake, or the reverse, if it is far better."""
    assert env.spec is not None
    other = make_quietly(env.spec, {"is_slippery": not gym_internals.physics_of(env).is_slippery})
    here, there = (evaluate(each, q, discount=discount) for each in (env, other))
    shares = [(each.success or 0) / (each.best_success or 1) for each in (here, there)]
    return there.success if shares[1] >= shares[0] + _FAR_BETTER else None


def fits_another_map(q: Any, env_info: EnvInfo) -> bool:
    """Learning leaves a hole's row level. Here a hole has learnt, and some ice has not."""
    estimate, live = estimate_of(q, env_info), env_info.layout.live
    if not env_info.layout.is_lake or estimate.kind != Q:
        return False
    has_learnt = np.ptp(estimate.table, axis=1) > 0
    return bool(has_learnt[~live].any() and not estimate.table[live].any(axis=1).all())
