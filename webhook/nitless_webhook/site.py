"""What the routes of the API and the dashboard work with."""

from collections.abc import Callable
from dataclasses import dataclass

from nitless_webhook.database import Database
from nitless_webhook.settings import ServerSettings


@dataclass(frozen=True)
class Site:
    database: Database
    settings: ServerSettings
    # Tells the workers how many jobs are new.
    wake: Callable[[int], None]
