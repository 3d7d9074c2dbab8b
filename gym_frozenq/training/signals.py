"""Makes signals such as Ctrl-C wait until training can stop without losing anything."""

import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager


@contextmanager
def deferring_signals(
    numbers: Iterable[int], *, second_ctrl_c_stops: bool = False
) -> Iterator[list[int]]:
    """Gives a list to which these signals are added as they come. They have no other effect."""
    received: list[int] = []

    def note(number: int, _: object) -> None:
        if second_ctrl_c_stops and received and number == signal.SIGINT:
            raise KeyboardInterrupt
        received.append(number)

    with ExitStack() as undo:
        if threading.current_thread() is threading.main_thread():  # no other gets signals
            for number in numbers:
                undo.callback(signal.signal, number, signal.signal(number, note))
        yield received


@contextmanager
def deferring_ctrl_c() -> Iterator[Callable[[], None]]:
    """Holds Ctrl-C back until the block ends, or until it calls the function that it is given."""
    handler, received = signal.getsignal(signal.SIGINT), list[int]()

    def let_through() -> None:
        while received and callable(handler):
            handler(received.pop(), None)

    try:
        with deferring_signals([signal.SIGINT] if callable(handler) else []) as received:
            yield let_through
    finally:
        let_through()
