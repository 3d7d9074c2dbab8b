"""The wrapper that logs one row per episode."""

import logging
import math
import os
import weakref
from collections import Counter, deque
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any, SupportsFloat

import gymnasium as gym
import numpy as np
from numpy.typing import NDArray

from gym_frozenq.adapters.env_info import OutcomeNamer
from gym_frozenq.adapters.gym_internals import LAKE, Env, family_of
from gym_frozenq.analysis.history import History
from gym_frozenq.formats.files import PathLike
from gym_frozenq.formats.monitor import LOG_COLUMNS, MonitorWriter
from gym_frozenq.lake.outcomes import GOAL, OUTCOMES, TERMINATED
from gym_frozenq.locales import _
from gym_frozenq.wrappers.episodes import EpisodeCounter, EpisodeRow, EpisodeWrapper

_RECENT = 100
_log = logging.getLogger("gym_frozenq")


class _EpisodeLog(EpisodeCounter):
    """Writes and keeps the episodes. It outlives its wrapper, to write a last row at exit."""

    def __init__(self, writer: MonitorWriter, keywords: list[str]) -> None:
        super().__init__()
        self.writer, self.keywords = writer, keywords
        self.counts: Counter[str] = Counter()
        self.recent: deque[EpisodeRow] = deque(maxlen=_RECENT)

    def record(self, row: EpisodeRow, info: Mapping[str, Any]) -> None:
        self.counts[row[2]] += 1
        self.recent.append(row)
        self.writer.write([row], [info.get(key) for key in self.keywords])

    def close_at_exit(self, process: int) -> None:
        if process == os.getpid():  # a forked process leaves this episode to its parent
            self.abandon()
        self.writer.close()


class LogRewards(EpisodeWrapper, gym.utils.RecordConstructorArgs):
    """Writes each episode's return, length, time and outcome to a monitor file as it ends.

    An episode ends at its first `terminated` or `truncated`, and steps after that get no row. One
    that your loop cuts short is "abandoned", at the next `reset`, at `close` or at exit.

    Args:
        env: Any env.
        path: The file. An earlier one moves to `1.monitor.csv`, `2.monitor.csv` and so on.
        info_keywords: Keys of the last step's `info` to add as columns. A missing one is empty.
    """

    def __init__(self, env: Env, path: PathLike, *, info_keywords: Sequence[str] = ()) -> None:
        keywords = (info_keywords,) if isinstance(info_keywords, str) else tuple(info_keywords)
        gym.utils.RecordConstructorArgs.__init__(self, path=str(path), info_keywords=keywords)
        EpisodeWrapper.__init__(self, env)
        self._outcomes = OutcomeNamer(env)
        is_lake = family_of(env) == LAKE
        columns = [key for key in dict.fromkeys(keywords) if not (is_lake and key == "outcome")]
        if clash := set(columns) & set(LOG_COLUMNS):
            name = repr(clash.pop())
            raise ValueError(
                _("info_keywords cannot hold {name}: the log has that column", name=name)
            )
        spec = env.unwrapped.spec
        writer = MonitorWriter(path, spec.id if spec else None, columns)
        if writer.moved_aside:
            earlier = writer.moved_aside.name
            _log.warning(_("The earlier {path} is now {earlier}", path=path, earlier=earlier))
        self._episode_log, self._closes_at_exit = _EpisodeLog(writer, columns), False

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_closes_at_exit": False}

    @property
    def path(self) -> Path:
        """Where this log is now. It moves when a newer log takes its name."""
        return self._episode_log.writer.path

    @property
    def outcome_counts(self) -> Counter[str]:
        """How many episodes ended in each way."""
        return self._episode_log.counts

    @property
    def recent(self) -> deque[EpisodeRow]:
        """The (return, length, outcome) of the last 100 episodes."""
        return self._episode_log.recent

    @property
    def episodes(self) -> int:
        """How many episodes have ended."""
        return self.outcome_counts.total()

    @property
    def mean_return(self) -> float:
        """The mean return of the last 100 episodes; NaN before the first."""
        return _mean([total for total, _, _ in self.recent])

    @property
    def mean_length(self) -> float:
        """The mean length of the last 100 episodes."""
        return _mean([length for _, length, _ in self.recent])

    @property
    def success_rate(self) -> float | None:
        """The share of the last 100 episodes that were a success, if the env tells."""
        counts = self.outcome_counts
        if counts[TERMINATED] or (self._outcomes.layout.goals is None and not counts[GOAL]):
            return None
        return _mean([outcome == GOAL for _, _, outcome in self.recent])

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """Starts counting afresh."""
        self._episode_log.start()
        if not self._closes_at_exit:
            self._closes_at_exit = True
            weakref.finalize(self, self._episode_log.close_at_exit, os.getpid())
        return self.env.reset(seed=seed, options=options)

    def step(self, action: Any) -> tuple[Any, SupportsFloat, bool, bool, dict[str, Any]]:
        """Steps, and writes a row if the episode ends."""
        log = self._episode_log
        if self._step_will_reset and self._step_will_reset():  # this step is really a reset
            log.start()
            return self.env.step(action)
        result = observation, reward, terminated, truncated, info = self.env.step(action)
        log.total += float(reward)
        log.length += 1
        if terminated or truncated:
            log.end(self._outcomes.name(observation, terminated, info), info)
        return result

    def can_skip_episodes(self) -> bool:
        """Whether compiled training may run episodes without this wrapper, and report them."""
        return not self._episode_log.keywords

    def skip_episodes(self, batch: History, visits: NDArray[np.int64]) -> None:
        """Logs episodes that were run without it."""
        log = self._episode_log
        log.start()
        log.writer.write_many(batch.returns, batch.lengths, batch.endings)
        for code, count in enumerate(np.bincount(batch.endings).tolist()):
            log.counts += Counter({str(OUTCOMES[code]): count})
        last = (batch.returns, batch.lengths, OUTCOMES.take(batch.endings[-_RECENT:]))
        log.recent.extend(zip(*(each[-_RECENT:].tolist() for each in last), strict=True))

    def close(self) -> None:
        """Writes an episode that was left unfinished, and closes the file and the env."""
        try:
            self._episode_log.abandon()
            self._episode_log.writer.close()
        finally:
            super().close()

    # As a notebook cell's value, show what the wrappers inside would show.
    def _repr_html_(self) -> Any:
        return self._inner_repr("_repr_html_")

    def _repr_png_(self) -> Any:
        return self._inner_repr("_repr_png_")

    def _inner_repr(self, name: str) -> Any:
        return self.env.get_wrapper_attr(name)() if self.env.has_wrapper_attr(name) else None


def _mean(values: Sequence[float]) -> float:
    return fmean(values) if values else math.nan
