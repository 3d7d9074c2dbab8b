"""The overlay's words, for pictures and for text alike."""

import math

from gym_frozenq.lake.actions import (
    ARROWS,
    LAKE_ACTIONS,
    NO_MOVE,
    Actions,
    action_label,
    action_symbol,
    move_of,
)
from gym_frozenq.lake.physics import Physics
from gym_frozenq.locales import N_, _
from gym_frozenq.rendering.numerals import figure, format_compact
from gym_frozenq.rendering.scene import Overlay, Scene, Update
from gym_frozenq.rendering.views import MAP, view_of

_MOST_DECIMALS = 5  # with more, the longest lines would not fit under the smallest lake
_ENDINGS = {
    "goal": N_("reached the goal"),
    "hole": N_("fell in"),
    "timeout": N_("out of time"),
    "terminated": N_("the episode ended"),
}
_UPDATE_NOTES = {
    "waiting": N_("No update yet: the return G still waits for its rewards"),
    "planned": N_("after 1 real and {count} imagined steps"),
    "counted": N_("with p from {count} tries"),
}


def solved_for(overlay: Overlay) -> str:
    """Names the γ of the exact answer, if the picture compares with one."""
    discount = overlay.tables and overlay.tables.discount
    return "" if discount is None else f" (γ = {discount:g})"


def view_title(overlay: Overlay) -> str:
    """Says what the view shows."""
    if overlay.tables and not overlay.tables.looks_ahead and overlay.view != "visits":
        return _("Values V")
    return view_of(overlay.tables, overlay.view).title()


def heading(overlay: Overlay, physics: Physics) -> tuple[str, str]:
    """Returns the title, and the running figures beside it."""
    title, figures = "" if overlay.view == MAP else view_title(overlay), []
    if overlay.episode is not None:
        title = _("Episode {number}", number=overlay.episode)
        figures += [
            _("step {number}", number=overlay.steps),
            _("return {total}", total=figure(overlay.total_reward)),
        ]
    if overlay.epsilon is not None:
        figures.append(f"ε {figure(overlay.epsilon)}")
    if physics.gust is not None:
        figures.append(
            _(
                "wind {arrow} {strength:.0%}",
                arrow=ARROWS[physics.gust],
                strength=physics.wind_strength,
            )
        )
    if overlay.note:
        figures.append(overlay.note)
    return overlay.title or title, "    ".join(figures)


def action_in_words(action: str) -> str:
    """Returns an action's arrow, if it has one, and its name."""
    label = action_label(action)
    return label if move_of(action) == NO_MOVE else f"{action_symbol(action)} {label}"


def caption(overlay: Overlay, scene: Scene) -> str:
    """Tells the action chosen beside the move made, and how the episode ended."""
    if overlay.step is None:
        return ""
    __, action, move, outcome, event = overlay.step
    chosen = scene.actions[action]
    told = [_("Chose {action}", action=action_in_words(chosen))]
    if event:
        told.append(event)
    elif move != NO_MOVE:
        way = next((each for each in scene.actions if move_of(each) == move), LAKE_ACTIONS[move])
        if way == chosen:
            told.append(_("moved {action}", action=action_in_words(way)))
        elif move == scene.physics.gust:
            told.append(_("blown {action}", action=action_in_words(way)))
        else:
            told.append(_("slipped {action}", action=action_in_words(way)))
    elif move_of(chosen) != NO_MOVE:
        told.append(_("stayed put"))
    return ", ".join(told) + (f": {_(_ENDINGS[outcome])}" if outcome else "")


def explanation(overlay: Overlay, actions: Actions) -> str:
    """Writes out the latest update or, where there is none, says what the view shows."""
    if overlay.view == MAP:
        return ""
    if overlay.tables is None:
        return _("No Q-table yet")
    if overlay.update is None or overlay.view == "error":
        is_title = overlay.episode is None and not overlay.title
        return "" if is_title else view_title(overlay) + solved_for(overlay)
    return _written_out(overlay.update, actions)


def _written_out(update: Update, actions: Actions) -> str:
    numbers = update.numbers
    old, new = numbers.get("old", 0.0), numbers.get("new", 0.0)
    enough = _decimals_to_tell_apart(old, new)
    decimals = enough or 3
    blanks = {
        name: format_compact(value)
        if name in ("reward", "discount", "trace")
        else figure(value, decimals)
        for name, value in numbers.items()
        if f"{{{name}}}" in update.form or name == "old"
    }
    if not enough and math.isfinite(new - old):
        change = format_compact(float(f"{new - old:.2g}"))
        blanks["new"] += f" ({'+' * int(new > old)}{change})"
    if "alpha" in numbers:
        alpha = numbers["alpha"]
        blanks["alpha"] = (
            format_compact(alpha) if alpha < 0.01 else figure(alpha, 2 + (alpha < 0.1))
        )
    for name, text in (("was", blanks.get("old")), ("future", blanks.get("future"))):
        blanks[name] = f"({text})" if text and text[0] == "−" else str(text)
    for name, pair in (("pair", update[1:3]), ("next_pair", update.next_pair)):
        blanks[name] = f"{pair[0]}, {action_symbol(actions[pair[1]], actions)}" if pair else ""
    for name, note in _UPDATE_NOTES.items():
        if name in update.form:
            blanks[name] = _(note, count=numbers.get("count"))
    return update.form.format(**blanks)


def _decimals_to_tell_apart(old: float, new: float) -> int | None:
    """Returns how many decimals show the change, or None if it is too small for that."""
    if old == new:
        return 2
    for decimals in range(2, _MOST_DECIMALS + 1):
        if abs(new - old) >= 10**-decimals and figure(old, decimals) != figure(new, decimals):
            return decimals
    return None
