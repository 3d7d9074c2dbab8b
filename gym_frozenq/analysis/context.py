"""The figures about one estimate on one env that the checks of `diagnose` share."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from gym_frozenq.adapters.env_info import EnvInfo
from gym_frozenq.analysis.evaluation import evaluate_chain, evaluate_estimate
from gym_frozenq.analysis.evaluation_result import Evaluation
from gym_frozenq.analysis.markov_chain import MarkovChain
from gym_frozenq.analysis.observed import Observed
from gym_frozenq.analysis.solving import Solution, solve_model
from gym_frozenq.lake.dynamics import Floats
from gym_frozenq.lake.graph import Indices
from gym_frozenq.locales import _
from gym_frozenq.mdp.estimate import DEFAULT_DISCOUNT, VALUES, Estimate, Q, one_hot

_LOST_RETURN = 1 / 3  # of what is at stake. SARSA's safe path along the cliff loses less.
_HIGH_DISCOUNT = 0.95


class DiagnosisContext:
    """Works each figure out when a check first asks for it.

    Attributes:
        known_discount: The γ that was given, or that the estimate knows.
        live: The states in which an action is chosen.
        has_values: Whether the estimate holds Q or V, and not just a way to choose.
        values: The user's Q or V, with a row for each state.
        is_observed: Whether we saw the script run.
        observed: What we saw of it.
        is_from_elsewhere: Whether the script only used the estimate here, and did not train it.
        may_ignore_truncation: Whether the training loop may go on after `truncated`.
    """

    def __init__(
        self,
        env_info: EnvInfo,
        estimate: Estimate,
        discount: float | None,
        optima: dict[float, Solution] | None = None,
        observed: Observed | None = None,
    ) -> None:
        self._optima = {} if optima is None else optima  # by γ; contexts on one env can share them
        self.env_info, self.model, self.estimate = env_info, env_info.model, estimate
        self.policy = estimate.policy()
        self.known_discount = estimate.discount if discount is None else discount
        self.live = ~self.model.absorbing & self.model.layout.live
        self.has_values = estimate.kind in (Q, VALUES) and not estimate.only_ranks
        self.values = estimate.table if estimate.values is None else estimate.values[:, None]
        self.is_observed, self.observed = observed is not None, observed or Observed()
        self.is_from_elsewhere = observed is not None and not observed.is_learnt
        self.may_ignore_truncation = observed is None or observed.ignores_truncation

    @cached_property
    def chain(self) -> MarkovChain:
        """The Markov chain of the estimate's policy."""
        return MarkovChain(self.model, self.policy)

    @cached_property
    def evaluation(self) -> Evaluation:
        """The evaluation of the estimate's policy."""
        discount = self.estimate.discount_or(self.known_discount)
        if self.model.inexact_reason or self.estimate.inexact_reason:
            # A closing report must not keep the user waiting, so it samples fewer episodes.
            few = max(100, min(1000, 100_000 // (self.model.time_limit or 1000)))
            episodes = few if self.is_observed else None
            return evaluate_estimate(self.env_info, self.estimate, discount, episodes=episodes)
        return evaluate_chain(self.chain, discount)

    def evaluation_of(self, policy: Floats) -> Evaluation:
        """Evaluates another policy."""
        return evaluate_chain(MarkovChain(self.model, policy), self.discount)

    @cached_property
    def path(self) -> tuple[Indices, Indices]:
        """The states that the policy reaches, and its likeliest action in each."""
        return self.chain.states, self.policy[self.chain.states].argmax(axis=1)

    @cached_property
    def rewards(self) -> Floats:
        """Each action's expected reward."""
        return self.model.dynamics.expected(self.model.dynamics.reward)

    @cached_property
    def win_chances(self) -> Floats:
        """Each action's chance of a success in one step."""
        return self.model.dynamics.expected(self.model.wins) * self.live[:, None]

    @cached_property
    def next_values(self) -> Floats:
        """The expected V(s′) after each action, by the estimate's values and with no discount."""
        dynamics = self.model.dynamics
        after = np.nan_to_num(self.values.max(axis=1), posinf=0, neginf=0)[dynamics.next_state]
        return dynamics.expected(after * ~dynamics.done)

    @cached_property
    def discount(self) -> float:
        """The known γ; for a bare table, the γ that fits its values, or else the default."""
        if self.known_discount is not None:
            return self.known_discount
        if not self.has_values:
            return DEFAULT_DISCOUNT
        spent, next_values = self.chain.occupancy[0], self.next_values[self.path]
        with np.errstate(all="ignore"):
            later = self.values[self.path[0]].max(axis=1) - self.rewards[self.path]
            implied = np.sum(spent * later / next_values, where=next_values != 0) / spent.sum(
                where=next_values != 0
            )
            misfit = spent @ abs(later - implied * next_values) / (spent @ abs(later))
        fits = 0 < implied < DEFAULT_DISCOUNT and misfit < (0.1 if implied > 0.7 else 1e-6)
        return round(float(implied), 2) if fits else DEFAULT_DISCOUNT

    @cached_property
    def optimum(self) -> Solution:
        """What learning converges to."""
        discount = min(self.discount, 0.999)
        if discount not in self._optima:
            self._optima[discount] = solve_model(self.model, discount, as_seen=False)
        return self._optima[discount]

    @cached_property
    def reference(self) -> Evaluation:
        """The evaluation of the optimal policy, with which the estimate is compared."""
        return self.evaluation_of(one_hot(self.optimum.policy, self.policy.shape[1]))

    def _lacks_success(self, evaluation: Evaluation) -> bool:
        return (evaluation.success or 0.0) < 0.9 * (self.reference.success or 0.0) - 0.005

    def falls_short(self, evaluation: Evaluation) -> bool:
        """Whether a policy's success or return is far below the optimum's."""
        if self.model.layout.hides_states or evaluation.near_ceiling:
            return False
        best = self.reference.mean_return
        is_poor = self.model.success_reward is None and not evaluation.is_within(_LOST_RETURN, best)
        return is_poor or self._lacks_success(evaluation)

    @cached_property
    def script_lead(self) -> int:
        """1 if the script's last episodes clearly beat `evaluation`, -1 if they trail it, or 0."""
        judged, rewards = self.evaluation, self.model.dynamics.reward
        if judged.success is not None and (lead := self.observed.lead_in_success(judged.success)):
            return lead
        # The script's returns are those of the unwrapped env, and ours are the wrappers'.
        are_alike = np.array_equal(rewards, self.env_info.listed_model().dynamics.reward)
        if not are_alike or self.model.success_reward is not None:
            return 0
        return self.observed.lead_in_return(judged.mean_return)

    @cached_property
    def is_failing(self) -> bool:
        """Whether the estimate falls short, and the script's own episodes do not disprove that."""
        if self.script_lead > 0:
            seen = self.observed
            if not self.falls_short(self._with_figures(seen.success, seen.mean_return)):
                return False
        return self.falls_short(self.evaluation)

    def _with_figures(self, success: float | None, mean_return: float) -> Evaluation:
        return replace(self.evaluation, success=success, mean_return=mean_return, later={})

    def score(self, evaluation: Evaluation) -> str:
        """Names the figure in which the estimate falls short, with its size for some policy."""
        if self._lacks_success(self.evaluation):
            return _("a success of {success:.0%}", success=evaluation.success)
        return _("a mean return of {mean:.4g}", mean=evaluation.mean_return)

    def scores(self) -> tuple[str, str]:
        """Returns the estimate's `score`, and the best possible one."""
        got = self.evaluation
        best = self._with_figures(got.best_success, got.best_return or 0.0)
        return self.score(got), self.score(best)

    def train_on(self) -> str:
        """Returns the remedy for unfinished learning, with only the changes that can help."""
        changes = []
        is_noisy = (self.model.dynamics.prob < 1).any()
        if is_noisy and (self.observed.has_constant_rate or not self.is_observed):
            changes.append(_("a learning rate that falls"))
        discount = self.known_discount if self.is_observed else self.discount
        if discount is not None and discount < _HIGH_DISCOUNT and not self.reference.near_ceiling:
            changes.append(_("a discount near 0.99"))
        if not changes:
            return _("train for more episodes")
        return _("train for more episodes, with {changes}", changes=_(" and ").join(changes))
