"""Whatever fails, a head is reviewed once and its check reaches a conclusion."""

import tempfile
import time
from types import SimpleNamespace

import pytest

from nitless_webhook.worker import lease, redelivery
from nitless_webhook.worker.access import AppClient, InstallationClient
from nitless_webhook.worker.redelivery import ask_for_missing, note_missing
from nitless_webhook.worker.scratch import claim_scratch, delete_unclaimed
from tests.app.service import conclusions, let_time_pass, on_both_databases, propose

pytestmark = pytest.mark.slow

WRITES = [
    ("POST", "/check-runs$"),
    ("POST", "/reviews$"),
    ("POST", "/issues/1/comments$"),
    ("PATCH", "/check-runs/"),
]


def posted(pull):
    return len(pull.reviews), len(pull.issue_comments), conclusions(pull.repo)


def test_writes_that_github_stored_but_answered_with_502_are_not_doubled(hub, service, repo):
    for method, path in [("POST", "/access_tokens$"), *WRITES]:
        hub.fail(method, path, after_write=True)
    service.announce(pull := propose(repo))
    service.settle()
    assert posted(pull) == (1, 1, ["success"])


class Killed(BaseException):
    """Passes every handler, as SIGKILL does."""


@pytest.mark.parametrize("writes", range(1, len(WRITES) + 1))
def test_a_worker_that_dies_just_after_a_write_doubles_nothing(service, repo, monkeypatch, writes):
    done, write = [], InstallationClient.write

    def write_and_die(*arguments):
        done.append(write(*arguments))
        if len(done) == writes:
            raise Killed
        return done[-1]

    monkeypatch.setattr(InstallationClient, "write", write_and_die)
    pull = propose(repo)
    with pytest.raises(Killed):
        service.review(pull)
    service.settle()
    assert posted(pull) == (1, 1, ["success"])


def test_a_worker_that_lost_its_lease_writes_no_more(hub, service, database, repo):
    def hand_over():
        let_time_pass(database)
        service.queue.requeue_lost()
        service.queue.claim()

    hub.before("GET", "/compare/", hand_over)
    assert posted(service.review(propose(repo))) == (0, 0, [None])


def test_a_job_past_its_time_limit_writes_nothing(service, repo, monkeypatch):
    monkeypatch.setattr(lease, "_JOB_SECONDS", -1)
    assert posted(service.review(propose(repo))) == (0, 0, [])


@pytest.mark.parametrize(
    ("method", "path", "kind"),
    [
        ("POST", "/access_tokens$", "secondary"),
        ("GET", "/pulls/1$", "primary"),
        ("POST", "/reviews$", "secondary-bare"),
        ("POST", "/issues/1/comments$", "secondary"),
    ],
)
def test_a_rate_limit_frees_the_worker_until_it_ends(hub, service, repo, method, path, kind):
    hub.rate_limit(method, path, kind, seconds=60)
    pull = service.review(propose(repo))
    [job] = service.jobs
    assert (job.state, job.attempts, hub.requests[-1].status) == ("queued", 0, 403)
    assert job.run_at >= job.created_at + 60
    service.settle()
    assert posted(pull) == (1, 1, ["success"])


@on_both_databases
def test_a_job_that_keeps_failing_fails_its_check_and_can_be_retried(hub, service, repo):
    hub.fail("GET", "/compare/", times=6 * 4)
    service.announce(pull := propose(repo))
    service.settle()
    [(job, name)] = service.queue.failed()
    assert (name, job.attempts, "502" in job.note) == ("acme/shop", 6, True)
    assert (conclusions(repo), "502" in repo.check_runs()[0].summary) == (["failure"], True)
    service.queue.retry([job.id])
    service.work()
    assert posted(pull) == (1, 1, ["failure", "success"])


def test_closing_a_pull_request_concludes_the_check_of_its_failed_attempt(hub, service, repo):
    hub.fail("GET", "/compare/", times=4)
    pull = service.review(propose(repo))
    pull.close()
    service.settle()
    assert posted(pull) == (0, 0, ["skipped"])


@on_both_databases
def test_github_is_asked_less_and_less_often_for_what_never_arrived(
    app, service, database, repo, monkeypatch
):
    arrived, lost = (app.prepare("pull_request", propose(repo).event("opened")) for _ in "12")
    service.post(arrived)
    app.deliver(lost, lost=True)
    # Enough to push it off the first page.
    for _ in range(101):
        app.deliver(arrived, lost=True)
    with AppClient(service.settings.host, service.identity.known) as client:
        note_missing(client, database, since=0)
        start, asked = time.time(), []
        for minutes in (0, 1, 2, 4, 6, 2 * 1440, 4 * 1440):
            clock = SimpleNamespace(time=lambda minutes=minutes: start + 60 * minutes)
            monkeypatch.setattr(redelivery, "time", clock)
            ask_for_missing(client, database)
            app.webhook.wait()
            asked.append(sum(each.redelivery for each in app.deliveries))
    assert asked == [1, 1, 2, 2, 3, 4, 4]
    assert {each.guid for each in app.deliveries if each.redelivery} == {lost.guid}


@pytest.mark.parametrize(
    ("method", "path", "status"),
    [("GET", "/pulls/1$", 451), ("POST", "/check-runs$", 451), ("POST", "/access_tokens$", 403)],
)
def test_a_job_that_never_created_its_check_still_ends_in_a_failed_one(
    hub, service, repo, method, path, status
):
    hub.fail(method, path, status=status, times=6)
    service.announce(pull := propose(repo))
    service.settle()
    assert (conclusions(repo), pull.reviews) == (["failure"], [])


def test_a_head_that_github_does_not_show_yet_is_looked_for_again(service, repo):
    pull = service.review(propose(repo))
    early = pull.event("synchronize")
    early["pull_request"]["head"]["sha"] = "f" * 40
    service.send("pull_request", early)
    # A late delivery joins it, and GitHub lags for longer than the first wait.
    service.announce(pull)
    service.work()
    let_time_pass(service.database)
    service.work()
    head = repo.commit(pull.branch, {"more.py": "x = 1\n"})
    service.settle()
    assert conclusions(repo, head) == ["success"]


def test_a_wrong_address_is_not_taken_for_an_uninstall(hub, service, repo):
    hub.fail("POST", "/access_tokens$", status=404)
    hub.fail("GET", "/app$", status=404)
    service.announce(pull := propose(repo))
    service.settle()
    assert len(pull.reviews) == 1


def test_a_command_waits_for_an_earlier_one_that_is_being_retried(hub, service, repo):
    pull = service.review(propose(repo))
    hub.fail("GET", "/pulls/1$", status=451)
    for command in ("pause", "resume"):
        service.send(*pull.comment_event(pull.add_issue_comment("maya", f"/nitless {command}")))
        service.work()
    service.settle()
    assert "paused" not in pull.issue_comments[0].body


def test_the_scratch_copies_of_a_dead_worker_are_deleted(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", None)
    (root := tmp_path / "scratch").joinpath("dead", "tree").mkdir(parents=True)
    claim_scratch(root)
    delete_unclaimed(root)
    assert [str(folder) for folder in root.iterdir()] == [tempfile.gettempdir()]
