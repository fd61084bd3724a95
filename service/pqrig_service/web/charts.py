"""The geometry of the charts; `templates/charts.html` draws them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from math import floor, log10

from pqrig.records import FieldDiff
from pqrig_service.rows import BinRow, RateRow, TrendRow

# The plot area within a picture of 480 by 200.
LEFT, RIGHT, TOP, BOTTOM = 78, 468, 12, 172
MAP_COLUMNS, MAP_ROWS = 64, 16
MOST_PASS_MARKS = 100


def _along(value: float, low: float, high: float, start: float, end: float) -> float:
    share = (value - low) / (high - low) if high > low else 0.5
    return round(start + share * (end - start), 1)


@dataclass(frozen=True)
class Point:
    x: float
    y: float
    value: float
    row: TrendRow


@dataclass(frozen=True)
class LineChart:
    title: str
    lines: dict[str, list[Point]]
    ticks: list[tuple[float, float]]

    @property
    def marks(self) -> list[Point]:
        """The line has every run. Where marks would hide each other, only passes are left out."""
        points = next(iter(self.lines.values()))[::-1]
        step = -(-len(points) // MOST_PASS_MARKS)
        return [p for at, p in enumerate(points) if at % step == 0 or p.row.verdict != "pass"][::-1]


def line_chart(
    title: str, rows: Sequence[TrendRow], fields: dict[str, str], scale: float = 1
) -> LineChart | None:
    """One line for each of `fields`, which maps a legend's entry to a field of the rows."""
    series = {
        name: [(row, value * scale) for row in rows if (value := getattr(row, field)) is not None]
        for name, field in fields.items()
    }
    values = [value for line in series.values() for _, value in line]
    if not values:
        return None
    low, high = min(values), max(values)
    first, last = rows[0].started_at.timestamp(), rows[-1].started_at.timestamp()

    def point(row: TrendRow, value: float) -> Point:
        x = _along(row.started_at.timestamp(), first, last, LEFT + 8, RIGHT - 8)
        return Point(x, _along(value, low, high, BOTTOM - 8, TOP), value, row)

    return LineChart(
        title,
        {name: [point(*pair) for pair in line] for name, line in series.items() if line},
        [(point(rows[0], value).y, value) for value in {low, (low + high) / 2, high}],
    )


def trend_charts(rows: Sequence[TrendRow]) -> list[LineChart]:
    cycles = {"median": "cycles_median", "95th percentile": "cycles_p95", "maximum": "cycles_max"}
    charts = (
        line_chart("Cycles", rows, cycles),
        line_chart("Compute cycles", rows, {"median": "compute_cycles_median"}),
        line_chart("Time at the core's clock, µs", rows, {"median": "time_median_us"}),
        line_chart("Pass rate, %", rows, {"pass rate": "pass_ratio"}, 100),
        line_chart("Vectors a second", rows, {"throughput": "vectors_per_second"}),
        line_chart("Link faults", rows, {"errors": "link_errors", "retries": "retries"}),
    )
    return [chart for chart in charts if chart]


@dataclass(frozen=True)
class RatePoint:
    """Without a failure there is only `high`."""

    x: float
    y: float | None
    low: float | None
    high: float
    row: RateRow


@dataclass(frozen=True)
class RateCurve:
    points: list[RatePoint]
    # Each with its power of ten.
    ticks: list[tuple[float, int]]


def rate_curves(rows: Sequence[RateRow]) -> list[RateCurve]:
    """One for each suite and board that has a rate or a bound at several weights."""
    groups: dict[tuple[str, str | None], list[RateRow]] = {}
    for row in rows:
        if row.rate_high:
            groups.setdefault((row.suite, row.board), []).append(row)
    return [_rate_curve(group) for group in groups.values() if len(group) > 1]


def _rate_curve(rows: Sequence[RateRow]) -> RateCurve:
    lowest = min(-1, *(floor(log10(row.rate_low or row.rate_high or 1)) for row in rows))

    def height(rate: float) -> float:
        return _along(log10(rate), lowest, 0, BOTTOM - 8, TOP)

    points = [
        RatePoint(
            _along(row.weight, rows[0].weight, rows[-1].weight, LEFT + 8, RIGHT - 8),
            height(row.rate) if row.rate else None,
            height(row.rate_low) if row.rate_low else None,
            height(row.rate_high or 1),
            row,
        )
        for row in rows
    ]
    powers = range(0, lowest - 1, lowest // 6)
    return RateCurve(points, [(height(10**power), power) for power in powers])


@dataclass(frozen=True)
class Bar:
    x: float
    width: float
    height: float
    bin: BinRow


def bars(bins: Sequence[BinRow]) -> list[Bar]:
    tallest = max(row.vectors for row in bins)
    step = (RIGHT - LEFT) / len(bins)
    # A lone outlier is what one looks for, so no bar that has a vector may vanish.
    heights = (max(2, (BOTTOM - TOP) * row.vectors / tallest) for row in bins)
    return [
        Bar(round(LEFT + index * step, 1), round(step * 0.9, 1), round(height, 1), row)
        for index, (row, height) in enumerate(zip(bins, heights, strict=True))
        if row.vectors
    ]


@dataclass(frozen=True)
class BitMap:
    """A field as rows of cells, with the number of wrong bits in each cell that has any."""

    field: str
    total_bits: int
    bits_per_cell: int
    cells: int
    wrong: Counter[int]
    differing_bits: int
    vectors: int
    columns: int = MAP_COLUMNS


def bit_map(diffs: Sequence[FieldDiff]) -> BitMap:
    """Lay the differences of one field in several vectors over each other."""
    # Where only the lowest positions were kept, they would tilt the picture.
    diffs = [diff for diff in diffs if len(diff.positions) == diff.differing_bits] or diffs
    total = max(1, *(diff.total_bits for diff in diffs))
    # A power of two, so that a fault in a word or lane of the core lines up in columns.
    bits_per_cell = 1 << ((total - 1) // (MAP_COLUMNS * MAP_ROWS)).bit_length()
    wrong = Counter(bit // bits_per_cell for diff in diffs for bit in diff.positions if bit < total)
    differing = sum(diff.differing_bits for diff in diffs)
    cells = -(-total // bits_per_cell)
    return BitMap(diffs[0].field, total, bits_per_cell, cells, wrong, differing, len(diffs))
