"""The text above and below the board, and the legend."""

import numpy as np

from gym_frozenq.lake.outcomes import GOAL, HOLE
from gym_frozenq.locales import say
from gym_frozenq.rendering import phrases
from gym_frozenq.rendering.colours import (
    LEVELS,
    MIST,
    NIGHT,
    ORANGE,
    RED,
    SNOW,
    UNTRIED,
    Colour,
    Scale,
)
from gym_frozenq.rendering.scene import Frame, Overlay, Scene
from gym_frozenq.rendering.sprites import lettering, stamp
from gym_frozenq.rendering.views import view_of

_NARROWEST = 460
_CAPTION_COLOURS: dict[str | None, Colour] = {GOAL: (140, 228, 170), HOLE: RED}


class Panels:
    """Lays out a frame around a board. Lengths are in points, which grow with a wide board.

    Attributes:
        width, height: The frame's size in pixels; even, as video needs.
        left, top: Where the board goes.
    """

    def __init__(self, board_width: int, board_height: int, n_hints: int, is_still: bool) -> None:
        self._point = min(3.0, max(1.0, board_width / 640))
        self._margin, self.top = self._px(16), self._px(52)
        self.width = (max(board_width, _NARROWEST) + 2 * self._margin + 1) // 2 * 2
        self.left = (self.width - board_width) // 2
        self._footer = self.top + board_height + self._px(10)
        self._legend = self._footer + self._px(4 if is_still else 54)
        self.height = (self._legend + self._px(30 + 20 * n_hints) + 1) // 2 * 2
        self._is_still = is_still
        self._shown: dict[str, object] = {}

    def _px(self, points: float) -> int:
        return round(points * self._point)

    def draw(self, canvas: Frame, scene: Scene, scale: Scale | None, any_untried: bool) -> None:
        """Brings the canvas up to date, redrawing just the lines that changed."""
        overlay = scene.overlay
        assert overlay is not None
        title, figures = phrases.heading(overlay, scene.physics)
        half = (self.width - 2 * self._margin) // 2
        if self._clear(canvas, "title", (title, figures), self._px(14), 26):
            used = self._write(canvas, figures, -1, self._px(19), 15, MIST, room=half * 4 // 3)
            self._write(
                canvas, title, 0, self._px(14), 20, SNOW, bold=True, room=2 * half - used - 8
            )
        if not self._is_still:
            caption = phrases.caption(overlay, scene)
            sums = phrases.explanation(overlay, scene.actions)
            if self._clear(canvas, "caption", caption, self._footer, 20):
                colour = _CAPTION_COLOURS.get(overlay.step and overlay.step.outcome, ORANGE)
                self._write(canvas, caption, 0, self._footer, 16, colour, bold=True)
            if self._clear(canvas, "sums", sums, self._footer + self._px(26), 19):
                self._write(canvas, sums, 0, self._footer + self._px(26), 15, SNOW)
        symbol = view_of(overlay.knowledge, overlay.view).symbol + phrases.solved_for(overlay)
        legend = (scale, symbol, overlay.language, any_untried)
        if self._clear(canvas, "legend", legend, self._legend, 18) and scale:
            self._draw_legend(canvas, overlay, symbol, scale, any_untried)
        for row, hint in enumerate(overlay.hints):
            y = self._legend + self._px(27 + 20 * row)
            if self._clear(canvas, f"hint {row}", hint, y, 17):
                self._write(canvas, hint, 0, y, 13, MIST)

    def _clear(self, canvas: Frame, line: str, content: object, y: int, points: int) -> bool:
        """Wipes a line and returns True, unless it shows this content already."""
        if self._shown.get(line) == content:
            return False
        self._shown[line] = content
        canvas[y : y + self._px(points)] = canvas[0]  # the top row is bare background
        return True

    def _write(
        self,
        canvas: Frame,
        text: str,
        x: int,
        y: int,
        points: int,
        colour: Colour,
        *,
        bold: bool = False,
        room: int | None = None,
    ) -> int:
        """Writes `x` pixels in from the left margin, or flush right for -1. Returns the width."""
        full = self.width - 2 * self._margin
        line = lettering(text, self._px(points), colour, bold, room or full, NIGHT)
        width: int = min(line.shape[1], full)
        left = self._margin + (full - width if x < 0 else x)
        area = canvas[y : y + len(line), left : left + width]
        area[...] = line[: len(area), : area.shape[1]]
        return width

    def _draw_legend(
        self, canvas: Frame, overlay: Overlay, symbol: str, scale: Scale, any_untried: bool
    ) -> None:
        y, gap = self._legend, self._px(8)
        bar = canvas[y + self._px(2) : y + self._px(15), self._margin : self.width - self._margin]
        symbol += " (log)" * scale.is_log
        x = self._write(canvas, symbol, 0, y, 14, SNOW, bold=True) + 2 * gap
        x += (
            self._write(canvas, "≤ " * scale.clips_low + phrases.brief(scale.low), x, y, 14, MIST)
            + gap
        )
        length = round((0.36 if len(symbol) < 10 else 0.22) * bar.shape[1])
        bar[:, x : x + length] = scale.palette[np.arange(length) * LEVELS // length]
        if scale.diverges:
            middle = self._margin + x + length // 2 - self._px(4)
            stamp(canvas, lettering("0", self._px(12), NIGHT), middle, y + self._px(2))
        self._write(
            canvas,
            "≥ " * scale.clips_high + phrases.brief(scale.high),
            x + length + gap,
            y,
            14,
            MIST,
        )
        if any_untried:
            end = (
                self._write(canvas, say("overlay.untried", overlay.language), -1, y, 14, MIST) + gap
            )
            bar[:, -end - 2 * gap : -end] = scale.palette[UNTRIED]
