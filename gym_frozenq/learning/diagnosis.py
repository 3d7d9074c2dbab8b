"""Answers "why is it not learning?" from the table and the lake."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any

import numpy as np

from gym_frozenq.envs.inspection import Env, lake_of
from gym_frozenq.formats.tables import as_table, unwrap
from gym_frozenq.lake import checks
from gym_frozenq.lake.actions import LANGUAGES
from gym_frozenq.lake.model import Lake
from gym_frozenq.lake.routes import UNREACHED, fitting_limit, spread_along
from gym_frozenq.learning.agents import RandomAgent
from gym_frozenq.learning.chains import Chain
from gym_frozenq.learning.evaluation import best_success, evaluate_chain, policy_of
from gym_frozenq.learning.findings import Finding, word
from gym_frozenq.learning.solving import Solution, solve_lake
from gym_frozenq.learning.tables import check_agent_fits
from gym_frozenq.learning.tabular import TabularAgent


def diagnose(env: Env, q: Any, *, language: str = "en") -> list[Finding]:
    """Returns what is wrong with a table or its lake; nothing, if all is well.

    Example:
        >>> import gymnasium as gym
        >>> [each.kind for each in diagnose(gym.make("FrozenLake-v1"), np.zeros((16, 4)))]
        ['zero_table']
    """
    source = unwrap(q)
    check_agent_fits(env, source)
    case = _Case(lake_of(env), source, checks.one_of("language", language, LANGUAGES))
    findings = list(case.lake_faults())
    if case.evaluation.best_success == 0 or isinstance(source, RandomAgent):
        return findings
    causes = list(case.unrewarded()) or [*case.wrong_values(), *case.ties(), *case.traps()]
    return findings + (causes or list(case.shortfall()))


class _Case:
    """One table on one lake, with a method for each kind of fault."""

    def __init__(self, lake: Lake, source: Any, language: str) -> None:
        self.lake, self.language = lake, language
        self.agent = source if isinstance(source, TabularAgent) else None
        self.q = as_table(source, (lake.desc.size, 4))
        self.chain = Chain(lake, policy_of(lake, self.q))
        self.evaluation = evaluate_chain(self.chain)
        self.spent, self.left = self.chain.occupancy
        dynamics = lake.dynamics
        self.live = ~dynamics.resting()
        self.rewards = dynamics.expected(dynamics.reward)
        self.win_chances = dynamics.expected(lake.wins) * self.live[:, None]
        # The greedy path: where the policy goes, and what it does there
        self.path = (self.chain.states, self.q[self.chain.states].argmax(axis=1))
        after = np.nan_to_num(self.q.max(axis=1), posinf=0, neginf=0)[dynamics.next_state]
        self.future = dynamics.expected(after * ~dynamics.done)

    def say(self, kind: str, cells: Iterable[Any] = (), **figures: Any) -> Finding:
        return word(kind, self.language, tuple(map(int, cells)), self.lake.desc.shape[1], **figures)

    @cached_property
    def discount(self) -> float:
        """The agent's γ; for a bare table, the γ that fits its values, or else the default."""
        if self.agent and self.agent.visits.any():
            return self.agent.discount
        with np.errstate(all="ignore"):
            later, future = (self.q - self.rewards)[self.path], self.future[self.path]
            implied = np.sum(self.spent * later / future, where=future != 0) / self.spent.sum(
                where=future != 0
            )
            misfit = self.spent @ abs(later - implied * future) / (self.spent @ abs(later))
        return round(float(implied), 2) if misfit < 0.1 and 0.7 < implied < 0.99 else 0.99

    @cached_property
    def optimum(self) -> Solution:
        return solve_lake(self.lake, min(self.discount, 0.999))

    @cached_property
    def reference(self) -> float:
        """The success that learning would end in. A table cannot be blamed for the rest."""
        return evaluate_chain(Chain(self.lake, np.eye(4)[self.optimum.policy])).success

    @cached_property
    def is_failing(self) -> bool:
        return (
            not self.evaluation.near_ceiling
            and self.evaluation.success < 0.9 * self.reference - 0.005
        )

    def lake_faults(self) -> Iterator[Finding]:
        steps = self.lake.steps_to_goal[self.lake.start > 0]
        limit, capped = self.lake.time_limit, self.evaluation.best_success
        if (steps == UNREACHED).all():
            yield self.say("unreachable")
        elif limit and limit < (fitting := fitting_limit(self.lake.desc)):
            if limit < (nearest := steps[steps != UNREACHED].min()):
                yield self.say("out_of_reach", limit=limit, steps=nearest, fitting=fitting)
            elif capped < 0.8 * (allowed := best_success(self.lake, fitting)):
                yield self.say(
                    "time_limit", limit=limit, capped=capped, allowed=allowed, fitting=fitting
                )

    def unrewarded(self) -> Iterator[Finding]:
        paying = (self.win_chances > 0) & (self.rewards > 0)
        never_tried = self.agent is not None and self.agent.untried()[self.win_chances > 0].all()
        if not self.q[self.live].any():
            if not self.evaluation.near_ceiling:
                yield self.say("zero_table")
        elif (never_tried or (paying.any() and (self.q[paying] <= 0).all())) and self.is_failing:
            yield self.say("no_reward")

    def wrong_values(self) -> Iterator[Finding]:
        dynamics, states, chosen = self.lake.dynamics, self.chain.states, self.q[self.path]
        impossible = (np.isnan(self.q) | (self.q == np.inf)).any(axis=1) & self.live
        if dynamics.reward[~dynamics.done].max(initial=0) <= 0:
            most = max(dynamics.reward.max(), self.agent.initial_q.max() if self.agent else 0, 0)
            impossible[states] |= chosen > 1.1 * most + 0.1
        if impossible.any():
            cell = impossible.argmax()
            yield self.say("impossible_value", [cell], value=self.q[cell].max())
            return
        # A sure step into the goal is worth its reward, whatever γ is. On slippery ice values are
        # noisy, so there it takes the mark of the double subtraction: everything is halved.
        right, wins = (self.rewards + self.future)[self.path], self.win_chances[self.path]
        is_off = (wins == 1) & (
            abs(chosen - right) > 0.1 * max(abs(self.rewards[self.path]).max(), 1e-9)
        )
        if (right > 0).any() and np.median(chosen[right > 0] / right[right > 0]) < 0.6:
            is_off |= (wins > 0) & (chosen < 0.9 * self.rewards[self.path])
        if self.agent and self.agent.visits.any():  # a few updates need not have got there yet
            is_off &= self.agent.visits[self.path] >= 100
        if is_off.any():
            at = is_off.argmax()
            yield self.say("bellman", [states[at]], value=chosen[at], right=right[at])

    def ties(self) -> Iterator[Finding]:
        start = int(self.lake.start.argmax())
        top = self.q[start].max()
        known = self.agent.discount if self.agent and self.agent.visits.any() else None
        if (
            not 0.01 * abs(self.rewards).max() < top < np.inf
            or (known or 1) < 1
            or np.ptp(self.q[self.live]) == 0
        ):
            return
        # Tied, and worth just what comes next: nothing was taken off for the wait.
        close = (0.02 if known else 2e-4) * top
        tied = (top - self.q[start] <= close) & (abs(self.future[start] - top) <= close)
        tied &= self.rewards[start] == 0
        if tied.sum() > 1:
            yield self.say("undiscounted", [start], count=tied.sum(), value=top)

    def traps(self) -> Iterator[Finding]:
        chain = self.chain
        if self.evaluation.timeout < 0.02:
            return
        stuck = self.left * chain.trapped
        if stuck.sum() >= 0.02 and self.is_failing:
            likeliest = np.arange(len(stuck)) == stuck.argmax()
            cells = chain.states[spread_along(likeliest, chain.tails, chain.heads) != UNREACHED]
            yield self.say("wall" if len(cells) == 1 else "cycle", cells, share=stuck.sum())

    def shortfall(self) -> Iterator[Finding]:
        success, allowed = self.evaluation.success, self.evaluation.best_success
        if self.is_failing:
            loss = self.spent * (self.optimum.v[self.chain.states] - self.optimum.q[self.path])
            costliest = self.chain.states[loss.argmax()]
            yield self.say("unfinished", [costliest], success=success, reference=self.reference)
        elif allowed > 0.1 and success < 0.1 * allowed:
            yield self.say(
                "rewards", discount=self.discount, reference=self.reference, allowed=allowed
            )
