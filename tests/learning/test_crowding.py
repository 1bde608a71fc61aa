"""What the Action learns when other people's comments fill the first page."""

import json
import math
from dataclasses import replace

import pytest

from nitless.github.records import recent_scores
from nitless.github.repo_api import RepoApi
from tests.cli.support import nitless
from tests.github.fixtures import Bot
from tests.learning.team import UNWANTED, USEFUL, Team, threads
from tests.standin.spec import check_requests

pytestmark = pytest.mark.slow


@pytest.fixture
def team(repo, bot):
    return Team(repo, lambda pull, action: bot.handle("pull_request", pull.event(action)))


def recorded(bot):
    with bot.client() as client:
        return sorted(recent_scores(RepoApi(client, "acme/shop")), key=lambda score: score.id)


def chatter(pull, number, login="mallory", body="Why?"):
    """Each opens a thread."""
    review = pull.add_review(login, "", "COMMENTED", pull.head_sha)
    first = pull.review_comments[0]
    for _ in range(number):
        now = pull.updated_at = pull.site.tick()
        own = {"id": pull.site.next_id(), "user": login, "body": body, "review": review}
        pull.review_comments.append(replace(first, **own, created_at=now, updated_at=now))


def merged_queries(requests):
    return [r for r in requests if r.path == "/graphql" and "pullRequests" in r.body["query"]]


def test_a_strangers_comments_lift_no_mute_in_a_review_or_in_stats(tmp_path, team, repo, bot):
    for _ in range(4):
        team.finish(team.propose())
    before = nitless(tmp_path, "stats", "acme/shop", "--format=json", **bot.environment).stdout
    chatter(repo.pulls[1], 250)

    assert set(threads(team.propose())) == {USEFUL}
    assert len(bot.requests) <= 15
    assert len(merged_queries(bot.requests)) == 1
    assert sum(r.path.endswith("/shop/pulls/comments") for r in bot.requests) == 1
    chatter(repo.pulls[1], 250)
    for period in ([], ["--days=1000"]):
        after = nitless(tmp_path, "stats", "acme/shop", "--format=json", *period, **bot.environment)
        mutes = json.loads(after.stdout)["mutes"]
        assert [mute["rule"] for mute in mutes] == [UNWANTED]
        assert mutes == json.loads(before)["mutes"]


@pytest.mark.parametrize(("others", "queries"), [(95, 0), (96, 1), (97, 1), (300, 1)])
def test_each_comment_counts_once_and_alike_from_either_source(hub, team, bot, others, queries):
    team.finish(merged := team.propose())
    quiet = recorded(bot)
    chatter(merged, others)
    still_open = team.propose()
    earlier = len(hub.requests)

    scores = recorded(bot)

    assert scores[:2] == quiet
    assert [score.pull for score in scores[2:]] == [still_open.number] * 2
    assert len(merged_queries(hub.requests[earlier:])) == queries


def test_the_query_is_valid_on_github(hub, team, bot):
    chatter(team.propose(), 100)
    recorded(bot)

    [query] = merged_queries(hub.requests)
    check_requests([query])


def test_only_a_newer_merge_displaces_a_merged_pull_request(team, repo, bot):
    def others(number):
        for _ in range(number):
            yield repo.open_pull("other")

    def as_merged(pull):
        pull.merged_by = "maya"
        pull.close()

    repo.commit("other", {"NEWS": "Nothing to review.\n"})
    older = list(others(40))
    team.finish(taught := team.propose())
    chatter(taught, 100)
    for pull in older:
        as_merged(pull)
    newer = list(others(40))
    for pull in newer:
        pull.close()
    assert {score.pull for score in recorded(bot)} == {taught.number}

    for pull in newer:
        as_merged(pull)
    assert recorded(bot) == []


@pytest.mark.parametrize("login", ["github-actions", "other[bot]"])
def test_a_namesake_or_another_bot_forges_nothing(team, bot, login):
    team.finish(pull := team.propose())
    ours = recorded(bot)
    chatter(pull, 100, login, threads(pull)[UNWANTED].body)

    assert (len(ours), recorded(bot)) == (2, ours)


def test_comments_made_with_a_persons_token_are_found_too(hub, repo, graders):
    maya = Bot(hub, "maya")
    team = Team(repo, lambda pull, action: maya.handle("pull_request", pull.event(action)))
    team.finish(pull := team.propose())
    chatter(pull, 100)

    assert sorted(score.lesson for score in recorded(maya)) == ["fixed", "rejected"]


def test_a_comment_whose_commit_is_lost_still_teaches(team, bot):
    team.finish(pull := team.propose())
    thread = threads(pull)[UNWANTED]
    thread.anchor = replace(thread.anchor, commit_id="f" * 40)
    chatter(pull, 100)

    assert sorted(score.lesson for score in recorded(bot)) == ["fixed", "rejected"]


FAILURES = {
    "a timeout": lambda hub: hub.fail("POST", "/graphql$", 502, times=math.inf),
    "no points": lambda hub: hub.rate_limit("POST", "/graphql$", "graphql", 60, math.inf),
    "an error": lambda hub: hub.fail("POST", "/graphql$", 200, body={"errors": [{"message": "?"}]}),
    "no data": lambda hub: hub.fail("POST", "/graphql$", 200, body={"data": {"repository": None}}),
}


@pytest.mark.parametrize("failure", FAILURES)
def test_if_the_query_fails_the_page_alone_teaches_with_no_retry_or_wait(hub, team, bot, failure):
    team.finish(hidden := team.propose())
    chatter(hidden, 100)
    team.finish(shown := team.propose())
    earlier, bot.waits[:] = len(hub.requests), []

    with bot.client() as client:
        api = RepoApi(client, "acme/shop")
        assert api.own_logins
        FAILURES[failure](hub)
        scores = recent_scores(api)

    assert [score.pull for score in scores] == [shown.number] * 2
    assert (len(merged_queries(hub.requests[earlier:])), bot.waits) == (1, [])
