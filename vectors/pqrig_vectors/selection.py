"""Generating a suite's vectors in their usual order, and checking vectors against the model."""

from collections.abc import Iterator
from itertools import chain
from typing import Any, Literal

from pqrig_vectors.errors import RequestError
from pqrig_vectors.files import same_value
from pqrig_vectors.suite import Suite, Vector


def make_vectors(
    suite: Suite[Any],
    *,
    seed: int,
    count: int = 100,
    cases: Literal["all", "random", "directed"] = "all",
    traces: bool = False,
) -> Iterator[Vector]:
    """Yield the directed cases, most revealing first, then `count` random vectors."""
    if cases not in ("all", "random", "directed"):
        raise RequestError(f"cases must be all, random or directed, not {cases!r}")
    directed = (suite.vector(seed, name) for name in (() if cases == "random" else suite.cases))
    random = suite.random_vectors(seed, range(0 if cases == "directed" else count))
    for vector in chain(directed, random):
        yield with_traces(suite, vector) if traces else vector


def with_traces(suite: Suite[Any], vector: Vector) -> Vector:
    """Add the model's intermediate values to what a vector expects."""
    return Vector(vector.name, vector.inputs, {**suite.trace(vector.inputs), **vector.expected})


def differing_fields(suite: Suite[Any], vector: Vector) -> list[str]:
    """Name the expected values that the model does not give for the vector's inputs."""
    fields = suite.fields_by_name("output")
    if not vector.expected or vector.expected.keys() - fields.keys():
        raise RequestError(
            f"Vector {vector.name} must expect one or more of {', '.join(fields)}, "
            f"not {', '.join(vector.expected) or 'nothing'}"
        )
    answers = suite.solve(vector.inputs)
    if any(fields[name].trace for name in vector.expected):
        answers = {**suite.trace(vector.inputs), **answers}
    differing = []
    for name, value in vector.expected.items():
        answer = fields[name].value_in(answers)
        if answer is None or not same_value(fields[name].kind, value, answer):
            differing.append(name)
    return differing
