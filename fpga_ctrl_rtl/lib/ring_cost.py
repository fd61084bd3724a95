"""Cycles and area of the ring arithmetic, for the cost models of the cores that use it.

Cycle counts are exact. Each class's fields are its module's parameters.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

from fpga_ctrl_rtl.lib.rotation_sum_cost import RotationSum
from pqrig.errors import RequestError
from pqrig.synthesis.cost import Memory, ceil_div, clog2, useful_lanes
from pqrig.synthesis.parts import Area

Offer = dict[str, int | str]
# From `start_i` of a word_scan to its first word.
SCAN_LATENCY = 2


def lane_offers(weight: int) -> Iterator[Offer]:
    """TILE follows in the manifest."""
    for lanes in useful_lanes(weight):
        yield {"LANES": lanes}


def karatsuba_offers() -> Iterator[Offer]:
    """Rows of whole 64-bit words, with the levels next to the root sequential.

    Below 16 bits a digit's product costs less than splitting it does.
    """
    for digit, depth in ((16, 2), (16, 3), (24, 3), (16, 4), (20, 4), (24, 4), (16, 5)):
        for sequential in range(min(depth, 2) + 1):
            yield {"DIGIT": digit, "DEPTH": depth, "SEQUENTIAL": 2**sequential - 1}


@dataclass(frozen=True)
class SparseMultiplier:
    p: int
    weight: int
    width: int
    lanes: int
    tile: int

    @cached_property
    def _sum(self) -> RotationSum:
        return RotationSum(self.p, self.width, self.lanes, self.tile, 1, 1, self.weight, 1)

    @property
    def cycles(self) -> int:
        """From `start_i` to `last_o`."""
        lanes = self._sum
        launch = max(lanes.words + SCAN_LATENCY, self.weight + 1 + lanes.job_staging)
        return launch + lanes.last_word(self.weight) + 2

    @property
    def logic(self) -> Area:
        return self._sum.logic + Area(lut=self.width + 80, ff=2 * self.width + 50)

    @property
    def memories(self) -> tuple[Memory, ...]:
        return self._sum.memories


@dataclass(frozen=True)
class DenseMultiplier:
    p: int
    width: int
    digit: int
    depth: int
    sequential: int

    @classmethod
    def of(cls, parameters: Mapping[str, Any]) -> Self:
        return cls(*(parameters[name] for name in ("P", "WIDTH", "DIGIT", "DEPTH", "SEQUENTIAL")))

    def __post_init__(self) -> None:
        if min(self.digit, self.width) < 1 or self.depth < 0 or self._row % self.width:
            raise RequestError(f"DIGIT * 2 ** DEPTH must be a multiple of WIDTH, {self.width}")
        if not 0 <= self.sequential < 2**self.depth:
            raise RequestError(f"SEQUENTIAL must be below 2 ** DEPTH, not {self.sequential}")

    @property
    def words(self) -> int:
        return ceil_div(self.p, self.width)

    def last_word(self, beats: int = 1) -> int:
        """From the factors' first word to the product's last, if one comes every `beats` cycles."""
        rows, slices, words = self._rows, self._slices, self.words
        runs = 3 ** self.sequential.bit_count()
        issued = read = 0
        for column in range(self._columns):
            if column < rows:
                issued = max(issued, (min((column + 1) * slices, words) - 1) * beats)
            issued += runs * max(1, min(column + 1, 2 * rows - 1 - column))
            if column >= rows - 1:
                words_left = words - max(0, column * slices - (words - 1))
                read = max(read, issued + 2 * self.depth + 4 + words_left)
        return read + 2

    @property
    def logic(self) -> Area:
        row, nodes = self._row, 1
        total = Area(lut=220 + 4 * self.width, ff=120 + 2 * self.width + 2 * row)
        # The column's adder, and the choice of one word from each half of the product.
        total += Area(lut=row * (2 if self.sequential else 1) + 0.67 * (row - self.width))
        for level in range(self.depth):
            bits = row >> level
            if self.sequential >> level & 1:
                total += Area(lut=3 * bits, ff=3 * bits) * nodes
            else:
                total += Area(lut=2 * bits, ff=5 * bits) * nodes
                nodes *= 3
        return total + Area(lut=0.55 * self.digit**2, ff=2 * self.digit) * nodes

    @property
    def memories(self) -> tuple[Memory, ...]:
        depth = 1 << max(1, clog2(self._rows))
        return (
            Memory(self.width, depth, 2 * self._slices),
            Memory(self._row, depth),
            Memory(self._row, 1 << max(1, clog2(self._columns - self._rows + 1))),
        )

    @property
    def _row(self) -> int:
        return self.digit << self.depth

    @property
    def _slices(self) -> int:
        return self._row // self.width

    @property
    def _rows(self) -> int:
        return ceil_div(self.words, self._slices)

    @property
    def _columns(self) -> int:
        return ceil_div(2 * self.words, self._slices)


@dataclass(frozen=True)
class PowerPermuter:
    p: int
    width: int
    bits: int

    def __post_init__(self) -> None:
        if self.width < 2 or self.width.bit_count() != 1 or self.bits < 1 or self.width % self.bits:
            raise RequestError("WIDTH must be a power of two, at least 2, and BITS must divide it")

    @property
    def words(self) -> int:
        return ceil_div(self.p, self.width)

    @property
    def beats(self) -> int:
        return self.width // self.bits

    def stream(self, started: int, written: int) -> tuple[int, int]:
        """When the first and last words show, given the cycles of `start_i` and the last write."""
        first = max(written, started + self.bits) + 4 + self.beats
        return first, first + (self.words - 1) * self.beats

    @property
    def logic(self) -> Area:
        index_bits = clog2(self.p)
        copy = Area(lut=self.width / 3 + 2.5 * index_bits, ff=index_bits + clog2(self.width) + 2)
        return copy * self.bits + Area(lut=80, ff=self.width + 40)

    @property
    def memories(self) -> tuple[Memory, ...]:
        return (Memory(self.width, 1 << max(1, clog2(self.words)), self.bits, "block"),)


@dataclass(frozen=True)
class FermatDivider:
    multiplier: DenseMultiplier
    permuter: PowerPermuter

    @classmethod
    def of(cls, parameters: Mapping[str, Any]) -> Self:
        permuter = PowerPermuter(parameters["P"], parameters["WIDTH"], parameters["BITS"])
        return cls(DenseMultiplier.of(parameters), permuter)

    def cycles(self, inverts: bool, uses_b: bool) -> int:
        """From `start_i` to `last_o`."""
        exponent = self.multiplier.p - 2
        chain = exponent.bit_length() + exponent.bit_count() - 2
        product = self.multiplier.last_word(self.permuter.beats)
        started, written = 1, self.permuter.words + SCAN_LATENCY
        for _ in range(chain * inverts + uses_b):
            first, started = self.permuter.stream(started, written)
            written = first + product + 2
        return written if uses_b else self.permuter.stream(started, written)[1] + 2

    @property
    def logic(self) -> Area:
        width = self.permuter.width
        return self.multiplier.logic + self.permuter.logic + Area(3 * width + 60, 3 * width + 40)

    @property
    def memories(self) -> tuple[Memory, ...]:
        return (*self.multiplier.memories, *self.permuter.memories)
