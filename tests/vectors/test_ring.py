"""Ring arithmetic and the suites built on it, against Python's integers."""

import os
import platform
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from llvmlite.binding import get_host_cpu_features

from pqrig_vectors import RequestError, get_suite, suite_names
from pqrig_vectors.ring.arithmetic import ring_of
from tests.vectors.qc_reference import as_int, ones_in, times

# Both sides of a byte, a word and a 512-bit register, with 2 a primitive root or not.
primes = st.sampled_from([3, 5, 7, 31, 61, 67, 127, 509, 521, 587, 1021, 1031, 1543])


@st.composite
def operands(draw, count):
    p = draw(primes)
    random = draw(st.randoms(use_true_random=True))
    poly = st.integers(0, 2**p - 1) | st.builds(lambda: random.getrandbits(p)) | st.just(2**p - 1)
    return ring_of(p), *(draw(poly) for _ in range(count))


def has_common_factor(a, b):
    while b:
        while a.bit_length() >= b.bit_length():
            a ^= b << a.bit_length() - b.bit_length()
        a, b = b, a
    return a != 1


@given(operands(2))
def test_products(drawn):
    ring, a, b = drawn
    sparse = np.array(ones_in(b.to_bytes(ring.size, "little")), np.int64)
    assert as_int(ring.mul(ring.from_int(a), ring.from_int(b))) == times(a, b, ring.p)
    assert as_int(ring.mul_sparse(ring.from_int(a), sparse)) == times(a, b, ring.p)


@given(operands(3))
def test_ring_laws(drawn):
    ring, mul = drawn[0], drawn[0].mul
    a, b, c = map(ring.from_int, drawn[1:])
    assert as_int(mul(a, b)) == as_int(mul(b, a))
    assert as_int(mul(mul(a, b), c)) == as_int(mul(a, mul(b, c)))
    assert as_int(mul(a, b ^ c)) == as_int(mul(a, b) ^ mul(a, c))


@given(operands(1), st.integers(0, 6))
def test_power_is_repeated_squaring(drawn, k):
    ring, a = drawn
    expected = a
    for _ in range(k):
        expected = times(expected, expected, ring.p)
    assert as_int(ring.power(ring.from_int(a), k)) == expected


@given(operands(1))
def test_exactly_the_units_are_inverted(drawn):
    ring, a = drawn
    inverse = ring.invert(ring.from_int(a))
    assert (inverse is None) == has_common_factor(1 << ring.p | 1, a)
    assert ring.has_inverse(ring.from_int(a)) == (inverse is not None)
    assert inverse is None or times(a, as_int(inverse), ring.p) == 1


@given(primes, st.sets(st.integers(0, 1542), min_size=1, max_size=5))
def test_inverting_with_long_runs_of_zeros(p, ones):
    """These give quotients that are longer than a word."""
    a = sum({1 << one % p for one in ones})
    inverse = ring_of(p).invert(ring_of(p).from_int(a))
    assert (inverse is None) == has_common_factor(1 << p | 1, a)
    assert inverse is None or times(a, as_int(inverse), p) == 1


@pytest.mark.parametrize("count", [0, 1, 2, 7])
def test_inverting_a_batch(count):
    sparse = np.array([[i, 100 + 3 * i, 586 - i] for i in range(count)])
    for row, inverse in zip(sparse.tolist(), ring_of(587).invert_all(sparse), strict=True):
        assert times(sum(1 << k for k in row), as_int(inverse), 587) == 1


@given(operands(3))
def test_blocks_join_with_no_gap(drawn):
    ring, *blocks = drawn
    joined = ring.join(np.array([ring.from_int(block) for block in blocks]))
    assert as_int(joined) == sum(block << i * ring.p for i, block in enumerate(blocks))
    assert list(map(as_int, ring.split(joined, 3, "blocks"))) == blocks


def all_vectors(suite):
    for vector in [*(suite.vector(1, c) for c in suite.cases), *suite.random_vectors(1, range(3))]:
        yield {**vector.inputs, **vector.expected}


