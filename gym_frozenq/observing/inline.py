"""What an observed run shows inside a notebook."""

import base64
import html
import sys
from pathlib import Path
from typing import Any

import gymnasium as gym

from gym_frozenq.locales import say
from gym_frozenq.mdp.stack import WATCHES


def picture_tag(path: Path, language: str) -> str:
    """Returns HTML that holds a PNG or a GIF, or nothing if the file is gone."""
    if not path.is_file():
        return ""
    data, words = base64.b64encode(path.read_bytes()).decode(), say("run.picture", language)
    return f'<img alt="{html.escape(words)}" src="data:image/{path.suffix[1:]};base64,{data}">'


def show_envs_as_their_gifs() -> None:
    """Makes an env from `gym.make`, as a cell's value, show its latest recorded episode."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if shell is not None:
        shell.display_formatter.formatters["text/html"].for_type(
            gym.wrappers.TimeLimit, _latest_gif
        )


def _latest_gif(env: Any) -> str | None:
    study = getattr(WATCHES.get(id(env.unwrapped)), "study", None)
    path = study and study.film.last_path
    return picture_tag(path, study.options.language) or None if study and path else None
