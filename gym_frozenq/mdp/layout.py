"""Which cell a state is, which way an action points, and how the agent sees the states."""

import math
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from gym_frozenq import checks
from gym_frozenq.formats.tables.shape import Shape
from gym_frozenq.lake.actions import Actions
from gym_frozenq.lake.graph import Indices
from gym_frozenq.lake.maps import map_rows
from gym_frozenq.lake.outcomes import ENDED, LOST, WON
from gym_frozenq.lake.physics import Physics
from gym_frozenq.lake.tiles import Grid, goal_cells, per_cell
from gym_frozenq.lake.transitions import Mask
from gym_frozenq.locales import _
from gym_frozenq.mdp.state_parts import StateParts
from gym_frozenq.rendering.scene import Scenery

NO_ICE = Physics(is_slippery=False, reward_schedule=(0, 0, 0))
NO_CELL = -1


def key_of(observation: Any) -> Hashable:
    """Returns something hashable that is equal for equal observations."""
    if isinstance(observation, int | np.integer | str):
        return observation
    if isinstance(observation, Mapping):
        return tuple((name, key_of(part)) for name, part in observation.items())
    if isinstance(observation, tuple):
        return tuple(map(key_of, observation))
    array = np.asarray(observation)
    return array.item() if array.ndim == 0 else array.tobytes()


@dataclass(frozen=True, eq=False)
class ObservationMap:
    """What the agent sees, where wrappers show it something other than the state.

    Attributes:
        observations: What each state looks like.
        rows: Each state's row in a table, if observations can be counted. Otherwise tables are
            by state.
        n_rows: How many rows a table has.
        first: The observation of row 0, if observations are integers.
        parts: How they are counted, if they are made of parts.
    """

    observations: Sequence[Any]
    rows: Indices | None
    n_rows: int
    first: int = 0
    parts: StateParts | None = None

    def row_of(self, observation: Any) -> int:
        """Returns an observation's row in a table, if there are `rows`."""
        return self.parts.row_of(observation) if self.parts else int(observation) - self.first

    def state_of(self, observation: Any) -> int | None:
        """Returns the state behind an observation, or None if no state looks like that."""
        if self.parts and self.rows is None:  # each observation is a state of its own
            return self.parts.find(observation)
        return self.states.get(key_of(observation))

    @cached_property
    def states(self) -> dict[Hashable, int]:
        """The state behind each observation; of several that look alike, the first."""
        return {key_of(seen): state for state, seen in list(enumerate(self.observations))[::-1]}


@dataclass(frozen=True, eq=False)
class Layout:
    """A map on which each state is one cell. The subclasses are for other envs."""

    desc: Grid
    actions: Actions
    physics: Physics = NO_ICE
    observation_map: ObservationMap | None = None
    is_lake: bool = False
    action_mask: Mask | None = None  # each state's own actions, where states have different ones
    state_names: tuple[str, ...] = ()  # what the user calls each state, if not by its number
    has_cells: ClassVar[bool] = True  # whether a state can be named by its row and column

    @property
    def n_states(self) -> int:
        """How many states there are."""
        return self.desc.size

    @cached_property
    def live(self) -> Mask:
        """The states in which an action is chosen."""
        return per_cell(self.desc, lambda tile: tile.walkable, self.physics.tile_table)

    @cached_property
    def goals(self) -> Mask | None:
        """The states in which an episode has ended well, if the map tells."""
        goals = goal_cells(self.desc, self.physics.tile_table)
        return goals if self.is_lake or goals.any() else None

    def own_actions(self, policy: Indices) -> Indices:
        """Replaces each action that its state does not have by the first one, which it acts as."""
        if self.action_mask is None:
            return policy
        is_own = self.action_mask[np.arange(len(policy)), policy]
        return np.where(is_own, policy, self.action_mask.argmax(axis=1))

    def cell_of(self, state: int) -> int:
        """Returns the cell in which a state is drawn, or `NO_CELL`."""
        return state

    def states_shown_with(self, state: int) -> Indices | None:
        """Returns each cell's state in a picture of `state`, or None if they are the same."""
        return None

    def tags_shown_with(self, state: int) -> range:
        """Returns the number in the corner of each cell, in a picture of `state`."""
        per_cell = self.n_states // self.desc.size or 1
        return range(state % per_cell, self.n_states, per_cell)

    def name_of(self, state: int) -> str:
        """Returns what a caption calls a state."""
        return self.state_names[state] if self.state_names else str(state)

    def scenery(self, state: int) -> Scenery:
        """Returns what a picture of `state` shows besides the tiles."""
        return Scenery()

    def note(self, state: int) -> str:
        """Returns the words that a picture of `state` adds to its heading."""
        return ""

    def was_sent_back(self, reward: float) -> bool:
        """Whether a step with this reward was a fall that did not end the episode."""
        return False

    @cached_property
    def map(self) -> list[str] | None:
        """A lake's rows."""
        return map_rows(self.desc) if self.is_lake else None

    @property
    def parts(self) -> StateParts | None:
        """The parts of the agent's observations, if they have any."""
        return self.observation_map.parts if self.observation_map else None

    @property
    def row_names(self) -> tuple[str, ...]:
        """What the user calls each row of a table, if the rows are states that have names."""
        return () if self.observation_map else self.state_names

    @cached_property
    def shape(self) -> Shape:
        """What the agent's tables have to fit."""
        if self.observation_map and self.observation_map.rows is not None:
            return Shape(self.observation_map.n_rows, self.actions)
        return Shape(self.n_states, self.actions, self.desc.shape if self.has_cells else None)

    @property
    def live_rows(self) -> Mask:
        """The rows of an agent's table that belong to `live` states."""
        return self.by_row(self.live)

    @property
    def hides_states(self) -> bool:
        """Whether two `live` states give the same observation."""
        if self.observation_map is None:
            return False
        seen = [key_of(self.observation_of(state)) for state in np.flatnonzero(self.live).tolist()]
        return len(set(seen)) < len(seen)

    def observation_of(self, state: int) -> Any:
        """Returns what the agent sees in a state."""
        return self.observation_map.observations[state] if self.observation_map else state

    def state_of(self, observation: Any) -> Any:
        """Undoes `observation_of`. It is None if no state looks like that."""
        return self.observation_map.state_of(observation) if self.observation_map else observation

    def checked_state(self, name: str, given: Any) -> int:
        """Returns the state that an argument names: by its number or, in parts, as it is seen."""
        if self.parts and self.parts.keys and not np.isscalar(given):
            self.parts.row_of(given)  # which refuses what is no observation
            given = self.state_of(given)
        return checks.integer(name, given, 0, self.n_states - 1)

    def by_state(self, table: NDArray[Any]) -> NDArray[Any]:
        """Puts the rows of an agent's table in the order of the states."""
        return (
            table
            if self.observation_map is None or self.observation_map.rows is None
            else table[self.observation_map.rows]
        )

    def by_row(self, table: NDArray[Any]) -> NDArray[Any]:
        """Undoes `by_state`. Of states that look alike, one in which the agent acts counts."""
        if self.observation_map is None or self.observation_map.rows is None:
            return table
        rows = np.zeros((self.observation_map.n_rows, *table.shape[1:]), table.dtype)
        rows[self.observation_map.rows] = table
        rows[self.observation_map.rows[self.live]] = table[self.live]
        return rows


