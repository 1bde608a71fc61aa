"""Every request's way in: recorded, authenticated, struck by planned faults, then served."""

from .accounts import Caller
from .faults import FaultPlan
from .git_http import GIT_PATH, serve_git
from .graphql_api import serve_graphql
from .rest import serve_rest
from .site import Site
from .wire import ApiError, Request, Response, error_response


class Gateway:
    def __init__(self, site: Site) -> None:
        self.site = site
        self.plan = FaultPlan()
        self.requests: list[Request] = []
        self.git_requests: list[Request] = []

    def answer(self, request: Request) -> Response | None:
        if GIT_PATH.fullmatch(request.path):
            self.git_requests.append(request)
            request.response = self.plan.apply(request, lambda r: serve_git(self.site, r))
        else:
            caller = self._caller(request)
            request.login = caller.login if caller else None
            self.requests.append(request)
            request.response = self.plan.apply(request, self._serve_api)
            self._add_quota(request)
        return request.response

    def _caller(self, request: Request) -> Caller | None:
        scheme, _, token = request.headers.get("Authorization", "").partition(" ")
        return self.site.tokens.get(token) if scheme.lower() in ("token", "bearer") else None

    def _serve_api(self, request: Request) -> Response:
        site, caller = self.site, self._caller(request)
        if (request.method, request.path) == ("POST", site.graphql_path):
            serve = serve_graphql
        elif request.path.startswith(f"{site.api_prefix}/"):
            serve = serve_rest
        else:
            return error_response(404, "Not Found")
        if caller is None and "Authorization" in request.headers:
            return error_response(401, "Bad credentials")
        try:
            with site.lock:
                return serve(site, request, caller)
        except ApiError as error:
            return error.response

    def _add_quota(self, request: Request) -> None:
        # Enterprise Server has rate limits off by default, and then sends no such headers.
        if self.site.enterprise or request.response is None:
            return
        quota = self.site.quota
        resource = "graphql" if request.path == self.site.graphql_path else "core"
        with self.site.lock:
            if request.path != "/rate_limit":
                quota.spend(request.login, resource)
            headers = quota.headers(request.login, resource)
        request.response.headers = headers | request.response.headers
