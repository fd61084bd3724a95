"""The pages."""

from collections import defaultdict
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from sqlalchemy import Connection

from pqrig_service import parameters
from pqrig_service.context import Position, Reader, RunId, ShowsImported
from pqrig_service.gate import COOKIE
from pqrig_service.parameters import FilterName, HistogramRequest, Listing, ResultListing
from pqrig_service.queries import boards, results, runs, suites
from pqrig_service.queries.common import find_run
from pqrig_service.rows import BinRow, SuiteRow, TrendRow
from pqrig_service.web import charts
from pqrig_service.web.rendering import render

RECENT_RUNS = 8
LISTED_FAILURES = 50
SUGGESTIONS = 100
_FILTERS: tuple[FilterName, ...] = ("suite", "core", "board", "branch", "label")
router = APIRouter()
Asked = Annotated[Listing, Query()]


def _page(request: Request, name: str, **values: object) -> Response:
    return render(name, request=request, signed_in=COOKIE in request.cookies, **values)


def _choices(connection: Connection, *more: FilterName) -> dict[str, list[str]]:
    return {name: runs.filter_values(connection, name, SUGGESTIONS) for name in _FILTERS + more}


@router.get("/")
def overview(request: Request, reader: Reader, asked: Asked) -> Response:
    with reader() as connection:
        recent, _ = runs.list_runs(connection, asked.model_copy(update={"limit": RECENT_RUNS}))
        latest = suites.latest_suites(connection, asked)
        known_boards = boards.list_boards(connection, asked)
        choices = _choices(connection)
    matrix: dict[tuple[str, str], dict[str, SuiteRow]] = defaultdict(dict)
    # Trouble goes to the top, since nobody scrolls a wall screen.
    for part in sorted(latest, key=lambda part: part.verdict not in ("fail", "error")):
        matrix[part.suite, part.core][part.board] = part
    in_matrix = {part.board for part in latest}
    # A board that broke before its first suite has no cell, and must still be seen.
    shown = [
        board
        for board in known_boards
        if board.board in in_matrix or (board.state == "error" and not asked.board)
    ]
    return _page(
        request,
        "overview",
        recent=recent,
        latest=latest,
        matrix=matrix,
        boards=shown,
        choices=choices,
    )


@router.get("/runs")
def run_list(request: Request, reader: Reader, asked: Asked) -> Response:
    with reader() as connection:
        found, cursor = runs.list_runs(connection, asked)
        choices = _choices(connection, "verdict")
    choices["commit"] = []
    older = cursor and request.url.include_query_params(cursor=cursor).query
    return _page(request, "runs", runs=found, older=older, choices=choices)


@router.get("/runs/{run_id}")
def run_page(request: Request, reader: Reader, run_id: RunId, shows: ShowsImported) -> Response:
    with reader() as connection:
        found = find_run(connection, run_id)
        run = runs.run_detail(connection, found)
        previous = runs.previous_run_id(connection, found)
        bins = suites.histogram_bins(connection, found, HistogramRequest())
        rates = suites.rates_of_run(connection, found)
        first = ResultListing(limit=LISTED_FAILURES)
        failures, more = results.list_failures(connection, found, first, shows)
        diffs = results.first_diffs(connection, found, LISTED_FAILURES, shows)
    by_place: dict[tuple[str, str], list[BinRow]] = defaultdict(list)
    for row in bins:
        by_place[row.suite, row.board].append(row)
    return _page(
        request,
        "run",
        run=run,
        follows_last=run_id.lower() == "last",
        previous=previous,
        histograms={place: charts.bars(rows) for place, rows in by_place.items()},
        rates=rates,
        curves=charts.rate_curves(rates),
        failures=failures,
        more_failures=more,
        bit_maps=[
            (suite, charts.bit_map(group))
            for (suite, _), group in diffs.items()
            if group[0].total_bits > 1
        ],
    )


@router.get("/runs/{run_id}/failures/{position}")
def failure_page(
    request: Request, reader: Reader, run_id: RunId, position: Position, shows: ShowsImported
) -> Response:
    with reader() as connection:
        run = find_run(connection, run_id)
        failure = results.failure_detail(connection, run, position, shows)
    diffs = [(diff, charts.bit_map([diff])) for diff in failure.diffs]
    return _page(request, "failure", run_id=run.id, failure=failure, diffs=diffs)


@router.get("/trends")
def trends_page(request: Request, reader: Reader, asked: Asked) -> Response:
    """Chart one suite on one core and board; where the filters leave several, list them."""
    with reader() as connection:
        latest = suites.latest_suites(connection, asked.model_copy(update={"verdict": []}))
        points = suites.list_suites(connection, asked, TrendRow)[0] if len(latest) == 1 else []
        choices = _choices(connection)
    points.reverse()
    drawn = charts.trend_charts(points)
    return _page(request, "trends", latest=latest, points=points, charts=drawn, choices=choices)


@router.get("/compare")
def compare_page(
    request: Request,
    reader: Reader,
    base: Annotated[str, Query(max_length=36)] = "",
    head: Annotated[str, Query(max_length=36)] = "last",
) -> Response:
    with reader() as connection:
        options, _ = runs.list_runs(connection, parameters.Listing(limit=50))
        if not base and len(options) < 2:
            return _page(request, "compare", rows=None)
        later = find_run(connection, head)
        base = base or runs.previous_run_id(connection, later) or options[1].id
        earlier = find_run(connection, base)
        sides = {
            "base": runs.run_detail(connection, earlier),
            "head": runs.run_detail(connection, later),
        }
        rows = suites.compare(connection, earlier, later)
    return _page(request, "compare", rows=rows, sides=sides, options=options)
