"""The QC-LDGM cores' mean cycles and area beside the paper's, or the model's speed."""

import time

from fitted_cores import Bench, argument_parser, print_headings, print_row

from pqrig_vectors import get_suite
from pqrig_vectors.ldgm.keys import generate_key

PART = "xc7a100t"
HEADINGS = ("Operation", "`LANES`", "Mean cycles", "Least, median, most", "Paper")
# Hu and Cheung's mean cycles (Table 5), then the targets for mean cycles, LUTs and block RAMs.
GOALS = {
    "sign": ("2,218 or 26,357", (1_100, 23_587, 18)),
    "verify": ("10,780", (5_400, 12_844, 30)),
}
# The targets are for core and key; with small queues they hold for the controller too.
SMALL_VERIFIER = {"LANES": 5, "QUEUE_SLOTS": 4, "RESULT_BYTES": 2048}


def measure_core(bench, operation, count, parameters=None, judged=True):
    """Print the row of that instance, or of the fitted one."""
    name, (paper, targets) = f"ldgm/80/{operation}", GOALS[operation]
    sized, result = bench.measure(name, PART, parameters, cases="random", count=count)
    # These cores mark every cycle as computation, so the mean of `cycles` serves.
    bench.require(result["cycles"] == result["compute_cycles"], f"{name} has unmarked cycles")
    mean = sum(row["mean"] * row["vectors"] for row in result["timing"]) / count
    spread = ", ".join(f"{result['cycles'][key]:,.0f}" for key in ("min", "median", "max"))
    goals = "; ".join(f"{target:,}" for target in targets) if judged else ""
    print_row(operation, sized.shown("LANES"), round(mean), spread, paper, *sized.cells, goals)
    figures = zip((mean, sized.area.lut, sized.area.bram36), targets, strict=True)
    is_met = all(figure <= target for figure, target in figures)
    bench.require(is_met or not judged, f"{name} misses a target")


def seconds(work, *arguments):
    before = time.process_time()
    work(*arguments)
    return time.process_time() - before


def measure_model():
    generate_key(get_suite("ldgm/toy/sign").settings, 0, 0)  # compiles
    for level in "80", "120", "160":
        suites = [get_suite(f"ldgm/{level}/{operation}") for operation in GOALS]
        keys = [seconds(generate_key, suites[0].settings, 1, index) for index in range(3)]
        sign, verify = (10 * seconds(list, each.random_vectors(1, range(100))) for each in suites)
        print(
            f"{level}: key {min(keys):.2f} to {max(keys):.2f} s (target: seconds), "
            f"a vector of sign {sign:.2f} ms, of verify {verify:.2f} ms"
        )


def main():
    parser = argument_parser(__doc__)
    parser.add_argument("--count", type=int, default=2000, help="random vectors for each core")
    parser.add_argument("--large", action="store_true", help=f"add a verifier that fills {PART}")
    parser.add_argument("--model", action="store_true", help="time the model instead")
    options = parser.parse_args()
    if options.model:
        measure_model()
        return
    bench = Bench(options.synthesis)
    print_headings(*HEADINGS, *bench.area_headings, "Targets: cycles; LUT; BRAM36")
    measure_core(bench, "sign", options.count)
    measure_core(bench, "verify", options.count, SMALL_VERIFIER)
    if options.large:
        measure_core(bench, "verify", options.count, judged=False)
    bench.finish()


if __name__ == "__main__":
    main()
