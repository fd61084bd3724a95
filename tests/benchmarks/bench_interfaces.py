"""Times what users call around a core: cold, warm, and warm at ten times the size.

Cold means an empty PQRIG_HOME and numba cache. No figure has a target. The seed is new each time,
and none of the sets is one that a core was tuned for. Name parts as arguments to run only those.
"""

import secrets
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from processes import PQRIG, measure

from pqrig import runner

SEED = secrets.randbits(32)
USUAL = 100
SUITES = [
    "ledacrypt-v3/c2/decode",
    "bike-v4.2/l3/encaps",
    "mceliece-r3/460896/decaps",
    "ldgm/120/sign",
    "ring/8009/mul-dense",
]
DECODER, SMALL = SUITES[0], SUITES[-1]


def row(label, commands, expect=0, prepare=None):
    """`commands(size)` is run cold and warm at size 1, then at 10 unless that is the same."""
    sizes = [1, 1] if commands(1) == commands(10) else [1, 1, 10]
    with tempfile.TemporaryDirectory() as folder:
        state = {"PQRIG_HOME": f"{folder}/home", "NUMBA_CACHE_DIR": f"{folder}/numba"}
        costs = []
        for size in sizes:
            if prepare:
                prepare(size, Path(folder), state)
            costs.append(measure(commands(size), expect, folder, **state))
    figures = (f"{cost.wall:6.1f} s {cost.megabytes:4.0f} MB" for cost in costs)
    print(f"{label:48}", *figures, sep="  ", flush=True)


def pqrig(line, usual=USUAL):
    return lambda size: [PQRIG, *line.format(n=usual * size, size=size, seed=SEED).split()]


def after(line, expect=0):
    def prepare(size, folder, state):
        measure(pqrig(line)(size), expect, folder, **state)

    return prepare


def interfaces():
    for suite in SUITES:
        through_each_interface(suite)


def through_each_interface(suite):
    def script(size):
        request = f"RunRequest(suites=[{suite!r}], count={USUAL * size}, seed={SEED})"
        code = f"from pqrig.runner import *; assert run({request})['verdict'] == 'pass'"
        return [sys.executable, "-c", code]

    def write_test(size, folder, state):
        mark = f"@pytest.mark.pqrig({suite!r}, seed={SEED})"
        (folder / "test_core.py").write_text(f"import pytest\n{mark}\ndef test_core(): pass\n")

    def pytest(size):
        return [sys.executable, "-m", "pytest", f"--pqrig-count={USUAL * size}"]

    row(f"{suite}, CLI", pqrig(f"run {suite} --count {{n}} --seed {{seed}}"))
    row("  Python, a new process", script)
    row("  pytest", pytest, prepare=write_test)
    seconds = []
    for count in (1, USUAL, 10 * USUAL):
        began = time.monotonic()
        report = runner.run(runner.RunRequest(suites=[suite], count=count, seed=SEED, local=True))
        seconds.append(time.monotonic() - began)
        assert report["verdict"] == "pass", report["message"]
    print(f"{'  Python, a later call':66}{seconds[1]:6.1f} s{seconds[2]:16.1f} s", flush=True)


@contextmanager
def simulated_board(suite):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([PQRIG, "sim", suite], text=True, **pipes) as board:
        try:
            yield board.stdout.readline().strip()
        finally:
            board.terminate()


def runs():
    sized = "--count {n} --seed {seed}"
    broken = f"run {DECODER} {sized} --param ITERATIONS=1"
    row("run, nearly all failing, with both reports", pqrig(f"{broken} --json r --junit x"), 1)
    row("replay of its first failure", pqrig("replay last -o {size}"), 1, after(broken, 1))
    stopped = after(f"{broken} --max-failures 1", 1)
    row("resume of a run at its failure limit", lambda size: [PQRIG, "resume", "last"], 1, stopped)
    made = after(f"vectors make {DECODER} {sized} -o {{size}}.jsonl")
    row("run --vectors", pqrig(f"run {DECODER} --vectors {{size}}.jsonl"), prepare=made)
    row("run, 10,000 small vectors", pqrig(f"run ring/toy/mul-dense {sized}", 10_000))
    with simulated_board(SMALL) as port:
        row("run --port, to `pqrig sim`", pqrig(f"run {SMALL} {sized} --port {port}"))
        row("doctor --port", pqrig(f"doctor {SMALL} --port {port}"))
    row("loop, 100 times", pqrig(f"loop {DECODER} --iterations {{n}} --seed {{seed}}"))
    row("soak, 100 vectors", pqrig(f"soak {DECODER} {sized}"))
    sweep = f"sweep {DECODER} {sized} --model --weights 84-114:10"
    row("sweep --model, 4 x 10,000 vectors", pqrig(sweep, 10_000))


def cores():
    def tidy(size, folder, state):
        for file in folder.glob("core/*"):
            file.unlink()

    row("init", pqrig(f"init {DECODER} core"), prepare=tidy)
    row("check, 8 vectors", pqrig(f"check {DECODER} --count {{n}}", 8))
    row("explore", pqrig(f"explore {DECODER}"))
    row("build --project-only", pqrig(f"build {DECODER} --board basys3 --project-only"))
    row("synth --fit xc7a12t", pqrig(f"synth {DECODER} --fit xc7a12t"))


if __name__ == "__main__":
    parts = {part.__name__: part for part in (interfaces, runs, cores)}
    titles = (f"{title:>16}" for title in ("cold", "warm", "warm, 10x"))
    print(f"{f'wall time and peak memory, seed {SEED}':48}", *titles, sep="  ")
    for name in sys.argv[1:] or parts:
        parts[name]()
