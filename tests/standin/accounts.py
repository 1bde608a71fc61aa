"""Who is calling, and what their token allows."""

from __future__ import annotations

import zlib
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .app import App
    from .installation import Token
    from .repository import Repository

# A level is the set of things a token may write, named as GitHub names its permissions.
Access = frozenset[str]
READ_ONLY: Access = frozenset()
WRITE: Access = frozenset({"pull_requests"})
CONTENTS_WRITE: Access = WRITE | {"contents"}

NOT_ACCESSIBLE = "Resource not accessible by integration"


@dataclass(frozen=True)
class Caller:
    """`token` is set for an App's installation, and `app` for an App that shows its JWT."""

    login: str
    writes: Access
    token: Token | None = None
    app: App | None = None
    # A workflow's token is for its own repository.
    only: str | None = None

    @property
    def suspended(self) -> bool:
        return bool(self.token and self.token.installation.suspended_at)

    @property
    def budget(self) -> str:
        """Whose quota is spent: each installation has its own."""
        return f"{self.login}/{self.token.installation.id}" if self.token else self.login

    def reaches(self, repo: Repository) -> bool:
        if self.app:
            return self.app.installation_for(repo) is not None
        if self.only:
            return self.only == repo.full_name
        return self.token is None or self.token.covers(repo)

    def may_read(self, repo: Repository, permission: str) -> bool:
        held = self.token is None or permission in self.token.permissions
        return not repo.private or (held and self.reaches(repo))

    def may_write(self, repo: Repository, permission: str) -> bool:
        return permission in self.writes and self.reaches(repo)


def is_bot(login: str) -> bool:
    return login.endswith("[bot]")


def account_id(login: str) -> int:
    return zlib.crc32(login.encode()) % 100_000_000


def noreply_email(login: str) -> str:
    return f"{account_id(login)}+{login}@users.noreply.github.com"
