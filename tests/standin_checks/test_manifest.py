import json

import httpx
import pytest

from .support import jwt_for, manifest


@pytest.fixture
def submit(hub, connect):
    def submit(described, prefix=""):
        url = f"{hub.server_url}{prefix}/settings/apps/new?state=abc"
        return connect(None).post(url, data={"manifest": json.dumps(described)})

    return submit


@pytest.mark.parametrize(
    ("hub", "prefix", "owner"),
    [("dotcom", "", "maya"), ("enterprise", "/organizations/acme", "acme")],
    indirect=["hub"],
)
def test_code_is_traded_once_for_working_credentials(hub, connect, submit, prefix, owner):
    back = httpx.URL(submit(manifest(), prefix).headers["location"])
    assert (back.path, back.params["step"], back.params["state"]) == ("/done", "2", "abc")
    url = f"/app-manifests/{back.params['code']}/conversions"
    created = connect(None).post(url).json()
    assert connect(None).post(url).status_code == 404
    (app,) = hub.apps
    seen = connect(jwt_for(app, created["pem"], iss=str(created["id"]))).get("/app").json()
    assert (seen["slug"], seen["owner"]["login"]) == ("nitless-for-acme", owner)
    assert seen["events"] == ["check_run", "check_suite", "pull_request"]
    assert (app.webhook_secret, app.webhook_url) == (created["webhook_secret"], None)


def test_code_expires(hub, connect, submit):
    submit(manifest())
    ((code, registration),) = hub.registrations.items()
    registration.expires_at -= 3600
    assert connect(None).post(f"/app-manifests/{code}/conversions").status_code == 404


def test_bad_manifests_are_refused(hub, submit):
    flawed = [
        [],
        manifest(url=""),
        manifest(name="x" * 35),
        manifest(permissions={}),
        manifest(hook_attributes={}),
        manifest(default_events=["issue_comment"]),
        manifest(default_events=["installation"]),
    ]
    assert [submit(each).status_code for each in flawed] == [422] * len(flawed)
    assert hub.registrations == {}
