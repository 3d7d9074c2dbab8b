"""The wrapper that draws a Q-table on the lake."""

from typing import Any, SupportsFloat

import gymnasium as gym
import numpy as np

from gym_frozenq.envs.inspection import Env, bare_lake, layers, map_of, outcome_of, physics_of
from gym_frozenq.formats.tables import as_table, unwrap
from gym_frozenq.lake import checks
from gym_frozenq.lake.actions import LANGUAGES, NO_MOVE, move_between
from gym_frozenq.lake.model import HOLE
from gym_frozenq.learning.agents import QLearningAgent, RandomAgent
from gym_frozenq.learning.solving import solve
from gym_frozenq.learning.tables import check_agent_fits
from gym_frozenq.rendering.display import Display
from gym_frozenq.rendering.painter import cell_size_for
from gym_frozenq.rendering.phrases import WORDS
from gym_frozenq.rendering.scene import Frame, Knowledge, Overlay, Scene, Step
from gym_frozenq.rendering.screens import png_bytes
from gym_frozenq.rendering.text import overlay_text
from gym_frozenq.rendering.views import VIEWS


class Live:
    """Keeps `q` itself in an env's spec, where Gymnasium would keep a copy that goes stale."""

    def __init__(self, q: Any) -> None:
        self.source = q

    def __deepcopy__(self, memo: object) -> "Live":
        return self


