"""Asking GitHub for what never arrived, as it redelivers nothing by itself."""

import time
from datetime import datetime
from itertools import islice, takewhile

from pydantic import BaseModel, Field
from sqlalchemy import exists, select

from nitless.github.client import Client, RefusedError
from nitless.github.models import parse
from nitless.store.app_tables import Delivery, MissingDelivery
from nitless.store.database import insert_new
from nitless_webhook.database import Database
from nitless_webhook.logs import about, log
from nitless_webhook.receiver.intake import HANDLED

# As long as GitHub keeps a delivery; an Enterprise Server keeps it for seven days.
_KEPT_SECONDS = 3 * 86_400
# A delivery can be listed some minutes after the time that it bears.
_OVERLAP_SECONDS = 900
_FIRST_WAIT_SECONDS = 100
_LONGEST_WAIT_SECONDS = 6 * 3600
# At one a second, they must be done before the next pass.
_MOST_IN_A_PASS = 100
_PAGE = 100


class _Listed(BaseModel):
    id: int
    guid: str = Field(max_length=100)
    delivered_at: datetime
    event: str
    action: str | None = None


def note_missing(client: Client, database: Database, since: float) -> None:
    """Status is no guide to what is missing: a time-out has none that is documented."""
    oldest = max(since - _OVERLAP_SECONDS, time.time() - _KEPT_SECONDS)
    listed = (parse(_Listed, each) for each in client.pages_by_cursor("/app/hook/deliveries"))
    recent = takewhile(lambda each: each.delivered_at.timestamp() > oldest, listed)
    wanted = (each for each in recent if (each.event, each.action) in HANDLED)
    while page := {each.guid: each for each in islice(wanted, _PAGE)}:
        with database.transaction() as session:
            stored = session.scalars(select(Delivery.guid).where(Delivery.guid.in_(page)))
            for guid in page.keys() - set(stored):
                row = {"id": page[guid].id, "sent_at": page[guid].delivered_at.timestamp()}
                insert_new(session, MissingDelivery, row | {"guid": guid})


def ask_for_missing(client: Client, database: Database) -> None:
    """Less and less often, for as long as GitHub keeps a delivery."""
    now = time.time()
    due = select(MissingDelivery).where(
        MissingDelivery.due_at <= now,
        MissingDelivery.sent_at > now - _KEPT_SECONDS,
        ~exists().where(Delivery.guid == MissingDelivery.guid),
    )
    with database.transaction() as session:
        missing = session.scalars(
            due.order_by(MissingDelivery.sent_at).limit(_MOST_IN_A_PASS)
        ).all()
    for delivery in missing:
        delivery.due_at = now + min(_FIRST_WAIT_SECONDS * 2**delivery.asks, _LONGEST_WAIT_SECONDS)
        delivery.asks += 1
        with database.transaction() as session:
            session.merge(delivery)
        with about(delivery=delivery.guid):
            try:
                client.write("POST", f"/app/hook/deliveries/{delivery.id}/attempts")
                log.info("GitHub was asked to deliver it again.")
            except RefusedError as error:
                log.warning("GitHub will not deliver it again: %s", error)
