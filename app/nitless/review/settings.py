"""Loading a repository's settings from a commit, and what they mean for each kind of fault."""

import re
from dataclasses import dataclass
from difflib import get_close_matches

from nitless.change import limits
from nitless.change.git import Repository
from nitless.config import PROJECT_FILE, SETTINGS_FILE, Settings, parse_toml
from nitless.errors import InputError
from nitless.finding import Severity
from nitless.graders.catalog import Catalog, Family, full_catalog, why_unused

# A project file that never speaks of us may be as broken as it likes.
_OUR_TABLE = re.compile(
    rb"""tool["']?\s*\.\s*["']?nitless|^[ \t"']*nitless[ \t"']*[.=]""", re.MULTILINE
)


@dataclass(frozen=True)
class LoadedSettings:
    settings: Settings
    # Such as "`.nitless.toml` on `main`"; None for the defaults.
    origin: str | None = None


def load_settings(repository: Repository, commit: str, ref_name: str) -> LoadedSettings:
    entries = repository.entries(commit, SETTINGS_FILE, PROJECT_FILE)
    for name in (SETTINGS_FILE, PROJECT_FILE):
        if not (entry := entries.get(name)):
            continue
        where = f"{name} on {ref_name}"
        if not entry.is_file or entry.size > limits.FILE_BYTES:
            if name == PROJECT_FILE:
                break
            raise InputError(f"{where} is a link or is too large; make it a small, plain file.")
        (content,) = repository.blobs([entry])
        if name == PROJECT_FILE and not mentions_us(content):
            break
        data = parse_toml(content, where)
        tools = data.get("tool")
        if (
            isinstance(tools, dict)
            and "nitless" in tools
            and (name == PROJECT_FILE or len(data) == 1)
        ):
            data = tools["nitless"]
        elif name == PROJECT_FILE:
            break
        settings = Settings.validated(data, where)
        _check_rule_names(settings, where)
        return LoadedSettings(settings, f"`{name}` on `{ref_name}`")
    return LoadedSettings(Settings())


def mentions_us(project_file: bytes) -> bool:
    return bool(_OUR_TABLE.search(project_file))


def find_family(name: str) -> Family:
    catalog = full_catalog()
    if family := catalog.find(name):
        return family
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


def _check_rule_names(settings: Settings, where: str) -> None:
    try:
        for policy in (settings, *settings.paths):
            for name in (*policy.enable, *policy.severity):
                find_family(name)
            # Switching off what is never on does no harm.
            for name in policy.disable:
                if not why_unused(name):
                    find_family(name)
    except InputError as error:
        raise InputError(f"{where}: {error}") from error
