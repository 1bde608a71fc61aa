"""Requests to GitHub: paced, patient with rate limits, and never repeating a write blindly."""

import ssl
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from functools import cache
from itertools import count
from typing import Any, NamedTuple, Self

import httpx
from githubkit import GitHub
from githubkit.exception import RequestError, RequestFailed

from nitless import __version__
from nitless.errors import InputError, ToolError
from nitless.github.host import Host
from nitless.github.models import User, parse

# The newer version drops fields, and Enterprise Servers may lack it.
_HEADERS = {"X-GitHub-Api-Version": "2022-11-28"}
_TIMEOUT_SECONDS = 30
_ATTEMPTS = 4
_SECONDS_BETWEEN_WRITES = 1
_UNSTATED_WAIT_SECONDS = 60
_MOST_WAITING_SECONDS = 300


class RefusedError(ToolError):
    """GitHub understood the request and turned it down."""

    def __init__(self, status: int, reason: str) -> None:
        super().__init__(f"GitHub answered {status}: {reason}")
        self.status = status


class ForbiddenError(ToolError):
    """The token lacks a permission that a GraphQL request needs."""


class UnconfirmedWriteError(ToolError):
    """The write may or may not be stored. Look before trying again."""


class RateLimitError(ToolError):
    def __init__(self, seconds: float) -> None:
        wait = f"{seconds:.0f} s" if seconds < 60 else f"{seconds / 60:.0f} min"
        super().__init__(f"GitHub's rate limit was reached; try again in {wait}.")
        self.seconds = seconds


class _Setback(NamedTuple):
    trouble: str
    # How long GitHub asked us to wait, if it did.
    seconds: float | None = None


class Client:
    # A caller that can come back later need not sit out a rate limit.
    waits_for_limits = True
    token_remedy = "set GITHUB_TOKEN to a valid one"

    def __init__(self, host: Host, sleep: Callable[[float], object] = time.sleep) -> None:
        self.host = host
        self._sleep = sleep
        self._waited = 0.0
        self._next_write = 0.0
        self._session = ExitStack()
        # githubkit's own retries resend a POST, and its cache makes it ignore the timeout.
        self._github: GitHub[Any] = GitHub(
            base_url=host.api_url,
            user_agent=f"nitless/{__version__}",
            timeout=_TIMEOUT_SECONDS,
            http_cache=False,
            auto_retry=False,
            ssl_verify=_trusted_certificates(),
        )

    def __enter__(self) -> Self:
        self._session.enter_context(self._github)
        return self

    def __exit__(self, *_: object) -> None:
        self._session.close()

    def get(self, path: str, **params: int | str) -> Any:
        return _json(self._send("GET", path, params=params))

    def pages(self, path: str, **params: str) -> Iterator[Any]:
        """Every item of a list. Pages are counted, so that no `Link` can lead the token away."""
        for page in count(1):
            response = self._send("GET", path, params={"per_page": 100, "page": page, **params})
            yield from _json(response)
            if "next" not in response.links:
                return

    def pages_by_cursor(self, path: str) -> Iterator[Any]:
        """The same, for a list that has no page numbers. Only the cursor is taken from `Link`."""
        params: dict[str, object] = {"per_page": 100}
        while True:
            response = self._send("GET", path, params=params)
            yield from _json(response)
            following = httpx.URL(response.links.get("next", {}).get("url", ""))
            if not (cursor := following.params.get("cursor")):
                return
            params["cursor"] = cursor

    def renewed_token(self) -> str | None:
        """One to try in place of a token that GitHub refused."""
        return None

    def before_write(self) -> None:
        """The last chance to raise, and so not to write."""

    def query(self, document: str, **variables: object) -> Any:
        request = {"query": document, "variables": variables}
        return _data(self._send("POST", self.host.graphql_url, json=request))

    def query_once(self, document: str, **variables: object) -> Any:
        """For an answer that is worth neither a second request nor a wait."""
        request = {"query": document, "variables": variables}
        result = self._try("POST", self.host.graphql_url, {"json": request})
        if isinstance(result, _Setback):
            raise ToolError(f"{result.trouble}; try again later.")
        return _data(result)

    def viewer(self) -> str:
        """The token's account. `GET /user` would refuse an installation token."""
        return parse(User, (self.query("query { viewer { login } }") or {}).get("viewer")).login

    def write(self, method: str, path: str, body: object = None) -> Any:
        self._sleep(max(0.0, self._next_write - time.monotonic()))
        self.before_write()
        try:
            response = self._send(method, path, json=body, may_repeat=method != "POST")
        finally:
            self._next_write = time.monotonic() + _SECONDS_BETWEEN_WRITES
        return _json(response) if response.content else None

    def _send(
        self, method: str, url: str, may_repeat: bool = True, **options: Any
    ) -> httpx.Response:
        attempt = 1
        while isinstance(result := self._try(method, url, options), _Setback):
            wait = result.seconds or 2.0 ** (attempt - 1)
            self._waited += wait
            is_hopeless = attempt == _ATTEMPTS or self._waited > _MOST_WAITING_SECONDS
            if result.seconds and (is_hopeless or not self.waits_for_limits):
                raise RateLimitError(result.seconds)
            if is_hopeless:
                raise ToolError(f"{result.trouble}; try again in 1 min.")
            self._sleep(wait)
            if not may_repeat:
                raise UnconfirmedWriteError(f"{result.trouble}; try again later.")
            attempt += 1
        return result

    def _try(self, method: str, url: str, options: dict[str, Any]) -> httpx.Response | _Setback:
        try:
            response = self._request(method, url, options)
            if response.status_code == 401 and (token := self.renewed_token()):
                self.host = replace(self.host, token=token)
                response = self._request(method, url, options)
        except RequestError as error:
            return _Setback(f"GitHub at {self.host.api_url} did not answer ({error.exc})")
        if seconds := _rate_limit_wait(response):
            return _Setback("GitHub's rate limit was reached", seconds)
        if response.is_server_error:
            return _Setback(f"GitHub answered {response.status_code}")
        return _accepted(response, self.token_remedy)

    def _request(self, method: str, url: str, options: dict[str, Any]) -> httpx.Response:
        login = {"Authorization": f"Bearer {self.host.token}"} if self.host.token else {}
        try:
            return self._github.request(
                method, url, headers=_HEADERS | login, **options
            ).raw_response
        except RequestFailed as error:
            return error.response.raw_response


