"""Cycles and area of ldgm_search.sv, for the signer's and the verifier's cost models."""

from collections.abc import Mapping
from typing import Any

from pqrig.synthesis.cost import useful_lanes
from pqrig.synthesis.parts import Area

CYCLES_PER_STEP = 3
CYCLES_BETWEEN_TRIES = 4
# The encoder skips ahead a little less than once for each position that it gives.
STEPS_PER_POSITION = 1.8


def mean_with_search(parameters: Mapping[str, Any], other_cycles: int) -> float:
    """The mean time until both the search and other work, started together, are over."""
    one_try = CYCLES_PER_STEP * STEPS_PER_POSITION * parameters["W"] + CYCLES_BETWEEN_TRIES
    miss, counters = 1 - 0.5 ** parameters["Z"], 1 << parameters["COUNTER_BITS"]
    # Each try that is reached adds what lies past the end of the other work.
    overruns = (
        min(max((done + 1) * one_try - other_cycles, 0), one_try) for done in range(counters)
    )
    return other_cycles + float(sum(miss**done * late for done, late in enumerate(overruns)))


def search_area(parameters: Mapping[str, Any]) -> Area:
    bits = parameters["DIGEST_BITS"] + parameters["COUNTER_BITS"]
    return Area(lut=3 * bits + 250, ff=bits + 100, dsp=2)


def lane_counts(items: int, most: int) -> list[int]:
    return [lanes for lanes in useful_lanes(items) if lanes <= most]
