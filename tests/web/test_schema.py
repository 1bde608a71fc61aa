"""Schemathesis against the real server, with data in its store."""

import os
import subprocess
import sys
from pathlib import Path

import httpx
import pytest

from nitless_webhook.access.users import Users
from nitless_webhook.database import Database
from tests.app.deployment import Deployment
from tests.web.filling import fill
from tests.web.site import PASSWORD

pytestmark = pytest.mark.slow

CHECKS = (
    *("not_a_server_error", "status_code_conformance", "content_type_conformance"),
    *("response_headers_conformance", "response_schema_conformance"),
)
# Raise it for a deeper run.
EXAMPLES = os.environ.get("SCHEMATHESIS_EXAMPLES", "10")
# So that some requests get past "not found".
CONFIG = """
[dictionaries.ids]
values = [1, 2, 3, 4, 5]
[dictionaries.mutes]
values = ["%(mute)s"]
[parameters]
repository_id = { dictionary = "ids", probability = 0.6 }
review_id = { dictionary = "ids", probability = 0.6 }
mute_id = { dictionary = "mutes", probability = 0.6 }
[[operations]]
include-path-regex = "^/api/jobs/"
parameters = { job_id = { dictionary = "jobs", probability = 0.6 } }
[dictionaries.jobs]
values = ["%(job)s"]
"""


@pytest.mark.parametrize("kind", ["sqlite", "postgres"])
def test_no_request_gets_a_500_or_a_reply_outside_the_schema(request, kind, tmp_path):
    services = map(request.getfixturevalue, ("postgres", "redis") if kind == "postgres" else ())
    environment = {"NITLESS_REQUESTS_PER_MINUTE": "1000000"}
    environment |= {name: os.environ[name] for name in ("PYTHONPATH",) if name in os.environ}
    with Deployment(tmp_path, environment, *services, workers=0) as site:
        url = site.environment.get("NITLESS_DATABASE_URL", f"sqlite:///{site.home}/nitless.db")
        database = Database(url)
        shop = fill(database).shop
        Users(database).add("ada", PASSWORD, is_admin=True)
        database.engine.dispose()
        login = {"username": "ada", "password": PASSWORD}
        reply = httpx.post(f"{site.url}/api/auth/login", json=login, trust_env=False)
        bearer = f"Bearer {reply.json()['access_token']}"
        headers = {"Authorization": bearer}
        with httpx.Client(base_url=f"{site.url}/api", headers=headers, trust_env=False) as api:
            job = api.post("/analyze", json={"code": "print(total)\n"}).json()
            [mute] = api.get(f"/repositories/{shop}/mutes").json()["items"]
        (tmp_path / "schemathesis.toml").write_text(CONFIG % {"job": job["id"], "mute": mute["id"]})
        run = subprocess.run(
            [
                *(
                    Path(sys.executable).with_name("schemathesis"),
                    "run",
                    f"{site.url}/openapi.json",
                ),
                *("--seed", "1", "--max-examples", EXAMPLES, "--checks", ",".join(CHECKS)),
                *("--header", f"Authorization: {bearer}"),
                *("--suppress-health-check", "all", "--no-color"),
            ],
            cwd=tmp_path,
            env={"NO_PROXY": "*"},
            capture_output=True,
            text=True,
        )
        print(run.stdout, run.stderr)
        assert run.returncode == 0
        assert [each for each in site.records if each["level"] == "error"] == []
