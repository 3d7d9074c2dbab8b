"""Picture files of a table on its lake, as the commands write them."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gym_frozenq.envs.inspection import Env, outcome_of, table_shape
from gym_frozenq.formats.animations import AnimationWriter
from gym_frozenq.formats.files import make_folder, replacing
from gym_frozenq.formats.gif import GifWriter
from gym_frozenq.formats.tables import as_table
from gym_frozenq.formats.video import Mp4Writer
from gym_frozenq.lake.model import GOAL
from gym_frozenq.learning.agents import RandomAgent
from gym_frozenq.wrappers.overlay import QValueOverlay

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_WALK_TITLE = {"en": "Greedy policy", "es": "Política voraz"}
_LONGEST_WALK = 100_000  # steps, for a lake with no time limit
_TRIES = 20
_MOST_FRAMES = 240
_LONGEST_SECONDS = 20


def write_png(path: Path, env: Env, q: Any, **look: Any) -> None:
    """Writes the table as a still. `look` holds the overlay's options."""
    import imageio.v3 as imageio

    frame = QValueOverlay(env, q, **look).draw_still()
    with replacing(path) as file:
        imageio.imwrite(file, frame, extension=".png", compress_level=3)


def write_walk(path: Path, env: Env, q: Any, *, seed: int = 0, **look: Any) -> Path:
    """Writes one greedy episode as a GIF or, by its suffix, an MP4, and returns the name used.

    Of 20 seeds, it shows the first in which the policy reaches the goal, if any.
    """
    overlay = QValueOverlay(env, q, **look)
    overlay.shows_learning = False
    policy = as_table(q, table_shape(env)).argmax(axis=1)

    def walk(on: Env, seed: int, each_step: Callable[[int, bool], None]) -> tuple[int, bool]:
        obs, _ = on.reset(seed=seed)
        on.action_space.seed(seed)
        steps, terminated, is_over = 0, False, False
        each_step(steps, False)
        while not is_over:
            action = on.action_space.sample() if isinstance(q, RandomAgent) else int(policy[obs])
            obs, _, terminated, truncated, _ = on.step(action)
            steps += 1
            is_over = terminated or truncated or steps == _LONGEST_WALK
            each_step(steps, is_over)
        return steps, outcome_of(env.unwrapped, terminated) == GOAL

    for tried in range(seed, seed + _TRIES):
        length, won = walk(env, tried, lambda *_: None)
        if won:
            break
    stride = -(-length // _MOST_FRAMES)
    writer_class: type[AnimationWriter] = Mp4Writer if path.suffix.lower() == ".mp4" else GifWriter
    make_folder(path.parent)
    overlay.title = _WALK_TITLE[overlay.language]
    with writer_class(path, max(4, length / stride / _LONGEST_SECONDS)) as writer:
        walk(
            overlay,
            tried,
            lambda step, last: (
                writer.add(overlay.draw_frame()) if last or step % stride == 0 else None
            ),
        )
    return writer.path


def write_figure(path: Path, size: tuple[float, float], draw: Callable[["Figure"], object]) -> None:
    """Writes a Matplotlib figure, without pyplot and so without a screen."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=size, dpi=120, layout="constrained")
    draw(figure)
    with replacing(path) as file:
        figure.savefig(file, format="png")
