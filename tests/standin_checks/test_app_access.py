import time
from datetime import datetime

import pytest

from .support import PULL, REPO, git_status, jwt_for, on, post_review, tokens_url

THREADS = """{ repository(owner: "acme", name: "shop") {
    pullRequest(number: 1) { reviewThreads(first: 1) { nodes { id } } } } }"""


@pytest.fixture
def mint(as_app, connect):
    def mint(installation, **narrowing):
        return connect(as_app.post(tokens_url(installation), json=narrowing).json()["token"])

    return mint


def test_environment_is_enough_to_sign_in(hub, app, connect):
    environment = app.environment
    assert environment["NITLESS_PRIVATE_KEY_FILE"] == str(app.private_key_file)
    assert environment["GITHUB_GRAPHQL_URL"] == hub.graphql_url
    signed = jwt_for(app, app.private_key_file.read_text(), iss=environment["NITLESS_APP_ID"])
    assert connect(signed).get("/app").json()["slug"] == "nitless"


def test_bad_jwts_are_refused(hub, app, connect):
    flaws = [
        {"exp": -1},
        {"exp": 660},
        {"iat": 60},
        {"iss": "1"},
        {"algorithm": "RS512"},
        {"key": hub.create_app("other").private_key},
    ]
    answers = [connect(jwt_for(app, **flaw)).get("/app").status_code for flaw in flaws]
    assert answers == [401] * len(flaws)


def test_jwt_and_token_do_not_stand_in_for_each_other(as_app, installed, connect):
    assert as_app.get(REPO).status_code == 401
    assert installed.get("/app").status_code == 401
    assert connect(None).get("/app").status_code == 401


def test_token_reaches_only_the_repositories_asked_for(hub, app, repo, pull, as_app, connect):
    other = hub.create_repo("acme/other", {"a": ""})
    body = as_app.post(
        tokens_url(app.install_all("acme")), json={"repository_ids": [other.id]}
    ).json()
    assert [each["full_name"] for each in body["repositories"]] == ["acme/other"]
    expiry = datetime.fromisoformat(body["expires_at"]).timestamp()
    assert expiry == pytest.approx(time.time() + 3600, abs=30)
    client = connect(body["token"])
    assert [client.get(each.url).status_code for each in (other, repo)] == [200, 404]
    assert [git_status(client, each.clone_url) for each in (other, repo)] == [200, 404]
    errors = client.post(hub.graphql_url, json={"query": THREADS}).json()["errors"]
    assert errors[0]["type"] == "NOT_FOUND"
    repo.private = False
    assert (client.get(PULL).status_code, post_review(client).status_code) == (200, 403)


def test_token_has_only_the_permissions_asked_for(hub, repo, pull, installation, mint):
    reader = mint(installation, permissions={"pull_requests": "read"})
    assert [reader.get(url).status_code for url in (REPO, PULL)] == [200, 200]
    refusals = [post_review(reader), reader.get(f"{REPO}/contents/a.py")]
    needed = [answer.headers["x-accepted-github-permissions"] for answer in refusals]
    assert needed == ["pull_requests=write", "contents=read"]
    assert git_status(reader, repo.clone_url) == 403
    fetcher = mint(installation, permissions={"contents": "read"})
    assert (git_status(fetcher, repo.clone_url), fetcher.get(PULL).status_code) == (200, 403)
    errors = fetcher.post(hub.graphql_url, json={"query": THREADS}).json()["errors"]
    assert errors[0]["type"] == "FORBIDDEN"
    assert post_review(mint(installation), on(10)).json()["user"]["login"] == "nitless[bot]"


def test_token_is_never_wider_than_its_installation(hub, installation, as_app):
    other = hub.create_repo("acme/other", {"a": ""})
    for wider in (
        {"repository_ids": [other.id]},
        {"repositories": ["other"]},
        {"permissions": {"contents": "write"}},
        {"permissions": {"administration": "read"}},
    ):
        assert as_app.post(tokens_url(installation), json=wider).status_code == 422


def test_expired_tokens_are_refused(repo, installation, mint):
    old = mint(installation)
    installation.expire_tokens()
    assert (old.get(REPO).status_code, git_status(old, repo.clone_url)) == (401, 401)
    assert mint(installation).get(REPO).status_code == 200
    installation.token_lifetime = 0
    assert mint(installation).get(REPO).status_code == 401


def test_installation_changes_reach_tokens_already_issued(repo, installation, as_app, installed):
    def after(change):
        minting = as_app.post(tokens_url(installation), json={"repository_ids": [repo.id]})
        statuses = (installed.get(REPO).status_code, git_status(installed, repo.clone_url))
        return change.payload["action"], minting.status_code, *statuses

    assert after(installation.suspend()) == ("suspend", 403, 403, 403)
    assert as_app.get(f"/app/installations/{installation.id}").json()["suspended_at"]
    assert after(installation.unsuspend()) == ("unsuspend", 201, 200, 200)
    assert after(installation.remove(repo)) == ("removed", 422, 404, 404)
    assert after(installation.add(repo)) == ("added", 201, 200, 200)
    assert after(installation.uninstall()) == ("deleted", 404, 401, 401)
    assert as_app.get(f"/app/installations/{installation.id}").status_code == 404


def test_each_installation_has_its_own_quota(hub, app, installed, mint):
    other = mint(app.install(hub.create_repo("rival/shop", {"a": ""})))
    answers = [client.get(REPO) for client in (installed, installed, other)]
    assert [answer.headers["x-ratelimit-used"] for answer in answers] == ["1", "2", "1"]
