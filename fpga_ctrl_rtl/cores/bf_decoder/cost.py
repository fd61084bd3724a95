"""The decoder's cost model. Its cycle count is exact."""

from collections.abc import Iterator, Mapping
from typing import Any

from fpga_ctrl_rtl.lib.rotation_sum_cost import RotationSum
from pqrig.synthesis.cost import Cost, clog2, useful_lanes
from pqrig.synthesis.parts import Area

# A lane of 256 bits needs a fifth multiplexer for each bit, and has few words to spread the fixed
# cycles of a pass over.
WIDTHS = (32, 64, 128)
TILE_DEPTHS = (32, 64, 128)
# From a pass's last sum to its last write, and from the very last sum to `done_o`.
WRITE_BACK_CYCLES = 2
FINISH_CYCLES = 4


def candidates(settings: Any) -> Iterator[dict[str, int | str]]:
    v = settings.v
    # An even count lets the lanes be staged in pairs.
    fewest = set(useful_lanes(v))
    lane_counts = sorted(fewest | {lanes + lanes % 2 for lanes in fewest if 16 < lanes < v})
    for width in WIDTHS:
        yield {"WIDTH": width, "LANES": v}
        for lanes in lane_counts[:-1]:
            for depth in TILE_DEPTHS:
                tile = f"ceil_div(p, WIDTH * ceil_div(p, WIDTH * {depth}))"
                yield {"WIDTH": width, "LANES": lanes, "TILE": tile}


def estimate(parameters: Mapping[str, Any]) -> Cost:
    n0, p, v, width = (parameters[name] for name in ("N0", "P", "V", "WIDTH"))
    iterations, planes = parameters["ITERATIONS"], clog2(v + 2)
    lanes = RotationSum(
        p, width, parameters["LANES"], parameters["TILE"], 2, planes, v, parameters["FETCH"]
    )
    first_launch = max(lanes.job_staging, lanes.words + WRITE_BACK_CYCLES + 1)
    waiting = lanes.next_launch(v, waits=True, resumed=lanes.last_word(v) + WRITE_BACK_CYCLES)
    # The pass after each count and after an iteration's last update waits for its writes.
    passes = (iterations * (n0 + 1) - 1) * waiting + iterations * (n0 - 1) * lanes.next_launch(v)
    cycles = first_launch + passes + lanes.last_word(v) + FINISH_CYCLES
    own = Area(
        lut=width * (planes / 4 + 3) + 6 * parameters["ROWS"] + 60,
        ff=width * 3.3 + 100,
    )
    return Cost({"decode": cycles}, lanes.logic + own, lanes.memories)
