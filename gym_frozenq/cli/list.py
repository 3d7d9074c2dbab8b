"""`frozenq list`."""

from argparse import Namespace

from gym_frozenq.envs.registry import LAKES
from gym_frozenq.locales import _


def list_command(options: Namespace) -> int:
    """Runs `frozenq list`."""
    print("\n".join(f"{env_id:<26}{_(entry.idea)}" for env_id, entry in LAKES.items()))
    return 0
