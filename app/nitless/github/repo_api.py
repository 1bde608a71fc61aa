"""What we ask GitHub about a repository as a whole."""

import base64
from collections.abc import Collection, Iterator
from datetime import datetime
from functools import cached_property
from typing import TypeVar
from urllib.parse import quote

from pydantic import BaseModel

from nitless.config import SETTINGS_FILE
from nitless.errors import InputError
from nitless.github import merged_threads, models
from nitless.github.client import Client, RefusedError
from nitless.github.host import Host

_Model = TypeVar("_Model", bound=BaseModel)


class RepoApi:
    """`other_accounts` count as ours too. They are for a person who reads what the bots wrote."""

    def __init__(
        self, client: Client, full_name: str, other_accounts: Collection[str] = ()
    ) -> None:
        self._client, self._other_accounts = client, other_accounts
        self._repo, self._subject = f"/repos/{full_name}", full_name
        self.owner, self.name = full_name.split("/")
        # Whether GitHub refused to say who is a collaborator, as it does without push access.
        self.is_standing_hidden = False

    @property
    def host(self) -> Host:
        return self._client.host

    @cached_property
    def own_logins(self) -> frozenset[str]:
        """Our account, as REST spells it."""
        login = self._client.viewer().lower()
        # GraphQL may leave out the suffix, and an installation is never a person.
        bot = f"{login.removesuffix('[bot]')}[bot]"
        own = {bot} if (self.host.token or "").startswith("ghs_") else {login, bot}
        return frozenset({*own, *self._other_accounts})

    def repo(self) -> models.Repo:
        return models.parse(models.Repo, self._get(self._repo, "metadata"))

    def shared_settings(self) -> bytes | None:
        """The file in the owner's `.github` repository, if there is one that the token can read."""
        try:
            answer = self._client.get(f"/repos/{self.owner}/.github/contents/{SETTINGS_FILE}")
        except RefusedError as error:
            if error.status not in (403, 404):
                raise
            return None
        return base64.b64decode(models.parse(models.File, answer).content)

    def latest_line_comments(self, since: datetime | None = None) -> Iterator[models.ReviewComment]:
        """Everyone's, on all pull requests, the last edited first."""
        period = {"since": f"{since:%Y-%m-%dT%H:%M:%SZ}"} if since else {}
        path = f"{self._repo}/pulls/comments"
        return self._list(models.ReviewComment, path, sort="updated", direction="desc", **period)

    def first_comments_of_merged(self) -> list[models.ReviewComment]:
        """Those that open a thread on the latest merged pull requests, whoever wrote them."""
        answer = self._client.query_once(merged_threads.QUERY, owner=self.owner, name=self.name)
        return merged_threads.first_comments(answer, f"{self.host.api_url}{self._repo}/pulls")

    def listed_collaborators(self) -> set[str]:
        """Not all: an installation is not shown those who have their access through a team."""
        try:
            users = self._list(models.User, f"{self._repo}/collaborators", permission="push")
            return {user.login.lower() for user in users}
        except RefusedError:
            return set()

    def is_collaborator(self, login: str) -> bool:
        """False if unknown. An author's association would not do: it counts mere readers."""
        if self.is_standing_hidden:
            return False
        try:
            answer = self._client.get(
                f"{self._repo}/collaborators/{quote(login, safe='')}/permission"
            )
        except RefusedError as error:
            if error.status not in (403, 404):
                raise
            self.is_standing_hidden = error.status == 403
            return False
        return models.parse(models.Permission, answer).permission in ("admin", "write")

    def _get(self, path: str, permission: str, **params: int) -> object:
        try:
            return self._client.get(path, **params)
        except RefusedError as error:
            if error.status not in (403, 404):
                raise
            raise InputError(
                f"Cannot read {self._subject} ({error.status}); check the address, and that"
                f" GITHUB_TOKEN is set and has `{permission}: read`."
            ) from error

    def _list(self, model: type[_Model], path: str, **params: str) -> Iterator[_Model]:
        return (models.parse(model, item) for item in self._client.pages(path, **params))
