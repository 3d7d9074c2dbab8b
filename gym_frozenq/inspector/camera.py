"""Takes the shots of observed envs: for their own `render`, and for GIFs of single episodes."""

from importlib import import_module
from typing import Any

import numpy as np

from gym_frozenq.adapters.gym_internals import Env
from gym_frozenq.envs.lake_env import LakeEnv
from gym_frozenq.inspector.film import Film, Shot
from gym_frozenq.inspector.loop import Loop
from gym_frozenq.inspector.options import Options
from gym_frozenq.inspector.script_table import ScriptTable
from gym_frozenq.locales import in_its_language
from gym_frozenq.rendering.display import Display
from gym_frozenq.rendering.scene import Frame

_FILMED = {n**3 for n in range(11)} | {10**n for n in range(4, 8)}
_MOST_EPISODES = 30
_MOST_SHOTS, _MOST_NUMBERS = 101, 500_000  # in one episode


class Camera:
    """One for the whole program, so that a new env for each episode opens no new window."""

    def __init__(self, options: Options) -> None:
        self._options, self.language = options, options.language
        self.episodes_left = _MOST_EPISODES if options.gifs else 0
        self._display = Display()
        self._film: Film | None = None

    def shots_wanted(self, loop: Loop, episode: int) -> int:
        """Returns how many frames of an episode to keep for a GIF, which is mostly 0."""
        if not self.episodes_left or episode not in _FILMED or not loop.task.has_board:
            return 0
        self.episodes_left -= 1
        return min(_MOST_SHOTS, max(10, _MOST_NUMBERS // int(np.prod(loop.task.shape.table))))

    @in_its_language
    def shot_of(self, loop: Loop, table: ScriptTable | None, episode: int) -> Shot:
        """Returns a shot of a table as it is now, or of the bare board if it cannot be read."""
        q = None
        try:
            with np.errstate(all="ignore"):
                q = table and table.snapshot()
        except Exception as error:  # in the script's own network or function
            loop.problem = str(error)
        return Shot(q, table.name() if table else None, loop.discount, loop.visits, episode)

    def render(self, env: Env, shot: Shot) -> Frame | None:
        """Does what the env's `render` does, with the overlay."""
        base: Any = env.unwrapped
        if not isinstance(base, LakeEnv):
            import_module("pygame")  # as stock does here. It greets, which is the script's output.
        if self._film is None or self._film.env is not env:
            self._film = Film(env, self._options)
        if base.render_mode != "human":
            return self._paint(self._film, shot)
        film = self._film
        self._display.show(lambda: self._paint(film, shot), base.metadata.get("render_fps", 4))
        return None

    @in_its_language
    def _paint(self, film: Film, shot: Shot) -> Frame:
        with np.errstate(all="ignore"):
            return self._display.paint(film.scene(shot))

    def close(self, base: Env) -> None:
        """Closes the window, if it shows this env."""
        if self._film and self._film.env.unwrapped is base:
            self._display.close()
