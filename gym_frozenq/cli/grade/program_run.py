"""What the process of a student's program hands back to the teacher's."""

from collections.abc import Sequence
from typing import NamedTuple

from gym_frozenq.adapters.env_description import EnvDescription
from gym_frozenq.locales import _
from gym_frozenq.mdp.estimate import Estimate


class Learnt(NamedTuple):
    """One learner's result.

    Attributes:
        estimate: Its table, with the policy that the program makes of it, if its env has a model.
        origin: The env that it was learnt on.
    """

    estimate: Estimate | None
    origin: EnvDescription
    discount: float | None
    rule: str | None
    fault: str | None
    findings: Sequence[str]


class ProgramRun(NamedTuple):
    """What happened when a program was run.

    Attributes:
        learners: Those that have a table, in the order in which they started.
        report: What `frozenq run` would have said.
        errors: Each error of the program, with its place.
        stopped_after: The time limit in seconds, if it was reached.
        failure: Why there is no report.
    """

    learners: Sequence[Learnt] = ()
    report: str = ""
    errors: Sequence[str] = ()
    stopped_after: float | None = None
    failure: str | None = None

    def notes(self) -> dict[str, str]:
        """Says how it ended, unless that was as it should be."""
        notes = {}
        if self.stopped_after:
            notes["time_limit"] = _(
                "It was stopped at the time limit of {seconds:g} s.", seconds=self.stopped_after
            )
        if self.errors:
            notes["crash"] = self.errors[0]
        return notes
