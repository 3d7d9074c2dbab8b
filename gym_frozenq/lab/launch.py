"""`lab`, which checks its arguments and opens a lab as a widget."""

from typing import Any

from gym_frozenq import checks
from gym_frozenq.adapters import gym_internals
from gym_frozenq.adapters.gym_internals import Env
from gym_frozenq.lab.lab import Lab
from gym_frozenq.locales import _, in_its_language


@in_its_language
def lab(
    env: Env,
    agent: Any = None,
    *,
    language: str | None = None,
    view: str = "q",
    theme: str | None = None,
    seed: int | None = None,
) -> Lab:
    """Makes a live lake for a notebook cell, with buttons, sliders and a map that you can edit.

    Args:
        env: Any env with discrete states and actions. The lab plays on a copy of it.
        agent: The agent that is to learn, or the name of an algorithm. By default, Q-learning.
        language: "en" or "es".
        view: "q", "value", "policy", "visits", "error" or "map".
        theme: "dark" or "light". By default the lab follows the notebook.
        seed: Seeds the env, and the agents that the lab makes.

    Example:
        >>> import gymnasium as gym, gym_frozenq as fq
        >>> mine = fq.lab(gym.make("FrozenQ/Classroom-v0"), seed=0)
        >>> mine.set_tile(14, "H")
        >>> mine.map
        ['SFFF', 'FHFF', 'FFFH', 'FFHG']
    """
    try:
        import anywidget  # noqa: F401
    except ImportError as error:
        raise ImportError(
            _(
                "the lab needs the extra notebook; in a copy of the project, run: pip "
                'install ".[notebook]"'
            )
        ) from error
    from gym_frozenq.lab.widget import LabWidget

    gym_internals.table_shape(env)
    seed = None if seed is None else checks.integer("seed", seed)
    return LabWidget(env, agent, view, theme, seed)