class CliffLayout(Layout):
    """CliffWalking. Its cliff is drawn as holes, although a fall goes back to the start."""

    MAP = ("F" * 12, "F" * 12, "F" * 12, "S" + "H" * 10 + "G")
    ACTIONS = ("up", "right", "down", "left")

    def was_sent_back(self, reward: float) -> bool:  # noqa: D102
        return reward <= -100


class TaxiLayout(Layout):
    """Taxi. A picture shows the 25 states that share a passenger's place and a destination."""

    ACTIONS = ("south", "north", "east", "west", "pickup", "dropoff")
    has_cells = False
    _STANDS = (("R", 0), ("G", 4), ("Y", 20), ("B", 23))
    _FENCES = (1, 6, 15, 17, 20, 22)  # the cells with a wall on their right
    _STATES_PER_CELL = (
        20  # five places for the passenger, the taxi among them, times four destinations
    )

    @property
    def n_states(self) -> int:  # noqa: D102
        return self.desc.size * self._STATES_PER_CELL

    @cached_property
    def live(self) -> Mask:  # noqa: D102
        passenger, destination = np.divmod(np.arange(self.n_states) % self._STATES_PER_CELL, 4)
        return np.not_equal(passenger, destination)

    @cached_property
    def goals(self) -> Mask:  # noqa: D102
        return ~self.live

    def cell_of(self, state: int) -> int:  # noqa: D102
        return state // self._STATES_PER_CELL

    def states_shown_with(self, state: int) -> Indices:  # noqa: D102
        return np.arange(state % self._STATES_PER_CELL, self.n_states, self._STATES_PER_CELL)

    def scenery(self, state: int) -> Scenery:  # noqa: D102
        passenger, destination = divmod(state % self._STATES_PER_CELL, 4)
        signs = [(cell, f"stand {name}") for name, cell in self._STANDS]
        signs.append((self._STANDS[destination][1], "destination"))
        if passenger < 4:
            signs.append((self._STANDS[passenger][1], "passenger"))
        return Scenery("taxi" if passenger < 4 else "full taxi", self._FENCES, tuple(signs))

    def note(self, state: int) -> str:  # noqa: D102
        names = [self._STANDS[n][0] for n in divmod(state % self._STATES_PER_CELL, 4) if n < 4]
        if len(names) == 1:
            return _("passenger on board → {destination}", destination=names[0])
        return _("passenger {place} → {destination}", place=names[0], destination=names[1])


@dataclass(frozen=True, eq=False)
class ListLayout(Layout):
    """An env with no map. Its states are numbered cells, in reading order."""

    is_live: Mask = field(kw_only=True)
    has_cells = False

    @classmethod
    def of(cls, live: Mask, actions: Actions) -> "ListLayout":
        """Lays the states out in a block that is about square."""
        columns = len(live) if len(live) <= 6 else math.ceil(math.sqrt(len(live)))
        return cls(np.full((-(-len(live) // columns), columns), b"F"), actions, is_live=live)

    @property
    def n_states(self) -> int:  # noqa: D102
        return len(self.is_live)

    @cached_property
    def live(self) -> Mask:  # noqa: D102
        return self.is_live

    def states_shown_with(self, state: int) -> Indices:  # noqa: D102
        return np.minimum(np.arange(self.desc.size), self.n_states - 1)

    def scenery(self, state: int) -> Scenery:  # noqa: D102
        return Scenery(numbered=self.live.tobytes())


def ending_of(layout: Layout, state: Any, info: Mapping[str, Any]) -> int:
    """Returns how an episode that terminated in `state` ended. `is_success` has priority."""
    if "is_success" in info:
        return WON if info["is_success"] else LOST
    if layout.goals is None:
        return ENDED
    return WON if layout.goals[state] else LOST
