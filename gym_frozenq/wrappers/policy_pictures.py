"""Writes what was learnt as a still, and as a walk."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from gym_frozenq.analysis.sampling import actor, longest_episode
from gym_frozenq.formats.files import check_suffix, make_folder
from gym_frozenq.formats.gif import GifWriter
from gym_frozenq.formats.outputs import writing
from gym_frozenq.formats.video import Mp4Writer
from gym_frozenq.lake.outcomes import GOAL, TERMINATED
from gym_frozenq.locales import say
from gym_frozenq.mdp.borrowing import borrowed
from gym_frozenq.mdp.from_env import Outcomes, Reading
from gym_frozenq.mdp.from_user import estimate_of
from gym_frozenq.mdp.stack import Env
from gym_frozenq.mdp.traces import leaving_no_trace
from gym_frozenq.wrappers.overlay import QValueOverlay

_STILL_FORMATS = {".png": "PNG", ".jpg": "JPEG", ".jpeg": "JPEG", ".webp": "WEBP", ".pdf": "PDF"}
_WRITERS = {".gif": GifWriter, ".mp4": Mp4Writer}
_TRIES = 20
_MOST_FRAMES = 240
_LONGEST_SECONDS = 20


def check_names(still: Path | None, walk: Path | None) -> None:
    """Refuses, before any work, names that promise a format which we do not write."""
    for path, suffixes in ((still, _STILL_FORMATS), (walk, _WRITERS)):
        if path:
            check_suffix(path, *suffixes)


def write_still(path: Path, env: Env, q: Any, **look: Any) -> None:
    """Writes a still, in the format that its suffix names. `look` holds the overlay's options."""
    from PIL import Image

    kind = _STILL_FORMATS[check_suffix(path, *_STILL_FORMATS)]
    picture = Image.fromarray(QValueOverlay(env, q, **look).draw_still())
    with writing(path) as file:
        picture.save(file, kind, compress_level=3, quality=95)


def write_walk(path: Path, env: Env, q: Any, **look: Any) -> None:
    """Writes one episode of a policy as a GIF or an MP4.

    Of 20 seeds, it shows the first in which the policy reaches the goal, if any.
    """
    writer_class, reading = _WRITERS[check_suffix(path, *_WRITERS)], Reading(env)
    estimate = estimate_of(q, reading, look.get("discount"))
    overlay = QValueOverlay(env, estimate, **look)
    title = "overlay.greedy" if estimate.is_greedy else "overlay.policy"
    overlay.title, overlay.shows_learning = say(title, overlay.language), False

    def walk(on: Env, seed: int) -> Iterator[str | None]:
        """Plays an episode, yielding None before each step and the outcome after the last."""
        with leaving_no_trace(estimate.source), borrowed(env):
            act, (seen, _) = actor(env, reading.model, estimate, seed), on.reset(seed=seed)
            for _ in range(longest_episode(reading.model)):
                yield None
                seen, _, terminated, truncated, info = on.step(act(seen))
                if terminated or truncated:
                    break
            yield Outcomes(env).name(seen, terminated, info)

    for seed in range(_TRIES):
        *steps, outcome = walk(env, seed)
        if outcome in (GOAL, TERMINATED):
            break
    stride = -(-len(steps) // _MOST_FRAMES)
    fps = max(4, len(steps) / stride / _LONGEST_SECONDS)
    make_folder(path.parent)
    with writer_class(path, fps) as writer:
        for step, outcome in enumerate(walk(overlay, seed)):
            if outcome or step % stride == 0:
                writer.add(overlay.draw_frame())
