"""The `frozenq` command. `parser.py` has the flags, and each command has a module."""

import sys
import warnings
from argparse import Namespace
from collections.abc import Callable, Sequence
from contextlib import redirect_stderr, redirect_stdout, suppress
from importlib import import_module

import gymnasium as gym

from gym_frozenq.cli.parser import parse
from gym_frozenq.formats.files import reason_of
from gym_frozenq.formats.streams import SafeStream
from gym_frozenq.locales import _, speaking

_USER_ERRORS = (ValueError, OSError, ImportError, gym.error.Error)


def main(arguments: Sequence[str] | None = None) -> int:
    """Runs a command, and returns its exit code."""
    if "" not in sys.path:
        sys.path.append("")  # so that --env module:Id-v0 finds a module in this folder
    with redirect_stdout(SafeStream(sys.stdout)), redirect_stderr(SafeStream(sys.stderr)):
        options = parse(sys.argv[1:] if arguments is None else arguments)
        with speaking(options.language):
            result = _dispatch(options)
    # A script runs out here, so that its streams, errors, language and exit code stay its own.
    return result() if callable(result) else result


def _dispatch(options: Namespace) -> int | Callable[[], int]:
    name = "watch" if options.command == "play" else options.command
    # Only this command's module is imported, so that it starts quickly.
    command = getattr(import_module(f"gym_frozenq.cli.{name}"), f"{name}_command")
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda text, *__: _complain(_("warning"), text)
            result: int | Callable[[], int] = command(options)
    except _USER_ERRORS as error:
        _complain(_("error"), _without_errno(error))
        return 2
    except KeyboardInterrupt as stop:
        with suppress(OSError):  # after SIGHUP there may be no terminal left to tell
            print(str(stop) or _("Stopped."), file=sys.stderr)
        return int(getattr(stop, "exit_code", 130))
    return result


def _complain(kind: str, text: object) -> None:
    print(f"frozenq: {kind}: {' '.join(str(text).split())}", file=sys.stderr)


def _without_errno(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {reason_of(error)}" if error.filename else reason_of(error)
    return str(error)
