"""`frozenq grade`: judges many students' files on one env, with one time limit and one γ."""

import warnings
from argparse import Namespace
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

import numpy as np

from gym_frozenq.adapters.env_info import EnvInfo
from gym_frozenq.adapters.gym_internals import Env
from gym_frozenq.adapters.tables import estimate_of
from gym_frozenq.agents.tabular import TabularAgent
from gym_frozenq.analysis import ceilings
from gym_frozenq.analysis.context import DiagnosisContext
from gym_frozenq.analysis.diagnosis import findings_of
from gym_frozenq.analysis.evaluation import evaluate_estimate, uniform_policy
from gym_frozenq.analysis.evaluation_result import Evaluation
from gym_frozenq.analysis.solving import Solution
from gym_frozenq.cli import saved_files
from gym_frozenq.cli.common import discount_and_holds, env_of, print_paragraphs
from gym_frozenq.cli.env_mismatch import EnvComparison
from gym_frozenq.cli.saved_files import DISCOUNT_SOURCES
from gym_frozenq.formats.files import check_suffix, expand_patterns, make_folder, reason_of
from gym_frozenq.formats.submissions import check_submission, handed_in, is_other_work, write_grades
from gym_frozenq.formats.tables.any_file import TableFile
from gym_frozenq.lake.outcomes import LOST
from gym_frozenq.locales import N_, _
from gym_frozenq.mdp.estimate import DEFAULT_DISCOUNT
from gym_frozenq.mdp.model import Model

_MOST_ERRORS_NAMED = 5
_CONTENTS = {
    "q": N_("Q-table"),
    "values": N_("values V"),
    "actions": N_("policy"),
    "chances": N_("stochastic policy"),
}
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
    "firm": N_(
        "Files that do far better on firm ice: {count}. If the task was on firm "
        "ice, add --no-slippery."
    ),
}


def grade_command(options: Namespace) -> int:
    """Runs `frozenq grade`."""
    check_suffix(options.out, ".csv")
    is_env_given = bool(options.env or options.map)
    is_ice_assumed = not is_env_given and options.is_slippery is None
    grader = Grader(env_of(options), **discount_and_holds(options), is_ice_assumed=is_ice_assumed)
    make_folder(options.out.parent)
    grades = grader.grade_all(expand_patterns(options.paths))
    decimal = {"point": ".", "comma": ","}.get(options.decimal) or _(".")
    earlier = write_grades(options.out, map(grader.row, grades), decimal)
    files = [_("Wrote {path}", path=options.out)]
    files += [
        _(
            "It has decimal commas, and semicolons between its columns. For decimal "
            "points, add --decimal point."
        )
    ] * (decimal == "," and not options.decimal)
    files += [_("The earlier {path} is now {earlier}.", path=options.out, earlier=earlier)] * bool(
        earlier
    )
    about = grader.about(options.map or options.env)
    print_paragraphs(*map("\n".join, (about, summary_of(grades), files)))
    return 0


class Grade(NamedTuple):
    """The result for one file. A file that was not graded has an `error` and no figures.

    Attributes:
        name: The file's path, from the folder that was graded.
        kind: What it held, as a kind of `Estimate`.
        is_agent: Whether it was one of our agent files.
        evaluation: How its policy fares.
        share: Its share of the optimum, from 0 to 1, if the env has an exact optimum.
        findings: What `diagnose` says of it.
        notes: What suggests that it was made for another env, by the key of each note.
        error: Why it was not graded.
    """

    name: str
    kind: str | None = None
    is_agent: bool = False
    evaluation: Evaluation | None = None
    share: float | None = None
    findings: Sequence[str] = ()
    notes: Mapping[str, str] = {}
    error: str | None = None


