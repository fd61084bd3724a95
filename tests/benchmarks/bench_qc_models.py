"""Times the LEDAcrypt, BIKE and ring models through the public API, in CPU time on one core.

BIKE's baseline needs LIBOQS (see docs/performance.md). liboqs must also agree on each directed
case.
"""

import ctypes
import time
from collections import deque
from itertools import count
from statistics import median

import liboqs

from pqrig_vectors import get_suite

ROUNDS = 9
# The designers' AVX2 decoder on an AMD EPYC with AVX-512, in microseconds. It has no package.
OFFICIAL_DECODE = (130, 140, 180, 380, 470, 530, 940, 1150, 1280)
seeds = count(1)


def side_by_side(*jobs):
    """Median microseconds an item for each (job, items), taking turns to share any load."""
    times = [[] for _ in jobs]
    for _ in range(ROUNDS + 1):
        for (job, items), own in zip(jobs, times, strict=True):
            start = time.thread_time()
            job()
            own.append((time.thread_time() - start) / items * 1e6)
    return [median(own[1:]) for own in times]


def generating(suite, items):
    return lambda: deque(suite.random_vectors(next(seeds), range(items)), 0), items


def solving(suite, items):
    inputs = [vector.inputs for vector in suite.random_vectors(next(seeds), range(items))]
    return lambda: deque(map(suite.solve, inputs), 0), items


def calling(items, *functions):
    return lambda: [function() for _ in range(items) for function in functions], items


def report(what, ours, baseline=None, target=None):
    line = f"{what:34} {ours:7.1f} us"
    if baseline:
        line += f"  baseline {baseline:7.1f} us  {baseline / ours:5.1f}x"
    if target:
        verdict = (
            "not checked" if not baseline else "met" if baseline / ours >= target else "MISSED"
        )
        line += f"  target {target}x {verdict}"
    print(line)


def ledacrypt():
    for number, official in enumerate(OFFICIAL_DECODE, 1):
        suite = get_suite(f"ledacrypt-v3/c{number}/decode")
        solve, whole = side_by_side(solving(suite, 500), generating(suite, 500))
        report(f"c{number} decode", solve, official, 4)
        report(f"c{number} decode, whole vector", whole, official)


def check_directed_cases(level, peer):
    def put(buffer, data):
        ctypes.memmove(buffer, data, len(data))

    checked = 0
    for operation, run in (
        ("keygen", peer.keypair),
        ("encaps", peer.encaps),
        ("decaps", peer.decaps),
    ):
        options = {"padding_cases": True, "residual_cases": True}
        suite = get_suite(f"bike-v5.1/{level}/{operation}", options)
        for vector in (suite.vector(seed, name) for seed in (1, 2, 3) for name in suite.cases):
            for name in vector.inputs.keys() - {"random"}:
                put(getattr(peer, name), vector.inputs[name])
            liboqs.use_randomness(lambda size, vector=vector: vector.inputs["random"][:size])
            run()
            theirs = {name: getattr(peer, name).raw for name in vector.expected}
            assert theirs == vector.expected, f"liboqs differs on {suite.name} {vector.name}"
            checked += 1
    liboqs.use_randomness(None)
    print(f"{level}: liboqs agrees on {checked} directed cases")


def bike():
    for level in ("l1", "l3", "l5"):
        exchange, keypair = [], []
        if liboqs.AVAILABLE:
            peer = liboqs.Kem(f"BIKE-{level.upper()}")
            check_directed_cases(level, peer)
            peer.keypair()
            exchange, keypair = [calling(30, peer.encaps, peer.decaps)], [calling(50, peer.keypair)]
        for scheme in ("bike-v5.1", "bike-v4.2"):
            keygen, decaps = (get_suite(f"{scheme}/{level}/{op}") for op in ("keygen", "decaps"))
            times = side_by_side(generating(decaps, 300), *exchange)
            report(f"{scheme} {level} decaps vector", *times, target=3)
            batch, single, *theirs = side_by_side(
                generating(keygen, 512), solving(keygen, 50), *keypair
            )
            report(f"{scheme} {level} keygen, batched", batch, *theirs, target=2)
            report(f"{scheme} {level} keygen, one alone", single, *theirs)


def ring():
    for p in (12323, 40973):
        names = [f"ring/{p}/{op}" for op in ("mul-sparse", "mul-dense", "power", "invert")]
        times = side_by_side(*(solving(get_suite(name), 20) for name in names))
        for name, ours in zip(names, times, strict=True):
            report(name, ours)


if __name__ == "__main__":
    ledacrypt()
    ring()
    bike()
    if not liboqs.AVAILABLE:
        print(liboqs.HOW_TO_GET)
