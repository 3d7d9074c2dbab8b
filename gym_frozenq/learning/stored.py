"""Opens a saved agent or table together with the lake that it belongs to."""

from pathlib import Path
from typing import Any, NamedTuple

import gymnasium as gym

from gym_frozenq.envs.inspection import Env, map_of, physics_of, table_shape, time_limit_of
from gym_frozenq.envs.making import make_env, make_lake
from gym_frozenq.formats.files import naming
from gym_frozenq.formats.table_files import TableFile, read_table_file
from gym_frozenq.formats.tables import as_table
from gym_frozenq.learning.agents import QLearningAgent

_TWINS = {"FrozenLake-v1": "FrozenQ/FrozenLake-v1", "FrozenLake8x8-v1": "FrozenQ/FrozenLake8x8-v1"}


class Stored(NamedTuple):
    """An agent or an array, its lake, and a line that says which lake that is and why."""

    q: Any
    env: Env
    about: str


def open_stored(path: Path, lake: Any, settings: dict[str, Any]) -> Stored:
    """Reads a file for the given `lake` (an id or a map's path) or, if None, the one it tells."""
    file = read_table_file(path)
    if lake is not None:
        env, why = make_env(lake, **settings), "as given"
    elif file.env_kwargs is not None:
        with naming(path, "the lake that it names cannot be made; give it with --env or --map"):
            env, why = _told_lake(file, settings), "as the file says"
    elif file.is_agent:
        raise ValueError(
            f"{path}: its lake was edited, or was no lake; give one with --env or --map"
        )
    else:
        with naming(path):
            env = _stock_lake_for(file.table, settings)
        why = "assumed from the table's size; for another, use --env, --map or --no-slippery"
    with naming(path):
        table = as_table(file.table, table_shape(env))
    rows, cols = map_of(env).shape
    ice = "slippery" if physics_of(env).is_slippery else "not slippery"
    about = f"Lake: {rows}x{cols}, {ice}, {time_limit_of(env) or 'unlimited'} steps ({why})"
    return Stored(QLearningAgent.load(path) if file.is_agent else table, env, about)


def _told_lake(file: TableFile, settings: dict[str, Any]) -> Env:
    kwargs = {**(file.env_kwargs or {}), **settings}
    if file.env_id is None:
        return make_lake(list(kwargs.pop("desc")), **kwargs)
    # Only lakes that we know: an id such as "module:Env-v0" would import whatever it names.
    env_id = _TWINS.get(file.env_id, file.env_id)
    if not env_id.startswith("FrozenQ/") or env_id not in gym.registry:
        raise ValueError(f"{file.env_id!r} is no FrozenLake")
    return gym.make(env_id, **kwargs)


def _stock_lake_for(table: Any, settings: dict[str, Any]) -> Env:
    errors = []
    for env_id in _TWINS.values():
        env = gym.make(env_id, **settings)
        try:
            as_table(table, table_shape(env))
        except ValueError as error:
            errors.append(error)
        else:
            return env
    raise ValueError(f"{errors[0]} (if so, give the lake with --env or --map)")
