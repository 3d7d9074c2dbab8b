"""What a copy of an env needs so that it neither draws nor writes, and has its own generators."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from types import FunctionType
from typing import Any

import gymnasium as gym
import numpy as np

from gym_frozenq.adapters.code import attribute_names
from gym_frozenq.adapters.gym_internals import REPORTERS, Env, is_procedural, unwatched
from gym_frozenq.adapters.gym_wrappers import creator_of
from gym_frozenq.adapters.opaque import Opaque, Unknowns
from gym_frozenq.envs.lake_env import LakeEnv
from gym_frozenq.envs.tabular_env import TabularEnv


def is_reporter(kind: type) -> bool:
    """Whether a class is a wrapper, ours or Gymnasium's, that only draws, checks or writes."""
    module = kind.__module__
    is_known = module.startswith("gymnasium.") and kind.__name__ in REPORTERS
    is_ours = module.startswith("gym_frozenq.wrappers.")
    return (is_known or is_ours) and issubclass(kind, gym.Wrapper)


def passing_through(reporter: type, opaque: Callable[[object, str], object]) -> type:
    """Returns what stands for a reporter's class in a copy: a wrapper that does nothing."""
    own = set(dir(reporter)) - set(dir(gym.Wrapper))
    hidden = {x: opaque(None, f"{reporter.__name__}.{x}") for x in own if not x.startswith("_")}
    hidden["__init__"] = lambda self, env, *_, **__: gym.Wrapper.__init__(self, env)
    return type(reporter.__name__, (gym.Wrapper,), hidden)


@cache
def _attributes_of(reporter: type) -> set[str]:
    methods = [each for each in vars(reporter).values() if isinstance(each, FunctionType)]
    used = set().union(*(attribute_names(each.__code__) for each in methods))
    return used - attribute_names(unwatched(gym.Wrapper.__init__).__code__)


def reporters_attributes(kind: type) -> set[str]:
    """Returns the attributes that go stale in a copy, since reporters do nothing there."""
    return set().union(*map(_attributes_of, filter(is_reporter, kind.__mro__)))


def isolate(twin: object, attributes: dict[str, Any], unknowns: Unknowns) -> None:
    """Keeps the copy of an env off the screen, and gives it and its spaces a generator.

    It is given whether or not they have drawn yet, so that every copy draws alike. What this sets
    is taken out of the `attributes` that are still to be copied.
    """
    is_env = isinstance(twin, gym.Env) and not isinstance(twin, gym.Wrapper)
    if is_env or isinstance(twin, gym.Space):
        twin._np_random = unknowns.generator(np.random.Generator)  # type: ignore[attr-defined]
        if isinstance(twin, gym.Env) and is_procedural(twin):
            vars(twin)["_lake"] = None  # a new one paints for real, as pixel observations need
        elif is_env:
            vars(twin)["render"] = Opaque(f"{type(twin).__name__}.render", unknowns)
        if attributes.get("render_mode") == "human":  # in which `step` itself would draw
            vars(twin)["render_mode"] = None
        for name in vars(twin):
            attributes.pop(name, None)


def caches_of(base: Env) -> tuple[list[tuple[object, str]], list[Any]]:
    """Empties the caches in the copy of an env. Returns them, and the arrays that never change."""
    if not isinstance(base, TabularEnv):
        return [], []
    base._choices, base._p_as_cached = {}, {}
    constants = list(base._dynamics) if isinstance(base, LakeEnv) else []
    return [(base, "_choices"), (base, "_p_as_cached")], constants


def make_isolated(copy: Callable[[Any], Any], id: Any, **options: Any) -> Env:
    """Stands for `gym.make` in a copy. It makes the env from the copy of its class."""
    spec = gym.spec(id.rpartition(":")[2]) if isinstance(id, str) else id
    spec = replace(spec, entry_point=copy(creator_of(spec)), additional_wrappers=())
    options.pop("render_mode", None)
    env = gym.make(spec, **{**options, "disable_env_checker": True})
    env.unwrapped.np_random = copy(np.random.default_rng)()
    return env
