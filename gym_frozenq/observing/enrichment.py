"""Gives unchanged Gymnasium code the overlay, GIFs and a log, through the registry."""

import logging
import runpy
import sys
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import gymnasium as gym
from gymnasium.envs.registration import EnvSpec, WrapperSpec

from gym_frozenq import checks
from gym_frozenq.formats.files import PathLike, as_path, make_folder
from gym_frozenq.locales import LANGUAGES
from gym_frozenq.mdp.from_env import Reading
from gym_frozenq.mdp.from_user import estimate_of, unwrap
from gym_frozenq.mdp.stack import Env, table_shape
from gym_frozenq.rendering.views import VIEWS
from gym_frozenq.wrappers.log_rewards import LogRewards
from gym_frozenq.wrappers.overlay import ByReference, QValueOverlay
from gym_frozenq.wrappers.recording import RecordGif

STOCK_IDS = ("FrozenLake-v1", "FrozenLake8x8-v1")
_log = logging.getLogger("gym_frozenq")


class Enrichment:
    """What `enrich` returns. Leaving its `with` block, or calling `undo`, takes that call back."""

    def __init__(self, specs_before: dict[str, EnvSpec]) -> None:
        self._specs_before = specs_before

    def undo(self) -> None:
        """Puts the stock ids back as they were. Envs already made keep their wrappers."""
        gym.registry.update(self._specs_before)

    def __enter__(self) -> "Enrichment":
        return self

    def __exit__(self, *_: object) -> None:
        self.undo()

    def __repr__(self) -> str:
        return f"<{' and '.join(STOCK_IDS)} are enriched>"


def enrich(
    q: Any = None,
    *,
    gif_dir: PathLike | None = None,
    log: PathLike | None = None,
    view: str = "q",
    language: str = "en",
) -> Enrichment:
    """From now on, `gym.make` gives the stock FrozenLake ids our wrappers.

    A second call replaces the first. Results stay as they were, and so does `ansi` text.

    Args:
        q: What the overlay takes, or the (dotted) name of a global of the running script or
            notebook. By default, the one global there that is shaped states × actions.
        gif_dir: A folder for GIFs, in whatever render mode the lake is.
        log: A monitor file. Each further env writes a numbered one beside it.
        view: The overlay's view.
        language: The overlay's language.

    Example:
        >>> with enrich(q=lambda: None):
        ...     type(gym.make("FrozenLake-v1")).__name__
        'EnrichedOverlay'
    """
    look = {
        "view": checks.one_of("view", view, VIEWS),
        "language": checks.one_of("language", language, LANGUAGES),
    }
    added = [EnrichedOverlay.wrapper_spec(q=ByReference(q), **look)]
    if gif_dir is not None:
        make_folder(as_path(gif_dir))
        added.append(EnrichedGif.wrapper_spec(folder=str(as_path(gif_dir).absolute())))
    if log is not None:
        make_folder(as_path(log).parent)
        added.append(EnrichedLog.wrapper_spec(path=str(as_path(log).absolute())))
    before = {env_id: gym.spec(env_id) for env_id in STOCK_IDS}
    for env_id, spec in before.items():
        others = [each for each in spec.additional_wrappers if not _is_ours(each)]
        gym.registry[env_id] = replace(spec, additional_wrappers=(*others, *added))
    return Enrichment(before)


def _is_ours(wrapper: WrapperSpec) -> bool:
    return wrapper.entry_point.startswith("gym_frozenq.")


def _forwarded(name: str) -> property:
    return property(
        lambda self: self.env.get_wrapper_attr(name),
        lambda self, value: self.env.set_wrapper_attr(name, value),
    )


class _AroundTimeLimit:
    """Without us, `gym.make` returns the `TimeLimit` itself, and scripts reach into it."""

    _max_episode_steps = _forwarded("_max_episode_steps")
    _elapsed_steps = _forwarded("_elapsed_steps")


class EnrichedOverlay(QValueOverlay, _AroundTimeLimit):
    """The overlay on someone else's script, which it must never stop or change."""

    def __init__(self, env: Env, q: ByReference, **options: Any) -> None:
        gym.utils.RecordConstructorArgs.__init__(self, q=q, **options)
        super().__init__(env, partial(_find_table, q, env, set()), **options)

    def _draw_for(self, mode: str) -> Any:
        return self.env.render() if mode == "ansi" else super()._draw_for(mode)


class EnrichedGif(RecordGif, _AroundTimeLimit):
    """Records the overlay whatever the script's render mode is."""

    _painted_modes = ("human", "ansi", "ansi_list", None)


class EnrichedLog(LogRewards, _AroundTimeLimit):
    """The log on someone else's script."""


def _find_table(given: ByReference, env: Env, said: set[str]) -> Any:
    """Returns the script's table, or None while there is none that fits."""
    wanted = given.source
    try:
        found = _only_table(table_shape(env)) if wanted is None else unwrap(_look_up(wanted))
        if found is not None:
            estimate_of(found, Reading(env))
        return found
    except (NameError, AttributeError):
        return None
    except Exception as error:
        if str(error) not in said:
            said.add(str(error))
            _log.warning("Drawing the lake without Q-values: %s", error)
        return None


def _look_up(wanted: Any) -> Any:
    if not isinstance(wanted, str):
        return wanted
    found: Any = sys.modules["__main__"]
    for name in wanted.split("."):
        found = getattr(found, name)
    return found


def _only_table(shape: tuple[int, int]) -> Any:
    tables: dict[int, tuple[str, Any]] = {}
    for name, value in list(vars(sys.modules["__main__"]).items()):
        table = getattr(value, "q", value) if hasattr(type(value), "decay_epsilon") else value
        if not name.startswith("_") and _shape_of(table) == shape:
            tables.setdefault(id(table), (name, value))  # two names for one table are one table
    if len(tables) > 1:
        names = ", ".join(name for name, _ in tables.values())
        raise ValueError(
            f"several globals are shaped {shape}: {names}; choose one with --q NAME or q="
        )
    return next((value for _, value in tables.values()), None)


def _shape_of(value: Any) -> object:
    if isinstance(value, list) and value and isinstance(value[0], list):
        return len(value), len(value[0])
    return value.shape if hasattr(type(value), "shape") else None


def run_script(script: PathLike, arguments: Sequence[str]) -> None:
    """Runs a script as `python script arguments` would."""
    sys.argv[:] = [str(script), *arguments]
    sys.path[0] = str(Path(script).resolve().parent)
    runpy.run_path(str(script), run_name="__main__")
