"""`frozenq grade`: judges many students' files and programs on one env."""

import warnings
from argparse import Namespace
from pathlib import Path

import numpy as np

from gym_frozenq import checks
from gym_frozenq.cli.common import discount_and_holds, env_of, print_paragraphs
from gym_frozenq.cli.grade.feedback import write_feedback
from gym_frozenq.cli.grade.grader import Grade, Grader
from gym_frozenq.cli.grade.processes import run_programs
from gym_frozenq.cli.grade.summary import summary_of
from gym_frozenq.cli.parser import DEFAULT_TIMEOUT
from gym_frozenq.formats.files import check_suffix, expand_patterns, make_folder
from gym_frozenq.formats.submissions import GRADE_COLUMNS, RUN_COLUMNS, handed_in, write_grades
from gym_frozenq.locales import _

_LONGEST_TIMEOUT = 24 * 3600


def grade_command(options: Namespace) -> int:
    """Runs `frozenq grade`."""
    check_suffix(options.out, ".csv")
    timeout = _timeout_of(options)
    is_env_given = bool(options.env or options.map)
    is_ice_assumed = not is_env_given and options.is_slippery is None
    grader = Grader(env_of(options), **discount_and_holds(options), is_ice_assumed=is_ice_assumed)
    make_folder(options.out.parent)
    paths, feedback = expand_patterns(options.paths), _feedback_folder(options.out)
    files = handed_in(paths, feedback)
    runs = run_programs(files, paths, timeout) if options.run else {}
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore")  # they would not say which file they are about
        grades = [
            grader.grade_run(name, runs[name])
            if name in runs
            else grader.grade_file(name, path, path in paths)
            for name, path in files.items()
        ]
        grades = _setting_modules_aside(grades)
        written = _write_spreadsheet(options, list(map(grader.row, grades)))
        for grade in grades:
            if grade.run:
                write_feedback(feedback, grade, grader)
    if runs:
        written.append(_("The pages of feedback are in {folder}", folder=feedback))
    about = grader.about(options.map or options.env)
    print_paragraphs(*map("\n".join, (about, summary_of(grades), written)))
    return 0


def _timeout_of(options: Namespace) -> float:
    if options.timeout is None:
        return DEFAULT_TIMEOUT
    if not options.run:
        raise ValueError(_("--timeout has no effect without --run; add that, or leave it out"))
    return checks.number("--timeout", options.timeout, 0.1, _LONGEST_TIMEOUT)


def _setting_modules_aside(grades: list[Grade]) -> list[Grade]:
    """A program that just ends, in or below the folder of one that learns, counts as other work."""
    homes = {Path(each.name).parent for each in grades if each.learner} - {Path()}

    def is_module(grade: Grade) -> bool:
        is_idle = grade.run and not (grade.learner or grade.notes or grade.run.failure)
        return bool(is_idle and homes.intersection(Path(grade.name).parents))

    return [each._replace(run=None) if is_module(each) else each for each in grades]


def _feedback_folder(spreadsheet: Path) -> Path:
    return spreadsheet.with_name(f"{spreadsheet.stem}-feedback")


def _write_spreadsheet(options: Namespace, rows: list[dict[str, object]]) -> list[str]:
    """Returns the lines that tell what was written."""
    decimal = {"point": ".", "comma": ","}.get(options.decimal) or _(".")
    earlier = write_grades(options.out, GRADE_COLUMNS + RUN_COLUMNS * options.run, rows, decimal)
    lines = [_("Wrote {path}", path=options.out)]
    if decimal == "," and not options.decimal:
        lines.append(
            _(
                "It has decimal commas, and semicolons between its columns. For decimal "
                "points, add --decimal point."
            )
        )
    if earlier:
        lines.append(_("The earlier {path} is now {earlier}.", path=options.out, earlier=earlier))
    return lines
