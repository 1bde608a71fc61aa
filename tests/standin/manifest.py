"""The browser's half of registering an App from a manifest. The person always agrees."""

import json
import re
import secrets
import time
from dataclasses import dataclass
from urllib.parse import parse_qsl, urlencode

from .app import SUBSCRIPTIONS, App
from .site import Site
from .webhooks import is_loopback
from .wire import ApiError, Request, Response, not_found

FORM_PATH = re.compile(r"(?:/organizations/([^/]+))?/settings/apps/new")

_NAME_CHARACTERS = 34
_FIELDS = {
    **dict.fromkeys(("name", "url", "description", "redirect_url", "setup_url"), str),
    **dict.fromkeys(("public", "request_oauth_on_install", "setup_on_update"), bool),
    **dict.fromkeys(("hook_attributes", "default_permissions"), dict),
    **dict.fromkeys(("callback_urls", "default_events"), list),
}


@dataclass
class Registration:
    owner: str
    manifest: dict
    expires_at: float


def serve_form(site: Site, request: Request) -> Response:
    if request.method != "POST":
        raise not_found()
    text = request.body.decode(errors="replace") if isinstance(request.body, bytes) else ""
    form = request.query | dict(parse_qsl(text))
    try:
        manifest = json.loads(form.get("manifest", ""))
    except ValueError:
        manifest = None
    if problem := _problem(manifest):
        raise ApiError(422, f"Invalid GitHub App configuration: {problem}")
    code, owner = secrets.token_hex(20), FORM_PATH.fullmatch(request.path)[1] or "maya"
    site.registrations[code] = Registration(owner, manifest, time.time() + 3600)
    query = {"code": code} | ({"state": form["state"]} if "state" in form else {})
    back = manifest["redirect_url"]
    return Response(None, 302, {"location": back + "?&"["?" in back] + urlencode(query)})


def convert(site: Site, code: str) -> App:
    registration = site.registrations.pop(code, None)
    if registration is None or registration.expires_at <= time.time():
        raise not_found()
    manifest = registration.manifest
    slug = re.sub(r"[^a-z0-9]+", "-", manifest.get("name", "app").lower()).strip("-")
    permissions = manifest.get("default_permissions", {})
    app = App(site, slug, registration.owner, permissions, manifest.get("default_events", ()))
    app.manifest = manifest
    # A public address is a valid manifest, but nothing is ever sent there.
    if is_loopback(url := manifest.get("hook_attributes", {}).get("url", "")):
        app.webhook_url = url
    site.apps.append(app)
    return app


def _problem(manifest: object) -> str | None:
    if not isinstance(manifest, dict):
        return "the manifest is not a JSON object"
    for name, value in manifest.items():
        if type(value) is not _FIELDS.get(name):
            return f"{name} is not a permitted key, or has the wrong type"
    # GitHub can do without `redirect_url`, but then nobody learns the code.
    for name in ("url", "redirect_url"):
        if not manifest.get(name):
            return f"{name} wasn't supplied"
    if len(manifest.get("name", "")) > _NAME_CHARACTERS:
        return f"name cannot be longer than {_NAME_CHARACTERS} characters"
    events = manifest.get("default_events", [])
    if events and not manifest.get("hook_attributes", {}).get("url"):
        return "hook url cannot be blank"
    permissions = {"metadata": "read", **manifest.get("default_permissions", {})}
    if any(level not in ("read", "write") for level in permissions.values()):
        return "a permission must be read or write"
    # This takes in `installation` events, which always arrive and cannot be subscribed to.
    if refused := [event for event in events if SUBSCRIPTIONS.get(str(event)) not in permissions]:
        return f"default events are not supported by permissions: {refused}"
    return None
