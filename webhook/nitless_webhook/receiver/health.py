"""What a monitor asks."""

import hmac
from typing import Annotated

from fastapi import APIRouter, Header, HTTPException, Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from sqlalchemy import select

from nitless_webhook.credentials import Identity
from nitless_webhook.receiver.metrics import Metrics
from nitless_webhook.site import Site


def routes(site: Site, identity: Identity, metrics: Metrics) -> APIRouter:
    router, token = APIRouter(), site.settings.variables.metrics_token

    @router.get("/health")
    async def health() -> dict[str, str]:
        return {"status": "ok"}

    @router.get("/ready")
    def ready() -> dict[str, str]:
        """Whether a delivery can be stored. That takes no broker and no worker."""
        with site.database.transaction() as session:
            session.execute(select(1))
        return {"status": "ready", "app": "configured" if identity.load() else "not configured"}

    @router.get("/metrics")
    def prometheus(authorization: Annotated[str, Header()] = "") -> Response:
        if token and not hmac.compare_digest(authorization.encode(), f"Bearer {token}".encode()):
            raise HTTPException(401, "Send NITLESS_METRICS_TOKEN as a bearer token.")
        return Response(generate_latest(metrics.registry), media_type=CONTENT_TYPE_LATEST)

    return router
