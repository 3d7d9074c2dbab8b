"""Dynamic programming a round at a time (Sutton and Barto, chapter 4)."""

import sys
import time
from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import numpy as np

from gym_frozenq import checks
from gym_frozenq.adapters.env_info import EnvInfo
from gym_frozenq.adapters.gym_internals import Env
from gym_frozenq.adapters.tables import estimate_of
from gym_frozenq.analysis.backup import Backup
from gym_frozenq.analysis.policy_iteration import policy_values
from gym_frozenq.analysis.solving import check_solvable, solve_model
from gym_frozenq.analysis.value_text import NO_CHOICE, Labels, value_text
from gym_frozenq.formats.streams import printable
from gym_frozenq.lake.dynamics import Floats
from gym_frozenq.lake.graph import Indices
from gym_frozenq.locales import _
from gym_frozenq.mdp.estimate import DEFAULT_DISCOUNT, VALUES, Estimate, Q, one_hot
from gym_frozenq.mdp.model import Model
from gym_frozenq.rendering.views import is_best

_SETTLED = 1e-10  # a change below this share of a value is no change
_MOST_ROUNDS = 100_000


@dataclass(frozen=True, eq=False)
class Round:
    """Where planning stands after one round. It can be drawn and evaluated as a table can.

    Attributes:
        number: Which round this is, from 1.
        q: Each action's value, by one step of look-ahead.
        v: Each state's value.
        policy: The best action in each state, by `q`.
        change: The largest change of a value in this round.
        actions_changed: In how many states the best action changed.
        discount: γ.
        seconds: How long this round took to work out.
    """

    number: int
    q: Floats = field(repr=False)
    v: Floats = field(repr=False)
    policy: Indices = field(repr=False)
    change: float
    actions_changed: int
    discount: float
    seconds: float = field(repr=False)
    _gaps: Callable[[Floats], Floats] = field(repr=False)
    _kind: str = field(repr=False)
    _labels: Labels = field(repr=False)

    def _text(self) -> str:
        figures = {"number": self.number, "discount": self.discount, "change": self.change}
        policy = np.where(is_best(self.q).all(axis=1), NO_CHOICE, self.policy)
        return (
            _(
                "Round {number} for γ = {discount:g}: values changed by up to {change:.3g}",
                **figures,
            )
            + f"\n{value_text(self.v, policy, self._labels)}"
        )

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        # Only a round that is alone in a cell is a grid. A list of hundreds has a line for each.
        return {"text/plain": self._text()}

    @property
    def distance(self) -> float:
        """The largest gap between `v` and the optimal values."""
        return float(abs(self._gaps(self.v)).max(initial=0))

    def as_estimate(self) -> Estimate:
        """Returns it in the form that evaluation and drawing read."""
        values = self.v if self._kind == VALUES else None
        return Estimate(
            self._kind,
            self.q,
            values,
            self.policy,
            self.discount,
            is_by_parts=self._labels.is_by_parts,
        )


class Rounds(Generator[Round, None, None]):
    """A generator of rounds that shows in a cell what it is, and where it stands."""

    def __init__(self, name: str, rounds: Generator[Round, None, None]) -> None:
        self._name, self._rounds = name, rounds
        self._latest: Round | None = None

    def send(self, value: None) -> Round:
        """Works out the next round."""
        self._latest = self._rounds.send(value)
        return self._latest

    def throw(self, *error: Any) -> Round:
        """Stops, as any generator does."""
        return self._rounds.throw(*error)

    def __repr__(self) -> str:
        hint = _(
            "{name}: take the next round with next(), or all of them with list() or for",
            name=self._name,
        )
        return printable(f"{hint}\n{self._latest._text()}" if self._latest else hint, sys.stdout)


def value_iteration(
    env: Env, discount: float = DEFAULT_DISCOUNT, *, tol: float | None = None
) -> Iterator[Round]:
    """Yields the rounds of V(s) ← max Σ p (r + γ V(s′)), from zeros, until the values settle.

    Args:
        env: Any env with a `P`. It is left as it was.
        discount: γ, from 0 to 1.
        tol: Stops after the first round whose `change` is below this, the book's θ.

    Example:
        >>> import gymnasium as gym
        >>> rounds = list(value_iteration(gym.make("FrozenQ/Classroom-v0"), discount=0.5))
        >>> len(rounds), rounds[1].v[12:].tolist()
        (7, [0.0, 0.5, 1.0, 0.0])
    """
    planner = _Planner(EnvInfo(env).model, discount, tol)
    return Rounds("value_iteration", planner.sweeps(lambda q: q.max(axis=1), Q))


def policy_evaluation(
    env: Env, policy: object, discount: float = DEFAULT_DISCOUNT, *, tol: float | None = None
) -> Iterator[Round]:
    """Yields the rounds of V(s) ← Σ π(a | s) Σ p (r + γ V(s′)), from zeros, until they settle.

    Args:
        env: Any env with a `P`. It is left as it was.
        policy: Anything that `evaluate` takes.
        discount: γ, from 0 to 1.
        tol: As for `value_iteration`.
    """
    env_info = EnvInfo(env)
    planner = _Planner(env_info.model, discount, tol)
    chances = estimate_of(policy, env_info, planner.discount).policy()
    return Rounds("policy_evaluation", planner.sweeps(lambda q: (chances * q).sum(axis=1), VALUES))


