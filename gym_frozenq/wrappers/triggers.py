"""The functions that choose which episodes to record."""

from collections.abc import Callable

import numpy as np

Trigger = Callable[[int], bool]

_CUBES = frozenset(n**3 for n in range(10))


def cubes_then_thousands(episode: int) -> bool:
    """`RecordVideo`'s default trigger. Gymnasium's own cannot be imported without MoviePy."""
    return episode % 1000 == 0 or episode in _CUBES


def first_wanted(trigger: Trigger | None, episodes: range) -> int | None:
    """Asks a copy of a trigger ahead of time. With no such episode, returns the end of the range.

    Returns None if the trigger has to be asked at each episode: if it changes anything, draws, or
    reads what training may change.

    >>> first_wanted(lambda n: n % 500 == 0, range(1, 900)), first_wanted(print, range(1, 900))
    (500, None)
    """
    from gym_frozenq.adapters.copying import GENERATORS, Copier
    from gym_frozenq.adapters.digest import digest_in
    from gym_frozenq.adapters.opaque import Opaque

    copier = Copier()
    try:
        trigger_copy = copier.copy(trigger)
        before = digest_in(copier, trigger_copy)
        wanted = next(filter(trigger_copy, episodes), episodes.stop)
        if digest_in(copier, trigger_copy) != before:
            return None
    except Exception:  # the real trigger will raise it again, if it is not of our own making
        return None
    for part in copier.made():
        is_a_table = isinstance(part, np.ndarray) and part.ndim > 1
        is_ours = type(part).__module__.startswith(("gym_frozenq.", "gymnasium."))
        if is_a_table or is_ours or isinstance(part, (Opaque, *GENERATORS)):
            return None
    return wanted
