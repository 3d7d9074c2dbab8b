"""The table of our env ids."""

from typing import Any, NamedTuple

import gymnasium as gym

from gym_frozenq.locales import N_


class RegisteredLake(NamedTuple):
    """One registered lake. `frozenq list` shows its `description`."""

    description: str
    time_limit: int
    reward_threshold: float
    kwargs: dict[str, Any]


class DefaultSetting(float):
    """A setting that an id brings. If another map makes it idle, there is no warning."""


class LakeArguments(dict[str, Any]):
    """A spec's arguments, which let `gym.make_vec` take `vector_kwargs` for a native env.

    Gymnasium refuses them for any id with a `vector_entry_point`. But first it asks its own copy
    of the spec's arguments for that option, with the caller's value as the default. So we can
    take them in here as plain arguments, and need not patch Gymnasium.
    """

    _is_native = True

    def pop(self, name: str, /, *default: Any) -> Any:  # noqa: D102
        value = super().pop(name, *default)
        if name == "vectorization_mode":
            self._is_native = getattr(value, "value", value) in (None, "vector_entry_point")
        if name == "vector_kwargs" and self._is_native:
            self.update(value)
            return {}
        return value


def _firm(rows: str, **kwargs: Any) -> dict[str, Any]:
    return {"desc": rows.split(), "is_slippery": False, **kwargs}


def _random(side: int) -> RegisteredLake:
    kwargs = {"map_size": side, "map_seed": 0, "is_slippery": False}
    return RegisteredLake(
        N_("A lake to explore, on a map drawn from map_seed"), 25 * side, 0.95, kwargs
    )


DEFAULT_LAKE = "FrozenQ/FrozenLake-v1"
LAKES = {
    "FrozenQ/FrozenLake-v1": RegisteredLake(
        N_("Gymnasium's slippery 4x4 lake"), 100, 0.70, {"map_name": "4x4"}
    ),
    "FrozenQ/FrozenLake8x8-v1": RegisteredLake(
        N_("Gymnasium's slippery 8x8 lake"), 200, 0.85, {"map_name": "8x8"}
    ),
    "FrozenQ/Classroom-v0": RegisteredLake(
        N_("A first lake, with no slipping"), 100, 0.95, _firm("SFFF FHFF FFFH FFFG")
    ),
    "FrozenQ/Random8x8-v0": _random(8),
    "FrozenQ/Random16x16-v0": _random(16),
    "FrozenQ/Random32x32-v0": _random(32),
    "FrozenQ/Windy-v0": RegisteredLake(
        N_("Gusts blow toward the holes, so the best first move is upwind"),
        100,
        0.80,
        _firm("FFFFFF FFFFFF FFFFFF SFFFFG FHHHHH", wind="down", wind_strength=DefaultSetting(0.2)),
    ),
    "FrozenQ/ThinIce-v0": RegisteredLake(
        N_("The discount decides between a short risky way and a long safe one"),
        100,
        0.95,
        _firm("SFTFG FWWWF FWHWF FFFFF", break_chance=DefaultSetting(0.25)),
    ),
    "FrozenQ/Cliff-v0": RegisteredLake(
        N_("Each step costs; Q-learning walks along the edge, and SARSA keeps away"),
        100,
        -14.0,
        _firm("FFFFFFFFFFFF " * 3 + "SHHHHHHHHHHG", reward_schedule=(0, -100, -1)),
    ),
    "FrozenQ/Maze-v0": RegisteredLake(
        N_("The textbook's maze, where planning saves many episodes"),
        10_000,
        0.95,
        _firm("FFFFFFFWG FFWFFFFWF SFWFFFFWF FFWFFFFFF FFFFFWFFF FFFFFFFFF"),
    ),
}
PROCEDURAL_ID = "FrozenQ/Procedural-v0"
PROCEDURAL_DESCRIPTION = N_("A new map in each episode, for networks and language models")
_ENTRY_POINTS = {
    "entry_point": "gym_frozenq.envs.lake_env:LakeEnv",
    "vector_entry_point": "gym_frozenq.envs.vector:LakeVectorEnv",
}


def register_lake(env_id: str, kwargs: dict[str, Any], **spec: Any) -> None:
    """Adds one id to Gymnasium's registry. `spec` has more arguments for `gym.register`."""
    gym.register(
        env_id,
        kwargs=LakeArguments(kwargs),
        # The env makes these checks itself, without two more calls in every step.
        order_enforce=False,
        disable_env_checker=True,
        **{**_ENTRY_POINTS, **spec},
    )


def register_lakes() -> None:
    """Adds all of `LAKES`, and the procedural lake."""
    for env_id, (_, limit, threshold, kwargs) in LAKES.items():
        register_lake(env_id, kwargs, max_episode_steps=limit, reward_threshold=threshold)
    register_lake(
        PROCEDURAL_ID,
        {},
        entry_point="gym_frozenq.envs.procedural:ProceduralEnv",
        vector_entry_point="gym_frozenq.envs.procedural_vector:ProceduralVectorEnv",
        max_episode_steps=100,
    )
