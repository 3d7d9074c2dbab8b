"""Random maps that can always be solved."""

import numpy as np

from gym_frozenq import checks
from gym_frozenq.lake.graph import shortest_path_length
from gym_frozenq.lake.maps import check_size, map_rows
from gym_frozenq.locales import _


def random_map(
    rows: int | None = None,
    cols: int | None = None,
    *,
    size: int | None = None,
    p: float = 0.8,
    seed: int | None = None,
) -> list[str]:
    """Draws a map with the start at the top left and the goal at the bottom right.

    If the holes cut the goal off, one random path is frozen over. Drawing again instead, as
    Gymnasium does, may never end on a large or crowded map.

    Args:
        rows: The number of rows; by default 8.
        cols: The number of columns; by default the map is square.
        size: The side of a square map, as Gymnasium's `generate_random_map` calls it.
        p: The chance that a tile is frozen.
        seed: The same seed gives the same map.

    Example:
        >>> random_map(1, 5, p=0.0)
        ['SFFFG']
    """
    if size is not None:
        if rows is not None or cols is not None:
            raise ValueError(
                _("give either size, for a square map, or rows and cols, but not both")
            )
        rows = checks.integer("size", size, 1)
    rows = 8 if rows is None else checks.integer("rows", rows, 1)
    cols = rows if cols is None else checks.integer("cols", cols, 1)
    check_size(rows, cols)
    if rows * cols < 2:
        raise ValueError(_("a 1 x 1 map has no room for a start and a goal; ask for a larger one"))
    rng = np.random.default_rng(None if seed is None else checks.integer("seed", seed))
    desc = np.where(rng.random((rows, cols)) < checks.fraction("p", p), b"F", b"H")
    desc[0, 0], desc[-1, -1] = b"S", b"G"
    if shortest_path_length(desc) is None:
        goes_down = rng.permutation(rows + cols - 2) < rows - 1
        desc[np.cumsum(goes_down)[:-1], np.cumsum(~goes_down)[:-1]] = b"F"
    return map_rows(desc)
