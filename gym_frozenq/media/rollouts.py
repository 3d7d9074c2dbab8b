"""An episode of each of some policies, as reels that keep step with each other."""

from collections.abc import Iterator, Sequence

from gym_frozenq.adapters.copying import Copier
from gym_frozenq.adapters.env_info import Outcomes, Reading
from gym_frozenq.adapters.gym_internals import Env
from gym_frozenq.analysis.sampling import actor, longest_episode
from gym_frozenq.lake.outcomes import GOAL, TERMINATED, TIMEOUT
from gym_frozenq.locales import say
from gym_frozenq.mdp.estimate import Estimate
from gym_frozenq.rendering.frame_sequence import Reel
from gym_frozenq.wrappers.overlay import QValueOverlay

_TRIES = 20
_LOOK = ("view", "language", "cell_size", "discount", "hints", "theme", "scale")
_MOST_FRAMES = 240
_USUAL_FPS, _LONGEST_SECONDS = 4, 20


def _walk(env: Env, reading: Reading, estimate: Estimate, seed: int) -> Iterator[str | None]:
    """Plays an episode, yielding None before each step and the outcome after the last."""
    with estimate.calling():
        act, (seen, _) = actor(env, reading.model, estimate, seed), env.reset(seed=seed)
        for _ in range(longest_episode(reading.model)):
            yield None
            seen, _, terminated, truncated, info = env.step(act(seen))
            if terminated or truncated:
                break
        yield Outcomes(env).name(seen, terminated, info)


def _trial(reading: Reading, estimate: Estimate, seed: int) -> list[str | None]:
    """Walks on a copy of the env. Every copy draws alike, so the walk can be filmed on the next."""
    copier = Copier()
    steps = list(_walk(copier.copy(reading.env), reading, estimate, seed))
    copier.unknowns.check()
    return steps


def lucky_seed(reading: Reading, estimate: Estimate) -> int:
    """Returns the first of 20 seeds with which a policy reaches the goal, or else the last."""
    for seed in range(_TRIES):
        *_, outcome = _trial(reading, estimate, seed)
        if outcome in (GOAL, TERMINATED):
            break
    return seed


def film_walks(
    reading: Reading, overlays: Sequence[QValueOverlay], seed: int
) -> tuple[list[Reel], float]:
    """Returns a reel for each overlay, whose `q` is an estimate, and a frame rate that suits."""
    trials = [_trial(reading, overlay.q, seed) for overlay in overlays]
    # A policy that goes round in circles is not to keep the others waiting.
    longest = max(map(len, [steps for steps in trials if steps[-1] != TIMEOUT] or trials))
    stride, reels = -(-longest // _MOST_FRAMES), [Reel() for _ in overlays]
    for given, reel in zip(overlays, reels, strict=True):
        look = {name: getattr(given, name) for name in _LOOK}
        overlay = QValueOverlay(Copier().copy(reading.env), given.q, **look)
        title = say("overlay.greedy" if overlay.q.is_greedy else "overlay.policy", overlay.language)
        overlay.title, overlay.shows_learning = given.title or title, False
        for step, outcome in enumerate(_walk(overlay, reading, overlay.q, seed)):
            if outcome or (step % stride == 0 and step < longest):
                reel.add(overlay.scene())
    return reels, max(_USUAL_FPS, longest / stride / _LONGEST_SECONDS)
