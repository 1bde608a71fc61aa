"""The gate before every route. What is not listed as public needs a user, whatever its input."""

from collections.abc import Callable
from urllib.parse import urlencode

from fastapi import HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import RedirectResponse
from sqlalchemy.exc import SQLAlchemyError
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.types import ASGIApp, Receive, Scope, Send

from nitless_webhook.access.caller import Caller
from nitless_webhook.access.sign_ins import Audience, SignIns
from nitless_webhook.access.throttle import RequestRate
from nitless_webhook.site import Site

COOKIE = "nitless"
_PUBLIC = {"/health", "/ready", "/login", "/api/auth/login", "/docs", "/openapi.json"}
_ASSETS = "/static/"
# These check a signature, a link or a token of their own, and bound their own input.
_SELF_GUARDED = {"/webhook", "/setup", "/setup/callback", "/metrics"}
_MOST_BYTES = 2 * 2**20
_MOST_PUBLIC_BYTES = 2**14


def is_api(request: Request) -> bool:
    return f"{request.scope['path']}/".startswith("/api/")


class Guard:
    def __init__(
        self, app: ASGIApp, site: Site, refuse: Callable[[Request, Exception], Response]
    ) -> None:
        self._app, self._refuse = app, refuse
        self._api, self._dashboard = SignIns(site, Audience.API), SignIns(site, Audience.DASHBOARD)
        self._rate = RequestRate(site.settings.variables.requests_per_minute)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["path"] in _SELF_GUARDED:
            return await self._app(scope, receive, send)
        request = Request(scope)
        try:
            answer = await self._admit(request)
        except (HTTPException, SQLAlchemyError) as error:
            answer = self._refuse(request, error)
        return await answer(scope, receive, send)

    async def _admit(self, request: Request) -> ASGIApp:
        path = request.scope["path"]
        if path == "/docs":
            # It is public, but shows a user the way to the other pages.
            request.state.caller = await self._caller(request)
        if path in _PUBLIC or path.startswith(_ASSETS):
            return self._bounded(request, _MOST_PUBLIC_BYTES)
        if not (caller := await self._caller(request)):
            return _to_login(request)
        request.state.caller = caller
        self._rate.spend(caller.id)
        return self._bounded(request, _MOST_BYTES)

    async def _caller(self, request: Request) -> Caller | None:
        """The API ignores the cookie, so another site has nothing to ride on there."""
        if not is_api(request):
            token = request.cookies.get(COOKIE)
            return await run_in_threadpool(self._dashboard.caller_of, token) if token else None
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() != "bearer":
            raise HTTPException(
                401, "Send `Authorization: Bearer TOKEN`; /api/auth/login gives one."
            )
        if not (caller := await run_in_threadpool(self._api.caller_of, token.strip())):
            raise HTTPException(401, "The token is wrong or has ended; log in again.")
        return caller

    def _bounded(self, request: Request, most: int) -> ASGIApp:
        # Starlette would refuse a declared length only later, and in plain text.
        if int(request.headers.get("content-length", 0)) > most:
            raise HTTPException(413, f"The request is larger than {most:,} bytes.")
        return RequestBodyLimitMiddleware(self._app, most)


def _to_login(request: Request) -> Response:
    wanted = request.scope["raw_path"] + b"?" + request.scope["query_string"]
    is_worth_keeping = request.method == "GET" and wanted != b"/?"
    query = f"?{urlencode({'next': wanted.removesuffix(b'?')})}" if is_worth_keeping else ""
    return RedirectResponse(f"/login{query}", 303)
