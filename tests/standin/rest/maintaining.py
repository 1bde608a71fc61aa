"""What takes write access: merging, deleting a branch, and listing the collaborators."""

from ..accounts import is_bot
from ..git import GitError
from ..payloads.common import user_json
from ..repository import ROLES
from ..wire import ApiError, Response, not_found
from .call import Call
from .fields import Fields
from .routing import PULL, REPO, Routes

routes = Routes("contents")

_ROLE_FOR = {"pull": "read", "triage": "triage", "push": "write"}
_ROLE_FOR |= {"maintain": "maintain", "admin": "admin"}


@routes.on("GET", REPO + "/collaborators", "metadata")
def list_collaborators(call: Call) -> Response:
    repo = call.repo
    if not is_bot(call.signed_in().login) and not repo.can_write(call.login):
        raise ApiError(403, "Must have push access to view repository collaborators.")
    least = _ROLE_FOR[Fields(call.query).optional("permission", among=_ROLE_FOR) or "pull"]
    # An installation sees a team's members only with a permission on the organisation.
    unseen = repo.team_members if is_bot(call.login) else ()
    return call.page(
        [login for login in repo.holders_of(ROLES[ROLES.index(least) :]) if login not in unseen],
        lambda login: {**user_json(call.site, login), "role_name": repo.role(login)},
    )


@routes.on("PUT", PULL + "/merge")
def merge_pull(call: Call) -> dict:
    _require_push(call)
    method = call.fields.optional("merge_method", among=("merge", "squash")) or "merge"
    try:
        sha = call.pull.merge(method, call.login)
    except (ValueError, GitError):
        raise ApiError(405, "Pull Request is not mergeable") from None
    return {"sha": sha, "merged": True, "message": "Pull Request successfully merged"}


@routes.on("GET", REPO + "/git/ref/{ref}")
def get_ref(call: Call) -> dict:
    repo, name = call.repo, f"refs/{call.arguments['ref']}"
    if not (sha := repo.git.resolve(name)):
        raise not_found()
    return {
        "ref": name,
        "node_id": f"REF_{repo.id}_{name}",
        "url": f"{repo.url}/git/{name}",
        "object": {"type": "commit", "sha": sha, "url": f"{repo.url}/git/commits/{sha}"},
    }


@routes.on("DELETE", REPO + "/git/refs/{ref}")
def delete_ref(call: Call) -> Response:
    _require_push(call)
    repo, name = call.repo, f"refs/{call.arguments['ref']}"
    if not repo.git.resolve(name):
        raise ApiError(422, "Reference does not exist")
    repo.git.run("update-ref", "-d", name)
    for pull in repo.pulls.values():
        if name == f"refs/heads/{pull.branch}" and pull.state == "open":
            pull.close()
    return Response(status=204)


def _require_push(call: Call) -> None:
    if not call.repo.can_write(call.login):
        raise not_found()
