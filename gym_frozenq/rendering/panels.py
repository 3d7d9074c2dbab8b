"""Describes the text above and below the board, and the legend."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from gym_frozenq.lake.actions import Actions, action_label, action_symbol
from gym_frozenq.lake.outcomes import GOAL, HOLE
from gym_frozenq.locales import _
from gym_frozenq.rendering import phrases
from gym_frozenq.rendering.cells import Shading
from gym_frozenq.rendering.colours import BLACK, UNTRIED, Colour, Theme
from gym_frozenq.rendering.numerals import format_compact
from gym_frozenq.rendering.primitives import (
    FLUSH_LEFT,
    FLUSH_RIGHT,
    Block,
    Label,
    Primitive,
    fit,
    outline,
    width_of,
)
from gym_frozenq.rendering.scales import Scale
from gym_frozenq.rendering.scene import Scene
from gym_frozenq.rendering.views import CHOICE, MAP, action_shades

_NARROWEST = 460
_MOST_IN_A_KEY = 8  # with more, the numbers in the cells have to do


class PanelLine(NamedTuple):
    """One line of a panel. Its pieces stay between `top` and `top + height`."""

    top: int
    height: int
    primitives: tuple[Primitive, ...]


def text_around(scene: Scene) -> tuple[bool, bool]:
    """Returns whether a picture has text above its board, and below. A bare map may need none."""
    overlay = scene.overlay
    if overlay and overlay.view == MAP and overlay.episode is None:
        return any(phrases.heading(overlay, scene.physics)), bool(overlay.hints)
    return True, True


class Panels:
    """Lays out a picture around a board. Lengths are in points, which grow with a wide board.

    Attributes:
        width, height: The picture's size in pixels; even, as video needs.
        board_corner: Where the board goes, as x and y.
    """

    def __init__(self, board_width: int, board_height: int, scene: Scene, theme: Theme) -> None:
        overlay, (self._has_heading, self._has_footer) = scene.overlay, text_around(scene)
        assert overlay is not None
        self._theme, self._point = theme, min(3.0, max(1.0, board_width / 640))
        self._margin, top = self._px(16), self._px(52 if self._has_heading else 16)
        narrowest = _NARROWEST if self._has_heading or self._has_footer else 0
        self.width = (max(board_width, narrowest) + 2 * self._margin + 1) // 2 * 2
        self.board_corner = ((self.width - board_width) // 2, top)
        self._room = self.width - 2 * self._margin
        self._footer = top + board_height + self._px(10)
        self._legend_top = self._footer + self._px(4 if overlay.episode is None else 54)
        below = 30 + 20 * len(overlay.hints) if self._has_footer else 2
        self.height = (self._legend_top + self._px(below) + 1) // 2 * 2
        self._legend = lru_cache(maxsize=1)(self._new_legend)
        self._line = lru_cache(maxsize=64)(self._new_line)

    def _px(self, points: float) -> int:
        return round(points * self._point)

    def rows(self, scene: Scene, shading: Shading | None) -> Iterator[PanelLine]:
        """Yields the lines, from the top."""
        overlay, theme = scene.overlay, self._theme
        assert overlay is not None
        if self._has_heading:
            yield self._heading(*phrases.heading(overlay, scene.physics))
        if not self._has_footer:
            return
        if overlay.episode is not None:
            inks: dict[str | None, Colour] = {GOAL: theme.win, HOLE: theme.fall}
            ink = inks.get(overlay.step and overlay.step.outcome, theme.step)
            yield self._line(phrases.caption(overlay, scene), self._footer, 16, ink, bold=True)
            sums = phrases.explanation(overlay, scene.actions)
            yield self._line(sums, self._footer + self._px(26), 15, theme.text)
        legend: tuple[Primitive, ...] = ()
        if shading and shading.scale and shading.marks.measure == CHOICE:
            legend = tuple(
                self._action_key(scene.actions, shading.scale, shading.marks.any_untried)
            )
        elif shading and shading.scale:
            name = shading.marks.view.symbol + phrases.solved_for(overlay)
            grey = _("untried or not available") if shading.marks.is_masked else _("never tried")
            untried = grey * shading.marks.any_untried
            legend = self._legend(name, shading.scale, untried)
        yield PanelLine(self._legend_top - 1, self._px(20), legend)
        for number, hint in enumerate(overlay.hints):
            top = self._legend_top + self._px(27 + 20 * number)
            yield self._line(hint, top, 13, theme.small_print)

    def _new_line(
        self, text: str, top: int, points: int, ink: Colour, *, bold: bool = False
    ) -> PanelLine:
        height, (text, size) = self._px(1.2 * points + 2), self._fit(text, points, bold, self._room)
        middle, paper = top + height / 2 - 1, self._theme.paper
        label = Label(text, self._margin, middle, size, ink, bold, FLUSH_LEFT, paper)
        return PanelLine(top - 1, height, (label,))

    def _fit(self, text: str, points: int, bold: bool, room: int) -> tuple[str, int]:
        return fit(text.replace("\n", " "), self._px(points), bold, room)

    def _heading(self, title: str, figures: str) -> PanelLine:
        theme, paper, right = self._theme, self._theme.paper, self.width - self._margin
        text, size = self._fit(figures, 15, False, self._room * 2 // 3)
        aside = Label(text, right, self._px(28), size, theme.small_print, False, FLUSH_RIGHT, paper)
        text, size = self._fit(title, 20, True, self._room - aside.width - 8)
        name = Label(text, self._margin, self._px(26), size, theme.text, True, FLUSH_LEFT, paper)
        return PanelLine(self._px(12), self._px(30), (aside, name))

    def _action_key(self, actions: Actions, scale: Scale, has_grey: bool) -> Iterator[Primitive]:
        """Yields each action's colour and name."""
        names = [
            _("Action {number}", number=x)
            if x.isdecimal()
            else f"{action_symbol(x, actions)}: {action_label(x)}"
            for x in actions
        ]
        codes = scale.codes(action_shades(len(actions))).tolist()
        entries = [*zip(codes, names, strict=True), *[(UNTRIED, _("no best action"))] * has_grey]
        left, top, side = self._margin, self._legend_top + self._px(2), self._px(13)
        for code, name in entries if len(entries) <= _MOST_IN_A_KEY else ():
            text, size = self._fit(name, 14, False, self._room // len(entries) - 2 * side)
            words = Label(text, left + 1.4 * side, top + side / 2, size, self._theme.text)
            yield Block(tuple(scale.palette[code].tolist()), left, top, side, side)
            yield from outline(self._theme.grid, left, top, side, side, 1)
            yield words._replace(align=FLUSH_LEFT)
            left += min(words.width + 3 * side, self._room // len(entries))

    def _new_legend(self, name: str, scale: Scale, untried: str) -> tuple[Primitive, ...]:
        theme, size, gap = self._theme, self._px(14), self._px(7)
        middle, top = self._legend_top + self._px(8.5), self._legend_top + self._px(2)
        title = Label(name + " (log)" * scale.is_log, self._margin, middle, size, theme.text, True)
        low, high = "≤ " + format_compact(scale.low), "≥ " + format_compact(scale.high)
        # There is always room for ≤ and ≥, so that the bar does not move when they come.
        left = self._margin + title.width + 2 * gap + width_of(low, size, False)
        length, height = round((0.36 if len(name) < 10 else 0.2) * self._room), self._px(13)
        note = Label("", 0, middle, size, theme.small_print, align=FLUSH_RIGHT)
        primitives: list[Primitive] = [
            title._replace(align=FLUSH_LEFT),
            note._replace(text=low if scale.clips_low else low[2:], x=left - gap),
            note._replace(
                text=high if scale.clips_high else high[2:], x=left + length + gap, align=FLUSH_LEFT
            ),
            *_ramp(scale, left, top, length, height),
            *outline(theme.grid, left - 1, top - 1, length + 2, height + 2, 1),
        ]
        if scale.low < 0 < scale.high:
            primitives.append(Label("0", left + length / 2, top + height / 2, self._px(11), BLACK))
        if untried:
            right = self.width - self._margin
            room = right - left - length - width_of(high, size, False) - 5 * gap
            text, size = self._fit(untried, 14, False, max(room, 1))
            primitives.append(words := note._replace(text=text, size=size, x=right))
            grey = tuple(scale.palette[UNTRIED].tolist())
            primitives.append(Block(grey, right - words.width - 3 * gap, top, 2 * gap, height))
        return tuple(primitives)


def _ramp(scale: Scale, left: int, top: int, length: int, height: int) -> Iterator[Block]:
    first, last = scale.codes(np.array([scale.low, scale.high])).tolist()
    shades = scale.palette[first : last + 1].tolist()
    for number, shade in enumerate(shades):
        start = number * length // len(shades)
        yield Block(tuple(shade), left + start, top, length - start, height)
