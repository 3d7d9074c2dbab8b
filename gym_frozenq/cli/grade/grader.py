"""Grades tables, from files or from programs, on one env with one time limit and one γ."""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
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
from gym_frozenq.cli.grade.env_mismatch import EnvComparison
from gym_frozenq.cli.grade.floor import floor_of
from gym_frozenq.cli.grade.program_run import Learnt, ProgramRun
from gym_frozenq.cli.saved_files import DISCOUNT_SOURCES
from gym_frozenq.formats.files import reason_of
from gym_frozenq.formats.submissions import check_submission
from gym_frozenq.formats.tables.any_file import TableFile
from gym_frozenq.locales import N_, _
from gym_frozenq.mdp.estimate import DEFAULT_DISCOUNT, Estimate, Values

_CONTENTS = {
    "q": N_("Q-table"),
    "values": N_("values V"),
    "actions": N_("policy"),
    "chances": N_("stochastic policy"),
}


class Grade(NamedTuple):
    """The result for one file. A file that was not graded has an `error` and no figures.

    Attributes:
        name: The file's path, from the folder that was graded.
        estimate: What it held or learnt.
        is_agent: Whether it was one of our agent files.
        evaluation: How its policy fares.
        share: Its share of the optimum, from 0 to 1, if the env has an exact optimum.
        findings: What `diagnose` says of it.
        notes: What the teacher should know, such as signs of another env, by the key of each note.
        error: Why it was not graded.
        run: What happened when it was run, if it is a program.
        learner: The one of that run's learners that is graded.
    """

    name: str
    estimate: Estimate | None = None
    is_agent: bool = False
    evaluation: Evaluation | None = None
    share: float | None = None
    findings: Sequence[str] = ()
    notes: Mapping[str, str] = {}
    error: str | None = None
    run: ProgramRun | None = None
    learner: Learnt | None = None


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
        self.best_value = self.floor = None
        if not model.inexact_reason:
            random = evaluate_estimate(self.env_info, uniform_policy(model), self.discount)
            self.best_value = ceilings.best_value(model, self.discount)
            self.floor = floor_of(model, self.discount, self.best_value, random.value)

    def grade_file(self, name: str, path: Path, is_named: bool) -> Grade:
        """Grades a saved agent, table or policy. `is_named`: the teacher has given its path."""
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
            estimate = estimate_of(q, self.env_info, self.discount)
            # The findings explain how it was learnt, so for them the file's own γ may count.
            learnt_with = file.discount if self.given_discount is None else self.given_discount
            context = DiagnosisContext(self.env_info, estimate, learnt_with, self._optima)
            findings = list(map(str, findings_of(context)))
            grade = Grade(name, is_agent=file.is_agent, findings=findings, notes=notes)
            return self._judged(grade, estimate)
        except Exception as error:  # whatever one file does, the others are graded
            return Grade(name, notes=notes, error=reason_of(error).removeprefix(f"{path}: "))

    def grade_run(self, name: str, run: ProgramRun) -> Grade:
        """Grades the last table that a program learnt on this env, or else on one of its size."""
        grade = Grade(name, notes=run.notes(), run=run)
        if not run.learners:
            nothing = _("no table, policy or values were found in it")
            return grade._replace(error=run.failure or grade.notes.get("crash", nothing))
        learner = max(
            reversed(run.learners), key=lambda x: (self._fits(x), not self._differences(x))
        )
        notes = {**grade.notes, **self._discount_note(learner.discount)}
        if differences := self._differences(learner):
            notes["other_env"] = _(
                "It was learnt on another env, with {differences}.",
                differences=", ".join(differences),
            )
        if len(run.learners) > 1:
            notes["several"] = _(
                "Of its {count} tables, number {number} is graded.",
                count=len(run.learners),
                number=next(n for n, x in enumerate(run.learners, 1) if x is learner),
            )
        grade = grade._replace(findings=learner.findings, notes=notes, learner=learner)
        if not learner.estimate or not self._fits(learner):
            return grade._replace(error=_("what it learnt does not fit the env that is graded"))
        estimate = learner.estimate
        if estimate.values is not None:  # so that they look ahead on this env
            estimate = estimate_of(Values(estimate.values), self.env_info, learner.discount)
        return self._judged(grade, estimate)

    def _fits(self, learner: Learnt) -> bool:
        shape = learner.estimate.table.shape if learner.estimate else None
        return shape == self.env_info.layout.shape.table

    def _differences(self, learner: Learnt) -> list[str]:
        return self._comparison.differences(None, learner.origin)

    def _notes_on(self, file: TableFile, agent: TabularAgent | None) -> dict[str, str]:
        notes = {}
        with suppress(Exception):  # a garbled account of its env does not spoil a good table
            if differences := self._comparison.differences(file, agent.origin if agent else None):
                notes["other_env"] = _(
                    "The file says that it was learnt on another env, with {differences}.",
                    differences=", ".join(differences),
                )
        if saved_files.fits_env(file.table, self.env_info):
            notes |= self._discount_note(file.discount)
        elif env_id := saved_files.stock_env_that_fits(file.table):
            notes["other_size"] = _("It has the size of {env_id}.", env_id=env_id)
        return notes

    def _discount_note(self, theirs: float | None) -> dict[str, str]:
        if theirs is None or math.isclose(theirs, self.discount, rel_tol=1e-5):
            return {}
        note = _(
            "It was learnt with γ = {theirs:g}, and is graded with γ = {ours:g}.",
            theirs=theirs,
            ours=self.discount,
        )
        return {"discount": note}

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

    def _judged(self, grade: Grade, estimate: Estimate) -> Grade:
        evaluation, share = evaluate_estimate(self.env_info, estimate, self.discount), None
        if self.floor is not None and self.best_value is not None:
            gained = (evaluation.value - self.floor) / (self.best_value - self.floor)
            share = min(gained, 1.0) if gained > 0 else 0.0
        return grade._replace(estimate=estimate, evaluation=evaluation, share=share)

    def row(self, grade: Grade) -> dict[str, object]:
        """Returns a grade's cells, by the names in `submissions.GRADE_COLUMNS`."""
        judged, notes = grade.evaluation, [x for x in grade.notes.values() if x != grade.error]
        if judged and judged.doubt:
            notes.append(
                _("This is sampled and not exact, because {reason}.", reason=judged.doubt.text())
            )
        cells: dict[str, object] = {"file": grade.name, "error": grade.error}
        cells |= {"findings": " ".join(grade.findings), "notes": " ".join(notes)}
        if grade.learner:
            cells |= {"rule": grade.learner.rule, "fault": grade.learner.fault}
        if judged is None or grade.estimate is None:
            return cells
        return cells | {
            "holds": _("agent") if grade.is_agent else _(_CONTENTS[grade.estimate.kind]),
            "success": judged.success,
            "share": grade.share,
            "mean_return": judged.mean_return,
            "value": judged.value,
            "best_success": judged.best_success,
            "best_value": self.best_value,
        }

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
