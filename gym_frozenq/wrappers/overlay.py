"""The wrapper that draws what has been learnt on the env's map."""

from collections.abc import Sequence
from typing import Any

import gymnasium as gym

from gym_frozenq import checks
from gym_frozenq.adapters.env_description import warn_of_another_lake
from gym_frozenq.adapters.gym_internals import Env
from gym_frozenq.adapters.gym_wrappers import collected_frames
from gym_frozenq.adapters.tables import check_fits_new_maps, estimate_of, is_getter, unwrap
from gym_frozenq.locales import _, check_language, in_its_language, speaking
from gym_frozenq.mdp.estimate import Estimate
from gym_frozenq.rendering.arrangement import BoardPlace, cell_size_for
from gym_frozenq.rendering.colours import THEMES
from gym_frozenq.rendering.display import Display
from gym_frozenq.rendering.scales import checked_scale
from gym_frozenq.rendering.scene import Frame, Overlay, Scene, Update
from gym_frozenq.rendering.screens import png_bytes
from gym_frozenq.rendering.text import overlay_text
from gym_frozenq.rendering.views import MAP, VIEWS
from gym_frozenq.wrappers.overlay_base import OverlayBase

_LEFT_OUT = "a live table, which JSON does not hold"


class _ByReference(str):
    """Keeps `q` itself in an env's spec, where Gymnasium would keep a copy that goes stale.

    It is a string so that `spec.to_json()` can write it.
    """

    source: object

    def __new__(cls, q: object) -> "_ByReference":
        reference = super().__new__(cls, _LEFT_OUT)
        reference.source = q
        return reference

    def __deepcopy__(self, memo: object) -> "_ByReference":
        return self


def _no_table() -> None:
    """Stands for the table of an overlay that was remade from JSON."""


def _dereferenced(q: object) -> object:
    """Returns the table that an argument stands for, which may have come out of a spec."""
    if isinstance(q, _ByReference):
        return q.source
    return _no_table if type(q) is str and q == _LEFT_OUT else q


