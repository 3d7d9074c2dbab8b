"""The commands and their flags."""

import argparse
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NoReturn

from gym_frozenq import __version__
from gym_frozenq.agents.catalogue import AGENTS, all_settings
from gym_frozenq.formats.files import as_path
from gym_frozenq.locales import LANGUAGES, N_, _, check_language, gettext, speaking
from gym_frozenq.rendering.colours import THEMES

Add = Callable[..., Any]

DEFAULT_OUT = Path("frozenq-out")
DEFAULT_TIMEOUT = 60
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
_SETTING_HELP = {
    "learning_rate": N_("the step size; by default it falls with visits"),
    "epsilon": N_("the chance of a random action; by default it falls"),
    "temperature": N_("explores by Boltzmann's rule, and then epsilon is 0 unless you give it"),
    "discount": N_("how much a reward one step later is worth; by default 0.99"),
    "initial_q": N_(
        "the number that the table starts from; by default a lake's highest reward, or 0"
    ),
    "n": N_("how many rewards an update waits for; by default 3"),
    "trace_decay": N_("how slowly a trace fades; by default 0.5"),
    "planning_steps": N_("how many imagined steps follow each real one; by default 5"),
}


class _Formatter(argparse.HelpFormatter):
    def add_usage(self, usage: Any, actions: Any, groups: Any, prefix: str | None = None) -> None:
        super().add_usage(usage, actions, groups, _("usage: ") if prefix is None else prefix)


class _Parser(argparse.ArgumentParser):
    """A parser whose own words are in the current language, and whose errors are one line."""

    def __init__(self, **options: Any) -> None:
        super().__init__(add_help=False, formatter_class=_Formatter, **options)
        self._negative_number_matcher = re.compile(r"-\.?\d")  # so that -1e-2 is not a flag

    def error(self, complaint: str) -> NoReturn:
        told = _(
            "{complaint}; see `{command} --help`",
            complaint=_translated(complaint),
            command=self.prog,
        )
        self.exit(2, "frozenq: " + _("error") + f": {told}\n")


_ARGPARSE_ERRORS = (
    N_("argument {name}: {fault}"),
    N_("the following arguments are required: {names}"),
    N_("unrecognized arguments: {names}"),
    N_("invalid choice: {value} (choose from {choices})"),
    N_("invalid int value: {value}"),
    N_("invalid float value: {value}"),
    N_("expected one argument"),
    N_("expected at least one argument"),
    N_("expected {count} arguments"),
    N_("not allowed with argument {name}"),
    N_("ambiguous option: {name} could match {matches}"),
    N_("ignored explicit argument {value}"),
)


def _translated(complaint: str) -> str:
    """Recognises an error of argparse by its English text, and says it in the current language."""
    for english in _ARGPARSE_ERRORS:
        pattern = re.sub(r"\\{(\w+)\\}", r"(?P<\1>.*?)", re.escape(english))
        if found := re.fullmatch(pattern, complaint, re.DOTALL):
            return _(english, **{k: _translated(x) for k, x in found.groupdict().items()})
    return complaint


class _Once(argparse.Action):
    """Refuses a second value that differs, which a user may expect `sweep` to compare."""

    def __call__(self, parser: Any, namespace: Any, values: Any, flag: Any = None) -> None:
        value = values if self.nargs else not flag.startswith("--no-")
        if getattr(namespace, self.dest) not in (None, value):
            parser.error(
                _(
                    "{flag} is given twice, and it can have only one value; to compare both, "
                    "run the command twice",
                    flag=self.option_strings[0],
                )
            )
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
    """Returns a function that adds a flag, with its line of help."""

    def add(flag: str, help: str, **options: Any) -> Any:
        return group.add_argument(flag, help=help, **common, **options)

    return add


def _path(metavar: str) -> dict[str, Any]:
    return {"type": as_path, "metavar": metavar}


