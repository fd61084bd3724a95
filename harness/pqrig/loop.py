"""Repeats one vector on the board, with the link out of the way, for power and margin tests."""

import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from threading import Event
from typing import Any

from pqrig.errors import BenchError
from pqrig.link.jobs import ARGUMENT_RANGE, Job
from pqrig.link.protocol import FAULT_HANG
from pqrig.records import LinkStats, Verdict
from pqrig.runner import RunRequest
from pqrig.runner.binding import Binding
from pqrig.runner.judge import Judge, Trial
from pqrig.targets import Target
from pqrig_vectors import Suite, Vector

# The controller reports once a batch, so this is how often progress shows.
BATCH_SECONDS = 0.5


@dataclass
class LoopResult:
    iterations: int = 0
    mismatches: int = 0
    cycles: int | None = None
    verdict: Verdict = "error"
    message: str = ""


def run_loop(
    request: RunRequest,
    target: Target,
    suite: Suite[Any],
    vector: Vector,
    iterations: int | None,
    stop: Event,
    on_progress: Callable[[LoopResult], None] = lambda result: None,
) -> LoopResult:
    """Repeat `iterations` times, or until `stop` if that is None.

    The first answer of each batch is compared with the model bit for bit, and the controller
    compares the CRC of the others with it.
    """
    result = LoopResult()
    try:
        binding = Binding(suite, target.identify(suite))
        judge = Judge(request)
        trial = Trial(vector, binding.checks(vector, imported=request.vectors is not None))
        waiting: deque[Job[Trial]] = deque()
        batch, planned, began = 1, 0, time.monotonic()

        def refill() -> None:
            nonlocal planned
            if size := batch if iterations is None else min(batch, iterations - planned):
                waiting.append(binding.job(trial, vector, iterations=size))
                planned += size

        with target.connect(suite, LinkStats()) as session:
            for _, answer in session.run(waiting, refill, stop.is_set):
                first = judge.result(binding, target.name, trial, answer)
                result.cycles = answer.cycles
                if first.failure:
                    # After a wrong first answer, the rest of the batch was held against it in vain.
                    before_hang = answer.iterations if answer.faults & FAULT_HANG else 0
                    result.iterations += before_hang + 1
                    result.mismatches += min(answer.mismatches, before_hang) + 1
                    result.message = first.failure.message
                    break
                result.iterations += answer.iterations
                result.mismatches += answer.mismatches
                rate = result.iterations / (time.monotonic() - began)
                batch = max(1, min(int(rate * BATCH_SECONDS), 16 * batch, ARGUMENT_RANGE - 1))
                on_progress(result)
    except BenchError as error:
        result.message = str(error)
    if result.mismatches:
        result.verdict = "fail"
    elif not result.message and result.iterations == (iterations or result.iterations or 1):
        result.verdict = "pass"
    else:
        result.message = result.message or "Interrupted."
    return result
