"""Gives a run the global random generators, seeded from its own seed."""

import random
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar

import numpy as np

# All threads share the global generators, so a thread must hold this lock to use them.
GLOBALS_LOCK: ContextVar[threading.Lock] = ContextVar("globals_lock", default=threading.Lock())  # noqa: B039


@contextmanager
def seeded_globals(seed: int) -> Iterator[int]:
    """Seeds `random`, `np.random` and torch, if that is loaded, and afterwards puts them back.

    Yields:
        One more seed, for the env's `action_space`.
    """
    # The env draws from the seed itself, and our agents from its child 1.
    stream = np.random.SeedSequence(seed, spawn_key=[2])
    for_random, for_numpy, for_actions, for_torch = stream.generate_state(4).tolist()
    with GLOBALS_LOCK.get(), ExitStack() as restore:
        # A sweep inside this run gets a lock of its own, or it would wait for ever.
        restore.callback(GLOBALS_LOCK.reset, GLOBALS_LOCK.set(threading.Lock()))
        restore.callback(random.setstate, random.getstate())
        random.seed(for_random)
        restore.callback(np.random.set_state, np.random.get_state(legacy=False))  # noqa: NPY002
        np.random.seed(for_numpy)  # noqa: NPY002
        if torch := sys.modules.get("torch"):
            for each in (torch.default_generator, *torch.cuda.default_generators):
                restore.callback(each.set_state, each.get_state())
                each.manual_seed(for_torch)
        yield for_actions