class Grader:
    """Works out once what all files are measured against. No file can change any of it.

    Args:
        env: The env on which every file is judged.
        discount: The γ of every value and share; by default 0.99.
        holds: `Policy` or `Values`, for the files that could be either.
        is_ice_assumed: Whether the teacher has left it open if the ice slips.
    """

    def __init__(
        self,
        env: Env,
        discount: float | None = None,
        holds: type | None = None,
        *,
        is_ice_assumed: bool = False,
    ) -> None:
        self.env_info, self.given_discount = EnvInfo(env), discount
        self.discount = DEFAULT_DISCOUNT if discount is None else discount
        self._holds, self._is_ice_assumed = holds, is_ice_assumed
        self._comparison = EnvComparison(self.env_info)
        self._optima: dict[float, Solution] = {}
        model = self.env_info.model
        self.random = evaluate_estimate(self.env_info, uniform_policy(model), self.discount)
        self.best_value = (
            None if model.inexact_reason else ceilings.best_value(model, self.discount)
        )
        self.floor = self._floor()

    def _floor(self) -> float | None:
        """Returns the value that gets a share of 0, or None if no policy is better than that."""
        best, model = self.best_value, self.env_info.model
        endless = _value_of_never_ending(model, self.discount)
        failing = (
            endless if best is None else max(endless, _value_of_giving_up(model, self.discount))
        )
        # A random walker pays so many penalties that standing still would get most of the marks.
        for floor in (failing, endless, self.random.value):
            if best is not None and 1e-9 * abs(floor) < best - floor < np.inf:
                return floor
        return None

    def grade_all(self, paths: Sequence[Path]) -> list[Grade]:
        """Grades the files, and those in the folders and below them."""
        with warnings.catch_warnings(), np.errstate(all="ignore"):
            warnings.simplefilter("ignore")  # they would not say which file they are about
            return [self._grade(name, x, x in paths) for name, x in handed_in(paths).items()]

    def _grade(self, name: str, path: Path, is_named: bool) -> Grade:
        notes: dict[str, str] = {}
        try:
            check_submission(
                path, int(np.prod(self.env_info.layout.shape.table)), is_named=is_named
            )
            file, agent = saved_files.read_saved(path)
            notes |= self._notes_on(file, agent)
            q = self._contents(file, agent)
            if self._is_ice_assumed and (success := self._on_other_ice(q)):
                notes["firm"] = _(
                    "It does far better on firm ice, with a success of {success:.1%}.",
                    success=success,
                )
            if not notes and saved_files.fits_another_map(q, self.env_info):
                notes["other_map"] = _(
                    "It has values in this map's holes and none on some of its ice, so it may "
                    "be for another map."
                )
            return self._judged(Grade(name, is_agent=file.is_agent, notes=notes), q, file)
        except Exception as error:  # whatever one file does, the others are graded
            return Grade(name, notes=notes, error=reason_of(error).removeprefix(f"{path}: "))

    def _notes_on(self, file: TableFile, agent: TabularAgent | None) -> dict[str, str]:
        notes = {}
        with suppress(Exception):  # a garbled account of its env does not spoil a good table
            if differences := self._comparison.differences(file, agent.origin if agent else None):
                notes["other_env"] = _(
                    "The file says that it was learnt on another env, with {differences}.",
                    differences=", ".join(differences),
                )
        if not saved_files.fits_env(file.table, self.env_info):
            if env_id := saved_files.stock_env_that_fits(file.table):
                notes["other_size"] = _("It has the size of {env_id}.", env_id=env_id)
        elif file.discount not in (None, self.discount):
            notes["discount"] = _(
                "It was learnt with γ = {theirs:g}, and is graded with γ = {ours:g}.",
                theirs=file.discount,
                ours=self.discount,
            )
        return notes

    def _contents(self, file: TableFile, agent: TabularAgent | None) -> Any:
        """A class hands in all kinds, so `holds` settles only the files that are in doubt."""
        try:
            return saved_files.learnt_in(file, agent, self.env_info, None)
        except ValueError:
            if self._holds is None:
                raise
            return saved_files.learnt_in(file, agent, self.env_info, self._holds)

    def _on_other_ice(self, q: Any) -> float | None:
        return saved_files.success_on_other_ice(self.env_info.env, q, self.discount)

    def _judged(self, grade: Grade, q: Any, file: TableFile) -> Grade:
        estimate = estimate_of(q, self.env_info, self.discount)
        evaluation, share = evaluate_estimate(self.env_info, estimate, self.discount), None
        if self.floor is not None and self.best_value is not None:
            gained = (evaluation.value - self.floor) / (self.best_value - self.floor)
            share = min(gained, 1.0) if gained > 0 else 0.0
        # The findings explain how it was learnt, so for them the file's own γ may count.
        learnt_with = file.discount if self.given_discount is None else self.given_discount
        context = DiagnosisContext(self.env_info, estimate, learnt_with, self._optima)
        findings = list(map(str, findings_of(context)))
        return grade._replace(
            kind=estimate.kind, evaluation=evaluation, share=share, findings=findings
        )

    def row(self, grade: Grade) -> list[object]:
        """Returns a grade's cells, in the order of `submissions.COLUMNS`."""
        judged, notes = grade.evaluation, list(grade.notes.values())
        if judged is None:
            return [grade.name, None, None, None, None, " ".join(notes), grade.error, *[None] * 4]
        if judged.doubt:
            notes.append(
                _("This is sampled and not exact, because {reason}.", reason=judged.doubt.text())
            )
        holds = _("agent") if grade.is_agent else _(_CONTENTS[str(grade.kind)])
        return [
            *(grade.name, holds, judged.success, grade.share),
            *(" ".join(grade.findings), " ".join(notes), None),
            *(judged.mean_return, judged.value, judged.best_success, self.best_value),
        ]

    def about(self, source: object) -> list[str]:
        """Says which env and γ the files are graded by, and why. `source` was given for it."""
        why = (
            _("the default, since no env was given; for another, use --env or --map")
            if source is None
            else _("as given by {source}", source=source)
        )
        gamma_why = "default" if self.given_discount is None else "given"
        return [
            f"{saved_files.describe(self.env_info)} ({why})",
            _(DISCOUNT_SOURCES[gamma_why], discount=self.discount),
            _(
                "No share of the optimum is given, because this env has no exact optimum "
                "that is better than acting at random."
            )
            if self.floor is None
            else _(
                "A value of {floor:.4g} is 0% of the optimum, and a value of "
                "{best_value:.4g} is 100%. Values are discounted, so a file with 100% can "
                "have less than the best possible success, which has no discount and lets "
                "a policy count the steps left.",
                floor=self.floor,
                best_value=self.best_value,
            ),
        ]


