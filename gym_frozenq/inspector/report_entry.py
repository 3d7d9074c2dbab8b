"""What the report says of one learner."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from gym_frozenq.adapters.env_info import EnvInfo, has_model
from gym_frozenq.adapters.gym_internals import WATCHES, Env
from gym_frozenq.analysis.findings import Finding
from gym_frozenq.analysis.observed import Observed
from gym_frozenq.inspector.judging import Judgement, judge
from gym_frozenq.inspector.learner import Learner
from gym_frozenq.inspector.loop import Loop
from gym_frozenq.inspector.old_gym import as_gymnasium
from gym_frozenq.inspector.options import Options
from gym_frozenq.inspector.rules.verdict import Verdict, verdict_of
from gym_frozenq.lake.outcomes import ABANDONED, ENDED, GOAL, GOES_ON, HOLE, LOST, TERMINATED, WON
from gym_frozenq.locales import _

_ENDINGS = {GOAL: WON, HOLE: LOST, TERMINATED: ENDED}
_LONGEST_ARGUMENT = 80


class ReportEntry:
    """Judges a learner as it stands.

    Attributes:
        number: Its place in the order of starting, from 1.
        env: The outermost wrapper that it stepped.
        found: What to call its table.
        q: A copy of that table, if it fits the env's states.
        spoilt_by: The learner whose wrong update wrote into this table, if any.
        picture: Its `final.png`, once that is written.
    """

    def __init__(
        self,
        learner: Learner,
        trainer: Learner | None,
        before: "ReportEntry | None",
        options: Options,
    ) -> None:
        self._before = before
        self.learner, self._options, loop = learner, options, learner.loop
        self.number, self.episodes = learner.number, learner.episodes
        self.episodes += sum(x.is_mid_episode_of(loop) for x in list(WATCHES.values()) if x)
        self.has_learnt, self._trainer = learner.has_learnt, trainer
        self.env: Env = as_gymnasium(loop.env if loop else learner.task.env)
        self.found, self.q = learner.name(), learner.learnt()
        self.arguments = learner.task.arguments
        if loop and loop.varying:  # then there is no one env to judge it on
            self.arguments, self.q = (
                self.arguments | dict.fromkeys(sorted(loop.varying), "<various>"),
                None,
            )
        self.problem: str | None = learner.problem or (loop.problem if loop else None)
        self.verdict, self.judgement = Verdict(), Judgement()
        self.picture: Path | None = None
        self.spoilt_by: int | None = before.spoilt_by if before else None
        if loop:
            try:
                self._judge(loop)
            except Exception as error:
                self.problem = str(error)

    def _judge(self, loop: Loop) -> None:
        if loop.steps and loop.table and loop.table.is_q and not self._trainer:
            self.verdict = verdict_of(
                loop.recorder,
                has_changed=loop.has_learnt,
                has_chance=_has_chance(self.env),
                learning_rate=loop.learning_rate,
                discount=loop.discount,
            )
        verdict, last, player = self.verdict, self.learner.last, self.learner.player
        player = loop if self._trainer else player
        if player and player.table and loop.table and player.table.identity == loop.table.identity:
            is_random = verdict_of(player.recorder).breaks_ties_at_random
            verdict = replace(
                verdict, breaks_ties_at_random=verdict.breaks_ties_at_random or is_random
            )
        observed = Observed(
            [row[0] for row in last],
            [_ENDINGS.get(row[2], GOES_ON) for row in last],
            self.learner.goals,
            loop.has_learnt,
            verdict.discount or loop.discount,
            loop.visits,
            is_cut_short=any(row[2] == ABANDONED for row in last),
            fits_no_rule=verdict.update.doubt in ("no_rule", "other_entries"),
            **{name: getattr(verdict, name) for name in Observed._fields if _is_flag(name)},
        )
        self.judgement = Judgement(observed)  # which stays if the table cannot be used
        self.judgement = judge(self.env, self.q, observed)
        # Findings would blame a training that was for another task, or that never got going.
        is_false_start = self.episodes == 1 and loop.table and loop.table.is_blank
        if self._trainer or (is_false_start and observed.is_cut_short):
            self.judgement = self.judgement._replace(findings=())
        elif verdict.update.fault and verdict.has_fault:
            self.spoilt_by = self.number
        elif self.spoilt_by:
            findings = [_spoilt(x, self.spoilt_by) for x in self.judgement.findings]
            self.judgement = self.judgement._replace(findings=list(dict.fromkeys(findings)))

    def figures(self) -> dict[str, Any]:
        """Returns its part of `report.json`."""
        learner = self.learner
        return {
            "id": learner.task.id,
            "arguments": self.arguments,
            "script": self._options.script,
            "cell": learner.cell,
            "episodes": self.episodes,
            "test_episodes": learner.tests,
            "found": self.found,
            **self.judgement.figures(),
            "update": self.verdict.figures(),
            "problem": self.problem,
            "folder": self.picture and str(self.picture.parent),
        }

    def lines(self) -> list[str]:
        """Returns its part of the report in words."""
        lines = [_("Found: {found}", found=self.found)] if self.found else []
        if self.learner.loop is None:
            lines.append(_("The script has too many learners for us to judge this one."))
        elif self.problem:
            lines.append(
                _("What was learnt could not be used in full: {problem}", problem=self.problem)
            )
        elif not self.found:
            lines.append(nothing_found(self._options.q))
        if self._trainer:
            number = self._trainer.number
            lines.append(_("Learner {number} trained it, and here it only played.", number=number))
        if self._before:
            number = self._before.number
            lines.append(_("It went on with the table of learner {number}.", number=number))
        if self.found and self.learner.loop and _has_own_layout(self.learner.loop):
            lines.append(
                _("We cannot match it to the env's states and actions, so it has no exact figures.")
            )
        lines += self.judgement.lines()
        lines += self.verdict.lines()
        if self.verdict.update.doubt == "other_entries" and self.judgement.findings:
            lines.append(
                _(
                    "We took row s and column a for the env's state s and action a. If your table "
                    "is laid out in another way, the figures of its policy are wrong."
                )
            )
        lines += map(str, self.judgement.findings)
        return [self._title(), *(f"  {line}" for line in lines)]

    def _title(self) -> str:
        learner, where = self.learner, [self._options.script] if self._options.script else []
        if learner.cell is not None:
            where.append(_("cell [{number}]", number=learner.cell))
        listed = ", ".join(f"{name}={_shortened(repr(x))}" for name, x in self.arguments.items())
        task = f"{learner.task.id} ({listed})" if listed else learner.task.id
        place = f" ({', '.join(where)})" if where else ""
        title = _(
            "Learner {number}{where}: {task}. Episodes: {episodes:,}.",
            number=self.number,
            where=place,
            task=task,
            episodes=self.episodes,
        )
        tests = _("Test episodes: {count:,}.", count=learner.tests)
        return f"{title} {tests}" if learner.tests else title


def _spoilt(finding: Finding, number: int) -> Finding:
    """More training is slow to wash out what a wrong update wrote, so it is not the advice."""
    if finding.kind not in ("wall", "cycle", "unfinished"):
        return finding
    text = _("The table began with what the fault of learner {number} wrote", number=number)
    return Finding("old_values", text, _("make the table anew, and then train it"))


def _has_own_layout(loop: Loop) -> bool:
    return bool(loop.table and not loop.table.has_states and has_model(as_gymnasium(loop.env)))


def _shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_ARGUMENT else f"{text[: _LONGEST_ARGUMENT - 3]}..."


def _is_flag(name: str) -> bool:
    return name != "discount" and hasattr(Verdict, name)


def _has_chance(env: Env) -> bool:
    """Whether an env is known to have several starts, or random outcomes."""
    if not has_model(env):
        return False
    model = EnvInfo(env).listed_model()
    chances = np.concatenate([model.dynamics.prob, model.start])
    return bool(((chances > 0) & (chances < 1)).any())


def nothing_found(wanted: Any) -> str:
    """Says that no table was found, and what to do."""
    if isinstance(wanted, str):
        return _(
            "No variable named {wanted} held anything when we looked. Check the name, "
            "or leave it out so that we search.",
            wanted=wanted,
        )
    if wanted is not None:
        return _(
            "The q that you passed never gave a table. Check it, or leave it out so that we search."
        )
    return _(
        "No Q-table, values, policy or network was found. If the script has one, "
        "name it with --q NAME, or with q= in enrich."
    )
