"""The `frozenq` command. It parses and prints; the work is done in the layers below."""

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
from gym_frozenq.locales import message, speaking

_USER_ERRORS = (ValueError, OSError, ImportError, gym.error.Error)


def main(arguments: Sequence[str] | None = None) -> int:
    """Runs a command, and returns its exit code."""
    if "" not in sys.path:
        sys.path.append("")  # so that --env module:Id-v0 finds a module in this folder
    with redirect_stdout(SafeStream(sys.stdout)), redirect_stderr(SafeStream(sys.stderr)):
        options = parse(sys.argv[1:] if arguments is None else arguments)
        with speaking(options.language):
            result = _outcome_of(options)
    # A script runs out here, so that its streams, errors, language and exit code stay its own.
    return result() if callable(result) else result


def _outcome_of(options: Namespace) -> int | Callable[[], int]:
    home = "run_command" if options.command == "run" else "commands"
    command = getattr(import_module(f"gym_frozenq.cli.{home}"), f"{options.command}_command")
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda text, *_: _complain("command.warning", text)
            result: int | Callable[[], int] = command(options)
    except _USER_ERRORS as error:
        _complain("command.error", _without_errno(error))
        return 2
    except KeyboardInterrupt as stop:
        with suppress(OSError):  # after SIGHUP there may be no terminal left to tell
            print(str(stop) or message("command.stopped"), file=sys.stderr)
        return int(getattr(stop, "exit_code", 130))
    return result


def _complain(kind: str, text: object) -> None:
    print(f"frozenq: {message(kind)}: {' '.join(str(text).split())}", file=sys.stderr)


def _without_errno(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {reason_of(error)}" if error.filename else reason_of(error)
    return str(error)
