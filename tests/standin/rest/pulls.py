"""Pull requests, with their files and commits."""

from .. import limits
from ..diffs import Diff
from ..payloads.history import commit_json, file_json
from ..payloads.pulls import pull_json, pull_summary_json
from ..wire import ApiError, Response, validation_failed
from .call import Call, media_response
from .routing import PULL, REPO, Routes

routes = Routes()

DROPPED_FIELDS = {"2026-03-10": ("merge_commit_sha", "assignee")}


@routes.on("GET", REPO + "/pulls")
def list_pulls(call: Call) -> Response:
    query = call.query
    pulls = [
        pull
        for pull in call.repo.pulls.values()
        if query.get("state", "open") in ("all", pull.state)
        and query.get("base") in (None, pull.base)
        and query.get("head") in (None, f"{pull.head_repo.owner}:{pull.branch}")
    ]
    by_update = query.get("sort") == "updated"
    direction = query.get("direction", "asc" if by_update else "desc")
    pulls.sort(
        key=lambda pull: pull.updated_at if by_update else pull.created_at,
        reverse=direction == "desc",
    )
    return call.page(pulls, lambda pull: _for_version(call, pull_summary_json(pull)))


@routes.on("GET", PULL)
def get_pull(call: Call) -> dict | Response:
    if call.accepts("diff"):
        diff = call.pull.diff()
        _refuse_large(diff)
        return media_response(diff.text, "diff")
    return _for_version(call, pull_json(call.pull))


@routes.on("PATCH", PULL)
def update_pull(call: Call) -> dict:
    pull, fields = call.pull, call.fields
    if call.login != pull.author and not pull.repo.can_write(call.login):
        raise ApiError(403, "Must have write access to edit this pull request.")
    title, body, base = (fields.optional(name) for name in ("title", "body", "base"))
    state = fields.optional("state", among=("open", "closed"))
    if base and not pull.repo.git.resolve(f"refs/heads/{base}"):
        raise validation_failed("PullRequest", "base", f"Proposed base '{base}' was not found")
    if state == "open" and pull.merged_by:
        raise validation_failed("PullRequest", "state", "A merged pull request cannot be reopened")
    pull.title = title or pull.title
    pull.body = pull.body if body is None else body
    pull.updated_at = call.site.tick()
    if base:
        pull.base = base
        pull.synchronize()
    if state == "closed" and pull.state == "open":
        pull.close()
    elif state == "open" and pull.state == "closed":
        pull.reopen()
    return _for_version(call, pull_json(pull))


@routes.on("GET", PULL + "/files")
def list_files(call: Call) -> Response:
    pull = call.pull
    files = pull.diff().files[: limits.LISTED_FILES]
    return call.page(files, lambda file: file_json(pull.repo, pull.head_sha, file))


@routes.on("GET", PULL + "/commits")
def list_commits(call: Call) -> Response:
    commits = call.pull.commits()[: limits.LISTED_COMMITS]
    return call.page(commits, lambda commit: commit_json(call.repo, commit))


def _for_version(call: Call, pull: dict) -> dict:
    dropped = DROPPED_FIELDS.get(call.api_version, ())
    return {name: value for name, value in pull.items() if name not in dropped}


def _refuse_large(diff: Diff) -> None:
    for unit, size, limit in (
        ("files", len(diff.files), limits.DIFF_FILES),
        ("lines", diff.text.count(b"\n"), limits.DIFF_LINES),
        ("bytes", len(diff.text), limits.DIFF_BYTES),
    ):
        if size > limit:
            message = f"Sorry, the diff exceeded the maximum number of {unit} ({limit})"
            error = {"resource": "PullRequest", "field": "diff", "code": "too_large"}
            raise ApiError(406, message, [error])