class QValueOverlay(OverlayBase, gym.utils.RecordConstructorArgs):
    """Draws Q-values, values or a policy on any env with discrete states, in every render mode.

    It changes nothing that `step` or `reset` return, and draws only when a frame is wanted.

    Args:
        env: The env, with any wrappers.
        q: An agent, a table, values, a policy or a network, or a function of no arguments that
            returns one (or None, while there is none yet). It is read afresh for each frame.
        view: "q", "value", "policy", "visits", "error", or "map", which needs no `q`.
        language: "en" or "es".
        cell_size: A cell's side in pixels. By default the board is about 512 or 768 pixels across.
        discount: The γ for the "error" view, and for looking ahead from V. By default the
            one that `q` was learnt with, or 0.99.
        hints: Lines of small print under the legend, such as the table's name.
        theme: "dark" or "light".
        scale: The lowest and the highest value on the colour scale. By default it fits the env's
            values, never changes within an episode, and widens between episodes if it must.

    Attributes:
        episode: The number shown, from 0 like the recorders' triggers, or from an agent's count.
        title: Shown in place of the episode, if set.
        marked: States to point out, such as the `cells` of a finding.
        shows_learning: Whether to show an agent's ε and last update.
        given_update: The update to write out, for an agent that does not record its own.

    Example:
        >>> import numpy as np
        >>> env = gym.make("FrozenLake-v1", render_mode="rgb_array")
        >>> env = QValueOverlay(env, np.zeros((16, 4)))
        >>> _ = env.reset(seed=0)
        >>> env.render().shape
        (658, 544, 3)
    """

    @in_its_language
    def __init__(
        self,
        env: Env,
        q: Any = None,
        *,
        view: str = "q",
        language: str | None = None,
        cell_size: int | None = None,
        discount: float | None = None,
        hints: Sequence[str] = (),
        theme: str = "dark",
        scale: tuple[float, float] | None = None,
    ) -> None:
        gym.utils.RecordConstructorArgs.__init__(
            self,
            q=q if isinstance(q, _ByReference) else _ByReference(_dereferenced(q)),
            view=view,
            language=language,
            cell_size=cell_size,
            discount=discount,
            hints=hints,
            theme=theme,
            scale=scale,
        )
        OverlayBase.__init__(self, env, _dereferenced(q))
        layout = self._scenes.layout
        self.view = checks.one_of("view", view, VIEWS)
        self.language = check_language(language)
        self.cell_size = None if cell_size is None else checks.integer("cell_size", cell_size, 1)
        cell_size_for(layout.desc.shape, self.cell_size, layout.actions)
        self.discount = None if discount is None else checks.fraction("discount", discount)
        self.theme, self.scale = checks.one_of("theme", theme, THEMES), checked_scale(scale)
        self.title: str | None = None
        self.marked: Sequence[int] = ()
        self.hints = (hints,) if isinstance(hints, str) else tuple(hints)
        self.shows_learning = True
        self.given_update: Update | None = None

        self._display = Display()
        is_needless = self.q is None and view == MAP
        if not (is_needless or is_getter(self.q)):  # a function's table may not be there yet
            check_fits_new_maps(self.q, env)
            estimate = estimate_of(self.q, self._scenes.env_info, self.discount)
            warn_of_another_lake(estimate.map, layout.map)

    def _draw_automatically(self) -> None:
        if self._collector is None:
            self.render()
        elif frames := collected_frames(self._collector):
            frames[-1] = self._draw_for(self._base.render_mode)

    @in_its_language
    def render(self) -> Any:
        """Returns what the render mode promises, with the overlay in it."""
        if self.render_mode is None or self._collector is not None:
            return self.env.render()
        if self.current_state() is None:
            raise gym.error.ResetNeeded(_("Cannot call env.render() before calling env.reset()"))
        if self.render_mode == "human":
            return self._display.show(self.draw_frame, self.metadata.get("render_fps", 4))
        return self._draw_for(self.render_mode)

    def _draw_for(self, mode: str) -> Any:
        if mode != "ansi":
            return self.draw_frame()
        with speaking(self.language):
            return overlay_text(self.scene(), self.current_state())

    @in_its_language
    def draw_frame(self) -> Frame:
        """Returns the overlay as pixels, whatever the render mode, even before `reset`."""
        return self._display.paint(self.scene())

    @in_its_language
    def draw_still(self, episode: int | None = None, *, state: Any = None) -> Frame:
        """Returns what was learnt alone, with no walker and no step.

        Args:
            episode: A number for the title.
            state: A state to show, where they do not all fit in one picture, as on Taxi.
        """
        return self._display.paint(self.still_scene(episode, state))

    @property
    def board_place(self) -> BoardPlace:
        """Where the board is in the frame that was drawn last."""
        return self._display.board_place

    def forget_scale(self) -> None:
        """Lets the next frame choose its colour scale afresh, as the first frame did."""
        self._display.forget_scale()

    def _look(self) -> Overlay:
        return Overlay(
            None,
            checks.one_of("view", self.view, VIEWS),
            self.title,
            hints=self.hints,
            theme=checks.one_of("theme", self.theme, THEMES),
            scale=checked_scale(self.scale),
            marked=tuple(self.marked),
        )

    @in_its_language
    def still_scene(self, episode: int | None = None, state: Any = None, note: str = "") -> Scene:
        """Describes what `draw_still` draws, with a `note` beside the title."""
        title = self.title if episode is None else _("Episode {number}", number=episode)
        overlay, layout = self._look()._replace(title=title, note=note), self._scenes.layout
        state = self.current_state() if state is None else layout.checked_state("state", state)
        scene = self._scenes.of(
            overlay, self._estimate(), state, self.count_visits(), self.discount
        )
        return scene._replace(cell_size=self.cell_size)

    def _repr_png_(self) -> bytes:
        return png_bytes(self.draw_still() if self._observation is None else self.draw_frame())

    def _estimate(self) -> Estimate | None:
        source = unwrap(self.q)
        return None if source is None else estimate_of(source, self._scenes.env_info, self.discount)

    @in_its_language
    def scene(self) -> Scene:
        """Describes what `draw_frame` draws."""
        estimate = self._estimate()
        learner = estimate if self.shows_learning else None
        # An agent's last update is shown only if it belongs to the step in this frame.
        if self._counter.length:
            is_stale = self._agent and self._agent.latest_step is self._previous_update
        else:
            is_stale = self._agent and self._observation is not None
        overlay = self._look()._replace(
            episode=max(self.episode, 0),
            steps=self._counter.length,
            total_reward=self._counter.total,
            epsilon=learner and learner.epsilon,
            update=None if is_stale else learner and (learner.update or self.given_update),
        )
        # A script may put the walker elsewhere and clear `lastaction`, as a reset does.
        last = None if getattr(self._base, "lastaction", 0) is None else self._last
        scene = self._scenes.of_walk(
            overlay, estimate, self.current_state(), last, self.count_visits(), self.discount
        )
        return scene._replace(cell_size=self.cell_size)

    def close(self) -> None:
        """Closes the window and the env. The next frame opens the window again."""
        self._display.close()
        super().close()
