"""From a delivery to a review and its check run."""

import pytest

from tests.app.service import conclusions, on_both_databases, propose
from tests.github.samples import BROKEN, CLEAN, STRICT, crashing, undefined
from tests.standin.spec import check_requests


def push(pull, *names):
    return pull.repo.commit(pull.branch, {"more.py": undefined(*names)})


@on_both_databases
def test_a_forks_pull_request_gets_a_review_and_a_check(hub, service, repo):
    pull = service.review(propose(repo, fork=True))
    assert [(r.user, r.commit_id) for r in pull.reviews] == [("nitless[bot]", pull.head_sha)]
    [run] = repo.check_runs(pull.head_sha)
    assert run.history == [("in_progress", None), ("completed", "success")]
    assert "shipping" in run.summary
    check_requests(hub.requests)


def test_a_clean_pull_request_gets_only_a_check(service, repo):
    pull = service.review(propose(repo, {"other.py": CLEAN}))
    assert (pull.reviews, pull.issue_comments, conclusions(repo)) == ([], [], ["success"])


@pytest.mark.parametrize(
    ("settings", "crashes", "conclusion"),
    [
        (STRICT[".nitless.toml"], False, "failure"),
        ("fail_on = 7", False, "failure"),
        ("", True, "neutral"),
        ("fail_on_incomplete = true", True, "failure"),
    ],
)
def test_the_conclusion_follows_the_settings(service, repo, graders, settings, crashes, conclusion):
    repo.commit("main", {".nitless.toml": settings})
    graders += [crashing("bandit")] * crashes
    service.review(propose(repo))
    assert (conclusions(repo), service.jobs[0].state) == ([conclusion], "done")


@on_both_databases
def test_a_burst_is_one_review_and_a_late_delivery_changes_nothing(hub, service, repo):
    pull = propose(repo)
    late = pull.event("opened")
    for name in "abc":
        push(pull, name)
        service.announce(pull)
    service.work()
    earlier = len(hub.requests)
    service.send("pull_request", late)
    service.work()
    assert [review.commit_id for review in pull.reviews] == [pull.head_sha]
    assert [run.head_sha for run in repo.check_runs()] == [pull.head_sha]
    assert {request.method for request in hub.requests[earlier:]} == {"GET"}


def test_a_push_during_a_review_cancels_the_older_check(hub, service, repo):
    pull = propose(repo)
    hub.before("GET", "/compare/", lambda: push(pull, "tax"))
    service.review(pull)
    assert conclusions(repo) == ["cancelled", "success"]
    assert [review.commit_id for review in pull.reviews] == [pull.head_sha]


def test_a_force_push_back_to_a_reviewed_head_is_reviewed_again(service, repo):
    pull = service.review(propose(repo))
    first = pull.head_sha
    repo.commit(pull.branch, {"cart.py": f"{CLEAN}\n\nLIMIT = 1\n"})
    service.review(pull)
    repo.set_branch(pull.branch, first)
    service.review(pull)
    assert f"1 open** at `{first[:7]}`" in pull.issue_comments[0].body


@pytest.mark.parametrize("button", [lambda run: run, lambda run: run.suite], ids=["run", "suite"])
def test_a_rerun_on_a_fork_checks_again_and_stays_red(service, repo, button):
    repo.commit("main", STRICT)
    pull = service.review(propose(repo, fork=True))
    service.send(*button(repo.check_runs()[0]).rerequested())
    service.work()
    assert (conclusions(repo), len(pull.reviews)) == (["failure", "failure"], 1)


def test_a_rerun_leaves_out_a_pull_request_from_our_branch_into_a_fork(service, repo):
    service.review(pull := propose(repo))
    event, payload = repo.check_runs()[0].suite.rerequested()
    [ours] = listed = payload["check_suite"]["pull_requests"]
    listed.append(ours | {"number": 77, "base": ours["base"] | {"repo": {"id": repo.id + 1}}})
    service.send(event, payload)
    assert [job.number for job in service.jobs] == [pull.number] * 2


def test_a_pause_skips_the_check_and_a_resume_reviews(service, repo):
    pull = propose(repo)
    service.send(*pull.comment_event(pull.add_issue_comment("maya", "/nitless pause")))
    service.review(pull)
    assert (conclusions(repo), pull.reviews) == (["skipped"], [])
    service.send(*pull.comment_event(pull.add_issue_comment("maya", "/nitless resume")))
    service.work()
    assert (conclusions(repo), len(pull.reviews)) == (["skipped", "success"], 1)


def test_a_dismissal_in_a_thread_turns_the_check_green(hub, service, repo):
    repo.commit("main", STRICT)
    pull = service.review(propose(repo, {"cart.py": BROKEN}))
    seen = hub.maintainer().get_repo("acme/shop").get_pull(pull.number)
    reply = seen.create_review_comment_reply(pull.review_comments[0].id, "/nitless ignore")
    service.send(*pull.comment_event(reply))
    service.work()
    assert conclusions(repo) == ["failure", "success"]


def test_a_command_that_comes_twice_is_answered_once_and_not_kept(service, repo):
    pull = propose(repo)
    event = pull.comment_event(pull.add_issue_comment("dana", "/nitless help"))
    service.send(*event)
    service.send(*event)
    service.work()
    assert [comment.user for comment in pull.issue_comments] == ["dana", "nitless[bot]"]
    assert (conclusions(repo), [job.payload for job in service.jobs]) == ([], ["{}", "{}"])
