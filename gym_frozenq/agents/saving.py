"""Turns an agent into the arrays and plain data of an agent file, and back."""

import os
import reprlib
import warnings
import weakref
from dataclasses import asdict
from importlib import import_module
from operator import index
from typing import Any, TypeVar, cast

import numpy as np

from gym_frozenq import checks
from gym_frozenq.adapters.env_description import EnvDescription
from gym_frozenq.agents.schedules import RATES, SCHEDULES, Schedule
from gym_frozenq.agents.spaces import Spaces
from gym_frozenq.formats.agent_files import AgentFile, read_agent_file, write_agent_file
from gym_frozenq.formats.files import PathLike, as_path, naming
from gym_frozenq.formats.outputs import identity_of
from gym_frozenq.lake.actions import LAKE_ACTIONS, numbered_actions
from gym_frozenq.locales import _
from gym_frozenq.mdp.state_parts import StatePart, StateParts

_Agent = TypeVar("_Agent")
# The attributes that have a place of their own in an agent file, or are made again from it
_OF_EVERY_AGENT = (
    *("_q", "_visits", "_values", "_counts", "initial_q", "n_states", "n_actions", "spaces"),
    *("_learning_rate", "_damping", "_epsilon", "_temperature", "_discount", "schedules"),
    *("episodes", "draws", "trained_on", "env_rng_state", "latest_step", "latest_terms"),
)
_COLLECTIONS = {"list": list, "tuple": tuple, "set": set}
# The file that each agent wrote last, by process and id. In an attribute, a copy would inherit it.
_last_saved: dict[tuple[int, int], tuple[int, ...] | None] = {}


def save(agent: Any, path: PathLike, is_update: bool) -> None:
    """Writes an agent with its algorithm's own attributes, or nothing if one cannot be saved."""
    arrays: dict[str, Any] = {}
    packed = {}
    for name, value in vars(agent).items():
        if name in _OF_EVERY_AGENT or name in agent.not_saved:
            continue
        try:
            packed[name] = _packed(value, name, arrays)
        except TypeError as error:
            raise ValueError(
                _(
                    "agent.{name} holds {error}, which cannot be saved; keep arrays, numbers "
                    'and text in it or, to leave it out, add not_saved = ("{name}",) to the '
                    "class",
                    name=name,
                    error=error,
                )
            ) from None
    for name, schedule in agent.schedules.items():
        checks.one_of(
            _("to be saved, {name}'s schedule", name=name), type(schedule).__name__, SCHEDULES
        )
    origin, ancestors = agent.origin, type(agent).__mro__
    settings = {
        "kind": next(x.__name__ for x in ancestors if x.__module__.startswith("gym_frozenq.")),
        "class": type(agent).__name__,
        "discount": agent.discount,
        "episodes": agent.episodes,
        "schedules": {name: _fields(schedule) for name, schedule in agent.schedules.items()},
        "states": agent.spaces.states.parts,
        "first_action": agent.spaces.first_action,
        "actions": agent.spaces.action_names,
        "rng": agent.draws.lend().bit_generator.state,
        "env_rng": agent.env_rng_state,
        "lake": origin.lake,
        "env": origin.env,
        "starts": origin.starts,
        "own": packed,
    }
    stored = AgentFile(agent.q, agent.visits, agent.initial_q, origin.map, settings, arrays)
    target, key = as_path(path), (os.getpid(), id(agent))
    is_its_own = _last_saved.get(key) is not None and _last_saved[key] == identity_of(target)
    write_agent_file(target, stored, is_update=is_update or is_its_own)
    if key not in _last_saved:
        weakref.finalize(agent, _last_saved.pop, key).atexit = False
    _last_saved[key] = identity_of(target)


def _fields(schedule: Any) -> dict[str, Any]:
    return {"kind": type(schedule).__name__, **asdict(schedule)}


def _schedule(fields: dict[str, Any]) -> Schedule:
    return SCHEDULES[fields["kind"]](**{k: v for k, v in fields.items() if k != "kind"})


