"""Turns a sweep's grid into settings, and refuses what would have no effect."""

import inspect
import os
import warnings
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import fields
from importlib import import_module
from itertools import product
from typing import Any

import gymnasium as gym
from gymnasium.envs.registration import EnvSpec

from gym_frozenq import checks
from gym_frozenq.adapters.idle_settings import refuse_idle
from gym_frozenq.agents import catalogue
from gym_frozenq.envs.lake_env import LakeEnv
from gym_frozenq.envs.making import MDP_ID, make_quietly, newest_id
from gym_frozenq.formats.files import as_path
from gym_frozenq.lake.physics import Physics
from gym_frozenq.locales import _
from gym_frozenq.training.sweep.results import plain_value
from gym_frozenq.training.sweep.seeding import seeded_globals

_LAKE_SETTINGS = {*inspect.signature(LakeEnv).parameters, *(x.name for x in fields(Physics))}
_LAKE_SETTINGS = _LAKE_SETTINGS - {"settings"} | {"max_episode_steps"}


class SettingsGrid:
    """Every combination of some lists of values.

    Attributes:
        points: Each combination, as the values given and as plain ones.
    """

    def __init__(self, env_id: Any, grid: Mapping[str, Any], env_kwargs: Mapping[str, Any]) -> None:
        axes = {name: _values(values) for name, values in grid.items()}
        if not (isinstance(env_id, str | os.PathLike | EnvSpec) or callable(env_id)):
            if isinstance(env_id, gym.Env):
                raise ValueError(
                    _("each run needs a new env, so give its id, its spec or a function for it")
                )
            axes = {"env": list(env_id), **axes}
        if not all(axes.values()):
            raise ValueError(_("there is nothing to run: a list in grid is empty"))
        self._axes, self._env_id, self._fixed = axes, env_id, dict(env_kwargs)
        self._agents = [
            catalogue.agent_class(x) for x in axes.get("agent", [catalogue.DEFAULT_AGENT])
        ]
        own = [name for kind in self._agents for name in catalogue.settings_of(kind)]
        self._agent_names = dict.fromkeys([*own, *catalogue.all_settings()])
        self.points = [
            (dict(zip(axes, given, strict=True)), dict(zip(axes, named, strict=True)))
            for given, named in zip(
                product(*axes.values()), product(*map(_names, axes.values())), strict=True
            )
        ]

    def split(self, params: dict[str, Any]) -> tuple[Any, dict[str, Any], Any, dict[str, Any]]:
        """Returns a point's env and its arguments, and its agent and that one's."""
        rest = dict(params)
        source, agent = rest.pop("env", self._env_id), rest.pop("agent", catalogue.DEFAULT_AGENT)
        learning = {name: rest.pop(name) for name in self._agent_names if name in rest}
        if isinstance(source, str):
            source = as_path(source) if as_path(source).is_file() else _spec_of(source)
        elif isinstance(source, os.PathLike):
            source = as_path(source)
        return source, {**self._fixed, **rest}, agent, learning

    def check(self, spell: Callable[[str], str] = str) -> None:
        """Refuses a misspelt setting, and one that would make no difference to any run."""
        sources = self._axes.get("env", [self._env_id])
        ids = [str(getattr(x, "id", x)) for x in sources if not callable(x)]
        is_lake = [x != MDP_ID and ("FrozenLake" in x or "FrozenQ/" in x) for x in ids]
        if sum(is_lake) == len(sources):
            known = ["agent", *self._agent_names, *sorted(_LAKE_SETTINGS)]
            for name in self._axes.keys() - {"env"}:
                checks.one_of(_("each key of grid"), name, known)
        catalogue.refuse_unused(self._agents, self._axes.keys() & self._agent_names.keys(), spell)
        envs, given = {}, set[str]()
        for params, __ in self.points:
            source, kwargs = self.split(params)[:2]
            given |= kwargs.keys()
            if kwargs and not callable(source) and repr((source, kwargs)) not in envs:
                with suppress(Exception), seeded_globals(0):  # its runs will fail, and say why
                    envs[repr((source, kwargs))] = make_quietly(source, kwargs)
        refuse_idle(envs.values(), sorted(given), spell)


def _spec_of(env_id: str) -> EnvSpec | str:
    """Returns an id's spec, by which another process knows an env that this one registered.

    An id that has none is returned as it is: its runs will fail, and say why.
    """
    module, __, name = env_id.rpartition(":")
    if module:
        with suppress(Exception):
            import_module(module)
    if name not in gym.registry and (newest := newest_id(name)):
        warnings.warn(
            _("The id {env_id} has no version, so {newest} is used.", env_id=env_id, newest=newest),
            stacklevel=1,
        )
        name = newest
    return gym.registry.get(name, env_id)


def _values(given: Any) -> list[Any]:
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]


def _names(values: list[Any]) -> list[Any]:
    """Returns plain values, numbered where different things would otherwise share a name."""
    names = [each.id if isinstance(each, EnvSpec) else plain_value(each) for each in values]
    return [
        f"{name} #{names[: n + 1].count(name)}"
        if isinstance(name, str) and names.count(name) > 1
        else name
        for n, name in enumerate(names)
    ]
