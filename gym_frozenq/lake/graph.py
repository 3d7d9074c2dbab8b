"""Which cell leads to which, and how far apart they are."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gym_frozenq.lake.actions import DOWN, LEFT, RIGHT, UP
from gym_frozenq.lake.tiles import TILES, Grid, TileTable, goal_cells, per_cell, start_cells

Indices = NDArray[np.integer[Any]]
UNREACHED = -1
_EDGES_PER_DEPTH = 100  # plain Python follows this many while NumPy's calls go one step deeper


def neighbours(desc: Grid, tiles: TileTable = TILES) -> NDArray[np.int32]:
    """Returns the cell that each move leads to (states × moves). Edges and walls stop a move."""
    here = np.arange(desc.size, dtype=np.int32).reshape(desc.shape)
    reached = np.repeat(here[..., None], 4, axis=2)
    reached[:, 1:, LEFT], reached[:, :-1, RIGHT] = here[:, :-1], here[:, 1:]
    reached[1:, :, UP], reached[:-1, :, DOWN] = here[:-1], here[1:]
    targets = reached.reshape(-1, 4)
    blocks = per_cell(desc, lambda tile: tile.blocks, tiles)
    return np.where(blocks[targets], here.reshape(-1, 1), targets) if blocks.any() else targets


def ranges(firsts: Indices, sizes: Indices) -> Indices:
    """Returns several ranges of numbers, one after another.

    >>> ranges(np.array([10, 4]), np.array([3, 2])).tolist()
    [10, 11, 12, 4, 5]
    """
    shifts = (firsts + sizes - sizes.cumsum()).repeat(sizes)
    return np.asarray(shifts + np.arange(shifts.size))


def bfs(
    sources: NDArray[np.bool_],
    successors: Callable[[Indices], Indices],
    max_depth: float = math.inf,
) -> Indices:
    """Searches breadth first, and returns each state's steps from a source, or `UNREACHED`."""
    steps = np.full(len(sources), UNREACHED)
    frontier: Indices = np.flatnonzero(sources)
    depth = 0
    while frontier.size and depth <= max_depth:
        steps[frontier] = depth
        depth += 1
        found = successors(frontier)
        found = found[steps[found] == UNREACHED]
        # Drops repeats without sorting: of all the positions written to a state, one stays.
        steps[found] = positions = np.arange(found.size)
        frontier = found[steps[found] == positions]
    return steps


def bfs_on_edges(sources: NDArray[np.bool_], tails: Indices, heads: Indices) -> Indices:
    """Runs `bfs` on a directed graph, whose edges lead from `tails` to `heads`."""
    heads = heads[np.argsort(tails, kind="stable")]
    counts = np.bincount(tails, minlength=len(sources))
    firsts = counts.cumsum() - counts

    def successors(frontier: Indices) -> Indices:
        return heads.take(ranges(firsts[frontier], counts[frontier]))

    # NumPy is the faster while many states are equally far, and plain Python along a chain.
    max_depth = (len(heads) + len(sources)) // _EDGES_PER_DEPTH
    if max_depth > 10:
        steps = bfs(sources, successors, max_depth)
        if steps.max() < max_depth:
            return steps
    return _bfs_in_python(sources, [*firsts.tolist(), len(heads)], heads.tolist())


def _bfs_in_python(sources: NDArray[np.bool_], firsts: list[int], heads: list[int]) -> Indices:
    steps, queue = np.where(sources, 0, UNREACHED).tolist(), sources.nonzero()[0].tolist()
    for tail in queue:
        for head in heads[firsts[tail] : firsts[tail + 1]]:
            if steps[head] == UNREACHED:
                steps[head] = steps[tail] + 1
                queue.append(head)
    return np.array(steps)


def shortest_path_length(desc: Grid, tiles: TileTable = TILES) -> int | None:
    """Returns the steps to a goal from the farthest start that has a way there, if any has."""
    reached, walkable = neighbours(desc, tiles), per_cell(desc, lambda tile: tile.walkable, tiles)

    def successors(frontier: Indices) -> Indices:
        around = reached.take(frontier, axis=0).ravel()
        return around.compress(walkable.take(around))

    from_starts = bfs(goal_cells(desc, tiles), successors)[start_cells(desc, tiles)]
    steps = int(from_starts.max(initial=UNREACHED))
    return None if steps == UNREACHED else steps


def default_time_limit(desc: Grid, tiles: TileTable = TILES) -> int:
    """Returns a time limit that leaves room to slip: stock's 100 and 200 on the stock maps."""
    return max(100, 25 * sum(desc.shape) // 2, 14 * (shortest_path_length(desc, tiles) or 0))
