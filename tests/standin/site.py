"""What all parts of one stand-in share: addresses, tokens, repositories, ids and the clock."""

from __future__ import annotations

import itertools
import threading
import time
from pathlib import Path
from typing import TYPE_CHECKING

from .accounts import Caller
from .limits import Quota

if TYPE_CHECKING:
    from .app import App
    from .installation import Token
    from .manifest import Registration
    from .repository import Repository


class Site:
    def __init__(self, server_url: str, enterprise: bool, directory: Path) -> None:
        self.directory = directory
        self.server_url = server_url
        self.enterprise = enterprise
        self.api_prefix = "/api/v3" if enterprise else ""
        self.graphql_path = "/api/graphql" if enterprise else "/graphql"
        self.apps_path = "github-apps" if enterprise else "apps"
        self.api_url = server_url + self.api_prefix
        self.tokens: dict[str, Caller] = {}
        self.repositories: dict[str, Repository] = {}
        self.repositories_by_id: dict[int, Repository] = {}
        self.former_names: dict[str, Repository] = {}
        self.apps: list[App] = []
        self.installation_tokens: dict[str, Token] = {}
        self.registrations: dict[str, Registration] = {}
        self.quota = Quota()
        self.lock = threading.RLock()
        # Real comment ids no longer fit 32 bits.
        self._ids = itertools.count(5_000_000_001)
        self._last_tick = 0

    @property
    def environment(self) -> dict[str, str]:
        return {
            "GITHUB_SERVER_URL": self.server_url,
            "GITHUB_API_URL": self.api_url,
            "GITHUB_GRAPHQL_URL": self.server_url + self.graphql_path,
        }

    def next_id(self) -> int:
        return next(self._ids)

    def tick(self) -> int:
        """The time in epoch seconds, never the same twice, so that order by date is certain."""
        with self.lock:
            self._last_tick = max(int(time.time()), self._last_tick + 1)
            return self._last_tick

    def find_repository(self, full_name: str, caller: Caller | None) -> Repository | None:
        """A former name still finds the repository, until another one takes that name."""
        repo = self.repositories.get(full_name.lower()) or self.former_names.get(full_name.lower())
        hidden = repo and repo.private and not (caller and caller.reaches(repo))
        return None if hidden else repo
