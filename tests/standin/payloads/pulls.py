"""A pull request in its three forms: in a list, in full, and as an issue."""

from __future__ import annotations

import zlib
from typing import TYPE_CHECKING
from urllib.parse import quote

from .common import links, repository_json, timestamp, user_json

if TYPE_CHECKING:
    from ..pull import Pull
    from ..repository import Repository


def pull_summary_json(pull: Pull) -> dict:
    related = {
        "issue": pull.issue_url,
        "comments": f"{pull.issue_url}/comments",
        "commits": f"{pull.url}/commits",
        "review_comments": f"{pull.url}/comments",
        "review_comment": f"{pull.repo.url}/pulls/comments{{/number}}",
        "statuses": f"{pull.repo.url}/statuses/{pull.head_sha}",
    }
    return {
        **_shared_with_issue(pull),
        **_addresses(pull),
        **{f"{name}_url": url for name, url in related.items()},
        "_links": links(self=pull.url, html=pull.html_url, **related),
        "head": _branch_json(pull.head_repo, pull.branch, pull.head_sha),
        "base": _branch_json(pull.repo, pull.base, pull.base_sha),
        "merge_commit_sha": pull.merge_commit_sha,
        "auto_merge": None,
        "requested_reviewers": [],
        "requested_teams": [],
    }


def pull_json(pull: Pull) -> dict:
    files = pull.diff().files
    return {
        **pull_summary_json(pull),
        "additions": sum(file.additions for file in files),
        "deletions": sum(file.deletions for file in files),
        "changed_files": len(files),
        "commits": len(pull.commits()),
        "comments": len(pull.issue_comments),
        "review_comments": len(pull.review_comments_for(None)),
        "merged": pull.merged_by is not None,
        "merged_by": pull.merged_by and user_json(pull.site, pull.merged_by),
        "mergeable": None,
        "mergeable_state": "unknown",
        "maintainer_can_modify": False,
    }


def issue_json(pull: Pull) -> dict:
    return {
        **_shared_with_issue(pull),
        "url": pull.issue_url,
        "html_url": pull.html_url,
        "repository_url": pull.repo.url,
        **{f"{name}_url": f"{pull.issue_url}/{name}" for name in ("comments", "events", "labels")},
        "comments": len(pull.issue_comments),
        "pull_request": _addresses(pull),
    }


def _shared_with_issue(pull: Pull) -> dict:
    return {
        "id": pull.id,
        "node_id": f"PR_{pull.id}",
        "number": pull.number,
        "state": pull.state,
        "title": pull.title,
        "body": pull.body or None,
        "draft": pull.draft,
        "user": user_json(pull.site, pull.author),
        "author_association": pull.repo.association(pull.author),
        "created_at": timestamp(pull.created_at),
        "updated_at": timestamp(pull.updated_at),
        "closed_at": timestamp(pull.closed_at),
        "locked": False,
        "active_lock_reason": None,
        "assignee": None,
        "assignees": [],
        "labels": [_label_json(pull.repo, name) for name in pull.labels],
        "milestone": None,
    }


def _label_json(repo: Repository, name: str) -> dict:
    number = zlib.crc32(name.encode())
    return {
        "id": number,
        "node_id": f"LA_{number}",
        "url": f"{repo.url}/labels/{quote(name)}",
        "name": name,
        "description": None,
        "color": "ededed",
        "default": False,
    }


def _addresses(pull: Pull) -> dict:
    return {
        "url": pull.url,
        "html_url": pull.html_url,
        "diff_url": f"{pull.html_url}.diff",
        "patch_url": f"{pull.html_url}.patch",
        "merged_at": timestamp(pull.closed_at) if pull.merged_by else None,
    }


def _branch_json(repo: Repository, branch: str, sha: str) -> dict:
    return {
        "label": f"{repo.owner}:{branch}",
        "ref": branch,
        "sha": sha,
        "user": user_json(repo.site, repo.owner),
        "repo": repository_json(repo),
    }
