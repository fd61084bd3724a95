"""The example in docs/adding-a-scheme.md, found through its entry point alone."""

import json
import re
import shlex
import tomllib
from pathlib import Path

import pytest

PAGE = Path(__file__).parents[2] / "docs" / "adding-a-scheme.md"
BLOCKS = dict(re.findall(r"^```(\w+)\n(.*?)^```", PAGE.read_text(), re.MULTILINE | re.DOTALL))


@pytest.fixture
def module(tmp_path, monkeypatch):
    """What an installer would write, without needing one or a network."""
    (tmp_path / "pqrig_hamming.py").write_text(BLOCKS["python"])
    [(group, entries)] = tomllib.loads(BLOCKS["toml"])["project"]["entry-points"].items()
    metadata = tmp_path / "pqrig_hamming-1.0.dist-info"
    metadata.mkdir()
    lines = [f"[{group}]", *(f"{name.title()} = {target}" for name, target in entries.items())]
    (metadata / "entry_points.txt").write_text("\n".join(lines))
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    return tmp_path / "pqrig_hamming.py"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"1023"', '"L1"', "each set and operation in lower case, not 'L1'"),
        ('"word"', '"H"', "each field in lower case, not 'H'"),
        ('"word"', '"names"', "Cannot export the field names"),
    ],
)
def test_names_that_cannot_work_are_refused(pqrig, tmp_path, module, old, new, message):
    module.write_text(module.read_text().replace(old, new))
    command = "vectors", "make", "hamming/toy/syndrome", "-o", tmp_path / "v.npz"
    assert message in pqrig(*command, expect=2).stderr


def test_the_example_runs(pqrig, tmp_path, module):
    for command in BLOCKS["sh"].splitlines():
        pqrig(*shlex.split(command)[1:], cwd=tmp_path)

    vectors = map(json.loads, (tmp_path / "hamming.jsonl").read_text().splitlines())
    syndromes = {vector["name"]: vector["expected"]["syndrome"] for vector in vectors}
    assert len(syndromes) == 14
    assert [syndromes[name] for name in ("first-bit", "last-bit", "all-one")] == [[1], [1023], [0]]
    assert "[outputs.syndrome]" in (tmp_path / "my-core" / "core.toml").read_text()
