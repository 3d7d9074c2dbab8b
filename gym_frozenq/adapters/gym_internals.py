"""What we know of Gymnasium's insides: its stack of wrappers, and its toy-text envs."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import takewhile
from typing import Any, cast

import gymnasium as gym
import numpy as np

from gym_frozenq.envs.lake_env import LakeEnv
from gym_frozenq.envs.tabular_env import TabularEnv
from gym_frozenq.lake.physics import Physics
from gym_frozenq.lake.tiles import TILES, Grid
from gym_frozenq.lake.transitions import Transitions
from gym_frozenq.locales import _
from gym_frozenq.mdp.layout import Layout
from gym_frozenq.mdp.p_table import from_p_table

Env = gym.Env[Any, Any]

LAKE, CLIFF, TAXI, MDP = "lake", "cliff", "taxi", "mdp"
_PROCEDURAL = "gym_frozenq.envs.procedural"
# By module, so that telling them apart costs no import of Gymnasium's toy-text package.
FAMILIES = {
    LakeEnv.__module__: LAKE,
    _PROCEDURAL: LAKE,
    TabularEnv.__module__: MDP,
    "gym_frozenq.envs.mdp_env": MDP,
    "gymnasium.envs.toy_text.frozen_lake": LAKE,
    "gymnasium.envs.toy_text.cliffwalking": CLIFF,
    "gymnasium.envs.toy_text.taxi": TAXI,
}
# Other libraries' wrappers that leave each step's result as it is, but for a time limit.
_BOOKKEEPERS = {"Wrapper", "TimeLimit", "OrderEnforcing", "RecordEpisodeStatistics", "Autoreset"}
_BOOKKEEPERS |= {"Monitor"}
REPORTERS = {"PassiveEnvChecker", "RenderCollection", "RecordVideo", "HumanRendering"}
MODEL_ATTRIBUTES = ("P", "initial_state_distrib", "isd")  # `isd` is the old gym's name
_STOCK_LETTERS = bytes(code if code in b"SHG" else ord("F") for code in range(256))

WATCHES: dict[int, Any] = {}  # what `enrich` keeps for each env that it observes, by the env's id


def layers(env: Env) -> Iterator[Env]:
    """Yields each wrapper from the outside in, and then the env itself."""
    while isinstance(env, gym.Wrapper):
        yield env
        env = env.env
    yield env


def family_of(env: Env) -> str | None:
    """Returns `LAKE`, `CLIFF`, `TAXI` or `MDP` for those envs and their subclasses."""
    modules = (kind.__module__ for kind in type(env.unwrapped).__mro__)
    return next((FAMILIES[module] for module in modules if module in FAMILIES), None)


def is_procedural(env: Env) -> bool:
    """Whether this is the lake that has a new map in each episode."""
    return any(kind.__module__ == _PROCEDURAL for kind in type(env.unwrapped).__mro__)


def check_keeps_its_map(env: Env) -> None:
    """Refuses the procedural lake, on behalf of a table or of one of our agents."""
    if is_procedural(env):
        raise ValueError(
            _(
                "a table, or an agent that learns one, cannot work on this lake: it has a row for "
                "each cell, but the map changes in every episode, so what was learnt of a cell is "
                "wrong in the next; use a network or a function of the observation, or a lake "
                "that keeps its map, such as FrozenQ/Random8x8-v0"
            )
        )


def is_watched(env: Env) -> bool:
    """Whether `enrich` or `frozenq run` observes the env, and would miss steps that skip `step`."""
    return id(env.unwrapped) in WATCHES


def unwatched(function: object) -> Any:
    """Returns the method behind one of the hooks with which `enrich` looks on, or `function`."""
    return getattr(function, "watched_method", function)


def _author(layer: Env, method: str) -> tuple[str, str]:
    """Returns the module and the class in which a layer's method is written."""
    function = unwatched(getattr(layer, method))  # vars(layer) would slow every later step
    module = getattr(function, "__globals__", {}).get("__name__", "")
    return module, getattr(function, "__qualname__", "").partition(".")[0]


