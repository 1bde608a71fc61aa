"""One REST call: who made it, what its path names, and which page it wants."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode

from .. import limits
from ..accounts import Caller
from ..app import App
from ..installation import Token
from ..pull import Pull
from ..records import Comment
from ..repository import Repository
from ..site import Site
from ..wire import ApiError, Request, Response, not_found
from .fields import Fields

API_VERSIONS = ("2022-11-28", "2026-03-10")


@dataclass(frozen=True)
class Call:
    site: Site
    request: Request
    caller: Caller | None
    arguments: dict[str, str]

    def signed_in(self) -> Caller:
        if self.caller is None:
            raise ApiError(401, "Requires authentication")
        return self.caller

    @property
    def app(self) -> App:
        return self.signed_in().app

    @property
    def installation_token(self) -> Token:
        if token := self.signed_in().token:
            return token
        raise ApiError(403, "You must authenticate via a GitHub App.")

    @property
    def login(self) -> str | None:
        return self.caller.login if self.caller else None

    @property
    def query(self) -> dict[str, str]:
        return self.request.query

    @property
    def fields(self) -> Fields:
        if isinstance(self.request.body, bytes):
            raise ApiError(400, "Problems parsing JSON")
        return Fields({} if self.request.body is None else self.request.body)

    @property
    def api_version(self) -> str:
        return self.request.headers.get("X-GitHub-Api-Version", API_VERSIONS[0])

    def accepts(self, media: str) -> bool:
        accepted = self.request.headers.get("Accept", "").replace(".v3", "")
        return f"application/vnd.github.{media}" in accepted

    @property
    def full_name(self) -> str:
        return f"{self.arguments['owner']}/{self.arguments['repo']}"

    @property
    def repo(self) -> Repository:
        if repo := self.site.find_repository(self.full_name, self.caller):
            return repo
        raise not_found()

    @property
    def pull(self) -> Pull:
        number = self.arguments.get("pull_number") or self.arguments["issue_number"]
        if pull := self.repo.pulls.get(int(number)):
            return pull
        raise not_found()

    def review_comment(self) -> tuple[Pull, Any]:
        return self._find_comment(lambda pull: pull.review_comments_for(self.login))

    def issue_comment(self) -> tuple[Pull, Any]:
        return self._find_comment(lambda pull: pull.issue_comments)

    def page(
        self,
        items: Sequence,
        render: Callable[[Any], dict],
        default_size: int = limits.DEFAULT_PAGE,
    ) -> Response:
        size = self.page_size(default_size)
        number = self._positive("page") or 1
        last = max(1, math.ceil(len(items) / size))
        neighbours = {"next": number + 1, "last": last} if number < last else {}
        if number > 1:
            neighbours |= {"prev": number - 1, "first": 1}
        url = self.site.server_url + self.request.path
        link = ", ".join(
            f'<{url}?{urlencode({**self.query, "page": page})}>; rel="{relation}"'
            for relation, page in neighbours.items()
        )
        shown = items[(number - 1) * size : number * size]
        return Response([render(item) for item in shown], headers={"link": link} if link else {})

    def page_size(self, default: int = limits.DEFAULT_PAGE) -> int:
        return min(self._positive("per_page"), limits.LARGEST_PAGE) or default

    def _positive(self, name: str) -> int:
        value = self.query.get(name, "")
        return int(value) if value.isdecimal() else 0

    def _find_comment(self, comments_of: Callable[[Pull], Sequence[Comment]]) -> tuple[Pull, Any]:
        wanted = int(self.arguments["comment_id"])
        for pull in self.repo.pulls.values():
            for comment in comments_of(pull):
                if comment.id == wanted:
                    return pull, comment
        raise not_found()


def media_response(content: bytes, media: str) -> Response:
    return Response(content, headers={"content-type": f"application/vnd.github.{media}"})
