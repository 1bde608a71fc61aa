"""pylint's settings."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any

from nitless.config import PROJECT_FILE
from nitless.graders.catalog import Family
from nitless.review.linters.files import BaseFiles, Globs, Stance, listed

_MESSAGE_ID = re.compile(r"[crwef]\d{4}")


@dataclass(frozen=True)
class Messages:
    enabled: Collection[str]
    disabled: Collection[str]
    excluded: Globs
    # The longest word of each expression for files to skip. Run, one could take for ever.
    skipped_words: Collection[str]
    is_errors_only: bool

    def stance(self, family: Family, path: PurePosixPath) -> Stance:
        rules = (rule.removeprefix("pylint/") for rule in family.seen_by)
        names = {name.lower() for name in (family.name, *family.aliases, *rules)}
        groups = {name[0] for name in names if _MESSAGE_ID.fullmatch(name)}
        if self.excluded.cover(path) or any(word in str(path) for word in self.skipped_words):
            return Stance.UNSAID
        if not names.isdisjoint(self.enabled):
            return Stance.ENFORCED
        if not names.isdisjoint(self.disabled):
            return Stance.OFF_BY_NAME
        if not groups.isdisjoint(self.disabled):
            return Stance.OFF
        # `disable = all` only clears the way for a list.
        is_on = "all" not in self.disabled or not groups.isdisjoint(self.enabled)
        is_shown = "e" in groups if self.is_errors_only else bool(groups)
        return Stance.ENFORCED if is_shown and is_on else Stance.UNSAID


def read(files: BaseFiles, folder: PurePosixPath) -> Messages | None:
    found = [files.ini(folder / name) for name in ("pylintrc", ".pylintrc")]
    tomls = ("pylintrc.toml", ".pylintrc.toml", PROJECT_FILE)
    found += [_flat(files.toml(folder / name, "tool", "pylint")) for name in tomls]
    found += [files.ini(folder / name, "pylint") for name in ("setup.cfg", "tox.ini")]
    if (options := next((each for each in found if each is not None), None)) is None:
        return None
    enabled, disabled = (
        [name.lower() for name in listed(options, k)] for k in ("enable", "disable")
    )
    expressions = "|".join(listed(options, "ignore-paths", "ignore-patterns")).split("|")
    words = [max(re.findall(r"[\w#-]+", each), key=len, default="") for each in expressions if each]
    is_errors_only = str(options.get("errors-only")).lower() in ("true", "yes", "y", "1")
    excluded = Globs(listed(options, "ignore"), folder)
    return Messages(enabled, disabled, excluded, words, is_errors_only)


def _flat(table: dict[str, Any] | None) -> dict[str, Any] | None:
    """pylint takes any option in any section."""
    if table is None:
        return None
    sections = (section for section in table.values() if isinstance(section, dict))
    return table | {key: value for section in sections for key, value in section.items()}
