"""Dates, users and repositories, which appear inside nearly everything else."""

from __future__ import annotations

from datetime import UTC, datetime
from typing import TYPE_CHECKING
from urllib.parse import quote

from ..accounts import account_id, is_bot

if TYPE_CHECKING:
    from ..repository import Repository
    from ..site import Site

# Required by the schemas; nothing is served at most of them.
_USER_LINKS = """avatar events followers following gists organizations received_events repos starred
    subscriptions"""
_REPOSITORY_LINKS = """archive assignees blobs branches collaborators comments commits compare
    contents contributors deployments downloads events forks git_commits git_refs git_tags hooks
    issue_comment issue_events issues keys labels languages merges milestones notifications pulls
    releases stargazers statuses subscribers subscription tags teams trees"""
_REPOSITORY_COUNTS = """forks forks_count network_count open_issues open_issues_count size
    stargazers_count subscribers_count watchers watchers_count"""
_REPOSITORY_FLAGS = """archived disabled has_discussions has_downloads has_issues has_pages
    has_projects has_wiki"""


def timestamp(seconds: int | None) -> str | None:
    if seconds is None:
        return None
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def links(**targets: str) -> dict:
    return {name: {"href": url} for name, url in targets.items()}


def present(**optional: object) -> dict:
    """The fields that GitHub leaves out instead of sending null."""
    return {name: value for name, value in optional.items() if value is not None}


def user_json(site: Site, login: str) -> dict:
    url = f"{site.api_url}/users/{quote(login)}"
    return {
        "login": login,
        "id": account_id(login),
        "node_id": f"U_{account_id(login)}",
        "type": "Bot" if is_bot(login) else "User",
        "site_admin": False,
        "gravatar_id": "",
        "url": url,
        "html_url": f"{site.server_url}/{quote(login)}",
        **{f"{name}_url": f"{url}/{name}" for name in _USER_LINKS.split()},
    }


def repository_json(repo: Repository) -> dict:
    return {
        "id": repo.id,
        "node_id": f"R_{repo.id}",
        "name": repo.name,
        "full_name": repo.full_name,
        "owner": user_json(repo.site, repo.owner),
        "private": repo.private,
        "visibility": "private" if repo.private else "public",
        "fork": repo.site.repositories.get(repo.full_name.lower()) is not repo,
        "default_branch": repo.default_branch,
        "url": repo.url,
        "html_url": repo.html_url,
        **dict.fromkeys(("clone_url", "git_url", "ssh_url", "svn_url"), repo.clone_url),
        **dict.fromkeys(("created_at", "updated_at"), timestamp(repo.created_at)),
        "pushed_at": timestamp(repo.pushed_at),
        **dict.fromkeys(("description", "homepage", "language", "license", "mirror_url")),
        **dict.fromkeys(_REPOSITORY_COUNTS.split(), 0),
        **dict.fromkeys(_REPOSITORY_FLAGS.split(), False),
        **{f"{name}_url": f"{repo.url}/{name}" for name in _REPOSITORY_LINKS.split()},
    }
