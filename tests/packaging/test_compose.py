"""compose.yaml as the real `docker-compose config` reads it. That needs no Docker engine."""

import json
import os

import pytest

from nitless_webhook.settings import ServerSettings, Variables

from .support import ROOT, linter, run

REQUIRED = {"POSTGRES_PASSWORD": "p@ss/word:#1", "NITLESS_PUBLIC_URL": "https://nitless.example"}
OURS = ("web", "worker", "migrate")


def config(variables):
    command = linter("docker-compose"), "--env-file", os.devnull, "--file", ROOT / "compose.yaml"
    blank = dict.fromkeys([*REQUIRED, "OPENAI_API_KEY", "OPENAI_BASE_URL"], "")
    return run(*command, "config", "--format", "json", env=blank | variables, check=False)


@pytest.fixture(scope="module")
def services():
    done = config(REQUIRED | {"NITLESS_CONCURRENCY": "5"})
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout)["services"]


@pytest.mark.parametrize("name", REQUIRED)
def test_a_required_value_has_no_default(name):
    done = config(REQUIRED | {name: ""})

    assert done.returncode != 0
    assert f"required variable {name}" in done.stderr


@pytest.mark.parametrize("name", OURS)
def test_the_server_accepts_what_it_is_given(services, name):
    given = {key: value for key, value in services[name]["environment"].items() if value}
    variables = ServerSettings.from_environment(given).variables

    assert services[name]["build"]["target"] == "server"
    assert variables.concurrency == 5
    assert not (variables.webhook_secret or variables.metrics_token)
    assert given["PGPASSWORD"] == REQUIRED["POSTGRES_PASSWORD"]
    assert given["PGPASSWORD"] == services["postgres"]["environment"]["POSTGRES_PASSWORD"]


def test_every_variable_can_be_set_and_is_in_the_manual(services):
    names = {field.alias for field in Variables.model_fields.values()}
    manual = (ROOT / "docs/server.md").read_text(encoding="utf-8")

    assert names <= services["web"]["environment"].keys()
    assert [name for name in names if f"`{name}`" not in manual] == []


def test_nothing_starts_before_the_migration_has_succeeded(services):
    assert services["migrate"]["depends_on"]["postgres"]["condition"] == "service_healthy"
    for name in ("web", "worker"):
        condition = services[name]["depends_on"]["migrate"]["condition"]
        assert condition == "service_completed_successfully"


def test_only_the_web_port_is_published_and_only_on_loopback(services):
    published = [
        (name, port.get("host_ip")) for name in services for port in services[name].get("ports", ())
    ]

    assert published == [("web", "127.0.0.1")]
