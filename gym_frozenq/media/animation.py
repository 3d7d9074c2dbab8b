"""`animate`: a GIF or a video of a series of estimates, or of several side by side."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gym_frozenq import checks
from gym_frozenq.adapters.env_info import EnvInfo
from gym_frozenq.adapters.gym_internals import Env, check_env
from gym_frozenq.adapters.tables import check_fits_new_maps
from gym_frozenq.analysis.planning import Round
from gym_frozenq.formats.animations import check_fps
from gym_frozenq.formats.files import MEGABYTE, PathLike, as_path
from gym_frozenq.locales import _, in_its_language, ngettext
from gym_frozenq.media.panels import estimate_for, is_series, panels_of
from gym_frozenq.media.picture_files import check_names, write_sequences
from gym_frozenq.media.rollouts import draw_rollouts, on_one_map
from gym_frozenq.rendering.frame_sequence import FrameSequence
from gym_frozenq.rendering.notebook import file_html, text_html
from gym_frozenq.wrappers.overlay import QValueOverlay

_SERIES_FPS = 5
_ROUNDS_IN_FULL = 50
_MOST_FRAMES, _MOST_NUMBERS, _LONGEST_SERIES = 10_000, 50_000_000, 1_000_000
_LARGEST_SHOWN = 5 * MEGABYTE  # marimo refuses an output that is much larger

# Before Python 3.12, only the system's own kind of path can be subclassed.
if TYPE_CHECKING:
    _SystemPath = Path
else:
    _SystemPath = type(Path())


class AnimationPath(_SystemPath):
    """A path that plays its file in a notebook. It prints and pickles as a plain one."""

    def __repr__(self) -> str:
        return repr(Path(self))

    def __reduce__(self) -> tuple[type[Path], tuple[str]]:
        return Path, (str(self),)

    def _repr_html_(self) -> str:
        if self.is_file() and self.stat().st_size > _LARGEST_SHOWN:
            return text_html(
                _("{path} is too large to show here; open the file to see it.", path=self)
            )
        return file_html(self, _("An animation")) + text_html(str(self))


@in_its_language
def animate(
    env: Env,
    estimates: Any,
    path: PathLike,
    *,
    view: str = "q",
    theme: str = "dark",
    scale: tuple[float, float] | None = None,
    fps: float | None = None,
    every: int | None = None,
    seed: int | None = None,
    state: Any = None,
    discount: float | None = None,
    cell_size: int | None = None,
    language: str | None = None,
) -> Path:
    """Writes a GIF or an MP4 in which every frame and panel has the same colour scale.

    Args:
        env: The env that the estimates are for.
        estimates: A list or an iterator of agents, tables or rounds of planning, which get a frame
            each. Or one agent, table or policy, which walks one episode. Or a dict from labels to
            either, for panels side by side.
        path: The file, which ends in `.gif` or `.mp4`. An earlier one moves to a numbered name.
        view: "q", "value", "policy", "visits", "error" or "map".
        theme: "dark" or "light".
        scale: The lowest and the highest value on the colour scale.
        fps: Frames a second. By default it is 5 for a series and 4 for a walk.
        every: Draws the first of a series, every n-th after it, and the last. By default all are
            drawn, but from round 50 of planning on, each frame skips more rounds.
        seed: The seed of the walks. It is the same in every panel; by default 0. On
            `FrozenQ/Procedural-v0` it also picks the map, which is by default the current one.
        state: A state for a series to show, where they do not all fit in one picture, as on Taxi.
        discount: The γ for the "error" view, and for looking ahead from V.
        cell_size: A cell's side in pixels.
        language: "en" or "es".

    Returns:
        The path of the file. As the value of a notebook's cell, it plays the animation.
    """
    check_env(env)
    file, seed = as_path(path), None if seed is None else checks.integer("seed", seed)
    check_names(None, file)
    env_info = EnvInfo(env := on_one_map(env, seed))
    fps = None if fps is None else check_fps(fps)
    every = None if every is None else checks.integer("every", every, 1)
    panels = panels_of(estimates, env_info)
    look: dict[str, Any] = {"view": view, "theme": theme, "scale": scale, "cell_size": cell_size}
    overlays = [QValueOverlay(env, lambda: None, discount=discount, **look) for __ in panels]
    is_walk = not any(is_series(contents, env_info) for __, contents in panels)
    if is_walk and state is not None:
        raise ValueError(
            _(
                "a walk starts where the env's reset puts it, so state= cannot apply; "
                "choose another start with seed="
            )
        )
    sequences, usual_fps = [], float(_SERIES_FPS)
    for overlay, (label, contents) in zip(overlays, panels, strict=True):
        overlay.title = label
        if is_walk:
            check_fits_new_maps(contents, env)
            overlay.q = estimate_for(overlay, contents, env_info)
        else:
            series = contents if is_series(contents, env_info) else [contents]
            sequences.append(_draw_series(overlay, _thinned(series, every), env_info, state))
    if is_walk:
        sequences, usual_fps = draw_rollouts(env_info, overlays, seed or 0)
    write_sequences(file, sequences, fps or usual_fps)
    return AnimationPath(file)


def _thinned(series: Iterable[Any], every: int | None) -> Iterator[tuple[int, Any]]:
    """Yields the items to draw, each with its number from 1."""
    due, skipped = 1, None
    for number, item in enumerate(series, 1):
        if number > _LONGEST_SERIES:
            raise ValueError(
                _(
                    "this series has not ended after {limit} items; make it end sooner",
                    limit=_LONGEST_SERIES,
                )
            )
        skipped = (number, item) if number < due else None
        if skipped is None:
            is_late_round = isinstance(item, Round) and number >= _ROUNDS_IN_FULL
            due = number + (every or (number // 10 if is_late_round else 1))
            yield number, item
    if skipped:
        yield skipped


def _draw_series(
    overlay: QValueOverlay, items: Iterator[tuple[int, Any]], env_info: EnvInfo, state: int | None
) -> FrameSequence:
    sequence, most = FrameSequence(), min(_MOST_FRAMES, _MOST_NUMBERS // env_info.layout.desc.size)
    for number, item in items:
        if len(sequence.scenes) == most:
            raise ValueError(
                _(
                    "this series needs more than the {most} frames that are allowed on this "
                    "map; make it shorter, or skip some with every=10",
                    most=most,
                )
            )
        overlay.q = estimate_for(overlay, item, env_info)
        sequence.add(overlay.still_scene(state=state, note=_caption(item, number)))
    if not sequence.scenes:
        raise ValueError(
            _(
                "the series is empty; an iterator can be read only once, so make it again "
                "or make it a list"
            )
        )
    return sequence


def _caption(item: Any, number: int) -> str:
    """Says how far a series has come."""
    if isinstance(item, Round):
        return _("round {number}", number=item.number)
    if isinstance(getattr(item, "episodes", None), int):
        return ngettext("after {n} episode", "after {n} episodes", item.episodes)
    return _("no. {number}", number=number)
