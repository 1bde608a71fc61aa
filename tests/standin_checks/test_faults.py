import time

import httpx
import pytest

from tests.standin import GitHubStandIn

from .support import PULL, REPO, client_for, on, post_review


def test_requests_are_recorded_in_order(hub, pull, bot):
    bot.get(f"{PULL}/files?per_page=5")
    bot.post(f"{REPO}/issues/1/comments", json={"body": "Hello"})
    assert hub.requests == [
        ("GET", f"{PULL}/files", None),
        ("POST", f"{REPO}/issues/1/comments", {"body": "Hello"}),
    ]
    read, write = hub.requests
    assert (read.query, read.status, write.status) == ({"per_page": "5"}, 200, 201)
    assert write.headers["authorization"] == bot.headers["Authorization"]
    hub.requests.clear()
    bot.get(REPO)
    assert len(hub.requests) == 1


@pytest.mark.parametrize(("after_write", "stored"), [(False, 1), (True, 3)])
def test_failure_strikes_as_often_as_asked(hub, pull, bot, after_write, stored):
    hub.fail("POST", r"/reviews$", status=502, after_write=after_write, times=2)
    assert bot.get(f"{PULL}/reviews").status_code == 200
    assert [post_review(bot).status_code for _ in range(3)] == [502, 502, 200]
    assert len(pull.reviews) == stored


def test_failure_with_its_own_headers_and_body(hub, bot):
    hub.fail("GET", "/user", status=503, headers={"Content-Type": "text/html"}, body="<h1>Down")
    answer = bot.get("/user")
    assert (answer.headers["content-type"], answer.text) == ("text/html", "<h1>Down")


@pytest.mark.parametrize("after_write", [False, True])
def test_dropped_connection(hub, pull, bot, after_write):
    hub.drop("POST", r"/reviews$", after_write=after_write)
    with pytest.raises(httpx.RemoteProtocolError):
        post_review(bot)
    assert (len(pull.reviews), hub.requests[0].status) == (int(after_write), None)
    assert post_review(bot).status_code == 200


def test_rest_rate_limits(hub, pull, bot):
    for kind in ("primary", "secondary", "secondary-bare"):
        hub.rate_limit("POST", r"/reviews$", kind=kind, seconds=30)
    primary, secondary, bare = (post_review(bot) for _ in range(3))
    assert {primary.status_code, secondary.status_code, bare.status_code} == {403}
    assert primary.headers["x-ratelimit-remaining"] == "0"
    assert int(primary.headers["x-ratelimit-reset"]) == pytest.approx(time.time() + 30, abs=5)
    assert secondary.headers["retry-after"] == "30"
    assert "secondary rate limit" in bare.json()["message"]
    assert "retry-after" not in bare.headers
    assert bare.headers["x-ratelimit-remaining"] != "0"
    assert pull.reviews == []


def test_graphql_rate_limit_is_a_200(hub, bot):
    hub.rate_limit("POST", r"/graphql$", kind="graphql")
    answer = bot.post(hub.graphql_url, json={"query": "{ viewer { login } }"})
    assert (answer.status_code, answer.json()["errors"][0]["type"]) == (200, "RATE_LIMITED")


def test_callbacks_may_push_and_call_the_server(hub, repo, pull, bot, maya):
    analysed = pull.head_sha
    hub.before("POST", r"/reviews$", lambda: repo.commit("feature", {"a.py": ""}, parent="main"))
    hub.before("POST", r"/reviews$", lambda: maya.create_issue_comment("Rebased"))
    assert post_review(bot, on(10), commit_id=analysed).status_code == 422
    assert post_review(bot).status_code == 200
    assert len(pull.issue_comments) == 1


def test_crash_in_a_callback_fails_the_test(tmp_path):
    with pytest.raises(RuntimeError) as crash, GitHubStandIn(tmp_path) as hub:
        hub.before("GET", "/user", lambda: 1 / 0)
        with client_for(hub, None) as client, pytest.raises(httpx.TransportError):
            client.get("/user")
    assert isinstance(crash.value.__cause__, ZeroDivisionError)


def test_shutdown_does_not_wait_for_idle_connections(tmp_path):
    with GitHubStandIn(tmp_path) as hub:
        client = client_for(hub, None)
        client.get("/rate_limit")
        started = time.monotonic()
    assert time.monotonic() - started < 2
    client.close()
