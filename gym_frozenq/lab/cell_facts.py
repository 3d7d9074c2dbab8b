"""What there is to say about the cell that a person points at."""

from typing import NamedTuple

import numpy as np

from gym_frozenq.adapters.env_info import EnvInfo
from gym_frozenq.analysis.solving import Solution
from gym_frozenq.lab.editing import tile_name
from gym_frozenq.lake.dynamics import Floats
from gym_frozenq.lake.outcomes import LOST, WON
from gym_frozenq.lake.transitions import Mask
from gym_frozenq.locales import _
from gym_frozenq.mdp.estimate import VALUES, Estimate, Q
from gym_frozenq.mdp.model import Model
from gym_frozenq.rendering.numerals import figure, format_compact
from gym_frozenq.rendering.phrases import action_in_words
from gym_frozenq.rendering.views import is_best

_UNKNOWN = "–"
_MOST_OUTCOMES = 6


class ActionFacts(NamedTuple):
    """One row of the table, in words."""

    action: str
    q: str
    visits: str
    optimal: str
    outcomes: list[str]
    is_greedy: bool
    is_optimal: bool


class CellFacts(NamedTuple):
    """A heading, a sentence, a row for each action, and the cells that the actions can lead to."""

    heading: str
    summary: str
    actions: list[ActionFacts]
    reaches: list[int]


def facts_of(
    state: int, env_info: EnvInfo, estimate: Estimate, optimum: Solution | None
) -> CellFacts:
    """Describes a state. `estimate` and `optimum` have a row for each state."""
    layout, heading = env_info.layout, _("State {state}", state=state)
    if layout.is_lake:
        heading += " · " + tile_name(layout.desc.flat[state].decode(), layout.physics.tile_table)
    if not layout.live[state]:
        return CellFacts(heading, _("No action is chosen here."), [], [])

    model = None if env_info.inexact_reason else env_info.model
    row_of_q, has_values = estimate.table[state], estimate.kind in (Q, VALUES)
    texts = []
    if has_values:
        value = row_of_q.max() if estimate.values is None else estimate.values[state]
        texts.append(_("Its value V is {value}.", value=figure(float(value), 3)))
    if optimum:
        texts.append(
            _(
                "The optimal value is {value} for γ = {discount:g}.",
                value=figure(float(optimum.v[state]), 3),
                discount=optimum.discount,
            )
        )
    greedy = _best_of(row_of_q)
    optimal = _best_of(optimum.q[state]) if optimum else np.zeros_like(greedy)
    actions = [
        ActionFacts(
            action_in_words(name),
            figure(float(row_of_q[action]), 3) if has_values else _UNKNOWN,
            _UNKNOWN if estimate.visits is None else str(estimate.visits[state, action]),
            figure(float(optimum.q[state, action]), 3) if optimum else _UNKNOWN,
            _outcomes(model, state, action) if model else [_UNKNOWN],
            bool(greedy[action]),
            bool(optimal[action]),
        )
        for action, name in enumerate(layout.actions)
    ]
    reached = model.dynamics.next_state[model.dynamics.state == state] if model else []
    reaches = {layout.cell_of(int(each)) for each in reached} - {layout.cell_of(state)}
    return CellFacts(heading, " ".join(texts), actions, sorted(reaches))


def _best_of(values: Floats) -> Mask:
    """Marks the best actions, unless they are all as good as each other."""
    best: Mask = is_best(values[None])[0]
    return best & ~best.all()


def _outcomes(model: Model, state: int, action: int) -> list[str]:
    columns = (model.dynamics.next_state, model.dynamics.reward, model.endings)
    entries = model.dynamics.entries_of(state, action)
    outcomes = zip(*(column[entries].tolist() for column in columns), strict=True)
    chances: dict[tuple[int, float, int], float] = {}
    for outcome, chance in zip(outcomes, model.dynamics.prob[entries].tolist(), strict=True):
        chances[outcome] = chances.get(outcome, 0.0) + chance
    texts = []
    likeliest_first = sorted(chances.items(), key=lambda each: (-round(each[1], 9), each[0]))
    for (target, reward, ending), chance in likeliest_first:
        kind = {WON: _("goal"), LOST: _("hole")}.get(ending, _("the end"))
        notes = [kind] * bool(ending) + [f"r = {format_compact(reward)}"] * bool(reward)
        percent = f"{chance:.0%}" if chance >= 0.005 else "< 1%"
        texts.append(f"{percent} → {target}" + (f" ({', '.join(notes)})" if notes else ""))
    return texts[:_MOST_OUTCOMES] + ["…"] * (len(texts) > _MOST_OUTCOMES)
