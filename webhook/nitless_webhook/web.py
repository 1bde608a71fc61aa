"""The web application: the receiver, the API and the dashboard."""

from fastapi import FastAPI
from fastapi.exceptions import RequestValidationError
from fastapi.staticfiles import StaticFiles
from sqlalchemy.exc import SQLAlchemyError
from starlette.exceptions import HTTPException

from nitless import __version__
from nitless_webhook.access.guard import Guard
from nitless_webhook.access.headers import SafeHeaders
from nitless_webhook.api import app as api
from nitless_webhook.credentials import Identity
from nitless_webhook.dashboard import app as dashboard
from nitless_webhook.receiver import health, webhook
from nitless_webhook.receiver.inbox import Inbox
from nitless_webhook.receiver.metrics import Metrics
from nitless_webhook.receiver.setup import Setup
from nitless_webhook.refusals import refuse
from nitless_webhook.site import Site


def create_app(site: Site, identity: Identity, setup: Setup) -> FastAPI:
    app = FastAPI(
        title="Nitless",
        version=__version__,
        # FastAPI's own pages load their scripts from another site.
        docs_url=None,
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
        # A redirect would be built from the Host header, and lose a proxy's scheme.
        redirect_slashes=False,
        # The guard bounds the whole body, and pasted code may be most of it.
        form_limits={"max_part_size": 2**21},
    )
    metrics, inbox = Metrics(site.database), Inbox(site.database, site.wake)
    app.include_router(webhook.routes(identity, inbox, metrics), include_in_schema=False)
    app.include_router(health.routes(site, identity, metrics), include_in_schema=False)
    app.include_router(setup.routes())
    app.include_router(api.routes(site))
    app.include_router(dashboard.routes(site))
    app.mount("/static", StaticFiles(packages=[("nitless_webhook.dashboard", "static")]))
    for kind in (HTTPException, RequestValidationError, SQLAlchemyError, Exception):
        app.add_exception_handler(kind, refuse)
    app.add_middleware(Guard, site, refuse)
    app.add_middleware(SafeHeaders)
    return app
