"""Whose code may be run. Only collaborators can have it done."""

from nitless.github.events import Comment
from nitless.github.models import Pull
from nitless.github.operator import Operator
from nitless.github.pull_api import PullApi

_ON_REQUEST = "a maintainer can comment `/nitless review` to have its code run"


def head_meant_by(comment: Comment, pull: Pull) -> str | None:
    """The head, if it was surely there when the comment was written.

    A comment names no commit, and a commit's date is its author's to choose. GitHub's own note of
    the last push is not.
    """
    pushed_at = pull.head.repo.pushed_at if pull.head.repo else None
    is_older = pushed_at and comment.created_at and pushed_at < comment.created_at
    return pull.head.sha if is_older else None


def why_not_run(api: PullApi, pull: Pull, operator: Operator, approved: str | None) -> str | None:
    """None also if proofs are off. `approved` is the head that a collaborator asked about."""
    if not operator.proof_env:
        return None
    if pull.is_from_fork and operator.is_in_actions:
        return "a fork's code never runs in an Actions job"
    if approved == pull.head.sha:
        return None
    if pull.is_from_fork:
        return f"this commit is from a fork; after the last push, {_ON_REQUEST}"
    if not api.is_collaborator(pull.author):
        return f"the author is not known to have write access; after the last push, {_ON_REQUEST}"
    return None
