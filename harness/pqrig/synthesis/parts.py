"""The FPGAs that pqrig knows, and what it means to fit one."""

from dataclasses import astuple, dataclass
from typing import Literal

from pqrig.errors import RequestError
from pqrig_vectors.errors import did_you_mean

Family = Literal["xc7", "ecp5"]

# Both leave room for routing at 100 MHz.
LUT_SHARE = 0.9
MAX_LOGIC_DELAY_NS = 6.0

RESOURCE_NAMES = {"lut": "LUTs", "ff": "flip-flops", "bram36": "block RAMs", "dsp": "DSP blocks"}


@dataclass(frozen=True)
class Area:
    """LUTs include those used as RAM. An 18-kbit block RAM counts as half of `bram36`."""

    lut: float = 0
    ff: float = 0
    bram36: float = 0
    dsp: float = 0

    def __add__(self, other: "Area") -> "Area":
        return Area(*(a + b for a, b in zip(astuple(self), astuple(other), strict=True)))

    def __mul__(self, copies: float) -> "Area":
        return Area(*(copies * amount for amount in astuple(self)))


@dataclass(frozen=True)
class Part:
    name: str
    family: Family
    capacity: Area

    @property
    def budget(self) -> Area:
        """What core and controller may take together."""
        whole = self.capacity
        return Area(int(LUT_SHARE * whole.lut), whole.ff, whole.bram36, whole.dsp)

    def load(self, area: Area) -> float:
        """The share that `area` takes of the budget's scarcest resource."""
        return float(max(getattr(area, key) / getattr(self.budget, key) for key in RESOURCE_NAMES))

    def shortfalls(self, area: Area, logic_delay_ns: float | None = None) -> list[str]:
        """Say why a design does not fit. If it does, the list is empty."""
        reasons = [
            f"{amount(getattr(area, key))} {name}, over the {getattr(self.budget, key):,} allowed"
            for key, name in RESOURCE_NAMES.items()
            if getattr(area, key) > getattr(self.budget, key)
        ]
        if logic_delay_ns is not None and logic_delay_ns > MAX_LOGIC_DELAY_NS:
            reasons.append(
                f"{logic_delay_ns:g} ns of logic delay, over the {MAX_LOGIC_DELAY_NS:g} allowed"
            )
        return reasons


# Smallest first within a family. Artix-7 figures are those of the data sheet DS180.
PARTS = {
    part.name: part
    for part in (
        Part("xc7a12t", "xc7", Area(8_000, 16_000, 20, 40)),
        Part("xc7a15t", "xc7", Area(10_400, 20_800, 25, 45)),
        Part("xc7a25t", "xc7", Area(14_600, 29_200, 45, 80)),
        Part("xc7a35t", "xc7", Area(20_800, 41_600, 50, 90)),
        Part("xc7a50t", "xc7", Area(32_600, 65_200, 75, 120)),
        Part("xc7a75t", "xc7", Area(47_200, 94_400, 105, 180)),
        Part("xc7a100t", "xc7", Area(63_400, 126_800, 135, 240)),
        Part("xc7a200t", "xc7", Area(134_600, 269_200, 365, 740)),
        Part("lfe5u-85f", "ecp5", Area(83_640, 83_640, 104, 156)),
    )
}


def find_part(name: str) -> Part:
    """Package and speed grade may follow the name, as in xc7a35ticsg324-1L."""
    for part in PARTS.values():
        if name.strip().lower().startswith(part.name):
            return part
    hint = did_you_mean(name, PARTS)
    raise RequestError(f"There is no part {name!r}.{hint} The parts are {', '.join(PARTS)}.")


def smallest_part(area: Area) -> Part:
    """The smallest Artix-7 with room for `area`, or the largest if none has."""
    family = [part for part in PARTS.values() if part.family == "xc7"]
    return next((part for part in family if not part.shortfalls(area)), family[-1])


def amount(value: float) -> str:
    """Only block RAMs come in halves."""
    return f"{value:,.1f}".removesuffix(".0")
