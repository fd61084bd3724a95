"""What a stretch of a soak came to."""

from collections import Counter
from dataclasses import dataclass, field, replace

from pqrig.records import Result
from pqrig.soak.jobs import Seen
from pqrig.soak.points import LISTED_INDICES, Counts, SoakPoint
from pqrig.store.histogram import Histogram


@dataclass
class Tally:
    """`passed` includes the decoding failures. The core's faults are in `results`."""

    passed: int = 0
    decoding_failures: int = 0
    faults: int = 0
    spot_checks: int = 0
    failing_indices: list[int] = field(default_factory=list)
    timings: Counter[tuple[int, int]] = field(default_factory=Counter)
    results: list[Result] = field(default_factory=list)

    def add_pass(self, seen: Seen) -> None:
        self.passed += 1
        self.timings[seen.cycles, seen.compute_cycles] += 1
        self.add_decoding_failures([seen.index] * seen.fails)

    def add_decoding_failures(self, indices: list[int]) -> None:
        self.decoding_failures += len(indices)
        self.failing_indices += indices
        if len(self.failing_indices) > 2 * LISTED_INDICES:
            self.failing_indices = sorted(self.failing_indices)[:LISTED_INDICES]

    def added_to(self, point: SoakPoint) -> SoakPoint:
        indices = sorted([*point.failing_indices, *self.failing_indices])
        return replace(
            point,
            passed=point.passed + self.passed,
            decoding_failures=point.decoding_failures + self.decoding_failures,
            faults=point.faults + self.faults,
            spot_checks=point.spot_checks + self.spot_checks,
            failing_indices=tuple(indices[:LISTED_INDICES]),
            cycles=self._counted(point.cycles, 0),
            compute_cycles=self._counted(point.compute_cycles, 1),
        )

    def _counted(self, before: Counts, measure: int) -> Counts:
        counts = Counter(dict(before))
        for timing, vectors in self.timings.items():
            # Zero is what a core gives that never raises its marker.
            if timing[measure]:
                counts[timing[measure]] += vectors
        histogram = Histogram()
        histogram.add(counts)
        kept = histogram.clamped()
        if kept and max(kept) != histogram.highest:
            # Rounding must not cost the slowest vector its exact count.
            kept += Counter({max(counts): 1})
            kept -= Counter({max(histogram.clamped()): 1})
        return tuple(sorted(kept.items()))
