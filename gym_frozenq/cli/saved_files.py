"""What `show` and `grade` need to read a saved file, and to tell if it fits an env."""

import warnings
from pathlib import Path
from typing import Any

import gymnasium as gym
import numpy as np

from gym_frozenq.adapters import gym_internals
from gym_frozenq.adapters.env_info import EnvInfo, has_model
from gym_frozenq.adapters.gym_internals import Env, time_limit_of
from gym_frozenq.adapters.tables import contents_of_file, estimate_of
from gym_frozenq.agents.q_learning import QLearningAgent
from gym_frozenq.agents.tabular import TabularAgent
from gym_frozenq.analysis.evaluation import evaluate
from gym_frozenq.envs.making import make_quietly, newest_id
from gym_frozenq.formats.tables.any_file import TableFile, read_table_file
from gym_frozenq.formats.tables.containers import contents_of
from gym_frozenq.lake.tiles import start_cells
from gym_frozenq.locales import N_, _, ngettext
from gym_frozenq.mdp.estimate import Q

OUR_VERSION_OF = {
    "FrozenLake-v1": "FrozenQ/FrozenLake-v1",
    "FrozenLake8x8-v1": "FrozenQ/FrozenLake8x8-v1",
}
_FAR_BETTER = 0.3  # of each lake's own ceiling
_MOST_STARTS_NAMED = 8

DISCOUNT_SOURCES = {
    "given": N_("γ = {discount:g}, as given."),
    "told": N_("γ = {discount:g}, as the file says."),
    "default": N_("γ = {discount:g} is assumed; for another, use --discount."),
}


def read_saved(path: Path) -> tuple[TableFile, QLearningAgent | None]:
    """Reads a file and, if it is an agent file, its agent."""
    file = read_table_file(path)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)  # of another class, but nothing learns here
        return file, QLearningAgent.load(path) if file.is_agent else None


def learnt_in(
    file: TableFile, agent: TabularAgent | None, env_info: EnvInfo, holds: type | None
) -> Any:
    """Returns the agent, table, policy or values of a file, if they fit the env."""
    q = contents_of_file(file, env_info, holds)
    return agent if agent and not holds else q


def describe(env_info: EnvInfo) -> str:
    """Says in a line which env this is."""
    layout, env = env_info.layout, env_info.env
    limit = env_info.model.time_limit if has_model(env) else time_limit_of(env)
    parts = [ngettext("{n} step", "{n} steps", limit) if limit else _("unlimited steps")]
    if not layout.is_lake:
        spec = env_info.env.unwrapped.spec
        given = spec.kwargs.items() if spec else ()
        unsaid = ("render_mode", "transitions", "start", "state_names")  # an MDP's are long
        named = [f"{name}={x}" for name, x in given if name not in unsaid and x is not None]
        name = spec.id if spec else type(env_info.env.unwrapped).__name__
        return _("Env: {settings}", settings=", ".join([name, *named, *parts]))
    physics, usual = layout.physics, type(layout.physics)()
    ice = _("slippery") if physics.is_slippery else _("not slippery")
    idle = {"is_slippery", *physics.idle_settings(layout.desc)}
    parts += [
        f"{name}={''.join(value) if name == 'tiles' else value}"
        for name, value in physics.arguments().items()
        if name not in idle and value != getattr(usual, name)
    ]
    marked = start_cells(layout.desc, physics.tile_table)
    if not np.allclose(env_info.model.start * marked.sum(), marked):
        starts = list(map(str, np.flatnonzero(env_info.model.start)))
        named = starts[:_MOST_STARTS_NAMED] + ["…"] * (len(starts) > _MOST_STARTS_NAMED)
        parts.append(_("starts in {states}", states=" ".join(named)))
    return _(
        "Lake: {settings}", settings=", ".join(["{}x{}".format(*layout.desc.shape), ice, *parts])
    )


def fits_env(table: Any, env_info: EnvInfo) -> bool:
    """Whether a file's table can be read for an env."""
    try:
        contents_of(table, env_info.layout.shape)
    except ValueError:
        return False
    return True


def stock_env_that_fits(table: Any) -> str | None:
    """Returns the id of the env of Gymnasium's that has this table's size, if one has."""
    ids = (*OUR_VERSION_OF.values(), newest_id("CliffWalking"), newest_id("Taxi"))
    return next((each for each in ids if each and fits_env(table, EnvInfo(gym.make(each)))), None)


def success_on_other_ice(env: Env, q: Any, discount: float | None) -> float | None:
    """Returns the success on firm ice for a slippery lake, or the reverse, if it is far better."""
    assert env.spec is not None
    other = make_quietly(env.spec, {"is_slippery": not gym_internals.physics_of(env).is_slippery})
    here, there = (evaluate(each, q, discount=discount) for each in (env, other))
    shares = [(each.success or 0) / (each.best_success or 1) for each in (here, there)]
    return there.success if shares[1] >= shares[0] + _FAR_BETTER else None


def fits_another_map(q: Any, env_info: EnvInfo) -> bool:
    """Whether a hole has learnt values while some ice has none, as on another map."""
    estimate, live = estimate_of(q, env_info), env_info.layout.live
    if not env_info.layout.is_lake or estimate.kind != Q:
        return False
    has_learnt = np.ptp(estimate.table, axis=1) > 0
    return bool(has_learnt[~live].any() and not estimate.table[live].any(axis=1).all())
