"""The model of the procedural lake on some of its maps, as the agent meets it through wrappers.

Stepping wrappers through every transition of every map would be too slow, and would not cover what
they do between maps. So a model is exact only if each wrapper just maps observations or rewards.
"""

import copy
from dataclasses import replace
from typing import Any

import gymnasium as gym
import numpy as np

from gym_frozenq.adapters import gym_internals
from gym_frozenq.adapters.branching import Branches
from gym_frozenq.adapters.gym_internals import Env
from gym_frozenq.adapters.memory import Memory
from gym_frozenq.adapters.opaque import Unknowns
from gym_frozenq.adapters.probing import with_mapped_rewards
from gym_frozenq.envs.map_stream import MapBatch
from gym_frozenq.envs.procedural import ProceduralEnv
from gym_frozenq.locales import _
from gym_frozenq.mdp.layout import Layout, ObservationMap, key_of
from gym_frozenq.mdp.model import InexactReason, Model

_OF_A_WRAPPER = {"observation_space", "action_space", "render_mode"}
_OF_THE_STATE = _OF_A_WRAPPER | {"desc", "s", "nrow", "ncol", "map_seed", "render"}


class ProceduralLayout(Layout):
    """Maps of the procedural lake. Without an `observation_map`, the observations are unknown."""

    @property
    def hides_states(self) -> bool:
        """Never: `solve` describes the map, by state, whatever the agent is shown of it."""
        return False

    def observation_of(self, state: int) -> Any:  # noqa: D102
        if self.observation_map is None:
            raise ValueError(
                _(
                    "under these wrappers, an observation does not follow from the map and the "
                    "cell, so what a policy does in each cell cannot be drawn; evaluate works"
                )
            )
        return self.observation_map.observations[state]


class _StandIn:
    """Stands for a layer in a copy. It tells only what follows from the map and the state."""

    def __init__(self, layer: Any, names: set[str], unknowns: Unknowns) -> None:
        self._layer, self._names, self._unknowns = layer, names, unknowns
        self.unwrapped = self if isinstance(layer, ProceduralEnv) else layer.unwrapped

    def __getattr__(self, name: str) -> Any:
        return getattr(self._layer, name) if name in self._names else self._unknowns.refuse(name)


def current_model(env: Env, listed: Model) -> Model:
    """Returns the model of the current map, given the one that its `P` lists."""
    assert isinstance(env.unwrapped, ProceduralEnv)
    return with_observations(env, with_rewards_as_paid(env, listed), env.unwrapped.shown)


def with_rewards_as_paid(env: Env, listed: Model) -> Model:
    """Returns the model with the wrappers' rewards, and says if it cannot be exact."""
    if env.action_space != env.unwrapped.action_space:
        raise ValueError(
            _("on the procedural lake, this needs the lake's own four actions, with no wrapper")
        )
    wrappers = gym_internals.modifying_wrappers(env)
    of_rewards = list(filter(gym_internals.only_maps_rewards, wrappers))
    model = with_mapped_rewards(of_rewards, listed) if of_rewards else listed
    known = of_rewards + list(filter(gym_internals.only_maps_observations, wrappers))
    others = [each for each in wrappers if each not in known]
    culprits = others if model else others + of_rewards
    return replace(
        model or listed,
        layout=ProceduralLayout(
            listed.layout.desc, listed.layout.actions, listed.layout.physics, is_lake=True
        ),
        inexact_reason=_reason(culprits[0]) if culprits else None,
    )


def with_observations(env: Env, model: Model, batch: MapBatch) -> Model:
    """Adds what the agent sees in each state. The model holds these maps, one below the other."""
    lake, layout = env.unwrapped, model.layout
    assert isinstance(lake, ProceduralEnv)
    live = np.flatnonzero(layout.live)
    which, states = np.divmod(live, layout.n_states // len(batch.seeds))
    if gym_internals.modifying_wrappers(env):
        places = list(zip(which.tolist(), states.tolist(), strict=True))
        seen, culprit = _through_wrappers(env, lake, batch, places)
    else:
        seen, culprit = list(lake.observer.many(batch.backgrounds, which, states)), None
    if seen:
        of_live = dict(zip(live.tolist(), seen, strict=True))
        by_state = [of_live.get(state) for state in range(layout.n_states)]
        layout = replace(layout, observation_map=ObservationMap(by_state, None, layout.n_states))
    reason = model.inexact_reason or (_reason(culprit) if culprit else None)
    return replace(model, layout=layout, inexact_reason=reason)


def _reason(culprit: Env) -> InexactReason:
    return InexactReason("changing_maps", type(culprit).__name__)


def _through_wrappers(
    env: Env, lake: ProceduralEnv, batch: MapBatch, places: list[tuple[int, int]]
) -> tuple[list[Any], Env | None]:
    """Returns what copies of the wrappers show at each map and state, or nothing if they cannot.

    Also returns a wrapper whose result depends on more than the map and the state, if one does.
    """
    modifying, branches = gym_internals.modifying_wrappers(env), Branches(1)
    memory, branches.follows_draws, branches.follows_conditions = Memory(branches), False, False
    lake = copy.copy(lake)  # to be moved about
    memory.copier.replace(env.unwrapped, _StandIn(lake, _OF_THE_STATE, branches))
    space, twins = lake.observer.space, dict[Env, Any]()
    for layer in reversed(list(gym_internals.layers(env))):
        if layer not in modifying and isinstance(layer, gym.Wrapper):
            keeps_frames = type(layer).render is gym.Wrapper.render
            names = _OF_A_WRAPPER | {"render"} if keeps_frames else _OF_A_WRAPPER
            memory.copier.replace(layer, _StandIn(memory.copier.copy(layer.env), names, branches))
        if gym_internals.only_maps_observations(layer):
            twins[layer] = memory.copier.copy(layer)
        elif layer.observation_space != space:
            return [], layer
        space = layer.observation_space
    memory.watch((), ())
    seen, culprit, shown = [], None, None
    for number, state in places:
        if number != shown:
            lake.show(batch.part([number]))
        lake.s, lake.fell, shown = state, False, number
        observation = lake.observer.one(batch.backgrounds[number], state)
        for layer, twin in twins.items():
            try:
                with branches.running():
                    key_of(observation := twin.observation(observation))  # refuses an opaque one
                    if memory.read() or branches.has_drawn or branches.condition:
                        culprit = culprit or layer
            except Exception:  # sampling will raise it again, if it is not of our own making
                return [], layer
        seen.append(copy.deepcopy(observation) if culprit else observation)
    return seen, culprit
