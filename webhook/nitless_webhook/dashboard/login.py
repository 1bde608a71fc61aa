"""Logging in to the dashboard, and out of it."""

import asyncio
import re
from typing import Annotated

from fastapi import APIRouter, Form, HTTPException, Query, Request, Response
from fastapi.responses import RedirectResponse

from nitless_webhook.access.caller import SignedIn
from nitless_webhook.access.guard import COOKIE
from nitless_webhook.access.passwords import LONGEST
from nitless_webhook.access.sign_ins import Audience, SignIns
from nitless_webhook.access.users import Users
from nitless_webhook.api.shapes import Line, Text
from nitless_webhook.dashboard.rendering import render
from nitless_webhook.site import Site

# A browser reads `//` and `/\` as the start of another host, and drops tabs first.
_OWN_PATH = re.compile(r"/(?![/\\])[!-~]*")
_LOOPBACK = re.compile(r"http://(localhost|127\.0\.0\.1|\[::1\])(:\d+)?")
_NEEDS_TLS = (
    "The dashboard needs HTTPS, except on this machine; put a proxy with TLS in front of it, or"
    " forward the port over SSH."
)


def routes(site: Site) -> APIRouter:
    router, sign_ins = APIRouter(), SignIns(site, Audience.DASHBOARD)

    def form(request: Request, wanted: str, name: str = "", problem: str = "") -> Response:
        facts = {"wanted": wanted, "name": name, "problem": problem}
        return render(request, "login.html", has_users=Users(site.database).exist(), **facts)

    @router.get("/login")
    def show(request: Request, wanted: Annotated[str, Query(alias="next")] = "/") -> Response:
        return form(request, wanted)

    @router.post("/login")
    async def log_in(
        request: Request,
        username: Annotated[Line, Form()] = "",
        password: Annotated[Text, Form(max_length=LONGEST)] = "",
        wanted: Annotated[str, Form(alias="next")] = "/",
    ) -> Response:
        try:
            is_secure = _needs_secure_cookie(request)
            token = await sign_ins.start(username, password, request)
        except HTTPException as refusal:
            page = await asyncio.to_thread(form, request, wanted, username, refusal.detail)
            page.status_code = refusal.status_code
            page.headers.update(refusal.headers or {})
            return page
        response = RedirectResponse(wanted if _OWN_PATH.fullmatch(wanted) else "/", 303)
        response.set_cookie(COOKIE, token, sign_ins.seconds, secure=is_secure, httponly=True)
        return response

    return router


def logout_route(site: Site) -> APIRouter:
    router = APIRouter()

    @router.post("/logout")
    def log_out(caller: SignedIn) -> Response:
        SignIns(site, Audience.DASHBOARD).end(caller)
        response = RedirectResponse("/login", 303)
        response.delete_cookie(COOKIE)
        return response

    return router


def _needs_secure_cookie(request: Request) -> bool:
    """The origin is what the browser sees, whatever a proxy has changed since."""
    origin = request.headers.get("origin", "")
    # Safari drops a secure cookie even on loopback.
    if _LOOPBACK.fullmatch(origin):
        return False
    if origin.startswith("http://"):
        raise HTTPException(400, _NEEDS_TLS)
    return True
