"""Webhook payloads, which are also what Actions writes to GITHUB_EVENT_PATH."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from .payloads import conversation, pulls
from .payloads.common import repository_json, user_json
from .records import Comment, ReviewComment

if TYPE_CHECKING:
    from .pull import Pull
    from .repository import Repository


class Event(NamedTuple):
    name: str
    payload: dict


def repository_event(repo: Repository, action: str, changes: dict) -> Event:
    context = {"repository": repository_json(repo), "sender": user_json(repo.site, "maya")}
    return Event("repository", {"action": action, "changes": changes, **context})


def pull_request_event(pull: Pull, action: str, sender: str | None) -> dict:
    sender = sender or (action == "closed" and pull.merged_by) or pull.author
    payload = _envelope(pull, action, sender)
    payload |= {"number": pull.number, "pull_request": pulls.pull_json(pull)}
    if action == "synchronize":
        payload |= {"before": pull.previous_head_sha, "after": pull.head_sha}
    return payload


def merge_group_event(pull: Pull, branch: str) -> Event:
    group = {
        "head_sha": pull.repo.sha(branch),
        "head_ref": f"refs/heads/{branch}",
        "base_sha": pull.repo.sha(pull.base),
        "base_ref": f"refs/heads/{pull.base}",
    }
    return Event(
        "merge_group", _envelope(pull, "checks_requested", "maya") | {"merge_group": group}
    )


def comment_event(pull: Pull, comment: Comment) -> tuple[str, dict]:
    payload = _envelope(pull, "created", comment.user)
    if isinstance(comment, ReviewComment):
        payload["pull_request"] = pulls.pull_summary_json(pull)
        payload["comment"] = conversation.review_comment_json(pull, comment)
        return "pull_request_review_comment", payload
    payload["issue"] = pulls.issue_json(pull)
    payload["comment"] = conversation.issue_comment_json(pull, comment)
    return "issue_comment", payload


def _envelope(pull: Pull, action: str, sender: str) -> dict:
    return {
        "action": action,
        "repository": repository_json(pull.repo),
        "sender": user_json(pull.site, sender),
    }
