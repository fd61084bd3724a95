"""Times the commands that need no core, and the same jobs through the Python API.

Each figure is a whole process's CPU time and peak memory. Cold means an empty numba cache. None has
a target: `suites` is the floor, and ten times the vectors should take no more memory.
"""

import json
import secrets
import sys
import tempfile
from typing import NamedTuple

from processes import PQRIG, measure

SEED = secrets.randbits(32)
CUSTOM = {"p": 9643, "v": 73, "t": 90, "n0": 3, "iterations": 7}


class Job(NamedTuple):
    """`command` and `script` may hold {count} and {folder}."""

    label: str
    count: int
    command: list[str]
    script: str | None


def suite_of(name, settings):
    """The options and the Python that choose a suite."""
    options = [f"--set={key}={json.dumps(value)}" for key, value in settings.items()]
    return [name, *options], f"suite = get_suite({name!r}, dict({list(settings.items())}))\n"


def make(name, file, count, **settings):
    options, script = suite_of(name, settings)
    path, format = "{folder}/{count}." + file, file.removesuffix(".gz")
    options += ["-o", path, "--count={count}", f"--seed={SEED}", f"--format={format}"]
    script += f"vectors = make_vectors(suite, seed={SEED}, count={{count}})\n"
    if format == "jsonl":
        script += f"write_vectors(suite, {path!r}, vectors)"
    else:
        whole = "dict((f.name, Layout()) for f in suite.fields if not f.source and not f.trace)"
        script += f"export_vectors(suite, {path!r}, vectors, {whole}, {format!r})"
    label = f"make {name}{' (custom)' * bool(settings)} {file}"
    return Job(label, count, ["vectors", "make", *options], script)


def check(name, file, count, **settings):
    options, script = suite_of(name, settings)
    path = "{folder}/{count}." + file
    script += f"assert not any(differing_fields(suite, v) for v in read_vectors(suite, {path!r}))"
    return Job(f"check {name} {file}", count, ["vectors", "check", *options, path], script)


def make_and_check(*arguments, **settings):
    return make(*arguments, **settings), check(*arguments, **settings)


def kat_and_check(name, operation, count):
    kat = Job(
        f"kat {name}", count, ["kat", name, "--count={count}", "-o{folder}/{count}.rsp"], None
    )
    return kat, check(f"{name}/{operation}", "rsp", count)


# The jobs of a group share their files.
GROUPS = [
    [Job("suites", 0, ["suites"], "[get_suite(name).fields for name in suite_names()]")],
    kat_and_check("bike-v4.2/l5", "keygen", 100),
    kat_and_check("mceliece-r4/460896f", "decaps", 10),
    make_and_check("bike-v5.1/l3/decode", "jsonl", 1000),
    make_and_check("mceliece-r4/6688128/decaps", "jsonl", 1000),
    make_and_check("mceliece-r3/460896f/encaps", "jsonl", 30),
    make_and_check("ldgm/120/sign", "jsonl", 100),
    make_and_check("ring/30011/invert", "jsonl.gz", 100),
    [make("ledacrypt-v3/c8/decode", "npz", 1000)],
    [make("ledacrypt-v3/c5/decaps", "memh", 1000)],
    [make("ledacrypt-v3/c2/decode", "memb", 1000, **CUSTOM)],
]


def figure(command, cache, **values):
    cost = measure([str(word).format(**values) for word in command], NUMBA_CACHE_DIR=cache)
    return f"{cost.cpu:6.2f} s {cost.megabytes:4.0f} MB"


def report(job, folder):
    commands = {"CLI": [PQRIG, *job.command]}
    if job.script:
        commands["Python"] = [sys.executable, "-c", f"from pqrig_vectors import *\n{job.script}"]
    counts = [job.count, job.count, 10 * job.count] if job.count else [0, 0]
    for interface, command in commands.items():
        with tempfile.TemporaryDirectory() as cache:
            figures = [figure(command, cache, count=count, folder=folder) for count in counts]
        print(f"{job.label:44} {job.count or '':5} {interface:6}", *figures, sep="  ", flush=True)


def main():
    titles = (f"{title:>16}" for title in ("cold", "warm", "warm, 10x"))
    print(f"{f'seed {SEED}':44} count {'':6}", *titles, sep="  ")
    for group in GROUPS:
        with tempfile.TemporaryDirectory() as folder:
            for job in group:
                report(job, folder)


if __name__ == "__main__":
    main()
