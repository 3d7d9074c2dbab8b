"""Says which update a script makes, or that this cannot be told. It accuses only on proof."""

from typing import Any, NamedTuple

import numpy as np

from gym_frozenq.inspector.evidence import FELL, MOVED, REACHED_GOAL, STAYED, Evidence
from gym_frozenq.inspector.fitting import (
    EXPECTED_SARSA,
    Q_LEARNING,
    SARSA,
    Fit,
    assigned_fits,
    matching_rules,
)
from gym_frozenq.inspector.rates import BY_VISITS, CONSTANT, FALLING, Changes
from gym_frozenq.locales import N_, _
from gym_frozenq.rendering.numerals import format_compact

_FEWEST_CHANGES, _FEWEST_TO_ACCUSE, _FEWEST_WITH_SHAPING = 5, 8, 15
_SHARE_OF_BULK = 0.05  # a script may clear or scale its whole table now and then
_RULES = {Q_LEARNING: "Q-learning", SARSA: "SARSA", EXPECTED_SARSA: "Expected SARSA"}
_FUTURES = {Q_LEARNING: "max Q[s']", SARSA: "Q[s', a']", EXPECTED_SARSA: "E Q[s']"}
_ADDED = {
    MOVED: "step_reward",
    STAYED: "bump_reward",
    FELL: "hole_reward",
    REACHED_GOAL: "goal_reward",
}

_RIGHT = "Q[s, a] += α * (r + γ * {future} - Q[s, a])"
_AT_THE_END = "Q[s, a] += α * (r - Q[s, a])"
# For each fault, what the script does and what it should do.
_LINES = {
    "subtracted_twice": ("Q[s, a] += α * (r + γ * {future} - Q[s, a] - Q[s, a])", _RIGHT),
    "discount_bracket": ("Q[s, a] += α * (r + γ * ({future} - Q[s, a]))", _RIGHT),
    "discounted_reward": ("Q[s, a] += α * (γ * (r + {future}) - Q[s, a])", _RIGHT),
    "not_subtracted": ("Q[s, a] += α * (r + γ * {future})", _RIGHT),
    "whole_table_max": ("Q[s, a] += α * (r + γ * max Q - Q[s, a])", _RIGHT),
    "current_row_max": ("Q[s, a] += α * (r + γ * max Q[s] - Q[s, a])", _RIGHT),
    "argmax": ("Q[s, a] += α * (r + γ * argmax Q[s'] - Q[s, a])", _RIGHT),
    "same_action": ("Q[s, a] += α * (r + γ * Q[s', a] - Q[s, a])", _RIGHT),
    "assigned": (_RIGHT.replace("+=", "="), _RIGHT),
    "next_state_updated": ("Q[s', a] += ...", _RIGHT),
    "state_not_advanced": ("Q[start, a] += ...", _RIGHT + "; s = s'"),
    "integer_table": ("Q = np.zeros(..., dtype=int)", "Q = np.zeros(..., dtype=float)"),
    "future_after_end": (f"if terminated: {_RIGHT}", f"if terminated: {_AT_THE_END}"),
    "future_dropped_at_timeout": (f"if truncated: {_AT_THE_END}", f"if truncated: {_RIGHT}"),
}
_RATE_TEXTS = {
    "constant": N_("α = {highest}"),
    "falling": N_("an α that falls from about {highest} to {lowest}"),
    "by_visits": N_("an α that falls with each entry's visits, from about {highest} to {lowest},"),
}
_ADDED_TEXTS = {
    "step_reward": N_("Your code adds {amount} to the reward of each ordinary step."),
    "bump_reward": N_("Your code adds {amount} to the reward of a step that stays in place."),
    "hole_reward": N_("Your code adds {amount} to the reward for falling into a hole."),
    "goal_reward": N_("Your code adds {amount} to the reward for reaching the goal."),
}
_FAULTS = {
    "subtracted_twice": N_(
        "Q[s, a] is subtracted twice, so the values settle at half of what they should be, or less."
    ),
    "discount_bracket": N_(
        "γ is around the wrong bracket. It multiplies Q[s, a] too, so nothing is discounted."
    ),
    "discounted_reward": N_(
        "γ is around the wrong bracket. It multiplies the reward too, and should "
        "multiply only the future."
    ),
    "not_subtracted": N_("Q[s, a] is never subtracted, so the values grow without end."),
    "whole_table_max": N_(
        "The maximum is taken over the whole table, and not over the next state's row."
    ),
    "current_row_max": N_(
        "The maximum is taken over the current state's row, and not over the next state's."
    ),
    "same_action": N_(
        "The future is the next state's value for the same action. It should be "
        "the maximum over all of that state's actions."
    ),
    "assigned": N_(
        "The change replaces the old value, and it should be added to it. Write += and not =."
    ),
    "argmax": N_(
        "The future is argmax, which is the number of the best action. It should "
        "be max, which is that action's value."
    ),
    "next_state_updated": N_(
        "The next state's entry is updated. Update the state that you left, and "
        "only then move on to the next."
    ),
    "state_not_advanced": N_(
        "The state is never advanced, so every update goes to the row of the "
        "start. Set it to the next state after each update."
    ),
    "integer_table": N_(
        "The table holds integers, so each update is cut to a whole number, and a "
        "small one is lost."
    ),
    "future_after_end": N_(
        "A future is counted after the episode has terminated. The rows of those "
        "states are not 0, so holes and the goal get a value that they never earn."
    ),
    "future_dropped_at_timeout": N_(
        "The future is dropped when the time runs out, although that state is as "
        "good as ever. Drop it only on terminated, and not on truncated."
    ),
}


