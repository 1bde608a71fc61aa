"""The dashboard's routes, put together."""

from fastapi import APIRouter, Depends

from nitless_webhook.access.forgery import check_origin, check_token
from nitless_webhook.dashboard import (
    login,
    operations,
    overview,
    playground,
    pull,
    reference,
    repositories,
)
from nitless_webhook.site import Site


def routes(site: Site) -> APIRouter:
    router = APIRouter(include_in_schema=False, dependencies=[Depends(check_origin)])
    router.include_router(login.routes(site))
    router.include_router(reference.routes())
    guarded = [
        login.logout_route(site),
        overview.routes(site),
        repositories.routes(site),
        pull.routes(site),
        operations.routes(site),
        playground.routes(site),
    ]
    for each in guarded:
        router.include_router(each, dependencies=[Depends(check_token)])
    return router
