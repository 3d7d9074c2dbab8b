"""How the procedural lake shows its map: as planes, as a view around the walker, or as text."""

import string
from abc import ABC, abstractmethod
from typing import Any, NoReturn

import gymnasium as gym
import numpy as np
from gymnasium.vector.utils import create_shared_memory
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from gym_frozenq import checks
from gym_frozenq.lake.graph import Indices
from gym_frozenq.lake.map_family import GOAL_CODE, HOLE_CODE, MAP_CODES, WALL_CODE, Maps
from gym_frozenq.lake.physics import Physics
from gym_frozenq.locales import _

Backgrounds = NDArray[Any]  # one for each map

_PLANE_CODES = np.array([0, HOLE_CODE, GOAL_CODE, WALL_CODE], np.uint8)  # the walker's is empty
_CHARACTERS = bytes.maketrans(MAP_CODES, b"..HG#")
_WIDEST_VIEW = 127


class MapObserver(ABC):
    """Makes observations in two stages: once for each map, and then for each state on it."""

    space: gym.Space[Any]

    @abstractmethod
    def backgrounds(self, maps: Maps) -> Backgrounds:
        """Returns all that does not depend on where the walker is."""

    @abstractmethod
    def one(self, background: Any, state: int) -> Any:
        """Returns the observation of a state."""

    @abstractmethod
    def many(self, backgrounds: Backgrounds, which: Indices, states: Indices) -> Any:
        """Returns a batch of observations. `which` has the background of each state."""


class _Planes(MapObserver):
    def __init__(self, side: int) -> None:
        self.space = gym.spaces.Box(0, 1, (4, side, side), np.uint8)

    def backgrounds(self, maps: Maps) -> Backgrounds:
        return np.equal(maps[:, None], _PLANE_CODES[:, None, None]).view(np.uint8)

    def one(self, background: Any, state: int) -> Any:
        planes = background.copy()
        planes.flat[state] = 1
        return planes

    def many(self, backgrounds: Backgrounds, which: Indices, states: Indices) -> Any:
        planes = backgrounds.take(which, axis=0)
        planes.ravel()[np.arange(0, planes.size, backgrounds[0].size) + states] = 1
        return planes


class _LocalView(_Planes):
    def __init__(self, side: int, view_size: int) -> None:
        super().__init__(view_size)
        self._side, self._size, self._reach = side, view_size, view_size // 2
        # Where the view from state 0 lies in a flat background. This is faster than a slice.
        wide = side + view_size - 1
        places = np.arange(len(_PLANE_CODES) * wide * wide).reshape(-1, wide, wide)
        self._first_view = places[:, :view_size, :view_size].copy()

    def backgrounds(self, maps: Maps) -> Backgrounds:
        around = ((0, 0), (self._reach, self._reach), (self._reach, self._reach))
        return super().backgrounds(np.pad(maps, around, constant_values=WALL_CODE))

    def one(self, background: Any, state: int) -> Any:
        shift = state + state // self._side * (self._size - 1)
        planes = background.ravel()[shift:][self._first_view]
        planes[0, self._reach, self._reach] = 1
        return planes

    def many(self, backgrounds: Backgrounds, which: Indices, states: Indices) -> Any:
        views = sliding_window_view(backgrounds, (self._size, self._size), (2, 3))
        planes = views[which, :, states // self._side, states % self._side]
        planes[:, 0, self._reach, self._reach] = 1
        return planes


class _TextSpace(gym.spaces.Text):
    """Refuses shared memory, from which `AsyncVectorEnv` would read one wrong text for ever."""


@create_shared_memory.register(_TextSpace)
def _refuse_shared_memory(space: _TextSpace, n: int = 1, ctx: object = None) -> NoReturn:
    raise ValueError(
        _(
            "Gymnasium cannot pass text through shared memory; give gym.make_vec "
            'vector_kwargs={{"shared_memory": False}}, or leave out vectorization_mode'
        )
    )


class _Text(MapObserver):
    def __init__(self, side: int, physics: Physics) -> None:
        self._side, self._rules = side, _rules(physics)
        length = len(self._rules) + side * (side + 1)
        characters = string.ascii_letters + string.digits + string.punctuation + " \n"
        self.space = _TextSpace(length, min_length=length, charset=characters)

    def backgrounds(self, maps: Maps) -> Backgrounds:
        lines = np.pad(maps, ((0, 0), (0, 0), (1, 0)), constant_values=ord("\n"))
        text, size = lines.tobytes().translate(_CHARACTERS).decode(), lines[0].size
        return np.array([text[n : n + size] for n in range(0, len(text), size)], object)

    def one(self, background: Any, state: int) -> Any:
        place = state + state // self._side + 1
        return f"{self._rules}{background[:place]}P{background[place + 1 :]}"

    def many(self, backgrounds: Backgrounds, which: Indices, states: Indices) -> Any:
        return tuple(map(self.one, backgrounds[which], states.tolist()))


def _rules(physics: Physics) -> str:
    """It is never translated: an observation must not depend on the user's language."""
    slip = "The ice is firm, so you never slip."
    if physics.is_slippery:
        ahead, aside = 100 * physics.success_rate, 50 * (1 - physics.success_rate)
        slip = (
            f"The ice is slippery: you go the way you chose with a chance of {ahead:.4g}%, and "
            f"slip at a right angle with a chance of {aside:.4g}% for each side."
        )
    if physics.gust is not None:
        slip += (
            f" With a chance of {100 * physics.wind_strength:.4g}%, the wind moves you "
            f"{physics.wind} instead."
        )
    return (
        "You are P on a frozen lake. Walk over the ice (.) to the goal (G) without falling into "
        "a hole (H). Walls (#) and the edges stop you. The actions are 0 left, 1 down, 2 right "
        f"and 3 up. {slip}"
    )


def make_observer(
    observation: str, side: int, view_size: int | None, physics: Physics
) -> MapObserver:
    """Checks a user's arguments, and returns the observer that they name."""
    if checks.one_of("observation", observation, ("planes", "local", "text")) != "local":
        return _Planes(side) if observation == "planes" else _Text(side, physics)
    size = 5 if view_size is None else checks.integer("view_size", view_size, 3, _WIDEST_VIEW)
    if size % 2 == 0:
        raise ValueError(
            _("view_size must be odd, to have the agent in the middle, not {value}", value=size)
        )
    return _LocalView(side, size)