class UpdateVerdict(NamedTuple):
    """What was read off a table.

    Attributes:
        fit: The rule and its numbers, if they are known.
        fault: What is wrong, if anything is.
        doubt: Why the rule is not known, as a key of the catalogue.
        is_always_greedy: Whether SARSA would have made the very same changes.
    """

    fit: Fit | None = None
    fault: str | None = None
    doubt: str | None = None
    is_always_greedy: bool = False

    def figures(self) -> dict[str, Any]:
        """Returns what `report.json` says of it."""
        fit = self.fit
        rates = fit and [float(f"{x:.4g}") for x in (fit.rate.highest, fit.rate.lowest)]
        is_constant = fit and fit.rate.pace == CONSTANT
        return {
            "rule": fit and fit.rule,
            "learning_rate": rates[0] if rates and is_constant else None,
            "discount": fit and fit.discount,
            "fault": self.fault,
            "falling_learning_rate": None if is_constant else rates,
            "added_rewards": fit and {_ADDED[kind]: x for kind, x in fit.added.items()},
        }

    def lines(self) -> list[str]:
        """Returns it in words."""
        fit, lines = self.fit, []
        if fit:
            pace = {CONSTANT: "constant", FALLING: "falling"}.get(fit.rate.pace, "by_visits")
            rate = _(
                _RATE_TEXTS[pace],
                highest=format_compact(fit.rate.highest),
                lowest=format_compact(fit.rate.lowest),
            )
            verdict = (
                N_(
                    "Your update would be {rule} with {rate} and γ = {discount}, but it has a "
                    "fault."
                )
                if self.fault
                else N_("Your update is {rule} with {rate} and γ = {discount}.")
            )
            lines.append(_(verdict, rule=_RULES[fit.rule], rate=rate, discount=f"{fit.discount:g}"))
            lines += [
                _(
                    "Each next action that we saw was the best one, so SARSA would give the "
                    "same numbers."
                )
            ] * self.is_always_greedy
            for kind, extra in fit.added.items():
                lines.append(_(_ADDED_TEXTS[_ADDED[kind]], amount=format_compact(extra)))
        if self.fault:
            future = _FUTURES[fit.rule if fit else Q_LEARNING]
            yours, right = (line.format(future=future) for line in _LINES[self.fault])
            lines.append(_(_FAULTS[self.fault]))
            lines += [_("  Yours: {yours}", yours=yours), _("  Right: {right}", right=right)]
        if self.doubt == N_("The table did not change here, so there is no update to check."):
            lines.append(_(self.doubt))
        elif self.doubt:
            lines.append(
                _("We cannot tell which update this is, because {reason}.", reason=_(self.doubt))
            )
        return lines


