"""Publishing when GitHub fails, refuses, or changes under us."""

import pytest

from nitless.errors import InputError, ToolError
from tests.github.fixtures import BOT, Bot, as_maintainer, push, summary_of
from tests.github.samples import BROKEN, CLEAN, undefined

REVIEWS, CONVERSATION = r"/reviews$", r"/issues/\d+/comments$"


@pytest.fixture
def pull(open_pull):
    return open_pull({"cart.py": BROKEN})


def assert_said_once(pull):
    [review], [comment] = pull.reviews, pull.review_comments
    assert (review.state, review.commit_id) == ("COMMENTED", pull.head_sha)
    assert f"#discussion_r{comment.id})" in summary_of(pull)


@pytest.mark.parametrize("stored", [True, False], ids=["stored", "not stored"])
def test_a_502_on_each_write_still_says_everything_once(hub, bot, pull, stored):
    hub.fail("POST", REVIEWS, after_write=stored)
    hub.fail("POST", CONVERSATION, after_write=stored)

    result = bot.review(pull)

    assert_said_once(pull)
    assert len(result.publication.new) == 1


@pytest.mark.parametrize("trouble", ["dropped", 422, "secondary limit"])
def test_a_review_that_was_stored_despite_the_answer_is_not_sent_again(hub, bot, pull, trouble):
    if trouble == "dropped":
        hub.drop("POST", REVIEWS, after_write=True)
    elif trouble == 422:
        hub.fail("POST", REVIEWS, 422, after_write=True)
    else:
        hub.fail("POST", REVIEWS, 403, after_write=True, headers={"retry-after": "5"})

    result = bot.review(pull)

    assert_said_once(pull)
    assert result.publication.warnings == []


def test_an_outage_is_reported_and_the_next_run_opens_the_threads(hub, bot, pull):
    hub.fail("POST", REVIEWS, times=4)

    result = bot.attempt(pull)

    assert (result.exit_code, len(result.report.findings)) == (3, 1)
    assert "502" in str(result.problem)
    bot.review(pull)
    assert_said_once(pull)


def test_both_rate_limits_are_waited_out(hub, bot, pull):
    hub.rate_limit("GET", r"/files$", "primary", seconds=100)
    hub.rate_limit("POST", REVIEWS, "secondary", seconds=7)

    bot.review(pull)

    assert_said_once(pull)
    assert 7 in bot.waits
    assert max(bot.waits) > 60


def test_a_refused_review_leaves_its_findings_in_the_summary(hub, bot, pull):
    hub.fail("POST", REVIEWS, 422, body={"errors": ["Line could not be resolved"]})

    [warning] = bot.review(pull).publication.warnings

    assert "Line could not be resolved" in warning
    assert pull.reviews == []
    assert "`cart.py:2`. No import" in summary_of(pull)


def test_a_review_that_came_too_quickly_is_sent_again_later(hub, bot, pull):
    hub.rate_limit("POST", REVIEWS, "too-quick")

    bot.review(pull)

    assert_said_once(pull)
    assert 60 in bot.waits


def test_a_diff_that_github_cannot_make_leaves_the_findings_in_the_summary(hub, bot, pull):
    errors = [{"resource": "PullRequest", "field": "diff", "code": "not_available"}]
    hub.fail("GET", r"/files$", 422, body={"errors": errors})

    bot.review(pull)

    assert pull.reviews == []
    assert "`cart.py:2`. No import" in summary_of(pull)


def test_a_locked_conversation_is_not_blamed_on_the_token(hub, bot, pull):
    hub.fail("POST", REVIEWS, 422, body={"errors": ["lock prevents review"]})
    locked = {"message": "Unable to create comment because issue is locked."}
    hub.fail("POST", CONVERSATION, 403, body=locked)

    result = bot.attempt(pull)

    assert str(result.problem) == "The conversation is locked, so nothing can be posted; unlock it."


def test_a_leftover_pending_review_is_replaced(bot, pull):
    bot.review(pull)
    # As if the review had been stored unsent, and the run had died.
    pull.reviews[0].state = "PENDING"
    pull.issue_comments.clear()

    bot.review(pull)

    assert_said_once(pull)


@pytest.mark.usefixtures("graders")
def test_a_persons_own_unsent_review_is_left_alone(hub, pull):
    draft = {"path": "cart.py", "line": 1, "body": "Half a thought"}
    as_maintainer(hub, pull).create_review(body="Hm.", comments=[draft])
    pull.reviews[0].state = "PENDING"

    [warning] = Bot(hub, "maya").review(pull).publication.warnings

    assert "one pending review" in warning
    assert [(c.body, c.review.state) for c in pull.review_comments] == [(draft["body"], "PENDING")]


def test_comments_that_are_deleted_during_the_run_do_not_fail_it(hub, bot, pull):
    bot.review(pull)
    push(pull, {"cart.py": CLEAN, "spare.py": "import os\n"})
    hub.before("PATCH", "/pulls/comments/", pull.review_comments.clear)
    hub.before("PATCH", "/issues/comments/", pull.issue_comments.clear)

    bot.review(pull)

    assert "`spare.py:1`" in summary_of(pull)


def test_a_head_that_moves_during_the_run_is_reviewed_in_place_of_the_old(hub, bot, pull):
    hub.before("GET", r"/files$", lambda: push(pull, {"cart.py": undefined("tax")}))

    result = bot.review(pull)

    assert_said_once(pull)
    assert result.report.head == pull.head_sha
    assert "`tax`" in pull.review_comments[0].body


def test_a_force_push_just_before_the_review_is_stored_loses_no_thread(hub, bot, pull):
    hub.before("POST", REVIEWS, lambda: push(pull, {"cart.py": f"\n{BROKEN}"}, parent="main"))

    result = bot.review(pull)

    assert_said_once(pull)
    assert (pull.review_comments[0].line, result.publication.warnings) == (3, [])


def test_a_head_that_never_rests_gets_nothing_posted(hub, bot, pull):
    hub.before("GET", "/compare/", lambda: push(pull, {}), times=10)

    result = bot.attempt(pull)

    assert (result.exit_code, bot.writes) == (3, [])
    assert "New commits kept arriving" in str(result.problem)


def test_a_failed_fetch_is_tried_again_but_not_for_ever(hub, bot, pull):
    hub.fail("GET", "/info/refs", times=4)

    with pytest.raises(ToolError, match="git fetch failed"):
        bot.attempt(pull)
    bot.review(pull)

    assert [comment.user for comment in pull.review_comments] == [BOT]


def test_a_token_that_cannot_fetch_is_told_which_permission_it_lacks(hub, bot, pull):
    hub.fail("GET", "/info/refs", 403)

    with pytest.raises(InputError, match="`contents: read`"):
        bot.attempt(pull)
