"""The commands and their flags."""

import argparse
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NoReturn

from gym_frozenq import __version__
from gym_frozenq.agents.catalogue import AGENTS, all_settings
from gym_frozenq.formats.files import as_path
from gym_frozenq.locales import CATALOGUES, LANGUAGES, check_language, message, speaking, text_or
from gym_frozenq.rendering.colours import THEMES

Add = Callable[..., Any]

DEFAULT_OUT = Path("frozenq-out")
LAKE_FLAGS = (
    "is_slippery",
    "success_rate",
    "reward_schedule",
    "wind",
    "wind_strength",
    "break_chance",
    "map_seed",
    "max_episode_steps",
)
_COUNT, _CHANCE = {"type": int, "metavar": "N"}, {"type": float, "metavar": "P"}
_FLAGS = {"is_slippery": "slippery", "reward_schedule": "rewards", "max_episode_steps": "max-steps"}


class _Formatter(argparse.HelpFormatter):
    def add_usage(self, usage: Any, actions: Any, groups: Any, prefix: str | None = None) -> None:
        super().add_usage(
            usage, actions, groups, message("help.usage") if prefix is None else prefix
        )


class _Parser(argparse.ArgumentParser):
    """A parser whose own words are in the current language, and whose errors are one line."""

    def __init__(self, **options: Any) -> None:
        super().__init__(add_help=False, formatter_class=_Formatter, **options)
        self._negative_number_matcher = re.compile(r"-\.?\d")  # so that -1e-2 is not a flag

    def error(self, complaint: str) -> NoReturn:
        told = message("help.see", _translated(complaint), self.prog)
        self.exit(2, f"frozenq: {message('command.error')}: {told}\n")


def _translated(complaint: str) -> str:
    """Recognises an error of argparse by its English text, and says it in the current language."""
    for key, english in CATALOGUES["en"].items():
        if key.startswith("argparse."):
            pattern = "(.*?)".join(map(re.escape, english.split("{}")))
            if found := re.fullmatch(pattern, complaint, re.DOTALL):
                return message(key, *map(_translated, found.groups()))
    return complaint


class _Once(argparse.Action):
    """Refuses a second value that differs, which a user may expect `sweep` to compare."""

    def __call__(self, parser: Any, namespace: Any, values: Any, flag: Any = None) -> None:
        value = values if self.nargs else not flag.startswith("--no-")
        if getattr(namespace, self.dest) not in (None, value):
            parser.error(message("command.twice", self.option_strings[0]))
        setattr(namespace, self.dest, value)


class _OnceOrNot(_Once, argparse.BooleanOptionalAction):
    """The same for a flag that has a form with `--no-`."""


def flag_of(setting: str) -> str:
    """Returns the flag that gives a setting."""
    return "--" + _FLAGS.get(setting, setting.replace("_", "-"))


def parse(arguments: Sequence[str]) -> argparse.Namespace:
    """Reads the command line. Its `language` is always set."""
    # Help and usage errors come before the parser has read --language, so look for it first.
    asked = re.findall(rf"(?:^| )--la\w*[= ]({'|'.join(LANGUAGES)})(?= |$)", " ".join(arguments))
    with speaking(asked[-1] if asked else None):
        options = build_parser().parse_args(arguments)
    options.language = check_language(getattr(options, "language", None))
    return options


def _adder(group: Any, **common: Any) -> Add:
    """Returns a function that adds a flag, given the key of its help in the catalogues."""

    def add(flag: str, key: str, *parts: object, **options: Any) -> Any:
        return group.add_argument(flag, help=message(f"help.{key}", *parts), **common, **options)

    return add


def _named(key: str) -> str:
    return message(f"help.name.{key}")


def _path(key: str) -> dict[str, Any]:
    return {"type": as_path, "metavar": _named(key)}


def _add_options(parser: argparse.ArgumentParser) -> Add:
    """Adds the flags that every command has, in a group to which it can add its own."""
    group = parser.add_argument_group(message("help.group.options"))
    group.add_argument("-h", "--help", action="help", help=message("help.help"))
    add = _adder(group)
    # With no default, so that a command does not undo `frozenq --language es COMMAND`.
    add("--language", "language", choices=LANGUAGES, default=argparse.SUPPRESS)
    return add


