"""Lets `gym.make` take the ids that Gymnasium has retired."""

import re
from collections.abc import Callable
from contextlib import ExitStack

import gymnasium as gym
from gymnasium.envs import registration
from gymnasium.envs.registration import EnvSpec


def successor_of(env_id: str) -> str | None:
    """Returns the newest version of one of Gymnasium's own ids, if this one is retired.

    >>> successor_of("FrozenLake-v0"), successor_of("FrozenLake-v1"), successor_of("FrozenLake-v9")
    ('FrozenLake-v1', None, None)
    """
    parts = re.fullmatch(r"(\w+)-v(\d+)", env_id)
    if not parts or env_id in gym.registry:
        return None
    newest = registration.find_highest_version(None, parts[1])
    if newest is None or newest < int(parts[2]):
        return None
    spec = gym.registry[f"{parts[1]}-v{newest}"]
    return spec.id if str(spec.entry_point).startswith("gymnasium.") else None


def spec_to_make(env_id: str) -> EnvSpec:
    """Returns the spec that `gym.make` would use for an id."""
    return registration._find_spec(env_id)


def accept_retired_ids(on_replaced: Callable[[str, str], None], undo: ExitStack) -> None:
    """Makes a retired id give its newest version, and calls `on_replaced` with both ids."""
    original = registration._find_spec

    def find_spec(env_id: str) -> EnvSpec:
        if successor := successor_of(env_id):
            on_replaced(env_id, successor)
        return original(successor or env_id)

    # Not `gym.make` itself, which a script may have imported by name already.
    registration._find_spec = find_spec
    undo.callback(setattr, registration, "_find_spec", original)
