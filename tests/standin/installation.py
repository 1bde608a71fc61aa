"""An App on one account, and its tokens. A change returns its event, for the test to send."""

from __future__ import annotations

import secrets
import time
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from .events import Event
from .payloads.apps import installation_json, repository_stub_json
from .payloads.common import user_json

if TYPE_CHECKING:
    from .app import App
    from .repository import Repository


@dataclass
class Token:
    installation: Installation = field(repr=False)
    value: str
    permissions: dict[str, str]
    # None follows the installation.
    repository_ids: frozenset[int] | None
    expires_at: int

    def covers(self, repo: Repository) -> bool:
        asked_for = self.repository_ids is None or repo.id in self.repository_ids
        return asked_for and self.installation.covers(repo)


class Installation:
    def __init__(self, app: App, account: str, repos: list[Repository] | None) -> None:
        self.app, self.site, self.account = app, app.site, account
        self.id, self.created_at = self.site.next_id(), self.site.tick()
        self.permissions = dict(app.permissions)
        self.selected = None if repos is None else self._own_ids(repos)
        self.suspended_at: int | None = None
        self.token_lifetime = 3600
        self.tokens: list[Token] = []

    @property
    def selection(self) -> str:
        return "all" if self.selected is None else "selected"

    @property
    def repositories(self) -> list[Repository]:
        return [repo for repo in list(self.site.repositories_by_id.values()) if self.covers(repo)]

    def covers(self, repo: Repository) -> bool:
        return repo.owner == self.account and (self.selected is None or repo.id in self.selected)

    def mint(
        self,
        repository_ids: Collection[int] | None = None,
        permissions: Mapping[str, str] | None = None,
    ) -> Token:
        # The long, dotted form, which breaks code that expects 40 characters.
        value = f"ghs_{self.app.id}_" + ".".join(map(secrets.token_urlsafe, (27, 150, 64)))
        token = Token(
            self,
            value,
            {"metadata": "read", **(permissions or self.permissions)},
            frozenset(repository_ids) if repository_ids else None,
            int(time.time()) + self.token_lifetime,
        )
        self.tokens.append(token)
        self.site.installation_tokens[value] = token
        return token

    def expire_tokens(self) -> None:
        """Every token so far gets a 401 from now on, whatever its holder was told."""
        with self.site.lock:
            for token in self.tokens:
                token.expires_at = 0

    def event(self, action: str = "created") -> Event:
        stubs = [repository_stub_json(repo) for repo in self.repositories]
        return Event("installation", {**self._envelope(action), "repositories": stubs})

    def add(self, *repos: Repository) -> Event:
        self.selected = self._chosen() | self._own_ids(repos)
        return self._repositories_event("added", repos)

    def remove(self, *repos: Repository) -> Event:
        self.selected = self._chosen() - {repo.id for repo in repos}
        return self._repositories_event("removed", repos)

    def suspend(self) -> Event:
        self.suspended_at = self.site.tick()
        return self.event("suspend")

    def unsuspend(self) -> Event:
        self.suspended_at = None
        return self.event("unsuspend")

    def uninstall(self) -> Event:
        with self.site.lock:
            del self.app.installations[self.id]
            self.expire_tokens()
        return self.event("deleted")

    def _chosen(self) -> set[int]:
        return {repo.id for repo in self.repositories}

    def _own_ids(self, repos: Collection[Repository]) -> set[int]:
        if any(repo.owner != self.account for repo in repos):
            raise ValueError(f"this installation takes only repositories of {self.account}")
        return {repo.id for repo in repos}

    def _repositories_event(self, action: str, repos: Collection[Repository]) -> Event:
        payload = self._envelope(action) | {
            "repository_selection": self.selection,
            "requester": None,
            "repositories_added": [],
            "repositories_removed": [],
        }
        payload[f"repositories_{action}"] = [repository_stub_json(repo) for repo in repos]
        return Event("installation_repositories", payload)

    def _envelope(self, action: str) -> dict:
        sender = user_json(self.site, "maya")
        return {"action": action, "installation": installation_json(self), "sender": sender}
