"""Shows a report's failure rates, as a table and as a curve."""

from pathlib import Path
from typing import Any

from rich import box
from rich.table import Table

from pqrig.soak.model import ModelTarget
from pqrig.soak.points import CONFIDENCE
from pqrig.terminal import plain_console

INTERVAL = f"{CONFIDENCE:.0%} interval"


def print_rates(report: dict[str, Any]) -> None:
    console = plain_console()
    for suite in (suite for suite in report["suites"] if suite.get("failure_rates")):
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
        for heading in ("weight", "vectors", "faults", "decoding failures", "rate", INTERVAL):
            table.add_column(heading, justify="right", no_wrap=True)
        for row in suite["failure_rates"]:
            counts = (f"{row[name]:,}" for name in ("vectors", "faults", "decoding_failures"))
            weight = ", ".join(filter(None, [row["board"], str(row["weight"])]))
            table.add_row(weight, *counts, *_rate(row))
        console.width = max(console.width, 100)
        alone = ", on the model alone: no core was tested" * (suite["core"] == ModelTarget.name)
        console.print(f"Failure rate of {suite['suite']}{alone}", table, "")


def _rate(row: dict[str, Any]) -> tuple[str, str]:
    if row["rate_high"] is None:
        return "unknown", ""
    low, high = row["rate_low"], row["rate_high"]
    # With fewer digits, a narrow interval would read as a point.
    digits = next((n for n in range(3, 12) if f"{low:.{n}g}" != f"{high:.{n}g}"), 12)
    rate = f"{row['rate']:.{digits}g}" if row["rate"] else f"< {high:.{digits}g}"
    return rate, f"{low:.{digits}g} to {high:.{digits}g}"


def plot_rates(report: dict[str, Any], path: Path) -> None:
    from matplotlib.figure import Figure
    from matplotlib.ticker import MaxNLocator

    figure = Figure(figsize=(7, 4.5), layout="constrained")
    axes = figure.subplots()
    curves: dict[str, list[dict[str, Any]]] = {}
    for suite in report["suites"]:
        for row in suite["failure_rates"]:
            name = ", ".join(filter(None, [suite["suite"], suite["core"], row["board"]]))
            curves.setdefault(name, []).append(row)
    for name, rows in curves.items():
        rated = [row for row in rows if row["rate"]]
        bounded = [row for row in rows if row["rate_high"] and not row["rate"]]
        weights, rates = _column(rated, "weight"), _column(rated, "rate")
        label = f"{name}, with {INTERVAL}".replace("$", r"\$")
        (line,) = axes.plot(weights, rates, "o-", markersize=4, label=label)
        color = line.get_color()
        axes.vlines(weights, _column(rated, "rate_low"), _column(rated, "rate_high"), color=color)
        if bounded:
            bounds = _column(bounded, "weight"), _column(bounded, "rate_high")
            axes.plot(*bounds, "v", color=color, fillstyle="none", label="no failure: upper bound")
    axes.set(yscale="log", xlabel="error weight", ylabel="decoding failure rate")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.grid(color="0.9")
    if curves:
        axes.legend(loc="lower right", fontsize=8)
    figure.savefig(path)


def _column(rows: list[dict[str, Any]], name: str) -> list[float]:
    return [row[name] for row in rows]