def _is_made_of(layer: Env, names: set[str], *packages: str) -> bool:
    return all(
        module.startswith(packages)
        or (module.startswith(("gymnasium.", "stable_baselines3.")) and name in names)
        for module, name in (_author(layer, "step"), _author(layer, "reset"))
    )


def modifying_wrappers(env: Env) -> list[Env]:
    """Returns the layers that may make the env differ from its `P`, from the inside out."""
    base, *wrappers = reversed(list(layers(env)))
    found = [] if _is_made_of(base, set(), *FAMILIES) else [base]
    passive = _BOOKKEEPERS | REPORTERS
    return found + [x for x in wrappers if not _is_made_of(x, passive, "gym_frozenq.wrappers.")]


def only_maps_rewards(layer: Env) -> bool:
    """Whether all that a wrapper does is to pass each reward through its method `reward`."""
    authors = _author(layer, "step"), _author(layer, "reset")
    return authors == (("gymnasium.core", "RewardWrapper"), ("gymnasium.core", "Wrapper"))


def only_maps_observations(layer: Env) -> bool:
    """Whether all that a wrapper does is to pass each one through its method `observation`."""
    authors = {_author(layer, "step"), _author(layer, "reset")}
    return authors == {("gymnasium.core", "ObservationWrapper")}


def forget_specs(env: Env) -> None:
    """Makes `gym.make(env.spec)` give the unwrapped env as it is now."""
    for wrapper in list(layers(env))[:-1]:
        wrapper._cached_spec = None  # type: ignore[attr-defined]


@contextmanager
def in_render_mode(env: Env, mode: str | None) -> Iterator[None]:
    """Holds the unwrapped env in a mode. In "ansi" it opens no window and paints nothing."""
    base = env.unwrapped
    before, base.render_mode = base.render_mode, mode
    try:
        yield
    finally:
        base.render_mode = before


def has_fickle_passenger(env: Env) -> bool:
    """Whether a Taxi may change its destination, which it does in `step`, outside `P`."""
    return family_of(env) == TAXI and bool(getattr(env.unwrapped, "fickle_passenger", False))


def timer_of(env: Env) -> "gym.wrappers.TimeLimit[Any, Any] | None":
    """Returns the tightest `TimeLimit` around the env, or None."""
    timers = [layer for layer in layers(env) if isinstance(layer, gym.wrappers.TimeLimit)]
    return min(timers, key=lambda timer: timer._max_episode_steps, default=None)


def time_limit_of(env: Env, outside: Env | None = None) -> int | None:
    """Returns the tightest time limit around the env, or only around one of its layers."""
    outer = takewhile(lambda layer: layer is not outside, layers(env))
    timers = [layer for layer in outer if isinstance(layer, gym.wrappers.TimeLimit)]
    return min((int(timer._max_episode_steps) for timer in timers), default=None)


@contextmanager
def without_time_limits(env: Env) -> Iterator[None]:
    """Keeps each `TimeLimit` around the env from ending an episode."""
    with ExitStack() as undo:
        for timer in layers(env):
            if isinstance(timer, gym.wrappers.TimeLimit):
                undo.callback(setattr, timer, "_max_episode_steps", timer._max_episode_steps)
                timer._max_episode_steps = sys.maxsize
        yield


def map_of(env: Env) -> Grid:
    """Returns a lake's map as the env understands it: to stock, any letter but S, H, G is ice."""
    lake: Any = env.unwrapped
    if isinstance(lake, LakeEnv) or is_procedural(env):
        return cast(Grid, lake.desc)
    desc = np.asarray(lake.desc, dtype="c")
    return np.frombuffer(desc.tobytes().translate(_STOCK_LETTERS), "S1").reshape(desc.shape)


