"""The env that an agent learnt on, as plain data from which it can be made again."""

import json
import warnings
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

import gymnasium as gym
import numpy as np

from gym_frozenq.adapters import gym_internals
from gym_frozenq.adapters.env_info import EnvInfo, has_model
from gym_frozenq.adapters.gym_internals import Env
from gym_frozenq.envs.lake_env import LakeEnv
from gym_frozenq.envs.making import MDP_ID, make_quietly, register_mdp
from gym_frozenq.lake.dynamics import Floats, build_dynamics
from gym_frozenq.lake.tiles import start_cells
from gym_frozenq.lake.transitions import Transitions
from gym_frozenq.locales import _
from gym_frozenq.mdp.layout import Layout
from gym_frozenq.mdp.model import Model

_MOST_NUMBERS = 6 * 300_000  # an MDP's table has six columns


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
        if self.env and self.env["id"] == MDP_ID:
            register_mdp()
        if self.map and self.lake is not None:
            env = make_quietly(self.map, self.lake, **changes)
        elif self.env and self.env["id"] in gym.registry:
            # Only ids that are known already: "module:Env-v0" would import whatever it names.
            env = gym.make(**{**self.env, **changes})
        else:
            raise ValueError(
                _("its env was edited, wrapped, or is your own, so the file cannot name it")
            )
        if self.starts:
            chances = np.zeros(gym_internals.table_shape(env)[0])
            for state, chance in self.starts:
                chances[state] = chance
            env.unwrapped.initial_state_distrib = chances  # type: ignore[attr-defined]
        return env

    def describe(self) -> "EnvDescription":
        """Returns itself, so that it can stand for an `EnvSnapshot` whose env is gone."""
        return self

    def refreshed(self) -> "EnvDescription":
        """Returns itself, since there is no env to look at again."""
        return self

    def has_old_map(self) -> bool:
        """Returns False, since there is no env whose map could change."""
        return False

    def is_of(self, env: Env) -> bool:
        """Returns False, since its env is gone."""
        return False


@dataclass(frozen=True, eq=False)
class EnvSnapshot:
    """An env, with the map, starts and time limit that it had at one moment.

    Taking one is quick. Describing the env can be slow, so that waits until someone asks.
    A deep copy or a pickle of a snapshot is its description.
    """

    env: Env
    time_limit: int | None
    lake: Layout | None
    starts: Floats

    @classmethod
    def of(cls, env: Env, time_limit: int | None = None) -> "EnvSnapshot":
        """Takes a snapshot now. The time limit is the env's own, unless one is given."""
        # Not the outer wrappers, so that a recorder which is dropped can finish its file.
        inner = (gym_internals.modifying_wrappers(env) or [env.unwrapped])[-1]
        is_lake = gym_internals.family_of(env) == gym_internals.LAKE
        return cls(
            inner,
            time_limit or gym_internals.time_limit_of(env),
            EnvInfo(inner).bare_layout if is_lake else None,
            np.array(gym_internals.declared_starts(env), float),
        )

    def refreshed(self) -> "EnvSnapshot":
        """Takes a new snapshot of the same env."""
        return self.of(self.env, self.time_limit)

    def has_old_map(self) -> bool:
        """Whether the env is one of our lakes, and has been given another map since."""
        lake, base = self.lake, self.env.unwrapped
        return lake is not None and isinstance(base, LakeEnv) and base.desc is not lake.desc

    def is_of(self, env: Env) -> bool:
        """Whether it was taken of this very env, whatever map that has by now."""
        return self.env.unwrapped is env.unwrapped

    def __reduce__(self) -> tuple[Any, ...]:
        return EnvDescription, tuple(self.describe())

    @property
    def map(self) -> list[str] | None:
        """The lake's rows, if it was a lake."""
        return self.lake.map if self.lake else None

    def describe(self) -> EnvDescription:
        """Describes the env. If that would not make the same env again, it tells only the map."""
        env, lake, only_the_map = self.env, self.lake, EnvDescription(self.map)
        if not has_model(env):
            return self._by_id(self.time_limit or -1) if env is env.unwrapped else only_the_map
        model, is_modified = EnvInfo(env).model, bool(gym_internals.modifying_wrappers(env))
        limit = min(filter(None, (self.time_limit, model.time_limit)), default=-1)
        if lake:
            found = EnvDescription(
                self.map, {**lake.physics.arguments(), "max_episode_steps": limit}
            )
            is_unedited = getattr(env, "is_unedited", False) and not is_modified
            built = model.dynamics if is_unedited else build_dynamics(lake.desc, lake.physics)
            usual = start_cells(lake.desc, lake.physics.tile_table) * 1.0
        elif (found := self._by_id(limit)).env:
            try:
                fresh = EnvInfo(found.make()).model
            except (AssertionError, TypeError, ValueError):  # JSON has changed its arguments
                return only_the_map
            built, usual = fresh.dynamics, fresh.start
        else:
            return only_the_map
        has_new_map = bool(lake and lake.desc.tobytes() != model.layout.desc.tobytes())
        # An env of the user's own comes back from its id, own `step` and all.
        is_plain = env is env.unwrapped and not (lake and is_modified)
        if not (has_new_map and is_plain) and not _is_alike(model, built, is_plain):
            return only_the_map
        starts = self.starts if is_plain and lake else model.start
        if model.inexact_reason or np.allclose(starts, usual / usual.sum()):
            return found
        return found._replace(starts=[[int(s), float(starts[s])] for s in np.flatnonzero(starts)])

    def _by_id(self, limit: int) -> EnvDescription:
        """Returns the arguments of `gym.make`, if the env has an id and they are plain data."""
        if spec := self.env.unwrapped.spec:
            given = {"id": spec.id, **spec.kwargs, "max_episode_steps": limit}
            given.pop("render_mode", None)
            with suppress(TypeError, ValueError):
                return EnvDescription(env=json.loads(json.dumps(given, default=_as_list)))
        return EnvDescription()


def _as_list(value: Any) -> Any:
    """Lets a file hold the arrays among an env's arguments, unless they would outweigh it."""
    if not isinstance(value, np.ndarray | np.generic) or value.size > _MOST_NUMBERS:
        raise TypeError
    return value.tolist()


def warn_of_another_lake(made_for: list[str] | None, given: list[str] | None) -> None:
    """Warns if an agent was made for another map of the same size."""
    if made_for and given and made_for != given:
        warnings.warn(
            _(
                "This agent was made for another lake of the same size. Make one from this "
                "env or, to carry the table over on purpose, pass agent.q (as initial_q= "
                "to train on)."
            ),
            stacklevel=4,
        )


def _is_alike(model: Model, built: Transitions, is_plain: bool) -> bool:
    """Whether an env with the `built` transitions would behave as the model does."""
    if (
        (model.inexact_reason and not is_plain)
        or model.layout.observation_map
        or (not is_plain and model.truncations.any())
    ):
        return False
    ours = model.dynamics
    if (ours.n_states, ours.n_actions) != (built.n_states, built.n_actions):
        return False
    return ours is built or not ours.differs_from(built)[model.layout.live].any()
