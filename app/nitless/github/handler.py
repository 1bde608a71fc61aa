"""What to do about an event from GitHub."""

from collections import Counter
from collections.abc import Mapping

from nitless.github.client import Client
from nitless.github.commands import Verb, parse_command
from nitless.github.consent import head_meant_by
from nitless.github.conversation import Conversation
from nitless.github.events import COMMENT_EVENTS, PULL_EVENTS, Event, parse_event
from nitless.github.history import read_summary
from nitless.github.markers import is_marked
from nitless.github.models import Pull
from nitless.github.operator import Operator
from nitless.github.pull_api import PullApi, ReadOnlyError
from nitless.github.rescoring import score_pull
from nitless.github.reviewing import Cause, NotReviewed, PullReview, review_pull

MERGE_GROUP_NOTE = "The merge queue needs no review: each pull request in it has had its own."
_CAUSES = {Verb.REVIEW: Cause.REQUEST, Verb.IGNORE: Cause.DISMISSAL, Verb.RESUME: Cause.EVENT}


def handle_event(
    name: str, payload: Mapping[str, object], client: Client, operator: Operator
) -> PullReview | NotReviewed:
    if name == "merge_group":
        return NotReviewed(MERGE_GROUP_NOTE)
    if name not in (*PULL_EVENTS, *COMMENT_EVENTS):
        return NotReviewed(f"Nitless reviews pull requests, and this is a `{name}` event.")
    event = parse_event(name, payload)
    if not event.pull:
        return NotReviewed("The comment is not on a pull request.")
    api = PullApi(client, event.pull)
    if name in COMMENT_EVENTS:
        return _on_comment(event, api, operator)
    pull = api.pull()
    if pull.state != "open":
        return _on_close(api, pull, operator)
    summary = read_summary(api)
    if summary and summary.marker.paused:
        operator.on_head(pull)
        return NotReviewed.skipped(
            "Reviews are paused; a maintainer can comment `/nitless resume`.", summary
        )
    return review_pull(api, pull, operator, post=True, summary=summary, cause=Cause.EVENT)


def _on_close(api: PullApi, pull: Pull, operator: Operator) -> NotReviewed:
    try:
        scored = score_pull(api, pull, operator, record=True)
    except ReadOnlyError as error:
        return NotReviewed(f"The pull request is closed. {error.cause}, so no outcome is noted.")
    outcomes = Counter(score.outcome for score in scored.scores)
    tally = ", ".join(f"{number} {outcome}" for outcome, number in outcomes.items())
    note = f" What became of the {'shadow ' * scored.is_shadow}comments: {tally}." if tally else ""
    return NotReviewed(f"The pull request is closed.{note}", scored=scored)


def _on_comment(event: Event, api: PullApi, operator: Operator) -> PullReview | NotReviewed:
    comment = event.comment
    command = parse_command(comment.body or "") if comment else None
    if not comment or not command or event.action != "created":
        return NotReviewed("There is no new `/nitless` command in the comment.")
    if comment.is_from_bot or is_marked(comment.body) or comment.author in api.own_logins:
        return NotReviewed("Nitless answers no bot, and not itself.")
    pull = api.pull()
    try:
        result = Conversation(api, pull, comment, operator).obey(command)
    except ReadOnlyError as error:
        return NotReviewed(f"{error.cause}, so the command cannot be answered.")
    if not result.calls_for_review or pull.state != "open":
        return NotReviewed(result.note)
    if operator.defers_review:
        return NotReviewed("The review is left to the next job.", is_deferred=True)
    approved = head_meant_by(comment, pull) if command.verb == Verb.REVIEW else None
    cause = _CAUSES[command.verb]
    return review_pull(api, pull, operator, True, read_summary(api), cause, approved)
