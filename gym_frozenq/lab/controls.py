"""The lab's menus, sliders and buttons, as plain data for the page."""

from typing import Any

from gym_frozenq.agents.schedules import ByVisits
from gym_frozenq.lab.agent_run import SLIDER_LABELS
from gym_frozenq.lab.editing import tile_letters, tile_name
from gym_frozenq.lab.lab import Lab
from gym_frozenq.lab.pacing import SKIPPED, SPEEDS
from gym_frozenq.lab.planning_lesson import PLANNERS
from gym_frozenq.lake.actions import LAKE_ACTIONS, NO_MOVE, action_symbol, move_of
from gym_frozenq.locales import _
from gym_frozenq.rendering.phrases import action_in_words
from gym_frozenq.rendering.views import VIEWS

_TWENTIETHS = [each / 20 for each in range(21)]
# The values at which each slider can rest. They lie closer where a small change matters.
STOPS: dict[str, list[float]] = {
    "speed": list(SPEEDS),
    "learning_rate": sorted([*_TWENTIETHS, 0.01, 0.02]),
    "epsilon": sorted([*_TWENTIETHS, 0.01, 0.02]),
    "discount": sorted([*_TWENTIETHS[:10:2], *_TWENTIETHS[10:], 0.97, 0.98, 0.99, 0.995, 0.999]),
    "slip": sorted({*_TWENTIETHS[:17], 2 / 3} - {0.65}),
}


def keys_of(actions: tuple[str, ...]) -> dict[str, int]:
    """Returns the action that each key takes, by the names that browsers give to keys."""
    return {
        action_symbol(name, actions).lower()
        if move_of(name) == NO_MOVE
        else f"arrow{LAKE_ACTIONS[move_of(name)]}": number
        for number, name in enumerate(actions)
    }


def fixed_parts(lab: Lab) -> dict[str, Any]:
    """Returns what the page needs once, to build itself."""
    tiles, actions = lab.env_info.layout.physics.tile_table, lab.env_info.layout.actions
    return {
        "language": lab.language,
        "words": _page_words(),
        "algorithms": list(lab.run_manager.labels().items()),
        "views": [(name, view.title()) for name, view in VIEWS.items()],
        "tiles": [(letter, tile_name(letter, tiles)) for letter in tile_letters(tiles)],
        "actions": [(action_in_words(x), action_symbol(x, actions)) for x in actions],
        "keys": keys_of(actions),
        "slips": [f"{each:.0%}" for each in STOPS["slip"]],
        "sliders": [(name, _(SLIDER_LABELS[name]), len(STOPS[name])) for name in STOPS],
    }


def _page_words() -> dict[str, str]:
    return {
        "title": _("FrozenQ lab"),
        "again": _("Start again"),
        "algorithm": _("Algorithm"),
        "view": _("View"),
        "lake": _("The lake"),
        "picture": _("The lake, with what has been learnt"),
        "keys": _(
            "Keys: the arrows walk, and Shift with an arrow points at a cell. On the "
            "lake, Enter changes that cell and Space runs or pauses."
        ),
        "tiles": _("A click makes"),
        "walk": _("Walk"),
        "restore": _("Restore the lake"),
        "release": _("Back to the schedule"),
        "curve": _("The curve of the greedy policy's score"),
        "ceiling": _("best possible now"),
        "edit": _("lake changed"),
        "action": _("Action"),
        "visits": _("Visits"),
        "optimal": _("Optimal"),
        "leads_to": _("Where it leads"),
        "findings": _("Findings"),
        "no_findings": _("There is nothing to report."),
        "error": _("The lab has paused because of this error:"),
        "printed": _("Printed output"),
        "busy": _(
            "The lab is waiting for Python, which may be running a cell. After a "
            "restart, run this cell again."
        ),
        "old": _("before the lake changed"),
    }


def buttons(lab: Lab) -> dict[str, str]:
    """Returns the words on the buttons whose words change."""
    play = _("Pause") if lab.pace.is_going(lab.agent_run.lesson) else _("Run")
    if lab.algorithm in PLANNERS:
        step, skip = _("One round"), _("Skip {count} rounds", count=SKIPPED)
    else:
        step, skip = _("One step"), _("Skip {count} episodes", count=SKIPPED)
    return {"play": play, "step": step, "skip": skip}


def sliders(lab: Lab, obstacle: str) -> dict[str, dict[str, Any]]:
    """Returns where each slider stands. `obstacle` is why the lake cannot be edited."""
    speed, is_planning = f"{lab.pace.speed:g}", lab.algorithm in PLANNERS
    text = _("{speed} rounds/s", speed=speed) if is_planning else _("{speed} steps/s", speed=speed)
    found = {"speed": _slider("speed", lab.pace.speed, text)}
    for name in ("learning_rate", "epsilon", "discount"):
        rate, schedule = lab.agent_run.rate(name), lab.agent_run.schedule(name)
        if rate is None:
            why = _("not found in your agent") if lab.agent_run.is_foreign else _("not used here")
            found[name] = _slider(name, None, "", why)
            continue
        note = _("falls with visits") if isinstance(schedule, ByVisits) else _("on a schedule")
        if not schedule:
            note = f"agent.{lab.agent_run.attribute_of(name)}" if lab.agent_run.is_foreign else ""
        found[name] = _slider(name, rate, f"{round(rate, 3) or rate:.3g}", note)
        found[name]["can_release"] = name in lab.agent_run.paused_schedules
    if obstacle:
        found["slip"] = _slider("slip", None, "", _("cannot be changed"))
    else:
        found["slip"] = _slider("slip", lab.editor.slip, f"{lab.editor.slip:.0%}")
    return found


def _slider(name: str, value: float | None, text: str, note: str = "") -> dict[str, Any]:
    stops = STOPS[name]
    stop = min(range(len(stops)), key=lambda each: abs(stops[each] - (value or 0)))
    return {"stop": stop, "text": text, "note": note, "is_off": value is None, "can_release": False}
