"""Checksums of all that decides a sweep's results, by which a stored study is recognised."""

import logging
import numbers
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.envs.registration import EnvSpec

from gym_frozenq.adapters.copying import Copier
from gym_frozenq.adapters.digest import checked_digest_of, digest_of
from gym_frozenq.adapters.env_info import EnvInfo
from gym_frozenq.adapters.gym_wrappers import resolved_spec
from gym_frozenq.adapters.libraries import version_of
from gym_frozenq.adapters.opaque import OpaqueError
from gym_frozenq.adapters.tables import table_of
from gym_frozenq.agents.catalogue import agent_class, settings_of
from gym_frozenq.agents.tabular import TabularAgent
from gym_frozenq.lake.tiles import TILES
from gym_frozenq.locales import _
from gym_frozenq.training.sweep.seeding import seeded_globals
from gym_frozenq.training.sweep.workers import RunConfig

_log = logging.getLogger("gym_frozenq")


def digests_of(configs: list[RunConfig], seeds: list[int]) -> dict[str, str | None]:
    """Returns a checksum of each part of a call, or None for a part that cannot have one."""
    return {
        "versions": digest_of(list(map(version_of, ("gym_frozenq", "gymnasium", "numpy")))),
        "env": _digest_of_each(configs, _env_of),
        "agent": _digest_of_each(configs, _agent_of),
        "episodes": digest_of(configs[0].episodes),
        "checkpoints": digest_of(configs[0].checkpoints),
        "seeds": digest_of(seeds),
    }


def _digest_of_each(configs: list[RunConfig], part_of: Callable[[RunConfig], object]) -> str | None:
    try:
        return checked_digest_of([part_of(each) for each in configs])
    except OpaqueError as error:
        _log.warning(
            _(
                "This study depends on {name}, which cannot be compared between calls. So "
                "no later call can reuse its runs, but read_sweep opens them",
                name=error.name,
            )
        )
        return None
    except Exception:  # such as a missing map: its runs will fail, and say why
        return None


def _env_of(config: RunConfig) -> object:
    """Returns a config's env, with the code or the map in place of each name for one."""
    source: Any = config.source
    if isinstance(source, Path):
        source = source.read_bytes()
    elif isinstance(source, EnvSpec):
        config.env_maker()  # imports its module, with the global generators put aside
        source = resolved_spec(source)
    tiles = {letter: tuple(tile) for letter, tile in TILES.items()}
    return source, config.env_kwargs, tiles, _chosen_by_the_code(config)


def _chosen_by_the_code(config: RunConfig) -> object:
    """Returns the id and the map that a user's code arrives at, by running a copy of that code.

    The code may compute an id or a file's name, so its own digest would miss a change of the map.
    """
    maker, source = config.env_maker(), config.source
    if not callable(maker) or isinstance(source, Path):
        return None
    copier, made = Copier(), []
    make = copier.copy(source) if callable(source) else partial(copier.copy(gym.make), source)
    for __ in range(2):
        base = make(**copier.copy(config.env_kwargs)).unwrapped
        made.append((base.spec and base.spec.id, np.asarray(getattr(base, "desc", ())).tolist()))
    return made[0] if made[0] == made[1] else None  # a random map says nothing of the study


def _agent_of(config: RunConfig) -> object:
    """Returns a config's agent, with `initial_q` as the table that it stands for."""
    kind, given = agent_class(config.agent), dict(config.agent_kwargs)
    # A class with an `initial_q` of its own may read more of it than the table.
    is_usual = settings_of(kind).get("initial_q") == settings_of(TabularAgent)["initial_q"]
    if is_usual and not isinstance(given.get("initial_q"), numbers.Number | np.ndarray | None):
        with seeded_globals(0), closing(config.make_env()) as env:
            layout = EnvInfo(env).layout
            given["initial_q"] = table_of(given["initial_q"], layout.shape, layout.parts)
    return kind, given
