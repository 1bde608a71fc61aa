"""Planned failures: which requests they strike, and what is answered instead."""

import math
import re
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass

from .wire import Request, Response, error_response


@dataclass
class _Rule:
    method: str
    pattern: str
    times: float

    def claims(self, request: Request) -> bool:
        if self.times <= 0 or self.method.upper() != request.method:
            return False
        if not re.search(self.pattern, request.path):
            return False
        self.times -= 1
        return True


@dataclass
class Hook(_Rule):
    callback: Callable[[], object]


@dataclass
class Fault(_Rule):
    answer: Callable[[], Response | None]
    after_write: bool = False


class FaultPlan:
    """Every matching hook runs; of the matching faults, only the earliest planned strikes."""

    def __init__(self) -> None:
        self.hooks: list[Hook] = []
        self.faults: list[Fault] = []
        self._lock = threading.Lock()

    def apply(self, request: Request, serve: Callable[[Request], Response]) -> Response | None:
        with self._lock:
            hooks = [hook for hook in self.hooks if hook.claims(request)]
            fault = next((fault for fault in self.faults if fault.claims(request)), None)
        # Outside the lock, because a callback may itself call the server.
        for hook in hooks:
            hook.callback()
        if fault is None:
            return serve(request)
        if fault.after_write:
            serve(request)
        return fault.answer()


def _exhausted(seconds: float, resource: str) -> dict[str, str]:
    return {
        "x-ratelimit-remaining": "0",
        "x-ratelimit-reset": str(math.ceil(time.time() + seconds)),
        "x-ratelimit-resource": resource,
    }


def _primary(seconds: float) -> Response:
    body = error_response(403, "API rate limit exceeded for installation.").body
    return Response(body, 403, _exhausted(seconds, "core"))


def _secondary_bare(_seconds: float) -> Response:
    return error_response(
        403,
        "You have exceeded a secondary rate limit. Please wait a few minutes before you try again.",
    )


def _secondary(seconds: float) -> Response:
    return Response(_secondary_bare(seconds).body, 403, {"retry-after": str(math.ceil(seconds))})


def _too_quick(_seconds: float) -> Response:
    return Response(
        {"message": "Unprocessable Entity", "errors": ["was submitted too quickly"]}, 422
    )


def _graphql(seconds: float) -> Response:
    errors = [{"type": "RATE_LIMITED", "message": "API rate limit exceeded for installation."}]
    return Response({"errors": errors}, 200, _exhausted(seconds, "graphql"))


RATE_LIMITS: dict[str, Callable[[float], Response]] = {
    "primary": _primary,
    "secondary": _secondary,
    "secondary-bare": _secondary_bare,
    "too-quick": _too_quick,
    "graphql": _graphql,
}
