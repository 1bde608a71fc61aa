"""Tokens, and what happens as installations and repositories come, go and move."""

import pytest

from nitless.store.app_tables import Check, Job, Repository
from nitless.store.tables import CacheEntry
from tests.app.service import Service, conclusions, on_both_databases, propose, rows
from tests.github.samples import CLEAN, EXPORT, LOST_PAGE, STRICT

pytestmark = pytest.mark.slow


def test_a_token_is_for_one_repository_and_is_reused(hub, service, installation, repo):
    installation.add(blog := hub.create_repo("acme/blog", {"cart.py": CLEAN}))
    for each in (repo, blog, repo):
        service.review(propose(each))
    assert [token.repository_ids for token in installation.tokens] == [{repo.id}, {blog.id}]
    assert "issues" not in installation.tokens[0].permissions


def test_a_token_near_its_end_is_not_used_again(hub, service, installation, repo):
    installation.token_lifetime = 600
    for _ in range(2):
        service.review(propose(repo))
    assert (len(installation.tokens), conclusions(repo)) == (2, ["success", "success"])


def test_a_token_that_github_refuses_is_renewed_within_the_job(hub, service, installation, repo):
    hub.before("POST", "/reviews$", installation.expire_tokens)
    pull = service.review(propose(repo))
    assert (len(pull.reviews), len(installation.tokens), conclusions(repo)) == (1, 2, ["success"])


def test_a_wrong_key_is_named_as_the_reason(hub, app, database, installation, repo, tmp_path):
    key = {"NITLESS_PRIVATE_KEY_FILE": str(hub.create_app("other").private_key_file)}
    service = Service(app, database, tmp_path / "mirrors", **key)
    service.review(propose(repo))
    assert "check NITLESS_APP_ID and the App's key" in service.jobs[0].note


@on_both_databases
def test_a_suspension_stops_work_and_its_open_check_is_concluded_after(
    hub, service, installation, repo
):
    hub.before("GET", "/compare/", lambda: service.send(*installation.suspend()))
    pull = service.review(propose(repo))
    service.settle()
    assert (pull.reviews, conclusions(repo), service.queue.failed()) == ([], [None], [])
    service.send(*installation.unsuspend())
    service.settle()
    assert conclusions(repo) == ["failure"]


@on_both_databases
def test_a_late_suspension_or_removal_costs_no_review(service, installation, repo):
    late = [installation.suspend(), installation.remove(repo)]
    service.send(*installation.unsuspend())
    service.send(*installation.add(repo))
    service.announce(pull := propose(repo))
    for event in late:
        service.send(*event)
    service.settle()
    assert (len(pull.reviews), len(service.mirrors.keys())) == (1, 1)


def test_a_job_follows_its_repository_when_another_takes_the_old_name(
    hub, service, installation, repo
):
    service.review(propose(repo))
    pull = propose(repo)
    service.announce(pull)
    repo.rename("store")
    installation.add(newcomer := hub.create_repo("acme/shop", {"cart.py": CLEAN}))
    theirs = [propose(newcomer), propose(newcomer)]
    service.settle()
    assert [len(each.reviews) for each in (pull, *theirs)] == [1, 0, 0]


@on_both_databases
def test_a_transfer_leaves_nothing_with_the_former_owner(app, service, database, repo):
    service.review(propose(repo))
    theirs = app.install_all("rival")
    service.send(*repo.transfer("rival"))
    pull = service.review(propose(repo))
    service.sweep()
    assert (len(pull.reviews), service.mirrors.keys()) == (1, {(theirs.id, repo.id)})
    assert [each.installation_id for each in rows(database, Repository)] == [theirs.id]


@on_both_databases
def test_a_removed_repository_is_forgotten_with_its_queued_work(
    service, database, installation, repo
):
    service.review(propose(repo))
    service.announce(pull := propose(repo))
    service.send(*installation.remove(repo))
    service.settle()
    assert (pull.reviews, service.mirrors.keys()) == ([], set())
    assert [rows(database, table) for table in (Repository, Job, Check)] == [[], [], []]


@on_both_databases
def test_two_installations_share_nothing_and_an_uninstall_deletes_only_its_own(
    hub, app, service, database, installation, repo, model, tmp_path
):
    service = Service(app, database, service.mirror_root, **model.environment)
    model.finds(LOST_PAGE)
    rival = hub.create_repo("rival/shop", {"cart.py": CLEAN})
    theirs = app.install(rival)
    repo.commit("main", STRICT)
    ours, _ = (service.review(propose(each, {"export.py": EXPORT})) for each in (repo, rival))
    # The same question was put twice, so no reply came from the other's cache.
    first, second = model.prompts("defects")
    assert first == second
    assert (conclusions(repo), conclusions(rival)) == (["failure"], ["success"])
    assert service.mirrors.keys() == {(installation.id, repo.id), (theirs.id, rival.id)}
    assert len({entry.scope for entry in rows(database, CacheEntry)}) == 2

    late = app.prepare("pull_request", ours.event("synchronize"))
    service.announce(ours)
    service.send(*installation.uninstall())
    service.sweep()
    assert service.post(late).json() == {"status": "stored"}

    assert service.mirrors.keys() == {(theirs.id, rival.id)}
    for table in (Repository, Job, Check):
        assert [row.installation_id for row in rows(database, table)] == [theirs.id]
    assert len({entry.scope for entry in rows(database, CacheEntry)}) == 1
    assert not any(b"acme/shop" in file.read_bytes() for file in tmp_path.glob("nitless.db*"))


def test_a_delivery_cannot_lead_one_installation_into_anothers_repository(hub, app, service, repo):
    theirs = app.install(hub.create_repo("rival/shop", {"cart.py": CLEAN}))
    pull = propose(repo)
    service.post(app.prepare("pull_request", pull.event("opened"), installation=theirs))
    service.work()
    assert [job.note for job in service.jobs] == ["The App is no longer installed there."]
    assert (pull.reviews, hub.git_requests, theirs.tokens) == ([], [], [])
