"""What `frozenq grade` prints about the class."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from statistics import median

from gym_frozenq.cli.grade.grader import Grade
from gym_frozenq.formats.submissions import (
    is_other_work,
    is_program,
)
from gym_frozenq.locales import N_, _

_MOST_ERRORS_NAMED = 5
_NOTE_SUMMARIES = {
    "other_map": N_(
        "Files that seem to be for another map: {count}. If the task was on that "
        "map, give it with --map."
    ),
    "other_env": N_(
        "Files that say they were learnt on another env: {count}. See their notes, "
        "and check the env above."
    ),
    "other_size": N_(
        "Files that have the size of another env: {count}. If the task was on that "
        "env, give it with --env."
    ),
    "discount": N_(
        "Files that were learnt with another γ: {count}. If the task set that γ, "
        "give it with --discount."
    ),
    "time_limit": N_(
        "Programs that were stopped at the time limit: {count}. To give them longer, use --timeout."
    ),
    "crash": N_("Programs that had an error: {count}."),
    "several": N_("Programs that learnt several tables: {count}. See their notes."),
    "firm": N_(
        "Files that do far better on firm ice: {count}. If the task was on firm "
        "ice, add --no-slippery."
    ),
}


def summary_of(grades: Sequence[Grade]) -> list[str]:
    """Returns a few lines on how the class did, and on the files that need a look."""
    shares = [each.share for each in grades if each.share is not None]
    others = [x for x in grades if x.error and not x.run and is_other_work(Path(x.name))]
    failed = [x for x in grades if x.error and (x.run or not is_other_work(Path(x.name)))]
    graded = len(grades) - len(others) - len(failed)
    lines = [
        _(
            "Files graded: {graded}. Could not be graded: {failed}. Code, documents "
            "and other files: {others}.",
            graded=graded,
            failed=len(failed),
            others=len(others),
        )
    ]
    if shares:
        lines.append(
            _(
                "The share of the optimum is {lowest:.1%} at the lowest, {median:.1%} at "
                "the median and {highest:.1%} at the highest.",
                lowest=min(shares),
                median=median(shares),
                highest=max(shares),
            )
        )
    noted = Counter(key for each in grades for key in each.notes)
    lines += [_(_NOTE_SUMMARIES[key], count=count) for key, count in noted.items()]
    if not any(each.run for each in grades) and any(is_program(Path(x.name)) for x in others):
        lines.append(_("Scripts and notebooks were not run. To run and grade them, add --run."))
    named = [f"  {each.name}: {each.error}" for each in failed[:_MOST_ERRORS_NAMED]]
    # A file's name or text must not be able to steer the terminal.
    named = ["".join(x if x.isprintable() else "?" for x in line[:300]) for line in named]
    if failed:
        lines += [
            _("These files could not be graded:"),
            *named,
            *["  …"] * (len(failed) > len(named)),
        ]
    return lines
