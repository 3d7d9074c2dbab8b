"""Matplotlib figures. Each takes `ax=`, returns its Axes and leaves the global style alone."""

from gym_frozenq.media.boards import board, compare, policy, table, visits
from gym_frozenq.media.curves import convergence, runs, scores, setting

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
