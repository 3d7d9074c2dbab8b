"""The picture of an agent's table that a notebook shows for it."""

from gym_frozenq.lake.dynamics import Floats
from gym_frozenq.lake.transitions import Mask
from gym_frozenq.locales import current_language, message
from gym_frozenq.mdp.layout import Layout
from gym_frozenq.rendering.notebook import media_html
from gym_frozenq.rendering.painter import LivePainter
from gym_frozenq.rendering.scene import CellTables, Overlay, Scene
from gym_frozenq.rendering.screens import png_bytes


def table_html(q: Floats, untried: Mask, lake: Layout) -> str:
    """Draws a table on a lake whose cells are its rows."""
    overlay = Overlay(CellTables(q, untried), "q", current_language(), states=range(lake.n_states))
    frame = LivePainter().paint_next(Scene(lake.desc, lake.physics, None, overlay=overlay))
    return media_html(png_bytes(frame), "image/png", message("run.picture"))
