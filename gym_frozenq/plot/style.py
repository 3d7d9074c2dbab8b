"""What the figures share."""

from matplotlib.axes import Axes

BLUE, ORANGE, GREY, NAVY = "#1e80ba", "#d9730d", "#aab3c0", "#16233c"


def axes_for(ax: Axes | None, size: tuple[float, float] = (7, 4)) -> Axes:
    """Returns the given Axes, or else those of a new figure."""
    if ax is not None:
        return ax
    from matplotlib import pyplot

    return pyplot.subplots(figsize=size, layout="constrained")[1]
