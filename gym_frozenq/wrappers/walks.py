"""An episode of each of some policies, as reels that keep step with each other."""

from collections.abc import Iterator, Sequence

from gym_frozenq.analysis.sampling import actor, longest_episode
from gym_frozenq.lake.outcomes import GOAL, TERMINATED, TIMEOUT
from gym_frozenq.locales import say
from gym_frozenq.mdp.borrowing import borrowed
from gym_frozenq.mdp.estimate import Estimate
from gym_frozenq.mdp.from_env import Outcomes, Reading
from gym_frozenq.mdp.stack import Env
from gym_frozenq.mdp.traces import leaving_no_trace
from gym_frozenq.rendering.reels import Reel
from gym_frozenq.wrappers.overlay import QValueOverlay

_TRIES = 20
_MOST_FRAMES = 240
_USUAL_FPS, _LONGEST_SECONDS = 4, 20


def _walk(on: Env, reading: Reading, estimate: Estimate, seed: int) -> Iterator[str | None]:
    """Plays an episode, yielding None before each step and the outcome after the last."""
    env = reading.env
    with leaving_no_trace(estimate.source), borrowed(env):
        act, (seen, _) = actor(env, reading.model, estimate, seed), on.reset(seed=seed)
        for _ in range(longest_episode(reading.model)):
            yield None
            seen, _, terminated, truncated, info = on.step(act(seen))
            if terminated or truncated:
                break
        yield Outcomes(env).name(seen, terminated, info)


def lucky_seed(reading: Reading, estimate: Estimate) -> int:
    """Returns the first of 20 seeds with which a policy reaches the goal, or else the last."""
    for seed in range(_TRIES):
        *_, outcome = _walk(reading.env, reading, estimate, seed)
        if outcome in (GOAL, TERMINATED):
            break
    return seed


def film_walks(
    reading: Reading, overlays: Sequence[QValueOverlay], seed: int
) -> tuple[list[Reel], float]:
    """Returns a reel for each overlay, whose `q` is an estimate, and a frame rate that suits."""
    trials = [list(_walk(reading.env, reading, overlay.q, seed)) for overlay in overlays]
    # A policy that goes round in circles is not to keep the others waiting.
    longest = max(map(len, [steps for steps in trials if steps[-1] != TIMEOUT] or trials))
    stride, reels = -(-longest // _MOST_FRAMES), [Reel() for _ in overlays]
    for overlay, reel in zip(overlays, reels, strict=True):
        title = say("overlay.greedy" if overlay.q.is_greedy else "overlay.policy", overlay.language)
        overlay.title, overlay.shows_learning = overlay.title or title, False
        for step, outcome in enumerate(_walk(overlay, reading, overlay.q, seed)):
            if outcome or (step % stride == 0 and step < longest):
                reel.add(overlay.scene())
    return reels, max(_USUAL_FPS, longest / stride / _LONGEST_SECONDS)
