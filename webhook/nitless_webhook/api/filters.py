"""The query parameters that several routes share."""

from typing import Annotated

from fastapi import Query

from nitless.store.score_tables import ProjectKind
from nitless_webhook.api.shapes import Id, Line

RepositoryId = Annotated[Id | None, Query(description="An `id` from /api/repositories.")]
Kind = Annotated[ProjectKind | None, Query(description="Unless a repository is named.")]
Days = Annotated[int | None, Query(ge=1, le=36_500, description="Only the latest so many days.")]
Pull = Annotated[Line | None, Query(description="A pull request's number, or a replayed commit.")]
Rule = Annotated[Line | None, Query(description="As `family`, or `rule` in a repository's rules.")]
