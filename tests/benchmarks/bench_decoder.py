"""The bit-flipping decoder's cycles on each part, beside the paper's."""

from statistics import geometric_mean, mean

from decoder_baseline import PAPER, SETS
from fitted_cores import (
    Bench,
    argument_parser,
    build_ahead,
    print_headings,
    print_row,
    simulator_milliseconds,
)

PARTS = ("xc7a12t", "xc7a100t", "xc7a200t")
HEADINGS = ("Set", "`WIDTH`, `LANES`, `TILE`", "`cycles`", "`compute_cycles`", "Paper", "Speed-up")
TIMED_VECTORS = 200


def suite_of(name):
    return f"ledacrypt-v3/{name}/decode"


def measure_part(bench, part, sets):
    print(f"\n{part}", flush=True)
    build_ahead((suite_of(name), part) for name in sets)
    print_headings(*HEADINGS, *bench.area_headings, "Vectors passed")
    speed_ups = []
    for name in sets:
        sized, result = bench.measure(suite_of(name), part)
        bench.require_exact_cycles(sized, result)
        compute, against_paper = result["compute_cycles"]["max"], ("", "")
        if part in PAPER:
            paper = PAPER[part][SETS.index(name)]
            speed_ups.append(paper / compute)
            against_paper = paper, f"{paper / compute:.2f}"
        size, cycles = sized.shown("WIDTH", "LANES", "TILE"), result["cycles"]["max"]
        print_row(name, size, cycles, compute, *against_paper, *sized.cells, result["passed"])
    if speed_ups:
        overall, lowest = geometric_mean(speed_ups), min(speed_ups)
        print(
            f"\nspeed-up: geometric mean {overall:.2f} (target 2), lowest {lowest:.2f} (target 1)"
        )
        bench.require(lowest >= 1 and (overall >= 2 or sets != SETS), f"{part} misses its target")


def measure_simulation(sets):
    times = {name: simulator_milliseconds(suite_of(name), TIMED_VECTORS)[0] for name in sets}
    print("ms a vector:", ", ".join(f"{name} {time:.1f}" for name, time in times.items()))
    print(f"mean {mean(times.values()):.1f} ms")
    pins, _ = simulator_milliseconds(suite_of("c1"), TIMED_VECTORS, pins=True)
    print(f"c1 through the pins {pins:.1f} ms")


def main():
    parser = argument_parser(__doc__)
    parser.add_argument("--parts", nargs="+", choices=PARTS, help="the xc7a100t with --synthesis")
    parser.add_argument("--sets", nargs="+", choices=SETS, default=SETS)
    parser.add_argument("--simulation", action="store_true", help="time Verilator instead")
    options = parser.parse_args()
    if options.simulation:
        measure_simulation(options.sets)
        return
    bench = Bench(options.synthesis)
    for part in options.parts or (PARTS if options.synthesis else PAPER):
        measure_part(bench, part, options.sets)
    bench.finish()


if __name__ == "__main__":
    main()
