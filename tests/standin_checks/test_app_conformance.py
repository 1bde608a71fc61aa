"""The App's endpoints against GitHub's description, and against real clients."""

import json

import github
import githubkit

from tests.standin import spec
from tests.standin.rest import APP_ROUTES, find_route

from .support import REPO, manifest, tokens_url
from .test_conformance import response_problems


def test_every_app_route_is_as_described(
    hub, app, repo, pull, installation, as_app, installed, connect
):
    browser = connect(None)
    browser.post("/settings/apps/new", data={"manifest": json.dumps(manifest())})
    (code,) = hub.registrations
    browser.post(f"/app-manifests/{code}/conversions")
    narrowing = {"repository_ids": [repo.id], "permissions": {"checks": "write"}}
    as_app.post(tokens_url(installation), json=narrowing)
    run = installed.post(f"{REPO}/check-runs", json={"name": "N", "head_sha": pull.head_sha}).json()
    installed.patch(run["url"], json={"conclusion": "success", "output": {"summary": "Fine"}})
    installed.get(f"{REPO}/commits/feature/check-runs?app_id={app.id}&filter=all&check_name=N")
    installed.get("/installation/repositories")
    delivery = app.send(*installation.suspend(), lost=True)
    as_app.post(f"/app/hook/deliveries/{delivery.id}/attempts")
    for url in ("", "/installations", f"/installations/{installation.id}", "/hook/deliveries"):
        as_app.get(f"/app{url}")
    as_app.get(f"{REPO}/installation")

    assert {find_route(r.method, r.path)[0] for r in hub.requests} == set(APP_ROUTES)
    for request in hub.requests:
        assert request.status < 300, request
        assert response_problems(request) == [], request
    spec.check_requests(hub.requests)


def test_githubkit_works_as_an_installation(hub, app, pull, installation):
    auth = githubkit.AppInstallationAuthStrategy(app.id, app.private_key, installation.id)
    with githubkit.GitHub(auth, base_url=hub.api_url, http_cache=False, trust_env=False) as kit:
        run = kit.rest.checks.create("acme", "shop", name="Nitless", head_sha=pull.head_sha)
        assert run.parsed_data.app.id == kit.rest.apps.get_authenticated().parsed_data.id == app.id


def test_pygithub_works_as_an_app(hub, app, installation):
    auth = github.Auth.AppAuth(app.id, app.private_key)
    with github.GithubIntegration(auth=auth, base_url=hub.api_url) as client:
        assert client.get_access_token(installation.id).token == installation.tokens[0].value
