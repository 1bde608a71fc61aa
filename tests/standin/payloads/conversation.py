"""Reviews, comments and reactions."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING

from ..records import REACTIONS, Comment, Reaction, Review, ReviewComment
from .common import links, present, timestamp, user_json

if TYPE_CHECKING:
    from ..pull import Pull


def review_json(pull: Pull, review: Review) -> dict:
    html_url = f"{pull.html_url}#pullrequestreview-{review.id}"
    return {
        "id": review.id,
        "node_id": f"PRR_{review.id}",
        "user": user_json(pull.site, review.user),
        "author_association": pull.repo.association(review.user),
        "body": review.body,
        "state": review.state,
        "commit_id": review.commit_id,
        "html_url": html_url,
        "pull_request_url": pull.url,
        "_links": links(html=html_url, pull_request=pull.url),
        **present(submitted_at=timestamp(review.submitted_at)),
    }


def review_comment_json(pull: Pull, comment: ReviewComment) -> dict:
    url = f"{pull.repo.url}/pulls/comments/{comment.id}"
    html_url = f"{pull.html_url}#discussion_r{comment.id}"
    anchor = comment.anchor
    return {
        **_comment_json(pull, comment, url),
        "node_id": f"PRRC_{comment.id}",
        "html_url": html_url,
        "pull_request_url": pull.url,
        "pull_request_review_id": comment.review.id,
        "_links": links(self=url, html=html_url, pull_request=pull.url),
        "path": anchor.path,
        "subject_type": "file" if anchor.line is None else "line",
        "diff_hunk": anchor.diff_hunk,
        "side": anchor.side,
        "start_side": anchor.start_side,
        "commit_id": comment.commit_id,
        "line": comment.line,
        "start_line": comment.start_line,
        "position": comment.position,
        "original_commit_id": anchor.commit_id,
        "original_start_line": anchor.start_line,
        "original_position": anchor.position,
        **present(original_line=anchor.line, in_reply_to_id=comment.in_reply_to_id),
    }


def legacy_comment_json(pull: Pull, comment: ReviewComment) -> dict:
    """As a review lists its own comments: with positions in the diff, but no lines."""
    fields = review_comment_json(pull, comment).items()
    return {name: value for name, value in fields if not name.endswith(("line", "side", "_type"))}


def issue_comment_json(pull: Pull, comment: Comment) -> dict:
    return {
        **_comment_json(pull, comment, f"{pull.repo.url}/issues/comments/{comment.id}"),
        "node_id": f"IC_{comment.id}",
        "html_url": f"{pull.html_url}#issuecomment-{comment.id}",
        "issue_url": pull.issue_url,
        "performed_via_github_app": None,
    }


def reaction_json(pull: Pull, reaction: Reaction) -> dict:
    return {
        "id": reaction.id,
        "node_id": f"REA_{reaction.id}",
        "user": user_json(pull.site, reaction.user),
        "content": reaction.content,
        "created_at": timestamp(reaction.created_at),
    }


def _comment_json(pull: Pull, comment: Comment, url: str) -> dict:
    counts = Counter(reaction.content for reaction in comment.reactions)
    return {
        "id": comment.id,
        "url": url,
        "user": user_json(pull.site, comment.user),
        "author_association": pull.repo.association(comment.user),
        "body": comment.body,
        "created_at": timestamp(comment.created_at),
        "updated_at": timestamp(comment.updated_at),
        "reactions": {
            "url": f"{url}/reactions",
            "total_count": counts.total(),
            **{content: counts[content] for content in REACTIONS},
        },
    }
