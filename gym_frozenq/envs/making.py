"""Makes an env from any map, from tables, or from an id."""

import numbers
import os
import re
import warnings
from collections.abc import Mapping, Sequence
from importlib import import_module
from typing import Any

import gymnasium as gym
from gymnasium.envs.registration import ENV_ID_RE

from gym_frozenq import checks
from gym_frozenq.envs.registry import DefaultSetting, register_lake
from gym_frozenq.lake.graph import default_time_limit
from gym_frozenq.lake.maps import map_rows, parse_map
from gym_frozenq.lake.tiles import TILES, checked_tiles
from gym_frozenq.locales import _
from gym_frozenq.mdp.mdp_arrays import read_arrays
from gym_frozenq.mdp.mdp_tables import name_of_key, read_p, read_shape, read_start

_CUSTOM, MDP_ID = "FrozenQ/Custom-v0", "FrozenQ/MDP-v0"
# JSON can hold lists and not arrays, but Gymnasium takes long to copy a long list.
_MOST_LISTED = 10_000


def make_lake(desc_or_path: Any, **kwargs: Any) -> gym.Env[int, int]:
    """Calls `gym.make` for any map, with a time limit that fits it.

    Args:
        desc_or_path: A map in any form that `desc` takes, or the path of a map file.
        **kwargs: The lake's arguments, and those of `gym.make`. As on Gymnasium's own lake,
            the ice is slippery unless `is_slippery=False`. `tiles` is a dict that gives letters
            of your own a `Tile` each.

    Example:
        >>> make_lake(["SFT", "WFG"], wind="left").spec.max_episode_steps
        100
    """
    if own_tiles := checked_tiles(kwargs.get("tiles")):
        kwargs["tiles"] = own_tiles  # with plain numbers, for `spec.to_json`
    tiles = TILES | own_tiles
    if _is_path(desc_or_path):
        from gym_frozenq.formats.map_files import read_map

        desc_or_path = read_map(desc_or_path, kwargs.get("tiles"))
    desc = parse_map(desc_or_path, tiles)
    if kwargs.get("max_episode_steps") is None:
        kwargs["max_episode_steps"] = default_time_limit(desc, tiles)
    # An id of its own: the stock id's reward threshold says nothing of this map. It is in the
    # registry so that `gym.make(spec.id, **spec.kwargs)` works too.
    if _CUSTOM not in gym.registry:
        register_lake(_CUSTOM, {})
    return _made(_CUSTOM, desc=map_rows(desc), **kwargs)


def make_mdp(
    P: Any,
    R: Any = None,
    *,
    start: Any = None,
    shape: tuple[int, int] | None = None,
    action_names: Sequence[str] | None = None,
    state_names: Sequence[str] | None = None,
    **kwargs: Any,
) -> gym.Env[int, int]:
    """Makes an env from tables: `make_mdp(P)`, or `make_mdp(T, R)` as in pymdptoolbox.

    States may have different actions. Any other action does what the state's first one does.

    Args:
        P: `P[state][action]` lists tuples of (chance, next state, reward, terminated), of which
            the last may be left out. With `R`, it is an array of actions × states × states.
        R: The rewards, as states × actions, one for each state, or in the shape of `T`. In
            the first form, -inf marks an action that its state does not have.
        start: A state, a dict of states and their chances, or a chance for each state. By
            default it is the first state that is not terminal.
        shape: The rows and columns of a grid on which to draw the states.
        action_names: What to call the actions. Names such as "left" are drawn as arrows.
        state_names: What to call the states. By default the keys of `P`, if they are not numbers.
        **kwargs: Those of `gym.make`. The time limit is 10 steps for each state, and at least 100.

    Example:
        >>> coin = make_mdp({0: {0: [(0.5, 0, 0), (0.5, 1, 1)]}, 1: {}})
        >>> coin.unwrapped.P[0][0]
        [(0.5, 0, 0.0, False), (0.5, 1, 1.0, True)]
    """
    table = read_p(P, shape) if R is None else read_arrays(P, R)
    if action_names is None and list(table.actions) != list(range(len(table.actions))):
        action_names = list(map(str, table.actions))
    if kwargs.get("max_episode_steps") is None:
        kwargs["max_episode_steps"] = max(100, 10 * len(table.states))
    if state_names is None and not all(isinstance(each, numbers.Real) for each in table.states):
        state_names = list(map(name_of_key, table.states))
    rows = table.checked_rows()
    register_mdp()
    return make_env(
        MDP_ID,
        transitions=rows.tolist() if len(rows) <= _MOST_LISTED else rows,
        n_states=len(table.states),
        n_actions=len(table.actions),
        start=None if start is None else read_start(start, table.states).tolist(),
        shape=None if shape is None else read_shape(shape),
        action_names=action_names,
        state_names=state_names,
        **kwargs,
    )


