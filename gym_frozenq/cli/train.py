"""`frozenq train`: trains so that nothing is lost however it is stopped, and draws the result."""

import logging
import signal
import tempfile
import time
from argparse import Namespace
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np

from gym_frozenq import checks
from gym_frozenq.adapters.env_info import EnvInfo, has_model
from gym_frozenq.analysis.diagnosis import diagnose
from gym_frozenq.analysis.evaluation import evaluate, evaluate_estimate, uniform_policy
from gym_frozenq.analysis.evaluation_result import Evaluation
from gym_frozenq.analysis.history import History
from gym_frozenq.cli import charts, stopping
from gym_frozenq.cli.common import (
    SETTINGS,
    env_and_agent_of,
    given_flags,
    picture_options,
    print_json,
    print_paragraphs,
)
from gym_frozenq.cli.parser import LAKE_FLAGS, flag_of
from gym_frozenq.cli.run_folder import AGENT, FILES, LOG, TrainingFolder, new_run, resumed_run
from gym_frozenq.cli.stopping import StoppingRule
from gym_frozenq.formats.files import FileInUse, reason_of
from gym_frozenq.formats.monitor import MonitorWriter
from gym_frozenq.formats.outputs import reserve_number
from gym_frozenq.locales import N_, _, ngettext
from gym_frozenq.media import picture_files
from gym_frozenq.rendering.frame_sequence import FrameSequence
from gym_frozenq.training.loop import Trainer, with_progress
from gym_frozenq.training.signals import deferring_signals
from gym_frozenq.wrappers.overlay import QValueOverlay

_TIME_LAPSE_FRAMES, _TIME_LAPSE_FPS = 48, 6
_SAVE_SECONDS = 2.0
_log = logging.getLogger("gym_frozenq")
_WHY_IT_STOPPED = {
    "near": N_("It stopped because the value of its policy is within 5% of the optimum."),
    "flat": N_("It stopped because the value of its policy is no longer rising."),
    "cap": N_("It stopped at the cap of {most} times the usual budget. To go on, add --resume."),
}


def train_command(options: Namespace) -> int:
    """Runs `frozenq train`."""
    look = picture_options(options)
    asked = None if options.episodes is None else checks.integer("--episodes", options.episodes, 1)
    flags = given_flags(options, ("env", "map", "agent", "seed", *SETTINGS, *LAKE_FLAGS))
    if options.resume:
        opening = resumed_run(options.out, flags, flag_of)
    else:
        opening = new_run(options.out, *env_and_agent_of(options, options.seed or 0), flags)
    with opening as run:
        _extend_plan(run, asked)
        stopped = _Training(run, look).train(progress=not options.json)
        evaluation = evaluate(run.env, run.agent)
        _write_pictures(run, evaluation, look)
    env_info = EnvInfo(run.env)
    findings = diagnose(run.env, run.agent) if has_model(run.env) else []
    random = evaluate_estimate(env_info, uniform_policy(env_info), evaluation.discount)
    episodes = run.agent.episodes
    if options.json:
        about = {"episodes": episodes, "stopped": stopped, "findings": list(map(str, findings))}
        baseline = {"random_success": random.success, "random_return": random.mean_return}
        print_json({**evaluation.figures(), **baseline, **about, "out": str(run.folder)})
        return 0
    trained = ngettext("Trained for {n:,} episode.", "Trained for {n:,} episodes.", episodes)
    if evaluation.exact:
        trained += " " + _("These figures are exact, not sampled.")
    if stopped and stopped != "unknown":
        trained += "\n" + _(_WHY_IT_STOPPED[stopped], most=stopping.MOST_BUDGETS)
    advice = ""
    is_unfinished = stopped in ("flat", "cap") or "unfinished" in [x.kind for x in findings]
    if is_unfinished and run.agent.name != "model-based":
        advice = _(
            "The policy's value (its discounted return) is {value:.3g}, where "
            "{best_value:.3g} is possible. Try --agent model-based, which plans on the "
            "outcomes that it counts and learns most lakes sooner.",
            value=evaluation.value,
            best_value=evaluation.best_value,
        )
    files = _("In {folder}: {names}", folder=run.folder, names=", ".join(FILES))
    print_paragraphs(trained, evaluation.text(random=random), *findings, advice, files)
    return 0


class Interrupted(KeyboardInterrupt):
    """A signal stopped the run, and the agent so far is saved."""

    def __init__(self, message: str, signal_number: int) -> None:
        super().__init__(message)
        self.exit_code = 128 + signal_number


def _write_pictures(run: TrainingFolder, evaluation: Evaluation, look: dict[str, Any]) -> None:
    env, agent = run.env, run.agent
    picture_files.write_still(run.picture("policy.png"), env, agent, **look)
    picture_files.write_walk(run.picture("policy.gif"), env, agent, **look)
    charts.write_curves(run.picture("curves.png"), env, agent, run.folder / LOG, evaluation)


def _extend_plan(run: TrainingFolder, episodes: int | None) -> None:
    """Plans `episodes` more. With None, a run that has finished its plan gets the stopping rule."""
    plan, done = run.plan, run.agent.episodes
    if episodes:
        plan |= {"episodes": done + episodes, "progress": None}
    elif plan["episodes"] <= done and not plan.get("progress"):
        rule = StoppingRule(run.env)
        plan |= {"episodes": done + rule.episodes, "progress": rule.progress}


