"""Commits, changed files and the entries of a tree."""

import re
from urllib.parse import quote

from ..diffs import FileDiff
from ..git import Commit, Signature, TreeEntry
from ..repository import Repository
from .common import present, timestamp, user_json

_ENTRY_TYPES = {"040000": "dir", "120000": "symlink", "160000": "submodule"}


def commit_json(repo: Repository, commit: Commit) -> dict:
    url = f"{repo.url}/commits/{commit.sha}"
    return {
        "sha": commit.sha,
        "node_id": f"C_{commit.sha}",
        "url": url,
        "html_url": f"{repo.html_url}/commit/{commit.sha}",
        "comments_url": f"{url}/comments",
        "author": _account_json(repo, commit.author),
        "committer": _account_json(repo, commit.committer),
        "parents": [{"sha": sha, "url": f"{repo.url}/commits/{sha}"} for sha in commit.parents],
        "commit": {
            "url": f"{repo.url}/git/commits/{commit.sha}",
            "message": commit.message,
            "author": _signature_json(commit.author),
            "committer": _signature_json(commit.committer),
            "tree": {"sha": commit.tree, "url": f"{repo.url}/git/trees/{commit.tree}"},
            "comment_count": 0,
        },
    }


def file_json(repo: Repository, sha: str, file: FileDiff) -> dict:
    path = quote(file.path)
    return {
        "sha": file.blob,
        "filename": file.path,
        "status": file.status,
        "additions": file.additions,
        "deletions": file.deletions,
        "changes": file.additions + file.deletions,
        "blob_url": f"{repo.html_url}/blob/{sha}/{path}",
        "raw_url": f"{repo.html_url}/raw/{sha}/{path}",
        "contents_url": f"{repo.url}/contents/{path}?ref={sha}",
        **present(
            patch=file.patch, previous_filename=file.old_path if file.status == "renamed" else None
        ),
    }


def entry_json(repo: Repository, sha: str, path: str, entry: TreeEntry) -> dict:
    url = f"{repo.url}/contents/{quote(path)}?ref={sha}"
    git_url = f"{repo.url}/git/blobs/{entry.sha}"
    html_url = f"{repo.html_url}/blob/{sha}/{quote(path)}"
    return {
        "type": _ENTRY_TYPES.get(entry.mode, "file"),
        "name": path.rpartition("/")[2],
        "path": path,
        "sha": entry.sha,
        "size": entry.size,
        "url": url,
        "git_url": git_url,
        "html_url": html_url,
        "download_url": None,
        "_links": {"self": url, "git": git_url, "html": html_url},
    }


def _signature_json(who: Signature) -> dict:
    return {"name": who.name, "email": who.email, "date": timestamp(who.time)}


def _account_json(repo: Repository, who: Signature) -> dict | None:
    if who.email == "noreply@github.com":
        return user_json(repo.site, "web-flow")
    known = re.fullmatch(r"\d+\+(.+)@users\.noreply\.github\.com", who.email)
    return user_json(repo.site, known[1]) if known else None
