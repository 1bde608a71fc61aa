"""The stand-in against GitHub's own descriptions, and against the client the product uses."""

import githubkit
import graphql
import pytest

from tests.standin import spec
from tests.standin.graphql_api import SCHEMA
from tests.standin.rest import ROUTES, find_route

from .support import AFTER, BOT, PULL, REPO, on, post_review

# Handlers whose operations the description omits, and the schema of what each returns.
UNDESCRIBED = {
    "get_user": "simple-user",
    "update_pull": "pull-request",
    "get_review": "pull-request-review",
    "get_issue_comment": "issue-comment",
    "delete_issue_comment": None,
    "create_for_review_comment": "reaction",
    "list_for_issue_comment": "reaction",
}


def visit_every_route(repo, pull, client):
    text = {"body": "Text"}
    review = post_review(client, on(10), on(30, start=28)).json()
    review_url = f"{PULL}/reviews/{review['id']}"
    client.put(review_url, json=text)
    pending = client.post(f"{PULL}/reviews", json={}).json()
    client.delete(f"{PULL}/reviews/{pending['id']}")
    pending = client.post(f"{PULL}/reviews", json={}).json()
    client.post(f"{PULL}/reviews/{pending['id']}/events", json={"event": "COMMENT", **text})
    whole_file = {"path": "a.py", "commit_id": pull.head_sha, "subject_type": "file", **text}
    comment = client.post(f"{PULL}/comments", json=whole_file).json()
    client.post(f"{PULL}/comments/{comment['id']}/replies", json=text)
    issue_comment = client.post(f"{REPO}/issues/1/comments", json=text).json()
    for url in (comment["url"], issue_comment["url"]):
        client.patch(url, json=text)
        client.post(f"{url}/reactions", json={"content": "+1"})
        client.get(f"{url}/reactions")
        client.get(url)
    outdating = {"a.py": AFTER.replace("new 10", "fixed"), "lib/b.py": None, "c.py": "b = 1\n"}
    repo.commit("feature", {**outdating, "logo.png": b"\0"})
    client.patch(PULL, json=text)
    pull.merge()
    under_repo = """pulls?state=all pulls/1/files pulls/1/commits pulls/1/reviews pulls/1/comments
        pulls/comments issues/1/comments contents/a.py contents/ commits/main commits/main~1
        compare/main~1...feature collaborators/maya/permission"""
    for url in ("/user", "/rate_limit", REPO, PULL, review_url, f"{review_url}/comments"):
        client.get(url)
    for path in under_repo.split():
        client.get(f"{REPO}/{path}")
    client.delete(issue_comment["url"])


def response_problems(request):
    body, operation = request.response.body, spec.find_operation(request)
    if operation is not None:
        described = spec.dereference(operation["responses"][str(request.status)])
        return spec.schema_problems(body, described["content"]["application/json"]["schema"])
    name = UNDESCRIBED[find_route(request.method, request.path)[0].handler.__name__]
    if name is None:
        return [] if body is None else ["expected no body"]
    schema = {"$ref": f"#/components/schemas/{name}"}
    return spec.schema_problems(body, {"items": schema} if isinstance(body, list) else schema)


def test_every_route_takes_and_gives_what_github_describes(hub, repo, pull, connect):
    visit_every_route(repo, pull, connect(hub.token("maya")))
    assert {find_route(r.method, r.path)[0] for r in hub.requests} == set(ROUTES)
    for request in hub.requests:
        assert request.status < 300, request
        assert response_problems(request) == [], request
    spec.check_requests(r for r in hub.requests if spec.find_operation(r))


def test_errors_have_the_described_shapes(hub, repo, pull, bot):
    post_review(bot, on(20))
    bot.post(f"{PULL}/comments", json=on(20, commit_id=pull.head_sha))
    bot.post(f"{REPO}/issues/1/comments", json={})
    bot.get(f"{REPO}/pulls/9")
    repo.commit("feature", {"wide": "x" * 2**20})
    bot.get(PULL, headers={"Accept": "application/vnd.github.diff"})
    assert [request.status for request in hub.requests] == [422, 422, 422, 404, 406]
    assert [response_problems(request) for request in hub.requests] == [[]] * 5


