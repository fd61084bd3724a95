"""What `pqrig synth` says about an instance, as JSON and on the terminal."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Column, Table

from pqrig.core import Instance
from pqrig.sizing import CostModel
from pqrig.soak.design import SoakInstance
from pqrig.synthesis.parts import (
    MAX_LOGIC_DELAY_NS,
    RESOURCE_NAMES,
    Family,
    Part,
    amount,
    smallest_part,
)
from pqrig.synthesis.report import synthesize
from pqrig_vectors import Suite


def predict(suite: Suite[Any], instance: Instance, family: Family) -> dict[str, Any] | None:
    """The cost model's area and cycles, if the core has one."""
    if not instance.manifest.cost_model:
        return None
    model = CostModel(instance.manifest).predict(instance.identity, family)
    area = model.area
    if isinstance(instance, SoakInstance):
        area = instance.predicted_area(model.cost, family)
    return {**asdict(area), "cycles": model.cost.cycles.get(suite.operation)}


def summarize_synthesis(suite: Suite[Any], instance: Instance, part: Part | None) -> dict[str, Any]:
    """Without a part, the instance is judged against the smallest Artix-7 with room for it."""
    family = part.family if part else "xc7"
    predicted = predict(suite, instance, family)
    report = synthesize(instance, family)
    part = part or smallest_part(report.area)
    shortfalls = part.shortfalls(report.area, report.logic_delay_ns)
    return {
        "suite": suite.name,
        "core": instance.identity.core,
        "build_id": instance.build_id,
        "parameters": instance.parameters,
        "tool": report.tool,
        **asdict(report.area),
        "logic_delay_ns": report.logic_delay_ns,
        "critical_path": list(report.critical_path),
        "part": part.name,
        "budget": asdict(part.budget),
        "fits": not shortfalls,
        "shortfalls": shortfalls,
        "predicted": predicted,
        "cells": dict(report.cells),
        "log": str(report.log),
    }


def print_synthesis(summary: Mapping[str, Any]) -> None:
    console = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
    numbers = {name: n for name, n in summary["parameters"].items() if isinstance(n, int)}
    console.print(f"{summary['core']} and controller for {summary['suite']}")
    console.print(" ".join(f"{name}={number}" for name, number in numbers.items()))

    predicted, delay = summary["predicted"], summary["logic_delay_ns"]
    headings = ("Synthesis", "Predicted", f"{summary['part']} allows")
    table = Table("", *(Column(text, justify="right") for text in headings), box=box.SIMPLE_HEAD)
    for key, name in RESOURCE_NAMES.items():
        prediction = amount(predicted[key]) if predicted else ""
        table.add_row(name, amount(summary[key]), prediction, amount(summary["budget"][key]))
    if delay is not None:
        table.add_row("logic delay, ns", f"{delay:.2f}", "", f"{MAX_LOGIC_DELAY_NS:.2f}")
    if predicted and predicted["cycles"]:
        table.add_row("cycles", "", amount(predicted["cycles"]), "")
    console.print(table)

    console.print(f"A synthesis estimate from {summary['tool']}: nothing was placed or routed.")
    if delay is None:
        console.print("Yosys cannot time this family, so only area was checked.")
    elif delay > MAX_LOGIC_DELAY_NS and summary["critical_path"]:
        console.print(f"Longest path: {' -> '.join(summary['critical_path'])}")
    if summary["fits"]:
        console.print(f"Fits {summary['part']}.", style="green")
    else:
        reasons = "; ".join(summary["shortfalls"])
        console.print(f"Does not fit {summary['part']}: {reasons}.", style="red")
