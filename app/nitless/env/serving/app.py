"""The server: plain routes at the root, and OpenEnv's under /openenv, as their answers differ."""

import uvicorn
from fastapi import APIRouter, FastAPI
from fastapi.responses import RedirectResponse

from nitless import __version__
from nitless.env.serving import openenv, plain
from nitless.env.serving.edge import MAX_BODY, JsonBodies, refuse_in_sentences
from nitless.env.serving.sessions import Sessions
from nitless.env.serving.sockets import Sockets

# OpenEnv's validator takes this for the version of its protocol.
_PROTOCOL_VERSION = "1.0.0"
_DRAIN_SECONDS = 10


def create_server(sessions: Sessions) -> uvicorn.Server:
    config = uvicorn.Config(
        _create_app(sessions),
        log_level="warning",
        ws_max_size=MAX_BODY,
        timeout_graceful_shutdown=_DRAIN_SECONDS,
    )
    return uvicorn.Server(config)


def _create_app(sessions: Sessions) -> FastAPI:
    app = _app("Nitless environment", __version__, plain.routes(sessions))
    standard = _app("Nitless for OpenEnv", _PROTOCOL_VERSION, openenv.routes(sessions))
    sockets = Sockets(sessions)
    # Also at the root, where a client that starts the image or finds the Space looks for it.
    for each in (app, standard):
        each.add_api_websocket_route("/ws", sockets.serve)
    app.mount("/openenv", standard)
    app.add_api_route("/", lambda: RedirectResponse("docs"), include_in_schema=False)
    app.add_middleware(JsonBodies)
    return app


def _app(title: str, version: str, router: APIRouter) -> FastAPI:
    app = FastAPI(title=title, version=version, description=openenv.DESCRIPTION, redoc_url=None)
    app.include_router(router)
    refuse_in_sentences(app)
    return app