def _add_lake(parser: argparse.ArgumentParser, **many: Any) -> None:
    group = parser.add_argument_group(message("help.group.env"))
    either = _adder(group.add_mutually_exclusive_group(), **many)
    either("--env", "env", metavar="ID")
    either("--map", "map", **_path("file"))
    once, add = _adder(group), _adder(group, **many)
    once("--slippery", "slippery", dest="is_slippery", action=_OnceOrNot)
    add("--success-rate", "success_rate", **_CHANCE)
    rewards = tuple(_named("rewards").split())
    once(
        "--rewards",
        "rewards",
        dest="reward_schedule",
        type=float,
        nargs=3,
        metavar=rewards,
        action=_Once,
    )
    add("--wind", "wind", metavar=_named("direction"))
    add("--wind-strength", "wind_strength", **_CHANCE)
    add("--break-chance", "break_chance", **_CHANCE)
    add("--map-seed", "map_seed", **_COUNT)
    add("--max-steps", "max_steps", dest="max_episode_steps", **_COUNT)


def _add_agent(parser: argparse.ArgumentParser, **many: Any) -> None:
    group = parser.add_argument_group(message("help.group.agent"))
    _adder(group, **many)("--agent", "agent", ", ".join(AGENTS), metavar=_named("kind"))
    for name, (kind, description) in all_settings().items():
        told, metavar = text_or(f"help.setting.{name}", description), "N" if kind is int else "X"
        group.add_argument(flag_of(name), type=kind, metavar=metavar, help=told, **many)


def build_parser() -> argparse.ArgumentParser:
    """Returns the parser of the whole command line, in the current language."""
    parser = _Parser(prog="frozenq", description=message("help.frozenq"))
    commands = parser.add_subparsers(
        title=message("help.group.commands"),
        metavar=_named("command"),
        dest="command",
        required=True,
    )
    _add_options(parser)("--version", "version", action="version", version=__version__)

    def command(name: str, *groups: Any, has_pictures: bool = True, **many: Any) -> Add:
        summary = message(f"help.{name}")
        added = commands.add_parser(name, help=summary, description=summary)
        add = _add_options(added)
        if has_pictures:
            add("--view", "view", metavar=_named("view"))
        for add_group in groups:
            add_group(added, **many)
        return add

    add = command("train", _add_lake, _add_agent)
    add("--episodes", "train.episodes", **_COUNT)
    add("--seed", "train.seed", **_COUNT)
    add("--out", "train.out", default=DEFAULT_OUT, **_path("folder"))
    add("--theme", "theme", choices=tuple(THEMES))
    add("--resume", "train.resume", action="store_true")
    add("--json", "json", action="store_true")

    add = command("show", _add_lake)
    add("file", "show.file", **_path("file"))
    add("--png", "show.png", **_path("file"))
    add("--gif", "show.gif", **_path("file"))
    add("--theme", "theme", choices=tuple(THEMES))
    add("--discount", "show.discount", type=float, metavar="GAMMA")
    add("--holds", "holds", choices=("policy", "values"))
    add("--json", "json", action="store_true")

    add = command("grade", _add_lake, has_pictures=False)
    add("paths", "grade.paths", nargs="+", **_path("path"))
    add("--out", "grade.out", default=Path("grades.csv"), **_path("file"))
    add("--discount", "grade.discount", type=float, metavar="GAMMA")
    add("--holds", "holds", choices=("policy", "values"))
    add("--decimal", "grade.decimal", choices=("point", "comma"))

    add = command("run")
    add("--q", "run.q", metavar=_named("name"))
    add("--out", "run.out", DEFAULT_OUT, **_path("folder"))
    add("--gif", "run.gif", **_path("folder"))
    add("--log", "run.log", **_path("file"))
    add("script", "run.script")
    rest = add("arguments", "run.arguments", nargs=argparse.REMAINDER, metavar=_named("arguments"))
    rest.required = False  # argparse would list them as missing, along with the script

    for name in ("watch", "play"):
        command(name, _add_lake, _add_agent)("--seed", "seed", **_COUNT)

    add = command("sweep", _add_lake, _add_agent, has_pictures=False, nargs="+", action="extend")
    add("--episodes", "sweep.episodes", **_COUNT)
    add("--seeds", "sweep.seeds", default=20, **_COUNT)
    add("--checkpoints", "sweep.checkpoints", **_COUNT)
    add("--workers", "sweep.workers", **_COUNT)
    add("--out", "sweep.out", default=DEFAULT_OUT, **_path("folder"))

    command("list", has_pictures=False)
    return parser
