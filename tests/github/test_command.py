"""`nitless review PULL_URL`."""

import json
import sys

import pytest

from nitless import cli
from tests.github.fixtures import Bot
from tests.github.samples import BROKEN
from tests.project import run_program
from tests.standin import READ_ONLY


@pytest.fixture
def pull(open_pull):
    return open_pull({"cart.py": BROKEN})


@pytest.fixture
def review(bot, monkeypatch, capsys):
    """The command in this process: its exit code, stdout and stderr."""
    monkeypatch.setattr("nitless.cli.running.unwind_on_termination", lambda: None)

    def review(*arguments, **variables):
        for name, value in (bot.environment | variables).items():
            monkeypatch.setenv(name, value)
        monkeypatch.setattr(sys, "argv", ["nitless", "review", *arguments])
        with pytest.raises(SystemExit) as caught:
            cli.main()
        return caught.value.code, *capsys.readouterr()

    return review


def test_post_publishes_as_the_person_whose_token_it_is(hub, pull, review):
    variables = Bot(hub, "maya").environment

    done = run_program("nitless", "review", pull.html_url, "--post", **variables)

    assert done.returncode == 0, done.stderr
    assert "cart.py:2" in done.stdout
    assert done.stderr.endswith("Posted 1 new finding on acme/shop1#1, opening 1 thread.\n")
    code, _, told = review(pull.html_url, "--post", **variables)
    assert code == 0
    assert told.endswith("Posted 0 new findings on acme/shop1#1, opening 0 threads.\n")
    assert [c.user for c in (*pull.review_comments, *pull.issue_comments)] == ["maya", "maya"]


def test_without_post_a_public_pull_request_is_only_read_and_needs_no_token(hub, open_pull, review):
    pull = open_pull({"cart.py": BROKEN}, private=False)
    pull.close()

    code, printed, _ = review(pull.html_url, "--format=json", "--fail-on=high", GITHUB_TOKEN="")

    report = json.loads(printed)
    assert (code, report["base"], report["head"]) == (1, pull.base_sha, pull.head_sha)
    assert [(found["path"], found["line"]) for found in report["findings"]] == [("cart.py", 2)]
    assert [request.method for request in hub.requests] == ["GET"] * 3


def test_a_token_that_cannot_post_still_gets_the_findings(hub, pull, review):
    code, printed, told = review(pull.html_url, "--post", GITHUB_TOKEN=hub.token("maya", READ_ONLY))

    assert code == 2
    assert "cart.py:2" in printed
    assert "`pull-requests: write`" in told


@pytest.mark.parametrize(
    ("arguments", "variables", "remedy"),
    [
        ((), {"GITHUB_TOKEN": "ghp_wrong"}, "set GITHUB_TOKEN to a valid one"),
        ((), {"GITHUB_TOKEN": ""}, "GITHUB_TOKEN is set"),
        (("--post",), {"GITHUB_TOKEN": ""}, "--post needs a token"),
        (("--post",), {}, "is closed; reopen it"),
    ],
    ids=["a wrong token", "private and no token", "posting with no token", "closed"],
)
def test_bad_input_gets_one_line_with_the_remedy(pull, review, arguments, variables, remedy):
    pull.close()

    code, printed, told = review(pull.html_url, *arguments, **variables)

    [line] = told.splitlines()
    assert (code, printed) == (2, "")
    assert remedy in line
    assert "ghp_" not in line


def test_a_pull_request_on_another_host_is_refused_before_any_request(hub, review, elsewhere):
    code, _, told = review(f"{elsewhere.url}/acme/shop/pull/1")

    assert (code, elsewhere.requests, hub.requests) == (2, [], [])
    assert "set GITHUB_SERVER_URL" in told
