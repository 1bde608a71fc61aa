"""Resolvers for `threads.graphql`. Objects are dicts; a field with arguments is a function."""

from collections.abc import Callable, Sequence
from functools import partial
from operator import attrgetter
from pathlib import Path
from typing import Any

from graphql import GraphQLError, build_schema, graphql_sync

from . import limits
from .accounts import NOT_ACCESSIBLE, Caller, is_bot
from .payloads.common import timestamp
from .pull import Pull
from .records import REACTIONS, ReviewComment
from .repository import Repository
from .site import Site
from .wire import ApiError, Request, Response

SCHEMA = build_schema(Path(__file__).with_name("threads.graphql").read_text(encoding="utf-8"))

_RENAMED_REACTIONS = {"+1": "THUMBS_UP", "-1": "THUMBS_DOWN"}


class _Refusal(Exception):
    """An error that GitHub marks with a `type`."""

    def __init__(self, kind: str, message: str) -> None:
        super().__init__(message)
        self.kind = kind


def serve_graphql(site: Site, request: Request, caller: Caller | None) -> Response:
    if caller is None:
        raise ApiError(401, "This endpoint requires you to be authenticated.")
    if caller.app:
        raise ApiError(401, "Bad credentials")
    body = request.body
    if not isinstance(body, dict) or not isinstance(body.get("query"), str):
        raise ApiError(400, "Problems parsing JSON")
    root = {
        "viewer": {"login": caller.login},
        "repository": partial(_repository, site, caller),
        "resolveReviewThread": partial(_resolve_thread, site, caller),
    }
    result = graphql_sync(
        SCHEMA,
        body["query"],
        root,
        variable_values=body.get("variables"),
        operation_name=body.get("operationName"),
    )
    answer: dict[str, Any] = {} if result.data is None else {"data": result.data}
    if result.errors:
        answer["errors"] = [_error_json(error) for error in result.errors]
    return Response(answer)


def _error_json(error: GraphQLError) -> dict:
    cause = error.original_error
    return {**error.formatted, **({"type": cause.kind} if isinstance(cause, _Refusal) else {})}


def _connection(items: Sequence, render: Callable[[Any], dict]) -> Callable:
    def resolve(info, first: int | None = None, after: str | None = None) -> dict:
        name = info.field_name
        if first is None:
            message = f"You must provide a `first` or `last` value to paginate `{name}`."
            raise _Refusal("MISSING_PAGINATION_BOUNDARIES", message)
        if first > limits.LARGEST_PAGE:
            message = f"Requesting {first} records on `{name}` exceeds the limit of 100 records."
            raise _Refusal("EXCESSIVE_PAGINATION", message)
        start = int(after.removeprefix("cursor:")) if after else 0
        shown = items[start : start + first]
        end = start + len(shown)
        page_info = {
            "hasNextPage": end < len(items),
            "hasPreviousPage": start > 0,
            "startCursor": f"cursor:{start + 1}" if shown else None,
            "endCursor": f"cursor:{end}" if shown else None,
        }
        return {"totalCount": len(items), "pageInfo": page_info, "nodes": [*map(render, shown)]}

    return resolve


def _repository(site: Site, caller: Caller, _info, owner: str, name: str) -> dict:
    repo = site.find_repository(f"{owner}/{name}", caller)
    if repo is None:
        message = f"Could not resolve to a Repository with the name '{owner}/{name}'."
        raise _Refusal("NOT_FOUND", message)
    return {
        "pullRequest": partial(_pull_request, repo, caller),
        "pullRequests": partial(_pull_requests, repo, caller),
    }


def _pull_requests(repo: Repository, caller: Caller, info, **arguments) -> dict:
    if not caller.may_read(repo, "pull_requests"):
        raise _Refusal("FORBIDDEN", NOT_ACCESSIBLE)
    states = arguments.pop("states", None)
    order = arguments.pop("orderBy", None) or {"field": "CREATED_AT", "direction": "ASC"}
    pulls = sorted(
        (pull for pull in repo.pulls.values() if not states or _state(pull) in states),
        key=attrgetter(order["field"].lower()),
        reverse=order["direction"] == "DESC",
    )
    return _connection(pulls, partial(_pull, caller))(info, **arguments)


