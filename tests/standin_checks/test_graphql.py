import pytest

from tests.standin import CONTENTS_WRITE
from tests.standin.spec import check_requests

from .support import AFTER, BOT, PULL, on, post_review

THREADS = """query($first: Int, $after: String) {
  repository(owner: "acme", name: "shop") { pullRequest(number: 1) {
    reviewThreads(first: $first, after: $after) {
      pageInfo { hasNextPage endCursor } totalCount
      nodes {
        id isResolved isOutdated resolvedBy { login } viewerCanResolve path line
        comments(first: 10) { nodes {
          id fullDatabaseId body author { __typename login }
          reactionGroups { content reactors(first: 10) { nodes { ... on User { login } } } }
        } }
      }
    }
  } }
}"""
RESOLVE = """mutation($id: ID!) {
  resolveReviewThread(input: {threadId: $id}) { thread { isResolved } }
}"""


def ask(client, query, **variables):
    answer = client.post("/graphql", json={"query": query, "variables": variables})
    assert answer.status_code == 200
    return answer.json()


def threads(client, first=100, after=None):
    answer = ask(client, THREADS, first=first, after=after)
    return answer["data"]["repository"]["pullRequest"]["reviewThreads"]


def test_threads_show_state_authors_and_reactors(repo, pull, bot, maya):
    post_review(bot, on(10), on(30))
    first = maya.get_review_comments()[0]
    first.create_reaction("-1")
    pull.resolve_thread(maya.create_review_comment_reply(first.id, "No."), by="maya")
    repo.commit("feature", {"a.py": AFTER.replace("new 30", "fixed")})

    resolved, outdated = threads(bot)["nodes"]
    assert (resolved["resolvedBy"], resolved["isOutdated"]) == ({"login": "maya"}, False)
    assert (outdated["isResolved"], outdated["isOutdated"], outdated["line"]) == (False, True, None)
    ours, reply = resolved["comments"]["nodes"]
    assert ours["fullDatabaseId"] == str(first.id)
    assert ours["author"] == {"__typename": "Bot", "login": "github-actions"}
    assert reply["author"] == {"__typename": "User", "login": "maya"}
    reactors = {group["content"]: group["reactors"]["nodes"] for group in ours["reactionGroups"]}
    assert (reactors["THUMBS_DOWN"], reactors["THUMBS_UP"]) == ([{"login": "maya"}], [])


def test_threads_are_paged_without_others_pending_ones(hub, pull, bot, connect):
    post_review(bot, on(9), on(10), on(11))
    connect(hub.token("maya")).post(f"{PULL}/reviews", json={"comments": [on(30)]})
    first = threads(bot, first=2)
    second = threads(bot, first=2, after=first["pageInfo"]["endCursor"])
    assert [node["line"] for node in first["nodes"] + second["nodes"]] == [9, 10, 11]
    assert [page["pageInfo"]["hasNextPage"] for page in (first, second)] == [True, False]


@pytest.mark.parametrize(
    ("query", "first", "kind"),
    [
        (THREADS, 101, "EXCESSIVE_PAGINATION"),
        (THREADS, None, "MISSING_PAGINATION_BOUNDARIES"),
        (THREADS.replace("shop", "missing"), 1, "NOT_FOUND"),
    ],
    ids=["too-many", "unbounded", "missing"],
)
def test_errors_arrive_with_a_type(pull, bot, query, first, kind):
    assert ask(bot, query, first=first)["errors"][0]["type"] == kind


def test_resolving_needs_contents_write(hub, pull, bot, connect):
    post_review(bot, on(10))
    (thread,) = threads(bot)["nodes"]
    (error,) = ask(bot, RESOLVE, id=thread["id"])["errors"]
    assert (error["type"], thread["viewerCanResolve"]) == ("FORBIDDEN", False)
    assert pull.review_comments[0].resolved_by is None

    trusted = connect(hub.token(BOT, CONTENTS_WRITE))
    assert threads(trusted)["nodes"][0]["viewerCanResolve"] is True
    answer = ask(trusted, RESOLVE, id=thread["id"])
    assert answer == {"data": {"resolveReviewThread": {"thread": {"isResolved": True}}}}


def test_these_queries_are_valid_on_github(hub, pull, bot):
    threads(bot)
    ask(bot, RESOLVE, id="unknown")
    assert len(hub.requests) == 2
    check_requests(hub.requests)
