"""A run from request to verdict."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from threading import Event
from typing import Any

from filelock import FileLock, Timeout

from pqrig.errors import BenchError, RequestError
from pqrig.explain.findings import with_findings
from pqrig.home import data_folder
from pqrig.publish import publishing
from pqrig.records import RunInfo, Verdict
from pqrig.reports import run_report
from pqrig.runner.binding import Binding
from pqrig.runner.cycle_gate import Medians, judge_cycles, load_baseline
from pqrig.runner.execution import Execution
from pqrig.runner.judge import Judge
from pqrig.runner.observer import Observer
from pqrig.runner.plan import Plan, choose_suites, choose_targets, make_plan
from pqrig.runner.provenance import new_run, vector_fingerprint
from pqrig.runner.request import RunRequest
from pqrig.store import Store, open_store
from pqrig_vectors import Suite

Report = dict[str, Any]


def run(request: RunRequest, observer: Observer | None = None, stop: Event | None = None) -> Report:
    """Return the report that `--json` writes. Setting `stop` ends the run early, as an error.

    A bad request raises `RequestError` and stores nothing.
    """
    suites = choose_suites(request)
    info = new_run(request, suites)
    with open_store() as store:
        baseline = None
        if request.baseline is not None:
            baseline = load_baseline(store, request.baseline, [suite.name for suite in suites])
        # Kept with the run: by the time that it is resumed, "last" is the run itself.
        info.request["baseline"] = baseline
        return _conduct(store, info, suites, observer or Observer(), stop or Event(), is_new=True)


def resume(run_id: str, observer: Observer | None = None, stop: Event | None = None) -> Report:
    """Run what a stored run left undone, with the same options and seed."""
    with open_store() as store:
        info = store.find_run(run_id)
        if "options" not in info.request:
            raise RequestError(f"Run {info.id} was not started by `pqrig run` on this bench.")
        if store.run(info.id).verdict == "pass":
            raise RequestError(f"Run {info.id} has passed; there is nothing to resume.")
        request = RunRequest.model_validate(info.request["options"])
        suites = choose_suites(request)
        if vector_fingerprint(request, suites) != info.request["vectors"]:
            raise RequestError(f"The vectors have changed since run {info.id}; start a new run.")
        return _conduct(store, info, suites, observer or Observer(), stop or Event(), is_new=False)


def _conduct(
    store: Store,
    info: RunInfo,
    suites: list[Suite[Any]],
    observer: Observer,
    stop: Event,
    is_new: bool,
) -> Report:
    began = time.monotonic()
    request = RunRequest.model_validate(info.request["options"])
    judge = Judge(request, [suite.name for suite in suites])
    targets = choose_targets(request, observer.note)
    with ExitStack() as stack:
        stack.enter_context(_sole_writer(info.id))
        troubles = {}
        for target in targets:
            try:
                stack.enter_context(target.claim(stop))
            except BenchError as error:
                troubles[target.name] = str(error)
        plan = make_plan(request, suites, targets, troubles)
        if is_new:
            store.start_run(info)
        else:
            _check_same_job(store, info.id, request, plan)
            store.reopen_run(info.id)
        if not request.local:
            stack.enter_context(publishing(store, info.id))

        execution = Execution(store, info.id, request, plan, observer)
        try:
            execution.run(targets, judge, stop, began)
        except (BenchError, RequestError) as error:
            # If the store is what failed, the run goes stale and then reads as ended.
            with suppress(BenchError):
                store.finish_run(info.id, "error", str(error), plan.skipped)
                return run_report(store, info.id)
            raise
        except BaseException as error:
            store.finish_run(info.id, "error", f"pqrig stopped: {error!r}", plan.skipped)
            raise
        for target in targets:
            trouble = plan.troubles.get(target.name)
            store.record_board(info.id, target.name, "error" if trouble else "ok", trouble)
        verdict, remarks = _conclude(store, info, request, plan, execution, stop.is_set())
        store.finish_run(info.id, verdict, " ".join(remarks) or None, plan.skipped)
    return with_findings(run_report(store, info.id), store, judge.tallies)


def _conclude(
    store: Store,
    info: RunInfo,
    request: RunRequest,
    plan: Plan,
    execution: Execution,
    was_stopped: bool,
) -> tuple[Verdict, list[str]]:
    """Judge the run as a whole. The store turns any verdict into `fail` if a vector failed."""
    shortfalls = execution.shortfalls()
    verdict: Verdict = "error" if plan.troubles or shortfalls else "pass"
    remarks = [
        trouble if board in trouble or not request.boards else f"{board}: {trouble}"
        for board, trouble in plan.troubles.items()
    ]
    remarks += shortfalls
    if execution.stopped_at_failure_limit:
        remarks.insert(0, f"Stopped at failure {request.max_failures}, as asked.")
    elif shortfalls:
        if was_stopped:
            remarks.insert(0, "Interrupted.")
        remarks.append(f"`pqrig resume {info.id[:8]}` runs the rest.")
    elif execution.ran_out_of_time:
        remarks.append(
            f"The time budget ended the run, with {execution.planned:,} vectors planned."
        )

    baseline: Medians | None = info.request["baseline"]
    if baseline is not None:
        regressed, findings = judge_cycles(
            run_report(store, info.id), baseline, request.max_slowdown
        )
        verdict = "fail" if regressed else verdict
        remarks += findings
    return verdict, remarks + _caveats(plan)


def _caveats(plan: Plan) -> list[str]:
    """Say where the manifest makes a pass mean less than usual."""
    omitted: set[str] = set()
    own_settings: set[str] = set()
    for planned in plan.suites:
        for identity in planned.identities.values():
            omitted.update(Binding(planned.suite, identity).omitted)
            own_settings.update(identity.own_settings)
    sentences = {
        "Not compared, since the core omits it: {}.": omitted,
        "Judged by the core's own {}, not the set's.": own_settings,
    }
    return [text.format(", ".join(sorted(names))) for text, names in sentences.items() if names]


def _check_same_job(store: Store, run_id: str, request: RunRequest, plan: Plan) -> None:
    """One verdict is about one design, and work left undone must not just drop out of the plan."""
    now = {planned.suite.name: planned.identities for planned in plan.suites}
    for before in store.suites(run_id):
        identities = now.get(before.suite, {})
        if (identity := identities.get(before.board)) is not None:
            if identity.build_id != before.build_id:
                raise RequestError(f"The core has changed since run {run_id}; start a new run.")
        elif not plan.troubles and (request.each_board or not identities):
            raise RequestError(
                f"{before.board} no longer runs {before.suite}, as it did in run {run_id}; "
                "start a new run."
            )
    present = {board for identities in now.values() for board in identities} | set(plan.troubles)
    for board in store.boards(run_id) if request.each_board else ():
        if board.state == "error" and board.board not in present:
            raise RequestError(f"Run {run_id} still needs {board.board}; start a new run.")


@contextmanager
def _sole_writer(run_id: str) -> Iterator[None]:
    path = data_folder() / "locks" / f"{run_id}.lock"
    lock = FileLock(path, blocking=False)
    try:
        lock.acquire()
    except Timeout:
        raise RequestError(f"Run {run_id} is still running.") from None
    try:
        yield
    finally:
        lock.release()
        path.unlink(missing_ok=True)
