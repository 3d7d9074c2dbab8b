"""`frozenq list`."""

from argparse import Namespace

from gym_frozenq.envs.registry import LAKES, PROCEDURAL_ID, PROCEDURAL_IDEA
from gym_frozenq.locales import _


def list_command(options: Namespace) -> int:
    """Runs `frozenq list`."""
    ideas = {env_id: entry.idea for env_id, entry in LAKES.items()}
    for env_id, idea in {**ideas, PROCEDURAL_ID: PROCEDURAL_IDEA}.items():
        print(f"{env_id:<26}{_(idea)}")
    return 0
