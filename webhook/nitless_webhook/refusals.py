"""Every error as one sentence: JSON for a program, and a page for a browser."""

from collections.abc import Mapping, Sequence
from http import HTTPStatus
from typing import Any

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from sqlalchemy.exc import SQLAlchemyError
from starlette.exceptions import HTTPException

from nitless.review.wording import printable
from nitless_webhook.access.guard import is_api
from nitless_webhook.access.headers import make_safe
from nitless_webhook.dashboard.rendering import render
from nitless_webhook.logs import about, log

_LONGEST = 500
# In place of the framework's bare phrases.
_SENTENCES = {
    404: "There is nothing at this address.",
    405: "This address does not take that method; /docs lists those that it does.",
    413: "The request is larger than the server takes: 2 MiB, or less for a login.",
}


def refuse(request: Request, error: Exception) -> Response:
    refusal = _as_refusal(request, error)
    status, detail = HTTPStatus(refusal.status_code), printable(refusal.detail[:_LONGEST])
    if not detail.endswith("."):
        detail = _SENTENCES.get(status, f"{detail}.")
    if is_api(request) or "text/html" not in request.headers.get("accept", ""):
        response: Response = JSONResponse({"detail": detail}, status)
    else:
        heading = status.phrase.capitalize()
        response = render(request, "error.html", status, heading=heading, detail=detail)
    response.headers.update(refusal.headers or {})
    if status == HTTPStatus.UNAUTHORIZED and is_api(request):
        response.headers["WWW-Authenticate"] = "Bearer"
    # A crash is answered outside all middleware.
    make_safe(response.headers)
    return response


def _as_refusal(request: Request, error: Exception) -> HTTPException:
    if isinstance(error, HTTPException):
        is_misread = error.status_code == 400 and isinstance(error.__cause__, UnicodeDecodeError)
        return (
            HTTPException(400, "The body is not UTF-8; send it as that.") if is_misread else error
        )
    if isinstance(error, RequestValidationError):
        return HTTPException(422, _first_mistake(error))
    if isinstance(error, SQLAlchemyError):
        with about(delivery=request.headers.get("x-github-delivery", "")[:100]):
            log.error("The database failed: %s", getattr(error, "orig", error))
        return HTTPException(503, "The database is not available; try again.")
    return HTTPException(500, "Nitless failed; the server's log has the details.")


def _first_mistake(error: RequestValidationError) -> str:
    mistake = error.errors()[0]
    place, *path = mistake["loc"]
    if mistake["type"] == "json_invalid":
        return f"The body is not valid JSON (at character {path[0]})."
    if isinstance(error.body, bytes) and place == "body":
        return "Send the body as JSON, with `Content-Type: application/json`."
    return explained(mistake, path, place)


def explained(mistake: Mapping[str, Any], path: Sequence[object], place: str) -> str:
    """One of pydantic's errors. It never quotes the value, which may be a password."""
    reason = str(mistake["msg"]).removeprefix("Value error, ").rstrip(".")
    subject = f"`{'.'.join(map(str, path))}`" if path else f"The {place}"
    if mistake["type"] == "missing":
        return f"{subject} is missing."
    if mistake["type"] == "extra_forbidden":
        return f"{subject} is not a field; /docs lists those that there are."
    if mistake["type"] == "value_error" and not path:
        return f"{reason}."
    if mistake["type"] == "string_pattern_mismatch" and r"[^\x00" in reason:
        return f"{subject} holds a control character; remove it."
    return f"{subject} is not valid: {reason}."
