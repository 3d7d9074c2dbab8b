"""Runs a copy once for each way in which its random draws, and its opaque conditions, can fall."""

import math
import operator
import random
from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np

from gym_frozenq.adapters.code import users_line
from gym_frozenq.adapters.opaque import Opaque, Unknowns

_Result = TypeVar("_Result")
# Each option is its chance and its value. What an opaque condition gives has no chance.
Alternatives = Sequence[tuple[float | None, Any]]

_EITHER: Alternatives = ((None, False), (None, True))
_MOST_CONDITIONS = 12  # in one run
_ROUNDING = 1e-14


class DependsOnOpaqueError(Exception):
    """The result is not the same for every way in which the opaque conditions can fall."""


class Branches(Unknowns):
    """Replays a function, and takes another option at its last open choice each time.

    Args:
        most_runs: How many runs one call of `outcomes` may take.

    Attributes:
        follows_draws: Whether draws are followed now. Otherwise they are really drawn.
        follows_conditions: Whether both sides of an opaque condition are taken, or only False.
        most_draws: How many draws of one run are followed. More mean a loop with no fixed end.
        has_drawn: Whether a number was really drawn, so that some outcomes may be missing.
        has_drawn_unfollowed: Whether that happened while `follows_draws` was off.
        condition: The name of an opaque value whose truth was asked for.
    """

    def __init__(self, most_runs: int) -> None:
        super().__init__()
        self.most_runs, self.follows_draws, self.follows_conditions = most_runs, True, True
        self.most_draws, self.has_drawn, self.has_drawn_unfollowed = 8, False, False
        self.condition: str | None = None
        self._real = self.real_generator(np.random.Generator)
        self._options: list[Alternatives] = []
        self._taken: list[int] = []
        self._depth = self._draws = self._conditions = 0
        self._prob = 1.0

    real_generator = Unknowns.generator

    def generator(self, kind: type) -> Any:
        """Returns a generator whose draws are choices."""
        return _Generator(self, self.real_generator(kind))

    def truth(self, name: str) -> bool:
        """Takes one side of an opaque condition."""
        self.condition = self.condition or name + users_line()
        self._conditions += 1
        if self._conditions > _MOST_CONDITIONS * (1 if self.follows_conditions else 1000):
            self.refuse(name)
        return self.follows_conditions and bool(self.choose(lambda: _EITHER))

    def may_follow_a_draw(self) -> bool:
        """Counts a draw, and says whether to make it a choice."""
        self._draws += 1
        return self.follows_draws and self._draws <= self.most_draws

    def index_drawn_with(self, chances: Any) -> Any:
        """Lets a subclass give one value for all the indexes that a draw can pick."""

    def mask_drawn_with(self, cumulative: Any) -> Any:
        """Does the same for `cumulative > draw`, whose `argmax` is such an index."""

    def really_draw(self) -> float:
        """Returns a uniform number, for a draw that cannot be followed."""
        self.has_drawn = True
        self.has_drawn_unfollowed |= not self.follows_draws
        return float(self._real.random())

    def choose(self, list_options: Callable[[], Alternatives]) -> Any:
        """Returns the value of the option whose turn it is. They are listed on the first visit."""
        depth = self._depth
        if depth == len(self._taken):
            self._options.append(list_options())
            self._taken.append(0)
        chance, value = self._options[depth][self._taken[depth]]
        self._depth = depth + 1
        if chance is not None:
            self._prob *= chance
        return value

    def outcomes(self, run: Callable[[], _Result]) -> list[tuple[float, _Result]]:
        """Returns the chance and the result of each way in which the draws of `run` can fall."""
        options, taken = self._options, self._taken = [], []  # type: ignore[var-annotated]
        found: list[tuple[float, _Result]] = []
        by_draws: dict[tuple[Any, ...], _Result] = {}
        for _ in range(self.most_runs):
            self._depth = self._draws = self._conditions = 0
            self._prob = 1.0
            self.forget()
            result = run()
            self.check()
            if not (self._conditions and self.follows_conditions):
                found.append((self._prob, result))
            elif (draws := self._draws_taken()) not in by_draws:
                by_draws[draws] = result
                found.append((self._prob, result))
            elif by_draws[draws] != result:
                raise DependsOnOpaqueError
            while taken and taken[-1] + 1 == len(options[-1]):
                del taken[-1], options[-1]
            if not taken:
                break
            taken[-1] += 1
        self.has_drawn |= bool(taken)
        if by_draws and not taken and not math.isclose(sum(prob for prob, _ in found), 1):
            raise DependsOnOpaqueError  # a condition has decided what is drawn
        return found

    def _draws_taken(self) -> tuple[Any, ...]:
        choices = zip(self._options, self._taken, strict=True)
        return tuple((each[n][0], n) for each, n in choices if each is not _EITHER)


