"""Writes out an agent's latest update, from the numbers that were recorded while it was made.

`update` records the step, `step_size` records α, γ and the entry's old value, and each algorithm
records the rest in attributes of its own. So a later change to a setting or to the table cannot
change the line.
"""

import math
from collections.abc import Callable
from typing import Any

from gym_frozenq.rendering.scene import Update

_TOWARD = "{old} + {alpha} × ({reward} + {discount} × {future} − {was}) = {new}"


def explained(agent: Any) -> Update | None:
    """Returns the latest update. Where it was not made by our rule, only the change is told."""
    if agent.latest_step is None:
        return None
    state, action, *_, old, new = agent.latest_step
    author: Any = next(kind for kind in type(agent).__mro__ if "learn" in vars(kind))
    is_ours = _is_ours(agent.learn) and _is_ours(agent.update)
    return (is_ours and _WRITERS[author.name](agent)) or change_of(state, action, old, new)


def change_of(state: int, action: int, old: float, new: float) -> Update:
    """Returns an update of which only the entry's values before and after are known."""
    return Update("Q({pair}): {old} → {new}", state, action, {"old": old, "new": new})


def _is_ours(method: object) -> bool:
    return getattr(method, "__module__", "").startswith("gym_frozenq.")


def _numbers(agent: Any, old: float, new: float) -> dict[str, float]:
    """Returns the terms of an update toward r + γ × future."""
    _, _, alpha, discount, _ = agent._noted
    reward, future = agent.latest_step[2], float(agent._future)
    target = reward + discount * future
    terms = {"reward": reward, "discount": discount, "future": future, "ahead": future}
    return terms | {"old": old, "new": new, "alpha": alpha, "target": target, "delta": target - old}


def _if_it_adds_up(update: Update) -> Update | None:
    """A subclass may have changed α, or the entry, after it was recorded."""
    old, alpha, target, new = (update.numbers[x] for x in ("old", "alpha", "target", "new"))
    return update if math.isclose(old + alpha * (target - old), new) else None


def _one_step(agent: Any) -> Update | None:
    state, action, _, terminated, next_state, old, new = agent.latest_step
    if agent._noted is None:
        return None
    form, next_pair = "Q({pair}) ← " + _TOWARD, None
    source = getattr(agent.future_value, "__module__", "")
    if source == "gym_frozenq.agents.expected_sarsa" and not terminated:
        form += f";  Σ π Q({next_state}, ·) = {{ahead}}"
    elif source == "gym_frozenq.agents.sarsa" and not terminated:
        has_acted = agent.next_action < 0  # then the choice is no longer known
        form += ";  Q(s′, a′) = {ahead}" if has_acted else ";  Q({next_pair}) = {ahead}"
        next_pair = None if has_acted else (next_state, int(agent.next_action))
    return _if_it_adds_up(Update(form, state, action, _numbers(agent, old, new), next_pair))


def _double(agent: Any) -> Update | None:
    if agent._noted is None:
        return None
    learner, judge = "₁₂" if agent.learner == 0 else "₂₁"
    form = f"Q{learner}({{pair}}) ← {_TOWARD};  Q{judge}′ = {{ahead}}"
    state, action, *_ = agent.latest_step
    numbers = _numbers(agent, float(agent._old), float(agent._new))
    return _if_it_adds_up(Update(form, state, action, numbers))


def _toward_a_return(agent: Any, name: str) -> Update | None:
    if agent._noted is None:
        state, action, *_ = agent.latest_step
        return Update("{waiting}", state, action, {}) if _is_ours(agent.step_size) else None
    state, action, alpha, _, old = agent._noted
    numbers = {
        "old": old,
        "alpha": float(alpha),
        "target": float(agent._return),
        "new": float(agent._new),
    }
    form = "Q({pair}) ← {old} + {alpha} × ({target} − {was}) = {new};  " + name + " = {target}"
    return _if_it_adds_up(Update(form, int(state), int(action), numbers))


def _traces(agent: Any) -> Update | None:
    state, action, *_, old, new = agent.latest_step
    if agent._noted is None:
        return None
    form = (
        "δ = {reward} + {discount} × {future} − {was} = {delta};  Q({pair}) → {new};  λ = {trace}"
    )
    return Update(form, state, action, _numbers(agent, old, new) | {"trace": agent._decay_used})


def _dyna(agent: Any) -> Update:
    state, action, *_, old, new = agent.latest_step
    numbers = {"old": old, "new": new, "count": agent._imagined}
    return Update("Q({pair}): {old} → {new}, {planned}", state, action, numbers)


def _planned(agent: Any) -> Update:
    state, action, *_, old, new = agent.latest_step
    numbers = {"old": old, "new": new, "count": int(agent.tries[state, action])}
    return Update("Q({pair}) ← Σ p × (r + γ max Q′) = {new}, {counted}", state, action, numbers)


_WRITERS: dict[str, Callable[[Any], Update | None]] = {
    "q-learning": _one_step,
    "double-q": _double,
    "monte-carlo": lambda agent: _toward_a_return(agent, "G"),
    "n-step-sarsa": lambda agent: _toward_a_return(agent, f"G(n = {agent.n})"),
    "sarsa-lambda": _traces,
    "dyna-q": _dyna,
    "model-based": _planned,
}
