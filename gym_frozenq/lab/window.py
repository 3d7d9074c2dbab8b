"""The window in which an agent learns before your eyes, by itself or from your moves."""

from typing import Any

from gym_frozenq.adapters.env_info import EnvInfo
from gym_frozenq.adapters.gym_internals import Env
from gym_frozenq.agents.tabular import TabularAgent
from gym_frozenq.lab.editing import ICE_LETTER, EditError, Editor
from gym_frozenq.lab.lesson import Lesson
from gym_frozenq.lab.pacing import Pace
from gym_frozenq.lake.actions import NO_MOVE, action_symbol, actions_by_word, move_of
from gym_frozenq.locales import _, in_its_language
from gym_frozenq.rendering.screens import Click, Window, has_screen
from gym_frozenq.rendering.views import VIEWS
from gym_frozenq.wrappers.overlay import QValueOverlay

_FRAME_SECONDS = 1 / 30


class LessonWindow:
    """Shows a lesson and answers the user. Its subclasses decide when and how it steps."""

    def __init__(self, env: Env, agent: TabularAgent, seed: int | None, **look: Any) -> None:
        self.editor = Editor(env)
        env = self.editor.env
        self.overlay, self.agent = QValueOverlay(env, agent, **look), agent
        self.lesson, self.language = Lesson(self.overlay, agent, seed), self.overlay.language
        self.actions = EnvInfo(env).layout.actions
        self.is_open, self.is_stale = True, True
        self._can_edit, self._refusal = not self.editor.obstacle, ""

    def click(self, click: Click) -> None:
        """Gives a cell the next tile or, for the right button, makes it ice."""
        cell = self.overlay.board_place.cell_at(click.x, click.y)
        if cell is None or not self._can_edit:
            return
        self.is_stale, self._refusal = True, ""
        try:
            self.editor.set_tile(
                cell, ICE_LETTER if click.is_right else self.editor.next_letter(cell)
            )
        except EditError as refusal:
            self._refusal = str(refusal)
        if not self.lesson.knows(EnvInfo(self.overlay).layout):
            self.lesson.follow_lake()

    def press(self, key: str) -> None:
        """Answers a key."""
        self.is_stale, self._refusal = True, ""
        if key in ("q", "escape"):
            self.is_open = False
        elif key == "v":
            views = list(VIEWS)
            self.overlay.view = views[(views.index(self.overlay.view) + 1) % len(views)]

    def tick(self) -> None:
        """Does what is due in one frame's time."""

    def hints(self) -> tuple[str, str]:
        """Returns a line with the window's own keys, and a few words on what is going on."""
        raise NotImplementedError

    def _all_hints(self) -> tuple[str, ...]:
        keys, status = self.hints()
        lines = keys, _("V view    Q quit") + f"    {status}"
        if not self._can_edit:
            return lines
        return *lines, self._refusal or _("Click a cell to change its tile    Right click for ice")

    @in_its_language
    def run(self) -> None:
        """Shows the window until the user closes it."""
        if not has_screen():
            raise ValueError(
                _("there is no screen for a window; `frozenq train` writes GIFs instead")
            )
        window = Window()
        try:
            while self.is_open and not window.was_dismissed():
                if self.is_stale:
                    self.overlay.hints = self._all_hints()
                    frame, self.is_stale = self.overlay.draw_frame(), False
                window.show(frame)
                for pressed in window.presses():
                    self.click(pressed) if isinstance(pressed, Click) else self.press(pressed)
                self.tick()
                window.wait(_FRAME_SECONDS)
        finally:
            window.close()


class WatchWindow(LessonWindow):
    """The agent walks by itself."""

    def __init__(self, env: Env, agent: TabularAgent, seed: int | None, **look: Any) -> None:
        super().__init__(env, agent, seed, **look)
        self.pace = Pace(4, is_running=True)

    def press(self, key: str) -> None:  # noqa: D102
        super().press(key)
        if key == "space":
            self.pace.pause() if self.pace.is_running else self.pace.run()
        elif key in ("n", "right"):
            self.pace.pause()
            self.lesson.advance()
        elif key in ("+", "=", "up"):
            self.pace.change_speed(1)
        elif key in ("-", "down"):
            self.pace.change_speed(-1)
        elif key == "s":
            self.pace.skip(self.lesson)

    def tick(self) -> None:  # noqa: D102
        self.is_stale |= self.pace.play(self.lesson, _FRAME_SECONDS)

    def hints(self) -> tuple[str, str]:  # noqa: D102
        keys = _("Space pause    N one step    + faster    − slower    S skip 100 episodes")
        speed = _("{speed} steps a second", speed=self.pace.speed)
        return keys, speed if self.pace.is_running else _("paused")


class PlayWindow(LessonWindow):
    """A person walks, and the agent learns from their moves."""

    def press(self, key: str) -> None:  # noqa: D102
        super().press(key)
        keys = {
            action_symbol(name, self.actions).lower(): number
            for number, name in enumerate(self.actions)
        }
        keys |= actions_by_word(self.actions)
        if key in keys:
            self.lesson.advance(keys[key])
        elif key == "r":
            self.lesson.start_again()

    def hints(self) -> tuple[str, str]:  # noqa: D102
        keys = _("← ↓ → ↑ walk    R start again")
        if self.lesson.is_over:
            return keys, _("press an arrow for the next episode")
        others = [
            action_symbol(name, self.actions) for name in self.actions if move_of(name) == NO_MOVE
        ]
        return keys, _("other actions: {keys}", keys=" ".join(others)) if others else ""
