"""The wrapper that logs one row per episode."""

import logging
import math
import os
import weakref
from collections import Counter, deque
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import Any, SupportsFloat

import gymnasium as gym
import numpy as np

from gym_frozenq.adapters.env_info import OutcomeNamer
from gym_frozenq.adapters.gym_internals import LAKE, Env, autoreset_in, family_of
from gym_frozenq.analysis.history import History
from gym_frozenq.formats.files import PathLike
from gym_frozenq.formats.monitor import LOG_COLUMNS, MonitorWriter
from gym_frozenq.lake.outcomes import ABANDONED, GOAL, OUTCOMES, TERMINATED
from gym_frozenq.locales import message

_RECENT = 100
_log = logging.getLogger("gym_frozenq")


class _Ledger:
    """The running episode and the rows so far. It outlives its wrapper, to write a last row."""

    def __init__(self, writer: MonitorWriter, keywords: list[str]) -> None:
        self.writer, self.keywords, self._process = writer, keywords, os.getpid()
        self.counts: Counter[str] = Counter()
        self.recent: deque[tuple[float, int, str]] = deque(maxlen=_RECENT)
        self.total, self.length, self.is_over = 0.0, 0, False

    def end(self, outcome: str, info: dict[str, Any]) -> None:
        if self.length and not self.is_over:
            self.is_over, episode = True, (self.total, self.length, outcome)
            self.counts[outcome] += 1
            self.recent.append(episode)
            self.writer.write([episode], [info.get(key) for key in self.keywords])

    def start(self) -> None:
        self.end(ABANDONED, {})
        self.total, self.length, self.is_over = 0.0, 0, False

    def close_at_exit(self) -> None:
        if self._process == os.getpid():  # a forked process leaves this episode to its parent
            self.end(ABANDONED, {})
        self.writer.close()


class LogRewards(gym.Wrapper[Any, Any, Any, Any], gym.utils.RecordConstructorArgs):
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
        gym.Wrapper.__init__(self, env)
        self._outcomes, self._autoreset = OutcomeNamer(env), autoreset_in(env)
        is_lake = family_of(env) == LAKE
        columns = [key for key in dict.fromkeys(keywords) if not (is_lake and key == "outcome")]
        if clash := set(columns) & set(LOG_COLUMNS):
            raise ValueError(message("recording.clash", repr(clash.pop())))
        spec = env.unwrapped.spec
        writer = MonitorWriter(path, spec.id if spec else None, columns)
        if writer.moved_aside:
            _log.warning("%s", message("recording.earlier", path, writer.moved_aside.name))
        self._ledger, self._is_guarded = _Ledger(writer, columns), False

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_is_guarded": False}

    @property
    def path(self) -> Path:
        """Where this log is now. It moves when a newer log takes its name."""
        return self._ledger.writer.path

    @property
    def outcome_counts(self) -> Counter[str]:
        """How many episodes ended in each way."""
        return self._ledger.counts

    @property
    def recent(self) -> deque[tuple[float, int, str]]:
        """The (return, length, outcome) of the last 100 episodes."""
        return self._ledger.recent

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
        self._ledger.start()
        if not self._is_guarded:
            self._is_guarded, self._ledger._process = True, os.getpid()
            weakref.finalize(self, self._ledger.close_at_exit)
        return self.env.reset(seed=seed, options=options)

    def step(self, action: Any) -> tuple[Any, SupportsFloat, bool, bool, dict[str, Any]]:
        """Steps, and writes a row if the episode ends."""
        ledger = self._ledger
        if self._autoreset and self._autoreset.autoreset:  # this step is really a reset
            ledger.start()
            return self.env.step(action)
        result = seen, reward, terminated, truncated, info = self.env.step(action)
        ledger.total += float(reward)
        ledger.length += 1
        if terminated or truncated:
            ledger.end(self._outcomes.name(seen, terminated, info), info)
        return result

    def can_skip_episodes(self) -> bool:
        """Whether compiled training may run episodes without this wrapper, and report them."""
        return not self._ledger.keywords

    def episodes_to_skip(self, at_most: int) -> int:
        """Returns how many of the coming episodes it does not need to see."""
        return at_most

    def skip_episodes(self, batch: History, visits: Any) -> None:
        """Logs episodes that were run without it."""
        ledger = self._ledger
        ledger.start()
        ledger.writer.write_many(batch.returns, batch.lengths, batch.endings)
        for code, count in enumerate(np.bincount(batch.endings).tolist()):
            ledger.counts += Counter({str(OUTCOMES[code]): count})
        last = (batch.returns, batch.lengths, OUTCOMES.take(batch.endings[-_RECENT:]))
        ledger.recent.extend(zip(*(each[-_RECENT:].tolist() for each in last), strict=True))

    def close(self) -> None:
        """Writes an episode that was left unfinished, and closes the file and the env."""
        try:
            self._ledger.end(ABANDONED, {})
            self._ledger.writer.close()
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
