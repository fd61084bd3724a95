import os
import tty
from contextlib import closing, suppress
from random import Random

from pqrig.link.port import Port


def test_a_full_device_holds_up_no_reply_and_loses_no_byte():
    board, device = os.openpty()
    tty.setraw(device)
    os.set_blocking(board, False)
    data = Random(1).randbytes(200_000)
    unsent, taken = bytearray(data), bytearray()
    with closing(Port(lambda: os.ttyname(device))) as port:
        port.open()
        os.write(board, b"reply")
        assert b"".join(port.exchange(unsent) for _ in range(5)) == b"reply"
        assert 0 < len(unsent) < len(data)
        while len(taken) < len(data):
            with suppress(BlockingIOError):
                while True:
                    taken += os.read(board, len(data))
            port.exchange(unsent)
    os.close(board)
    os.close(device)
    assert taken == data
