"""The REST API. To add endpoints, write a module with a `routes` table and list it here."""

from ..accounts import NOT_ACCESSIBLE, Caller
from ..site import Site
from ..wire import ApiError, Request, Response, not_found
from . import account, comments, pulls, reactions, repos, reviews
from .call import API_VERSIONS, Call
from .routing import Route

ROUTES = [
    route
    for module in (account, comments, pulls, reactions, repos, reviews)
    for route in module.routes
]


def serve_rest(site: Site, request: Request, caller: Caller | None) -> Response:
    route, arguments = find_route(request.method, request.path.removeprefix(site.api_prefix))
    call = Call(site, request, caller, arguments)
    if call.api_version not in API_VERSIONS:
        raise ApiError(400, f"API version {call.api_version} is not supported.")
    if route.writes and route.writes not in call.signed_in().writes:
        refusal = ApiError(403, NOT_ACCESSIBLE).response
        refusal.headers["x-accepted-github-permissions"] = f"{route.writes}=write"
        return refusal
    answer = route.handler(call)
    return answer if isinstance(answer, Response) else Response(answer)


def find_route(method: str, path: str) -> tuple[Route, dict[str, str]]:
    for route in ROUTES:
        if route.method == method and (arguments := route.match(path)) is not None:
            return route, arguments
    raise not_found()
