"""What the user asked of `frozenq run` or `enrich`."""

from pathlib import Path
from typing import Any, NamedTuple

from gym_frozenq import checks
from gym_frozenq.formats.files import PathLike, as_path, check_suffix
from gym_frozenq.formats.monitor import CSV_SUFFIXES
from gym_frozenq.locales import _, check_language
from gym_frozenq.rendering.views import VIEWS

LOG_NAME = "monitor.csv"


class Options(NamedTuple):
    """The checked options.

    Attributes:
        out: The folder for the report, the logs and the pictures.
        gifs: The folder for the pictures, if single episodes are wanted too.
        is_prompt: Whether to write each row and GIF as soon as its episode ends.
        script: The name of the program's file, if it has one.
    """

    q: Any
    out: Path | None
    gifs: Path | None
    log: Path | None
    view: str
    language: str
    is_prompt: bool
    gym_api: str | None
    script: str | None


def _absolute(path: PathLike | None) -> Path | None:
    return None if path is None else as_path(path).absolute()  # the script may change its folder


def options_of(
    q: Any,
    out: PathLike | None,
    gifs: PathLike | None,
    log: PathLike | None,
    view: str,
    language: str | None,
    *,
    is_prompt: bool,
    gym_api: str | None = None,
    script: PathLike | None = None,
) -> Options:
    """Checks what the user asked for, before their program starts."""
    log_path = _absolute(log)
    if log_path and (log_path.is_dir() or str(log).endswith(("/", "\\"))):
        log_path /= LOG_NAME
    if log_path:
        check_suffix(log_path, *CSV_SUFFIXES)
    if isinstance(q, str) and not all(map(str.isidentifier, q.split("."))):
        raise ValueError(
            _("q must be a variable's name, such as Q or agent.table, not {value!r}", value=q)
        )
    files = _absolute(out), _absolute(gifs), log_path
    look = checks.one_of("view", view, VIEWS), check_language(language)
    return Options(q, *files, *look, is_prompt, gym_api, Path(script).name if script else None)
