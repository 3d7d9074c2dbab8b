"""Matplotlib figures. Each takes `ax=`, returns its Axes and leaves the global style alone."""

from gym_frozenq.media.boards import board, compare, policy, visits
from gym_frozenq.media.convergence import convergence
from gym_frozenq.media.curves import runs, scores, setting
from gym_frozenq.media.heatmap import table

__all__ = [
    "board",
    "compare",
    "convergence",
    "policy",
    "runs",
    "scores",
    "setting",
    "table",
    "visits",
]
