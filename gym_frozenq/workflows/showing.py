"""Opens a saved agent, table or policy together with the env that it belongs to."""

import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import gymnasium as gym
import numpy as np

from gym_frozenq.agents.q_learning import QLearningAgent
from gym_frozenq.analysis.evaluation import evaluate
from gym_frozenq.envs.idle_settings import make_quietly
from gym_frozenq.formats.files import naming
from gym_frozenq.formats.tables.any_file import TableFile, read_table_file
from gym_frozenq.formats.tables.containers import contents_of
from gym_frozenq.lake.tiles import start_cells
from gym_frozenq.locales import say
from gym_frozenq.mdp import stack
from gym_frozenq.mdp.estimate import Q
from gym_frozenq.mdp.from_env import Reading
from gym_frozenq.mdp.from_user import contents_of_file, estimate_of
from gym_frozenq.mdp.stack import Env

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
    language: str = "en",
) -> Shown:
    """Reads a file for the given env (an id or a map's path) or, if None, the one that it tells."""
    file = read_table_file(path)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "This file was saved by")  # nothing will learn here
        agent = QLearningAgent.load(path) if file.is_agent else None
    if source is not None:
        env, why = make_quietly(source, settings), "given"
    elif file.env_id or (agent and (agent.map or agent.origin.env or not _is_stock_size(agent))):
        with naming(path, "the env that it names cannot be made; give it with --env or --map"):
            env = agent.origin.make(settings) if agent else _course_env(file, settings)
        is_lake = stack.family_of(env) == stack.LAKE
        is_told = agent or not is_lake or "is_slippery" in {**(file.env_kwargs or {}), **settings}
        why = "told" if is_told else "ice_assumed"
    else:
        with naming(path):
            env, why = _env_that_fits(file.table, settings), "assumed"
    reading = Reading(env)
    with naming(path):
        q = contents_of_file(file, reading, holds)
        q = agent if agent and not holds else q
        estimate = estimate_of(q, reading, discount)
    gamma_why = "given" if discount is not None else "default" if file.discount is None else "told"
    discount = file.discount if discount is None else discount
    about = [
        f"{describe(reading, language)} ({say(f'show.{why}', language)})",
        say(f"show.holds.{estimate.kind}", language),
        say(f"show.discount.{gamma_why}", language, estimate.discount_or(discount)),
    ]
    if reading.layout.is_lake and why.endswith("assumed") and "is_slippery" not in settings:
        about += _on_other_ice(env, q, discount, language)
    is_guess = source is None and not agent and reading.layout.is_lake and estimate.kind == Q
    if is_guess and _fits_another_map(estimate.table, reading.layout.live):
        about.append(say("show.other_map", language))
    return Shown(q, env, discount, about)


def describe(reading: Reading, language: str) -> str:
    """Says in a line which env this is."""
    layout, model = reading.layout, reading.model
    limit = model.time_limit
    parts = [say("show.steps", language, limit) if limit else say("show.unlimited", language)]
    if not layout.is_lake:
        spec = reading.env.unwrapped.spec
        given = spec.kwargs.items() if spec else ()
        named = [f"{name}={value}" for name, value in given if name != "render_mode"]
        name = spec.id if spec else type(reading.env.unwrapped).__name__
        return say("show.env", language, ", ".join([name, *named, *parts]))
    physics, usual = layout.physics, type(layout.physics)()
    ice = say("show.slippery" if physics.is_slippery else "show.firm", language)
    idle = {"is_slippery", *physics.idle_settings(layout.desc)}
    parts += [
        f"{name}={value}"
        for name, value in vars(physics).items()
        if name not in idle and value != getattr(usual, name)
    ]
    if not np.allclose(model.start * start_cells(layout.desc).sum(), start_cells(layout.desc)):
        starts = list(map(str, np.flatnonzero(model.start)))
        named = starts[:_MOST_STARTS_NAMED] + ["…"] * (len(starts) > _MOST_STARTS_NAMED)
        parts.append(say("show.starts", language, " ".join(named)))
    return say("show.lake", language, ", ".join(["{}x{}".format(*layout.desc.shape), ice, *parts]))


def _is_stock_size(agent: QLearningAgent) -> bool:
    """Whether a table is CliffWalking's or Taxi's, whose agents did not name them in format 1."""
    return agent.q.shape in ((48, 4), (500, 6))


def _newest(name: str) -> str:
    """Returns the id that this Gymnasium has for one of its own envs."""
    return max(each for each in gym.registry if each.startswith(f"{name}-v"))


def _course_env(file: TableFile, settings: Mapping[str, Any]) -> Env:
    # Only envs that we know: an id such as "module:Env-v0" would import whatever it names.
    env_id, kwargs = _TWINS.get(str(file.env_id), str(file.env_id)), dict(file.env_kwargs or {})
    name = env_id.partition("-")[0]
    if name in ("Taxi", "CliffWalking"):
        env_id = _newest(name)
        kwargs = {key: kwargs[key] for key in ["max_episode_steps"] if key in kwargs}
    elif not env_id.startswith("FrozenQ/") or env_id not in gym.registry:
        raise ValueError(f"{file.env_id!r} is not FrozenLake, CliffWalking or Taxi")
    return make_quietly(env_id, {**kwargs, **settings})


def _env_that_fits(table: Any, settings: Mapping[str, Any]) -> Env:
    errors = []
    for env_id in (*_TWINS.values(), _newest("CliffWalking"), _newest("Taxi")):
        try:
            contents_of(table, Reading(gym.make(env_id)).layout.shape)
        except ValueError as error:
            errors.append(error)
        else:
            return make_quietly(env_id, settings)
    raise ValueError(f"{errors[0]} (if it is for another env, give that with --env or --map)")


def _on_other_ice(env: Env, q: Any, discount: float | None, language: str) -> list[str]:
    assert env.spec is not None
    is_slippery = stack.physics_of(env).is_slippery
    other = make_quietly(env.spec, {"is_slippery": not is_slippery})
    here, there = (evaluate(each, q, discount=discount) for each in (env, other))
    shares = [(each.success or 0) / (each.best_success or 1) for each in (here, there)]
    if shares[1] < shares[0] + _FAR_BETTER:
        return []
    return [say("show.try_firm" if is_slippery else "show.try_slippery", language, there.success)]


def _fits_another_map(q: Any, live: Any) -> bool:
    """Learning leaves a hole's row level. Here a hole has learnt, and some ice has not."""
    has_learnt = np.ptp(q, axis=1) > 0
    return bool(has_learnt[~live].any() and not q[live].any(axis=1).all())
