"""Trading a password for a token, and a token for its user."""

import asyncio
import hmac
import re
import secrets
import time
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from enum import StrEnum
from ipaddress import IPv6Address, IPv6Network

import jwt
from fastapi import HTTPException, Request
from sqlalchemy import delete, select

from nitless.store.account_tables import Grant, SignIn, User
from nitless_webhook.access.caller import Caller
from nitless_webhook.access.passwords import matches
from nitless_webhook.access.throttle import Limit
from nitless_webhook.access.users import normal_name
from nitless_webhook.logs import log
from nitless_webhook.site import Site

_ALGORITHM = "HS256"
# The limit on a name alone is the highest, so that one stranger cannot lock its user out.
_BY_BOTH = Limit("failed logins", 5, 5)
_BY_ADDRESS = Limit("failed logins from one address", 30, 5)
_BY_NAME = Limit("failed logins to one account", 50, 5)
# Each costs a hash and a row. One that is refused stays counted as failed.
_ISSUED = Limit("logins", 100, 5)
# A hash takes 64 MB, and a flood of them must not take the threads that serve pages.
_HASHING = ThreadPoolExecutor(2, "login")


class Audience(StrEnum):
    API = "api"
    DASHBOARD = "dashboard"


class SignIns:
    def __init__(self, site: Site, audience: Audience) -> None:
        self._database, self._audience = site.database, audience
        self.seconds = 60 * site.settings.variables.token_minutes

    async def start(self, name: str, password: str, request: Request) -> str:
        """A token. Raises a 401 or a 429."""
        name, address = normal_name(name), request.client.host if request.client else ""
        source = _subscriber_of(address)
        limits = {_BY_BOTH: (name, source), _BY_ADDRESS: source, _BY_NAME: name}
        user = await asyncio.to_thread(self._attempt, name, limits)
        known = user.password_hash if user else None
        is_right = await asyncio.wrap_future(_HASHING.submit(matches, password, known))
        if user and is_right and (token := await asyncio.to_thread(self._issue, user, limits)):
            log.info("%s logged in from %s.", user.name, address)
            return token
        log.warning("A login from %s failed.", address)
        raise HTTPException(401, "The name or the password is wrong.")

    def caller_of(self, token: str) -> Caller | None:
        try:
            return self._verified(token)
        except jwt.InvalidTokenError:
            return None

    def end(self, caller: Caller) -> None:
        with self._database.transaction() as session:
            session.execute(delete(SignIn).filter_by(id=caller.sign_in))

    def _attempt(self, name: str, limits: Mapping[Limit, object]) -> User | None:
        """It counts as failed from the start, or many guesses could be made at once."""
        with self._database.transaction() as session:
            for limit, who in limits.items():
                limit.spend(session, who)
            return session.scalar(select(User).filter_by(name=name))

    def _issue(self, user: User, limits: Mapping[Limit, object]) -> str | None:
        """None if the password was changed, or the user removed, while it was being checked."""
        now, id_, key = int(time.time()), secrets.token_hex(16), secrets.token_hex(32)
        unchanged = select(User).filter_by(id=user.id, password_hash=user.password_hash)
        with self._database.transaction() as session:
            if not session.scalar(unchanged.with_for_update()):
                return None
            _ISSUED.spend(session, user.id)
            for limit, who in limits.items():
                limit.refund(session, who)
            session.add(SignIn(id=id_, user_id=user.id, key=key, expires_at=now + self.seconds))
        claims = {"sub": user.name, "aud": self._audience, "exp": now + self.seconds}
        return jwt.encode(claims, key, _ALGORITHM, headers={"kid": id_})

    def _verified(self, token: str) -> Caller | None:
        id_ = jwt.get_unverified_header(token).get("kid", "")
        if not re.fullmatch("[0-9a-f]{32}", id_):
            return None
        query = select(SignIn.key, User).where(SignIn.id == id_, SignIn.user_id == User.id)
        with self._database.reading() as session:
            if not (found := session.execute(query).first()):
                return None
            key, user = found
            jwt.decode(token, key, [_ALGORITHM], {"require": ["exp"]}, audience=self._audience)
            granted = frozenset(
                session.scalars(select(Grant.project_id).filter_by(user_id=user.id))
            )
        csrf = hmac.digest(key.encode(), b"csrf", "sha256").hex()
        return Caller(user.id, user.name, user.is_admin, granted, id_, csrf)


def _subscriber_of(address: str) -> str:
    """One home or machine has a whole /64 of IPv6 addresses."""
    try:
        parsed = IPv6Address(address)
    except ValueError:
        return address
    return str(parsed.ipv4_mapped or IPv6Network((int(parsed), 64), strict=False))
