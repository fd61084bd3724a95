"""The cycles of the BIKE client and server at level 1, beside their targets."""

from fitted_cores import (
    Bench,
    argument_parser,
    build_ahead,
    print_headings,
    print_row,
    simulator_milliseconds,
)

OPERATIONS = ("keygen", "encaps", "decaps")
# The client's part, the server's, the published cycles and the target.
TARGETS = {
    "small": ("xc7a50t", "xc7a35t", 410_000, 200_000),
    "large": ("xc7a200t", "xc7a200t", 56_000, 28_000),
}
CLIENT_PARAMETERS = ("DIGIT", "DEPTH", "SEQUENTIAL", "BITS", "LANES")
TIMED_VECTORS = 40


def measure_target(bench, size):
    client, server, published, target = TARGETS[size]
    build_ahead([("bike-v5.1/l1/keygen", client), ("bike-v5.1/l1/encaps", server)])
    print_headings("Operation", "Part", "Parameters", "Cycles", *bench.area_headings)
    total = 0
    for operation in OPERATIONS:
        part, shown = (server, ["LANES"]) if operation == "encaps" else (client, CLIENT_PARAMETERS)
        sized, result = bench.measure(f"bike-v5.1/l1/{operation}", part)
        cycles = result["compute_cycles"]["max"]
        print_row(operation, part, sized.shown(*shown), cycles, *sized.cells)
        total += cycles
    print(f"\n{size}: {total:,} cycles; target {target:,}; published about {published:,}")
    bench.require(total <= target, f"The {size} instance misses its target")


def measure_simulation():
    print_headings("Operation", "Cycles", "Simulator, CPU ms a vector")
    for operation in OPERATIONS:
        time, result = simulator_milliseconds(f"bike-v5.1/l1/{operation}", TIMED_VECTORS)
        print_row(operation, result["cycles"]["max"], f"{time:.1f}")


def main():
    parser = argument_parser(__doc__)
    parser.add_argument("--sizes", nargs="+", choices=TARGETS, default=list(TARGETS))
    parser.add_argument("--simulation", action="store_true", help="time Verilator instead")
    options = parser.parse_args()
    if options.simulation:
        measure_simulation()
        return
    bench = Bench(options.synthesis)
    for size in options.sizes:
        measure_target(bench, size)
    bench.finish()


if __name__ == "__main__":
    main()
