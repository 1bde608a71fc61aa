"""Route tables, written with the path templates of GitHub's OpenAPI description."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from urllib.parse import unquote

REPO = "/repos/{owner}/{repo}"
PULL = REPO + "/pulls/{pull_number}"


@cache
def template_pattern(template: str) -> re.Pattern[str]:
    def group(placeholder: re.Match[str]) -> str:
        name = placeholder[1]
        if name.endswith(("_id", "_number")):
            return rf"(?P<{name}>\d+)"
        if name == "path":
            return "(?P<path>.*)"
        may_hold_slashes = name in ("ref", "basehead")
        return f"(?P<{name}>{'.' if may_hold_slashes else '[^/]'}+)"

    return re.compile(re.sub(r"\{(\w+)\}", group, template))


@dataclass(frozen=True)
class Route:
    method: str
    template: str
    handler: Callable
    permission: str | None
    jwt: bool

    def match(self, path: str) -> dict[str, str] | None:
        found = template_pattern(self.template).fullmatch(path)
        return found and {name: unquote(value) for name, value in found.groupdict().items()}


class Routes(list[Route]):
    """A GET needs read access to the table's permission, and any other method write access."""

    def __init__(self, permission: str | None = "pull_requests") -> None:
        self._permission = permission

    def on(
        self, method: str, template: str, permission: str | None = None, jwt: bool = False
    ) -> Callable:
        """Register a handler. With `jwt` it is for an App itself, and takes no token."""

        def register(handler: Callable) -> Callable:
            self.append(Route(method, template, handler, permission or self._permission, jwt))
            return handler

        return register