def _add_options(parser: argparse.ArgumentParser) -> Add:
    """Adds the flags that every command has, in a group to which it can add its own."""
    group = parser.add_argument_group(_("options"))
    group.add_argument("-h", "--help", action="help", help=_("show this help and exit"))
    add = _adder(group)
    # With no default, so that a command does not undo `frozenq --language es COMMAND`.
    add(
        "--language",
        _("the language of all text; by default en"),
        choices=LANGUAGES,
        default=argparse.SUPPRESS,
    )
    return add


def _add_lake(parser: argparse.ArgumentParser, **many: Any) -> None:
    group = parser.add_argument_group(_("the env"))
    either = _adder(group.add_mutually_exclusive_group(), **many)
    either(
        "--env",
        _("an id from `frozenq list`, one of Gymnasium's such as Taxi-v4, or module:YourEnv-v0"),
        metavar="ID",
    )
    either("--map", _("a map as text, CSV or JSON"), **_path(_("FILE")))
    once, add = _adder(group), _adder(group, **many)
    once(
        "--slippery",
        _("whether moves slip; on a --map they do by default"),
        dest="is_slippery",
        action=_OnceOrNot,
    )
    add("--success-rate", _("on slippery ice, the chance of the chosen move"), **_CHANCE)
    rewards = tuple(_("GOAL HOLE STEP").split())
    once(
        "--rewards",
        _("the rewards for the goal, a hole and any other step; by default 1 0 0"),
        dest="reward_schedule",
        type=float,
        nargs=3,
        metavar=rewards,
        action=_Once,
    )
    add("--wind", _("where the wind blows to: left, down, right or up"), metavar=_("TO"))
    add("--wind-strength", _("the chance of a gust"), **_CHANCE)
    add("--break-chance", _("the chance that a T tile breaks"), **_CHANCE)
    add("--map-seed", _("which map a random lake has"), **_COUNT)
    add("--max-steps", _("the time limit, in steps"), dest="max_episode_steps", **_COUNT)


def _add_agent(parser: argparse.ArgumentParser, **many: Any) -> None:
    group = parser.add_argument_group(_("the agent"))
    _adder(group, **many)(
        "--agent", _("{agents}; by default the first", agents=", ".join(AGENTS)), metavar=_("KIND")
    )
    for name, (kind, description) in all_settings().items():
        told, metavar = gettext(_SETTING_HELP.get(name, description)), "N" if kind is int else "X"
        group.add_argument(flag_of(name), type=kind, metavar=metavar, help=told, **many)


