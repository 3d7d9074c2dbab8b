"""The shape that a table must have, and the records that the readers of tables pass around."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gym_frozenq.lake.actions import Actions
from gym_frozenq.lake.dynamics import Floats


class Shape(NamedTuple):
    """The size of an env's tables.

    Attributes:
        n_states: The rows of a table.
        actions: The names of its columns, in the env's order.
        grid: The rows and columns of the map, if each state is one cell of it.
    """

    n_states: int
    actions: Actions
    grid: tuple[int, ...] | None = None

    @property
    def table(self) -> tuple[int, int]:
        """States × actions."""
        return self.n_states, len(self.actions)

    def with_states_first(self, array: NDArray[Any]) -> NDArray[Any]:
        """Returns an array of actions × states transposed, and any other array as it is."""
        states, actions = self.table
        return array.T if array.shape == (actions, states) and actions != states else array

    def holds_one_each(self, shape: tuple[int, ...]) -> bool:
        """Whether an array of this shape has one entry for each state."""
        lists = [(self.n_states,), (self.n_states, 1), (1, self.n_states), self.grid]
        return shape in lists and shape != self.table


class Sheet(NamedTuple):
    """Cells with their labels, as a DataFrame or a CSV file holds them."""

    values: NDArray[Any]
    columns: Sequence[object] | None = None
    row_labels: NDArray[Any] | None = None


class Text(NamedTuple):
    """A file's text. What it holds can only be told once the env is known."""

    text: str


class Contents(NamedTuple):
    """Numbers as states × actions or as one for each state, and how they were written.

    Attributes:
        numbers: With one for each state, NaN stands for a state that was left out.
        dtype: How they were stored, if they came in an array.
        holds: "policy" or "values", if names or labels tell which they are.
        is_sparse: Whether they came in a mapping, where a value that is left out is 0.
    """

    numbers: Floats
    dtype: np.dtype[Any] | None = None
    holds: str | None = None
    is_sparse: bool = False
