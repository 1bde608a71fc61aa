"""Every request's way in: recorded, authenticated, struck by planned faults, then served."""

from .accounts import Caller
from .credentials import authenticate
from .faults import FaultPlan
from .git_http import GIT_PATH, serve_git
from .graphql_api import serve_graphql
from .manifest import FORM_PATH, serve_form
from .rest import serve_rest
from .site import Site
from .wire import ApiError, Request, Response, error_response


class Gateway:
    def __init__(self, site: Site) -> None:
        self.site = site
        self.plan = FaultPlan()
        self.requests: list[Request] = []
        self.git_requests: list[Request] = []
        self.form_requests: list[Request] = []

    def answer(self, request: Request) -> Response | None:
        if GIT_PATH.fullmatch(request.path):
            self.git_requests.append(request)
            request.response = self.plan.apply(request, lambda r: serve_git(self.site, r))
        elif FORM_PATH.fullmatch(request.path):
            self.form_requests.append(request)
            request.response = self.plan.apply(request, self._serve_form)
        else:
            caller = self._caller(request)
            request.login = caller.login if caller else None
            self.requests.append(request)
            request.response = self.plan.apply(request, self._serve_api)
            self._add_quota(request, caller.budget if caller else None)
        return request.response

    def _caller(self, request: Request) -> Caller | None:
        """For the record only. Serving asks again, since a hook may revoke the token."""
        try:
            return authenticate(self.site, request)
        except ApiError:
            return None

    def _serve_form(self, request: Request) -> Response:
        try:
            return serve_form(self.site, request)
        except ApiError as error:
            return error.response

    def _serve_api(self, request: Request) -> Response:
        site = self.site
        if (request.method, request.path) == ("POST", site.graphql_path):
            serve = serve_graphql
        elif request.path.startswith(f"{site.api_prefix}/"):
            serve = serve_rest
        else:
            return error_response(404, "Not Found")
        try:
            with site.lock:
                return serve(site, request, authenticate(site, request))
        except ApiError as error:
            return error.response

    def _add_quota(self, request: Request, budget: str | None) -> None:
        # Enterprise Server has rate limits off by default, and then sends no such headers.
        if self.site.enterprise or request.response is None:
            return
        quota = self.site.quota
        resource = "graphql" if request.path == self.site.graphql_path else "core"
        with self.site.lock:
            if request.path != "/rate_limit":
                quota.spend(budget, resource)
            headers = quota.headers(budget, resource)
        request.response.headers = headers | request.response.headers
