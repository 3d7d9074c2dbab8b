"""Paints frames as they happen, when the later ones are not known yet."""

from gym_frozenq.rendering.arrangement import marks_of
from gym_frozenq.rendering.frame_sequence import shading_of
from gym_frozenq.rendering.painter import Painter
from gym_frozenq.rendering.scales import Scales
from gym_frozenq.rendering.scene import Frame, Scene


class LivePainter(Painter):
    """Paints frames as they happen. The colour scale may widen only between episodes."""

    def __init__(self) -> None:
        super().__init__()
        self.forget_scale()

    def forget_scale(self) -> None:
        """Lets the next frame choose its colour scale afresh."""
        self._scales = Scales()
        self._widened_for: object = None

    def paint_next(self, scene: Scene) -> Frame:
        """Returns a new array with the scene on it."""
        overlay, marks = scene.overlay, marks_of(scene)
        if overlay and marks:
            if not overlay.steps or self._widened_for != (overlay.episode, marks.measure):
                self._scales.widen(marks)
            self._widened_for = (overlay.episode, marks.measure)
        return self.paint(scene, shading_of(marks, self._scales))