class _Training:
    """Trains by the plan, and keeps the agent and the log saved as it goes."""

    def __init__(self, run: TrainingFolder, look: dict[str, Any]) -> None:
        # No wrapper is stepped, and the log gets whole batches, so training can be compiled.
        self.run, self.overlay = run, QValueOverlay(run.env, run.agent, **look)
        self.stopped: str | None = None
        self._has_warned = False

    def train(self, progress: bool) -> str | None:
        """Returns the stopping rule's reason, if that rule was used.

        Raises:
            Interrupted: After Ctrl-C, SIGTERM or SIGHUP, once the agent is saved.
        """
        run, agent, spec = self.run, self.run.agent, self.run.env.unwrapped.spec
        deferring = deferring_signals(_signals_that_stop(), second_ctrl_c_stops=True)
        with deferring as signals, ExitStack() as files:
            run.write_plan()
            is_resumed = (run.folder / AGENT).exists()
            rows = agent.episodes if is_resumed else None
            self.log = MonitorWriter(run.folder / LOG, spec.id if spec else None, resume_after=rows)
            files.callback(self.log.close)
            self._warn_of_log_mismatch(is_resumed)
            self._save_if_free()
            time_lapse = FrameSequence()
            batches, total = self._batches(time_lapse), run.plan["episodes"] - agent.episodes
            # Only here, between batches, do the agent and the log agree.
            for batch in with_progress(batches, total) if progress else batches:
                self._write_rows(batch)
                if signals:
                    break
                if time.monotonic() >= self._save_due:
                    self._save_if_free()
            self._save()
            picture_files.write_sequences(
                run.picture("learning.gif"), [time_lapse], _TIME_LAPSE_FPS
            )
        if signals:
            raise Interrupted(
                ngettext(
                    "Stopped after {n:,} episode, and saved. To go on: frozenq train --resume "
                    '--out "{folder}"',
                    "Stopped after {n:,} episodes, and saved. To go on: frozenq train --resume "
                    '--out "{folder}"',
                    agent.episodes,
                    folder=run.folder,
                ),
                signals[0],
            )
        return self.stopped

    def _warn_of_log_mismatch(self, is_resumed: bool) -> None:
        if is_resumed and self.log.moved_aside:
            _log.warning(
                _(
                    "Rows that the saved agent had not learnt from are now in {path}",
                    path=self.log.moved_aside,
                )
            )
        if is_resumed and (lacking := self.run.agent.episodes - self.log.kept_rows):
            _log.warning(
                _(
                    "The log lacks the rows of {lacking} episodes that the agent has learnt from",
                    lacking=lacking,
                )
            )

    def _batches(self, time_lapse: FrameSequence) -> Iterator[History]:
        agent, plan = self.run.agent, self.run.plan
        trainer, frames = Trainer(self.run.env, agent), np.linspace(0, 1, _TIME_LAPSE_FRAMES) ** 2.5
        time_lapse.add(self.overlay.still_scene(episode=agent.episodes))
        while True:
            first, count = agent.episodes, max(plan["episodes"] - agent.episodes, 0)
            stops = {round(each) for each in count * frames}
            seed = None if first else plan["flags"].get("seed", 0)
            for batch in trainer.batches(count, seed, stops):
                yield batch
                if agent.episodes - first in stops:
                    time_lapse.add(self.overlay.still_scene(episode=agent.episodes))
            if not plan.get("progress"):
                return
            rule = StoppingRule(self.run.env, plan["progress"])
            self.stopped = rule.reason_to_stop(agent)
            if self.stopped:
                plan["progress"] = None
                return
            plan |= {"episodes": agent.episodes + rule.episodes, "progress": rule.progress}
            frames = np.ones(1)

    def _write_rows(self, batch: History) -> None:
        try:
            self.log.write_many(batch.returns, batch.lengths, batch.endings)
        except OSError:
            self._save()
            raise

    def _save_if_free(self) -> None:
        """Saves on the way. If another program holds a file, a later save makes up for it."""
        self._save_due = time.monotonic() + _SAVE_SECONDS
        try:
            self._write_files()
        except FileInUse as error:
            if not self._has_warned:
                _log.warning(
                    _(
                        "{path} cannot be saved for now. If another program has it open, close it "
                        "there. Training goes on.",
                        path=error.path,
                    )
                )
            self._has_warned = True
            error.discard_draft()

    def _save(self) -> None:
        try:
            self._write_files()
        except FileInUse as error:
            error.discard_draft()
            spare = reserve_number(self.run.folder / AGENT)
            self.run.agent.save(spare, is_update=True)
            told = _(
                "cannot change {path}, so the agent is saved as {spare}. If another "
                "program has the file open, close it there. To finish: frozenq train "
                '--resume --out "{out}"',
                path=error.path,
                spare=spare,
                out=self.run.folder,
            )
            raise OSError(error.errno, told) from error

    def _write_files(self) -> None:
        try:
            self.log.sync()
            self.run.agent.save(self.run.folder / AGENT, is_update=True)
            self.run.write_plan()
        except FileInUse:
            raise
        except OSError as error:
            spare = Path(tempfile.mkdtemp(prefix="frozenq-")) / AGENT
            self.run.agent.save(spare)
            raise OSError(
                error.errno,
                _("{reason}. The agent is saved as {path}", reason=reason_of(error), path=spare),
            ) from error


def _signals_that_stop() -> list[int]:
    """Returns Ctrl-C and the requests to end, but not those that `nohup` has turned off."""
    requests = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    return [signal.SIGINT, *(x for x in requests if signal.getsignal(x) != signal.SIG_IGN)]
