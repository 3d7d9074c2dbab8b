"""The overlay's words and numbers, for pictures and for text alike."""

import math

from gym_frozenq.lake.actions import ACTION_NAMES, ARROWS, NO_MOVE
from gym_frozenq.lake.physics import Physics
from gym_frozenq.rendering.scene import Overlay
from gym_frozenq.rendering.views import VIEWS

WORDS = {
    "en": {
        "episode": "Episode",
        "step": "step",
        "return": "return",
        "wind": "wind",
        "untried": "never tried",
        "chose": "Chose {}",
        "moved": "moved {}",
        "slipped": "slipped {}",
        "blown": "blown {}",
        "stayed": "stayed put",
        "goal": "reached the goal",
        "hole": "fell in",
        "timeout": "out of time",
        "no table": "No Q-table yet",
    },
    "es": {
        "episode": "Episodio",
        "step": "paso",
        "return": "retorno",
        "wind": "viento",
        "untried": "sin probar",
        "chose": "Eligió {}",
        "moved": "fue {}",
        "slipped": "resbaló {}",
        "blown": "el viento lo llevó {}",
        "stayed": "no se movió",
        "goal": "llegó a la meta",
        "hole": "cayó al agua",
        "timeout": "sin tiempo",
        "no table": "Aún no hay tabla Q",
    },
}


def figure(value: float, decimals: int = 2) -> str:
    """Writes any number in a few characters.

    >>> [figure(x) for x in (0.526, -12.34, 3e-4, 2.5e12, float("-inf"), 7)]
    ['0.53', '−12.3', '3e−4', '2e12', '−∞', '7']
    """
    size = abs(value)
    if isinstance(value, int):
        text = (
            str(value)
            if size < 10_000
            else f"{value // 1000}k"
            if size < 1e6
            else figure(float(value))
        )
    elif not math.isfinite(value):
        text = "NaN" if math.isnan(value) else "∞" if value > 0 else "-∞"
    elif size >= 9999.5 or 0 < size < 0.5 * 10**-decimals:
        digit, exponent = f"{value:.0e}".split("e")
        text = f"{digit}e{int(exponent)}"
    else:
        text = f"{value + 0.0:.{max(0, decimals - (size >= 9.995) - (size >= 99.95))}f}"
    return text.replace("-", "−")


def short_figure(value: float) -> str:
    """Writes a number for a tight spot.

    >>> [short_figure(x) for x in (0.526, -0.5, -4.16, -78.4, 7449)]
    ['.53', '−.50', '−4.2', '−78', '7k']
    """
    if isinstance(value, int):
        return f"{value // 1000}k" if 1000 <= value < 10**6 else figure(value)
    if abs(value) < 0.995:
        return figure(value).replace("0.", ".")
    return f"{value:.0f}".replace("-", "−") if 9.95 <= abs(value) < 1000 else figure(value, 1)


def brief(value: float) -> str:
    """Writes a setting or a bound, with no trailing zeros."""
    return (
        f"{value + 0.0:.4g}".replace("e-0", "e-")
        .replace("e+0", "e")
        .replace("e+", "e")
        .replace("-", "−")
    )


def heading(overlay: Overlay, physics: Physics) -> tuple[str, str]:
    """Returns the title, and the running figures beside it."""
    words, figures = WORDS[overlay.language], []
    title = VIEWS[overlay.view].titles[overlay.language]
    if overlay.episode is not None:
        title = f"{words['episode']} {overlay.episode}"
        figures += [
            f"{words['step']} {overlay.steps}",
            f"{words['return']} {figure(overlay.total_reward)}",
        ]
    if overlay.epsilon is not None:
        figures.append(f"ε {figure(overlay.epsilon)}")
    if physics.gust is not None:
        figures.append(f"{words['wind']} {ARROWS[physics.gust]} {physics.wind_strength:.0%}")
    return overlay.title or title, "    ".join(figures)


def caption(overlay: Overlay, physics: Physics) -> str:
    """Tells the move chosen beside the move made, and how the episode ended."""
    if overlay.step is None:
        return ""
    words, names = WORDS[overlay.language], ACTION_NAMES[overlay.language]
    _, action, move, outcome = overlay.step
    verb = "moved" if move == action else "blown" if move == physics.gust else "slipped"
    made = (
        words["stayed"] if move == NO_MOVE else words[verb].format(f"{ARROWS[move]} {names[move]}")
    )
    told = f"{words['chose'].format(f'{ARROWS[action]} {names[action]}')}, {made}"
    return f"{told}: {words[outcome]}" if outcome else told


def explanation(overlay: Overlay) -> str:
    """Writes out the latest update or, where there is none, says what the view shows."""
    if overlay.knowledge is None:
        return WORDS[overlay.language]["no table"]
    if overlay.update is None:
        is_title = overlay.episode is None and not overlay.title
        return "" if is_title else VIEWS[overlay.view].titles[overlay.language]
    state, action, old, alpha, reward, discount, future, new = overlay.update
    # A third decimal where two would make it look as though nothing had changed.
    decimals = 3 if abs(new - old) < 0.01 else 2
    was, ahead = (figure(value, decimals) for value in (old, future))
    ahead_term, was_term = (f"({text})" if text[0] == "−" else text for text in (ahead, was))
    return (
        f"Q({state}, {ARROWS[action]}) ← {was} + {figure(alpha, 2 + (alpha < 0.1))} × "
        f"({brief(reward)} + {brief(discount)} × {ahead_term} − {was_term}) "
        f"= {figure(new, decimals)}"
    )
