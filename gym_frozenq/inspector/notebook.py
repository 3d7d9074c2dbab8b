"""What an observed run does inside a notebook."""

import sys
from collections.abc import Callable
from typing import Any

import gymnasium as gym

from gym_frozenq.inspector.folder import RunFolder
from gym_frozenq.locales import _, speaking
from gym_frozenq.rendering.notebook import file_html


def running_shell() -> Any:
    """Returns IPython's shell, or None if the program is no notebook."""
    return sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None


def join_notebook(
    shell: Any, after_cell: Callable[[int | None], None], folder: RunFolder, language: str
) -> None:
    """Reports each cell's end, and makes an env, as a cell's value, show the latest GIF."""

    def latest_gif(env: object) -> str | None:
        with speaking(language):
            path = folder.last_episode
            return (path and file_html(path, _("What was learnt"))) or None

    shell.events.register("post_run_cell", lambda run: after_cell(run and run.execution_count))
    shell.display_formatter.formatters["text/html"].for_type(gym.wrappers.TimeLimit, latest_gif)
