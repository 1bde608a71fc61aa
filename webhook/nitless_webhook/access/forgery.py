"""Refusing a form that another site made the browser send."""

import hmac

from fastapi import HTTPException, Request

from nitless_webhook.access.caller import SignedIn

_ONLY_READ = ("GET", "HEAD")


async def check_origin(request: Request) -> None:
    """This alone protects the login form, where there is no user to tie a token to."""
    if request.method in _ONLY_READ:
        return
    if site := request.headers.get("sec-fetch-site"):
        is_ours = site in ("same-origin", "none")
    else:
        # Browsers leave that header out over plain HTTP. What sends neither is no browser.
        origin = request.headers.get("origin")
        is_ours = origin is None or origin.partition("://")[2] == request.headers.get("host")
    if not is_ours:
        raise HTTPException(403, "The form came from another site; open it here and send it again.")


async def check_token(request: Request, caller: SignedIn) -> None:
    if request.method in _ONLY_READ:
        return
    sent = (await request.form()).get("csrf")
    if not (isinstance(sent, str) and sent.isascii() and hmac.compare_digest(sent, caller.csrf)):
        raise HTTPException(403, "The form is out of date; load its page again.")
