"""The user behind a request, as routes receive them."""

from dataclasses import dataclass, field
from typing import Annotated

from fastapi import Depends, HTTPException, Request


@dataclass(frozen=True)
class Caller:
    id: int
    name: str
    is_admin: bool
    # Ids of projects. An administrator needs none.
    granted: frozenset[int] = frozenset()
    sign_in: str = field(default="", repr=False)
    # What a page's forms must send back.
    csrf: str = field(default="", repr=False)


def require_admin(caller: Caller) -> None:
    if not caller.is_admin:
        raise HTTPException(403, "Only an administrator may do this.")


async def _signed_in(request: Request) -> Caller:
    caller: Caller = request.state.caller
    return caller


SignedIn = Annotated[Caller, Depends(_signed_in)]


async def _admin(caller: SignedIn) -> Caller:
    require_admin(caller)
    return caller


Admin = Annotated[Caller, Depends(_admin)]
