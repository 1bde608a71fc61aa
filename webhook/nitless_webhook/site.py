"""What the routes of the API and the dashboard work with."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from nitless_webhook.database import Database
from nitless_webhook.logs import log
from nitless_webhook.settings import ServerSettings


@dataclass(frozen=True)
class Site:
    database: Database
    settings: ServerSettings
    waker: Callable[[int], None]

    def wake(self, jobs: int) -> None:
        """Tell the workers how many jobs are new."""
        try:
            self.waker(jobs)
        # The jobs are stored, whatever is wrong with the broker.
        except Exception as error:
            log.warning("No worker could be woken, so the sweep will find the job: %s", error)


def private_files(settings: ServerSettings, database: Database) -> tuple[Path, ...]:
    """What the sandbox must hide, besides the home folders."""
    key_file = settings.variables.private_key_file
    return *database.files, *([key_file] if key_file else [])
