"""The answer at the end of an observed run: in words, as JSON, and as pictures."""

import json
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from gym_frozenq.formats.outputs import writing
from gym_frozenq.inspector.film import Film, Shot, hints_for
from gym_frozenq.inspector.folder import MOST_FOLDERS
from gym_frozenq.inspector.observer import Observer
from gym_frozenq.inspector.report_entry import ReportEntry, nothing_found
from gym_frozenq.locales import _, ngettext
from gym_frozenq.media.picture_files import write_still, write_walk
from gym_frozenq.rendering.notebook import media_html, text_html
from gym_frozenq.rendering.screens import png_bytes
from gym_frozenq.wrappers.overlay import QValueOverlay

_MOST_TOLD = 6


@contextmanager
def _quietly() -> Iterator[None]:
    """The script may have turned warnings into errors."""
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore")
        yield


class Report:
    """Judges each learner as it stands, and writes the files."""

    @_quietly()
    def __init__(self, observer: Observer) -> None:
        self._observer, self._options, self._folder = observer, observer.options, observer.folder
        observer.wind_up()
        learners = observer.learners.all
        for learner in learners:
            learner.flush()
        self.entries: list[ReportEntry] = []
        for each in learners:
            trainer = observer.learners.trainer_of(each)
            earlier = observer.learners.predecessor_of(each)
            before = self.entries[earlier.number - 1] if earlier else None
            self.entries.append(ReportEntry(each, trainer, before, self._options))
        if any(each.cell is not None for each in learners):
            # The cell that is still running has no number yet.
            running = {x: np.inf for x in self.entries if x.found and not x.learner.is_plan}
            self.entries.sort(key=lambda x: -(x.learner.cell or running.get(x, 0)))
        self._write_json()  # first, so that a second Ctrl-C only costs the pictures
        for entry in self.entries if self._folder.has_pictures else ():
            if entry.number <= MOST_FOLDERS or entry.number == len(learners):
                try:
                    with self._folder.writing():
                        self._draw(entry)
                except Exception as error:
                    entry.problem = entry.problem or str(error)
        self._write_json()

    def _look(self, entry: ReportEntry) -> dict[str, Any]:
        discount = entry.judgement.discount
        return {"view": self._options.view, "discount": discount, "hints": hints_for(entry.found)}

    def _draw(self, entry: ReportEntry) -> None:
        learner, look = entry.learner, self._look(entry)
        learner.write_episodes()
        if not _has_picture(entry):
            return
        names = ("final.png", "final.gif", "learning.gif")
        still, walk, lapse = (self._folder.picture(entry.number, name) for name in names)
        assert still and walk and lapse and learner.loop
        write_still(still, entry.env, _shown(entry), **look)
        entry.picture, visits = still, learner.loop.visits
        stills = [*learner.stills, (entry.episodes, entry.q)]
        shots = (Shot(q, entry.found, look["discount"], visits, number) for number, q in stills)
        Film(entry.env, self._options).write(lapse, shots)
        if entry.judgement.estimate:
            write_walk(walk, entry.env, entry.judgement.estimate, **look)

    def _write_json(self) -> None:
        figures = {"envs": [x.figures() for x in self.entries], "unobserved": self._unobserved()}
        with self._folder.writing():
            if path := self._folder.report():
                with writing(path, is_update=True) as file:
                    file.write(f"{json.dumps(figures, indent=1)}\n".encode())

    def _unobserved(self) -> list[str]:
        reasons = self._observer.unobserved.items()
        return [_(message, env=name, cause=cause) for name, (message, cause) in reasons]

    def _told(self) -> list[ReportEntry]:
        entries = self.entries
        return entries if len(entries) <= _MOST_TOLD else [*entries[: _MOST_TOLD - 2], entries[-1]]

    def _paragraphs(self) -> list[str]:
        parts = [_words_of(entry) for entry in self._told()]
        if more := len(self.entries) - len(parts):
            left_out = (
                ngettext(
                    "{n} more learner is in report.json.",
                    "{n} more learners are in report.json.",
                    more,
                )
                if self._folder.out
                else ngettext(
                    "{n} more learner is left out.", "{n} more learners are left out.", more
                )
            )
            parts.insert(-1, left_out)
        parts += self._unobserved()
        if not parts and self._observer.made:
            parts.append(
                _("An env was made, but it was never stepped.")
                + f" {nothing_found(self._options.q)}"
            )
        elif not parts:
            parts.append(
                _(
                    "No env was made, so there is nothing to show. We observe Gymnasium envs "
                    "with Discrete actions, in the main process. If the script starts another "
                    "script, run that one."
                )
            )
        if self._folder.error:
            parts.append(_("Some files are missing: {reason}", reason=self._folder.error))
        elif self._folder.out:
            parts.append(_("The files are in {folder}", folder=self._folder.out))
        return [_("frozenq report"), *parts]

    @_quietly()
    def text(self) -> str:
        """Returns the report in words."""
        return "\n\n".join(self._paragraphs())

    @_quietly()
    def html(self) -> str:
        """Returns the same words, with each learner's final picture after its own."""
        pictures = {_words_of(x): self._picture_html(x) for x in self._told() if _has_picture(x)}
        return "".join(text_html(each) + pictures.get(each, "") for each in self._paragraphs())

    def _picture_html(self, entry: ReportEntry) -> str:
        still = QValueOverlay(entry.env, _shown(entry), **self._look(entry)).draw_still()
        return media_html(png_bytes(still), "image/png", _("What was learnt"))


def _words_of(entry: ReportEntry) -> str:
    return "\n".join(entry.lines())


def _shown(entry: ReportEntry) -> Any:
    """Returns the table, with the policy that the script makes of it where that is known."""
    return entry.judgement.estimate or entry.q


def _has_picture(entry: ReportEntry) -> bool:
    task = entry.learner.task
    return entry.q is not None and not entry.problem and (task.has_board or task.has_chart)
