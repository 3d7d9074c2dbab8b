"""The env that an agent learnt on, as plain data from which it can be made again."""

import json
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any, NamedTuple

import gymnasium as gym
import numpy as np

from gym_frozenq.adapters import gym_internals
from gym_frozenq.adapters.env_info import EnvInfo, has_model
from gym_frozenq.adapters.gym_internals import Env
from gym_frozenq.envs.making import make_lake
from gym_frozenq.lake.dynamics import build_dynamics
from gym_frozenq.lake.physics import Physics
from gym_frozenq.lake.tiles import start_cells
from gym_frozenq.lake.transitions import Transitions
from gym_frozenq.locales import message
from gym_frozenq.mdp.model import Model


class EnvDescription(NamedTuple):
    """What an agent file says of its env. An env that was edited has at most its `map`.

    Attributes:
        map: A lake's rows.
        lake: The other arguments of `make_lake`.
        env: For any other env, the arguments of `gym.make`.
        starts: Pairs of a state and its chance, where they are not the env's usual ones.
    """

    map: list[str] | None = None
    lake: dict[str, Any] | None = None
    env: dict[str, Any] | None = None
    starts: list[Any] | None = None

    def make(self, changes: Mapping[str, Any] | None = None) -> Env:
        """Makes the env again, with some arguments changed."""
        changes = changes or {}
        if self.map and self.lake is not None:
            # The file lists every setting, and those with no effect here would be warned of.
            given = {**self.lake, **changes}
            physics = Physics(**{k: v for k, v in given.items() if k in Physics.__annotations__})
            idle = physics.idle_settings(np.asarray(self.map, "c")).keys() - changes.keys()
            env: Env = make_lake(self.map, **{k: v for k, v in given.items() if k not in idle})
        elif self.env and self.env["id"] in gym.registry:
            # Only ids that are known already: "module:Env-v0" would import whatever it names.
            env = gym.make(**{**self.env, **changes})
        else:
            raise ValueError(message("env.unnamed"))
        if self.starts:
            chances = np.zeros(gym_internals.table_shape(env)[0])
            for state, chance in self.starts:
                chances[state] = chance
            env.unwrapped.initial_state_distrib = chances  # type: ignore[attr-defined]
        return env


class Witness:
    """Notes an env's map, starts and time limit now, and does the costly rest when asked."""

    def __init__(self, env: Env) -> None:
        # Not the outer wrappers, so that a recorder which is dropped can finish its file.
        self.env = (gym_internals.modifying_wrappers(env) or [env.unwrapped])[-1]
        self.limit, self._origin = gym_internals.time_limit_of(env), EnvDescription()
        self.look_again()

    def look_again(self) -> None:
        """Notes the map and the starts as they are now."""
        if self.env is not None:
            is_lake = gym_internals.family_of(self.env) == gym_internals.LAKE
            self._lake = EnvInfo(self.env).bare_layout if is_lake else None
            self._starts = np.array(gym_internals.declared_starts(self.env), float)

    @classmethod
    def of(cls, origin: EnvDescription) -> "Witness":
        """Returns one that only repeats what a file says."""
        witness = object.__new__(cls)
        witness.env, witness._origin = None, origin  # type: ignore[assignment]
        return witness

    def __reduce__(self) -> tuple[Any, ...]:
        return Witness.of, (self.origin(),)

    @property
    def map(self) -> list[str] | None:
        """The lake's rows, if it was a lake."""
        return self._lake.map if self.env is not None and self._lake else self._origin.map

    def origin(self) -> EnvDescription:
        """Describes the env, after checking that the description is true to it."""
        if self.env is None or not has_model(self.env):
            return self._origin
        model, lake, unnamed = EnvInfo(self.env).model, self._lake, EnvDescription(self.map)
        limit = min(filter(None, (self.limit, model.time_limit)), default=-1)
        if lake:
            usual = start_cells(lake.desc) * 1.0
            is_unedited = getattr(
                self.env, "is_as_built", False
            ) and not gym_internals.modifying_wrappers(self.env)
            built = model.dynamics if is_unedited else build_dynamics(lake.desc, lake.physics)
            origin = unnamed._replace(lake={**asdict(lake.physics), "max_episode_steps": limit})
        else:
            spec = self.env.unwrapped.spec
            try:
                assert spec is not None
                given = {"id": spec.id, **spec.kwargs, "max_episode_steps": limit}
                given.pop("render_mode", None)
                origin = EnvDescription(env=json.loads(json.dumps(given)))
                fresh = EnvInfo(origin.make()).model
            except (
                AssertionError,
                TypeError,
                ValueError,
            ):  # an env with no id, or with arguments that are not plain data
                return unnamed
            built, usual = fresh.dynamics, fresh.start
        has_moved_on = bool(
            lake and lake.desc.tobytes() != model.layout.desc.tobytes()
        )  # to another random map
        # An env of the user's own comes back from its id, own `step` and all.
        is_plain = self.env is self.env.unwrapped and not (
            lake and gym_internals.modifying_wrappers(self.env)
        )
        if not (has_moved_on and is_plain) and not _is_alike(model, built, is_plain):
            return unnamed
        starts = self._starts if is_plain and lake else model.start
        if model.inexact_reason or np.allclose(starts, usual / usual.sum()):
            return origin
        return origin._replace(starts=[[int(s), float(starts[s])] for s in np.flatnonzero(starts)])


def _is_alike(model: Model, built: Transitions, is_plain: bool) -> bool:
    """Compares by backing up random values, since outcomes may be listed in another order."""
    if (
        (model.inexact_reason and not is_plain)
        or model.layout.observation_map
        or (not is_plain and model.truncations.any())
    ):
        return False
    if built is model.dynamics:
        return True
    values, live = np.random.default_rng(0).random(built.n_states), model.layout.live
    ours, theirs = (each.backup(values, 1.0)[live] for each in (model.dynamics, built))
    return ours.shape == theirs.shape and np.allclose(ours, theirs, rtol=1e-9, atol=1e-12)
