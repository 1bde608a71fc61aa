"""The web application."""

import hmac
from collections.abc import Callable
from typing import Annotated

from fastapi import FastAPI, Header, HTTPException, Request, Response
from fastapi.responses import JSONResponse
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from sqlalchemy import select
from sqlalchemy.exc import SQLAlchemyError

from nitless import __version__
from nitless_webhook.credentials import Identity
from nitless_webhook.database import Database
from nitless_webhook.logs import about, log
from nitless_webhook.receiver import webhook
from nitless_webhook.receiver.inbox import Inbox
from nitless_webhook.receiver.metrics import Metrics
from nitless_webhook.receiver.setup import Setup
from nitless_webhook.settings import Variables


def create_app(
    variables: Variables,
    database: Database,
    identity: Identity,
    setup: Setup,
    wake: Callable[[int], None],
) -> FastAPI:
    app = FastAPI(title="Nitless", version=__version__, openapi_url=None)
    metrics = Metrics(database)
    app.include_router(webhook.routes(identity, Inbox(database, wake), metrics))
    app.include_router(setup.routes())

    @app.get("/health")
    async def health() -> dict[str, str]:
        return {"status": "ok"}

    @app.get("/ready")
    def ready() -> dict[str, str]:
        """Whether a delivery can be stored. That takes no broker and no worker."""
        with database.transaction() as session:
            session.execute(select(1))
        return {"status": "ready", "app": "configured" if identity.load() else "not configured"}

    @app.get("/metrics")
    def prometheus(authorization: Annotated[str, Header()] = "") -> Response:
        expected = f"Bearer {variables.metrics_token}".encode()
        if variables.metrics_token and not hmac.compare_digest(authorization.encode(), expected):
            raise HTTPException(401, "Send NITLESS_METRICS_TOKEN as a bearer token.")
        return Response(generate_latest(metrics.registry), media_type=CONTENT_TYPE_LATEST)

    @app.exception_handler(SQLAlchemyError)
    def without_database(request: Request, error: Exception) -> JSONResponse:
        with about(delivery=request.headers.get("x-github-delivery", "")[:100]):
            log.error("The database failed: %s", getattr(error, "orig", error))
        return JSONResponse({"detail": "The database is not available; try again."}, 503)

    return app
