"""Compares what a file says of its env with another env, without making the one that it names."""

import json
import reprlib
from typing import Any

import gymnasium as gym

from gym_frozenq.adapters.env_description import EnvDescription, EnvSnapshot
from gym_frozenq.adapters.env_info import EnvInfo
from gym_frozenq.envs.making import MDP_ID
from gym_frozenq.formats.tables.any_file import TableFile
from gym_frozenq.lake.maps import STOCK_MAPS, map_rows, parse_map

_LAKE = "FrozenLake"


class EnvComparison:
    """Holds one env's settings, to check files against them."""

    def __init__(self, env_info: EnvInfo) -> None:
        layout = env_info.layout
        self._ours = _settings_in(EnvSnapshot.of(env_info.env).describe())
        self._idle = set(layout.physics.idle_settings(layout.desc)) if layout.is_lake else set()

    def differences(self, file: TableFile | None, origin: EnvDescription | None) -> list[str]:
        """Returns the settings, such as "is_slippery=False", in which a file's env is another."""
        theirs, ours = _settings_in(origin) if origin else _settings_of_bundle(file), self._ours
        if not theirs or not ours:
            return []
        if theirs["env"] != ours["env"]:
            return [f"env={reprlib.repr(theirs['env'])}"]
        if origin and origin.env:  # it lists every argument that it was given
            theirs = dict.fromkeys(ours, False) | theirs
        # With only a map, the env was edited or wrapped, and nothing else is known of it.
        names = ["map"] if ours.keys() == {"env", "map"} else theirs.keys() - self._idle
        return [
            f"{name}={reprlib.repr(theirs[name])}"
            for name in sorted(names)
            if name in theirs and (theirs[name] or None) != (ours.get(name) or None)
        ]


def _settings_in(origin: EnvDescription) -> dict[str, Any]:
    settings: dict[str, Any] = {}
    if origin.map:
        settings = {**(origin.lake or {}), "env": _LAKE, "map": origin.map}
        if origin.lake:
            settings.setdefault("tiles", None)
    elif origin.env:
        settings = {**origin.env, "env": _family(origin.env["id"])}
        del settings["id"]
    if origin.starts:
        settings["starts"] = origin.starts
    return dict(json.loads(json.dumps(settings)))  # so that tuples are lists, as in a file


def _settings_of_bundle(file: TableFile | None) -> dict[str, Any]:
    if file is None or file.env_id is None:
        return {}
    spec = gym.registry.get(file.env_id)
    settings = {**(spec.kwargs if spec else {}), **(file.env_kwargs or {})}
    told = {"env": _family(file.env_id)}
    if told["env"] == _LAKE:
        desc = settings.get("desc")
        desc = STOCK_MAPS.get(str(settings.get("map_name"))) if desc is None else desc
        settings["map"] = None if desc is None else map_rows(parse_map(desc))
    names = ("map", "is_slippery", "max_episode_steps")
    return told | {name: settings[name] for name in names if settings.get(name) is not None}


def _family(env_id: str) -> str:
    is_lake = env_id.startswith((_LAKE, "FrozenQ/")) and env_id != MDP_ID
    return _LAKE if is_lake else env_id.rsplit("-v", 1)[0]
