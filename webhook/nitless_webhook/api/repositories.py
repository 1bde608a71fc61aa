"""`/api/repositories`."""

from typing import Annotated

from fastapi import APIRouter, Query

from nitless.store.score_tables import ProjectKind
from nitless_webhook.access.caller import Admin, SignedIn
from nitless_webhook.api.filters import Days
from nitless_webhook.api.shapes import Id, Line, Page, Paging
from nitless_webhook.records import figures, mutes, repositories
from nitless_webhook.records.listing import page_of_list
from nitless_webhook.records.views import MuteView, RepositoryDetail, RepositoryView, RuleView
from nitless_webhook.site import Site

_Name = Annotated[Line, Query(description="Part of the name, in any case.")]
_OVERRIDE = "/{repository_id}/mutes/{mute_id}/override"


def routes(site: Site) -> APIRouter:
    router = APIRouter(prefix="/repositories", tags=["Repositories"])

    @router.get("")
    def list_repositories(
        caller: SignedIn, window: Paging, kind: ProjectKind | None = None, name: _Name = ""
    ) -> Page[RepositoryView]:
        """Those that you may see: the App's, their shadow-mode twins, and replays."""
        return repositories.repositories(site, caller, window, kind, name)

    @router.get("/{repository_id}")
    def get_repository(caller: SignedIn, repository_id: Id) -> RepositoryDetail:
        """One repository, with the settings in force."""
        return repositories.repository(site, caller, repository_id)

    @router.get("/{repository_id}/rules")
    def list_rules(
        caller: SignedIn, repository_id: Id, window: Paging, days: Days = None
    ) -> Page[RuleView]:
        """Its rules, ranked by the low end of the addressed rate's interval."""
        return figures.rules(site, caller, repository_id, window, days)

    @router.get("/{repository_id}/mutes")
    def list_mutes(caller: SignedIn, repository_id: Id, window: Paging) -> Page[MuteView]:
        """What it has learned to withhold, and the evidence."""
        return page_of_list(mutes.mutes(site, caller, repository_id), window)

    @router.put(_OVERRIDE, status_code=204)
    def override_mute(caller: Admin, repository_id: Id, mute_id: Line) -> None:
        """Keep a muted rule on, from the next review. For administrators."""
        mutes.switch(site, caller, repository_id, mute_id, is_on=True)

    @router.delete(_OVERRIDE, status_code=204)
    def restore_mute(caller: Admin, repository_id: Id, mute_id: Line) -> None:
        """Let what was learned apply again. For administrators."""
        mutes.switch(site, caller, repository_id, mute_id, is_on=False)

    return router
