"""Where the board and the panels go in a picture."""

from typing import NamedTuple

from gym_frozenq.formats.animations import MAX_FRAME_SIDE
from gym_frozenq.lake.actions import LAKE_ACTIONS, Actions
from gym_frozenq.locales import _
from gym_frozenq.rendering.cells import Cells
from gym_frozenq.rendering.colours import THEMES
from gym_frozenq.rendering.panels import Panels, text_around
from gym_frozenq.rendering.primitives import Block, outline
from gym_frozenq.rendering.scene import Scene
from gym_frozenq.rendering.views import MAP, Marks, coloured_by_action, mark

_PANEL_ROOM = 700  # pixels, at the panels' largest
_LARGEST_CELL = 1024


def cell_size_for(
    shape: tuple[int, ...], wanted: int | None = None, actions: Actions = LAKE_ACTIONS
) -> int:
    """Returns the size of a cell in pixels, after checking that the frame is within its limit."""
    side, widest = max(shape), MAX_FRAME_SIDE - _PANEL_ROOM
    is_small = shape[0] * shape[1] <= 64  # then there can be room for four numbers in each cell
    across = 512 if len(actions) <= 4 else 640
    size = wanted or max(
        1, min(128, across // min(shape), 1024 // side) if is_small else 768 // side
    )
    if size > _LARGEST_CELL or size * side > widest:
        raise ValueError(
            _(
                "{count} cells of {size} pixels are over the limit of {widest} pixels a "
                "side and {largest} a cell; use a smaller cell_size or a shorter map",
                count=side,
                size=size,
                widest=widest,
                largest=_LARGEST_CELL,
            )
        )
    return size


def _cell_size(scene: Scene) -> int:
    shape, wanted = scene.desc.shape, scene.cell_size
    if scene.scenery.chart and not wanted:  # its panels and its words need more room than a lake
        wanted = max(1, min(96, 1024 // max(shape)))
    return cell_size_for(shape, wanted, scene.actions)


def marks_of(scene: Scene, cells: Cells | None = None) -> Marks | None:
    """Returns the numbers and arrows for a scene's cells, in as much detail as has room.

    It is quicker with the scene's `cells`, if they are at hand.
    """
    if scene.overlay is None or scene.overlay.tables is None or scene.overlay.view == MAP:
        return None
    walkable = cells.walkable if cells else scene.walkable()
    marks = mark(scene.overlay, walkable, cells.size if cells else _cell_size(scene))
    # A chart's actions have no direction, so a policy is hard to see without colours of its own.
    return (
        coloured_by_action(marks, scene.overlay.tables, walkable) if scene.scenery.chart else marks
    )


class BoardPlace(NamedTuple):
    """Where the board is in a frame. `left`, `top` and a cell's `size` are in pixels."""

    left: int
    top: int
    size: int
    rows: int
    columns: int

    def corner(self, cell: int) -> tuple[int, int]:
        """Returns a cell's top left pixel, as x and y."""
        row, column = divmod(int(cell), self.columns)
        return self.left + column * self.size, self.top + row * self.size

    def cell_at(self, x: float, y: float) -> int | None:
        """Returns the cell under a pixel, or None beside the board."""
        row, column = int((y - self.top) // self.size), int((x - self.left) // self.size)
        is_inside = 0 <= row < self.rows and 0 <= column < self.columns
        return row * self.columns + column if is_inside else None


class Arrangement:
    """All that stays the same among the pictures of one map. A plain lake has no panels."""

    def __init__(self, scene: Scene) -> None:
        overlay, (rows, columns) = scene.overlay, scene.desc.shape
        size, self._is_chart = _cell_size(scene), scene.scenery.chart is not None
        self.theme = THEMES[overlay.theme if overlay else "dark"]
        self.cells = Cells(scene, size, self.theme)
        self.width, self.height, left, top = size * columns, size * rows, 0, 0
        self.panels = Panels(self.width, self.height, scene, self.theme) if overlay else None
        if panels := self.panels:
            self.width, self.height, left, top = panels.width, panels.height, *panels.board_corner
        self.place = BoardPlace(left, top, size, rows, columns)

    def border(self) -> tuple[Block, ...]:
        """Returns the line around an overlay's board. Its cells have none above or to the left."""
        left, top, size, rows, columns = self.place
        gap = size - self.cells.inner
        line = max(gap, 1)
        width, height = (size * count - gap + 2 * line for count in (columns, rows))
        edges = outline(self.theme.grid, left - line, top - line, width, height, line)
        return edges if self.panels and not self._is_chart else ()

    @staticmethod
    def key(scene: Scene) -> object:
        """Returns something that is equal for scenes that can share an arrangement."""
        overlay = scene.overlay
        panels = overlay and (
            len(overlay.hints),
            overlay.episode is None,
            overlay.theme,
            text_around(scene),
        )
        ground = (scene.desc.tobytes(), scene.physics, scene.actions, scene.scenery.numbered)
        return scene.desc.shape, ground, scene.cell_size, panels
