"""What an observed run shows inside a notebook."""

import sys
from typing import Any

import gymnasium as gym

from gym_frozenq.adapters.gym_internals import WATCHES
from gym_frozenq.locales import _, speaking
from gym_frozenq.rendering.notebook import file_html


def show_envs_as_their_gifs() -> None:
    """Makes an env from `gym.make`, as a cell's value, show its latest recorded episode."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if shell is not None:
        shell.display_formatter.formatters["text/html"].for_type(
            gym.wrappers.TimeLimit, _latest_gif
        )


def _latest_gif(env: Any) -> str | None:
    tracker = getattr(WATCHES.get(id(env.unwrapped)), "tracker", None)
    if not tracker or not tracker.film.last_path:
        return None
    with speaking(tracker.options.language):
        return file_html(tracker.film.last_path, _("What was learnt")) or None
