"""What the figures share."""

from typing import Any

import matplotlib
from matplotlib.axes import Axes

from gym_frozenq.locales import _

PLOT_BLUE, PLOT_ORANGE, PLOT_GREY = "#1e80ba", "#d9730d", "#aab3c0"


def axes_for(ax: Axes | None, size: tuple[float, float] = (7, 4), *, curves: int = 0) -> Axes:
    """Returns the given Axes, or else those of a new figure with room to name some curves."""
    if isinstance(ax, Axes):
        return ax
    if ax is not None:
        raise ValueError(
            _(
                "ax must be one Matplotlib Axes, and not {kind}; pass one of them, as in "
                "ax=axes[0]",
                kind=type(ax).__name__,
            )
        )
    from matplotlib import pyplot

    width = size[0] + 2 * ((curves + 10) // 20)
    return pyplot.subplots(figsize=(width, size[1]), layout="constrained")[1]


def text_colour() -> Any:
    """Returns the colour of text in the user's style, which shows on that style's background."""
    return matplotlib.rcParams["text.color"]
