"""Loading a repository's settings from a commit."""

import re
from dataclasses import dataclass

from nitless.change import limits
from nitless.change.git import Repository
from nitless.config import PROJECT_FILE, SETTINGS_FILE, Override, Settings, parse_toml
from nitless.errors import InputError
from nitless.graders.catalog import why_unused
from nitless.graders.enabling import find_family

# A project file that never speaks of us may be as broken as it likes.
_OUR_TABLE = re.compile(
    rb"""tool["']?\s*\.\s*["']?nitless|^[ \t"']*nitless[ \t"']*[.=]""", re.MULTILINE
)


@dataclass(frozen=True)
class LoadedSettings:
    settings: Settings
    # Such as "`.nitless.toml` on `main`"; None for the defaults.
    origin: str | None = None


def load_settings(
    repository: Repository, commit: str, ref_name: str, override: Override = lambda same: same
) -> LoadedSettings:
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
        return LoadedSettings(override(settings), f"`{name}` on `{ref_name}`")
    return LoadedSettings(override(Settings()))


def mentions_us(project_file: bytes) -> bool:
    return bool(_OUR_TABLE.search(project_file))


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
