"""A port that passes bytes on at a real line's pace, once a millisecond as a USB adapter does."""

import os
import time
import tty
from contextlib import contextmanager, suppress
from multiprocessing import get_context

TICK_SECONDS = 0.001


@contextmanager
def paced_line(port, baud):
    """Yield the port for the host. The relay is another process, so it adds no time to ours."""
    board = os.open(port, os.O_RDWR | os.O_NOCTTY | os.O_NONBLOCK)
    host, slave = os.openpty()
    tty.setraw(slave)
    os.set_blocking(host, False)
    relay = get_context("fork").Process(target=_relay, args=(host, board, baud / 10))
    relay.start()
    try:
        yield os.ttyname(slave)
    finally:
        relay.kill()
        relay.join()
        for descriptor in (board, host, slave):
            os.close(descriptor)


def _relay(host, board, bytes_a_second):
    ways, before = [(host, board, bytearray()), (board, host, bytearray())], time.monotonic()
    while True:
        time.sleep(TICK_SECONDS)
        now = time.monotonic()
        # Time that the line stood idle is gone: it earns nothing for a later tick.
        allowed, before = int((now - before) * bytes_a_second), now
        for source, sink, held in ways:
            with suppress(BlockingIOError):
                while len(held) < allowed:
                    held += os.read(source, allowed - len(held))
            with suppress(BlockingIOError):
                del held[: os.write(sink, held[:allowed])]
