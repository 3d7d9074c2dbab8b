"""What the report says of an update, and of each fault."""

from gym_frozenq.inspector.rules.fitting import Fit
from gym_frozenq.inspector.rules.forms import EXPECTED_SARSA, Q_LEARNING, SARSA
from gym_frozenq.inspector.rules.rates import BY_VISITS, CONSTANT, FALLING
from gym_frozenq.inspector.rules.recorder import FELL, MOVED, OTHER_END, REACHED_GOAL, STAYED
from gym_frozenq.inspector.rules.update import UpdateReading
from gym_frozenq.locales import N_, _
from gym_frozenq.rendering.numerals import format_compact

_RULES = {Q_LEARNING: "Q-learning", SARSA: "SARSA", EXPECTED_SARSA: "Expected SARSA"}
_FUTURES = {Q_LEARNING: "max Q[s']", SARSA: "Q[s', a']", EXPECTED_SARSA: "E Q[s']"}
ADDED_NAMES = {
    MOVED: "step_reward",
    STAYED: "bump_reward",
    FELL: "hole_reward",
    REACHED_GOAL: "goal_reward",
    OTHER_END: "end_reward",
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
    "last_step_skipped": ("if done: break; Q[s, a] += ...", "Q[s, a] += ...; if done: break"),
    "next_action_not_taken": (
        "a' = choose(s'); ...; a = choose(s')",
        "a' = choose(s'); ...; a = a'",
    ),
    "future_dropped_at_timeout": (f"if truncated: {_AT_THE_END}", f"if truncated: {_RIGHT}"),
}
_RATE_TEXTS = {
    CONSTANT: N_("α = {highest}"),
    FALLING: N_("an α that falls from about {highest} to {lowest}"),
    BY_VISITS: N_("an α that falls with each entry's visits, from about {highest} to {lowest},"),
}
_ADDED_TEXTS = {
    MOVED: N_("It learns as if {amount} were added to the reward of each ordinary step."),
    STAYED: N_("It learns as if {amount} were added to the reward of a step that stays in place."),
    FELL: N_("It learns as if {amount} were added to the reward for falling into a hole."),
    REACHED_GOAL: N_("It learns as if {amount} were added to the reward for reaching the goal."),
    OTHER_END: N_("It learns as if {amount} were added to the reward of an episode's last step."),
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
        "states are not 0, so the last step gets a value that it never earns."
    ),
    "future_dropped_at_timeout": N_(
        "The future is dropped when the time runs out, although that state is as "
        "good as ever. Drop it only on terminated, and not on truncated."
    ),
    "last_step_skipped": N_(
        "The last step of an episode is never updated, so its reward is never learnt. Update "
        "first, and leave the loop after that."
    ),
    "next_action_not_taken": N_(
        "SARSA's target uses one next action, and the loop then takes another. Choose the next "
        "action once, and use it for both."
    ),
}
ACTING_TEXTS = {
    "steps_after_end": N_(
        "Your loop goes on stepping after the episode has terminated. Leave the loop on "
        "terminated, and call reset."
    ),
    "same_seed": N_(
        "Every episode is reset with the same seed, so each has the same start and the same "
        "luck. Give the seed only to the first reset."
    ),
    "never_explores": N_(
        "Your loop never explores. In every step that we read it took the first action, so the "
        "others are never tried. Take a random action with a chance of ε."
    ),
    "not_greedy": N_(
        "When your loop does not explore, it takes another action than the table's best. The "
        "greedy choice should be argmax Q[s], for the state that it is in now."
    ),
    "exploration_rises": N_(
        "Your loop explores more as it learns, and it should explore less. Take a random action "
        "when the random number is below ε, and let ε fall."
    ),
}
_REASONS = {
    "unseen": N_("we never saw the table change from one single step to the next"),
    "in_bulk": N_(
        "several entries change in one step, as they do with traces, planning or vector envs"
    ),
    "other_entries": N_(
        "other entries change than that of the latest step, as they do in n-step "
        "methods, or when another env trains the table"
    ),
    "too_little": N_("the table changed too little to be sure"),
    "no_rule": N_("it fits none of the rules that we know. That does not mean that it is wrong"),
}
_NOT_CHECKED = {
    "at_ends": N_(
        "Several entries change when an episode ends, as they do in Monte Carlo methods. We do "
        "not check such an update."
    ),
    "unchanged": N_("We saw no change in the table, so there is no update to check."),
}


def update_lines(update: UpdateReading) -> list[str]:
    """Returns what was read of an update, in words."""
    fit, fault, doubt = update.fit, update.fault, update.doubt
    lines = _fit_lines(fit, fault) if fit else []
    if update.is_always_greedy:
        lines.append(
            _(
                "Each next action that we saw was the best one, so SARSA would give the same "
                "numbers."
            )
        )
    if fault:
        future = _FUTURES[fit.rule if fit else Q_LEARNING]
        yours, right = (line.format(future=future) for line in _LINES[fault])
        lines.append(_(_FAULTS[fault]))
        lines += [_("  Yours: {yours}", yours=yours), _("  Right: {right}", right=right)]
    if fit and fit.unexplained:
        lines.append(
            _("On an episode's last step it does something else, which may be on purpose.")
        )
    if update.has_other_settings:
        lines.append(_("Your script's variables have another α or γ, so check the brackets."))
    if doubt in _NOT_CHECKED:
        lines.append(_(_NOT_CHECKED[doubt]))
    elif doubt:
        reason = _(_REASONS[doubt])
        lines.append(_("We cannot tell which update this is, because {reason}.", reason=reason))
    if update.example:
        lines += update.example.lines()
    if update.odd_step:
        taken, updated, is_first = update.odd_step
        text = (
            N_(
                "But on the first step of an episode, it took action {taken} and updated an entry "
                "of action {updated}. Check what is left over from the episode before."
            )
            if is_first
            else N_(
                "But a few steps update another entry than their own. One took action "
                "{taken}, and updated an entry of action {updated}."
            )
        )
        lines.append(_(text, taken=taken, updated=updated))
    return lines


def _fit_lines(fit: Fit, fault: str | None) -> list[str]:
    rate = _(
        _RATE_TEXTS[min(fit.rate.pace, BY_VISITS)],
        highest=format_compact(fit.rate.highest),
        lowest=format_compact(fit.rate.lowest),
    )
    rule = _("Q-learning over the allowed actions") if fit.is_masked else _RULES[fit.rule]
    verdict = (
        N_("Your update would be {rule} with {rate} and γ = {discount}, but it has a fault.")
        if fault
        else N_("Your update is {rule} with {rate} and γ = {discount}.")
    )
    discount = f"{fit.discount:g}"
    lines = [_(verdict, rule=rule, rate=rate, discount=discount)]
    if fit.has_own_rewards:
        lines.append(_("It learns from rewards of your own, and not from the env's."))
    return lines + [
        _(_ADDED_TEXTS[kind], amount=format_compact(x)) for kind, x in fit.added.items()
    ]
