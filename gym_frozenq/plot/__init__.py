"""Matplotlib figures. Each takes `ax=`, returns its Axes and leaves the global style alone."""

from gym_frozenq.plot.boards import compare, policy, table, visits
from gym_frozenq.plot.curves import convergence, runs, scores, setting

__all__ = ["compare", "convergence", "policy", "runs", "scores", "setting", "table", "visits"]
