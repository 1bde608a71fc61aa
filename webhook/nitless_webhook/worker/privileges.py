"""The two tasks that a job's own token cannot do. Each gets a token for itself alone."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace

from nitless.github.client import Client
from nitless.github.host import Host
from nitless.github.pull_api import PullApi
from nitless.github.repo_api import RepoApi
from nitless.github.resolving import resolve_threads
from nitless_webhook.worker.access import InstallationClient, Tokens


@dataclass(frozen=True)
class Privileges:
    tokens: Tokens
    host: Host
    installation: int
    repository: int
    hold_lease: Callable[[], None]

    def read_shared_settings(self, api: RepoApi) -> bytes | None:
        token = self.tokens.special(
            self.installation, repositories=[".github"], permissions={"contents": "read"}
        )
        if not token:
            # Any token reads a public one.
            return api.shared_settings()
        with self._client(token) as client:
            return RepoApi(client, f"{api.owner}/{api.name}").shared_settings()

    def resolve_threads(self, api: PullApi, comment_ids: Collection[int]) -> None:
        permissions = {"contents": "write", "pull_requests": "write"}
        token = self.tokens.special(
            self.installation, repository_ids=[self.repository], permissions=permissions
        )
        if not token:
            # That is refused only if someone has not resolved them already.
            return resolve_threads(api, comment_ids)
        with self._client(token) as client:
            return resolve_threads(PullApi(client, api.ref), comment_ids)

    def _client(self, token: str) -> Client:
        return InstallationClient(replace(self.host, token=token), lambda: token, self.hold_lease)
