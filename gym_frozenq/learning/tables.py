"""Fits a user's agent, table or table file to an env."""

import warnings
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gym_frozenq.envs.inspection import Env, rows_of, table_shape
from gym_frozenq.formats.files import PathLike, naming
from gym_frozenq.formats.table_files import read_table_file
from gym_frozenq.formats.tables import as_table
from gym_frozenq.learning.tabular import TabularAgent


def read_q(path: PathLike, env: Env) -> NDArray[np.float64]:
    """Reads a Q-table for `env` from an agent file, `.npy`, text, CSV, JSON or a pickle.

    Raises:
        ValueError: Naming the file and what is wrong with it.
    """
    shape, stored = table_shape(env), read_table_file(path)
    with naming(Path(path)):
        return as_table(stored.table, shape)


def check_agent_fits(env: Env, agent: Any) -> None:
    """Refuses one of our agents whose table does not fit, and warns if only the map differs."""
    if not isinstance(agent, TabularAgent):
        return
    shape, rows = table_shape(env), rows_of(env)
    if agent.q.shape != shape:
        raise ValueError(
            f"this agent was made for another lake: its table is {agent.q.shape} and this env "
            f"needs {shape}; make one from this env: {type(agent).__name__}(env)"
        )
    if agent.map and rows and agent.map != rows:
        warnings.warn(
            "This agent was made for another lake of the same size. Make one from this env or, "
            "to carry the table over on purpose, pass agent.q (as initial_q= to train on).",
            stacklevel=3,
        )