@pytest.mark.parametrize("name", ["toy", "3", "7", "127", "12323"])
def test_ring_suites(name):
    p = get_suite(f"ring/{name}/power").settings.p
    for v in all_vectors(get_suite(f"ring/{name}/mul-sparse")):
        sparse = sum(1 << k for k in v["sparse"][0])
        assert as_int(v["product"]) == times(as_int(v["dense"]), sparse, p)
    for v in all_vectors(get_suite(f"ring/{name}/mul-dense")):
        assert as_int(v["product"]) == times(as_int(v["a"]), as_int(v["b"]), p)
    for v in all_vectors(get_suite(f"ring/{name}/invert")):
        assert times(as_int(v["a"]), as_int(v["inverse"]), p) == 1
    power = get_suite(f"ring/{name}/power")
    for v in all_vectors(power):
        (forth,), (back,) = (field.value_in(v) for field in power.fields if field.source == "k")
        assert (forth, forth * back % p) == (2 ** v["k"][0] % p, 1)
        assert ones_in(v["result"]) == sorted(i * forth % p for i in ones_in(v["a"]))


@pytest.mark.parametrize(("name", "n0"), [("toy", 2), ("toy", 4), ("14939", 2)])
def test_ledacrypt_round_2(name, n0):
    kem, pkc = (get_suite(f"ledacrypt-r2/{name}/{op}-encrypt", {"n0": n0}) for op in ("kem", "pkc"))
    p = kem.settings.p

    def dot(a, b):
        total = 0
        for shift in range(0, (n0 - 1) * p, p):
            total ^= times(as_int(a) >> shift & 2**p - 1, as_int(b) >> shift & 2**p - 1, p)
        return total

    for v in all_vectors(kem):
        assert len(ones_in(v["error"])) == kem.settings.t
        assert (
            as_int(v["syndrome"]) == dot(v["pk"], v["error"]) ^ as_int(v["error"]) >> (n0 - 1) * p
        )
    for v in all_vectors(pkc):
        clean = as_int(v["message"]) | dot(v["pk"], v["message"]) << (n0 - 1) * p
        assert as_int(v["codeword"]) == clean ^ as_int(v["error"])


def test_sets():
    weights = [get_suite(f"ring/{p}/mul-sparse").settings.weight for p in (14939, 25693, 36877)]
    assert weights == [136, 199, 267]
    for bad in ("2", "9", "012323", "-7", "1048583", "9" * 5000, "x"):
        assert suite_names(f"ring/{bad}/power") == []
    with pytest.raises(RequestError, match="weight must be at most p = 7, not 8"):
        get_suite("ring/7/mul-sparse", {"weight": 8})
    with pytest.raises(RequestError, match="a has no inverse"):
        get_suite("ring/7/invert").solve({"a": b"\x0b"})


def in_new_process(script, **environment):
    command, environment = [sys.executable, "-c", script], os.environ | environment
    return subprocess.run(command, env=environment, capture_output=True, check=True).stdout


SAMPLE = """
from pqrig_vectors import get_suite
for name in "bike-v5.1/l1/decaps", "ledacrypt-v3/c3/decode", "ledacrypt-v3/c2/keygen":
    suite = get_suite(name)
    vector = suite.vector(1, "random-0")
    print(vector, suite.trace(vector.inputs))
"""
has_avx2 = platform.machine() == "x86_64" and get_host_cpu_features()["avx2"]


@pytest.mark.parametrize(
    ("processor", "features"),
    [
        ("generic", ""),
        pytest.param(
            "x86-64",
            "+avx2,+pclmul",
            marks=[pytest.mark.full, pytest.mark.skipif(not has_avx2, reason="needs AVX2")],
        ),
    ],
)
def test_other_processors_give_the_same_bytes(tmp_path, processor, features):
    chosen = {"NUMBA_CPU_NAME": processor, "NUMBA_CPU_FEATURES": features}
    assert in_new_process(SAMPLE, NUMBA_CACHE_DIR=str(tmp_path), **chosen) == in_new_process(SAMPLE)


def test_listing_suites_compiles_nothing(tmp_path):
    script = """
from pqrig_vectors import get_suite, suite_names
for pattern in "bike-v5.1/*", "ledacrypt-v3/*", "ledacrypt-r2/*", "ring/*":
    for suite in map(get_suite, suite_names(pattern)):
        print(len(suite.fields), len(suite.cases))
"""
    assert in_new_process(script, NUMBA_CACHE_DIR=str(tmp_path))
    assert list(tmp_path.rglob("*.nbi")) == []