def read_update(evidence: Evidence, has_changed: bool) -> UpdateVerdict:
    """Returns the rule that the evidence proves. `has_changed` is what the rarer looks saw."""
    kept = [x for x in evidence.changes() if x.is_finite()]
    in_episodes, at_ends = evidence.bulk_in_episodes, evidence.bulk_at_ends
    if not kept and not in_episodes + at_ends:
        if evidence.is_integer and evidence.lost_rewards:
            return UpdateVerdict(fault="integer_table")
        return UpdateVerdict(
            doubt=N_("we never saw the table change from one single step to the next")
            if has_changed
            else N_("The table did not change here, so there is no update to check.")
        )
    if in_episodes + at_ends > _SHARE_OF_BULK * len(kept) + 1:
        return UpdateVerdict(
            doubt=N_(
                "several entries change in one step, as they do with traces, planning or "
                "vector envs"
            )
            if in_episodes > at_ends
            else N_(
                "several entries change when an episode ends, as they do in Monte Carlo methods"
            )
        )
    if len(kept) < _FEWEST_CHANGES:
        return UpdateVerdict(doubt=N_("the table changed too little to be sure"))
    changes = Changes(kept)
    is_in_place = (changes.row == changes.state) & (changes.column == changes.action)
    fault = None if is_in_place.all() else _misplacement(changes)
    if not fault and not is_in_place.all():
        return UpdateVerdict(
            doubt=N_(
                "other entries change than that of the latest step, as they do in n-step "
                "methods, or when another env trains the table"
            )
        )
    with np.errstate(all="ignore"):
        found = list(matching_rules(changes))
        if all(fit.fault or fit.added for fit in found):
            found += assigned_fits(changes)
        if evidence.missed_futures >= _FEWEST_TO_ACCUSE:
            # Where that fault leaves an entry at 0, there is no change for a right rule to misfit.
            found = [fit for fit in found if fit.fault == "same_action"] or found
        update = _best_of(found, evidence.ignored_bests > 0)
    if fault:
        return UpdateVerdict(update.fit if update.fit and not update.fault else None, fault)
    if update.doubt == N_(
        "it fits none of the rules that we know. That does not mean that it is wrong"
    ):
        if evidence.is_integer and _is_cut(changes):
            return UpdateVerdict(fault="integer_table")
        if (changes.kind == MOVED).sum() < _FEWEST_CHANGES:
            return UpdateVerdict(doubt=N_("the table changed too little to be sure"))
    return update


def _misplacement(changes: Changes) -> str | None:
    """Names the fault of a script that always writes to the same wrong row."""
    is_counting = (changes.change == 1).all()
    if is_counting or (changes.column != changes.action).any():
        return None
    if (changes.row != changes.state).sum() < _FEWEST_CHANGES:
        return None
    if (changes.row == changes.next_state).all():
        return "next_state_updated"
    return "state_not_advanced" if (changes.row == changes.start).all() else None


def _is_cut(changes: Changes) -> bool:
    """Whether some usual α and γ give the changes, once they are cut to whole numbers."""
    future = changes.best_next * (changes.kind < FELL)
    rates, new = np.arange(1, 101)[:, None] / 100, changes.old + changes.change
    for discount in np.arange(50, 101) / 100:
        exact = changes.old + rates * (changes.reward + discount * future - changes.old)
        if (np.mean(np.trunc(exact) == new, axis=1) > 0.9).any():
            return len(new) >= _FEWEST_TO_ACCUSE
    return False


def _rank(fit: Fit) -> tuple[int, int, bool]:
    """The strictest test counts first, then the env's own rewards, and then a right rule."""
    is_wrong = fit.fault not in (None, "future_dropped_at_timeout")
    return fit.rate.pace, len(fit.added), is_wrong


def _best_of(found: list[Fit], has_ignored_best: bool) -> UpdateVerdict:
    # An α that follows the visits is a loose test, which a guess at a fault or a reward may pass.
    found = [x for x in found if x.rate.pace != BY_VISITS or _is_ordinary(x)]
    if any(fit.fault == "current_row_max" for fit in found):
        # Both fit where only the best row ever changes. The whole table's would change them all.
        found = [fit for fit in found if fit.fault != "whole_table_max"]
    if not found:
        return UpdateVerdict(
            doubt=N_("it fits none of the rules that we know. That does not mean that it is wrong")
        )
    best = min(map(_rank, found))
    equals = [fit for fit in found if _rank(fit) == best]
    rules = list(_RULES)
    fit = min(equals, key=lambda x: (rules.index(x.rule), len(repr((x.discount, x.added)))))
    # Once the script is known to add rewards, a reading in which it adds more is as likely.
    rivals = equals + [x for x in found if fit.added and _rank(x)[::2] == best[::2]]
    is_ambiguous = any(
        abs(x.discount - fit.discount) > 0.002 or (best[2] and x.fault != fit.fault) for x in rivals
    )
    is_always_greedy = fit.rule == Q_LEARNING and any(x.rule == SARSA for x in equals)
    fewest = _FEWEST_WITH_SHAPING if fit.added else _FEWEST_TO_ACCUSE if fit.fault else 0
    if is_ambiguous or fit.rate.count < fewest or (is_always_greedy and has_ignored_best):
        return UpdateVerdict(doubt=N_("the table changed too little to be sure"))
    return UpdateVerdict(fit, fit.fault, is_always_greedy=is_always_greedy)


def _is_ordinary(fit: Fit) -> bool:
    """Whether it is a right rule with the env's rewards. A γ of 0.5 may be Q subtracted twice."""
    return not fit.fault and not fit.added and fit.discount > 0.5
