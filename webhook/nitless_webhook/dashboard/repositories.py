"""The list of repositories, and the pages of each."""

from typing import Annotated

from fastapi import APIRouter, Form, Request, Response
from fastapi.responses import RedirectResponse
from pydantic import BeforeValidator

from nitless.outcomes.score import Outcome
from nitless.store.score_tables import ProjectKind
from nitless_webhook.access.caller import Admin, SignedIn
from nitless_webhook.api.shapes import Id, Line, Window
from nitless_webhook.dashboard.charts import SERIES
from nitless_webhook.dashboard.choices import Days, Offset, OptionalId, Period, typed
from nitless_webhook.dashboard.filters import outcome_name
from nitless_webhook.dashboard.rendering import render
from nitless_webhook.records import figures, findings, mutes, pulls, repositories
from nitless_webhook.site import Site

_ROWS = 25


def routes(site: Site) -> APIRouter:
    router = APIRouter(prefix="/repositories")

    @router.get("")
    def listing(
        request: Request, caller: SignedIn, name: Line = "", offset: Offset = 0
    ) -> Response:
        page = repositories.repositories(site, caller, Window(offset=offset), name=name)
        return render(request, "repositories.html", page=page, name=name)

    @router.get("/{repository_id}")
    def summary(
        request: Request, caller: SignedIn, repository_id: Id, days: Days = None, offset: Offset = 0
    ) -> Response:
        repository = repositories.repository(site, caller, repository_id)
        period = Period(days, repository.kind)
        shadow_id = repository.twin_id if repository.kind == ProjectKind.APP else None
        return render(
            request,
            "repository.html",
            repository=repository,
            period=period,
            figures=figures.statistics(site, caller, repository_id, days=period.days),
            rules=figures.rules(site, caller, repository_id, Window(_ROWS, offset), period.days),
            mutes=mutes.mutes(site, caller, repository_id),
            shadow=shadow_id and figures.statistics(site, caller, shadow_id, days=period.days),
        )

    @router.get("/{repository_id}/findings")
    def its_findings(
        request: Request,
        caller: SignedIn,
        repository_id: Id,
        days: Days = None,
        rule: Line = "",
        outcome: Annotated[Outcome | None, BeforeValidator(typed)] = None,
        offset: Offset = 0,
    ) -> Response:
        repository = repositories.repository(site, caller, repository_id)
        period = Period(days, repository.kind)
        page = findings.findings(
            site,
            caller,
            Window(_ROWS, offset),
            repository_id,
            days=period.days,
            outcome=outcome,
            rule=rule.strip() or None,
            # What became a comment may have been withheld since.
            withheld=None if outcome else False,
        )
        named = [(each, outcome_name(each, repository.kind).capitalize()) for each in SERIES]
        asked = {"period": period, "rule": rule, "outcome": outcome}
        asked |= {"outcomes": [("", "Any"), *named]}
        return render(request, "findings.html", repository=repository, page=page, **asked)

    @router.get("/{repository_id}/pulls")
    def its_pulls(
        request: Request,
        caller: SignedIn,
        repository_id: Id,
        number: OptionalId = None,
        offset: Offset = 0,
    ) -> Response:
        repository = repositories.repository(site, caller, repository_id)
        if number:
            return RedirectResponse(f"/repositories/{repository_id}/pulls/{number}", 303)
        page = pulls.pulls(site, caller, Window(_ROWS, offset), repository_id)
        return render(request, "pulls.html", repository=repository, page=page)

    @router.post("/{repository_id}/mutes/{mute_id}")
    def override(
        caller: Admin, repository_id: Id, mute_id: Line, keep_on: Annotated[bool, Form()]
    ) -> Response:
        mutes.switch(site, caller, repository_id, mute_id, keep_on)
        return RedirectResponse(f"/repositories/{repository_id}#muted", 303)

    return router
