"""The REST API. To add endpoints, write a module with a `routes` table and list it here."""

import re

from ..accounts import NOT_ACCESSIBLE, Caller
from ..credentials import UNDECODABLE
from ..site import Site
from ..wire import DOCUMENTATION_URL, ApiError, Request, Response, not_found
from . import (
    account,
    apps,
    checks,
    comments,
    deliveries,
    maintaining,
    pulls,
    reactions,
    repos,
    reviews,
)
from .call import API_VERSIONS, Call
from .routing import Route

ROUTES = [
    route
    for module in (account, comments, pulls, reactions, repos, reviews)
    for route in module.routes
]
APP_ROUTES = [route for module in (apps, checks, deliveries) for route in module.routes]

# Where the old name of a moved repository leads.
BY_ID = re.compile(r"^/repositories/(\d+)(?=/|$)")


def serve_rest(site: Site, request: Request, caller: Caller | None) -> Response:
    path = _by_name(site, request.path.removeprefix(site.api_prefix))
    route, arguments = find_route(request.method, path)
    call = Call(site, request, caller, arguments)
    if call.api_version not in API_VERSIONS:
        raise ApiError(400, f"API version {call.api_version} is not supported.")
    if route.jwt != bool(caller and caller.app):
        raise ApiError(401, UNDECODABLE if route.jwt else "Bad credentials")
    if "repo" in arguments and _has_moved(call):
        return _redirect(call, path)
    if route.permission and not _permitted(call, route):
        refusal = ApiError(403, NOT_ACCESSIBLE).response
        level = "read" if route.method == "GET" else "write"
        refusal.headers["x-accepted-github-permissions"] = f"{route.permission}={level}"
        return refusal
    answer = route.handler(call)
    return answer if isinstance(answer, Response) else Response(answer)


def find_route(method: str, path: str) -> tuple[Route, dict[str, str]]:
    # In this order, or `/commits/{ref}` would swallow `/commits/{ref}/check-runs`.
    for route in (*APP_ROUTES, *ROUTES, *maintaining.routes):
        if route.method == method and (arguments := route.match(path)) is not None:
            return route, arguments
    raise not_found()


def _permitted(call: Call, route: Route) -> bool:
    if route.method == "GET":
        return call.caller is None or call.caller.may_read(call.repo, route.permission)
    return call.signed_in().may_write(call.repo, route.permission)


def _by_name(site: Site, path: str) -> str:
    found = BY_ID.match(path)
    repo = found and site.repositories_by_id.get(int(found[1]))
    return f"/repos/{repo.full_name}{path[found.end() :]}" if repo else path


def _has_moved(call: Call) -> bool:
    name = call.full_name.lower()
    return name in call.site.former_names and name not in call.site.repositories


def _redirect(call: Call, path: str) -> Response:
    rest = re.sub(r"^/repos/[^/]+/[^/]+", "", path)
    query = call.request.query_string
    url = f"{call.site.api_url}/repositories/{call.repo.id}{rest}" + (query and f"?{query}")
    # A 307 makes the client keep the method and the body.
    reading = call.request.method == "GET"
    status, message = (301, "Moved Permanently") if reading else (307, "Temporary Redirect")
    body = {"message": message, "url": url, "documentation_url": DOCUMENTATION_URL}
    return Response(body, status, {"location": url})
