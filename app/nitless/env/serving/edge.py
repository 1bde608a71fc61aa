"""Where requests come in and failures go out."""

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from nitless.env.episode import EpisodeOverError
from nitless.env.library import UnknownTaskError
from nitless.env.validation import first_problem
from nitless.errors import InputError, NitlessError

MAX_BODY = 2 * 2**20
REFUSALS = (HTTPException, RequestValidationError, NitlessError)


class JsonBodies:
    """Every body is bounded, and is JSON: `curl -d` calls it a form."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        size = 0

        async def bounded() -> Message:
            nonlocal size
            message = await receive()
            size += len(message.get("body", b""))
            if size > MAX_BODY:
                raise HTTPException(413, f"A request has at most {MAX_BODY // 2**20} MB.")
            return message

        if scope["type"] == "http":
            others = [header for header in scope["headers"] if header[0] != b"content-type"]
            scope = {**scope, "headers": [*others, (b"content-type", b"application/json")]}
        await self._app(scope, bounded, send)


def refusal(error: Exception) -> tuple[int, str]:
    """The status and the sentence for one of `REFUSALS`."""
    match error:
        case HTTPException(__cause__=RecursionError() | ValueError()):
            return 400, "The body is nested too deeply, has too long a number or is not UTF-8."
        case HTTPException():
            return error.status_code, error.detail
        case RequestValidationError() if error.errors()[0]["type"] == "json_invalid":
            return 400, f"The body is not JSON (at character {error.errors()[0]['loc'][1]})."
        case RequestValidationError():
            return 422, f"{first_problem(error.errors())}."
        case EpisodeOverError():
            return 409, str(error)
        case UnknownTaskError():
            return 404, str(error)
        case InputError():
            return 422, str(error)
    return 503, f"Nothing was graded, so the step does not count: {error}"


def refuse_in_sentences(app: FastAPI) -> None:
    """FastAPI's own answer quotes the input, and fails on NaN or a lone surrogate."""

    def refuse(_request: Request, error: Exception) -> JSONResponse:
        status, detail = refusal(error)
        return JSONResponse({"detail": detail}, status, getattr(error, "headers", None))

    for kind in REFUSALS:
        app.add_exception_handler(kind, refuse)
