"""The answer at the end of an observed run: in words, as JSON, and as pictures."""

import json
import math
import warnings
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from gym_frozenq.adapters.env_info import EnvInfo, has_model
from gym_frozenq.adapters.tables import estimate_of
from gym_frozenq.analysis.context import DiagnosisContext
from gym_frozenq.analysis.diagnosis import findings_of
from gym_frozenq.analysis.evaluation_result import Evaluation, falls_just_short
from gym_frozenq.analysis.findings import Finding
from gym_frozenq.formats.outputs import writing
from gym_frozenq.inspector.folder import MOST_FOLDERS
from gym_frozenq.inspector.observer import Observer
from gym_frozenq.inspector.table_tracker import TableTracker
from gym_frozenq.inspector.update_check import UpdateVerdict, read_update
from gym_frozenq.inspector.watch import Watch
from gym_frozenq.locales import N_, _, ngettext
from gym_frozenq.media.picture_files import write_still, write_walk
from gym_frozenq.rendering.notebook import file_html, text_html

_MOST_TOLD = 6
# These guess at the update from the values alone, so they give way to what was read off it.
_GUESSES = {"bellman", "impossible_value", "misplaced", "integer_table"}


@dataclass
class ReportEntry:
    """What the report says of one env."""

    watch: Watch
    number: int
    found: str | None = None
    q: Any = None
    discount: float | None = None
    evaluation: Evaluation | None = None
    findings: list[Finding] = field(default_factory=list)
    update: UpdateVerdict = field(default_factory=UpdateVerdict)
    problem: str | None = None
    folder: Path | None = None

    def figures(self) -> dict[str, Any]:
        """Returns its part of `report.json`."""
        judged = self.evaluation
        mean_return = judged and judged.mean_return
        return {
            "id": self.watch.env_id,
            "episodes": self.watch.episodes,
            "found": self.found,
            "success": judged and judged.success,
            "best_success": judged and judged.best_success,
            "mean_return": mean_return if math.isfinite(mean_return or 0) else None,
            "exact": judged and judged.exact,
            "findings": list(map(str, self.findings)),
            "update": self.update.figures(),
            "problem": self.problem or self.watch.failure,
            "folder": self.folder and str(self.folder),
        }

    def lines(self, wanted: Any) -> list[str]:
        """Returns its part of the report in words."""
        lines = [_("Found: {found}", found=self.found)] if self.found else []
        if self.watch.failure:
            lines.append(
                _(
                    "We had to stop looking at this env, and the script went on. The cause was "
                    "{failure}",
                    failure=self.watch.failure,
                )
            )
        elif self.watch.tracker is None:
            lines.append(
                _(
                    "The script made too many envs for us to judge this one. To have it "
                    "judged, make each env once and reset it."
                )
            )
        elif self.problem:
            lines.append(
                _("What was learnt could not be used in full: {problem}", problem=self.problem)
            )
        elif not self.found:
            lines.append(_nothing_found(wanted))
        if self.evaluation:
            lines.append(_verdict(self.evaluation))
            if falls_just_short(self.evaluation):
                lines.append(
                    _(
                        "Even an optimal table can get less than the best possible, which has no "
                        "discount and lets a policy count the steps left."
                    )
                )
        lines += [*self.update.lines(), *map(str, self.findings)]
        title = _(
            "Env {number}: {env_id}. Episodes: {episodes:,}.",
            number=self.number,
            env_id=self.watch.env_id,
            episodes=self.watch.episodes,
        )
        return [title, *(f"  {line}" for line in lines)]


def _nothing_found(wanted: Any) -> str:
    if isinstance(wanted, str):
        return _(
            "No variable named {wanted} held anything when we looked. Check the name, "
            "or leave it out so that we search.",
            wanted=wanted,
        )
    return (
        _(
            "No Q-table, values, policy or network was found. If the script has one, "
            "name it with --q NAME, or with q= in enrich."
        )
        if wanted is None
        else _(
            "The q that you passed never gave a table. Check it, or leave it out so that we search."
        )
    )


def _verdict(judged: Evaluation) -> str:
    told = []
    if judged.success is not None:
        key = (
            N_("Its policy has a success of {success:.1%}.")
            if judged.best_success is None
            else N_(
                "Its policy has a success of {success:.1%}, and the best possible is {best:.1%}."
            )
        )
        told.append(_(key, success=judged.success, best=judged.best_success))
    if not judged.is_lake and math.isfinite(judged.mean_return):
        key = (
            N_("Its mean return is {mean:.4g}.")
            if judged.best_return is None
            else N_("Its mean return is {mean:.4g}, and the best possible is {best:.4g}.")
        )
        told.append(_(key, mean=judged.mean_return, best=judged.best_return))
    if judged.doubt:
        told.append(
            _("This is sampled and not exact, because {reason}.", reason=judged.doubt.text())
        )
    return " ".join(told)


