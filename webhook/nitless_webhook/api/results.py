"""Reviews, findings, outcomes, statistics and exports."""

from typing import Annotated, Literal

from fastapi import APIRouter, Query
from fastapi.responses import StreamingResponse

from nitless.finding import Severity
from nitless.outcomes.score import Outcome
from nitless_webhook.access.caller import SignedIn
from nitless_webhook.api.filters import Days, Kind, Pull, RepositoryId, Rule
from nitless_webhook.api.shapes import Id, Page, Paging
from nitless_webhook.records import figures, findings, outcomes, reviews
from nitless_webhook.records.views import (
    FindingView,
    OutcomeView,
    ReviewDetail,
    ReviewView,
    Statistics,
)
from nitless_webhook.site import Site

_MEDIA_TYPES = {"jsonl": "application/x-ndjson", "csv": "text/csv"}
_EXPORT: dict[str, object] = {"content": {name: {} for name in _MEDIA_TYPES.values()}}


def routes(site: Site) -> APIRouter:
    router = APIRouter(tags=["Results"])

    @router.get("/reviews")
    def list_reviews(
        caller: SignedIn,
        window: Paging,
        repository_id: RepositoryId = None,
        kind: Kind = None,
        pull: Pull = None,
        days: Days = None,
    ) -> Page[ReviewView]:
        """Reviews, the newest first."""
        return reviews.reviews(site, caller, window, repository_id, pull, days, kind)

    @router.get("/reviews/{review_id}")
    def get_review(caller: SignedIn, review_id: Id) -> ReviewDetail:
        """One review, with its findings, shown and withheld."""
        return reviews.review(site, caller, review_id)

    @router.get("/findings")
    def list_findings(
        caller: SignedIn,
        window: Paging,
        repository_id: RepositoryId = None,
        kind: Kind = None,
        pull: Pull = None,
        review_id: Id | None = None,
        days: Days = None,
        severity: Severity | None = None,
        outcome: Outcome | None = None,
        rule: Rule = None,
        withheld: bool | None = None,
    ) -> Page[FindingView]:
        """Findings with their code, each once, as last seen; or those of one review."""
        place = repository_id, kind, pull, review_id, days
        return findings.findings(site, caller, window, *place, severity, outcome, rule, withheld)

    @router.get("/outcomes")
    def list_outcomes(
        caller: SignedIn,
        window: Paging,
        repository_id: RepositoryId = None,
        kind: Kind = None,
        pull: Pull = None,
        days: Days = None,
        severity: Severity | None = None,
        outcome: Outcome | None = None,
        rule: Rule = None,
    ) -> Page[OutcomeView]:
        """Comments, the newest first, each with what became of it and the evidence."""
        place = repository_id, kind, pull, days
        return outcomes.outcomes(site, caller, window, *place, severity, outcome, rule)

    @router.get("/statistics")
    def get_statistics(
        caller: SignedIn, repository_id: RepositoryId = None, kind: Kind = None, days: Days = None
    ) -> Statistics:
        """Rates and costs. By default, of the first of app, shadow and replay that has any."""
        return figures.statistics(site, caller, repository_id, kind, days)

    @router.get("/exports", response_class=StreamingResponse, responses={200: _EXPORT})
    def export(
        caller: SignedIn,
        repository_id: RepositoryId = None,
        kind: Kind = None,
        days: Days = None,
        form: Annotated[Literal["jsonl", "csv"], Query(alias="format")] = "jsonl",
    ) -> StreamingResponse:
        """The comments that /api/statistics counts, as `nitless export` prints them."""
        return StreamingResponse(
            outcomes.export(site, caller, form, repository_id, kind, days),
            media_type=_MEDIA_TYPES[form],
            headers={"Content-Disposition": f'attachment; filename="nitless.{form}"'},
        )

    return router