class _Uniform:
    """A number between 0 and 1 that is drawn only as finely as the comparisons made with it need.

    It stands for `offset + scale * u`, where u is known to lie in `span`.
    """

    __array_ufunc__ = None  # so that an array leaves a comparison to us

    def __init__(self, branches: Branches, span: list[float], scale: float, offset: float) -> None:
        self._branches, self._span, self._scale, self._offset = branches, span, scale, offset

    def _middle(self) -> float:
        return self._offset + self._scale * (self._span[0] + self._span[1]) / 2

    def _parts(self, bounds: Any) -> Alternatives:
        low, high = self._span
        listed = [bounds] if isinstance(bounds, float | int) else np.ravel(bounds).tolist()
        points = sorted((bound - self._offset) / self._scale for bound in listed)
        spans = pairwise([low, *(point for point in points if low < point < high), high])
        return [((b - a) / (high - low), [a, b]) for a, b in spans if b - a > _ROUNDING]

    def _compare(self, compare: Callable[[Any, Any], Any], other: Any) -> Any:
        if isinstance(other, Opaque):
            return NotImplemented
        if not self._span:
            raise DependsOnOpaqueError
        if isinstance(other, _Uniform):  # NumPy compares a value with itself, to find a NaN
            other = self._middle() if other is self else float(other)
            return compare(self._middle() if other == self._middle() else float(self), other)
        is_fresh = (self._span, self._scale, self._offset) == ([0, 1], 1, 0)
        if is_fresh and compare is operator.lt and isinstance(other, np.ndarray):  # noqa: SIM102
            if (mask := self._branches.mask_drawn_with(other)) is not None:
                self._span.clear()  # nothing more can be said of this draw
                return mask
        if self._scale and self._span[1] - self._span[0] > 1e3 * _ROUNDING:
            self._span[:] = self._branches.choose(partial(self._parts, other))
        return compare(self._middle(), other)

    def _affine(self, scale: Any, offset: Any) -> Any:
        if not isinstance(scale + offset, float | np.floating):
            return float(self) * scale + offset
        return _Uniform(
            self._branches, self._span, self._scale * scale, self._offset * scale + offset
        )

    def __float__(self) -> float:
        low, high = self._span
        self._span[:] = [low + (high - low) * self._branches.really_draw()] * 2
        return self._middle()

    def __int__(self) -> int:
        low, high = sorted((self._offset, self._offset + self._scale))
        if high - low > self._branches.most_runs:
            return int(float(self))
        self._compare(operator.lt, np.arange(math.floor(low), high))
        return int(self._middle())

    def __add__(self, other: Any) -> Any:
        return self._affine(1.0, float(other) if isinstance(other, _Uniform) else other)

    def __mul__(self, other: Any) -> Any:
        return self._affine(float(other) if isinstance(other, _Uniform) else other, 0.0)

    def __sub__(self, other: Any) -> Any:
        return self + other * -1.0

    def __rsub__(self, other: Any) -> Any:
        return self._affine(-1.0, other)

    __radd__, __rmul__ = __add__, __mul__

    def __lt__(self, other: Any) -> Any:
        return self._compare(operator.lt, other)

    def __le__(self, other: Any) -> Any:
        return self._compare(operator.le, other)

    def __gt__(self, other: Any) -> Any:
        return self._compare(operator.gt, other)

    def __ge__(self, other: Any) -> Any:
        return self._compare(operator.ge, other)


def _uniform(branches: Branches, low: float = 0.0, high: float = 1.0) -> _Uniform:
    return _Uniform(branches, [0.0, 1.0], float(high - low), float(low))


def _pick(branches: Branches, items: Any, weights: Any = None) -> Any:
    def list_options() -> Alternatives:
        if len(items) > branches.most_runs:
            raise TypeError
        sizes = [1.0] * len(items) if weights is None else list(map(float, weights))
        total = sum(sizes)
        return [(size / total, n) for n, size in enumerate(sizes) if size > 0]

    if weights is not None and isinstance(items, range):  # noqa: SIM102
        if items == range(len(items)) and (index := branches.index_drawn_with(weights)) is not None:
            return index
    return items[branches.choose(list_options)]


def _choice(branches: Branches, a: Any, size: Any = None, p: Any = None) -> Any:
    if size not in (None, 1):
        raise TypeError
    item = _pick(branches, range(a) if isinstance(a, int | np.integer) else np.asarray(a), p)
    return np.array([item]) if size else item


def _choices(branches: Branches, items: Any, weights: Any = None, *, k: int = 1) -> list[Any]:
    if k != 1:
        raise TypeError
    return [_pick(branches, items, weights)]


def _integer(branches: Branches, low: int, high: int | None = None, *, dtype: Any = None) -> Any:
    return _pick(branches, range(low) if high is None else range(low, high))


# The single draws that can be followed. For any other form of a call, these raise a TypeError.
_NUMPY_DRAWS: dict[str, Callable[..., Any]] = {
    **dict.fromkeys(("random", "rand", "random_sample"), lambda branches: _uniform(branches)),
    **dict.fromkeys(("integers", "randint"), _integer),
    "uniform": _uniform,
    "choice": _choice,
}
_PYTHON_DRAWS: dict[str, Callable[..., Any]] = {
    "random": _uniform,
    "uniform": _uniform,
    "randrange": _integer,
    "randint": lambda branches, a, b: _pick(branches, range(a, b + 1)),
    "choice": _pick,
    "choices": _choices,
}


class _Generator:
    """Stands for a random generator."""

    def __init__(self, branches: Branches, real: Any) -> None:
        self._branches, self._real = branches, real

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        return type(self._real)

    def __deepcopy__(self, _: object) -> "_Generator":
        return self

    def __getattr__(self, name: str) -> Any:
        branches, real = self._branches, getattr(self._real, name)
        followed = _PYTHON_DRAWS if isinstance(self._real, random.Random) else _NUMPY_DRAWS
        follow = followed.get(name)

        def draw(*arguments: Any, **keywords: Any) -> Any:
            if follow and branches.may_follow_a_draw():
                try:
                    return follow(branches, *arguments, **keywords)
                except TypeError:
                    pass
            branches.really_draw()
            return real(*arguments, **keywords)

        if not callable(real):  # such as its bit generator, which can draw unseen
            branches.really_draw()
            return real
        vars(self)[name] = draw
        return draw