class QValueOverlay(gym.Wrapper[Any, Any, Any, Any], gym.utils.RecordConstructorArgs):
    """Draws Q-values on one of our lakes or a stock one, in every render mode.

    It changes nothing that `step` or `reset` return, and draws only when a frame is wanted.

    Args:
        env: The lake, with any wrappers.
        q: An agent, an array, a mapping, or a function that returns one of those (or None, while
            there is no table yet). It is read afresh for each frame.
        view: "q", "value", "policy", "visits" or "error".
        language: "en" or "es".
        cell_size: A cell's side in pixels. By default the board is about 512 or 768 pixels across.
        discount: The γ that the "error" view solves for. By default the agent's, or 0.99.

    Attributes:
        episode: The number shown, from 0 like the recorders' triggers, or from an agent's count.
        title: Shown in place of the episode, if set.
        hints: Lines of small print under the legend.
        shows_learning: Whether to show an agent's ε and last update.

    Example:
        >>> env = gym.make("FrozenLake-v1", render_mode="rgb_array")
        >>> env = QValueOverlay(env, np.zeros((16, 4)))
        >>> _ = env.reset(seed=0)
        >>> env.render().shape
        (658, 544, 3)
    """

    def __init__(
        self,
        env: Env,
        q: Any,
        *,
        view: str = "q",
        language: str = "en",
        cell_size: int | None = None,
        discount: float | None = None,
    ) -> None:
        self.q = q.source if isinstance(q, Live) else q
        gym.utils.RecordConstructorArgs.__init__(
            self,
            q=q if isinstance(q, Live) else Live(q),
            view=view,
            language=language,
            cell_size=cell_size,
            discount=discount,
        )
        self._lake = bare_lake(env)
        gym.Wrapper.__init__(self, env)
        self.view = checks.one_of("view", view, VIEWS)
        self.language = checks.one_of("language", language, LANGUAGES)
        self.cell_size = None if cell_size is None else checks.integer("cell_size", cell_size, 1)
        cell_size_for(self._lake.desc.shape, self.cell_size)
        self.discount = None if discount is None else checks.fraction("discount", discount)
        self.title: str | None = None
        self.hints: tuple[str, ...] = ()
        self.episode = -1
        self.shows_learning = True

        self._collector: Any = None
        for layer in layers(env):
            if isinstance(layer, gym.wrappers.RenderCollection):
                self._collector = layer
            elif isinstance(layer, gym.wrappers.HumanRendering):
                raise ValueError('drop HumanRendering, and make the lake with render_mode="human"')
        self._draws_each_step = self._lake.render_mode == "human" or self._collector is not None
        self._physics, self._display = physics_of(env), Display()
        self._visits = np.zeros((self._lake.desc.size, 4), np.int64)
        self._start_episode()
        self._has_reset = False
        if not callable(self.q):  # a function may refer to a table that is not there yet
            check_agent_fits(env, self.q)
            as_table(self.q, self._visits.shape)

    def _start_episode(self) -> None:
        self._steps, self._total_reward, self._has_reset = 0, 0.0, True
        self._last: tuple[Any, ...] | None = None
        self._optimal: tuple[float, Any] | None = None  # a new episode may have a new map or P

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """Starts an episode."""
        with self._inner_drawing_off():
            result = self.env.reset(seed=seed, options=options)
        if options and "map_seed" in options:
            self._visits[:] = 0
        trained_for = self.q.episodes if isinstance(self.q, QLearningAgent) else 0
        self.episode = max(self.episode + 1, trained_for)
        self._start_episode()
        if self._draws_each_step:
            self._draw_unasked()
        return result

    def step(self, action: Any) -> tuple[Any, SupportsFloat, bool, bool, dict[str, Any]]:
        """Steps, and notes what happened for the next frame."""
        lake = self._lake
        origin = lake.s if self._has_reset else getattr(lake, "s", None)
        if self._draws_each_step:
            with self._inner_drawing_off():
                result = self.env.step(action)
        else:
            result = self.env.step(action)
        self._steps += 1
        self._total_reward += float(result[1])
        self._last = (origin, result)
        self._visits[origin, int(lake.lastaction)] += 1
        if self._draws_each_step:
            self._draw_unasked()
        return result

    def _inner_drawing_off(self) -> "_TextMode":
        # A wrapper between us and the collector may want the plain frames.
        is_unwanted = self._draws_each_step and self._collector in (None, self.env)
        return _TextMode(self._lake if is_unwanted else None)

    def _draw_unasked(self) -> None:
        if self._collector is None:
            self.render()
        elif self._collector.frame_list:
            self._collector.frame_list[-1] = self._draw_for(self._lake.render_mode)

    def render(self) -> Any:
        """Returns what the render mode promises, with the overlay in it."""
        if self.render_mode is None or self._collector is not None:
            return self.env.render()
        if getattr(self._lake, "s", None) is None:
            raise gym.error.ResetNeeded("Cannot call env.render() before calling env.reset()")
        if self.render_mode == "human":
            return self._display.show(self.draw_frame, self.metadata.get("render_fps", 4))
        return self._draw_for(self.render_mode)

    def _draw_for(self, mode: str) -> Any:
        return overlay_text(self._scene()) if mode == "ansi" else self.draw_frame()

    def draw_frame(self) -> Frame:
        """Returns the overlay as pixels, whatever the render mode, even before `reset`."""
        return self._display.paint(self._scene())

    def draw_still(self, episode: int | None = None) -> Frame:
        """Returns the values alone, with no walker and no step; titled, if given an episode."""
        title = self.title if episode is None else f"{WORDS[self.language]['episode']} {episode}"
        overlay = Overlay(self._knowledge(self._source()), self.view, self.language, title)
        return self._display.paint(
            Scene(map_of(self), self._physics, None, False, overlay, self.cell_size)
        )

    def _repr_png_(self) -> bytes:
        return png_bytes(self.draw_frame() if self._has_reset else self.draw_still())

    def _source(self) -> Any:
        try:
            return unwrap(self.q)
        except NameError:  # `lambda: Q_table`, before the script has made it
            return None

    def _scene(self) -> Scene:
        source, step = self._source(), self._last_step()
        learns = isinstance(source, QLearningAgent) and not isinstance(source, RandomAgent)
        epsilon = getattr(source, "epsilon", None) if self.shows_learning else None
        overlay = Overlay(
            self._knowledge(source),
            checks.one_of("view", self.view, VIEWS),
            self.language,
            self.title,
            max(self.episode, 0),
            self._steps,
            self._total_reward,
            float(epsilon) if isinstance(epsilon, int | float) else None,
            step,
            source.last_update if learns and self.shows_learning else None,
            self.hints,
        )
        fell = step is not None and step.outcome == HOLE
        state = getattr(self._lake, "s", None)
        return Scene(map_of(self._lake), self._physics, state, fell, overlay, self.cell_size)

    def _knowledge(self, source: Any) -> Knowledge | None:
        if source is None:
            return None
        known = Knowledge(as_table(source, self._visits.shape), visits=self._visits)
        if isinstance(source, QLearningAgent):
            known = Knowledge(source.q, source.untried(), source.visits)
        if self.view != "error":
            return known
        discount = getattr(source, "discount", 0.99) if self.discount is None else self.discount
        if self._optimal is None or self._optimal[0] != discount:
            self._optimal = (discount, solve(self.env, discount).q)
        return known._replace(optimal=self._optimal[1])

    def _last_step(self) -> Step | None:
        lake = self._lake
        if self._last is None or lake.lastaction is None:
            return None
        origin, (_, _, terminated, truncated, info) = self._last
        # Stock does not tell the move made, so it is read off the two cells.
        move = info.get("move", move_between(int(origin), int(lake.s), lake.ncol))
        outcome = outcome_of(lake, terminated) if terminated or truncated else None
        stayed = origin == lake.s and move == lake.lastaction
        return Step(int(origin), int(lake.lastaction), NO_MOVE if stayed else move, outcome)

    def close(self) -> None:
        """Closes the window and the env. The next frame opens the window again."""
        self._display.close()
        super().close()


class _TextMode:
    """Holds a lake in `ansi` mode for one call, so that it opens no window and paints nothing."""

    def __init__(self, lake: Any) -> None:
        self._lake = lake

    def __enter__(self) -> None:
        if self._lake is not None:
            self._mode, self._lake.render_mode = self._lake.render_mode, "ansi"

    def __exit__(self, *_: object) -> None:
        if self._lake is not None:
            self._lake.render_mode = self._mode
