"""The window in which an agent learns before your eyes, by itself or from your moves."""

import time

from gym_frozenq.agents.q_learning import QLearningAgent
from gym_frozenq.interactive.lesson import Lesson
from gym_frozenq.lake.actions import NO_MOVE, action_symbol, actions_by_word, move_of
from gym_frozenq.locales import say
from gym_frozenq.mdp.from_env import Reading
from gym_frozenq.mdp.stack import Env
from gym_frozenq.rendering.screens import Window, has_screen
from gym_frozenq.rendering.views import VIEWS
from gym_frozenq.wrappers.overlay import QValueOverlay

_SPEEDS = (1, 2, 4, 8, 15, 30, 120, 500, 2000, 10_000)  # steps a second
_SKIPPED_EPISODES = 100
_FRAME_SECONDS = 1 / 30


class LessonWindow:
    """Shows a lesson and answers keys. `Watch` and `Play` decide when and how it steps."""

    name: str

    def __init__(
        self, env: Env, agent: QLearningAgent, seed: int | None, view: str, language: str
    ) -> None:
        self.overlay, self.agent = QValueOverlay(env, agent, view=view, language=language), agent
        self.lesson, self.language = Lesson(self.overlay, agent, seed), language
        self.actions = Reading(env).layout.actions
        self.is_open, self.is_stale = True, True

    def advance(self, action: int | None = None) -> None:
        """Moves the lesson on."""
        self.is_stale = True
        self.lesson.advance(action)

    def press(self, key: str) -> None:
        """Answers a key."""
        self.is_stale = True
        if key in ("q", "escape"):
            self.is_open = False
        elif key == "v":
            views = list(VIEWS)
            self.overlay.view = views[(views.index(self.overlay.view) + 1) % len(views)]

    def tick(self, deadline: float) -> None:
        """Does what is due in one frame's time."""

    def status(self) -> str:
        """Returns what to show beside the keys."""
        return ""

    def run(self) -> None:
        """Shows the window until the user closes it."""
        if not has_screen():
            raise ValueError("there is no screen for a window; `frozenq train` writes GIFs instead")
        window = Window()
        try:
            while self.is_open and not window.was_dismissed():
                deadline = time.monotonic() + _FRAME_SECONDS
                if self.is_stale:
                    self.overlay.hints = (
                        say(f"window.{self.name}", self.language),
                        f"{say('window.common', self.language)}    {self.status()}",
                    )
                    frame, self.is_stale = self.overlay.draw_frame(), False
                window.show(frame)
                for key in window.pressed_keys():
                    self.press(key)
                self.tick(deadline)
                window.wait(_FRAME_SECONDS)
        finally:
            window.close()


class Watch(LessonWindow):
    """The agent walks by itself."""

    name = "watch"
    speed = _SPEEDS.index(4)
    is_paused = False
    _skip_to = 0
    _steps_due = 0.0

    def press(self, key: str) -> None:  # noqa: D102
        super().press(key)
        if key == "space":
            self.is_paused = not self.is_paused
        elif key in ("n", "right"):
            self.is_paused = True
            self.advance()
        elif key in ("+", "=", "up"):
            self.speed = min(self.speed + 1, len(_SPEEDS) - 1)
        elif key in ("-", "down"):
            self.speed = max(self.speed - 1, 0)
        elif key == "s":
            self._skip_to = max(self._skip_to, self.agent.episodes) + _SKIPPED_EPISODES

    def tick(self, deadline: float) -> None:  # noqa: D102
        if not self.is_paused:
            self._steps_due = self._steps_due % 1 + _SPEEDS[self.speed] * _FRAME_SECONDS
            for _ in range(int(self._steps_due)):
                self.advance()
        # A frame's worth at a time, so that the window answers during a long skip.
        while self.agent.episodes < self._skip_to:
            self.advance()
            if time.monotonic() > deadline + _FRAME_SECONDS:
                break

    def status(self) -> str:  # noqa: D102
        key = "window.paused" if self.is_paused else "window.speed"
        return say(key, self.language, _SPEEDS[self.speed])


class Play(LessonWindow):
    """A person walks, and the agent learns from their moves."""

    name = "play"

    def press(self, key: str) -> None:  # noqa: D102
        super().press(key)
        keys = {action_symbol(name).lower(): number for number, name in enumerate(self.actions)}
        keys |= actions_by_word(self.actions)
        if key in keys:
            self.advance(keys[key])
        elif key == "r":
            self.lesson.start_again()

    def status(self) -> str:  # noqa: D102
        if self.lesson.is_over:
            return say("window.over", self.language)
        others = [action_symbol(name) for name in self.actions if move_of(name) == NO_MOVE]
        return say("window.others", self.language, " ".join(others)) if others else ""
