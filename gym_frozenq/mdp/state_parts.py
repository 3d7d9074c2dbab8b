"""States that are made of several whole numbers, and the row that each has in a table."""

import math
import reprlib
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from gym_frozenq.locales import _


class StatePart(NamedTuple):
    """One number of an observation.

    Attributes:
        path: The indexes or keys that lead to it. It is empty if the observation is that number.
        first: Its lowest value.
        size: How many values it has.
    """

    path: tuple[int | str, ...]
    first: int
    size: int

    @property
    def name(self) -> str:
        """What to call it on an axis or in a message: `obs[1]`, `fuel` or `goal[0]`."""
        is_named = bool(self.path) and isinstance(self.path[0], str)
        head, *rest = self.path if is_named else ("obs", *self.path)
        return f"{head}" + "".join(f"[{key}]" for key in rest)


@dataclass(frozen=True)
class StateParts:
    """Numbers the observations as NumPy numbers an array's entries: the last part runs fastest.

    >>> StateParts((StatePart((0,), 0, 3), StatePart((1,), 1, 10))).row_of((2, 5))
    24
    """

    parts: tuple[StatePart, ...]

    @cached_property
    def sizes(self) -> tuple[int, ...]:
        """How many values each part has."""
        return tuple(part.size for part in self.parts)

    @property
    def n_states(self) -> int:
        """How many observations there are."""
        return math.prod(self.sizes)

    @cached_property
    def keys(self) -> tuple[int | str, ...]:
        """An observation's own indexes or keys. A single number has none."""
        return tuple(dict.fromkeys(part.path[0] for part in self.parts if part.path))

    def find(self, observation: Any) -> int | None:
        """Returns an observation's row, or None if it is not one of these states."""
        row = 0
        try:
            if self.keys and len(observation) != len(self.keys):
                return None
            for path, first, size in self.parts:
                value = observation
                for key in path:
                    value = value[key]
                number = int(value)
                if number != value or not first <= number < first + size:
                    return None
                row = row * size + number - first
        except (LookupError, OverflowError, TypeError, ValueError):
            return None
        return row

    def row_of(self, observation: Any) -> int:
        """Returns an observation's row, and refuses what is not one of these states."""
        row = self.find(observation)
        if row is not None:
            return row
        is_pair = isinstance(observation, tuple) and len(observation) == 2
        if is_pair and isinstance(observation[1], dict):
            raise ValueError(_("reset() returns a pair, so unpack it: obs, info = env.reset()"))
        ranges = (f"{x.first} <= {x.name} <= {x.first + x.size - 1}" for x in self.parts)
        raise ValueError(
            _(
                "{observation} is not a state of the env's observation_space, which has whole "
                "numbers with {ranges}",
                observation=reprlib.repr(observation),
                ranges=", ".join(ranges),
            )
        )
