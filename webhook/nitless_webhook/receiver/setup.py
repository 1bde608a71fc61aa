"""Registering the App through GitHub's manifest flow, once, for whoever holds the link."""

import hashlib
import json
import re
import secrets
import time
from typing import Annotated
from urllib.parse import quote

from fastapi import APIRouter, HTTPException, Query
from fastapi.responses import HTMLResponse
from jinja2 import Environment, PackageLoader
from pydantic import BaseModel, HttpUrl
from sqlalchemy import delete

from nitless.errors import NitlessError
from nitless.github.host import Host
from nitless.store.app_tables import Registration, SetupLink
from nitless.store.database import insert_new
from nitless_webhook.credentials import Identity
from nitless_webhook.database import Database
from nitless_webhook.logs import log

# GitHub allows as long for the whole flow.
_LINK_SECONDS = 3600
# `issues` is only for hearing comments in the conversation tab.
_PERMISSIONS = {
    "metadata": "read",
    "contents": "read",
    "issues": "read",
    "pull_requests": "write",
    "checks": "write",
    "merge_queues": "read",
}
_EVENTS = (
    "pull_request",
    "pull_request_review_comment",
    "issue_comment",
    "check_run",
    "check_suite",
    "merge_group",
    "repository",
)
_TEMPLATES = Environment(loader=PackageLoader(__package__), autoescape=True)


class _Conversion(BaseModel):
    id: int
    slug: str
    # Each kind of GitHub keeps its Apps on another path.
    html_url: HttpUrl
    pem: str
    webhook_secret: str


class Setup:
    def __init__(self, database: Database, identity: Identity, host: Host, own_url: str) -> None:
        self._database, self._identity, self._host = database, identity, host
        self._own_url = own_url.rstrip("/")

    def new_link(self) -> str:
        token = secrets.token_urlsafe(32)
        with self._database.transaction() as session:
            session.add(
                SetupLink(digest=_digest(_digest(token)), expires_at=time.time() + _LINK_SECONDS)
            )
        return f"{self._own_url}/setup?token={token}"

    def routes(self) -> APIRouter:
        router = APIRouter(include_in_schema=False)
        router.get("/setup")(self._start)
        router.get("/setup/callback")(self._finish)
        return router

    def _start(
        self,
        token: str = "",
        url: Annotated[str, Query(max_length=300)] = "",
        organisation: Annotated[str, Query(max_length=100)] = "",
    ) -> HTMLResponse:
        # GitHub sees the state, from which the link cannot be made again.
        self._admit(state := _digest(token))
        url, organisation = url.strip().rstrip("/") or self._own_url, organisation.strip()
        if not re.fullmatch(r"https?://\S+", url):
            raise HTTPException(400, "The address must begin with http:// or https://.")
        manifest = {
            "name": f"Nitless {organisation}".strip()[:34],
            "url": url,
            "hook_attributes": {"url": f"{url}/webhook"},
            "redirect_url": f"{self._own_url}/setup/callback",
            "public": False,
            "default_permissions": _PERMISSIONS,
            "default_events": _EVENTS,
        }
        owner = f"/organizations/{quote(organisation, safe='')}" if organisation else ""
        return self._page(
            "setup.html",
            token=token,
            url=url,
            organisation=organisation,
            permissions=_PERMISSIONS,
            manifest=json.dumps(manifest),
            action=f"{self._host.server_url}{owner}/settings/apps/new?state={state}",
        )

    def _finish(self, code: str = "", state: str = "") -> HTMLResponse:
        # This is the web process's only use of githubkit, which takes 20 MB.
        from nitless.github.client import Client
        from nitless.github.models import parse

        self._admit(state)
        if not re.fullmatch(r"[\w-]{1,100}", code):
            raise HTTPException(400, "GitHub sent no code; open the set-up link again.")
        try:
            with Client(self._host) as client:
                app = parse(_Conversion, client.write("POST", f"/app-manifests/{code}/conversions"))
        except NitlessError as error:
            raise HTTPException(502, f"{error} Open the set-up link again.") from error
        row = {
            "id": 1,
            "app_id": str(app.id),
            "private_key": app.pem,
            "webhook_secret": app.webhook_secret,
        }
        with self._database.transaction() as session:
            if not insert_new(session, Registration, row):
                raise HTTPException(
                    409, "Another App was registered first; delete this one on GitHub."
                )
            session.execute(delete(SetupLink))
        log.info("The App %s is registered.", app.slug)
        return self._page("registered.html", install=f"{app.html_url}/installations/new")

    def _admit(self, state: str) -> None:
        with self._database.transaction() as session:
            link = session.get(SetupLink, _digest(state))
        if not link or link.expires_at < time.time() or self._identity.load():
            raise HTTPException(
                403,
                "This link is wrong, used or too old; until set-up, a restart prints another.",
            )

    def _page(self, template: str, **values: object) -> HTMLResponse:
        policy = "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'"
        headers = {
            "Content-Security-Policy": policy,
            "Referrer-Policy": "no-referrer",
            "Cache-Control": "no-store",
        }
        return HTMLResponse(_TEMPLATES.get_template(template).render(values), headers=headers)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()
