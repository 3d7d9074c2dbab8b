"""The picture of an agent's table that a notebook shows for it."""

from gym_frozenq.adapters.env_description import EnvDescription, EnvSnapshot
from gym_frozenq.adapters.env_info import EnvInfo
from gym_frozenq.lake.dynamics import Floats
from gym_frozenq.lake.transitions import Mask
from gym_frozenq.locales import _
from gym_frozenq.rendering.notebook import media_html, text_html
from gym_frozenq.rendering.painter import LivePainter
from gym_frozenq.rendering.scene import CellTables, Overlay, Scene
from gym_frozenq.rendering.screens import png_bytes


def agent_html(summary: str, q: Floats, untried: Mask, env: EnvSnapshot | EnvDescription) -> str:
    """Returns a line of text and, on a lake, the table drawn on the map."""
    # Only a lake that can be made again is known to have a cell for each row of the table.
    origin = env.describe() if env.map else EnvDescription()
    if origin.lake is None:
        return text_html(summary)
    lake = EnvInfo(origin.make()).layout
    overlay = Overlay(CellTables(q, untried), states=range(lake.n_states))
    frame = LivePainter().paint_next(Scene(lake.desc, lake.physics, None, overlay=overlay))
    return text_html(summary) + media_html(png_bytes(frame), "image/png", _("What was learnt"))
