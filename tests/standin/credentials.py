"""From a token or an App's JWT to the caller it stands for."""

from __future__ import annotations

import time
from typing import TYPE_CHECKING

import jwt

from . import limits
from .accounts import Caller
from .site import Site
from .wire import ApiError, Request

if TYPE_CHECKING:
    from .app import App

SUSPENDED = "This installation has been suspended"
UNDECODABLE = "A JSON web token could not be decoded"


def authenticate(site: Site, request: Request) -> Caller | None:
    """None for a request with no credentials. Bad ones raise."""
    if "Authorization" not in request.headers:
        return None
    scheme, _, secret = request.headers["Authorization"].partition(" ")
    if scheme.lower() == "bearer" and secret.startswith("eyJ"):
        app = _signer(site, secret)
        return Caller(app.slug, frozenset(), app=app)
    caller = token_holder(site, secret) if scheme.lower() in ("token", "bearer") else None
    if caller is None:
        raise ApiError(401, "Bad credentials")
    if caller.suspended:
        raise ApiError(403, SUSPENDED)
    return caller


def token_holder(site: Site, secret: str) -> Caller | None:
    token = site.installation_tokens.get(secret)
    if token is None:
        return site.tokens.get(secret)
    if token.expires_at <= time.time():
        return None
    writes = frozenset(name for name, level in token.permissions.items() if level == "write")
    return Caller(token.installation.app.login, writes, token=token)


def _signer(site: Site, encoded: str) -> App:
    try:
        issuer = str(jwt.decode(encoded, options={"verify_signature": False}).get("iss"))
        app = next((a for a in site.apps if issuer in (str(a.id), a.client_id)), None)
        if app is None:
            raise ApiError(401, "'Issuer' claim ('iss') must name an App")
        claims = jwt.decode(encoded, app.public_key, ["RS256"], {"require": ["exp", "iat"]})
    except jwt.ExpiredSignatureError:
        raise ApiError(401, "'Expiration time' claim ('exp') must be in the future") from None
    except jwt.ImmatureSignatureError:
        raise ApiError(401, "'Issued at' claim ('iat') must be in the past") from None
    except jwt.InvalidTokenError:
        raise ApiError(401, UNDECODABLE) from None
    if int(claims["exp"]) > time.time() + limits.JWT_SECONDS:
        raise ApiError(401, "'Expiration time' claim ('exp') is too far in the future")
    return app
