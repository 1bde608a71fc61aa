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
    writes: str | None

    def match(self, path: str) -> dict[str, str] | None:
        found = template_pattern(self.template).fullmatch(path)
        return found and {name: unquote(value) for name, value in found.groupdict().items()}


class Routes(list[Route]):
    def on(self, method: str, template: str, writes: str | None = "pull_requests") -> Callable:
        """Register a handler. Any method but GET needs write access to `writes`."""

        def register(handler: Callable) -> Callable:
            self.append(Route(method, template, handler, None if method == "GET" else writes))
            return handler

        return register
