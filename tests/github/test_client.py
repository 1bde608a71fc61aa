"""Waiting, retrying and giving up, one request at a time."""

import pytest

from nitless.errors import InputError, ToolError
from nitless.github.client import RefusedError, UnconfirmedWriteError

REPO = "/repos/acme/shop1"
CONVERSATION = f"{REPO}/issues/1/comments"


@pytest.fixture
def pull(open_pull):
    return open_pull({"notes.txt": "Hello.\n"})


@pytest.fixture
def client(bot, pull):
    with bot.client() as client:
        yield client


@pytest.mark.parametrize(
    ("kind", "seconds"), [("primary", 100), ("secondary", 100), ("secondary-bare", 60)]
)
def test_a_rate_limit_is_waited_out_for_as_long_as_github_asks(hub, bot, client, kind, seconds):
    hub.rate_limit("GET", REPO, kind, seconds=100)

    assert client.get(REPO)["name"] == "shop1"
    assert bot.waits == [pytest.approx(seconds, abs=15)]


def test_graphqls_rate_limit_is_seen_behind_its_200(hub, bot, client):
    hub.rate_limit("POST", "/graphql", "graphql", seconds=100)

    assert client.viewer().startswith("github-actions")
    assert bot.waits == [pytest.approx(100, abs=15)]


def test_a_long_rate_limit_is_reported_and_not_slept_through(hub, bot, client):
    hub.rate_limit("GET", REPO, "secondary", seconds=3_000)

    with pytest.raises(ToolError, match="rate limit was reached; try again in 50 min"):
        client.get(REPO)
    assert bot.waits == []


def test_a_read_is_tried_four_times_with_growing_waits(hub, bot, client):
    hub.drop("GET", REPO)
    hub.fail("GET", REPO, 503, times=10)

    with pytest.raises(ToolError, match="503"):
        client.get(REPO)
    assert (len(hub.requests), bot.waits) == (4, [1, 2, 4])


def test_a_refusal_is_not_tried_again(hub, client):
    hub.fail("GET", REPO, 403)

    with pytest.raises(RefusedError, match="403"):
        client.get(REPO)
    assert len(hub.requests) == 1


def test_a_post_is_never_sent_twice_but_an_edit_may_be(hub, client, pull):
    hub.fail("POST", CONVERSATION, after_write=True)
    hub.fail("PATCH", "/comments/")

    with pytest.raises(UnconfirmedWriteError):
        client.write("POST", CONVERSATION, {"body": "One"})
    [comment] = pull.issue_comments
    client.write("PATCH", f"{REPO}/issues/comments/{comment.id}", {"body": "Two"})

    assert comment.body == "Two"


def test_writes_are_a_second_apart(bot, client, monkeypatch):
    monkeypatch.setattr("time.monotonic", lambda: 100.0)

    for body in ("One", "Two"):
        client.write("POST", CONVERSATION, {"body": body})

    assert bot.waits == [0, 1]


def test_a_wrong_token_is_bad_input(bot):
    with bot.client(GITHUB_TOKEN="ghp_wrong") as client, pytest.raises(InputError, match="401"):
        client.get(REPO)


def test_a_web_page_in_place_of_the_api_points_at_the_setting(hub, client):
    hub.fail("GET", REPO, 200, body="<html>Sign in</html>")

    with pytest.raises(ToolError, match="check GITHUB_API_URL"):
        client.get(REPO)
