"""What a suite declares about each value that goes into or comes out of a core.

Values are immutable and compare with `==`. Each kind says which Python type holds it.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from pqrig_vectors.errors import require_lower_case

# Which of bytes, bool and tuples a value is follows from its field's kind, not from a static type.
Value = Any
Values = Mapping[str, Value]


@dataclass(frozen=True)
class Bytes:
    """A byte string of `size` bytes, or of at most that many if `variable`. Held as `bytes`."""

    size: int
    variable: bool = False


@dataclass(frozen=True)
class Bits:
    """`blocks` bit vectors or polynomials of `length` bits each, joined with no gap.

    Held as `bytes`: bit i is bit i mod 8 of byte i div 8, and the spare top bits are zero.
    `weight` is the usual number of ones over all blocks, if the value is sparse.
    """

    length: int
    blocks: int = 1
    weight: int | None = None

    @property
    def size(self) -> int:
        return (self.length * self.blocks + 7) // 8


@dataclass(frozen=True)
class Positions:
    """`blocks` lists of exactly `weight` distinct positions below `length`, in any order.

    Held as a tuple with one tuple of ints for each block.
    """

    length: int
    weight: int
    blocks: int = 1


@dataclass(frozen=True)
class Numbers:
    """`count` unsigned integers of `bits` bits each. Held as a tuple of ints."""

    count: int
    bits: int


@dataclass(frozen=True)
class Flag:
    """Held as `bool`."""


Kind = Bytes | Bits | Positions | Numbers | Flag
Role = Literal["input", "output"]


@dataclass(frozen=True)
class Field:
    """One named value of a suite.

    A field with `derive` is another form of the field named by `source`, such as one part of a
    secret key, and is computed from that field's value on demand. A `trace` is an intermediate
    value of the model: an output that a core may expose but need not. One that is `per_pass` holds
    a number for each pass of an iterative algorithm.
    """

    name: str
    kind: Kind
    role: Role
    description: str
    per_key: bool = False
    trace: bool = False
    source: str | None = None
    derive: Callable[[Value], Value] | None = None
    per_pass: bool = False

    def __post_init__(self) -> None:
        require_lower_case([self.name], "field")

    def value_in(self, values: Values) -> Value | None:
        """Return this field's value, or None if `values` has neither it nor its source."""
        if self.name in values:
            return values[self.name]
        if self.derive and self.source and self.source in values:
            return self.derive(values[self.source])
        return None
