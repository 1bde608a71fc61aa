"""Asking GitHub for what never arrived, as it redelivers nothing by itself."""

import time
from collections.abc import Iterator
from datetime import datetime
from itertools import islice, takewhile

from pydantic import BaseModel, Field
from sqlalchemy import select

from nitless.github.client import Client, RefusedError
from nitless.github.models import parse
from nitless.store.app_tables import Delivery, MissingDelivery
from nitless_webhook.database import Database
from nitless_webhook.logs import about, log

# As long as GitHub keeps a delivery; an Enterprise Server keeps it for seven days.
_KEPT_SECONDS = 3 * 86_400
# A delivery can be listed some minutes after the time that it bears.
_OVERLAP_SECONDS = 900
_MOST_ASKS = 3
_MOST_IN_A_PASS = 200
_PAGE = 100


class _Listed(BaseModel):
    id: int
    guid: str = Field(max_length=100)
    delivered_at: datetime


def ask_for_missing(client: Client, database: Database, since: float) -> bool:
    """Whether that was all of them. Status is no guide: a time-out has none that is documented."""
    oldest = max(since - _OVERLAP_SECONDS, time.time() - _KEPT_SECONDS)
    listed = (parse(_Listed, each) for each in client.pages_by_cursor("/app/hook/deliveries"))
    recent = takewhile(lambda each: each.delivered_at.timestamp() > oldest, listed)
    missing = list({each.guid: each for each in _not_stored(recent, database)}.values())
    for delivery in reversed(missing[-_MOST_IN_A_PASS:]):
        with database.transaction() as session:
            asked = session.get(MissingDelivery, delivery.guid)
            asks = asked.asks + 1 if asked else 1
            session.merge(MissingDelivery(guid=delivery.guid, asks=asks, asked_at=time.time()))
        with about(delivery=delivery.guid):
            try:
                client.write("POST", f"/app/hook/deliveries/{delivery.id}/attempts")
                log.info("GitHub was asked to deliver it again.")
            except RefusedError as error:
                log.warning("GitHub will not deliver it again: %s", error)
    return len(missing) <= _MOST_IN_A_PASS


def _not_stored(listed: Iterator[_Listed], database: Database) -> Iterator[_Listed]:
    while page := list(islice(listed, _PAGE)):
        guids = [each.guid for each in page]
        stored = select(Delivery.guid).where(Delivery.guid.in_(guids))
        hopeless = select(MissingDelivery.guid).where(
            MissingDelivery.guid.in_(guids), MissingDelivery.asks >= _MOST_ASKS
        )
        with database.transaction() as session:
            settled = set(session.scalars(stored.union(hopeless)))
        yield from (each for each in page if each.guid not in settled)
