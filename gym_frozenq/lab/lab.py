"""The lab: a live lake in a notebook cell. Each of its buttons is a method here."""

import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any

import numpy as np

from gym_frozenq import checks
from gym_frozenq.adapters import gym_internals
from gym_frozenq.adapters.env_info import EnvInfo, has_model
from gym_frozenq.adapters.gym_internals import Env
from gym_frozenq.agents.schedules import Schedule
from gym_frozenq.analysis.findings import Finding
from gym_frozenq.analysis.solving import check_solvable
from gym_frozenq.lab.agent_run import AgentRun
from gym_frozenq.lab.editing import EditError, Editor, refusing
from gym_frozenq.lab.env_copy import own_copy
from gym_frozenq.lab.learning_curve import CurvePoint
from gym_frozenq.lab.lesson import Lesson
from gym_frozenq.lab.pacing import SKIPPED, SPEEDS, Pace
from gym_frozenq.lab.relearning import has_changed
from gym_frozenq.lab.run_manager import RunManager
from gym_frozenq.lake.actions import actions_by_word
from gym_frozenq.locales import _, current_language, in_its_language, speaking
from gym_frozenq.rendering.colours import THEMES
from gym_frozenq.rendering.scene import Frame
from gym_frozenq.rendering.views import VIEWS

_POINTS_IN_A_SKIP = 50


