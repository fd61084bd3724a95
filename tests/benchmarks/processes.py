"""What a command costs, with all the processes that it waits for."""

import os
import subprocess
import sys
import tempfile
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
    words, began = list(map(str, command)), time.monotonic()
    with tempfile.TemporaryFile() as output:
        process = subprocess.Popen(
            words, cwd=cwd, env=os.environ | environment, stdout=subprocess.DEVNULL, stderr=output
        )
        _, status, usage = os.wait4(process.pid, 0)
        wall, process.returncode = time.monotonic() - began, os.waitstatus_to_exitcode(status)
        if process.returncode != expect:
            output.seek(0)
            sys.exit(f"Exit {process.returncode} from {words}\n{output.read().decode()}")
    return Cost(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * BYTES_IN_RSS_UNIT / 1e6)