def test_validation_notices_a_wrong_response(hub, pull, bot):
    bot.get(PULL)
    hub.requests[0].response.body["head"]["sha"] = None
    assert response_problems(hub.requests[0]) == ["$.head.sha: None is not of type 'string'"]


@pytest.mark.parametrize("hub", ["dotcom", "enterprise"], indirect=True)
def test_githubkit_parses_the_answers(hub, repo, pull):
    kit = githubkit.GitHub(hub.token(BOT), base_url=hub.api_url, http_cache=False, trust_env=False)
    where = ("acme", "shop", 1)
    with kit:
        pulls = kit.rest.pulls
        review = pulls.create_review(*where, event="COMMENT", body="Hi", comments=[on(10)])
        repo.commit("feature", {"a.py": AFTER.replace("new 10", "fixed")})
        assert review.parsed_data.user.login == BOT
        assert pulls.get(*where).parsed_data.head.sha == pull.head_sha
        assert pulls.list_review_comments(*where).parsed_data[0].line is None
        assert pulls.list_files(*where).parsed_data[0].filename == "a.py"
        assert kit.graphql("{ viewer { login } }") == {"viewer": {"login": BOT}}
    spec.check_requests(hub.requests)


def test_our_graphql_schema_is_a_subset_of_githubs():
    def facts(kind):
        yield type(kind).__name__
        yield from getattr(kind, "values", ())
        for related in (*getattr(kind, "types", ()), *getattr(kind, "interfaces", ())):
            yield f"related to {related}"
        for name, field in getattr(kind, "fields", {}).items():
            yield f"{name}: {field.type}"
            for argument, details in getattr(field, "args", {}).items():
                yield f"{name}({argument}: {details.type})"

    theirs = spec.graphql_schema().type_map
    for name, kind in SCHEMA.type_map.items():
        if not graphql.is_introspection_type(kind):
            assert set(facts(kind)) <= set(facts(theirs[name])), name


@pytest.mark.parametrize(
    ("method", "url", "body", "problem"),
    [
        ("GET", f"{REPO}/stargazers", None, "no such operation"),
        ("GET", f"{PULL}/files?sha=abc", None, "unknown query parameter sha"),
        ("GET", f"{REPO}/pulls?state=merged", None, "query parameter state"),
        ("POST", f"{PULL}/reviews", {"comments": [{"body": "x"}]}, "'path' is a required"),
        ("POST", f"{PULL}/reviews", {"comments": [on(1, kind="x")]}, "unknown body field kind"),
        ("POST", f"{REPO}/issues/1/comments", None, "None is not of type 'object'"),
        ("POST", "/graphql", {"query": "{ viewer { shoeSize } }"}, "shoeSize"),
        ("POST", "/graphql", {"query": "{"}, "Syntax Error"),
    ],
)
def test_check_requests_names_the_fault(hub, bot, method, url, body, problem):
    bot.request(method, url, json=body)
    with pytest.raises(AssertionError, match=problem):
        spec.check_requests(hub.requests)


@pytest.mark.parametrize(("named", "outcome"), [("", pytest.skip), ("specs", pytest.fail)])
def test_missing_descriptions_skip_unless_a_folder_is_named(tmp_path, monkeypatch, named, outcome):
    monkeypatch.setattr(spec, "_CHECKOUT", tmp_path)
    monkeypatch.setenv("GITHUB_SPECS_DIR", named)
    with pytest.raises((pytest.skip.Exception, pytest.fail.Exception)) as raised:
        spec.check_requests([])
    assert raised.type is outcome.Exception
    assert "GITHUB_SPECS_DIR" in str(raised.value)
