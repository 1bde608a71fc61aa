"""`POST /api/analyze` with a repository or a pull request."""

import sys

import pytest
from sqlalchemy import delete

from nitless.store.account_tables import Grant
from nitless.store.analysis_tables import Analysis
from nitless.store.score_tables import Project, Review
from tests.app.service import Service, propose, rows
from tests.github.samples import BROKEN, FIXABLE
from tests.web.analysing import places


@pytest.fixture
def granted(jobs, service, installation):
    service.send(*installation.event())
    jobs.web.users.grant("vera", ["acme/shop"])
    jobs.app_runner = service.runner
    return jobs


def test_a_repository_is_reviewed_as_if_new_under_its_own_settings(granted, repo):
    files = {"cart.py": BROKEN, "old/cart.py": BROKEN, ".nitless.toml": 'exclude = ["old/"]\n'}
    repo.commit("main", files)
    result = granted.review(repository="Acme/Shop")
    assert places(result) == [("cart.py", 2, "undefined-name")]
    assert result["head"] == repo.sha("main")
    assert result["skipped"] == [{"what": "old/cart.py", "reason": "excluded by settings"}]


def test_a_pull_request_is_reviewed_and_nothing_is_posted_or_counted(granted, repo, hub):
    repo.commit("main", {"old.py": BROKEN})
    pull = propose(repo, {"paid.py": FIXABLE})
    result = granted.review(repository="acme/shop", pull_request=pull.number)
    assert places(result) == [("paid.py", 2, "is-literal")]
    assert (pull.reviews, pull.issue_comments, repo.check_runs()) == ([], [], [])
    assert rows(granted.web.database, Review) == []
    missing = granted.ended(granted.send(repository="acme/shop", pull_request=99))
    assert missing["error"] == "The App sees no pull request 99 in acme/shop."


def test_asking_here_is_no_consent_to_run_a_strangers_code(granted, app, repo, tmp_path):
    proving = Service(app, granted.web.database, tmp_path / "m", NITLESS_PROOF_ENV=sys.executable)
    granted.app_runner = proving.runner
    pull = propose(repo, {"paid.py": FIXABLE}, author="stranger")
    result = granted.review(repository="acme/shop", pull_request=pull.number)
    assert [each["what"] for each in result["skipped"]] == ["proofs"]
    assert result["findings"][0]["suggestion"]["checks"] == ["parses", "regraded"]


def test_without_the_grant_neither_the_repository_nor_its_job_exists(granted):
    database, location = (
        granted.web.database,
        granted.send(repository="acme/shop").headers["Location"],
    )
    with database.transaction() as session:
        session.execute(delete(Grant))
    hidden, unknown = (granted.send(repository=name) for name in ("acme/shop", "acme/none"))
    assert (hidden.status_code, hidden.text) == (404, unknown.text.replace("none", "shop"))
    assert granted.client.get(location).status_code == 404
    assert granted.client.get("/api/jobs").json()["total"] == 0
    assert granted.web.client_for("ada", admin=True).get(location).status_code == 200


def test_jobs_are_deleted_with_their_repository(granted, service, installation):
    granted.review(repository="acme/shop")
    granted.send(code=BROKEN)
    service.send(*installation.uninstall())
    service.sweep()
    assert rows(granted.web.database, Project) == []
    assert [job.kind for job in rows(granted.web.database, Analysis)] == ["code"]