def _packed(value: Any, name: str, arrays: dict[str, Any]) -> Any:
    """Returns JSON for a value: itself if it is plain, or else a pair of its kind and contents."""
    kind = type(value)
    if isinstance(value, np.generic) and value.dtype.kind in "biuf":
        return ["scalar", value.dtype.str, value.item()]
    if value is None or kind in (bool, int, float, str):
        return value
    if kind is np.ndarray and value.dtype.kind in "biufcU":
        arrays[name] = value
        return ["array", name]
    if kind in _COLLECTIONS.values():
        return [kind.__name__, [_packed(x, f"{name}.{n}", arrays) for n, x in enumerate(value)]]
    if kind is dict:
        return ["dict", _packed(list(value.items()), name, arrays)]
    if kind in SCHEDULES.values():
        return ["schedule", _fields(value)]
    if kind is np.random.Generator and isinstance(value.bit_generator, np.random.PCG64):
        return ["generator", value.bit_generator.state]
    raise TypeError(_("a {kind} ({value})", kind=kind.__name__, value=reprlib.repr(value)))


def _unpacked(packed: Any, arrays: dict[str, Any]) -> Any:
    if not isinstance(packed, list):
        return packed
    kind, contents, *more = packed
    if kind in _COLLECTIONS:
        return _COLLECTIONS[kind](_unpacked(each, arrays) for each in contents)
    if kind == "generator":
        rng = np.random.default_rng()
        rng.bit_generator.state = contents
        return rng
    if kind == "scalar":
        return np.array(more[0], contents)[()]
    if kind == "array":
        return np.array(arrays[contents], order="C")
    return dict(_unpacked(contents, arrays)) if kind == "dict" else _schedule(contents)


def _class_to_load(asked: type, saved: str) -> type:
    """Returns the built-in class that a file names, if `asked` stands for it, or else `asked`."""
    package = import_module("gym_frozenq")  # its public names, so a file can name no other code
    if not (saved.endswith("Agent") and saved in package.__all__):
        return asked
    kind: type = getattr(package, saved)
    loads_any = asked is package.QLearningAgent and not issubclass(asked, kind)
    return kind if loads_any or issubclass(kind, asked) else asked


def load(asked: type[_Agent], path: PathLike) -> _Agent:
    """Reads an agent as the class `asked`, or as the built-in class that was saved."""
    stored = read_agent_file(path)
    settings = stored.settings
    with naming(as_path(path), _("the agent's settings are damaged")):
        agent: Any = object.__new__(_class_to_load(asked, str(settings["kind"])))
        if settings["kind"] not in [kind.__name__ for kind in type(agent).__mro__]:
            raise ValueError(_("it holds a {kind}; use QLearningAgent.load", kind=settings["kind"]))
        agent.use_arrays(stored.q, stored.visits)
        agent.initial_q, agent.best_reward = stored.initial_q, 0.0
        arguments = (settings["lake"], settings.get("env"), settings.get("starts"))
        agent.trained_on = EnvDescription(stored.map, *arguments)
        usual = LAKE_ACTIONS if stored.map else numbered_actions(agent.n_actions)
        # Up to format 2, a state was always one number.
        parts = settings.get("states") or [((), settings["first_state"], agent.n_states)]
        states = StateParts(tuple(StatePart(tuple(x), index(y), index(n)) for x, y, n in parts))
        names = tuple(settings.get("actions", usual))
        agent.spaces = Spaces(states, index(settings["first_action"]), names)
        if (states.n_states, len(names)) != stored.q.shape:
            raise ValueError(_("its tables differ in shape"))
        agent.reseed(None)
        agent.draws.lend().bit_generator.state = settings["rng"]
        agent.env_rng_state = settings["env_rng"]
        agent.episodes = checks.integer("episodes", settings["episodes"])
        agent.discount, agent.schedules, agent.temperature = settings["discount"], {}, 0.0
        for name in {"learning_rate", "epsilon"} | (set(RATES) & settings["schedules"].keys()):
            setattr(agent, name, _schedule(settings["schedules"][name]))
        if settings.get("promise"):  # format 1's form of SARSA's next action
            observation, action = settings["promise"]
            agent.state = observation - agent.spaces.first_state
            agent.next_action = action - agent.spaces.first_action
        for name, packed in settings.get("own", {}).items():
            vars(agent)[name] = _unpacked(packed, stored.own)
    saved_by, made = settings.get("class", settings["kind"]), type(agent).__name__
    if saved_by not in [kind.__name__ for kind in type(agent).__mro__]:
        warnings.warn(
            _(
                "This file was saved by a {saved_by} but is loaded as a {made}, which may "
                "learn by another rule. To go on as before, use {saved_by}.load.",
                saved_by=saved_by,
                made=made,
            ),
            stacklevel=3,
        )
    return cast(_Agent, agent)
