"""What the settings mean for each kind of fault."""

from difflib import get_close_matches

from nitless.config import Settings
from nitless.errors import InputError
from nitless.finding import Severity
from nitless.graders.catalog import Catalog, Family, full_catalog, why_unused


def find_family(name: str) -> Family:
    catalog = full_catalog()
    if family := catalog.find(name):
        return family
    name = name[:100]
    if why := why_unused(name):
        raise InputError(f"Nitless does not use the rule {name!r}. {why} See `nitless rules`.")
    known = [each for family in catalog.families for each in (family.name, *family.seen_by)]
    guesses = [each for each in known if each.lower().endswith(f"/{name.lower()}")]
    guesses += get_close_matches(name, known, n=1)
    remedy = f"did you mean {guesses[0]!r}?" if guesses else "`nitless rules` lists them."
    raise InputError(f"There is no rule {name!r}; {remedy}")


def catalog_for(settings: Settings) -> Catalog:
    """The families to look for. Disabled ones are among them, so that a report can list them."""
    enabled = [name for policy in (settings, *settings.paths) for name in policy.enable]
    return Catalog(
        family
        for family in full_catalog().families
        if not family.off_because or any(map(family.is_called, enabled))
    )


def is_enabled(family: Family, path: str, settings: Settings) -> bool:
    for policy in reversed(settings.policies_for(path)):
        if any(map(family.is_called, policy.disable)):
            return False
        if any(map(family.is_called, policy.enable)):
            return True
    return not family.off_because


def configured_severity(family: Family, path: str, settings: Settings) -> Severity | None:
    for policy in reversed(settings.policies_for(path)):
        for name, level in policy.severity.items():
            if family.is_called(name):
                return Severity(level)
    return None
