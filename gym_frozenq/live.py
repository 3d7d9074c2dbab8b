"""The window in which an agent learns before your eyes, by itself or from your moves."""

import time

from gym_frozenq.envs.inspection import Env
from gym_frozenq.lake.actions import ACTION_BY_NAME
from gym_frozenq.learning.agents import QLearningAgent
from gym_frozenq.rendering.screens import Window, has_screen
from gym_frozenq.rendering.views import VIEWS
from gym_frozenq.wrappers.overlay import QValueOverlay

_SPEEDS = (1, 2, 4, 8, 15, 30, 120, 500, 2000, 10_000)  # steps a second
_SKIPPED_EPISODES = 100
_FRAME_SECONDS = 1 / 30
_HINTS = {
    "en": {
        "watch": "Space pause    N one step    + faster    − slower    S skip 100 episodes",
        "play": "← ↓ → ↑ walk    R start again",
        "common": "V view    Q quit",
        "paused": "paused",
        "speed": "{} steps a second",
        "over": "press an arrow for the next episode",
    },
    "es": {
        "watch": "Espacio pausa    N un paso    + rápido    − lento    S salta 100 episodios",
        "play": "← ↓ → ↑ camina    R reinicia",
        "common": "V vista    Q salir",
        "paused": "en pausa",
        "speed": "{} pasos por segundo",
        "over": "pulsa una flecha para otro episodio",
    },
}


class Lesson:
    """An agent on a lake, one step at a time. `Watch` and `Play` decide when and how it steps."""

    name: str

    def __init__(
        self, env: Env, agent: QLearningAgent, seed: int | None, view: str, language: str
    ) -> None:
        self.overlay, self.agent = QValueOverlay(env, agent, view=view, language=language), agent
        self.words = _HINTS[language]
        self.obs, _ = self.overlay.reset(seed=seed)
        self.is_over, self.is_open, self.is_stale = False, True, True

    def advance(self, action: int | None = None) -> None:
        """Takes a step and learns from it or, after an ending, starts the next episode."""
        self.is_stale = True
        if self.is_over:
            self.obs, _ = self.overlay.reset()
            self.is_over = False
            return
        action = self.agent.get_action(self.obs) if action is None else action
        next_obs, reward, terminated, truncated, _ = self.overlay.step(action)
        self.agent.update(self.obs, action, reward, terminated, next_obs)
        self.obs, self.is_over = next_obs, terminated or truncated
        if self.is_over:
            self.agent.decay_epsilon()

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
                        self.words[self.name],
                        f"{self.words['common']}    {self.status()}",
                    )
                    frame, self.is_stale = self.overlay.draw_frame(), False
                window.show(frame)
                for key in window.pressed_keys():
                    self.press(key)
                self.tick(deadline)
                window.wait(_FRAME_SECONDS)
        finally:
            window.close()


class Watch(Lesson):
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
        return (
            self.words["paused"]
            if self.is_paused
            else self.words["speed"].format(_SPEEDS[self.speed])
        )


class Play(Lesson):
    """A person walks, and the agent learns from their moves."""

    name = "play"

    def press(self, key: str) -> None:  # noqa: D102
        super().press(key)
        if key in ACTION_BY_NAME:
            self.advance(ACTION_BY_NAME[key])
        elif key == "r":
            self.is_over = True
            self.advance()

    def status(self) -> str:  # noqa: D102
        return self.words["over"] if self.is_over else ""
