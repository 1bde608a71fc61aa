"""A failure in scoring or learning costs no review, and teaches nothing false."""

import math

import pytest

from nitless.errors import ToolError
from nitless.github.markers import SummaryMarker, ThreadMarker
from tests.github.fixtures import push, summary_of
from tests.github.samples import BROKEN, CLEAN, FIXABLE, crashing
from tests.learning.team import UNWANTED, USEFUL, react, threads


def propose(repo, files):
    repo.commit("change", files)
    return repo.open_pull("change")


def noted(thread):
    marker = ThreadMarker.read(thread.body)
    return marker.outcome, marker.lesson


def test_a_failing_reactions_query_loses_neither_review_nor_summary(hub, repo, bot):
    bot.on_push(pull := propose(repo, {"paid.py": FIXABLE}))
    react(pull, threads(pull)[UNWANTED], "-1", "maya")
    bot.on_push(pull)
    # The first query asks who we are.
    hub.before("POST", "/graphql$", lambda: hub.fail("POST", "/graphql$", times=math.inf))

    result = bot.on_push(pull, {"cart.py": BROKEN})

    assert any("reactionGroups" in str(request.body) for request in bot.requests)
    assert (result.problem, set(threads(pull))) == (None, {UNWANTED, USEFUL})
    assert SummaryMarker.read(summary_of(pull)).head == pull.head_sha
    assert "Earlier comments were not scored this time" in summary_of(pull)
    assert noted(threads(pull)[UNWANTED]) == ("rejected", "rejected")


@pytest.mark.parametrize("status", [403, 502])
def test_a_failing_comment_listing_loses_neither_review_nor_summary(hub, repo, bot, status):
    pull = propose(repo, {"cart.py": BROKEN})
    hub.fail("GET", "/shop/pulls/comments$", status, times=math.inf)

    result = bot.on_push(pull)

    assert any(request.path.endswith("/shop/pulls/comments") for request in bot.requests)
    assert (result.problem, set(threads(pull))) == (None, {USEFUL})
    assert SummaryMarker.read(summary_of(pull)).head == pull.head_sha


def test_a_graders_failure_on_close_records_no_outcome_until_it_is_run_again(repo, bot, graders):
    bot.on_push(pull := propose(repo, {"cart.py": BROKEN}))
    push(pull, {"cart.py": CLEAN})
    pull.merge()
    working, graders[:] = list(graders), [crashing("ruff")]

    with pytest.raises(ToolError, match="Nothing was scored, as ruff"):
        bot.handle("pull_request", pull.event("closed"))

    assert (bot.writes, noted(threads(pull)[USEFUL])) == ([], (None, None))
    graders[:] = working
    bot.handle("pull_request", pull.event("closed"))
    assert noted(threads(pull)[USEFUL]) == ("fixed", "fixed")
