"""Q-values, state values or a policy, in the one form that analysis and drawing read."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gym_frozenq.lake.dynamics import Floats
from gym_frozenq.lake.graph import Indices
from gym_frozenq.mdp.model import InexactReason
from gym_frozenq.rendering.scene import ACTIONS, CHANCES, VALUES, Q, Update

__all__ = ["ACTIONS", "CHANCES", "DEFAULT_DISCOUNT", "VALUES", "Estimate", "Policy", "Q", "Values"]

DEFAULT_DISCOUNT = 0.99


@dataclass(frozen=True, eq=False)
class Policy:
    """Says that `actions` is a policy: an action for each state, or a row of chances.

    Attributes:
        actions: The policy, in any form that a table can have.

    Example:
        >>> import gymnasium as gym, gym_frozenq as fq
        >>> fq.evaluate(gym.make("FrozenLake-v1"), fq.Policy(np.zeros(16))).success
        0.0
    """

    actions: Any


@dataclass(frozen=True, eq=False)
class Values:
    """Says that `values` holds values: V, with one for each state, or Q, with a row for each.

    Attributes:
        values: The values, in any form that a table can have.
    """

    values: Any


class Estimate(NamedTuple):
    """Q-values, state values or a policy, with facts about them. A fact not known is None.

    Attributes:
        kind: `Q`, `VALUES`, `ACTIONS` (one action for each state) or `CHANCES`.
        table: States × actions. It is Q, or one step of look-ahead from V, or each action's
            chance. A state for which a policy has no action has a row of zeros.
        values: V, for `VALUES`.
        actions: The action taken in each state, where that is not simply the table's best.
        discount: The γ that it was learnt with.
        dtype: How the user stores the table.
        visits: How often each entry was updated.
        untried: The entries that were never updated, nor written to.
        initial: What the table held at first.
        is_baseline: Whether it is not meant to learn.
        only_ranks: Whether the table is a network's output, which need not be Q-values.
        epsilon: The chance of exploring now.
        update: The latest update.
        map: The lake that it was learnt on.
        act: Returns the chance of each action for an observation. Sampling uses it if it is set.
        inexact_reason: Why `table` is only a sample, as for a function that chooses at random.
        calling: Returns the context manager to be inside while `act` calls the user's code.
        chances: The chance of each action in each state, where the user draws among the best.
        is_by_parts: Whether it was made where observations have parts, with a row for each.
    """

    kind: str
    table: Floats
    values: Floats | None = None
    actions: Indices | None = None
    discount: float | None = None
    dtype: np.dtype[Any] | None = None
    visits: NDArray[np.int64] | None = None
    untried: NDArray[np.bool_] | None = None
    initial: Floats | None = None
    is_baseline: bool = False
    only_ranks: bool = False
    epsilon: float | None = None
    update: Update | None = None
    map: list[str] | None = None
    act: Callable[[Any], Floats] | None = None
    inexact_reason: InexactReason | None = None
    calling: Callable[[], AbstractContextManager[None]] = nullcontext
    chances: Floats | None = None
    is_by_parts: bool = False

    @property
    def is_greedy(self) -> bool:
        """Whether it takes one best action in each state, and does not draw from `table`."""
        return self.kind in (Q, VALUES) or self.actions is not None

    def policy(self) -> Floats:
        """Returns the chance of each action in each state. A table takes its first maximum."""
        if self.chances is not None:
            return self.chances
        if not self.is_greedy:
            return self.table
        actions = self.table.argmax(axis=1) if self.actions is None else self.actions
        return one_hot(actions, self.table.shape[1])

    def discount_or(self, given: float | None) -> float:
        """Returns the γ to work with: the one given, or its own, or the default."""
        return next(each for each in (given, self.discount, DEFAULT_DISCOUNT) if each is not None)


def one_hot(actions: NDArray[Any], count: int) -> Floats:
    """Returns a row of chances for each action. NaN gets a row of zeros."""
    return np.asarray(actions[:, None] == np.arange(count), float)