class Lab:
    """What `lab` returns. It is a widget, so it shows itself in a cell or in a container.

    Attributes:
        env: The env that the lab plays on, with its edits. It is a copy of yours.
        earlier_agents: Each agent as it was before an edit or a new start, the oldest first.
        notice: What the lab has to tell about the last thing that was done.
    """

    def __init__(
        self, env: Env, agent: Any, view: str, theme: str | None, seed: int | None
    ) -> None:
        self.language, self.notice, self._lock = current_language(), "", threading.RLock()
        self.theme = checks.one_of("theme", theme, (None, *THEMES))
        self.editor = Editor(*own_copy(env, agent))
        self.env = self.editor.env
        self.env_info, self.pace = EnvInfo(self.env), Pace(8, is_running=False)
        self.set_view(view)
        self.earlier_agents: list[Any] = []
        with self._without_a_window():
            self.run_manager = RunManager(self.env, agent, seed, self.earlier_agents)
        self._last_env_state, self._turns = self._env_state(), 0

    @property
    def agent(self) -> Any:
        """The agent that is learning now. For value or policy iteration, the latest `Round`."""
        return self.agent_run.lesson.agent

    @property
    def map(self) -> list[str] | None:
        """The lake's rows of letters as they are now, or None if the env is no lake."""
        return EnvInfo(self.env).layout.map

    @property
    def algorithm(self) -> str:
        """The name of the algorithm in use."""
        return self.run_manager.name

    @property
    def agent_run(self) -> AgentRun:
        """That algorithm's lesson, picture and curve."""
        return self.run_manager.agent_run

    @property
    def curve(self) -> list[CurvePoint]:
        """The points of the curve, up to now."""
        self._measure()
        return list(self.agent_run.curve.points)

    @property
    def findings(self) -> list[Finding]:
        """What `diagnose` finds now."""
        self._measure()
        with speaking(self.language):
            self.agent_run.curve.diagnose()
        return self.agent_run.curve.findings

    def run(self) -> None:
        """Plays on, for as long as the lab is on a page and no cell is running."""
        self.pace.run()
        self._notify_page()

    def pause(self) -> None:
        """Stops playing."""
        self.pace.pause()
        self._notify_page()

    def step(self) -> None:
        """Pauses, and takes one step or does one round."""
        with self.turn():
            self.pause()
            if isinstance(self.agent_run.lesson, Lesson):
                self.agent_run.lesson.advance()
            else:
                self.skip(1)  # which puts the round on the curve

    def walk(self, action: int | str) -> None:
        """Pauses, and takes an action of your choice, such as 2 or "right". The agent learns."""
        with self.turn():
            lesson, actions = self.agent_run.lesson, self.env_info.layout.actions
            if not isinstance(lesson, Lesson):
                raise EditError(
                    _(
                        "Nobody walks during planning. To walk, choose an algorithm such as "
                        "Q-learning."
                    )
                )
            first = gym_internals.first_of(self.env.action_space)
            if isinstance(action, str):
                words = actions_by_word(actions)
                action = first + words[checks.one_of("action", action.casefold(), words)]
            action = checks.integer("action", action, first, first + len(actions) - 1)
            self.pause()
            if lesson.is_over:
                lesson.start_again()
            lesson.advance(action)

    def skip(self, episodes: int = SKIPPED) -> None:
        """Runs so many episodes, or rounds, at once. It returns when they are done."""
        with self.turn():
            lesson, episodes = self.agent_run.lesson, checks.integer("episodes", episodes)
            last = lesson.count + episodes
            while lesson.count < last and not lesson.is_finished:
                self._add_a_point()
                stride = max(1, episodes // _POINTS_IN_A_SKIP)
                stop = min(last, lesson.count + stride, lesson.next_point)
                while lesson.count < stop and not lesson.is_finished:
                    lesson.advance(is_shown=False)
            self._add_a_point()  # or the line would end early, if another algorithm came next

    def start_again(self) -> None:
        """Puts a new agent with the same settings on the lake. The old one is left as it is."""
        with self.turn():
            self.pace.skip_to = 0
            self.notice = self.run_manager.start_again()

    def set_algorithm(self, name: str) -> None:
        """Chooses a name that `--agent` takes, "value-iteration" or "policy-iteration".

        Each algorithm keeps its progress, so you can go back to it.
        """
        with self.turn():
            self.pace.skip_to = 0
            self.notice = self.run_manager.choose(name)

    @in_its_language
    def set_view(self, view: str) -> None:
        """Chooses "q", "value", "policy", "visits" or "error"."""
        if view == "error":
            with refusing():
                check_solvable(self.env_info.model)
        self.view = checks.one_of("view", view, VIEWS)
        self._notify_page()

    @in_its_language
    def set_speed(self, steps_a_second: float) -> None:
        """Sets how fast `run` goes."""
        self.pace.speed = checks.number("speed", steps_a_second, SPEEDS[0], SPEEDS[-1])
        self._notify_page()

    def set_rate(self, name: str, value: float | Schedule) -> None:
        """Sets "learning_rate" (α), "epsilon" (ε) or "discount" (γ)."""
        with self.turn():
            checks.one_of("name", name, ("learning_rate", "epsilon", "discount"))
            self.run_manager.set_rate(name, value)

    def set_slip(self, slip: float) -> None:
        """Sets the chance that a move goes sideways. On Gymnasium's slippery lake it is 2/3."""
        with self._editing():
            self.editor.set_slip(slip)

    def set_tile(self, cell: int, tile: str) -> None:
        """Changes the tile of the cell with this state number to "F", "H", "W", "T", "G" or "S"."""
        with self._editing():
            self.editor.set_tile(cell, tile)

    def restore_lake(self) -> None:
        """Brings back the map and the slip that the lab began with."""
        with self._editing():
            self.editor.restore()

    def draw_frame(self, theme: str = "dark") -> Frame:
        """Returns the lab's picture as pixels, in `theme` unless the lab was given one."""
        with self.turn(changes=False):
            overlay = self.agent_run.overlay
            if overlay.view != self.view:
                overlay.forget_scale()
            overlay.view, overlay.theme = self.view, self.theme or theme
            return self.agent_run.draw()

    @contextmanager
    def turn(self, *, changes: bool = True) -> Iterator[None]:
        """Surrounds all work on the env. If other code has moved it, a new episode begins."""
        # The lock is for another widget's callback, which may run on a thread of its own.
        with self._lock, speaking(self.language), self._without_a_window():
            is_outermost, self._turns = not self._turns, self._turns + 1
            try:
                if is_outermost and self._env_state() != self._last_env_state:
                    self.run_manager.resume()
                yield
            finally:
                self._turns -= 1
                self._last_env_state = self._env_state()
                self.agent_run.curve.is_stale |= changes
                if changes:
                    self._notify_page()

    def refresh(self) -> None:
        """Reads the agent and the env afresh, since a cell may have changed either."""
        self.env_info, self.agent_run.curve.is_stale = EnvInfo(self.env), True

    def _add_a_point(self) -> None:
        if self.agent_run.curve.can_afford_a_point:
            self._measure()

    def _measure(self) -> None:
        if has_model(self.env):
            with self.turn(changes=False):
                if self._turns == 1:
                    self.refresh()
                self.agent_run.curve.measure(self.env_info, self.agent_run.lesson)

    @contextmanager
    def _editing(self) -> Iterator[None]:
        with self.turn():
            before = self.env_info.layout
            if not self.editor.obstacle and not self.env_info.model.inexact_reason:
                self._measure()  # the curve's last point on the old lake
            yield
            self.env_info = EnvInfo(self.env)
            if has_changed(before, self.env_info.layout):
                self.notice = self.run_manager.follow_lake()

    def _without_a_window(self) -> AbstractContextManager[None]:
        mode = self.env.unwrapped.render_mode
        return gym_internals.in_render_mode(self.env, "ansi" if mode == "human" else mode)

    def _env_state(self) -> list[Any]:
        """Returns the integers that the env and its wrappers hold, such as the state."""
        held = (each for layer in gym_internals.layers(self.env) for each in vars(layer).values())
        return [each for each in held if isinstance(each, int | np.integer)]

    def _notify_page(self) -> None:
        """Says that there is something new to show. The widget fills this in."""

    def __repr__(self) -> str:
        return f"<Lab: {self.algorithm} on {self.env}>"
