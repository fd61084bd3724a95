"""The McEliece decoder's cycles at 6960119 on each part, beside the paper's."""

from fitted_cores import Bench, argument_parser, build_ahead, print_headings, print_row, simulate

SUITE = "mceliece-r4/6960119/decode"
SETS = ("348864", "460896", "6688128", "6960119", "8192128")
OPERATIONS = ("decode", "decaps", "encaps")
PAPER_CYCLES = 13185  # Fallnich et al. 2024, without a validity check
TARGETS = {"xc7a100t": PAPER_CYCLES, "xc7a200t": 6500}
HEADINGS = ("Part", "`LANES`, `GROUPS`", "`compute_cycles`", "Target", "Paper", "Validity check")


def measure_parts(bench, parts):
    build_ahead((SUITE, part) for part in parts)
    print_headings(*HEADINGS, *bench.area_headings, "LUTs x cycles, millions", "Vectors passed")
    for part in parts:
        sized, result = bench.measure(SUITE, part)
        compute, target = result["compute_cycles"]["max"], TARGETS[part]
        cycles = compute, target, PAPER_CYCLES, result["cycles"]["max"] - compute
        product = round(sized.area.lut * compute / 1e6)
        size = sized.shown("LANES", "GROUPS")
        print_row(part, size, *cycles, *sized.cells, product, result["passed"])
        bench.require_exact_cycles(sized, result)
        bench.require(compute <= target, f"{part} misses its target")


def measure_sets():
    """The default instances' cycles; for encaps, those of a first attempt that succeeds."""
    print_headings("Set", *OPERATIONS)
    for name in SETS:
        results = (simulate(f"mceliece-r4/{name}/{operation}") for operation in OPERATIONS)
        print_row(name, *(result["cycles"]["min"] for result in results))


def main():
    parser = argument_parser(__doc__)
    parser.add_argument("--parts", nargs="+", choices=TARGETS, default=list(TARGETS))
    parser.add_argument("--sets", action="store_true", help="count all three cores at every set")
    options = parser.parse_args()
    if options.sets:
        measure_sets()
        return
    bench = Bench(options.synthesis)
    measure_parts(bench, options.parts)
    bench.finish()


if __name__ == "__main__":
    main()
