"""Requests and responses as plain values, and the shapes of GitHub's errors."""

import json
from dataclasses import dataclass, field
from email.message import Message
from typing import Any, NamedTuple
from urllib.parse import parse_qsl

DOCUMENTATION_URL = "https://docs.github.com/rest"


@dataclass
class Response:
    """`body` is sent as it is when it is bytes, and as JSON otherwise."""

    body: Any = None
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)

    def encoded(self) -> bytes:
        if isinstance(self.body, bytes):
            return self.body
        return b"" if self.body is None else json.dumps(self.body).encode()


class _Summary(NamedTuple):
    method: str
    path: str
    body: Any


class Request(_Summary):
    """Unpacks and compares as `(method, path, body)`.

    `path` is as sent, without the query. `body` is parsed JSON, None when empty, or else the raw
    bytes. `response` and `status` stay None when the connection was dropped.
    """

    headers: Message
    query_string: str
    login: str | None = None
    response: Response | None = None

    @classmethod
    def received(cls, method: str, target: str, headers: Message, content: bytes) -> "Request":
        path, _, query_string = target.partition("?")
        try:
            body = json.loads(content) if content else None
        except ValueError:
            body = content
        request = cls(method, path, body)
        request.headers = headers
        request.query_string = query_string
        return request

    @property
    def query(self) -> dict[str, str]:
        return dict(parse_qsl(self.query_string, keep_blank_values=True))

    @property
    def status(self) -> int | None:
        return self.response.status if self.response else None


def error_response(status: int, message: str, errors: list | None = None) -> Response:
    body = {"message": message, "documentation_url": DOCUMENTATION_URL, "status": str(status)}
    return Response({**body, "errors": errors} if errors else body, status)


class ApiError(Exception):
    def __init__(self, status: int, message: str, errors: list | None = None) -> None:
        super().__init__(message)
        self.response = error_response(status, message, errors)


def not_found() -> ApiError:
    return ApiError(404, "Not Found")


def unprocessable(*errors: str) -> ApiError:
    """The 422 of the review endpoints, whose errors are strings."""
    return ApiError(422, "Unprocessable Entity", list(errors))


def validation_failed(resource: str, name: str, message: str) -> ApiError:
    """The 422 of the single-comment endpoints, whose errors are objects."""
    error = {"resource": resource, "code": "custom", "field": name, "message": message}
    return ApiError(422, "Validation Failed", [error])
