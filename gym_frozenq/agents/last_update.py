"""Writes out an agent's latest update, so that the algorithms need keep no numbers for it.

An agent notes an entry's value and α when it asks for a step size. With the entry's value
afterward, that gives the target.
"""

from collections.abc import Callable
from typing import Any

from gym_frozenq.rendering.scene import Update

_DIGITS = 10  # working back to the target leaves noise below this
_TOWARD = "{old} + {alpha} × ({reward} + {discount} × {future} − {was}) = {new}"
_ONE_STEP = "Q({pair}) ← " + _TOWARD
_RETURN = "Q({pair}) ← {old} + {alpha} × ({target} − {was}) = {new};  "


def explained(agent: Any) -> Update | None:
    """Returns the latest update. Of a `learn` that is not ours, only the change is told."""
    if agent.latest_step is None:
        return None
    state, action, *_, old, new = agent.latest_step
    author = next(kind for kind in type(agent).__mro__ if "learn" in vars(kind))
    is_ours = getattr(agent.learn, "__module__", "").startswith("gym_frozenq.")
    if not is_ours or getattr(agent.update, "__module__", "") != "gym_frozenq.agents.tabular":
        return Update("Q({pair}): {old} → {new}", state, action, {"old": old, "new": new})
    return _WRITERS[author.name](agent)  # type: ignore[attr-defined]


def _worked_back(agent: Any, old: float, new: float, alpha: float) -> dict[str, float]:
    reward, discount = agent.latest_step[2], agent.discount
    target = round(old + (new - old) / alpha, _DIGITS)
    future = round((target - reward) / discount, _DIGITS - 1) if discount else 0.0
    told = {"old": old, "new": new, "alpha": alpha, "reward": reward, "discount": discount}
    return {**told, "target": target, "future": future, "delta": round(target - old, _DIGITS)}


def _first_of_many(agent: Any, form: str, **more: float) -> Update | None:
    """For an update that others followed, so that its α has to be worked out again."""
    state, action, *_, old, new = agent.latest_step
    alpha = agent.learning_rate / (1 + agent._damping * (int(agent.visits[state, action]) - 1))
    if not alpha:
        return None
    return Update(form, state, action, {**_worked_back(agent, old, new, alpha), **more})


def _one_step(agent: Any) -> Update | None:
    state, action, _, terminated, next_state, old, new = agent.latest_step
    if agent._noted is None or not agent._noted[2]:
        return None
    numbers, form, next_action = _worked_back(agent, old, new, agent._noted[2]), _ONE_STEP, None
    source = getattr(agent.future_value, "__module__", "")
    if source == "gym_frozenq.agents.expected_sarsa" and not terminated:
        form += f";  Σ π Q({next_state}, ·) = {{ahead}}"
    elif source == "gym_frozenq.agents.sarsa" and not terminated:
        has_acted = agent.next_action < 0  # then the choice is no longer known
        form += ";  Q(s′, a′) = {ahead}" if has_acted else ";  Q({next_pair}) = {ahead}"
        next_action = None if has_acted else (next_state, int(agent.next_action))
    return Update(form, state, action, {**numbers, "ahead": numbers["future"]}, next_action)


def _double(agent: Any) -> Update | None:
    state, action, *_, old, new = agent.latest_step
    if agent._noted is None or not agent._noted[2]:
        return None
    now = float(agent.tables[agent.learner, state, action])
    numbers = _worked_back(agent, round(now - 2 * (new - old), 14), now, agent._noted[2])
    learner, judge = "₁₂" if agent.learner == 0 else "₂₁"
    form = f"Q{learner}({{pair}}) ← {_TOWARD};  Q{judge}′ = {{ahead}}"
    return Update(form, state, action, {**numbers, "ahead": numbers["future"]})


def _return_writer(name: str) -> Callable[[Any], Update | None]:
    def write(agent: Any) -> Update | None:
        if agent._noted is None:
            return Update("{waiting}", agent.latest_step[0], agent.latest_step[1], {})
        state, action, alpha, old = agent._noted
        if not alpha:
            return None
        numbers = _worked_back(agent, old, float(agent.q[state, action]), float(alpha))
        form = _RETURN + name.format(agent=agent) + " = {target}"
        return Update(form, int(state), int(action), numbers)

    return write


def _traces(agent: Any) -> Update | None:
    form = (
        "δ = {reward} + {discount} × {future} − {was} = {delta};  Q({pair}) → {new};  λ = {trace}"
    )
    return _first_of_many(agent, form, trace=agent.trace_decay)


def _dyna(agent: Any) -> Update:
    state, action, *_, old, new = agent.latest_step
    numbers = {"old": old, "new": new, "count": agent.planning_steps}
    return Update("Q({pair}): {old} → {new}, {planned}", state, action, numbers)


def _planned(agent: Any) -> Update:
    state, action, *_, new = agent.latest_step
    numbers = {"new": new, "count": int(agent.tries[state, action])}
    return Update("Q({pair}) ← Σ p × (r + γ max Q′) = {new}, {counted}", state, action, numbers)


_WRITERS: dict[str, Callable[[Any], Update | None]] = {
    "q-learning": _one_step,
    "double-q": _double,
    "monte-carlo": _return_writer("G"),
    "n-step-sarsa": _return_writer("G(n = {agent.n})"),
    "sarsa-lambda": _traces,
    "dyna-q": _dyna,
    "model-based": _planned,
}