def _state(pull: Pull) -> str:
    return "MERGED" if pull.merged_by else pull.state.upper()


def _pull_request(repo: Repository, caller: Caller, _info, number: int) -> dict:
    if not caller.may_read(repo, "pull_requests"):
        raise _Refusal("FORBIDDEN", NOT_ACCESSIBLE)
    if number not in repo.pulls:
        message = f"Could not resolve to a PullRequest with the number of {number}."
        raise _Refusal("NOT_FOUND", message)
    return _pull(caller, repo.pulls[number])


def _pull(caller: Caller, pull: Pull) -> dict:
    threads = _connection(list(_threads(pull, caller).values()), partial(_thread, caller, pull))
    return {"number": pull.number, "reviewThreads": threads}


def _threads(pull: Pull, caller: Caller) -> dict[str, list[ReviewComment]]:
    threads: dict[str, list[ReviewComment]] = {}
    for comment in pull.review_comments_for(caller.login):
        threads.setdefault(_thread_node_id(comment), []).append(comment)
    return threads


def _thread_node_id(comment: ReviewComment) -> str:
    return f"PRRT_{comment.thread_id}"


def _thread(caller: Caller, pull: Pull, comments: list[ReviewComment]) -> dict:
    first = comments[0]
    return {
        "id": _thread_node_id(first),
        "isResolved": first.resolved_by is not None,
        "isOutdated": first.outdated,
        "resolvedBy": first.resolved_by and {"login": first.resolved_by},
        "viewerCanResolve": "contents" in caller.writes and first.resolved_by is None,
        "path": first.path,
        "line": first.line,
        "startLine": first.start_line,
        "originalLine": first.original_line,
        "comments": _connection(comments, partial(_comment, caller, pull)),
    }


def _comment(caller: Caller, pull: Pull, comment: ReviewComment) -> dict:
    groups = [
        {
            "content": _RENAMED_REACTIONS.get(content, content.upper()),
            "reactors": _connection(
                [r.user for r in comment.reactions if r.content == content], _actor
            ),
        }
        for content in REACTIONS
    ]
    return {
        "id": f"PRRC_{comment.id}",
        "fullDatabaseId": str(comment.id),  # BigInt travels as a string.
        "url": f"{pull.html_url}#discussion_r{comment.id}",
        "createdAt": timestamp(comment.created_at),
        "path": comment.path,
        "originalLine": comment.original_line,
        "originalStartLine": comment.anchor.start_line,
        "originalCommit": partial(_commit, pull.repo, comment.original_commit_id),
        "body": comment.body,
        "author": _actor(comment.user),
        "isMinimized": comment.minimized,
        "viewerDidAuthor": comment.user == caller.login,
        "reactionGroups": groups,
    }


def _commit(repo: Repository, sha: str, _info) -> dict | None:
    return {"oid": sha} if repo.git.resolve(sha) else None


def _actor(login: str) -> dict:
    return {"__typename": "Bot" if is_bot(login) else "User", "login": login.removesuffix("[bot]")}


def _resolve_thread(site: Site, caller: Caller, _info, input: dict) -> dict:
    thread_id = input["threadId"]
    repos = filter(caller.reaches, site.repositories.values())
    pulls = (pull for repo in repos for pull in repo.pulls.values())
    pull = next((pull for pull in pulls if thread_id in _threads(pull, caller)), None)
    if pull is None:
        message = f"Could not resolve to a node with the global id of '{thread_id}'"
        raise _Refusal("NOT_FOUND", message)
    if "contents" not in caller.writes:
        raise _Refusal("FORBIDDEN", NOT_ACCESSIBLE)
    comments = _threads(pull, caller)[thread_id]
    comments[0].resolved_by = comments[0].resolved_by or caller.login
    thread = _thread(caller, pull, comments)
    return {"clientMutationId": input.get("clientMutationId"), "thread": thread}
