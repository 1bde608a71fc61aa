"""A comment's two jobs: the first obeys it, and the second reviews if the first says so."""

import pytest

from tests.github.fixtures import BOT, replies, say, summary_of, threads
from tests.github.samples import BROKEN, STRICT
from tests.standin import READ_ONLY

DEFERRED = {"review-deferred": "true"}


@pytest.fixture
def pull(open_pull):
    return open_pull({"cart.py": BROKEN}, STRICT)


@pytest.mark.parametrize(
    ("login", "body"),
    [
        ("maya", "Try /nitless review"),
        ("maya", "/nitless review this line: is it safe?"),
        ("maya", "/nitless pause"),
        ("eve", "/nitless review"),
    ],
)
def test_any_other_comment_than_a_collaborators_request_starts_no_review(step, pull, login, body):
    outcome = step.run(pull, say(pull, login, body), INPUT_DEFER_REVIEW="true")

    assert (outcome.code, outcome.outputs, threads(pull)) == (0, {}, [])


@pytest.mark.parametrize("body", ["Rebased.\n/nitless please review", "/nitless resume"])
def test_a_requested_review_is_left_to_the_second_job(step, pull, body):
    step.run(pull, say(pull, "maya", "/nitless pause"))
    comment = say(pull, "maya", body)

    first = step.run(pull, comment, INPUT_DEFER_REVIEW="true")
    assert (first.code, first.outputs, threads(pull)) == (0, DEFERRED, [])

    assert (step.run(pull, comment).code, len(threads(pull))) == (1, 1)


def test_the_second_job_takes_a_dismissed_finding_out_of_the_summary(step, pull):
    step.run(pull)
    comment = say(pull, "maya", "/nitless ignore", threads(pull)[0])

    first = step.run(pull, comment, INPUT_DEFER_REVIEW="true")
    second = step.run(pull, comment)

    assert (first.outputs, second.code, second.outputs["findings"]) == (DEFERRED, 0, "0")
    assert "dismissed by a maintainer" in summary_of(pull)


def test_a_read_only_token_leaves_a_command_unanswered_and_says_why(hub, step, pull):
    comment = say(pull, "dana", "/nitless help")

    outcome = step.run(pull, comment, GITHUB_TOKEN=hub.token(BOT, READ_ONLY))

    assert (outcome.code, replies(pull)) == (0, [])
    assert "read-only" in outcome.summary
