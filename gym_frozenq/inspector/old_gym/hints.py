"""One fixed hint for each kind of error that the old API causes."""

import re
import traceback

import gymnasium as gym

from gym_frozenq.inspector.callers import is_script
from gym_frozenq.inspector.old_gym.classes import has_info
from gym_frozenq.inspector.old_gym.importing import is_standing_in
from gym_frozenq.inspector.old_gym.version import API_VERSION
from gym_frozenq.locales import _


def hint_for(error: BaseException | None) -> str | None:
    """Returns what to do about an error, if it is one that code for the old gym gives."""
    text = str(error)
    if isinstance(error, AttributeError):
        return _about_attribute(error)
    if isinstance(error, ValueError) and re.search(r"\(expected (4(, got 5)?|5, got 4)\)", text):
        if is_standing_in():
            return _(
                "This program got the API of gym {version}. In 0.21 step returns four values, "
                "and in 0.26 five. Choose with --gym-api, or with gym_api= in enrich.",
                version=API_VERSION.current(),
            )
        if "expected 4" in text:
            return _(
                "In Gymnasium, step returns five values. Write: state, reward, terminated, "
                "truncated, info = env.step(action), and then: done = terminated or truncated"
            )
    if isinstance(error, TypeError) and re.search(r"\brender\(\) (got an unexp|takes 1 pos)", text):
        return _(
            "In Gymnasium, render takes no mode. Choose it when you make the env: "
            'gym.make(..., render_mode="ansi")'
        )
    if isinstance(error, TypeError | IndexError) and _holds_result_of_reset(error):
        return _("In Gymnasium, reset returns two values. Write: state, info = env.reset()")
    return None


def _about_attribute(error: AttributeError) -> str | None:
    if "has no attribute 'bool8'" in str(error):
        return _(
            "The old gym does not work with NumPy 2. To run on Gymnasium in its place, add "
            '--gym-api 0.21 (or 0.26), or in enrich, gym_api="0.21".'
        )
    if not isinstance(error.obj, gym.Env):
        return None
    if error.name == "seed":
        return _("In Gymnasium, reset takes the seed. Write: env.reset(seed=0)")
    if error.name in ("nS", "nA"):
        return _("In Gymnasium, nS is env.observation_space.n, and nA is env.action_space.n.")
    if hasattr(error.obj.unwrapped, str(error.name)):
        return _(
            "In Gymnasium, wrappers do not pass attributes on. Write: env.unwrapped.{name}",
            name=error.name,
        )
    return None


def _holds_result_of_reset(error: Exception) -> bool:
    """Whether the code that failed has a variable of the form (observation, info)."""
    frames = [frame for frame, __ in traceback.walk_tb(error.__traceback__) if is_script(frame)]
    return any(
        has_info(value)
        for frame in frames
        for name, value in frame.f_locals.items()
        if not name.startswith("_")  # IPython keeps each cell's value under such a name
    )
