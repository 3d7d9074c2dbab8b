"""The commands and their flags."""

import argparse
import re
from pathlib import Path
from typing import Any, NoReturn

from gym_frozenq import __version__
from gym_frozenq.agents.catalogue import AGENTS, all_settings
from gym_frozenq.formats.files import as_path
from gym_frozenq.locales import LANGUAGES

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


_FLAGS = {"is_slippery": "slippery", "reward_schedule": "rewards", "max_episode_steps": "max-steps"}


def flag_of(setting: str) -> str:
    """Returns the flag that gives a setting."""
    return "--" + _FLAGS.get(setting, setting.replace("_", "-"))


class _Parser(argparse.ArgumentParser):
    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._negative_number_matcher = re.compile(r"-\.?\d")  # so that -1e-2 is not a flag

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"frozenq: error: {message}; see `{self.prog} --help`\n")


def _add_lake(parser: argparse.ArgumentParser, **many: Any) -> None:
    group = parser.add_argument_group("the env")
    which = group.add_mutually_exclusive_group()
    which.add_argument(
        "--env",
        metavar="ID",
        help="an id from `frozenq list`, Gymnasium's such as Taxi-v4, or module:YourEnv-v0",
        **many,
    )
    which.add_argument(
        "--map", metavar="FILE", type=as_path, help="a map as text, CSV or JSON", **many
    )
    add = group.add_argument
    add(
        "--slippery",
        dest="is_slippery",
        action=argparse.BooleanOptionalAction,
        help="whether moves slip; on a --map they do by default",
    )
    add(
        "--success-rate",
        type=float,
        metavar="P",
        help="on slippery ice, the chance of the chosen move",
        **many,
    )
    add(
        "--rewards",
        dest="reward_schedule",
        type=float,
        nargs=3,
        metavar=("GOAL", "HOLE", "STEP"),
        help="default: 1 0 0",
    )
    add("--wind", metavar="TO", help="left, down, right or up", **many)
    add("--wind-strength", type=float, metavar="P", help="the chance of a gust", **many)
    add("--break-chance", type=float, metavar="P", help="the chance that a T tile breaks", **many)
    add("--map-seed", type=int, metavar="N", help="which map a random lake has", **many)
    add(
        "--max-steps",
        dest="max_episode_steps",
        type=int,
        metavar="N",
        help="the time limit",
        **many,
    )


def _add_agent(parser: argparse.ArgumentParser, **many: Any) -> None:
    add = parser.add_argument_group("the agent").add_argument
    add("--agent", metavar="KIND", help=f"{', '.join(AGENTS)}; by default the first", **many)
    for name, (kind, description) in all_settings().items():
        # The flag takes one number, and not every console can print Greek.
        told = re.sub(r",? a number or a schedule| or a table|^[αγλ], ?", "", description)
        add(
            flag_of(name),
            type=kind,
            metavar="N" if kind is int else "X",
            help=told.strip("; "),
            **many,
        )


def _add_look(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("the pictures").add_argument
    add("--view", help="q (the default), value, policy, visits or error")
    add("--language", default="en", choices=LANGUAGES, help="for pictures and findings")


def build_parser() -> argparse.ArgumentParser:
    """Returns the parser of the whole command line."""
    parser = _Parser(prog="frozenq", description="Q-learning on FrozenLake, drawn on the ice.")
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(dest="command", required=True)

    def command(name: str, summary: str, *groups: Any) -> Any:
        added = commands.add_parser(name, help=summary, description=summary)
        for add_group in groups:
            add_group(added)
        return added.add_argument

    add = command(
        "train",
        "train an agent; write it, its log, GIFs and curves",
        _add_lake,
        _add_agent,
        _add_look,
    )
    add(
        "--episodes",
        type=int,
        metavar="N",
        help="by default, until it has learnt or stops improving",
    )
    add("--seed", type=int, metavar="N", help="default: 0")
    add(
        "--out",
        type=as_path,
        default=DEFAULT_OUT,
        metavar="DIR",
        help="default: %(default)s; an earlier run moves to DIR/run-1",
    )
    add("--resume", action="store_true", help="go on with the run in --out")
    add("--json", action="store_true", help="print the result as JSON")

    add = command("show", "draw and judge a saved agent, table or policy", _add_lake, _add_look)
    add("file", type=as_path, metavar="AGENT_OR_TABLE")
    add("--png", type=as_path, metavar="FILE", help="write a picture: .png, .jpg, .webp or .pdf")
    add("--discount", type=float, metavar="GAMMA", help="by default the file's, or else 0.99")
    add("--holds", choices=("policy", "values"), help="for a file that could be either")
    add("--json", action="store_true", help="print the result as JSON")
    add(
        "--gif", type=as_path, metavar="FILE", help="write a greedy episode; FILE.mp4 makes a video"
    )

    add = command(
        "run", "run a script or notebook unchanged; draw, judge and check what it learns", _add_look
    )
    add("--q", metavar="NAME", help="the script's variable to draw; by default we look for it")
    add("--out", type=as_path, metavar="DIR", help=f"default: {DEFAULT_OUT}/ and the script's name")
    add("--gif", type=as_path, metavar="DIR", help="for the pictures; without --out, for all files")
    add("--log", type=as_path, metavar="FILE", help="default: monitor.csv in each env's folder")
    add("script", help="a .py or .ipynb file")
    add("arguments", nargs=argparse.REMAINDER)

    for name, summary in (
        ("watch", "watch an agent learn in a window"),
        ("play", "walk the lake yourself while Q learns"),
    ):
        command(name, summary, _add_lake, _add_agent, _add_look)("--seed", type=int, metavar="N")

    add = command(
        "sweep",
        "train on many seeds; a flag given several values compares them",
        lambda sweep: _add_lake(sweep, nargs="+"),
        lambda sweep: _add_agent(sweep, nargs="+"),
    )
    add("--episodes", type=int, metavar="N", help="by default, enough for the largest lake")
    add("--seeds", type=int, default=20, metavar="N", help="how many, from 0; default: %(default)s")
    add("--checkpoints", type=int, metavar="N", help="plot N exact figures from along each run")
    add("--workers", type=int, metavar="N", help="run in N processes; by default, on all cores")
    add(
        "--out",
        type=as_path,
        default=DEFAULT_OUT,
        metavar="DIR",
        help="for sweep.csv, sweep.png and each run; default: %(default)s",
    )

    command("list", "list the lakes")
    return parser
