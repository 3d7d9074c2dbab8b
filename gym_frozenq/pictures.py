"""The picture files that the commands write."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gym_frozenq.envs.inspection import Env, outcome_of, table_shape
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
    for tried in range(seed, seed + _TRIES):
        *steps, outcome = _walk(env, q, tried)
        if outcome == GOAL:
            break
    stride = -(-len(steps) // _MOST_FRAMES)
    fps = max(4, len(steps) / stride / _LONGEST_SECONDS)
    overlay = QValueOverlay(env, q, **look)
    overlay.title, overlay.shows_learning = _WALK_TITLE[overlay.language], False
    make_folder(path.parent)
    with (Mp4Writer if path.suffix.lower() == ".mp4" else GifWriter)(path, fps) as writer:
        for step, outcome in enumerate(_walk(overlay, q, tried)):
            if outcome or step % stride == 0:
                writer.add(overlay.draw_frame())
    return writer.path


def _walk(env: Env, q: Any, seed: int) -> Iterator[str | None]:
    """Plays an episode, yielding None before each step and the outcome after the last."""
    table = as_table(q, table_shape(env))
    obs, _ = env.reset(seed=seed)
    env.action_space.seed(seed)
    for _ in range(_LONGEST_WALK):
        yield None
        action = env.action_space.sample() if isinstance(q, RandomAgent) else table[obs].argmax()
        obs, _, terminated, truncated, _ = env.step(action)
        if terminated or truncated:
            break
    yield outcome_of(env.unwrapped, terminated)


def write_curves(
    path: Path, env: Env, agent: Any, history: Any, ceiling: float, language: str
) -> None:
    """Writes a run's learning curves, and the result beside the random agent's."""
    from gym_frozenq import plot

    says_more = (history.returns != (history.outcomes == GOAL)).any()
    with _figure(path, (10, 6.5)) as figure:
        layout: Any = [["success", "return" if says_more else "success"], ["length", "compare"]]
        axes = figure.subplot_mosaic(layout)
        plot.compare(env, agent, language=language, ax=axes.pop("compare"))
        for measure, ax in axes.items():
            level = ceiling if measure == "success" else None
            plot.scores(history, measure=measure, ceiling=level, language=language, ax=ax)


def write_sweep(path: Path, result: Any) -> None:
    """Writes a sweep's success curves, with the ceiling if all its lakes share one."""
    from gym_frozenq import plot

    ceilings = {run.evaluation.best_success for run in result.runs if run.evaluation}
    ceiling = ceilings.pop() if len(ceilings) == 1 else None
    with _figure(path, (8, 5)) as figure:
        plot.runs(result, measure="success", ceiling=ceiling, ax=figure.subplots())


@contextmanager
def _figure(path: Path, size: tuple[float, float]) -> Iterator["Figure"]:
    """Gives a figure to draw on, and saves it; without pyplot, and so without a screen."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=size, dpi=120, layout="constrained")
    yield figure
    with replacing(path) as file:
        figure.savefig(file, format="png")
