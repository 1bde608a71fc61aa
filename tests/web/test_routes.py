"""Every route in the table, as a stranger and as a viewer without the grant."""

import re

import pytest
from fastapi.routing import iter_route_contexts

from nitless.store.app_tables import Job, JobState
from nitless.store.tables import Base
from tests.app.service import on_both_databases, rows
from tests.web.filling import MUTED, SHOWCASE, TITLES, fill

PUBLIC = {
    *("/health", "/ready", "/metrics"),
    *("/login", "/api/auth/login"),
    *("/openapi.json", "/docs"),
    "/static",
}
# These take GitHub's signature, or the link in the server's log, in place of a user.
NOT_FOR_USERS = {"/webhook": 503, "/setup": 403, "/setup/callback": 403}
# What a viewer may do with no grant at all.
OPEN_TO_VIEWERS = {
    *("GET /", "GET /repositories", "GET /playground", "POST /playground", "POST /logout"),
    *("GET /api/repositories", "GET /api/jobs", "GET /api/tasks", "POST /api/submit"),
}
# Any of these shows that something of acme/shop was served.
OF_THE_SHOP = re.compile(f"acme/shop|Checkout calls|{MUTED}|{'|'.join(TITLES)}|2 findings")


def routes(app):
    """But for the public ones."""
    table = [(m, r.path) for r in iter_route_contexts(app.routes) for m in r.methods or ["GET"]]
    assert {path for _, path in table} >= PUBLIC | set(NOT_FOR_USERS)
    return [(method, path) for method, path in table if path not in PUBLIC]


def contents(database):
    tables = (t for t in Base.metadata.sorted_tables if t.name != "allowances")
    with database.reading() as session:
        return {table.name: set(session.execute(table.select())) for table in tables}


class Walk:
    """Asks each route about acme/shop, with input that would suit an administrator."""

    def __init__(self, web):
        self.filled, self.admin = fill(web.database), web.client_for("ada", admin=True)
        reviews = self.admin.get(f"/api/reviews?repository_id={self.filled.shop}&pull={SHOWCASE}")
        self._job = self.admin.post("/api/analyze", json={"repository": "acme/shop"}).json()["id"]
        self._failed = next(j.id for j in rows(web.database, Job) if j.state == JobState.FAILED)
        [mute] = self.admin.get(f"/api/repositories/{self.filled.shop}/mutes").json()["items"]
        self._ids = {
            "repository_id": self.filled.shop,
            "review_id": reviews.json()["items"][0]["id"],
            "pull": SHOWCASE,
            "mute_id": mute["id"],
        }

    def address(self, path):
        return path.format(**self._ids, job_id=self._failed if "operations" in path else self._job)

    def ask(self, client, method, path, **query):
        asked, body = {"finding": 0, "question": "Why?"}, {}
        if method == "POST" and path.startswith("/api/"):
            body = {"json": {"repository": "acme/shop"} if path == "/api/analyze" else asked}
        elif method == "POST":
            body = {"data": asked | {"csrf": client.csrf, "keep_on": "true"}}
        return client.request(method, self.address(path), params=query, **body)


@pytest.fixture
def walk(web):
    return Walk(web)


def test_no_route_serves_a_stranger_or_looks_at_their_input(web, walk):
    before, stranger = contents(web.database), web.stranger()
    headers = {"Content-Type": "application/json", "Authorization": "Bearer a.b.c"}
    junk = {"params": {"limit": "x", "days": "x"}, "content": b"{", "headers": headers}
    for method, path in routes(web.app):
        addresses = walk.address(path), re.sub("{.*?}", "x", path)
        for reply in (
            stranger.request(method, addresses[0]),
            stranger.request(method, addresses[1], **junk),
        ):
            if path in NOT_FOR_USERS:
                assert reply.status_code == NOT_FOR_USERS[path], path
            elif path.startswith("/api/"):
                assert (reply.status_code, reply.headers["www-authenticate"]) == (401, "Bearer"), (
                    path
                )
            else:
                assert reply.status_code == 303, path
                assert reply.headers["location"].startswith("/login")
    assert contents(web.database) == before


def test_a_public_route_tells_nothing_of_any_repository(web, walk):
    for path in PUBLIC:
        assert not OF_THE_SHOP.search(web.stranger().get(path).text), path


@on_both_databases
def test_no_route_serves_a_viewer_without_the_grant(web, walk):
    viewer = web.client_for("maya", grants=[walk.filled.new])
    before, shown_to_admin = contents(web.database), set()
    filters = [{}, {"repository_id": walk.filled.shop}, {"repository_id": walk.filled.shadow}]
    for method, path in routes(web.app):
        if path in NOT_FOR_USERS or path == "/logout":
            continue
        for query in filters if method == "GET" else [{}]:
            reply, route = walk.ask(viewer, method, path, **query), f"{method} {path}"
            if query and "There is no parameter 'repository_id'" in reply.text:
                continue
            is_listing = method == "GET" and "{" not in path and not query
            if route not in OPEN_TO_VIEWERS and not is_listing:
                assert reply.status_code in (403, 404), (route, query)
            # A refusal may repeat the name that it was given.
            assert not OF_THE_SHOP.search(reply.text) or route == "POST /api/analyze", route
        if method == "GET" and OF_THE_SHOP.search(walk.ask(walk.admin, method, path).text):
            shown_to_admin.add(path)
    assert contents(web.database) == before
    # The same requests do find something when they are allowed to.
    assert shown_to_admin >= {"/", "/operations", "/api/findings", "/api/exports", "/api/jobs"}
    assert shown_to_admin >= {path for m, path in routes(web.app) if m == "GET" and "{re" in path}


def test_a_grant_lets_a_viewer_read_but_not_administer(web, walk):
    viewer = web.client_for("maya", grants=[walk.filled.shop])
    before = contents(web.database)
    for method, path in routes(web.app):
        if "operations" in path or ("mutes" in path and method != "GET"):
            assert walk.ask(viewer, method, path).status_code == 403, path
        elif "{re" in path:
            assert walk.ask(viewer, method, path).status_code == 200, path
    assert contents(web.database) == before
    # The same requests do work when they are allowed to.
    switches = [(m, path) for m, path in routes(web.app) if "mutes" in path and m != "GET"]
    assert sorted(walk.ask(walk.admin, *each).status_code for each in switches) == [204, 204, 303]


def test_every_form_needs_its_token(web, walk):
    forms = [path for m, path in routes(web.app) if m != "GET" and not path.startswith("/api/")]
    walk.admin.csrf, before = "stale", contents(web.database)
    for path in set(forms) - set(NOT_FOR_USERS):
        assert walk.ask(walk.admin, "POST", path).status_code == 403, path
    assert len(forms) > 5
    assert contents(web.database) == before


def test_a_request_that_would_be_misread_is_refused_with_its_cause(web):
    admin, as_json = web.client_for("ada", admin=True), {"Content-Type": "application/json"}
    for answer, words in [
        (admin.get("/api/reviews?repository=acme/shop"), "'repository'; it takes `days`"),
        (admin.post("/api/analyze", json={"cod": "x"}), "`cod` is not a field"),
        (admin.post("/api/analyze", content=b'{"code": "caf\xe9"}', headers=as_json), "UTF-8"),
    ]:
        assert answer.is_client_error
        assert words in answer.json()["detail"]