def policy_iteration(
    env: Env, discount: float = DEFAULT_DISCOUNT, *, policy: object = None, tol: float | None = None
) -> Iterator[Round]:
    """Yields rounds that each evaluate a policy and then improve it, until no action changes.

    Args:
        env: Any env with a `P`. It is left as it was.
        discount: γ, from 0 to 1.
        policy: The first policy, in any form that `evaluate` takes. By default it takes every
            action equally often.
        tol: Evaluates each policy as the book does, by sweeps until no value changes by this much.
            By default each is evaluated exactly.
    """
    env_info = EnvInfo(env)
    planner, layout = _Planner(env_info.model, discount, tol), env_info.model.layout
    if policy is not None:
        first = estimate_of(policy, env_info, planner.discount).policy().copy()
        planner.policy = layout.own_actions(first.argmax(axis=1))
    else:
        mask = layout.action_mask
        own = np.ones((layout.n_states, len(layout.actions))) if mask is None else mask
        first = own / own.sum(axis=1, keepdims=True)
    return Rounds("policy_iteration", planner.improvements(first))


class _Planner:
    def __init__(self, model: Model, discount: float, tol: float | None) -> None:
        check_solvable(model)
        self.tol = None if tol is None else checks.number("tol", tol)
        if self.tol is not None and self.tol <= 0:
            raise ValueError(_("tol must be above 0, such as 1e-6, and not {tol}", tol=tol))
        self.model, self.discount = model, checks.fraction("discount", discount)
        self._backup = Backup.of(model.dynamics, self.discount, np.arange(model.dynamics.n_states))
        self.live = model.layout.live & ~model.absorbing
        self.v = np.zeros(len(self.live))
        self.policy = model.layout.own_actions(np.zeros(len(self.live), np.intp))
        self.number = 0
        self.optimum = cache(lambda: solve_model(model, self.discount).v)

    def backup(self, v: Floats) -> Floats:
        return self._backup.q(v).reshape(-1, len(v)).T

    def gaps(self, v: Floats) -> Floats:
        return np.asarray((self.model.layout.by_state(v) - self.optimum())[self.live])

    def round(self, q: Floats, v: Floats, kind: str, started: float) -> Round:
        best, states = is_best(q), np.arange(len(v))
        # An action that is still among the best stays, so that ties cause no changes.
        policy = np.where(best[states, self.policy], self.policy, best.argmax(axis=1))
        policy = self.model.layout.own_actions(policy)
        change, changed = abs(v - self.v).max(), (policy != self.policy)[self.live].sum()
        self.v, self.policy, self.number = v, policy, self.number + 1
        if self.number > _MOST_ROUNDS or not np.isfinite(change):
            raise ValueError(
                _(
                    "with discount={discount:g} the values do not settle; use a lower discount",
                    discount=self.discount,
                )
            )
        q, v, policy = (self.model.layout.by_row(each).copy() for each in (q, v, policy))
        figures = (float(change), int(changed), self.discount, time.perf_counter() - started)
        return Round(
            self.number, q, v, policy, *figures, self.gaps, kind, Labels.of(self.model.layout)
        )

    def sweeps(
        self, value_of: Callable[[Floats], Floats], kind: str
    ) -> Generator[Round, None, None]:
        while True:
            started, before = time.perf_counter(), self.v
            q = self.backup(before)
            yield self.round(q, value_of(q), kind, started)
            limit = _SETTLED * (abs(self.v) + abs(q).max(axis=1))
            change = abs(self.v - before)
            if (change <= limit if self.tol is None else change < self.tol).all():
                return

    def values_of(self, chances: Floats) -> Floats:
        """Evaluates a policy: exactly, or by sweeps from the last values if there is a `tol`."""
        if self.tol is not None:
            v = self.v
            for __ in range(_MOST_ROUNDS):
                v, before = (chances * self.backup(v)).sum(axis=1), v
                if abs(v - before).max() < self.tol:
                    return np.asarray(v)
        return policy_values(self.model.dynamics, chances, self.discount)

    def improvements(self, chances: Floats) -> Generator[Round, None, None]:
        while True:
            started, v = time.perf_counter(), self.values_of(chances)
            if np.isnan(v).any() and not self.number:
                raise ValueError(
                    _(
                        "the first policy never ends from state {state}, so with discount=1 it "
                        "has no value; give another as policy=, or use a lower discount",
                        state=np.isnan(v).argmax(),
                    )
                )
            latest = self.round(self.backup(np.nan_to_num(v)), v, VALUES, started)
            yield latest
            is_fixed = (chances[self.live].max(axis=1) == 1).all()  # a random one has to change
            if is_fixed and not latest.actions_changed:
                return
            chances = one_hot(self.policy, chances.shape[1])
