"""The lab's menus, sliders and buttons, as plain data for the page."""

from typing import Any

from gym_frozenq.agents.schedules import ByVisits
from gym_frozenq.lab.editing import tile_letters, tile_name
from gym_frozenq.lab.lab import Lab
from gym_frozenq.lab.pacing import SKIPPED, SPEEDS
from gym_frozenq.lab.planning_lesson import PLANNERS
from gym_frozenq.lake.actions import LAKE_ACTIONS, NO_MOVE, action_symbol, move_of
from gym_frozenq.locales import CATALOGUES, message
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
        action_symbol(name).lower()
        if move_of(name) == NO_MOVE
        else f"arrow{LAKE_ACTIONS[move_of(name)]}": number
        for number, name in enumerate(actions)
    }


def fixed_parts(lab: Lab) -> dict[str, Any]:
    """Returns what the page needs once, to build itself."""
    words = CATALOGUES[lab.language]
    return {
        "language": lab.language,
        "words": {k.removeprefix("page."): v for k, v in words.items() if k.startswith("page.")},
        "algorithms": list(lab.run_manager.labels().items()),
        "views": [(name, view.titles[lab.language]) for name, view in VIEWS.items()],
        "tiles": [(letter, tile_name(letter)) for letter in tile_letters()],
        "actions": [(action_in_words(x), action_symbol(x)) for x in lab.env_info.layout.actions],
        "keys": keys_of(lab.env_info.layout.actions),
        "slips": [f"{each:.0%}" for each in STOPS["slip"]],
        "sliders": [(name, message(f"lab.{name}"), len(STOPS[name])) for name in STOPS],
    }


def buttons(lab: Lab) -> dict[str, str]:
    """Returns the words on the buttons whose words change."""
    unit = "round" if lab.algorithm in PLANNERS else "step"
    is_going = lab.pace.is_going(lab.agent_run.lesson)
    return {
        "play": message("lab.pause" if is_going else "lab.run"),
        "step": message(f"lab.one_{unit}"),
        "skip": message(f"lab.skip_{unit}s", SKIPPED),
    }


def sliders(lab: Lab, obstacle: str) -> dict[str, dict[str, Any]]:
    """Returns where each slider stands. `obstacle` is why the lake cannot be edited."""
    unit = "rounds" if lab.algorithm in PLANNERS else "steps"
    speed = lab.pace.speed
    found = {"speed": _slider("speed", speed, message(f"lab.{unit}_a_second", f"{speed:g}"))}
    for name in ("learning_rate", "epsilon", "discount"):
        rate, schedule = lab.agent_run.rate(name), lab.agent_run.schedule(name)
        if rate is None:
            why = "lab.not_found" if lab.agent_run.is_foreign else "lab.not_used"
            found[name] = _slider(name, None, "", message(why))
            continue
        note = message("lab.by_visits" if isinstance(schedule, ByVisits) else "lab.by_episodes")
        if not schedule:
            note = f"agent.{lab.agent_run.attribute_of(name)}" if lab.agent_run.is_foreign else ""
        found[name] = _slider(name, rate, f"{round(rate, 3) or rate:.3g}", note)
        found[name]["can_release"] = name in lab.agent_run.paused_schedules
    if obstacle:
        found["slip"] = _slider("slip", None, "", message("lab.cannot_change"))
    else:
        found["slip"] = _slider("slip", lab.editor.slip, f"{lab.editor.slip:.0%}")
    return found


def _slider(name: str, value: float | None, text: str, note: str = "") -> dict[str, Any]:
    stops = STOPS[name]
    stop = min(range(len(stops)), key=lambda each: abs(stops[each] - (value or 0)))
    return {"stop": stop, "text": text, "note": note, "is_off": value is None, "can_release": False}