def declared_map(env: Env, n_states: int) -> Grid | None:
    """Returns the map of a user's own env, if it has a `desc` or a size as toy-text envs do."""
    base: Any = env.unwrapped
    try:
        desc = np.asarray(base.desc, dtype="c")
        if desc.ndim == 2 and desc.size == n_states and set(desc.tobytes().decode()) <= set(TILES):
            return desc
    except (AttributeError, ValueError, TypeError):
        pass
    for shape in (getattr(base, "shape", ()), [getattr(base, n, 0) for n in ("nrow", "ncol")]):
        if isinstance(shape, tuple | list) and len(shape) == 2 and np.prod(shape) == n_states:
            return np.full(shape, b"F")
    return None


def declared_layout(env: Env) -> Layout:
    """Returns the layout of an env of the family `MDP`."""
    base: Any = env.unwrapped
    layout: Layout = base.layout
    return layout


def state_of(base: object, default: Any) -> Any:
    """Returns the state that an unwrapped env is in, or `default` if it does not keep one."""
    return getattr(base, "s", default)


def physics_of(env: Env) -> Physics:
    """Returns the settings that a lake was made with."""
    lake: Any = env.unwrapped
    if isinstance(lake, LakeEnv) or is_procedural(env):
        return cast(Physics, lake.physics)
    given = lake.spec.kwargs if lake.spec else {}
    outcomes = max(len(lake.P[state][0]) for state in range(min(len(lake.P), 64)))
    return Physics(
        bool(given.get("is_slippery", outcomes > 1)),
        **{name: given[name] for name in ("success_rate", "reward_schedule") if name in given},
    )


def listed_transitions(env: Env) -> Transitions:
    """Returns the transitions that the unwrapped env lists in its `P`."""
    base: Any = env.unwrapped
    base = base.lake if is_procedural(env) else base
    if isinstance(base, TabularEnv):
        return base.dynamics()
    return from_p_table(base.P, *table_shape(base))


def lists_transitions(env: Env) -> bool:
    """Whether the unwrapped env has a `P`. Our envs are not asked, as they would build theirs."""
    base = env.unwrapped
    return isinstance(base, TabularEnv) or is_procedural(env) or hasattr(base, "P")


def declared_starts(env: Env) -> Any:
    """Returns the chances of each start, if the unwrapped env lists them."""
    base = env.unwrapped
    if isinstance(base, TabularEnv):
        return base.start_probs()
    return getattr(base, "initial_state_distrib", getattr(base, "isd", None))


def borrow_rng(env: Env) -> np.random.Generator:
    """Returns the env's generator, for use before its next step."""
    base = env.unwrapped
    return base.draws.lend() if isinstance(base, TabularEnv) and base.draws else base.np_random


def is_unseeded(env: Env) -> bool:
    """Whether the env has not drawn or been given any random numbers yet."""
    base = env.unwrapped
    return (base.draws if isinstance(base, TabularEnv) else base._np_random) is None


def check_env(env: object) -> None:
    """Refuses anything but one env."""
    if not isinstance(env, gym.Env):
        order = _("; the env comes first, and then the agent or table") * hasattr(env, "q")
        raise ValueError(
            _("expected one env from gym.make(...), not {env!r}{order}", env=env, order=order)
        )


def table_shape(env: Env) -> tuple[int, int]:
    """Returns states × actions, for an env in which both are discrete."""
    check_env(env)
    check_keeps_its_map(env)
    states, actions = env.observation_space, env.action_space
    if not isinstance(states, gym.spaces.Discrete) or not isinstance(actions, gym.spaces.Discrete):
        raise ValueError(
            _(
                "this needs Discrete states and actions, but this env has {states} "
                "and {actions}; use an env such as FrozenQ/FrozenLake-v1 or Taxi, or wrap "
                "this one so that each observation and action is one integer",
                states=states,
                actions=actions,
            )
        )
    return int(states.n), int(actions.n)


def size_of(space: gym.Space[Any]) -> int:
    """Returns how many values a `Discrete` space has."""
    return int(cast("gym.spaces.Discrete[Any]", space).n)


def first_of(space: gym.Space[Any]) -> int:
    """Returns the number that a `Discrete` space counts from."""
    return int(space.start) if isinstance(space, gym.spaces.Discrete) else 0
