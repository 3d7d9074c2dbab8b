"""Training comes in batches, and signals wait for the end of one."""

import signal
from concurrent.futures import ThreadPoolExecutor
from itertools import accumulate

import numpy as np
import pytest

from gym_frozenq.training.loop import in_batches
from gym_frozenq.training.signals import deferring_ctrl_c, deferring_signals


@pytest.fixture(autouse=True)
def usual_ctrl_c():
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    after = signal.signal(signal.SIGINT, before)
    assert after is signal.default_int_handler


@pytest.mark.parametrize("seed", range(10))
def test_a_batch_ends_at_each_stop_and_all_episodes_are_run(seed):
    rng = np.random.default_rng(seed)
    episodes = int(rng.integers(1, 50))
    stops = rng.integers(episodes + 1, size=4).tolist()

    def run_batch(done, at_most):
        return range(done, done + rng.integers(1, at_most + 1))

    batches = list(in_batches(run_batch, episodes, stops))
    assert [number for batch in batches for number in batch] == list(range(episodes))
    assert set(stops) <= {0, *accumulate(map(len, batches))}


def test_ctrl_c_waits_for_the_end_of_the_block_however_often_it_is_pressed():
    reached = []
    with pytest.raises(KeyboardInterrupt), deferring_ctrl_c():
        signal.raise_signal(signal.SIGINT)
        signal.raise_signal(signal.SIGINT)
        reached.append("end")
    assert reached == ["end"]


def test_a_second_ctrl_c_can_stop_at_once():
    with deferring_signals([signal.SIGINT], second_ctrl_c_stops=True) as received:
        with deferring_ctrl_c():
            signal.raise_signal(signal.SIGINT)
            assert received == []
        assert received == [signal.SIGINT]
        with pytest.raises(KeyboardInterrupt):
            signal.raise_signal(signal.SIGINT)


def test_another_thread_leaves_the_handlers_alone():
    def handler_inside():
        with deferring_signals([signal.SIGINT]):
            return signal.getsignal(signal.SIGINT)

    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(handler_inside).result() is signal.default_int_handler
