"""What the App keeps of real reviews and deliveries, and what it forgets."""

import pytest

from nitless.config import Settings
from nitless.outcomes.learning import Override
from nitless.outcomes.ledger import Ledger
from nitless.outcomes.mutes import mutes_of
from nitless.store.account_tables import Grant
from nitless.store.app_tables import Delivery
from nitless.store.score_tables import PROJECT_TABLES, FindingRow, Project, Subject
from nitless_webhook.records import operations, pulls
from nitless_webhook.worker import upkeep
from tests.app.service import on_both_databases, propose, rows
from tests.app.test_scores import team_of
from tests.cli.support import nitless
from tests.github.samples import BROKEN, CLEAN
from tests.learning.support import OF_THE_MODEL, PAGES, several
from tests.learning.team import UNWANTED, USEFUL, threads
from tests.web import filling
from tests.web.reader import ADMIN, Reader


@pytest.fixture
def admin(web):
    return Reader(web, "ada", admin=True)


@on_both_databases
def test_a_repository_is_listed_when_installed_follows_a_rename_and_is_forgotten(
    web, service, database, installation, repo, hub, admin
):
    service.send(*installation.add(blog := hub.create_repo("acme/blog", {"cart.py": CLEAN})))
    [listed] = admin.items("repositories")
    assert (listed["name"], listed["reviewed_at"]) == ("acme/blog", None)
    viewer = Reader(web, "vic", grants=[listed["id"]])

    blog.commit("main", {".nitless.toml": 'mode = "shadow"'})
    service.review(propose(blog))
    blog.rename("news")
    renamed = {"id": blog.id, "full_name": "acme/news"}
    event = {"action": "renamed", "installation": {"id": installation.id}, "repository": renamed}
    service.send("repository", event)
    assert [each["name"] for each in viewer.items("repositories")] == [
        "acme/news",
        "acme/news (shadow)",
    ]
    settings = viewer.get(f"repositories/{listed['id']}")["settings"]
    assert [each["value"] for each in settings if each["source"] == "set"] == ["shadow"]
    assert viewer.items("findings")[0]["outcome"] == "open"

    Ledger.find(database.engine, name="acme/news").set_override("m", Override("a", None, "ada"))
    service.send(*installation.remove(blog))
    service.sweep()
    assert [
        row for table in (Project, Grant, *PROJECT_TABLES) for row in rows(database, table)
    ] == []
    assert {each.repository_id for each in rows(database, Delivery)} == {None}


@on_both_databases
def test_a_real_review_is_shown_with_its_code_and_fix_until_it_expires(
    service, database, repo, admin
):
    pull = service.review(propose(repo, title="Add <b>discounts</b>"))
    repo.commit(pull.branch, {"NEWS": "More.\n"})
    service.review(pull)
    repo.commit(pull.branch, {"cart.py": CLEAN})
    service.review(pull)

    [finding] = admin.items("findings")
    assert (finding["code"], finding["code_line"], finding["outcome"]) == (BROKEN, 1, "fixed")
    assert finding["comment"]["url"].endswith(f"#discussion_r{pull.review_comments[0].id}")
    reviews = admin.items("reviews")
    assert [(r["title"], r["shown"]) for r in reviews] == [(pull.title, n) for n in (0, 1, 1)]
    assert {job["status"] for job in admin.items("operations/jobs")} == {"done"}

    upkeep._expire_scores(database, -10_000)
    assert rows(database, FindingRow) == rows(database, Subject) == []


def test_an_administrators_switch_is_obeyed_by_the_next_review(
    web, service, database, installation, repo, admin, tmp_path
):
    team = team_of(service, repo)
    service.send(*installation.add(repo))
    ledger = Ledger.find(database.engine, name="acme/shop")
    ledger.record("99", several(5), Settings())
    assert set(threads(team.propose())) == {USEFUL}
    [withheld] = admin.items("findings", withheld=True)
    assert (withheld["family"], withheld["withheld"], withheld["learned"]) == (
        UNWANTED,
        "muted",
        True,
    )

    own = f"repositories/{ledger.project.id}/mutes"
    [mute] = admin.items(own)
    switch = f"/api/{own}/{mute['id']}/override"
    assert Reader(web, "vic", grants=[ledger.project.id]).client.put(switch).status_code == 403
    assert [admin.client.put(switch).status_code for _ in range(2)] == [204, 204]
    assert admin.items(own)[0]["overridden_by"] == "ada"
    assert set(threads(team.propose())) == {USEFUL, UNWANTED}
    done = nitless(tmp_path, "stats", "acme/shop", NITLESS_DATABASE_URL=str(database.engine.url))
    assert "would be withheld, but an administrator keeps them on" in done.stdout

    assert admin.client.delete(switch).status_code == 204
    assert set(threads(team.propose())) == {USEFUL}
    assert admin.client.put(f"/api/{own}/unknown/override").status_code == 404


def test_an_override_outlasts_new_wording_and_the_end_of_its_mute():
    lessons, settings = several(3, days_ago=1, **OF_THE_MODEL), Settings()
    [first] = mutes_of(lessons, settings)
    overrides = [Override(first.rule, first.like, "ada")]
    lessons += several(1, **OF_THE_MODEL | {"message": f"{PAGES} Again."})
    [reworded], [ended] = (mutes_of(each, settings, overrides) for each in (lessons, []))
    assert reworded.like != first.like
    assert {(each.id, each.kept_by) for each in (reworded, ended)} == {(first.id, "administrator")}


def test_an_operator_learns_why_a_draft_got_no_review(web, service, repo, admin):
    service.review(propose(repo))
    pull = service.review(propose(repo, draft=True))
    service.announce(pull, "converted_to_draft")
    own = {"repository_id": admin.items("repositories")[0]["id"], "pull": pull.number}

    ignored, queued = admin.items("operations/deliveries", **own)
    assert (ignored["note"], ignored["jobs"]) == ("Nitless does nothing on such an event.", [])
    assert "skipped" in queued["note"] and "draft" in queued["note"]
    assert admin.items("operations/jobs", status="skipped") == queued["jobs"]
    assert pulls.pull(web.site, ADMIN, own["repository_id"], str(pull.number)).reviewed_at is None
    [job] = operations.of_pull(web.site, ADMIN, own["repository_id"], str(pull.number))
    assert job.id == queued["jobs"][0]["id"]


@on_both_databases
def test_only_an_administrator_sees_the_queue_and_retries_what_failed(web, database, admin):
    filled = filling.fill(database)
    counts = admin.get("operations/queue")["counts"]
    assert counts == {"queued": 1, "running": 0, "done": 1, "skipped": 1, "failed": 1}
    for status, number in counts.items():
        listed = admin.items("operations/jobs", status=status)
        assert [job["status"] for job in listed] == [status] * number
    assert admin.items("operations/jobs", repository_id=filled.replay) == []

    [failed] = admin.items("operations/jobs", repository_id=filled.shop, pull=filling.FAILED)
    retry = f"/api/operations/jobs/{failed['id']}/retry"
    viewer = Reader(web, "vic", grants=[filled.shop]).client
    refused = [viewer.get(f"/api/operations/{name}") for name in ("queue", "jobs", "deliveries")]
    assert {reply.status_code for reply in (*refused, viewer.post(retry))} == {403}
    assert admin.client.post(retry).json()["status"] == "queued"
    assert admin.client.post(retry).status_code == 409
    assert admin.client.post("/api/operations/jobs/999/retry").status_code == 404
