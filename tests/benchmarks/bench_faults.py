"""Which seeded faults the default suite catches, and which valid random vectors alone catch."""

import argparse
import os
import sys
import tempfile
from collections import Counter, defaultdict
from fnmatch import fnmatchcase
from pathlib import Path

from fitted_cores import print_headings, print_row

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT))

from tests.conftest import BUILD_CACHE  # noqa: E402
from tests.faults.catalogue import is_caught, load_faults, plant, run_on  # noqa: E402

RUNS = {
    "Default suite": {},
    "100 valid random vectors": {"cases": "random", "count": 100},
    "5 valid random vectors": {"cases": "random", "count": 5},
}


def finding(report):
    if not is_caught(report):
        return "missed" if report["verdict"] == "pass" else "error"
    first = report["suites"][0]["failures"][0]
    return f"{first['outcome']} at `{first['vector']}`"


def chosen_faults():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "globs", nargs="*", help="such as 'bf_decoder/*'; by default the quick ones"
    )
    # The other benchmarks call their long form that.
    parser.add_argument("--all", "--synthesis", action="store_true", help="take every fault")
    options, faults = parser.parse_args(), load_faults()
    if options.globs:
        chosen = [f for f in faults if any(fnmatchcase(f.id, each) for each in options.globs)]
    else:
        chosen = [fault for fault in faults if fault.quick or options.all]
    if not chosen:
        parser.error("no fault has such a name")
    print(f"{len(chosen)} of {len(faults)} faults")
    return chosen


def main(faults):
    counts = defaultdict(Counter)
    print_headings("Fault", *RUNS)
    for fault in faults:
        with tempfile.TemporaryDirectory() as folder:
            manifest = plant(fault, Path(folder))
            reports = {n: run_on(fault, manifest, max_failures=1, **o) for n, o in RUNS.items()}
        counts[fault.core].update(["all", *(n for n, r in reports.items() if is_caught(r))])
        print_row(fault.id, *map(finding, reports.values()))

    print_headings("Core", "Faults", *RUNS)
    total = sum(counts.values(), Counter())
    for core, count in {**counts, "All": total}.items():
        shares = (f"{count[name]} ({count[name] / count['all']:.0%})" for name in RUNS)
        print_row(core, count["all"], *shares)
    print("\nTarget: the default suite catches every fault.")
    return total["Default suite"] < total["all"]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        BUILD_CACHE.mkdir(parents=True, exist_ok=True)
        (Path(home) / "cache").symlink_to(BUILD_CACHE)
        for name in [name for name in os.environ if name.startswith("PQRIG_")]:
            del os.environ[name]
        os.environ["PQRIG_HOME"] = home
        sys.exit(main(chosen_faults()))
