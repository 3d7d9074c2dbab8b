"""Changes a lake's tiles and its ice in place, under whatever wrappers it has."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, cast

import numpy as np

from gym_frozenq import checks
from gym_frozenq.adapters import gym_internals
from gym_frozenq.adapters.env_info import EnvInfo
from gym_frozenq.adapters.gym_internals import Env
from gym_frozenq.envs.lake_env import LakeEnv
from gym_frozenq.envs.making import make_quietly
from gym_frozenq.lake.dynamics import build_dynamics
from gym_frozenq.lake.maps import map_rows, parse_map
from gym_frozenq.lake.physics import Physics
from gym_frozenq.lake.tiles import TILES, Grid, TileTable, goal_cells, start_cells
from gym_frozenq.locales import N_, _, gettext

ICE_LETTER = "F"
_FIRST_TILES = "FHWTGS"  # in the order in which people most often want them
_TILE_NAMES = {
    "F": N_("Ice"),
    "H": N_("Hole"),
    "W": N_("Wall"),
    "T": N_("Thin ice"),
    "G": N_("Goal"),
    "S": N_("Start"),
}


class EditError(ValueError):
    """Something that cannot be done, with words for the person who asked."""


@contextmanager
def refusing() -> Iterator[None]:
    """Turns a `ValueError`, as for an env with no exact answer, into an `EditError`."""
    try:
        yield
    except ValueError as error:
        raise EditError(str(error)) from None


def tile_letters(tiles: TileTable) -> list[str]:
    """Returns every tile's letter, in the order of the palette."""
    return [*_FIRST_TILES, *(letter for letter in tiles if letter not in _FIRST_TILES)]


def tile_name(letter: str, tiles: TileTable) -> str:
    """Returns a tile's name for people."""
    if tiles[letter] is not TILES.get(letter):  # a lake's own tiles may share a name
        return f"{tiles[letter].name} ({letter})"
    return gettext(_TILE_NAMES.get(letter, tiles[letter].name))


class Editor:
    """Edits one env.

    Attributes:
        env: The env to play on. Gymnasium's own lake has no walls and no thin ice, so our twin
            of it takes its place under the wrappers.
    """

    def __init__(self, env: Env, obstacle: str = "") -> None:
        self.env, self._obstacle = env, obstacle or _obstacle_in(env)
        if self._obstacle:
            return
        self._first = gym_internals.map_of(env), gym_internals.physics_of(env)
        if not isinstance(env.unwrapped, LakeEnv):
            twin = _bare_lake(*self._first, env.unwrapped.render_mode)
            if not gym_internals.is_unseeded(env):
                twin.np_random = env.unwrapped.np_random
            wrappers: list[Any] = list(gym_internals.layers(env))[:-1]
            if wrappers:
                wrappers[-1].env = twin
            else:
                self.env = twin
            gym_internals.forget_specs(self.env)

    @property
    def obstacle(self) -> str:
        """Why this env cannot be edited, or nothing if it can."""
        return self._obstacle or _obstacle_in(self.env)

    @property
    def slip(self) -> float:
        """The chance that a move goes to one side or the other."""
        physics = gym_internals.physics_of(self.env)
        return 1 - physics.success_rate if physics.is_slippery else 0.0

    @property
    def is_edited(self) -> bool:
        """Whether the map or the ice differs from how it was at first."""
        return not self._obstacle and not self._matches(*self._first)

    def letter_at(self, cell: int) -> str:
        """Returns the letter of a cell's tile."""
        return str(self._lake().desc.flat[cell].decode())

    def next_letter(self, cell: int) -> str:
        """Returns the letter that follows a cell's own in the palette."""
        letters = tile_letters(self._lake().physics.tile_table)
        return letters[(letters.index(self.letter_at(cell)) + 1) % len(letters)]

    def set_tile(self, cell: int, letter: str) -> None:
        """Changes one tile, unless the lake would be left with no start or no goal."""
        lake = self._lake()
        desc, tiles = lake.desc.copy(), lake.physics.tile_table
        cell = checks.integer("cell", cell, 0, desc.size - 1)
        desc.flat[cell] = checks.one_of("tile", letter, tile_letters(tiles)).encode()
        if not start_cells(desc, tiles).any():
            raise EditError(_("This is the only start. Put another start on the lake first."))
        if not goal_cells(desc, tiles).any():
            raise EditError(_("This is the only goal. Put another goal on the lake first."))
        self._rebuild(desc, lake.physics)

    def set_slip(self, slip: float) -> None:
        """Changes the chance that a move goes to one side or the other."""
        lake, slip = self._lake(), checks.fraction("slip", slip)
        if not np.isclose(slip, self.slip):
            rate = Physics.success_rate if np.isclose(slip, 2 / 3) or not slip else 1 - slip
            self._rebuild(lake.desc, replace(lake.physics, is_slippery=slip > 0, success_rate=rate))

    def restore(self) -> None:
        """Brings back the first map and the first ice."""
        self._lake()
        self._rebuild(*self._first)

    def _lake(self) -> LakeEnv:
        if obstacle := self.obstacle:
            raise EditError(obstacle)
        assert isinstance(self.env.unwrapped, LakeEnv)
        return self.env.unwrapped

    def _matches(self, desc: Grid, physics: Physics) -> bool:
        is_same_map = np.array_equal(gym_internals.map_of(self.env), desc)
        return is_same_map and gym_internals.physics_of(self.env) == physics

    def _rebuild(self, desc: Grid, physics: Physics) -> None:
        if not self._matches(desc, physics):
            lake = cast(LakeEnv, self.env.unwrapped)
            lake.physics, lake.spec = physics, _bare_lake(desc, physics, lake.render_mode).spec
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")  # a goal that is cut off is among the findings
                lake.desc = desc
            gym_internals.forget_specs(self.env)


def _bare_lake(desc: Grid, physics: Physics, render_mode: str | None) -> Env:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return make_quietly(map_rows(desc), physics.arguments(), render_mode=render_mode).unwrapped


def _obstacle_in(env: Env) -> str:
    """Says what an edit would destroy, since it builds the lake anew from its map."""
    base = env.unwrapped
    no_lake = _("Tiles and the slip can be changed only on a FrozenLake with a start and a goal.")
    if gym_internals.family_of(env) != gym_internals.LAKE:
        return no_lake
    is_subclass = type(base).__module__ not in gym_internals.FAMILIES
    if is_subclass or gym_internals.modifying_wrappers(base):
        return _(
            "The tiles and the slip cannot be changed, because {kind} has code of its "
            "own that an edit could break. To edit, use a plain lake inside a wrapper.",
            kind=type(base).__name__,
        )
    physics = gym_internals.physics_of(env)
    try:
        desc = parse_map(gym_internals.map_of(env), physics.tile_table)
    except ValueError:
        return no_lake
    if not getattr(base, "is_unedited", False):
        built = build_dynamics(desc, physics)
        if built.differs_from(EnvInfo(base).model.dynamics).any():
            return _(
                "The tiles and the slip cannot be changed, because an edit would undo your "
                "changes to P."
            )
    starts = start_cells(desc, physics.tile_table)
    if not np.allclose(gym_internals.declared_starts(env), starts / starts.sum()):
        return _(
            "The tiles and the slip cannot be changed, because an edit would undo your "
            "changes to initial_state_distrib. To edit, mark each start with S on the "
            "map."
        )
    return ""
