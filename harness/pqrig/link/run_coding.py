"""Undoes the controller's coding of a buffer."""

from dataclasses import dataclass

from pqrig.link.protocol import CONSTANTS

END_OF_BUFFER = b"\0\0"
_UNWRITTEN = CONSTANTS["RunUnwritten"]
_ZEROS = [bytes(count % _UNWRITTEN) for count in range(256)]


@dataclass(frozen=True, slots=True)
class Readout:
    """A buffer's bytes, with zeros standing in for those at the offsets in `unwritten`."""

    image: bytes
    unwritten: tuple[int, ...] = ()


def decode_buffer(coded: bytes) -> Readout:
    """Decode what came before `END_OF_BUFFER`, where every zero has a count after it."""
    first, *runs = coded.split(b"\0")
    image, unwritten = bytearray(first), list[int]()
    for run in runs:
        if (count := run[0]) >= _UNWRITTEN:
            unwritten += range(len(image), len(image) + count - _UNWRITTEN)
        image += _ZEROS[count] + run[1:]
    return Readout(bytes(image), tuple(unwritten))
