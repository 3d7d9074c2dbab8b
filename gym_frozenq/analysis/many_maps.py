"""Reads many maps of the procedural lake as one `Model`, and a policy on them as one `Estimate`.

The maps lie one below the other, with walls between them, and each start is as likely. So the exact
figures of that one lake are the means of the maps' own.
"""

import math
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from itertools import cycle, islice
from typing import Any

import numpy as np

from gym_frozenq import checks
from gym_frozenq.adapters.env_info import EnvInfo
from gym_frozenq.adapters.gym_internals import Env, time_limit_of
from gym_frozenq.adapters.model_free import some_observations
from gym_frozenq.adapters.procedural_models import with_observations, with_rewards_as_paid
from gym_frozenq.adapters.tables import estimate_of
from gym_frozenq.envs.map_stream import MapBatch
from gym_frozenq.envs.procedural import ProceduralEnv
from gym_frozenq.lake.actions import LAKE_ACTIONS
from gym_frozenq.lake.dynamics import build_dynamics
from gym_frozenq.lake.map_family import Maps, Seeds, checked_seeds, stacked
from gym_frozenq.lake.maps import MAX_CELLS
from gym_frozenq.lake.tiles import start_cells
from gym_frozenq.locales import _
from gym_frozenq.mdp.estimate import CHANCES, VALUES, Estimate
from gym_frozenq.mdp.layout import Layout, ObservationMap
from gym_frozenq.mdp.model import InexactReason, Model

_USUAL_COUNT = 200
_NUMBERS_AT_ONCE = 1 << 26  # in the observations that are held together


def _seeds_of(lake: ProceduralEnv, maps: Any) -> Seeds:
    """Reads `evaluate`'s argument `maps`, which is a count or a list of seeds."""
    most = MAX_CELLS // (lake.ncol * (lake.nrow + 1))
    if np.ndim(maps):
        seeds = checked_seeds("maps", maps)
        count = len(seeds)
    else:
        count = min(_USUAL_COUNT, most) if maps is None else checks.integer("maps", maps, 1)
        count = min(count, lake.maps or count)
        seeds = np.arange(min(count, most))
    if count > most:
        raise ValueError(
            _(
                "at most {most:,} maps of this size can be evaluated at once; ask for fewer",
                most=most,
            )
        )
    return seeds


class _MapsInfo(EnvInfo):
    """An env with the model of some of its maps, in place of the current one's."""

    def __init__(self, env: Env, model: Model, *, is_live: bool = False) -> None:
        super().__init__(env, is_live=is_live)
        self.model, self.layout = model, model.layout


@contextmanager
def read_on_maps(
    env: Env, q: object, maps: object, discount: float | None, live: bool
) -> Iterator[tuple[EnvInfo, Estimate, int]]:
    """Gives the env and the policy on some maps, and their count. Inside, episodes use those."""
    lake = env.unwrapped
    assert isinstance(lake, ProceduralEnv)
    batch, before = lake.maps_of(_seeds_of(lake, maps)), (lake.only, lake.stream)
    lake.only, lake.stream = batch, None
    try:
        yield *_read(env, lake, q, batch, discount, live), len(batch.seeds)
    finally:
        lake.only, lake.stream = before


def _read(
    env: Env, lake: ProceduralEnv, q: object, batch: MapBatch, discount: float | None, live: bool
) -> tuple[EnvInfo, Estimate]:
    def ask(model: Model) -> Estimate:
        try:
            # The env is not on the map that is asked about, so a look at it would mislead.
            with nullcontext() if live else lake.state_hidden():
                return estimate_of(q, _MapsInfo(env, model), discount)
        except AttributeError as error:
            if live or (error.name and error.obj is not lake):  # `get_wrapper_attr` gives no name
                raise
            raise ValueError(
                _("this policy reads the env, and not only its observation; pass live=True")
            ) from error

    whole = _model_of(env, lake, batch.maps)
    reason = InexactReason("live", "") if live else whole.inexact_reason
    policies = []
    for part in [] if reason else _parts(env, batch):
        model = whole if part is batch else _model_of(env, lake, part.maps)
        model = with_observations(env, model, part)
        if reason := model.inexact_reason:
            break
        estimate = ask(model)
        if estimate.inexact_reason:
            return _MapsInfo(env, whole), estimate
        policies.append(estimate.policy())
    if not reason:
        policy = Estimate(CHANCES, np.concatenate(policies), discount=estimate.discount)
        return _MapsInfo(env, whole), policy

    # Real observations are enough to learn what kind of answers the policy gives.
    seen, model = (
        some_observations(EnvInfo(env, is_live=live)),
        _model_of(env, lake, batch.maps[:1]),
    )
    size = model.layout.n_states
    observation_map = ObservationMap(list(islice(cycle(seen), size)), None, size)
    estimate = ask(replace(model, layout=replace(model.layout, observation_map=observation_map)))
    if estimate.kind == VALUES:
        raise ValueError(
            _("values V choose an action only with the env's P; pass Q-values or a policy")
        )
    env_info = _MapsInfo(env, replace(whole, inexact_reason=reason), is_live=live)
    return env_info, estimate._replace(inexact_reason=reason)


def _parts(env: Env, batch: MapBatch) -> list[MapBatch]:
    """Splits the maps, so that the observations of one part fit into memory."""
    shapes = (env.observation_space.shape or (), env.unwrapped.observation_space.shape or ())
    count = max(1, _NUMBERS_AT_ONCE // (batch.maps[0].size * max(map(math.prod, shapes))))
    firsts = range(0, len(batch.seeds), count)
    return [batch] if len(firsts) == 1 else [batch.part(slice(n, n + count)) for n in firsts]


def _model_of(env: Env, lake: ProceduralEnv, maps: Maps) -> Model:
    desc = stacked(maps)
    layout = Layout(desc, LAKE_ACTIONS, lake.physics, is_lake=True)
    start = start_cells(desc, lake.physics.tile_table) / len(maps)
    listed = Model(layout, build_dynamics(desc, lake.physics), start, time_limit_of(env))
    return with_rewards_as_paid(env, listed)
