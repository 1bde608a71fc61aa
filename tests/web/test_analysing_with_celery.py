"""Real PostgreSQL, Redis and processes, with no GitHub App."""

import os

import httpx
import pytest

from tests.app.deployment import Deployment, wait_until
from tests.github.samples import BROKEN
from tests.web.analysing import places
from tests.web.browsing import PASSWORD, Live

pytestmark = pytest.mark.slow


def test_celery_runs_a_job(tmp_path, postgres, redis):
    inherited = {name: os.environ[name] for name in ("PYTHONPATH",) if name in os.environ}
    with (
        Deployment(tmp_path, inherited, postgres, redis, workers=1) as site,
        httpx.Client(base_url=site.url, trust_env=False, timeout=60) as client,
    ):
        Live(site, None, None).add_user("vera")
        login = client.post("/api/auth/login", json={"username": "vera", "password": PASSWORD})
        client.headers["Authorization"] = f"Bearer {login.json()['access_token']}"
        location = client.post("/api/analyze", json={"code": BROKEN}).headers["Location"]
        wait_until(lambda: site.sql("SELECT 1 FROM analyses WHERE state IN ('done', 'failed')"))
        assert places(client.get(location).json()["result"]) == [("main.py", 2, "undefined-name")]
        site.workers[0].wait_for(location.rpartition("/")[2])
