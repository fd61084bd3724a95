"""The service against its own OpenAPI description, and the docs against the service."""

import re
import subprocess

import pytest
from typer.main import get_command

from pqrig.cli import make_app
from tests.harness.databases import sqlite_only
from tests.harness.sample_runs import finished
from tests.service.servers import PQRIG, every_route, url_of

CHECKS = (
    "not_a_server_error,status_code_conformance,content_type_conformance,"
    "response_headers_conformance,response_schema_conformance"
)


def run_schemathesis(store, client, token, folder, *options):
    base = finished(store)
    run_id = finished(store, ["mismatch", "pass", "hang"], 1, run={"commit": "abc", "label": "x"})
    # Made-up IDs alone would test nothing but the 404. This run has ended, so its events do too.
    (folder / "schemathesis.toml").write_text(
        f'[parameters]\n"path.run_id" = "{run_id}"\n"query.base" = "{base}"\n'
    )
    command = [PQRIG.with_name("schemathesis"), "run", f"{url_of(client)}/openapi.json"]
    command += ["--checks", CHECKS, "--seed", "1", "--generation-database", "none"]
    command += ["--suppress-health-check", "all", "-H", f"Authorization: Bearer {token}", *options]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    print(done.stdout)
    assert done.returncode == 0, done.stderr
    operations = len(client.get("/openapi.json").json()["paths"])
    assert f"Tested: {operations}" in done.stdout


@sqlite_only
def test_schemathesis_sample(store, client, write_token, tmp_path):
    run_schemathesis(store, client, write_token, tmp_path, "--phases=fuzzing", "--max-examples=5")


@pytest.mark.full
def test_schemathesis_in_full(store, client, write_token, tmp_path):
    run_schemathesis(store, client, write_token, tmp_path, "--max-examples=100")


@pytest.fixture
def manual(pytestconfig):
    return {
        name: (pytestconfig.rootpath / "docs" / f"{name}.md").read_text()
        for name in ("service", "rest-api")
    }


def test_the_docs_list_every_route_and_page_and_no_other(manual):
    def listed(text):
        first_cells = re.findall(r"(?m)^\| (`/.*?) \|", text)
        return set(re.findall("`(.*?)`", "".join(first_cells)))

    served = {*every_route("GET"), *every_route("POST")}
    under_api, _, beside_it = manual["rest-api"].partition("Outside the prefix")
    documented = {f"/api/v1{path}" for path in listed(under_api)}
    assert documented | listed(beside_it) | listed(manual["service"]) == served


@sqlite_only
def test_every_parameter_metric_command_and_option_is_documented(client, manual):
    described = client.get("/openapi.json").json()
    operations = [each for path in described["paths"].values() for each in path.values()]
    assert all(operation["description"] for operation in operations)
    names = [p["name"] for o in operations for p in o.get("parameters", []) if p["in"] == "query"]
    names += described["components"]["schemas"]["Upload"]["properties"]
    assert [name for name in names if f"`{name}`" not in manual["rest-api"]] == []

    commands = get_command(make_app()).commands
    leaves = {name: commands[name] for name in ("serve", "publish")}
    for group in ("token", "db"):
        leaves |= {f"{group} {name}": leaf for name, leaf in commands[group].commands.items()}
    names = [f"pqrig {name}" for name in leaves]
    names += [o for leaf in leaves.values() for p in leaf.params for o in p.opts if o[0] == "-"]
    names += [f"`{name}`" for name in re.findall(r"# TYPE (\w+)", client.get("/metrics").text)]
    assert [name for name in names if not re.search(rf"{name}(?![\w-])", manual["service"])] == []
