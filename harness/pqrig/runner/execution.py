"""Carries out a plan: starts the workers, and stores their results as they come."""

import math
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from threading import Event
from typing import Any

from pqrig.errors import BenchError
from pqrig.records import Result
from pqrig.runner.feed import Done, Feed, random_indices
from pqrig.runner.judge import Judge
from pqrig.runner.observer import Observer
from pqrig.runner.plan import Plan, PlannedSuite
from pqrig.runner.pool import Pool, dask_pool, local_pool
from pqrig.runner.recorder import Recorder
from pqrig.runner.remote import Remainder, work_far
from pqrig.runner.request import RunRequest
from pqrig.runner.worker import Shared, work
from pqrig.store import Store
from pqrig.targets import Target

FLUSH_SECONDS = 0.4
# Simulators and the model's loops run beside threads. Processes take a second or two to start, so
# they help only where the host's own Python has this many vectors of a suite to get through.
PROCESSES_FROM = 10_000
MODEL_PROCESSES_FROM = 10_000_000
# Run here before any go to other processes, to fix the time that a constant-time core must keep.
OPENING_VECTORS = 4

# By board: its suites, each with whatever deals out its vectors.
Tasks = dict[str, list[tuple[PlannedSuite, Any]]]
Work = Callable[[Shared, Target, Any], None]


