"""Single review comments, replies, and comments in the conversation tab."""

from collections.abc import Iterable
from datetime import UTC, datetime

from .. import limits
from ..anchors import BadAnchor, place
from ..payloads.conversation import issue_comment_json, review_comment_json
from ..pull import Pull
from ..records import Anchor, Comment
from ..wire import ApiError, Response, not_found, validation_failed
from .call import Call
from .routing import PULL, REPO, Routes

routes = Routes()

REVIEW_COMMENT = REPO + "/pulls/comments/{comment_id}"
ISSUE_COMMENT = REPO + "/issues/comments/{comment_id}"
ISSUE_COMMENTS = REPO + "/issues/{issue_number}/comments"
_REVIEW_RESOURCE = "PullRequestReviewComment"


@routes.on("GET", PULL + "/comments")
def list_review_comments(call: Call) -> Response:
    return _list_review_comments(call, [call.pull])


@routes.on("GET", REPO + "/pulls/comments")
def list_review_comments_for_repo(call: Call) -> Response:
    return _list_review_comments(call, call.repo.pulls.values())


@routes.on("POST", PULL + "/comments")
def create_review_comment(call: Call) -> Response:
    pull, fields = call.pull, call.fields
    if (parent_id := fields.optional("in_reply_to", int)) is not None:
        return _reply(call, parent_id)
    commit_id = fields.required("commit_id")
    whole_file = fields.optional("subject_type", among=("line", "file")) == "file"
    placement = fields.placement(whole_file)
    if not pull.has_commit(commit_id):
        name = "pull_request_review_thread.end_commit_oid"
        raise validation_failed(_REVIEW_RESOURCE, name, "is not part of the pull request")
    try:
        anchor = place(pull, commit_id, placement)
    except BadAnchor as bad:
        raise validation_failed(_REVIEW_RESOURCE, bad.field, bad.problem) from None
    return _post_alone(call, anchor, None)


@routes.on("POST", PULL + "/comments/{comment_id}/replies")
def create_reply(call: Call) -> Response:
    return _reply(call, int(call.arguments["comment_id"]))


@routes.on("GET", REVIEW_COMMENT)
def get_review_comment(call: Call) -> dict:
    return review_comment_json(*call.review_comment())


@routes.on("PATCH", REVIEW_COMMENT)
def update_review_comment(call: Call) -> dict:
    pull, comment = call.review_comment()
    _edit(call, comment, _REVIEW_RESOURCE)
    return review_comment_json(pull, comment)


@routes.on("GET", ISSUE_COMMENTS)
def list_issue_comments(call: Call) -> Response:
    pull, since = call.pull, _since(call)
    comments = [comment for comment in pull.issue_comments if comment.updated_at >= since]
    return call.page(comments, lambda comment: issue_comment_json(pull, comment))


@routes.on("POST", ISSUE_COMMENTS)
def create_issue_comment(call: Call) -> Response:
    pull = call.pull
    comment = pull.add_issue_comment(call.login, _body(call, "IssueComment"))
    return Response(issue_comment_json(pull, comment), 201)


@routes.on("GET", ISSUE_COMMENT)
def get_issue_comment(call: Call) -> dict:
    return issue_comment_json(*call.issue_comment())


@routes.on("PATCH", ISSUE_COMMENT)
def update_issue_comment(call: Call) -> dict:
    pull, comment = call.issue_comment()
    _edit(call, comment, "IssueComment")
    return issue_comment_json(pull, comment)


@routes.on("DELETE", ISSUE_COMMENT)
def delete_issue_comment(call: Call) -> Response:
    pull, comment = call.issue_comment()
    _check_may_change(call, comment)
    pull.issue_comments.remove(comment)
    return Response(status=204)


def _list_review_comments(call: Call, pulls: Iterable[Pull]) -> Response:
    since, sort = _since(call), call.query.get("sort")
    found = [
        (pull, comment)
        for pull in pulls
        for comment in pull.review_comments_for(call.login)
        if comment.updated_at >= since
    ]
    found.sort(
        key=lambda pair: pair[1].updated_at if sort == "updated" else pair[1].id,
        # `direction` is ignored without `sort`.
        reverse=sort is not None and call.query.get("direction") == "desc",
    )
    return call.page(found, lambda pair: review_comment_json(*pair))


def _since(call: Call) -> float:
    try:
        moment = datetime.fromisoformat(call.query.get("since", "1970-01-01"))
    except ValueError:
        raise ApiError(422, "The since parameter needs to be in ISO 8601 format.") from None
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


def _reply(call: Call, parent_id: int) -> Response:
    parent = next((c for c in call.pull.review_comments_for(call.login) if c.id == parent_id), None)
    if parent is None:
        raise not_found()
    if parent.in_reply_to_id is not None:
        raise validation_failed(_REVIEW_RESOURCE, "in_reply_to", "must be a top-level comment")
    return _post_alone(call, parent.anchor, parent.id)


def _post_alone(call: Call, anchor: Anchor, in_reply_to_id: int | None) -> Response:
    """GitHub wraps a lone comment in a review of its own, with an empty body."""
    pull, body = call.pull, _body(call, _REVIEW_RESOURCE)
    if pull.pending_review(call.login):
        problem = "user_id can only have one pending review per pull request"
        raise validation_failed("PullRequestReview", "user_id", problem)
    review = pull.add_review(call.login, "", "COMMENTED", pull.head_sha)
    comment = pull.add_review_comment(review, body, anchor, in_reply_to_id)
    return Response(review_comment_json(pull, comment), 201)


def _body(call: Call, resource: str) -> str:
    body = call.fields.required("body")
    if len(body) > limits.BODY_CHARACTERS:
        raise validation_failed(resource, "body", limits.BODY_TOO_LONG)
    if not body.strip():
        raise validation_failed(resource, "body", "Body can't be blank")
    return body


def _edit(call: Call, comment: Comment, resource: str) -> None:
    _check_may_change(call, comment)
    comment.body, comment.updated_at = _body(call, resource), call.site.tick()


def _check_may_change(call: Call, comment: Comment) -> None:
    if comment.user != call.login and not call.repo.can_write(call.login):
        raise ApiError(403, "Must have write access to change another user's comment.")
