import pytest

from tests.standin import READ_ONLY
from tests.standin.rest import ROUTES

from .support import BOT, PULL, REPO

VIEWER = {"query": "{ viewer { login } }"}


def test_installation_token_has_a_viewer_but_no_user(hub, bot):
    assert bot.get("/user").status_code == 403
    assert bot.post(hub.graphql_url, json=VIEWER).json() == {"data": {"viewer": {"login": BOT}}}
    assert hub.maintainer("maya").get_user().login == "maya"


def test_read_only_token_is_refused_every_write(hub, pull, connect):
    reader = connect(hub.token(BOT, READ_ONLY))
    ids = dict.fromkeys(("pull_number", "issue_number", "comment_id", "review_id"), 1)
    answers = [
        reader.request(route.method, route.template.format(owner="acme", repo="shop", **ids))
        for route in ROUTES
        if route.method != "GET"
    ]
    refusals = {(answer.status_code, answer.json()["message"]) for answer in answers}
    assert refusals == {(403, "Resource not accessible by integration")}
    assert reader.get(PULL).status_code == 200


def test_unknown_token_is_bad_credentials(repo, connect):
    answer = connect("nonsense").get(REPO)
    assert (answer.status_code, answer.json()["message"]) == (401, "Bad credentials")


def test_no_token_only_reads_public_repositories(hub, repo, connect):
    hub.create_repo("acme/open", {"a.py": ""}, private=False)
    anonymous = connect(None)
    assert anonymous.get("/repos/acme/open").status_code == 200
    assert anonymous.get(REPO).status_code == 404
    assert anonymous.post("/repos/acme/open/issues/1/comments").status_code == 401
    assert anonymous.post(hub.graphql_url, json=VIEWER).status_code == 401


@pytest.mark.parametrize("hub", ["enterprise"], indirect=True)
def test_enterprise_answers_only_under_its_prefixes(hub, bot, maya):
    assert (hub.api_url, maya.number) == (f"{hub.server_url}/api/v3", 1)
    assert bot.post(f"{hub.server_url}/api/graphql", json=VIEWER).status_code == 200
    assert bot.get(hub.server_url + REPO).status_code == 404
    for wrong in ("/graphql", "/api/v3/graphql"):
        assert bot.post(hub.server_url + wrong, json=VIEWER).status_code == 404
    assert "x-ratelimit-limit" not in bot.get(REPO).headers


def test_collaborator_permission(repo, bot):
    repo.grant("omar", "maintain")
    answers = [
        bot.get(f"{REPO}/collaborators/{login}/permission").json()
        for login in ("maya", "omar", "dana")
    ]
    assert [(answer["permission"], answer["role_name"]) for answer in answers] == [
        ("write", "write"),
        ("write", "maintain"),
        ("read", "read"),
    ]


def test_quota_counts_down(repo, bot):
    assert [bot.get(REPO).headers["x-ratelimit-remaining"] for _ in range(2)] == ["999", "998"]
    assert bot.get("/rate_limit").json()["resources"]["core"]["used"] == 2


def test_api_version_decides_the_fields(pull, bot):
    def get(version):
        return bot.get(PULL, headers={"X-GitHub-Api-Version": version})

    assert "merge_commit_sha" in get("2022-11-28").json()
    assert "merge_commit_sha" not in get("2026-03-10").json()
    assert get("2020-01-01").status_code == 400
