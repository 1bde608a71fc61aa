"""What every request meets: limits, forgery checks, headers and the shape of errors."""

import re

import pytest
from sqlalchemy import text

from nitless_webhook.access.users import Users
from tests.web.site import PASSWORD, Web

JSON = {"Content-Type": "application/json"}


def test_a_form_needs_its_own_sign_ins_token(web):
    maya, omar = web.client_for("maya"), web.client_for("omar")
    for form in ({}, {"csrf": ""}, {"csrf": omar.csrf}, {"csrf": "é"}):
        assert maya.post("/logout", data=form).status_code == 403
    assert maya.post("/logout", files={"csrf": b"x"}).status_code == 403
    assert maya.post("/logout", data={"csrf": maya.csrf}).status_code == 303


@pytest.mark.parametrize(
    "headers",
    [
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
        {"Origin": "https://example.com"},
        {"Origin": "null"},
    ],
)
def test_a_form_from_another_site_is_refused(web, headers):
    client = web.client_for("maya")
    form = {"username": "maya", "password": PASSWORD, "csrf": client.csrf}
    for path in ("/login", "/logout"):
        assert client.post(path, data=form, headers=headers).status_code == 403


def test_pages_and_refusals_carry_a_strict_policy(web):
    for path in ("/login", "/", "/api/nothing", "/docs"):
        headers = web.stranger().get(path).headers
        policy = headers["content-security-policy"]
        assert {"default-src 'none'", "frame-ancestors 'none'"} <= set(policy.split("; "))
        assert "unsafe" not in policy
        assert headers["cache-control"] == "no-store"


def test_an_asset_is_public_but_nothing_beside_it_is(web):
    assert web.stranger().get("/static/site.css").status_code == 200
    for path in ("/static/%2e%2e/login.py", "/static/..%2ftemplates/base.html", "/static/%00"):
        assert web.stranger().get(path).status_code == 404


@pytest.mark.parametrize("is_declared", [True, False])
def test_an_oversized_body_is_refused(web, is_declared):
    def post(client, path, size, headers):
        body = b"x" * size
        return client.post(path, content=body if is_declared else iter([body]), headers=headers)

    login = post(web.stranger(), "/api/auth/login", 2**14 + 1, JSON)
    assert (login.status_code, list(login.json())) == (413, ["detail"])
    form = {"Content-Type": "application/x-www-form-urlencoded"}
    assert post(web.client_for("maya"), "/logout", 2**21 + 1, form).status_code == 413


def test_each_user_has_a_rate_of_their_own(database, cheap_hashes):
    web = Web(database, {"NITLESS_REQUESTS_PER_MINUTE": "3"})
    maya, omar = web.client_for("maya"), web.client_for("omar")
    replies = [maya.get("/api/nothing") for _ in range(4)]
    assert [reply.status_code for reply in replies] == [404, 404, 404, 429]
    assert "3 requests in 1 minute" in replies[-1].json()["detail"]
    assert omar.get("/api/nothing").status_code == 404


@pytest.mark.parametrize(
    ("body", "headers", "said"),
    [
        (b"{", JSON, "not valid JSON"),
        (b"", JSON, "The body is missing"),
        (b'{"username": "maya"}', JSON, "`password` is missing"),
        (b'{"username": 1, "password": "hunter2"}', JSON, "`username` is not valid"),
        (b'{"username": "\\u0000", "password": "hunter2"}', JSON, "a control character"),
        (b'{"username": "a", "password": "hunter2\\ud800"}', JSON, "`password` is not valid"),
        (b'{"username": "a", "password": "hunter2"}', {}, "Content-Type: application/json"),
        (b"[" * 10_000, JSON, "body"),
        (b"\xff\xfe\xfd", JSON, "body"),
    ],
    ids=range(9),
)
def test_a_malformed_body_gets_one_sentence_that_names_the_cause(web, body, headers, said):
    reply = web.stranger().post("/api/auth/login", content=body, headers=headers)
    assert reply.status_code in (400, 422)
    assert said in reply.json()["detail"]
    assert "hunter2" not in reply.text


def test_a_browser_gets_a_page_and_a_program_gets_json(web):
    client = web.client_for("maya")
    assert "<h1>Not found</h1>" in client.get("/nothing").text
    assert client.get("/api/nothing").json() == {"detail": "There is nothing at this address."}
    assert client.get("/api/auth/login").headers["allow"] == "POST"


def test_a_failing_database_is_a_503_and_lets_nobody_in(web):
    client = web.client_for("maya")
    with web.database.transaction() as session:
        session.execute(text("DROP TABLE sign_ins"))
    assert [client.get(path).status_code for path in ("/api/nothing", "/")] == [503, 503]


def test_a_crash_keeps_its_details_to_the_log(web, monkeypatch):
    monkeypatch.setattr(Users, "exist", lambda _: {}["a secret"])
    reply = web.stranger(raise_server_exceptions=False, headers={}).get("/login")
    assert reply.status_code == 500
    assert reply.json() == {"detail": "Nitless failed; the server's log has the details."}
    assert "default-src 'none'" in reply.headers["content-security-policy"]
    assert reply.headers["cache-control"] == "no-store"


def test_the_reference_lists_every_route_and_shape_of_the_description(web):
    document, page = web.stranger().get("/openapi.json").json(), web.stranger().get("/docs").text
    assert "/api/auth/login" in document["paths"]
    assert all(f"<code>{path}</code>" in page for path in document["paths"])
    assert set(re.findall('href="#(.*?)"', page)) <= set(re.findall(' id="(.*?)"', page))
    assert "at most 1,024 characters" in page