def register_mdp() -> None:
    """Adds the id of `make_mdp`'s envs. It is not there from the start, as it needs a table."""
    if MDP_ID not in gym.registry:
        entry_point = "gym_frozenq.envs.mdp_env:MdpEnv"
        gym.register(MDP_ID, entry_point, order_enforce=False, disable_env_checker=True)


def make_env(id_or_path: Any, **kwargs: Any) -> gym.Env[Any, Any]:
    """Calls `make_lake` for the path of a file, and `gym.make` for an id or a spec."""
    from gym_frozenq.formats.files import as_path

    if kwargs.get("max_episode_steps") not in (None, -1):  # -1 is Gymnasium's "no limit"
        kwargs["max_episode_steps"] = checks.integer(
            "max_episode_steps", kwargs["max_episode_steps"], 1
        )
    is_file = isinstance(id_or_path, str) and as_path(id_or_path).is_file()
    if is_file or isinstance(id_or_path, os.PathLike):
        return make_lake(as_path(id_or_path), **kwargs)
    if isinstance(id_or_path, str) and id_or_path not in gym.registry:
        id_or_path = _checked_id(id_or_path)
    return _made(id_or_path, **kwargs)


def make_quietly(source: Any, settings: Mapping[str, Any], **changes: Any) -> gym.Env[Any, Any]:
    """Makes an env from stored or checked settings, with no warning for one that has no effect.

    The source is a list of a map's rows, or what `make_env` takes. `changes` do get warnings.
    """
    quiet = {
        name: DefaultSetting(value)
        for name, value in settings.items()
        if name in ("wind_strength", "break_chance") and isinstance(value, int | float)
    }
    make = make_lake if isinstance(source, list) else make_env
    return make(source, **{**settings, **quiet, **changes})


def _made(id_or_spec: Any, **kwargs: Any) -> gym.Env[Any, Any]:
    try:
        return gym.make(id_or_spec, **kwargs)
    except gym.error.UnregisteredEnv as error:
        raise ValueError(
            _("there is no env {id_or_spec}; `frozenq list` shows our ids", id_or_spec=id_or_spec)
        ) from error
    except TypeError as error:
        if not (unknown := re.search(r"unexpected keyword argument '(\w+)'", str(error))):
            raise
        name = getattr(id_or_spec, "id", id_or_spec)
        raise checks.WrongCall(
            _("{env} does not take {setting}; leave that out", env=name, setting=unknown[1])
        ) from error


def _checked_id(env_id: str) -> str:
    """Says in the user's language what Gymnasium would say in English of an id that it lacks."""
    module, __, name = env_id.rpartition(":")
    if not ENV_ID_RE.fullmatch(name) or ":" in module or module.startswith("."):
        raise ValueError(
            _("there is no env {id_or_spec}; `frozenq list` shows our ids", id_or_spec=env_id)
        )
    if module:
        try:
            import_module(module)
        except ModuleNotFoundError as error:
            raise ModuleNotFoundError(
                _(
                    "there is no module named {name}; put it in this folder, or install it",
                    name=error.name,
                )
            ) from error
    elif "-v" in name and (newest := newest_id(name.rpartition("-v")[0])):
        raise ValueError(
            _(
                "there is no env {env_id} in this Gymnasium; use {newest}",
                env_id=env_id,
                newest=newest,
            )
        )
    elif newest := newest_id(name):
        warnings.warn(
            _("The id {env_id} has no version, so {newest} is used.", env_id=env_id, newest=newest),
            stacklevel=3,
        )
        return newest
    return env_id


def newest_id(name: str) -> str | None:
    """Returns the id that this Gymnasium has for a name such as "Taxi", if it has one."""
    ids = (each for each in gym.registry if each.startswith(f"{name}-v"))
    return max(ids, key=lambda each: gym.registry[each].version or 0, default=None)


def _is_path(given: object) -> bool:
    if not isinstance(given, str):
        return isinstance(given, os.PathLike)
    # os.path, because Path.is_file raises on a long one-line map.
    return "\n" not in given and (any(mark in given for mark in "./\\") or os.path.isfile(given))  # noqa: PTH113
