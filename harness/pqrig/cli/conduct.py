"""What the commands that give a verdict share: the request, signals, reports and exit status."""

import json
import os
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING, Any

import typer

from pqrig.cli import EXIT_BENCH_ERROR, EXIT_FAIL, options

if TYPE_CHECKING:
    from pqrig.runner import Observer, RunRequest

EXIT_CODES = {"pass": 0, "fail": EXIT_FAIL, "error": EXIT_BENCH_ERROR}


def start_run(given: dict[str, Any], observer: "Observer", stop: Event) -> dict[str, Any]:
    from pqrig import runner

    return runner.run(make_request(given), observer, stop)


def make_request(given: dict[str, Any]) -> "RunRequest":
    """Gather those of a command's arguments that are named like the request's fields."""
    from pydantic import ValidationError

    from pqrig.errors import RequestError
    from pqrig.runner import RunRequest
    from pqrig_vectors.errors import explain

    fields = {name: given[name] for name in RunRequest.model_fields if given.get(name) is not None}
    for name in ("settings", "parameters"):
        fields[name] = options.assignments(given.get(name))
    try:
        return RunRequest(**fields)
    except ValidationError as error:
        raise RequestError(explain(error)) from None


def conclude(
    start: Callable[["Observer", Event], dict[str, Any]],
    json_file: Path | None,
    junit_file: Path | None,
    inputs: list[Path | str | None],
    plot: Path | None = None,
) -> None:
    """Run with progress, write the reports, and exit with the verdict's status."""
    from pqrig.errors import BenchError, RequestError
    from pqrig.plots import check_plot
    from pqrig.reports import junit_xml
    from pqrig.soak.rates import plot_rates, print_rates
    from pqrig.store import open_store
    from pqrig.terminal import print_report, showing_progress

    if plot:
        check_plot(plot)
    for path in filter(None, (json_file, junit_file, plot)):
        clear_report(path, inputs)
    with stop_on_signals() as stop, showing_progress() as observer:
        try:
            report = start(observer, stop)
        except RequestError as error:
            # Ctrl-C reaches the compiler too, whose death then looks like a bad source.
            raise (BenchError("Interrupted.") if stop.is_set() else error) from None
    print_rates(report)
    print_report(report)
    try:
        if json_file:
            json_file.write_text(json.dumps(report, indent=2) + "\n")
        if junit_file:
            with open_store() as store:
                junit_file.write_text(junit_xml(store, report["id"]), encoding="utf-8")
        if plot:
            plot_rates(report, plot)
    except OSError as error:
        print(f"error: Cannot write a report: {error}", file=sys.stderr)
        raise typer.Exit(EXIT_FAIL if report["verdict"] == "fail" else EXIT_BENCH_ERROR) from None
    raise typer.Exit(EXIT_CODES[report["verdict"]])


def clear_report(path: Path, inputs: list[Path | str | None]) -> None:
    """Yesterday's pass must not be left where CI looks, and a bad path must not cost a night."""
    from pqrig.errors import RequestError

    if path.resolve() in [Path(each).resolve() for each in inputs if each]:
        raise RequestError(f"{path} is an input of this run; write the report elsewhere.")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(b"")
    except OSError as error:
        raise RequestError(f"Cannot write {path}: {error.strerror}.") from None


@contextmanager
def stop_on_signals() -> Iterator[Event]:
    """The first signal asks for an orderly end; a second ends the process at once."""
    stop = Event()

    def on_signal(*_: object) -> None:
        if stop.is_set():
            os._exit(EXIT_BENCH_ERROR)
        stop.set()

    before = {each: signal.signal(each, on_signal) for each in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield stop
    finally:
        for each, handler in before.items():
            signal.signal(each, handler)
