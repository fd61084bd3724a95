"""What a command costs, with all the processes that it waits for."""

import os
import resource
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

PQRIG = Path(sys.executable).with_name("pqrig")
BYTES_IN_RSS_UNIT = 1 if sys.platform == "darwin" else 1024


class Cost(NamedTuple):
    wall: float
    cpu: float
    # The peak of the largest process.
    megabytes: float


def measure(command, expect=0, cwd=None, **environment):
    """Run a command to its end. Any other exit status than `expect` ends the benchmark."""
    words = list(map(str, command))
    # A process starts with its parent's peak memory, so the parent must be a small one.
    done = subprocess.run(
        [sys.executable, "-S", __file__, *words],
        cwd=cwd,
        env=os.environ | environment,
        capture_output=True,
        text=True,
    )
    if done.returncode != expect or not done.stdout:
        sys.exit(f"Exit {done.returncode} from {words}\n{done.stderr}")
    return Cost(*map(float, done.stdout.split()))


if __name__ == "__main__":
    began = time.monotonic()
    status = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL)
    wall, usage = time.monotonic() - began, resource.getrusage(resource.RUSAGE_CHILDREN)
    print(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * BYTES_IN_RSS_UNIT / 1e6)
    sys.exit(status)