@cache
def _trusted_certificates() -> ssl.SSLContext:
    """Loading them is slow, and the App makes a client for each job."""
    return httpx.create_ssl_context()


def _accepted(response: httpx.Response, token_remedy: str) -> httpx.Response:
    if response.status_code == 401:
        raise InputError(f"GitHub refused the token (401); {token_remedy}.")
    if not response.is_success:
        raise RefusedError(response.status_code, " ".join(response.text.split())[:300])
    return response


def _json(response: httpx.Response) -> Any:
    try:
        return response.json()
    except ValueError as error:
        raise ToolError(
            f"{response.url.host} did not answer in JSON; check GITHUB_API_URL."
        ) from error


def _data(response: httpx.Response) -> Any:
    answer = _json(response)
    if errors := answer.get("errors"):
        kind = ForbiddenError if errors[0].get("type") == "FORBIDDEN" else ToolError
        raise kind(f"GitHub's GraphQL API answered: {errors[0].get('message')}")
    return answer.get("data")


def _rate_limit_wait(response: httpx.Response) -> float | None:
    """The seconds to wait, if the answer is a rate limit. GraphQL's comes with status 200."""
    headers = response.headers
    is_spent = headers.get("x-ratelimit-remaining") == "0"
    if response.is_success:
        if not response.url.path.endswith("/graphql"):
            return None
        errors = _json(response).get("errors") or ()
        if not any(str(error.get("type")).startswith("RATE_LIMIT") for error in errors):
            return None
    elif response.status_code == 422:
        # So it limits how fast content is made.
        if "submitted too quickly" not in response.text:
            return None
    elif response.status_code != 429:
        says_so = is_spent or "retry-after" in headers or "rate limit" in response.text.lower()
        if response.status_code != 403 or not says_so:
            return None
    if (seconds := headers.get("retry-after", "")).isdecimal():
        return max(1, int(seconds))
    if is_spent and (reset := headers.get("x-ratelimit-reset", "")).isdecimal():
        return max(1, int(reset) - time.time() + 1)
    return _UNSTATED_WAIT_SECONDS
