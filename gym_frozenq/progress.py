"""A progress bar for analysis, which shows only when the work turns out to be slow."""

import sys
import time
from collections.abc import Iterable, Iterator, Sized
from multiprocessing import parent_process
from typing import TypeVar

from gym_frozenq.locales import _

_Item = TypeVar("_Item")
DELAY = 1.0  # seconds


def progress(items: Iterable[_Item], label: str, total: int | None = None) -> Iterator[_Item]:
    """Passes items on. After `DELAY`, a bar on stderr counts them until the loop is left.

    Args:
        items: What the loop goes through.
        label: The words beside the bar, marked with `N_`.
        total: How many there are, if that is known and they have no `len`.
    """
    if total is None and isinstance(items, Sized):
        total = len(items)
    rest, slow_from = iter(items), time.monotonic() + DELAY
    for done, item in enumerate(rest, 1):
        yield item
        if time.monotonic() >= slow_from:
            if not sys.stderr or parent_process():  # no console, or one that workers share
                yield from rest
                return
            from tqdm import tqdm  # only now, since it takes longer to load than a small job takes

            yield from tqdm(rest, _(label), total, leave=False, initial=done, unit="")
