"""Solves the linear equations of a Markov chain: what a walk from each state adds up to."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from gym_frozenq.lake.graph import Indices
from gym_frozenq.lake.transitions import Floats, Mask

FEW_STATES = 150  # up to here a whole matrix is fastest, and SciPy need not be loaded
_MANY = 1000  # a full matrix of this many states is still factored in a moment
_REFINEMENTS = 3
_MOST_RESTARTS = 12
_ROUNDING = 1e-14
# A walk against a drift can take more steps than floats can count, and its matrix is then singular.
# So the matrix loses this share of the walks at each step. Refining takes it back for all others.
_LEAK = 1e-15


class Equations:
    """total = gain + Σ chance × the next state's total, for a walk that is certain to end.

    Args:
        tails: Where each move that does not end the walk begins.
        heads: Where it leads.
        chances: How likely it is.
        ending: Each state's chance of ending in one step.
    """

    def __init__(self, tails: Indices, heads: Indices, chances: Floats, ending: Floats) -> None:
        away, self.size, self.ending = tails != heads, len(ending), ending
        self.tails, self.heads, self.chances = tails[away], heads[away], chances[away]
        # The chance of leaving is added up, since 1 − (the chance of staying) loses its digits.
        self.leaving = (ending + np.bincount(self.tails, self.chances, self.size)) * (1 + _LEAK)
        self._iterates = self.size > _MANY and self._is_tangled()

    def totals(self, gains: Floats) -> Floats:
        """Returns each state's expected sum of `gains`, which is what one step from it adds."""
        if not gains.any():
            return np.zeros(self.size)
        if self._iterates:
            if (totals := self._by_iterating(gains)) is not None:
                return totals
            self._iterates = False
        totals = self._solve(gains)
        for _ in range(_REFINEMENTS):  # very long walks make the equations ill-conditioned
            totals += self._solve(self._residual(gains, totals))
        return totals

    def _residual(self, gains: Floats, totals: Floats) -> Floats:
        rises = self.chances * (totals.take(self.heads) - totals.take(self.tails))
        return gains + np.bincount(self.tails, rises, self.size) - self.ending * totals

    @cached_property
    def _hubs(self) -> Mask:
        """The states that lead to very many others, or that very many lead to."""
        links = np.bincount(np.r_[self.tails, self.heads], minlength=self.size)
        return np.asarray(links > 10 * links.mean() + 100)

    def _is_tangled(self) -> bool:
        """Whether many states have several moves that lead all over the env.

        The factors of a map or a chain are sparse, but those of such an env fill up. In return, a
        walk there soon forgets its start, so that a few iterations are enough.
        """
        ordinary = ~(self._hubs.take(self.tails) | self._hubs.take(self.heads))
        is_far = ordinary & (abs(self.tails - self.heads) > _MANY)
        return bool(is_far.sum() > _MANY and ordinary.sum() > self.size + _MANY)

    @cached_property
    def _matrix(self) -> Any:
        from scipy import sparse

        # SciPy puts a state last if its column is full. A full row needs that as much, or else it
        # fills the factors, so each move from a hub gets a 0 in the hub's column.
        states, mirrored = np.arange(self.size), self._hubs.take(self.tails)
        rows = np.r_[states, self.tails, self.heads[mirrored]]
        columns = np.r_[states, self.heads, self.tails[mirrored]]
        entries = np.r_[self.leaving, -self.chances, np.zeros(mirrored.sum())]
        return sparse.csc_matrix((entries, (rows, columns)), (self.size,) * 2)

    @cached_property
    def _solve(self) -> Callable[[Floats], Floats]:
        if self.size <= FEW_STATES:
            moves = dense(self.tails, self.heads, self.chances, self.size)
            return np.linalg.inv(np.diag(self.leaving) - moves).dot
        from scipy.sparse.linalg import splu

        # The diagonal outweighs the rest of its row, so no rows need to change places.
        solve: Callable[[Floats], Floats] = splu(self._matrix, diag_pivot_thresh=0).solve
        return solve

    def _by_iterating(self, gains: Floats) -> Floats | None:
        """Returns totals that fit every equation up to rounding, or None if they come slowly."""
        from scipy.sparse.linalg import bicgstab

        totals, residual, has_fitted = np.zeros(self.size), gains, False
        for _ in range(_MOST_RESTARTS):
            scale = abs(residual).max() or 1.0
            with np.errstate(all="ignore"):  # an iteration that breaks down just does not fit
                totals += scale * bicgstab(self._matrix, residual / scale, maxiter=200, atol=0)[0]
                residual = self._residual(gains, totals)
                terms = abs(gains) + abs(self._matrix) @ abs(totals)
            fits = (abs(residual) <= _ROUNDING * terms).all()
            if fits and has_fitted:  # the second time is a refinement
                return totals
            has_fitted = fits
        return None


def dense(tails: Indices, heads: Indices, chances: Floats, size: int) -> Floats:
    """Returns the chances of some moves as a matrix of states × next states."""
    flat = np.bincount(tails * size + heads, chances, size * size)
    return flat.astype(float, copy=False).reshape(size, size)
