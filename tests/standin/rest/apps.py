"""An App's own endpoints: itself, its installations, and their tokens."""

import secrets

from .. import limits, manifest
from ..credentials import SUSPENDED
from ..installation import Installation
from ..payloads.apps import app_json, installation_json
from ..payloads.common import repository_json, timestamp
from ..wire import ApiError, Response, not_found
from .call import Call
from .routing import REPO, Routes

routes = Routes(None)

INSTALLATION = "/app/installations/{installation_id}"


@routes.on("GET", "/app", jwt=True)
def get_app(call: Call) -> dict:
    return {**app_json(call.app), "installations_count": len(call.app.installations)}


@routes.on("POST", "/app-manifests/{code}/conversions")
def convert_manifest(call: Call) -> Response:
    app = manifest.convert(call.site, call.arguments["code"])
    credentials = {
        "pem": app.private_key,
        "webhook_secret": app.webhook_secret,
        "client_secret": secrets.token_hex(20),
    }
    return Response(app_json(app) | credentials, 201)


@routes.on("GET", "/app/installations", jwt=True)
def list_installations(call: Call) -> Response:
    return call.page(list(call.app.installations.values()), installation_json)


@routes.on("GET", INSTALLATION, jwt=True)
def get_installation(call: Call) -> dict:
    return installation_json(_installation(call))


@routes.on("GET", REPO + "/installation", jwt=True)
def get_repository_installation(call: Call) -> dict:
    if installation := call.app.installation_for(call.repo):
        return installation_json(installation)
    raise not_found()


@routes.on("POST", INSTALLATION + "/access_tokens", jwt=True)
def create_token(call: Call) -> Response:
    installation = _installation(call)
    if installation.suspended_at:
        raise ApiError(403, SUSPENDED)
    ids = _repository_ids(call, installation)
    permissions = call.fields.optional("permissions", dict) or {}
    for name, level in permissions.items():
        held = installation.permissions.get(name)
        if held is None or level not in ("read", held):
            raise ApiError(422, "The permissions requested are not granted to this installation.")
    token = installation.mint(ids, permissions)
    answer = {
        "token": token.value,
        "expires_at": timestamp(token.expires_at),
        "permissions": token.permissions,
        "repository_selection": "selected" if ids else installation.selection,
    }
    if ids:
        answer["repositories"] = [repository_json(call.site.repositories_by_id[i]) for i in ids]
    return Response(answer, 201)


@routes.on("GET", "/installation/repositories")
def list_installation_repositories(call: Call) -> Response:
    token = call.installation_token
    repos = [repo for repo in token.installation.repositories if token.covers(repo)]
    page = call.page(repos, repository_json)
    page.body = {
        "total_count": len(repos),
        "repository_selection": token.installation.selection,
        "repositories": page.body,
    }
    return page


def _installation(call: Call) -> Installation:
    if installation := call.app.installations.get(int(call.arguments["installation_id"])):
        return installation
    raise not_found()


def _repository_ids(call: Call, installation: Installation) -> list[int]:
    site, fields = call.site, call.fields
    ids, names = (fields.optional(name, list) or [] for name in ("repository_ids", "repositories"))
    repos = [site.repositories_by_id.get(each) if type(each) is int else None for each in ids]
    repos += [site.repositories.get(f"{installation.account}/{name}".lower()) for name in names]
    if len(repos) > limits.TOKEN_REPOSITORIES:
        raise ApiError(422, f"No more than {limits.TOKEN_REPOSITORIES} repositories are allowed.")
    if not all(repo and installation.covers(repo) for repo in repos):
        raise ApiError(
            422,
            "There is at least one repository that does not exist or is not accessible to the "
            "parent installation.",
        )
    return sorted({repo.id for repo in repos})
