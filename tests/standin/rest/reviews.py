"""Reviews. One is stored whole or not at all."""

from .. import limits
from ..anchors import BadAnchor, Placement, place
from ..payloads.conversation import legacy_comment_json, review_json
from ..pull import Pull
from ..records import Anchor, Review
from ..wire import ApiError, Response, not_found, unprocessable
from .call import Call
from .fields import Fields
from .routing import PULL, Routes

routes = Routes()

REVIEW = PULL + "/reviews/{review_id}"
_STATES = {"APPROVE": "APPROVED", "REQUEST_CHANGES": "CHANGES_REQUESTED", "COMMENT": "COMMENTED"}


@routes.on("GET", PULL + "/reviews")
def list_reviews(call: Call) -> Response:
    pull = call.pull
    reviews = [review for review in pull.reviews if review.visible_to(call.login)]
    return call.page(reviews, lambda review: review_json(pull, review))


@routes.on("POST", PULL + "/reviews")
def create_review(call: Call) -> dict:
    pull, fields = call.pull, call.fields
    event = fields.optional("event", among=_STATES)
    body = fields.optional("body") or ""
    commit_id = fields.optional("commit_id") or pull.head_sha
    drafts = [Fields(draft) for draft in fields.optional("comments", list) or []]
    bodies = [draft.required("body") for draft in drafts]
    placements = [draft.placement() for draft in drafts]

    if pull.pending_review(call.login):
        raise unprocessable("User can only have one pending review per pull request")
    if not pull.has_commit(commit_id):
        raise unprocessable("The commitOID is not part of the pull request")
    _check_body(body, event)
    for text in bodies:
        _check_body(text, "COMMENT")
    anchors = _place_all(pull, commit_id, placements)

    review = pull.add_review(call.login, body, _STATES.get(event, "PENDING"), commit_id)
    for text, anchor in zip(bodies, anchors, strict=True):
        pull.add_review_comment(review, text, anchor)
    return review_json(pull, review)


@routes.on("GET", REVIEW)
def get_review(call: Call) -> dict:
    return review_json(call.pull, _review(call))


@routes.on("PUT", REVIEW)
def update_review(call: Call) -> dict:
    review, body = _review(call), call.fields.required("body")
    if review.user != call.login and not call.repo.can_write(call.login):
        raise ApiError(403, "Must have write access to edit another user's review.")
    _check_body(body, "COMMENT")
    review.body = body
    return review_json(call.pull, review)


@routes.on("DELETE", REVIEW)
def delete_pending_review(call: Call) -> dict:
    pull, review = call.pull, _review(call)
    if review.state != "PENDING":
        raise unprocessable("Can not delete a non-pending pull request review")
    pull.reviews.remove(review)
    pull.review_comments[:] = [c for c in pull.review_comments if c.review is not review]
    return review_json(pull, review)


@routes.on("POST", REVIEW + "/events")
def submit_review(call: Call) -> dict:
    review = _review(call)
    event = call.fields.required("event", among=_STATES)
    body = call.fields.optional("body") or review.body
    if review.state != "PENDING":
        raise unprocessable("Can not submit a non-pending pull request review")
    _check_body(body, event)
    review.body, review.state, review.submitted_at = body, _STATES[event], call.site.tick()
    return review_json(call.pull, review)


@routes.on("GET", REVIEW + "/comments")
def list_comments_for_review(call: Call) -> Response:
    pull, review = call.pull, _review(call)
    comments = [comment for comment in pull.review_comments if comment.review is review]
    return call.page(comments, lambda comment: legacy_comment_json(pull, comment))


def _review(call: Call) -> Review:
    for review in call.pull.reviews:
        if review.id == int(call.arguments["review_id"]) and review.visible_to(call.login):
            return review
    raise not_found()


def _check_body(body: str, event: str | None) -> None:
    if len(body) > limits.BODY_CHARACTERS:
        raise unprocessable(limits.BODY_TOO_LONG)
    if event in ("COMMENT", "REQUEST_CHANGES") and not body.strip():
        raise unprocessable("Body can't be blank")


def _place_all(pull: Pull, commit_id: str, placements: list[Placement]) -> list[Anchor]:
    anchors, problems = [], []
    for placement in placements:
        try:
            anchors.append(place(pull, commit_id, placement))
        except BadAnchor as bad:
            problems.append(bad.sentence)
    if problems:
        # GitHub joins the causes into one string, and names no comment.
        raise unprocessable(" and ".join(dict.fromkeys(problems)))
    return anchors
