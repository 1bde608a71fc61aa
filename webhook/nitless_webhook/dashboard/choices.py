"""What the pages' addresses can ask for."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from nitless.store.score_tables import ProjectKind
from nitless_webhook.access.caller import Caller
from nitless_webhook.api.shapes import Id, Window
from nitless_webhook.records import repositories
from nitless_webhook.records.views import RepositoryView
from nitless_webhook.site import Site

_MOST_IN_A_MENU = Window(limit=200)
_PERIODS = {
    "7": "Last 7 days",
    "30": "Last 30 days",
    "90": "Last 90 days",
    "365": "Last year",
    "all": "All time",
}


def typed(value: object) -> object:
    """A form sends an empty field as an empty string, and people write `#12`."""
    return (value.strip().removeprefix("#") or None) if isinstance(value, str) else value


Offset = Annotated[int, Field(ge=0, le=2**31 - 1)]
OptionalId = Annotated[Id | None, BeforeValidator(typed)]
Days = Literal["7", "30", "90", "365", "all"] | None


class Period:
    """A replay's changes may be years old, so it starts with all time."""

    options = _PERIODS.items()

    def __init__(self, asked: Days, kind: ProjectKind) -> None:
        self.value = asked or ("all" if kind == ProjectKind.REPLAY else "90")
        self.days = None if self.value == "all" else int(self.value)


def menu(
    site: Site, caller: Caller, chosen: int | None, *kinds: ProjectKind
) -> list[RepositoryView]:
    """The first of each kind by name, and the chosen one even if it is not among them."""
    pages = (repositories.repositories(site, caller, _MOST_IN_A_MENU, kind) for kind in kinds)
    listed = [each for page in pages for each in page.items]
    if chosen and all(each.id != chosen for each in listed):
        listed.append(repositories.repository(site, caller, chosen))
    return listed
