"""Logging in to the API."""

from typing import Annotated, Literal

from fastapi import APIRouter, Request
from pydantic import BaseModel, Field

from nitless_webhook.access.passwords import LONGEST
from nitless_webhook.access.sign_ins import Audience, SignIns
from nitless_webhook.api.shapes import Line, Text
from nitless_webhook.site import Site


class Login(BaseModel):
    username: Line
    password: Annotated[Text, Field(max_length=LONGEST)]


class Token(BaseModel):
    access_token: str = Field(description="Send it as `Authorization: Bearer TOKEN`.")
    token_type: Literal["bearer"] = "bearer"
    expires_in: int = Field(description="Seconds.")


def routes(site: Site) -> APIRouter:
    router, sign_ins = APIRouter(tags=["Access"]), SignIns(site, Audience.API)

    @router.post("/auth/login")
    async def log_in(login: Login, request: Request) -> Token:
        """Trade a name and a password for a token."""
        token = await sign_ins.start(login.username, login.password, request)
        return Token(access_token=token, expires_in=sign_ins.seconds)

    return router
