"""`frozenq list`."""

from argparse import Namespace

from gym_frozenq.envs.registry import LAKES, PROCEDURAL_DESCRIPTION, PROCEDURAL_ID
from gym_frozenq.locales import _


def list_command(options: Namespace) -> int:
    """Runs `frozenq list`."""
    lakes = {env_id: entry.description for env_id, entry in LAKES.items()}
    for env_id, description in {**lakes, PROCEDURAL_ID: PROCEDURAL_DESCRIPTION}.items():
        print(f"{env_id:<26}{_(description)}")
    return 0
