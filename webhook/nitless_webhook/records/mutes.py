"""What a repository has learned to withhold, and the switch that overrides it."""

from fastapi import HTTPException

from nitless.change.secrets import masked
from nitless.outcomes.learning import Override
from nitless.outcomes.ledger import Ledger
from nitless.outcomes.mutes import Mute, mutes_of
from nitless.store.score_tables import ProjectKind
from nitless.store.text import storable_data
from nitless_webhook.access.caller import Caller, require_admin
from nitless_webhook.records.scope import visible
from nitless_webhook.records.views import MuteView
from nitless_webhook.site import Site


def mutes(site: Site, caller: Caller, repository_id: int) -> list[MuteView]:
    return [_view(mute) for mute in _mutes(_ledger(site, caller, repository_id))]


def switch(site: Site, caller: Caller, repository_id: int, mute_id: str, is_on: bool) -> None:
    """`is_on` keeps the muted findings on, from the next review."""
    require_admin(caller)
    ledger = _ledger(site, caller, repository_id)
    if not (mute := next((each for each in _mutes(ledger) if each.id == mute_id), None)):
        raise HTTPException(404, "The repository has no such mute; it may have ended.")
    ledger.set_override(mute.id, Override(mute.rule, mute.like, caller.name) if is_on else None)


def _ledger(site: Site, caller: Caller, repository_id: int) -> Ledger:
    with site.database.reading() as session:
        return Ledger(site.database.engine, visible(session, caller, repository_id))


def _mutes(ledger: Ledger) -> list[Mute]:
    """Nobody saw a shadow's or a replay's comments, so they teach nothing."""
    if ledger.project.kind != ProjectKind.APP:
        return []
    return list(mutes_of(ledger.lessons(), ledger.settings, ledger.overrides()))


def _view(mute: Mute) -> MuteView:
    data = {
        "id": mute.id,
        "rule": mute.rule,
        "like": mute.like and masked(mute.like),
        "headline": masked(mute.headline),
        "against": mute.record.against,
        "in_favour": mute.record.in_favour,
        "kept_by": mute.kept_by,
        "overridden_by": mute.override.by if mute.override else None,
        "evidence": [each._asdict() for each in mute.evidence],
    }
    return MuteView.model_validate(storable_data(data))
