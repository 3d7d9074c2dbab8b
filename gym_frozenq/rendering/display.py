"""An env's painter, colour scales and screen, made only when first needed."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from gym_frozenq.rendering.scene import Frame, Scene

if TYPE_CHECKING:
    from gym_frozenq.rendering.arrangement import BoardPlace
    from gym_frozenq.rendering.painter import LivePainter
    from gym_frozenq.rendering.screens import Screen


class Display:
    """Paints scenes and shows frames. A copy or a pickle of it starts afresh."""

    def __init__(self) -> None:
        self._painter: LivePainter | None = None
        self._screen: Screen | None = None

    def paint(self, scene: Scene) -> Frame:
        """Returns the scene as pixels."""
        if self._painter is None:
            from gym_frozenq.rendering.painter import LivePainter

            self._painter = LivePainter()
        return self._painter.paint_next(scene)

    def forget_scale(self) -> None:
        """Lets the next frame choose its colour scale afresh."""
        if self._painter is not None:
            self._painter.forget_scale()

    @property
    def board_place(self) -> "BoardPlace":
        """Where the board is in the latest frame."""
        assert self._painter is not None, "nothing has been painted yet"
        return self._painter.arrangement.place

    def show(self, draw: Callable[[], Frame], fps: float) -> None:
        """Shows what `draw` returns, unless the user has closed the window."""
        if self._screen is None:
            from gym_frozenq.rendering.screens import open_screen

            self._screen = open_screen()
        if not self._screen.was_dismissed():
            self._screen.show(draw())
            self._screen.wait(1 / fps if fps else 0)

    def close(self) -> None:
        """Closes the screen."""
        if self._screen is not None:
            self._screen.close()
            self._screen = None

    def __reduce__(self) -> tuple[Any, ...]:
        return Display, ()
