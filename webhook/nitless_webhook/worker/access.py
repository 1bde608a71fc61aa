"""Acting as the App, and as one installation in one repository."""

import threading
import time
from collections.abc import Callable
from dataclasses import replace
from datetime import datetime

from pydantic import BaseModel

from nitless.errors import NitlessError
from nitless.github.client import Client, RefusedError
from nitless.github.host import Host
from nitless.github.models import parse
from nitless_webhook.credentials import Credentials

NOT_INSTALLED = "The App is no longer installed there."
_PERMISSIONS = {"contents": "read", "pull_requests": "write", "checks": "write"}
# Longer than a job may take, as git cannot be handed another token halfway.
_LEAST_LIFE_SECONDS = 1200
_SPECIAL_SECONDS = 300


class NoAccessError(NitlessError):
    """GitHub gives no token, and trying again will not change that."""

    def __init__(self, reason: str, is_removed: bool) -> None:
        super().__init__(reason)
        self.is_removed = is_removed


class _Granted(BaseModel):
    id: int
    full_name: str


class Token(BaseModel):
    token: str
    expires_at: datetime
    repositories: list[_Granted] = []

    def name_of(self, repository: int) -> str | None:
        return next((each.full_name for each in self.repositories if each.id == repository), None)


class AppClient(Client):
    waits_for_limits = False
    token_remedy = "check NITLESS_APP_ID and the App's key"

    def __init__(self, host: Host, credentials: Credentials) -> None:
        super().__init__(replace(host, token=credentials.signed_token()))
        self._credentials = credentials

    def renewed_token(self) -> str:
        return self._credentials.signed_token()


class Tokens:
    def __init__(self, host: Host, credentials: Credentials) -> None:
        self._host, self._credentials = host, credentials
        self._live: dict[tuple[int, int], Token] = {}
        self._special: dict[tuple[int, str], tuple[str | None, float]] = {}
        self._lock = threading.Lock()

    def get(self, installation: int, repository: int, fresh: bool = False) -> Token:
        with self._lock:
            useful_at = time.time() + _LEAST_LIFE_SECONDS
            self._live = {
                k: t for k, t in self._live.items() if t.expires_at.timestamp() > useful_at
            }
            token = None if fresh else self._live.get((installation, repository))
        token = token or self._mint(installation, repository)
        with self._lock:
            self._live[installation, repository] = token
        return token

    def forget(self, installation: int, repository: int) -> None:
        with self._lock:
            self._live.pop((installation, repository), None)
            self._special = {k: v for k, v in self._special.items() if k[0] != installation}

    def special(self, installation: int, **request: object) -> str | None:
        """One for a rare task. None if the installation does not allow it, which is remembered."""
        key = installation, repr(request)
        token, until = self._special.get(key, (None, 0.0))
        if until < time.time():
            path = f"/app/installations/{installation}/access_tokens"
            try:
                with AppClient(self._host, self._credentials) as client:
                    token = parse(Token, client.write("POST", path, request)).token
            except RefusedError as error:
                if error.status != 422:
                    raise
                token = None
            with self._lock:
                self._special = {k: v for k, v in self._special.items() if v[1] > time.time()}
                self._special[key] = token, time.time() + _SPECIAL_SECONDS
        return token

    def _mint(self, installation: int, repository: int) -> Token:
        request = {"repository_ids": [repository], "permissions": _PERMISSIONS}
        path = f"/app/installations/{installation}/access_tokens"
        with AppClient(self._host, self._credentials) as client:
            try:
                return parse(Token, client.write("POST", path, request))
            except RefusedError as error:
                if error.status == 403 and "suspended" in str(error).lower():
                    raise NoAccessError("The installation is suspended.", False) from error
                if error.status in (404, 422) and "permission" not in str(error).lower():
                    # A wrong address answers 404 to this too, and must not cost any data.
                    client.get("/app")
                    raise NoAccessError(NOT_INSTALLED, True) from error
                raise


class InstallationClient(Client):
    waits_for_limits = False
    token_remedy = "check that the App is still installed"

    def __init__(
        self, host: Host, renew: Callable[[], str], hold_lease: Callable[[], None]
    ) -> None:
        super().__init__(host)
        self._renew, self._hold_lease = renew, hold_lease

    def renewed_token(self) -> str:
        return self._renew()

    def before_write(self) -> None:
        self._hold_lease()