def _value_of_never_ending(model: Model, discount: float) -> float:
    """Returns the value of taking ordinary steps for ever, and never getting anywhere."""
    dynamics = model.dynamics
    goes_on = ~dynamics.done & model.layout.live[dynamics.state]
    rewards, counts = np.unique(dynamics.reward[goes_on], return_counts=True)
    usual = float(rewards[counts.argmax()]) if rewards.size else 0.0
    steps = 1 / (1 - discount) if discount < 1 else model.time_limit or np.inf
    return usual * steps if usual else 0.0


def _value_of_giving_up(model: Model, discount: float) -> float:
    """Returns the best value if a success paid no more than a failure does."""
    dynamics = model.dynamics
    loses = (model.endings == LOST) & model.layout.live[dynamics.state]
    if not loses.any():
        return -np.inf
    rewards = np.where(
        model.wins & ~model.absorbing[dynamics.state], dynamics.reward[loses].min(), dynamics.reward
    )
    return ceilings.best_value(replace(model, dynamics=replace(dynamics, reward=rewards)), discount)


def summary_of(grades: Sequence[Grade]) -> list[str]:
    """Returns a few lines on how the class did, and on the files that need a look."""
    shares = [each.share for each in grades if each.share is not None]
    others = [each for each in grades if each.error and is_other_work(Path(each.name))]
    failed = [each for each in grades if each.error and not is_other_work(Path(each.name))]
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
