"""The wrapper that logs one row per episode."""

import logging
import math
from collections import Counter, deque
from collections.abc import Sequence
from statistics import fmean
from typing import Any, SupportsFloat

import gymnasium as gym

from gym_frozenq.formats.files import PathLike, as_path
from gym_frozenq.formats.monitor import COLUMNS, MonitorWriter
from gym_frozenq.lake.outcomes import GOAL, TERMINATED
from gym_frozenq.mdp.borrowing import is_borrowed
from gym_frozenq.mdp.from_env import Outcomes
from gym_frozenq.mdp.stack import LAKE, Env, family_of

_RECENT = 100
_log = logging.getLogger("gym_frozenq")


class LogRewards(gym.Wrapper[Any, Any, Any, Any], gym.utils.RecordConstructorArgs):
    """Writes each episode's return, length, time and outcome to a monitor file as it ends.

    An episode ends at its first `terminated` or `truncated`. Steps after that, and an episode
    that `reset` abandons, get no row.

    Args:
        env: Any env.
        path: The file. If it exists, this log goes beside it as `2.monitor.csv` and so on.
        info_keywords: Keys of the last step's `info` to add as columns. A missing one is empty.

    Attributes:
        path: The file that is really written.
        outcome_counts: How many episodes ended in each way.
        recent: The (return, length, outcome) of the last 100 episodes.
    """

    def __init__(self, env: Env, path: PathLike, *, info_keywords: Sequence[str] = ()) -> None:
        keywords = (info_keywords,) if isinstance(info_keywords, str) else tuple(info_keywords)
        gym.utils.RecordConstructorArgs.__init__(self, path=str(path), info_keywords=keywords)
        gym.Wrapper.__init__(self, env)
        self._outcomes, is_lake = Outcomes(env), family_of(env) == LAKE
        self._keywords = [
            key for key in dict.fromkeys(keywords) if not (is_lake and key == "outcome")
        ]
        if clash := set(self._keywords) & set(COLUMNS):
            raise ValueError(f"info_keywords cannot hold {clash.pop()!r}: the log has that column")
        spec = env.unwrapped.spec
        self._writer = MonitorWriter(path, spec.id if spec else None, self._keywords)
        self.path = self._writer.path
        if self.path.name != as_path(path).name and not as_path(path).is_dir():
            _log.warning("%s exists, so this log goes to %s", path, self.path.name)
        self.outcome_counts: Counter[str] = Counter()
        self.recent: deque[tuple[float, int, str]] = deque(maxlen=_RECENT)
        self._return, self._length, self._is_over = 0.0, 0, False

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
        result = self.env.reset(seed=seed, options=options)
        self._return, self._length, self._is_over = 0.0, 0, False
        return result

    def step(self, action: Any) -> tuple[Any, SupportsFloat, bool, bool, dict[str, Any]]:
        """Steps, and writes a row if the episode ends."""
        result = seen, reward, terminated, truncated, info = self.env.step(action)
        self._return += float(reward)
        self._length += 1
        if (terminated or truncated) and not self._is_over and not is_borrowed():
            self._is_over = True
            episode = (self._return, self._length, self._outcomes.name(seen, terminated, info))
            self.outcome_counts[episode[2]] += 1
            self.recent.append(episode)
            self._writer.write([episode], [info.get(key) for key in self._keywords])
        return result

    def close(self) -> None:
        """Closes the file and the env."""
        self._writer.close()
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
