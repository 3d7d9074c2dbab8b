"""Reads the lake out of an env, ours or stock, through any wrappers."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

import gymnasium as gym
import numpy as np

from gym_frozenq.envs.lake_env import LakeEnv
from gym_frozenq.lake.dynamics import build_dynamics
from gym_frozenq.lake.maps import map_rows
from gym_frozenq.lake.model import GOAL, HOLE, TIMEOUT, Lake
from gym_frozenq.lake.p_table import from_p_table
from gym_frozenq.lake.physics import Physics
from gym_frozenq.lake.tiles import Grid

Env = gym.Env[Any, Any]
TERMINATED = "terminated"  # an ending on an env that is no lake


def layers(env: Env) -> Iterator[Env]:
    """Yields each wrapper from the outside in, and then the env itself."""
    while isinstance(env, gym.Wrapper):
        yield env
        env = env.env
    yield env


def is_lake(env: Env) -> bool:
    """Tells our lakes, stock FrozenLake and their subclasses from other envs."""
    # By name, so that telling costs no import of Gymnasium's toy-text package.
    kinds = type(env.unwrapped).__mro__
    return LakeEnv in kinds or any(kind.__name__ == "FrozenLakeEnv" for kind in kinds)


def bare_lake(env: Env) -> Any:
    """Returns the unwrapped env, which must be a lake."""
    if not isinstance(env, gym.Env) or not is_lake(env):
        raise ValueError(
            f"this needs one FrozenLake env, not {env!r}; make it with "
            'gym.make("FrozenQ/FrozenLake-v1"), gym.make("FrozenLake-v1") or make_lake(...)'
        )
    return env.unwrapped


def map_of(env: Env) -> Grid:
    """Returns the map as the env understands it: to stock, any other letter than SHG is ice."""
    lake = bare_lake(env)
    if isinstance(lake, LakeEnv):
        return np.asarray(lake.desc, dtype="c")
    return np.frombuffer(
        np.asarray(lake.desc, dtype="c").tobytes().translate(_STOCK_LETTERS), "S1"
    ).reshape(lake.nrow, lake.ncol)


_STOCK_LETTERS = bytes(code if code in b"SHG" else ord("F") for code in range(256))


def physics_of(env: Env) -> Physics:
    """Returns the settings that the lake was made with."""
    lake = bare_lake(env)
    if isinstance(lake, LakeEnv):
        return lake.physics
    given = lake.spec.kwargs if lake.spec else {}
    return Physics(
        bool(given.get("is_slippery", True)),
        **{name: given[name] for name in ("success_rate", "reward_schedule") if name in given},
    )


def borrow_rng(env: Env) -> np.random.Generator:
    """Returns the env's generator, for use before its next step."""
    lake = env.unwrapped
    return lake.draws.lend() if isinstance(lake, LakeEnv) and lake.draws else lake.np_random


def is_unseeded(env: Env) -> bool:
    """Whether the env has not drawn or been given any random numbers yet."""
    lake = env.unwrapped
    return (lake.draws if isinstance(lake, LakeEnv) else lake._np_random) is None


def time_limit_of(env: Env) -> int | None:
    """Returns the tightest time limit around the env."""
    timers = [layer for layer in layers(env) if isinstance(layer, gym.wrappers.TimeLimit)]
    return min((timer._max_episode_steps for timer in timers), default=None)


def lake_of(env: Env) -> Lake:
    """Returns the lake as it is now, with edits to `P` and any `TransformReward` applied."""
    lake, desc = bare_lake(env), map_of(env)
    if isinstance(lake, LakeEnv):
        dynamics, start = lake.dynamics(), lake.start_chances()
    else:
        dynamics, start = from_p_table(lake.P, desc.size), lake.initial_state_distrib
    for layer in reversed(list(layers(env))):
        if isinstance(layer, gym.wrappers.TransformReward):
            paid, where = np.unique(dynamics.reward, return_inverse=True)
            changed = np.array([float(layer.reward(reward)) for reward in paid])
            dynamics = dynamics._replace(reward=changed[where].reshape(dynamics.reward.shape))
    return Lake(desc, dynamics, np.array(start, dtype=float), time_limit_of(env))


def recipe_of(env: Env, lake: Lake) -> dict[str, Any] | None:
    """Returns the arguments with which `make_lake` makes this lake again, unless it was edited."""
    physics = physics_of(env)
    pairs: Any = zip(build_dynamics(lake.desc, physics)[:3], lake.dynamics[:3], strict=True)
    likely = lake.dynamics.prob > 0
    if not all(a.shape == b.shape and not ((a != b) & likely).any() for a, b in pairs):
        return None
    return {**asdict(physics), "max_episode_steps": lake.time_limit or -1}


def rows_of(env: Env) -> list[str] | None:
    """Returns the map as strings, or None for an env that is no lake."""
    return map_rows(map_of(env)) if is_lake(env) else None


def outcome_of(lake: Any, terminated: bool) -> str:
    """Names how an episode has just ended. `lake` is the unwrapped lake, or None."""
    if not terminated:
        return TIMEOUT
    if lake is None:
        return TERMINATED
    return GOAL if lake.desc.flat[lake.s] == b"G" else HOLE


def table_shape(env: Env) -> tuple[int, int]:
    """Returns states × actions, for an env in which both are discrete."""
    if not isinstance(env, gym.Env):
        raise ValueError(f"expected one env from gym.make(...), not {env!r}")
    states, actions = env.observation_space, env.action_space
    if not isinstance(states, gym.spaces.Discrete) or not isinstance(actions, gym.spaces.Discrete):
        raise ValueError(
            f"a Q-table needs Discrete states and actions, but this env has {states} and "
            f"{actions}; use an env such as FrozenQ/FrozenLake-v1 or Taxi, or wrap this one so "
            "that each observation and action is one integer"
        )
    return int(states.n), int(actions.n)
