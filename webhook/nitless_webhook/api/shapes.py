"""What the API's routes have in common: ids, text, pages and errors."""

from dataclasses import dataclass
from typing import Annotated, Generic, TypeVar

from fastapi import Depends, Query
from pydantic import BaseModel, Field

_Item = TypeVar("_Item")

# The most that PostgreSQL's smaller integers hold.
Id = Annotated[int, Field(ge=1, le=2**31 - 1)]
# PostgreSQL holds no NUL. Matching a pattern also refuses a lone surrogate.
Text = Annotated[str, Field(pattern=r"^[^\x00]*$")]
Line = Annotated[str, Field(pattern=r"^[^\x00-\x1f]*$", max_length=300)]


class Problem(BaseModel):
    """Every error."""

    detail: str = Field(description="What went wrong, and what to do about it.")


class Page(BaseModel, Generic[_Item]):
    items: list[_Item]
    total: int = Field(description="How many there are on all pages.")
    limit: int
    offset: int


@dataclass(frozen=True)
class Window:
    limit: Annotated[int, Query(ge=1, le=200, description="The most items to give.")] = 50
    offset: Annotated[int, Query(ge=0, le=2**31 - 1, description="How many to pass over.")] = 0


Paging = Annotated[Window, Depends()]
