"""Draws one episode of each of several policies, so that they can be shown side by side."""

import math
from collections.abc import Callable, Sequence
from typing import cast

from gym_frozenq.adapters.copying import Copier
from gym_frozenq.adapters.env_info import EnvInfo
from gym_frozenq.adapters.gym_internals import Env
from gym_frozenq.analysis.sampling import Episode, Player, longest_episode
from gym_frozenq.envs.procedural import ProceduralEnv
from gym_frozenq.lake.outcomes import GOAL, TERMINATED, TIMEOUT
from gym_frozenq.locales import _
from gym_frozenq.mdp.estimate import Estimate
from gym_frozenq.rendering.frame_sequence import FrameSequence
from gym_frozenq.wrappers.overlay import QValueOverlay

_TRIES = 20
_LOOK = ("view", "cell_size", "discount", "hints", "theme", "scale")
_MOST_FRAMES = 240
_USUAL_FPS, _LONGEST_SECONDS = 4, 20


def on_one_map(env: Env, seed: int | None) -> Env:
    """Returns an env that keeps its map: of the procedural lake, a copy on the map of `seed`."""
    if not isinstance(env.unwrapped, ProceduralEnv):
        return env
    twin = Copier().copy(env)
    lake = cast(ProceduralEnv, twin.unwrapped)
    if seed is not None:
        lake.reset(seed=seed)
    lake.only, lake.stream = lake.shown, None
    return twin


def _rollout(
    env: Env,
    env_info: EnvInfo,
    estimate: Estimate,
    seed: int,
    before_step: Callable[[int], None] | None = None,
) -> Episode:
    with estimate.calling():
        player = Player(env, env_info, estimate, seed)
        return player.rollout(longest_episode(env_info), seed=seed, before_step=before_step)


def _preview(env_info: EnvInfo, estimate: Estimate, seed: int) -> Episode:
    """Plays on a copy of the env. On any other copy, this seed gives the same episode."""
    copier = Copier()
    with copier.unknowns.running():
        return _rollout(copier.copy(env_info.env), env_info, estimate, seed)


def successful_seed(env_info: EnvInfo, estimate: Estimate) -> int:
    """Returns the first of 20 seeds with which a policy reaches the goal, or else the last."""
    for seed in range(_TRIES):
        if _preview(env_info, estimate, seed).outcome in (GOAL, TERMINATED):
            break
    return seed


def draw_rollouts(
    env_info: EnvInfo, overlays: Sequence[QValueOverlay], seed: int
) -> tuple[list[FrameSequence], float]:
    """Returns the frames for each overlay, whose `q` is an estimate, and a suitable frame rate."""
    episodes = [_preview(env_info, overlay.q, seed) for overlay in overlays]
    # A policy that goes round in circles is not to keep the others waiting.
    finished = [each for each in episodes if each.outcome != TIMEOUT] or episodes
    frames = 1 + max(each.length for each in finished)
    steps = range(0, frames, math.ceil(frames / _MOST_FRAMES))
    sequences = [_draw(env_info, overlay, seed, steps) for overlay in overlays]
    return sequences, max(_USUAL_FPS, frames / steps.step / _LONGEST_SECONDS)


def _draw(env_info: EnvInfo, given: QValueOverlay, seed: int, steps: range) -> FrameSequence:
    """Returns a frame for each of these steps, and one of the episode's end."""
    look, sequence = {name: getattr(given, name) for name in _LOOK}, FrameSequence()
    overlay = QValueOverlay(Copier().copy(env_info.env), given.q, **look)
    title = _("Greedy policy") if overlay.q.is_greedy else _("The policy")
    overlay.title, overlay.shows_learning = given.title or title, False

    def add_frame(step: int) -> None:
        if step in steps:
            sequence.add(overlay.scene())

    _rollout(overlay, env_info, overlay.q, seed, add_frame)
    sequence.add(overlay.scene())
    return sequence