class Execution:
    """Picks up after whatever results the store already has for the run."""

    def __init__(
        self, store: Store, run_id: str, request: RunRequest, plan: Plan, observer: Observer
    ) -> None:
        self._store, self._run_id, self._request = store, run_id, request
        self._plan, self._observer = plan, observer
        self._first_passes: dict[str, Result] = {}
        self.ran_out_of_time = self.stopped_at_failure_limit = False

    def run(self, targets: Sequence[Target], judge: Judge, stop: Event, began: float) -> None:
        recorder = Recorder(self._store, self._run_id, self._observer)
        recorder.first_passes = self._first_passes
        deadline = began + (self._request.time_budget or math.inf)
        self._observer.limit(deadline)
        shared = Shared(self._request, judge, recorder, stop, deadline)
        try:
            with self._open_pool(targets, stop) as pool:
                shared = replace(shared, pool=pool)
                if self._request.soak:
                    self._soak(shared, targets)
                else:
                    near, far = self._assign(targets, judge, pool)
                    self._run_stage(replace(shared, pool=None), targets, work, near)
                    self._run_stage(shared, targets, work_far, far)
        finally:
            recorder.flush()
        self.ran_out_of_time = time.monotonic() > deadline
        self.stopped_at_failure_limit = shared.has_failed_enough

    def _open_pool(
        self, targets: Sequence[Target], stop: Event
    ) -> AbstractContextManager[Pool | None]:
        request, processes = self._request, targets[0].capacity
        if request.dask is not None:
            return dask_pool(request.dask, request.jobs, request.timeout, stop)
        if request.soak:
            helps = request.soak.model_only and request.count >= MODEL_PROCESSES_FROM
        else:
            helps = len(random_indices(request)) >= PROCESSES_FROM
        return local_pool(processes, stop) if helps and processes > 1 else nullcontext()

    def _soak(self, shared: Shared, targets: Sequence[Target]) -> None:
        from pqrig.soak.work import Ledger, soak

        capacities = {target.name: (shared.pool or target).capacity for target in targets}
        stored = self._store.soak_points(self._run_id)
        tasks: Tasks = defaultdict(list)
        for planned in self._plan.suites:
            points = [point for point in stored if point.suite == planned.suite.name]
            teams = self._teams(planned)
            for team in teams:
                own = [point for point in points if self._counts_for(team, point.board)]
                ledger = Ledger(
                    planned.suite, self._request, own, sum(map(capacities.__getitem__, team))
                )
                for board in team:
                    tasks[board].append((planned, ledger))
            done = sum(point.passed + point.faults for point in points)
            self._observer.plan(planned.suite.name, planned.count * len(teams), done)
        self._run_stage(shared, targets, soak, tasks)

    def _run_stage(
        self, shared: Shared, targets: Sequence[Target], job: Work, tasks: Tasks
    ) -> None:
        # A later round takes over what a lost board left, or spends time that is left over.
        while not shared.is_over:
            left = {
                target: todo
                for target in targets
                if target.name not in self._plan.troubles
                and (todo := [task for task in tasks[target.name] if not task[1].is_empty])
            }
            if not left:
                break
            self._run_round(shared, job, left)

    def _run_round(
        self, shared: Shared, job: Work, left: dict[Target, list[tuple[PlannedSuite, Any]]]
    ) -> None:
        workers = [target for target in left for _ in range((shared.pool or target).capacity)]
        with ThreadPoolExecutor(len(workers)) as threads:
            running = {threads.submit(job, shared, each, left[each]): each for each in workers}
            try:
                while running:
                    ended, _ = wait(running, FLUSH_SECONDS)
                    shared.recorder.flush()
                    for future in ended:
                        target = running.pop(future)
                        try:
                            future.result()
                        except BenchError as error:
                            self._plan.troubles.setdefault(target.name, str(error))
                            self._observer.note(f"Giving up on {target.name}: {error}")
            except BaseException:
                shared.stop.set()
                raise

    def _assign(
        self, targets: Sequence[Target], judge: Judge, pool: Pool | None
    ) -> tuple[Tasks, Tasks]:
        """Return what threads of this process run, and what then goes to the pool."""
        capacities = {target.name: target.capacity for target in targets}
        near: Tasks = defaultdict(list)
        far: Tasks = defaultdict(list)
        indices = random_indices(self._request)
        here = indices[:OPENING_VECTORS] if pool else indices
        for planned in self._plan.suites:
            teams, total_done = self._teams(planned), 0
            for team in teams:
                done, count = self._already_done(planned.suite.name, team, judge)
                total_done += count
                workers = 1 if pool else sum(capacities[board] for board in team)
                feed = Feed(planned.suite, self._request, done, workers, here)
                for board in team:
                    near[board].append((planned, feed))
                    if pool:
                        rest = Remainder(indices[len(here) :], done, pool.capacity)
                        far[board].append((planned, rest))
            self._observer.plan(planned.suite.name, planned.count * len(teams), total_done)
        return near, far

    def _teams(self, planned: PlannedSuite) -> list[list[str]]:
        """Each team of boards runs every vector once."""
        boards = list(planned.identities)
        return [[board] for board in boards] if self._request.each_board else [boards]

    def _counts_for(self, team: list[str], board: str) -> bool:
        """Boards that share a run also inherit the work of one that has left since."""
        return board in team or not self._request.each_board

    def _already_done(self, suite: str, team: list[str], judge: Judge) -> tuple[Done, int]:
        done, count = Done(), 0
        builds = {p.board: p.build_id for p in self._store.suites(self._run_id) if p.suite == suite}
        for result in self._store.select_results(self._run_id, suite, with_values=False):
            if self._counts_for(team, result.board) and result.attempt == 1:
                done.add(result.vector)
                count += 1
                if result.outcome == "pass":
                    judge.note_timing(suite, builds[result.board], result.vector, result.cycles)
                    self._first_passes.setdefault(suite, result)
        return done, count

    @property
    def planned(self) -> int:
        return sum(planned.count * len(self._teams(planned)) for planned in self._plan.suites)

    def shortfalls(self) -> list[str]:
        """Compare the plan with what the store holds, which is what the verdict rests on."""
        parts, problems = self._store.suites(self._run_id), []
        for planned in self._plan.suites:
            for team in self._teams(planned):
                count = sum(
                    part.passed + part.failed + part.expected_failures
                    for part in parts
                    if part.suite == planned.suite.name and self._counts_for(team, part.board)
                )
                # A soak's test of its own checker may add one failure to the plan.
                count = min(count, planned.count) if self._request.soak else count
                if count != planned.count and not (self.ran_out_of_time and count):
                    where = f" on {team[0]}" if self._request.each_board else ""
                    problems.append(
                        f"{planned.suite.name} ran {count} of {planned.count} vectors{where}."
                    )
        return problems