class Report:
    """Judges each env of a observer as it stands, and writes the files."""

    def __init__(self, observer: Observer) -> None:
        self._observer, self._options = observer, observer.options
        self._stills: list[Path] = []
        with warnings.catch_warnings(), np.errstate(all="ignore"):
            warnings.simplefilter("ignore")  # the script may have turned them into errors
            self.entries = self._judge_all()
            self._write_json()  # first, so that a second Ctrl-C only costs the pictures
            for entry in self.entries:
                if entry.number <= MOST_FOLDERS or entry is self.entries[-1]:
                    self._draw(entry)
            self._write_json()

    def _judge_all(self) -> list[ReportEntry]:
        observer, entries = self._observer, []
        number = observer.stepped
        for watch in observer.watches:
            watch.flush()
            entry = ReportEntry(watch, watch.number or number + 1, watch.found)
            if watch.tracker:
                try:
                    self._judge(entry, watch.tracker)
                except Exception as error:
                    entry.problem = str(error)
            is_named = entry.problem and not observer.stepped
            if watch.steps or entry.found or is_named:
                entries.append(entry)
                number += not watch.number
        return entries

    def _judge(self, entry: ReportEntry, tracker: TableTracker) -> None:
        watch, observer = entry.watch, self._observer
        spec = tracker.base.spec
        watch.env_id = spec.id if spec else watch.env_id
        if not watch.steps and observer.stepped and not tracker.finder_name():
            return  # a spare env: whatever is in sight now was learnt on another
        entry.q = tracker.learnt(is_latest=watch is observer.latest)
        entry.found, best = tracker.finder_name(), tracker.finder.best
        if not watch.steps and best and self._options.q is None and self._is_spare(tracker):
            entry.found = entry.q = None
        if entry.q is None or best is None:
            entry.problem = tracker.finder.problem
            return
        if watch.steps and best.is_table:
            entry.update = read_update(tracker.evidence, best.has_changed)
        fit = entry.update.fit
        entry.discount = fit.discount if fit else tracker.finder.discount
        if not has_model(tracker.env):
            entry.problem = _(
                "the env does not list its transitions in P; give it a P[state][action] to "
                "have it judged"
            )
            return
        env_info = EnvInfo(tracker.env)
        estimate = estimate_of(entry.q, env_info, entry.discount)
        context = DiagnosisContext(env_info, estimate, entry.discount)
        entry.evaluation = context.evaluation
        is_read = fit is not None or entry.update.fault is not None
        # V may be that of any policy, as in prediction, and then need not be the optimal one.
        dropped = _GUESSES if is_read else set() if best.is_table else {"bellman"}
        if entry.update.fault not in (None, "future_dropped_at_timeout"):
            # More training is no remedy then.
            context.has_faulty_update, dropped = True, dropped | {"unfinished", "no_reward"}
        entry.findings = [each for each in findings_of(context) if each.kind not in dropped]

    def _is_spare(self, tracker: TableTracker) -> bool:
        """Whether what an env that was never stepped has in sight is blank, or another env's."""
        best = tracker.finder.best
        others = (each.tracker for each in self._observer.watches if each.steps and each.tracker)
        taken = (other.finder.best for other in others)
        return (
            best is None
            or best.is_blank
            or any(each and each.seen.thing is best.seen.thing for each in taken)
        )

    def _draw(self, entry: ReportEntry) -> None:
        tracker, folder = entry.watch.tracker, self._observer.folder
        if tracker is None or self._options.pictures is None:
            return
        look = {
            "view": self._options.view,
            "discount": entry.discount,
            "hints": tracker.film.hints(entry.found),
        }
        try:
            with self._observer.writing():
                tracker.camera.film_the_start()
                tracker.film.write_episodes(entry.number)
                if entry.q is None:
                    return
                names = ("final.png", "final.gif", "learning.gif")
                still, walk, lapse = (folder.picture(entry.number, name) for name in names)
                assert still and walk and lapse
                entry.folder = still.parent
                write_still(still, tracker.env, entry.q, **look)
                self._stills.append(still)
                tracker.film.write_time_lapse(lapse, entry.q, entry.found)
                if entry.evaluation:
                    write_walk(walk, tracker.env, entry.q, **look)
        except Exception as error:
            entry.problem = entry.problem or str(error)

    def _write_json(self) -> None:
        text = json.dumps({"envs": [entry.figures() for entry in self.entries]}, indent=1)
        with self._observer.writing():
            if path := self._observer.folder.report():
                with writing(path, is_update=True) as file:
                    file.write(f"{text}\n".encode())

    def text(self) -> str:
        """Returns the report in words."""
        observer, wanted = self._observer, self._options.q
        parts = ["\n".join(entry.lines(wanted)) for entry in self.entries]
        if len(parts) > _MOST_TOLD:
            parts[_MOST_TOLD - 2 : -1] = [
                ngettext(
                    "{n} more env is in report.json.",
                    "{n} more envs are in report.json.",
                    len(parts) - _MOST_TOLD + 1,
                )
            ]
        if not observer.made:
            parts.append(
                _(
                    "No lake was made, so there is nothing to show. We observe FrozenLake, "
                    "Taxi and CliffWalking from Gymnasium, in the main process. Make one with "
                    "gymnasium.make(...), and after the call of enrich if you use that."
                )
            )
        elif not parts:
            parts.append(
                _("An env was made, but it was never stepped.") + f" {_nothing_found(wanted)}"
            )
        if observer.write_error:
            parts.append(_("Some files are missing: {reason}", reason=observer.write_error))
        elif observer.folder.out:
            parts.append(_("The files are in {folder}", folder=observer.folder.out))
        return "\n\n".join([_("frozenq report"), *parts])

    def html(self) -> str:
        """Returns the same words, and the final pictures."""
        words = _("What was learnt")
        return text_html(self.text()) + "".join(file_html(path, words) for path in self._stills)
