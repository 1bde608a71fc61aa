"""The App's `/api/tasks` and `/api/submit`."""

import subprocess
import sys
from dataclasses import replace
from typing import get_args

import pytest

from nitless.env.catalog import CATALOG, generate
from nitless.env.lint.checking import PYLINT
from nitless.errors import ToolError
from nitless.sandbox.bubblewrap import Sandbox
from nitless_webhook.api import tasks
from tests.env.own import ISSUE
from tests.web.conftest import *  # noqa: F403
from tests.web.site import Web


def submit(client, name, seed=4):
    issues = [issue.model_dump() for issue in generate(name, seed).answer]
    return client.post("/api/submit", json={"task_id": name, "seed": seed, "issues": issues})


def test_the_tasks_are_listed_with_their_code_but_only_after_a_login(web):
    listed = web.client_for("maya").get("/api/tasks?seed=4").json()

    assert {t["task_id"]: t["code"] for t in listed} == {n: generate(n, 4).code for n in CATALOG}
    assert web.stranger().get("/api/tasks").status_code == 401
    assert submit(web.stranger(), "bug-detect").status_code == 401


@pytest.mark.parametrize("name", CATALOG)
def test_no_submitted_code_runs_unless_the_operator_asks(web, monkeypatch, name):
    monkeypatch.setattr(Sandbox, "run", lambda *_: pytest.fail("Code was run."))

    reward = submit(web.client_for("maya"), name).json()

    assert (reward["score"], reward["breakdown"]["fixes_checked"]) == (1, "static")
    assert "checked statically" in reward["feedback"]


def test_fixes_are_run_where_the_operator_allows_it(database, cheap_hashes, sandbox, monkeypatch):
    hidden, run = [], Sandbox.run
    monkeypatch.setattr(Sandbox, "run", lambda s, job: hidden.extend(s.private) or run(s, job))
    client = Web(database, {"NITLESS_PROOF_ENV": sys.prefix}).client_for("maya")

    reward = submit(client, "bug-detect").json()

    assert (reward["score"], reward["breakdown"]["fixes_checked"]) == (1, "run")
    assert database.files[0] in hidden


def test_each_user_may_submit_only_so_often(web, monkeypatch):
    monkeypatch.setattr(tasks, "_SUBMISSIONS", replace(tasks._SUBMISSIONS, most=1))
    maya, omar = web.client_for("maya"), web.client_for("omar")

    assert [submit(c, "bug-detect").status_code for c in (maya, maya, omar)] == [200, 429, 200]


@pytest.mark.parametrize("mistake", [{"end_line": 1}, {"line": True}])
def test_a_malformed_issue_is_refused(web, mistake):
    body = {"task_id": "bug-detect", "issues": [ISSUE | mistake]}

    assert web.client_for("maya").post("/api/submit", json=body).status_code == 422


def test_the_api_names_the_environments_tasks():
    assert get_args(tasks.TaskName) == tuple(CATALOG)


def test_listing_tasks_waits_its_turn_as_grading_does(database, cheap_hashes, monkeypatch):
    monkeypatch.setattr(tasks, "_AT_ONCE", 0)
    monkeypatch.setattr(tasks, "_SECONDS_IN_LINE", 0)
    client = Web(database).client_for("maya")

    refused = [client.get("/api/tasks"), submit(client, "bug-detect")]

    assert [(each.status_code, each.headers["Retry-After"]) for each in refused] == [(429, "0")] * 2


def test_a_pylint_that_fails_is_named(web, monkeypatch):
    def broken(_code):
        raise ToolError("pylint failed.")

    monkeypatch.setattr(PYLINT, "lint", broken)

    refused = web.client_for("maya").get("/api/tasks")

    assert (refused.status_code, refused.json()) == (503, {"detail": "pylint failed."})


def test_neither_the_app_nor_the_commands_help_imports_the_environment():
    program = (
        "import sys, nitless_webhook.web, nitless.cli.env; print('nitless.env' in sys.modules)"
    )

    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "False\n"
