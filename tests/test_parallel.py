"""Work on other threads keeps its order, and does not hold up Ctrl-C."""

import signal
import threading

import pytest
from ufmine.parallel import in_parallel, interruptibly


def test_results_keep_their_order():
    assert list(in_parallel(str, range(100))) == [*map(str, range(100))]


def test_ctrl_c_does_not_wait_for_the_call():
    release, finished = threading.Event(), threading.Event()

    def call():
        while not release.wait(0.05):
            signal.pthread_kill(threading.main_thread().ident, signal.SIGUSR1)
        finished.set()

    def interrupt(*_):
        signal.signal(signal.SIGUSR1, signal.SIG_IGN)
        raise KeyboardInterrupt

    signal.signal(signal.SIGUSR1, interrupt)
    try:
        with pytest.raises(KeyboardInterrupt):
            interruptibly(call, size=1 << 30)
        assert not finished.is_set()
    finally:
        release.set()
