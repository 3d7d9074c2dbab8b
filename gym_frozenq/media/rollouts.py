"""An episode of each of some policies, as reels that keep step with each other."""

from collections.abc import Iterator, Sequence

from gym_frozenq.adapters.copying import Copier
from gym_frozenq.adapters.env_info import EnvInfo, OutcomeNamer
from gym_frozenq.adapters.gym_internals import Env
from gym_frozenq.analysis.sampling import actor, longest_episode
from gym_frozenq.lake.outcomes import GOAL, TERMINATED, TIMEOUT
from gym_frozenq.locales import say
from gym_frozenq.mdp.estimate import Estimate
from gym_frozenq.rendering.frame_sequence import FrameSequence
from gym_frozenq.wrappers.overlay import QValueOverlay

_TRIES = 20
_LOOK = ("view", "language", "cell_size", "discount", "hints", "theme", "scale")
_MOST_FRAMES = 240
_USUAL_FPS, _LONGEST_SECONDS = 4, 20


def _walk(env: Env, env_info: EnvInfo, estimate: Estimate, seed: int) -> Iterator[str | None]:
    """Plays an episode, yielding None before each step and the outcome after the last."""
    with estimate.calling():
        act, (seen, _) = actor(env, env_info.model, estimate, seed), env.reset(seed=seed)
        for _ in range(longest_episode(env_info.model)):
            yield None
            seen, _, terminated, truncated, info = env.step(act(seen))
            if terminated or truncated:
                break
        yield OutcomeNamer(env).name(seen, terminated, info)


def _trial(env_info: EnvInfo, estimate: Estimate, seed: int) -> list[str | None]:
    """Walks on a copy of the env. Every copy draws alike, so the walk can be filmed on the next."""
    copier = Copier()
    with copier.unknowns.running():
        return list(_walk(copier.copy(env_info.env), env_info, estimate, seed))


def lucky_seed(env_info: EnvInfo, estimate: Estimate) -> int:
    """Returns the first of 20 seeds with which a policy reaches the goal, or else the last."""
    for seed in range(_TRIES):
        *_, outcome = _trial(env_info, estimate, seed)
        if outcome in (GOAL, TERMINATED):
            break
    return seed


def film_walks(
    env_info: EnvInfo, overlays: Sequence[QValueOverlay], seed: int
) -> tuple[list[FrameSequence], float]:
    """Returns a reel for each overlay, whose `q` is an estimate, and a frame rate that suits."""
    trials = [_trial(env_info, overlay.q, seed) for overlay in overlays]
    # A policy that goes round in circles is not to keep the others waiting.
    longest = max(map(len, [steps for steps in trials if steps[-1] != TIMEOUT] or trials))
    stride, sequences = -(-longest // _MOST_FRAMES), [FrameSequence() for _ in overlays]
    for given, sequence in zip(overlays, sequences, strict=True):
        look = {name: getattr(given, name) for name in _LOOK}
        overlay = QValueOverlay(Copier().copy(env_info.env), given.q, **look)
        title = say("overlay.greedy" if overlay.q.is_greedy else "overlay.policy", overlay.language)
        overlay.title, overlay.shows_learning = given.title or title, False
        for step, outcome in enumerate(_walk(overlay, env_info, overlay.q, seed)):
            if outcome or (step % stride == 0 and step < longest):
                sequence.add(overlay.scene())
    return sequences, max(_USUAL_FPS, longest / stride / _LONGEST_SECONDS)
