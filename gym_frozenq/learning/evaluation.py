"""Exact figures for a policy: no episodes are sampled."""

import html
import math
from dataclasses import dataclass
from hashlib import sha1
from typing import Any

import numpy as np

from gym_frozenq.envs.inspection import Env, lake_of
from gym_frozenq.formats.tables import as_table, unwrap
from gym_frozenq.lake import checks
from gym_frozenq.lake.actions import LANGUAGES
from gym_frozenq.lake.dynamics import Floats
from gym_frozenq.lake.model import Lake
from gym_frozenq.lake.routes import UNREACHED
from gym_frozenq.learning.agents import RandomAgent
from gym_frozenq.learning.chains import NEGLIGIBLE, Chain
from gym_frozenq.learning.tables import check_agent_fits

# The ceiling belongs to a policy that counts the steps left. The best table for γ = 0.99 gets
# 94.5% of it on the slippery 8x8 lake.
_NEAR_CEILING = 0.94

_LABELS = {
    "en": ("Success", "Best possible", "Hole", "Timeout", "Mean return", "Mean length"),
    "es": ("Éxito", "Máximo posible", "Agujero", "Sin tiempo", "Retorno medio", "Pasos de media"),
}
_VERDICT = {
    "en": "This policy is as good as this lake allows: {:.0%} is no failure.",
    "es": "Esta política es tan buena como permite este lago: un {:.0%} no es un fracaso.",
}
_PERFECT = {
    "en": "This policy is as good as this lake allows.",
    "es": "Esta política es tan buena como permite este lago.",
}


@dataclass(frozen=True)
class Evaluation:
    """The exact chances and means of one episode, under the env's time limit.

    Attributes:
        success: The chance of reaching the goal.
        hole: The chance of falling in.
        timeout: The chance that the time runs out first.
        mean_return: The expected sum of rewards, undiscounted.
        mean_length: The expected number of steps.
        best_success: The highest success that any way of acting has.
    """

    success: float
    hole: float
    timeout: float
    mean_return: float
    mean_length: float
    best_success: float

    @property
    def near_ceiling(self) -> bool:
        """Whether the policy is as good as the lake allows."""
        return self.success >= _NEAR_CEILING * self.best_success > 0

    def text(self, language: str = "en") -> str:
        """Returns the figures, and a verdict if the policy is as good as it can be."""
        labels = _LABELS[checks.one_of("language", language, LANGUAGES)]
        chances = (self.success, self.best_success, self.hole, self.timeout)
        figures = [f"{chance:.1%}" for chance in chances]
        figures += [f"{self.mean_return:.3f}", f"{self.mean_length:.1f}"]
        lines = [f"{label:<15}{figure:>8}" for label, figure in zip(labels, figures, strict=True)]
        if self.near_ceiling:
            lines.append(
                (_PERFECT if self.success > 0.99 else _VERDICT)[language].format(self.success)
            )
        return "\n".join(lines)

    def __str__(self) -> str:
        return self.text()

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(self.text())}</pre>"


def evaluate(env: Env, q: Any) -> Evaluation:
    """Computes how the greedy policy (first maximum) of `q` fares, or a `RandomAgent`.

    Example:
        >>> import gymnasium as gym, gym_frozenq as fq
        >>> env = gym.make("FrozenLake-v1")
        >>> round(evaluate(env, fq.solve(env).q).success, 6)
        0.740165
    """
    lake, source = lake_of(env), unwrap(q)
    check_agent_fits(env, source)
    return evaluate_chain(Chain(lake, policy_of(lake, source)))


def policy_of(lake: Lake, source: Any) -> Floats:
    """Returns the chance of each action in each state."""
    if isinstance(source, RandomAgent):
        return np.full((lake.desc.size, 4), 0.25)
    return np.asarray(np.eye(4)[as_table(source, (lake.desc.size, 4)).argmax(axis=1)])


def evaluate_chain(chain: Chain) -> Evaluation:
    """Does what `evaluate` does, for a walk that is already worked out."""
    lake = chain.lake
    spent, left = chain.occupancy
    success, hole, mean_return, mean_length = (spent @ chain.gains).tolist()
    if lake.time_limit is None and chain.trapped.any():
        earning = chain.gains[chain.trapped, 2].sum()
        mean_return, mean_length = (
            math.copysign(math.inf, earning) if earning else mean_return,
            math.inf,
        )
    return Evaluation(
        min(success, 1.0),
        min(hole, 1.0),
        float(left.sum()),
        mean_return,
        mean_length,
        best_success(lake, lake.time_limit),
    )


_ceilings: dict[tuple[bytes, int | None], float] = {}  # sweeps ask about one lake again and again


def best_success(lake: Lake, limit: int | None) -> float:
    """Returns the highest chance of reaching the goal within `limit` steps."""
    digest = sha1(usedforsecurity=False)
    for array in (
        lake.dynamics.prob,
        lake.dynamics.next_state,
        lake.dynamics.done,
        lake.wins,
        lake.start,
    ):
        digest.update(array.tobytes())
    key = (digest.digest(), limit)
    ceiling = _ceilings.get(key)
    if ceiling is None:
        if len(_ceilings) >= 256:
            _ceilings.clear()
        ceiling = _ceilings[key] = min(1.0, float(lake.start @ _best_chances(lake, limit)))
    return ceiling


def _best_chances(lake: Lake, limit: int | None) -> Floats:
    dynamics, steps = lake.dynamics, lake.steps_to_goal
    in_reach = (steps != UNREACHED) & (steps <= (limit or math.inf))
    if (dynamics.prob.max(axis=2) == 1).all():  # with no chance involved, distance says it all
        return np.asarray(in_reach, float)
    # outcomes × actions × states, so that NumPy's inner loops are the long ones
    weights = np.ascontiguousarray((dynamics.prob * ~dynamics.done)[in_reach].T)
    targets = np.ascontiguousarray(dynamics.next_state[in_reach].T, dtype=np.intp)
    wins = np.ascontiguousarray(dynamics.expected(lake.wins)[in_reach].T)
    chances, before, steps_left = np.zeros(len(steps)), 0.0, 0
    while steps_left != limit:
        best = (np.einsum("kas,kas->as", weights, chances.take(targets)) + wins).max(axis=0)
        if (best - before <= NEGLIGIBLE * best).all():
            break
        chances[in_reach], before, steps_left = best, best, steps_left + 1
    return chances