def build_parser() -> argparse.ArgumentParser:
    """Returns the parser of the whole command line, in the current language."""
    parser = _Parser(prog="frozenq", description=_("Q-learning on FrozenLake, drawn on the ice."))
    commands = parser.add_subparsers(
        title=_("commands"),
        metavar=_("COMMAND"),
        dest="command",
        required=True,
    )
    _add_options(parser)(
        "--version", _("show the version and exit"), action="version", version=__version__
    )

    theme_help = _("the pictures' background; by default dark, but light in a PDF or an SVG")
    holds_help = _("what a file holds if it could be a policy or values")

    def command(name: str, summary: str, *groups: Add, has_view: bool = True, **many: Any) -> Add:
        added = commands.add_parser(name, help=summary, description=summary)
        add = _add_options(added)
        if has_view:
            add(
                "--view",
                _("what the pictures show: q (the default), value, policy, visits, error or map"),
                metavar=_("VIEW"),
            )
        for add_group in groups:
            add_group(added, **many)
        return add

    summary = _("train an agent, and write it with its log, GIFs and curves")
    add = command("train", summary, _add_lake, _add_agent)
    add("--episodes", _("how many; by default, until it has learnt or stops improving"), **_COUNT)
    add("--seed", _("the same seed gives the same run; by default 0"), **_COUNT)
    add(
        "--out",
        _("where the files go; by default %(default)s; an earlier run moves to run-1 inside it"),
        default=DEFAULT_OUT,
        **_path(_("DIR")),
    )
    add("--theme", theme_help, choices=tuple(THEMES))
    add("--resume", _("go on with the run in --out"), action="store_true")
    add("--json", _("print the result as JSON"), action="store_true")

    summary = _("draw and judge a saved agent, table or policy")
    add = command("show", summary, _add_lake)
    add("file", _("a saved agent, a table, a policy or values"), **_path(_("FILE")))
    add(
        "--png",
        _("write a picture: .png, .jpg or .webp, or .pdf or .svg for print"),
        **_path(_("FILE")),
    )
    add(
        "--gif",
        _("write a greedy episode; a name that ends in .mp4 makes a video"),
        **_path(_("FILE")),
    )
    add("--theme", theme_help, choices=tuple(THEMES))
    add("--discount", _("by default the file's own, or else 0.99"), type=float, metavar="GAMMA")
    add("--holds", holds_help, choices=("policy", "values"))
    add("--json", _("print the result as JSON"), action="store_true")

    summary = _("judge many students' files on one env, and write a spreadsheet")
    add = command("grade", summary, _add_lake, has_view=False)
    add("paths", _("the students' files, or folders that hold them"), nargs="+", **_path(_("PATH")))
    add(
        "--out",
        _("the spreadsheet to write; by default %(default)s"),
        default=Path("grades.csv"),
        **_path(_("FILE")),
    )
    add(
        "--discount",
        _("the discount by which every file is graded; by default 0.99"),
        type=float,
        metavar="GAMMA",
    )
    add("--holds", holds_help, choices=("policy", "values"))
    add(
        "--decimal",
        _("the decimal mark of your spreadsheet; by default point, or comma in Spanish"),
        choices=("point", "comma"),
    )
    add(
        "--run",
        _(
            "also run the scripts and notebooks, and write a page of feedback for each; this is "
            "no sandbox: they can do all that you can on this computer"
        ),
        action="store_true",
    )
    add(
        "--timeout",
        _("with --run, how long each may run; by default {seconds}", seconds=DEFAULT_TIMEOUT),
        type=float,
        metavar=_("SECONDS"),
    )

    summary = _("run a script or notebook unchanged; draw, judge and check what it learns")
    add = command("run", summary)
    add("--q", _("the script's variable to draw; by default we look for it"), metavar=_("NAME"))
    add(
        "--out",
        _("where the files go; by default {folder}/ and the script's name", folder=DEFAULT_OUT),
        **_path(_("DIR")),
    )
    add(
        "--gif",
        _("a folder for the pictures, with GIFs of single episodes; without --out, for all files"),
        **_path(_("DIR")),
    )
    add("--log", _("the log; by default monitor.csv in each learner's folder"), **_path(_("FILE")))
    add(
        "--gym-api",
        _("the API that `import gym` gives, even if gym is installed; by default, the script's"),
        choices=("0.21", "0.26"),
    )
    add("script", _("a .py or .ipynb file"))
    rest = add(
        "arguments",
        _("the script's own arguments"),
        nargs=argparse.REMAINDER,
        metavar=_("ARGUMENTS"),
    )
    rest.required = False  # argparse would list them as missing, along with the script

    watch, play = _("watch an agent learn in a window"), _("walk the lake yourself while Q learns")
    for name, summary in (("watch", watch), ("play", play)):
        add = command(name, summary, _add_lake, _add_agent)
        add("--seed", _("the same seed gives the same run"), **_COUNT)

    summary = _("train on many seeds; a flag given several values compares them")
    groups = _add_lake, _add_agent
    add = command("sweep", summary, *groups, has_view=False, nargs="+", action="extend")
    add("--episodes", _("how many in each run; by default, enough for the largest lake"), **_COUNT)
    add(
        "--seeds", _("how many seeds, counted from 0; by default %(default)s"), default=20, **_COUNT
    )
    add("--checkpoints", _("plot the greedy policy's figures at N moments of each run"), **_COUNT)
    add("--workers", _("run in N processes; by default, on all cores"), **_COUNT)
    add(
        "--out",
        _("a folder for sweep.csv, sweep.png and each run; by default %(default)s"),
        default=DEFAULT_OUT,
        **_path(_("DIR")),
    )

    command("list", _("list the lakes"), has_view=False)
    return parser
