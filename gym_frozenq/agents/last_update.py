"""Writes out an agent's latest update, from the numbers that were recorded while it was made.

`update` records the step in `latest_step`, and each algorithm records the other numbers in
`latest_terms`. So a later change to a setting or to the table cannot change the line.
"""

import math
from collections.abc import Callable
from functools import partial

from gym_frozenq.rendering.scene import Update

# state, action, reward, terminated, next state, and Q(state, action) before and after
LearntStep = tuple[int, int, float, bool, int, float, float]
_Terms = list[float]
_TOWARD = "{old} + {alpha} × ({reward} + {discount} × {future} − {was}) = {new}"


def explained(
    agent: object, step: LearntStep | None, terms: tuple[float, ...] | None
) -> Update | None:
    """Returns the latest update. Where it was not made by our rule, only the change is told."""
    if step is None:
        return None
    state, action, *_, old, new = step
    change = change_of(state, action, old, new)
    author = next(kind for kind in type(agent).__mro__ if "learn" in vars(kind))
    write = _WRITERS.get(getattr(author, "name", ""))
    if not (write and _is_ours(agent, "learn") and _is_ours(agent, "update")):
        return change
    if terms is None:
        return Update("{waiting}", state, action, {}) if write is _toward_a_return else change
    update = write(agent, step, [float(each) for each in terms])
    return update if "alpha" not in update.numbers or _adds_up(agent, update) else change


def change_of(state: int, action: int, old: float, new: float) -> Update:
    """Returns an update of which only the entry's values before and after are known."""
    return Update("Q({pair}): {old} → {new}", state, action, {"old": old, "new": new})


def _module_of(agent: object, method: str) -> str:
    return getattr(getattr(agent, method), "__module__", "")


def _is_ours(agent: object, method: str) -> bool:
    return _module_of(agent, method).startswith("gym_frozenq.")


def _adds_up(agent: object, update: Update) -> bool:
    """A subclass may have a step size of its own, or have changed the entry afterward."""
    old, alpha, target, new = (update.numbers[x] for x in ("old", "alpha", "target", "new"))
    return _is_ours(agent, "step_size") and math.isclose(old + alpha * (target - old), new)


def _td_numbers(
    reward: float, discount: float, future: float, old: float, new: float
) -> dict[str, float]:
    """Returns the terms of an update toward r + γ × future."""
    target = reward + discount * future
    terms = {"reward": reward, "discount": discount, "future": future, "ahead": future}
    return terms | {"old": old, "new": new, "target": target, "delta": target - old}


def _one_step(agent: object, step: LearntStep, terms: _Terms) -> Update:
    state, action, reward, terminated, next_state, old, new = step
    alpha, discount, future = terms
    form, next_pair = "Q({pair}) ← " + _TOWARD, None
    source = _module_of(agent, "future_value")
    if source == "gym_frozenq.agents.expected_sarsa" and not terminated:
        form += f";  Σ π Q({next_state}, ·) = {{ahead}}"
    elif source == "gym_frozenq.agents.sarsa" and not terminated:
        next_action = int(getattr(agent, "next_action", -1))  # once taken, it is no longer known
        next_pair = (next_state, next_action) if next_action >= 0 else None
        form += ";  Q({next_pair}) = {ahead}" if next_pair else ";  Q(s′, a′) = {ahead}"
    numbers = _td_numbers(reward, discount, future, old, new) | {"alpha": alpha}
    return Update(form, state, action, numbers, next_pair)


def _double(_: object, step: LearntStep, terms: _Terms) -> Update:
    state, action, reward = step[:3]
    alpha, discount, future, old, new, table = terms
    learner, judge = "₁₂" if table == 0 else "₂₁"
    form = f"Q{learner}({{pair}}) ← {_TOWARD};  Q{judge}′ = {{ahead}}"
    numbers = _td_numbers(reward, discount, future, old, new) | {"alpha": alpha}
    return Update(form, state, action, numbers)


def _toward_a_return(_: object, step: LearntStep, terms: _Terms) -> Update:
    state, action, old, alpha, target, new, *n = terms
    name = f"G(n = {int(n[0])})" if n else "G"
    form = "Q({pair}) ← {old} + {alpha} × ({target} − {was}) = {new};  " + name + " = {target}"
    numbers = {"old": old, "alpha": alpha, "target": target, "new": new}
    return Update(form, int(state), int(action), numbers)


def _traces(agent: object, step: LearntStep, terms: _Terms) -> Update:
    state, action, reward, *_, old, new = step
    discount, future, trace_decay = terms
    form = (
        "δ = {reward} + {discount} × {future} − {was} = {delta};  Q({pair}) → {new};  λ = {trace}"
    )
    numbers = _td_numbers(reward, discount, future, old, new) | {"trace": trace_decay}
    return Update(form, state, action, numbers)


def _with_a_count(form: str, agent: object, step: LearntStep, terms: _Terms) -> Update:
    state, action, *_, old, new = step
    return Update(form, state, action, {"old": old, "new": new, "count": int(terms[0])})


_WRITERS: dict[str, Callable[[object, LearntStep, _Terms], Update]] = {
    "q-learning": _one_step,
    "double-q": _double,
    "monte-carlo": _toward_a_return,
    "n-step-sarsa": _toward_a_return,
    "sarsa-lambda": _traces,
    "dyna-q": partial(_with_a_count, "Q({pair}): {old} → {new}, {planned}"),
    "model-based": partial(_with_a_count, "Q({pair}) ← Σ p × (r + γ max Q′) = {new}, {counted}"),
}
