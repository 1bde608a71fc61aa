"""Which GitHub we talk to. The token goes nowhere else."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Self
from urllib.parse import urlsplit

from nitless.errors import InputError

_PUBLIC_SERVER = "https://github.com"
_PULL_PATH = re.compile(r"/([\w-]+)/((?!\.+/)[\w.-]+)/pull/([1-9]\d{0,9})(/.*)?", re.ASCII)
_PLAIN_ADDRESS = re.compile(r"\w+://(?:\w[\w.-]*|\[[\w:.]+\])(?::\d+)?(?:/[\w./~%-]*)?", re.ASCII)
_DEFAULT_PORTS = {"https": 443, "http": 80}


@dataclass(frozen=True)
class PullRef:
    owner: str
    repo: str
    number: int

    def __str__(self) -> str:
        return f"{self.owner}/{self.repo}#{self.number}"


@dataclass(frozen=True)
class Host:
    server_url: str
    api_url: str
    graphql_url: str
    token: str | None = field(default=None, repr=False)

    @classmethod
    def from_environment(cls, environment: Mapping[str, str]) -> Self:
        """An address that is not set follows from the others, never from github.com's."""
        server, api, graphql = (
            _address(environment, f"GITHUB_{name}_URL") for name in ("SERVER", "API", "GRAPHQL")
        )
        if graphql and not (server or api):
            api = _api_of(_server_of(graphql.removesuffix("/graphql")))
        server = server or (_server_of(api) if api else _PUBLIC_SERVER)
        api = api or _api_of(server)
        token = environment.get("GITHUB_TOKEN", "").strip()
        if not re.fullmatch(r"[!-~]*", token):
            raise InputError("GITHUB_TOKEN holds characters that no token has; copy it again.")
        return cls(server, api, graphql or f"{api.removesuffix('/v3')}/graphql", token or None)

    def pull_at(self, url: str) -> PullRef:
        origin = _origin(url.strip())
        match = _PULL_PATH.fullmatch(urlsplit(url.strip()).path) if origin else None
        if not match:
            raise InputError(
                f"{url!r} is not a pull request's URL; give one like"
                f" {self.server_url}/OWNER/REPO/pull/1."
            )
        if origin != _origin(self.server_url):
            raise InputError(
                f"That pull request is not on {self.server_url}, the only host that gets the token;"
                " set GITHUB_SERVER_URL to review on another."
            )
        return PullRef(match[1], match[2], int(match[3]))

    def repository_at(self, address: str) -> str:
        """OWNER/NAME, from that or from a web or git address on this host."""
        host = re.escape(urlsplit(self.server_url).hostname or "")
        prefix = rf"(?:\w+://)?(?:[^@/]+@)?{host}(?::\d+)?[:/]"
        pattern = rf"(?:{prefix})?([\w-]+/(?!\.+\Z)[\w.-]+?)(?:\.git)?/?"
        if not (match := re.fullmatch(pattern, address.strip(), re.ASCII | re.IGNORECASE)):
            raise InputError(f"That is no repository on {self.server_url}; write OWNER/NAME.")
        return match[1]


def _address(environment: Mapping[str, str], name: str) -> str:
    url = environment.get(name, "").strip().rstrip("/")
    if url and not (_PLAIN_ADDRESS.fullmatch(url) and _origin(url)):
        raise InputError(f"{name} is not an http or https address; correct it or unset it.")
    return url


def _origin(url: str) -> tuple[str, str, int] | None:
    try:
        parts = urlsplit(url)
        if parts.scheme in _DEFAULT_PORTS and parts.hostname and "@" not in parts.netloc:
            return parts.scheme, parts.hostname, parts.port or _DEFAULT_PORTS[parts.scheme]
    except ValueError:
        pass
    return None


def _is_cloud(url: str) -> bool:
    """GitHub's own hosts keep the API on a subdomain; an Enterprise Server keeps it on a path."""
    return f".{urlsplit(url).hostname}".endswith((".github.com", ".ghe.com"))


def _server_of(api: str) -> str:
    return api.replace("://api.", "://", 1) if _is_cloud(api) else re.sub("/api(/v3)?$", "", api)


def _api_of(server: str) -> str:
    return server.replace("://", "://api.", 1) if _is_cloud(server) else f"{server}/api/v3"
