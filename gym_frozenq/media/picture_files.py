"""Writes what was learnt to files: a still picture, an episode, or any sequences of frames."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from PIL import Image

from gym_frozenq.adapters.env_info import EnvInfo
from gym_frozenq.adapters.gym_internals import Env
from gym_frozenq.adapters.tables import estimate_of
from gym_frozenq.formats.files import check_suffix, make_folder
from gym_frozenq.formats.gif import GifWriter
from gym_frozenq.formats.outputs import writing
from gym_frozenq.formats.video import Mp4Writer, require_ffmpeg
from gym_frozenq.media.rollouts import draw_rollouts, successful_seed
from gym_frozenq.rendering.frame_sequence import FrameSequence, frames_of, pictures_by_frame
from gym_frozenq.wrappers.overlay import QValueOverlay

_BITMAPS = {".png": "PNG", ".jpg": "JPEG", ".jpeg": "JPEG", ".webp": "WEBP"}
_VECTORS = (".pdf", ".svg")
_WRITERS = {".gif": GifWriter, ".mp4": Mp4Writer}


def check_names(still: Path | None, moving: Path | None) -> None:
    """Refuses, before any work, names that promise a format which we do not write."""
    if still:
        check_suffix(still, *_BITMAPS, *_VECTORS)
    if moving and check_suffix(moving, *_WRITERS) == ".mp4":
        require_ffmpeg()


def write_still(path: Path, env: Env, q: Any, **look: Any) -> None:
    """Writes a still, in the format that its suffix names. `look` holds the overlay's options.

    A PDF or an SVG is for print, so its theme is light unless `look` says otherwise.
    """
    suffix = check_suffix(path, *_BITMAPS, *_VECTORS)
    if suffix in _BITMAPS:
        picture = Image.fromarray(QValueOverlay(env, q, **look).draw_still())
        with writing(path) as file:
            picture.save(file, _BITMAPS[suffix], compress_level=3, quality=95)
        return
    from matplotlib.figure import Figure

    from gym_frozenq.rendering.vector import VectorPicture

    sequence = FrameSequence()
    sequence.add(QValueOverlay(env, q, **{"theme": "light", **look}).still_scene())
    drawing = VectorPicture(next(pictures_by_frame([sequence])))
    figure = Figure(drawing.inches)
    drawing.draw(figure.add_axes((0, 0, 1, 1)))
    with writing(path) as file:
        figure.savefig(file, format=suffix[1:])


def write_walk(path: Path, env: Env, q: Any, **look: Any) -> None:
    """Writes one episode of a policy as a GIF or an MP4.

    Of 20 seeds, it shows the first in which the policy reaches the goal, if any.
    """
    env_info = EnvInfo(env)
    estimate = estimate_of(q, env_info, look.get("discount"))
    overlay = QValueOverlay(env, estimate, **look)
    write_sequences(path, *draw_rollouts(env_info, [overlay], successful_seed(env_info, estimate)))


def write_sequences(path: Path, sequences: Sequence[FrameSequence], fps: float) -> None:
    """Writes sequences side by side, with one colour scale, as a GIF or an MP4."""
    writer_class = _WRITERS[check_suffix(path, *_WRITERS)]
    make_folder(path.parent)
    with writer_class(path, fps) as writer:
        for frame in frames_of(sequences):
            writer.add(frame)
