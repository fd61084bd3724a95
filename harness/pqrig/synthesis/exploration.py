"""What `pqrig explore` says about a core's sizes: as JSON, on the terminal and as a plot."""

from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Column, Table

from pqrig.core import instantiate
from pqrig.sizing import Candidate, CostModel, choose, front
from pqrig.synthesis.parts import PARTS, RESOURCE_NAMES, Part, amount, smallest_part
from pqrig_vectors import Suite


def summarize_front(
    suite: Suite[Any], core: Path | None, fixed: Mapping[str, object], part: Part | None
) -> dict[str, Any]:
    """With a part, list only what fits it, and mark the instance that `--fit` takes."""
    manifest = instantiate(suite, core, fixed).manifest
    candidates = CostModel(manifest).candidates(suite, part.family if part else "xc7", fixed)
    best = None
    if part:
        best = choose(candidates, part)
        candidates = [best, *(each for each in candidates if each != best and each.fits(part))]
    shown = front(candidates)
    if best and best not in shown:
        shown = sorted([*shown, best], key=lambda each: -each.cycles)
    names = list(dict.fromkeys(name for each in shown for name in each.chosen))

    def describe(candidate: Candidate) -> dict[str, Any]:
        home = part or smallest_part(candidate.safe_area)
        return {
            "parameters": {name: candidate.identity.all_parameters[name] for name in names},
            "cycles": candidate.cycles,
            **asdict(candidate.area),
            "part": home.name if candidate.fits(home) else None,
            "chosen": candidate is best,
        }

    return {
        "suite": suite.name,
        "core": manifest.name,
        "operations": list(shown[0].cost.cycles),
        "front": [describe(candidate) for candidate in shown],
    }


def print_front(summary: Mapping[str, Any]) -> None:
    points = summary["front"]
    keys = [key for key in RESOURCE_NAMES if any(point[key] for point in points)]
    headings = (*points[0]["parameters"], "cycles", *(RESOURCE_NAMES[key] for key in keys))
    columns = (Column(text, justify="right") for text in headings)
    table = Table(*columns, box=box.SIMPLE_HEAD, padding=(0, 0, 0, 1))
    table.add_column("fits", no_wrap=True)
    for point in points:
        table.add_row(
            *map(str, point["parameters"].values()),
            *(amount(point[key]) for key in ("cycles", *keys)),
            (point["part"] or "") + " (chosen)" * point["chosen"],
        )
    # A narrow terminal should wrap the lines, and never shorten a number.
    console = Console(width=1000, markup=False, highlight=False, emoji=False)
    console.print(_title(summary))
    console.print(table)
    console.print("These are predictions; `pqrig synth` checks one.")


def plot_front(summary: Mapping[str, Any], path: Path) -> None:
    from matplotlib.figure import Figure

    points = summary["front"]
    parts = [part for part in PARTS.values() if part.name in {point["part"] for point in points}]
    figure = Figure(figsize=(10, 4.5), layout="constrained")
    figure.suptitle(_title(summary), parse_math=False)
    panels = figure.subplots(1, 2, sharey=True)
    for axes, key in zip(panels, ("lut", "bram36"), strict=True):
        axes.loglog([p[key] for p in points], [p["cycles"] for p in points], ".", label="predicted")
        for point in (point for point in points if point["chosen"]):
            axes.plot(point[key], point["cycles"], "*", markersize=14, label="chosen")
        for part in parts:
            limit = getattr(part.budget, key)
            axes.axvline(limit, color="0.75", linewidth=0.8, zorder=0)
            axes.annotate(
                part.name, (limit, 0.98), xycoords=("data", "axes fraction"),
                rotation=90, ha="right", va="top", fontsize=8, color="0.4",
            )  # fmt: skip
        axes.set_xlabel(RESOURCE_NAMES[key])
    panels[0].set_ylabel("cycles")
    panels[0].legend(loc="lower left")
    figure.savefig(path)


def _title(summary: Mapping[str, Any]) -> str:
    set_name = summary["suite"].rpartition("/")[0]
    return f"{summary['core']} and controller for {set_name}: {' + '.join(summary['operations'])}"
