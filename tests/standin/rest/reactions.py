"""Reactions on both kinds of comment. They leave the comment's `updated_at` alone."""

from ..payloads.conversation import reaction_json
from ..pull import Pull
from ..records import REACTIONS, Comment, Reaction
from ..wire import Response
from .call import Call
from .comments import ISSUE_COMMENT, REVIEW_COMMENT
from .routing import Routes

routes = Routes()


@routes.on("GET", REVIEW_COMMENT + "/reactions")
def list_for_review_comment(call: Call) -> Response:
    return _list(call, *call.review_comment())


@routes.on("POST", REVIEW_COMMENT + "/reactions")
def create_for_review_comment(call: Call) -> Response:
    return _create(call, *call.review_comment())


@routes.on("GET", ISSUE_COMMENT + "/reactions")
def list_for_issue_comment(call: Call) -> Response:
    return _list(call, *call.issue_comment())


@routes.on("POST", ISSUE_COMMENT + "/reactions")
def create_for_issue_comment(call: Call) -> Response:
    return _create(call, *call.issue_comment())


def _list(call: Call, pull: Pull, comment: Comment) -> Response:
    reactions = [r for r in comment.reactions if call.query.get("content") in (None, r.content)]
    return call.page(reactions, lambda reaction: reaction_json(pull, reaction))


def _create(call: Call, pull: Pull, comment: Comment) -> Response:
    content = call.fields.required("content", among=REACTIONS)
    for reaction in comment.reactions:
        if (reaction.user, reaction.content) == (call.login, content):
            return Response(reaction_json(pull, reaction), 200)
    reaction = Reaction(call.site.next_id(), call.login, content, call.site.tick())
    comment.reactions.append(reaction)
    return Response(reaction_json(pull, reaction), 201)
