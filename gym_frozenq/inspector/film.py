"""The frames of an observed env. While the script runs, most are only noted, and not drawn."""

from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from gym_frozenq.adapters.gym_internals import Env
from gym_frozenq.adapters.tables import estimate_of
from gym_frozenq.inspector.old_gym import as_gymnasium
from gym_frozenq.inspector.options import Options
from gym_frozenq.inspector.task import drawn_env
from gym_frozenq.locales import _, in_its_language
from gym_frozenq.rendering.scene import Overlay, Scene

if TYPE_CHECKING:
    from gym_frozenq.wrappers.scenes import LastStep, SceneBuilder

_FPS = 4


class Shot(NamedTuple):
    """All that one frame shows. With no `state`, that is the table alone."""

    q: Any
    name: str | None
    discount: float | None
    visits: Any
    episode: int
    state: Any = None
    last: "LastStep | None" = None
    steps: int = 0
    total: float = 0.0


def hints_for(name: str | None) -> tuple[str]:
    """Returns the line that names the table. It is always there, so frames keep one size."""
    return (_("Showing {name}", name=name) if name else "",)


class Film:
    """Turns the shots of one env into scenes."""

    def __init__(self, env: Env, options: Options) -> None:
        self.env, self._view, self.language = env, options.view, options.language

    @cached_property
    def _scenes(self) -> "SceneBuilder":
        from gym_frozenq.wrappers.scenes import SceneBuilder  # the analysis is slow to import

        return SceneBuilder(drawn_env(as_gymnasium(self.env)))

    @in_its_language
    def scene(self, shot: Shot) -> Scene:
        """Describes a frame."""
        scenes, visits, discount = self._scenes, shot.visits, shot.discount
        if shot.state is not None and not shot.steps:
            scenes.forget()  # a new episode may have a new map
        estimate = None if shot.q is None else estimate_of(shot.q, scenes.env_info, discount)
        if visits is None:
            visits = np.zeros((scenes.layout.n_states, len(scenes.layout.actions)), np.int64)
        overlay = Overlay(None, self._view, hints=hints_for(shot.name))
        if shot.state is None:
            overlay = overlay._replace(title=_("Episode {number}", number=shot.episode))
            return scenes.of(overlay, estimate, None, visits, discount)
        overlay = overlay._replace(episode=shot.episode, steps=shot.steps, total_reward=shot.total)
        return scenes.of_walk(overlay, estimate, shot.state, shot.last, visits, discount)

    @in_its_language
    def write(self, path: Path, shots: Iterable[Shot]) -> None:
        """Writes a GIF."""
        from gym_frozenq.media.picture_files import write_sequences
        from gym_frozenq.rendering.frame_sequence import FrameSequence

        sequence = FrameSequence()
        with np.errstate(all="ignore"):
            for shot in shots:
                sequence.add(self.scene(shot))
            write_sequences(path, [sequence], _FPS)
