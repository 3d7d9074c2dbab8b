"""What the report says of one learner."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from gym_frozenq.adapters.env_info import EnvInfo, has_model
from gym_frozenq.adapters.gym_internals import WATCHES, Env
from gym_frozenq.analysis.observed import Observed
from gym_frozenq.inspector.judging import Judgement, judge
from gym_frozenq.inspector.learner import Learner
from gym_frozenq.inspector.loop import Loop
from gym_frozenq.inspector.old_gym import as_gymnasium
from gym_frozenq.inspector.options import Options
from gym_frozenq.inspector.rules.verdict import Verdict, verdict_of
from gym_frozenq.lake.outcomes import ENDED, GOAL, GOES_ON, HOLE, LOST, TERMINATED, WON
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
        picture: Its `final.png`, once that is written.
    """

    def __init__(self, learner: Learner, trainer: Learner | None, options: Options) -> None:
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
            **{name: getattr(verdict, name) for name in Observed._fields if _is_flag(name)},
        )
        self.judgement = Judgement(observed)  # which stays if the table cannot be used
        self.judgement = judge(self.env, self.q, observed)
        if self._trainer:  # the findings would blame a training that was for another task
            self.judgement = self.judgement._replace(findings=())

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
        lines += self.judgement.lines()
        lines += [*self.verdict.lines(), *map(str, self.judgement.findings)]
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
