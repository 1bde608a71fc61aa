"""Repositories: contents, commits, comparisons and permissions."""

import base64

from .. import limits
from ..accounts import is_bot
from ..git import GitError, TreeEntry
from ..payloads.common import repository_json, user_json
from ..payloads.history import commit_json, entry_json, file_json
from ..repository import Repository
from ..wire import ApiError, Response, not_found
from .call import Call, media_response
from .routing import REPO, Routes

routes = Routes("contents")

# `permission` predates the finer roles, which show only in `role_name`.
_LEGACY_PERMISSIONS = {"maintain": "write", "triage": "read"}


@routes.on("GET", REPO, "metadata")
def get_repository(call: Call) -> dict:
    return repository_json(call.repo)


@routes.on("GET", REPO + "/collaborators/{username}/permission", "metadata")
def get_permission(call: Call) -> dict:
    if not is_bot(call.signed_in().login) and not call.repo.can_write(call.login):
        raise ApiError(403, "Must have push access to view collaborator permission.")
    login = call.arguments["username"]
    role = call.repo.role(login)
    return {
        "permission": _LEGACY_PERMISSIONS.get(role, role),
        "role_name": role,
        "user": {**user_json(call.site, login), "role_name": role},
    }


@routes.on("GET", REPO + "/contents/{path}")
def get_content(call: Call) -> dict | list | Response:
    repo, path = call.repo, call.arguments["path"].strip("/")
    ref = call.query.get("ref", repo.default_branch)
    sha = repo.git.resolve(ref)
    if sha is None:
        raise ApiError(404, f"No commit found for the ref {ref}")
    tree = repo.git.tree(sha)
    entry = tree.get(path) if path else TreeEntry("040000", repo.git.commit(sha).tree, 0)
    if entry is None:
        raise not_found()
    described = entry_json(repo, sha, path, entry)
    if described["type"] == "dir":
        children = [name for name in tree if name.rpartition("/")[0] == path]
        entries = [entry_json(repo, sha, name, tree[name]) for name in children]
        return {**described, "entries": entries} if call.accepts("object") else entries
    if described["type"] == "submodule":
        return {**described, "submodule_git_url": ""}
    content = repo.git.blob(entry.sha)
    if call.accepts("raw"):
        return media_response(content, "raw")
    if described["type"] == "symlink":
        return {**described, "target": content.decode(errors="replace")}
    if entry.size > limits.INLINE_CONTENT_BYTES:
        return {**described, "encoding": "none", "content": ""}
    return {**described, "encoding": "base64", "content": base64.encodebytes(content).decode()}


@routes.on("GET", REPO + "/commits/{ref}")
def get_commit(call: Call) -> Response:
    repo, ref = call.repo, call.arguments["ref"]
    sha = repo.git.resolve(ref)
    if sha is None:
        raise ApiError(422, f"No commit found for SHA: {ref}")
    if call.accepts("sha"):
        return media_response(sha.encode(), "sha")
    commit = repo.git.commit(sha)
    diff = repo.git.changes_of(commit)
    if call.accepts("diff"):
        return media_response(diff.text, "diff")
    additions = sum(file.additions for file in diff.files)
    deletions = sum(file.deletions for file in diff.files)
    stats = {"additions": additions, "deletions": deletions, "total": additions + deletions}
    files = diff.files[: limits.LISTED_FILES]
    page = call.page(files, lambda file: file_json(repo, sha, file), limits.DIFF_FILES)
    page.body = {**commit_json(repo, commit), "stats": stats, "files": page.body}
    return page


@routes.on("GET", REPO + "/compare/{basehead}")
def compare(call: Call) -> Response:
    repo, basehead = call.repo, call.arguments["basehead"]
    base, head, merge_base = _comparison_ends(repo, basehead)
    diff = repo.git.diff(merge_base, head)
    if call.accepts("diff"):
        return media_response(diff.text, "diff")
    ahead = repo.git.commits_between(base, head)
    behind = repo.git.commits_between(head, base)
    if call.query.keys() & {"page", "per_page"}:
        page = call.page(ahead, lambda commit: commit_json(repo, commit))
    else:
        page = Response([commit_json(repo, commit) for commit in ahead[-limits.LISTED_COMMITS :]])
    files = diff.files[: limits.DIFF_FILES] if call.query.get("page", "1") == "1" else []
    html_url = f"{repo.html_url}/compare/{base}...{head}"
    page.body = {
        "url": f"{repo.url}/compare/{base}...{head}",
        "html_url": html_url,
        "permalink_url": html_url,
        "diff_url": f"{html_url}.diff",
        "patch_url": f"{html_url}.patch",
        "base_commit": commit_json(repo, repo.git.commit(base)),
        "merge_base_commit": commit_json(repo, repo.git.commit(merge_base)),
        "status": _status(bool(ahead), bool(behind)),
        "ahead_by": len(ahead),
        "behind_by": len(behind),
        "total_commits": len(ahead),
        "commits": page.body,
        "files": [file_json(repo, head, file) for file in files],
    }
    return page


def _comparison_ends(repo: Repository, basehead: str) -> tuple[str, str, str]:
    # Either end may be written `owner:branch`.
    ends = [repo.git.resolve(end.rpartition(":")[2]) for end in basehead.split("...")]
    if len(ends) != 2 or None in ends:
        raise not_found()
    base, head = ends
    try:
        return base, head, repo.git.merge_base(base, head)
    except GitError:
        raise ApiError(404, f"No common ancestor between {base} and {head}.") from None


def _status(ahead: bool, behind: bool) -> str:
    if ahead:
        return "diverged" if behind else "ahead"
    return "behind" if behind else "identical"
