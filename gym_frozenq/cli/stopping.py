"""How long `frozenq train` goes on when it is not told."""

from gym_frozenq.adapters.env_info import EnvInfo
from gym_frozenq.adapters.gym_internals import Env
from gym_frozenq.adapters.observation_spaces import table_axes
from gym_frozenq.adapters.tables import estimate_of
from gym_frozenq.agents.tabular import TabularAgent
from gym_frozenq.analysis.evaluation import evaluate_estimate

NEAR_OPTIMUM = 0.95
MOST_BUDGETS = 30
_PATIENCE = 8  # budgets with no progress
_PROGRESS = 0.01  # of what is still missing


def default_episodes(env: Env) -> int:
    """Returns a budget in which the default agent learns most lakes of this size."""
    cells = table_axes(env)[0].n_states
    return max(2000, min(80 * cells, 5000 + 20 * cells, 200_000))


def is_near(value: float, best: float) -> bool:
    """Whether a value is within 5% of the optimal one."""
    return best - value <= (1 - NEAR_OPTIMUM) * abs(best) + 1e-300


class StoppingRule:
    """Adds one budget of episodes after another, while the policy is not near the optimum.

    Attributes:
        episodes: The size of each budget.
        progress: The budgets so far, how many of the last brought nothing, and the two smallest
            gaps to the optimum so far: the policy's and the table's.
    """

    def __init__(self, env: Env, progress: list[float] | None = None) -> None:
        self._env_info, self.episodes = EnvInfo(env), default_episodes(env)
        self.progress = progress or [0, 0, float("inf"), float("inf")]

    def reason_to_stop(self, agent: TabularAgent) -> str | None:
        """After each budget, returns "near", "flat", "cap" or "unknown"; or None, to go on."""
        estimate = estimate_of(agent, self._env_info)
        if self._env_info.inexact_reason or estimate.is_baseline:
            return "unknown"
        result = evaluate_estimate(self._env_info, estimate, estimate.discount_or(None))
        best = result.best_value
        if best is None or is_near(result.value, best):
            return "near"
        # While an optimistic table sinks toward the truth its policy may be worth nothing, so a
        # table that gets nearer counts as progress too.
        held = float(self._env_info.model.start @ estimate.table.max(axis=1))
        count, idle, *least = self.progress
        gaps = [best - result.value, abs(held - best)]
        has_risen = any(gap < (1 - _PROGRESS) * old for gap, old in zip(gaps, least, strict=True))
        self.progress = [count + 1, 0 if has_risen else idle + 1, *map(min, gaps, least)]
        if self.progress[0] >= MOST_BUDGETS:
            return "cap"
        return "flat" if self.progress[1] >= _PATIENCE else None
