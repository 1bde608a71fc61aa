"""The API's routes, put together."""

from fastapi import APIRouter, Depends, HTTPException, Request
from fastapi.dependencies.utils import get_flat_params
from fastapi.security import HTTPBearer

from nitless_webhook.api import auth, jobs, operations, repositories, results, tasks
from nitless_webhook.api.shapes import Problem
from nitless_webhook.site import Site

# Only for the description: the guard has checked the token before any route runs.
_BEARER = HTTPBearer(bearerFormat="JWT", auto_error=False)


def routes(site: Site) -> APIRouter:
    router = APIRouter(
        prefix="/api",
        responses={
            "4XX": {"model": Problem, "description": "The request was refused."},
            "5XX": {"model": Problem, "description": "The server could not answer."},
        },
    )
    router.include_router(auth.routes(site))
    guarded: list[APIRouter] = [
        # In the order of the description.
        jobs.routes(site),
        repositories.routes(site),
        results.routes(site),
        tasks.routes(site),
        operations.routes(site),
    ]
    for each in guarded:
        router.include_router(each, dependencies=[Depends(_BEARER), Depends(_known_query)])
    return router


async def _known_query(request: Request) -> None:
    """A misspelt filter would otherwise give everything."""
    taken = (each.alias for each in get_flat_params(request.scope["route"].dependant))
    known = sorted(set(taken) - set(request.path_params))
    if unknown := [name for name in request.query_params if name not in known]:
        choices = ", ".join(f"`{name}`" for name in known) or "none"
        raise HTTPException(422, f"There is no parameter {unknown[0][:50]!a}; it takes {choices}.")
