"""Which pull requests the settings leave out."""

import glob
import re
from collections.abc import Iterable
from fnmatch import fnmatchcase

from nitless.config import Settings
from nitless.github.models import Pull


def why_skipped(pull: Pull, settings: Settings) -> str | None:
    labels = [label.name for label in pull.labels]
    if settings.on_request:
        return "Reviews are on request here."
    if pull.draft and not settings.drafts:
        return "It is a draft, and will be reviewed when it is ready."
    if settings.base_branches and not _matching(settings.base_branches, [pull.base.ref]):
        return "Its base branch is not among `base_branches`."
    if settings.skip_bots and pull.user and pull.is_from_bot:
        return "Its author is a bot, and `skip_bots` is set."
    if pattern := _matching(settings.skip_authors, _names_of_author(pull)):
        return f"Its author matches `{pattern}` in `skip_authors`."
    if pattern := _matching(settings.skip_labels, labels):
        return f"It has the label `{pattern}`."
    if settings.require_labels and not _matching(settings.require_labels, labels):
        return "It has none of `require_labels`."
    marks = (mark for mark in settings.skip_titles if _has_mark(pull.title, mark))
    return next((f"Its title holds `{mark}`." for mark in marks), None)


def is_dependency_update(pull: Pull, settings: Settings) -> bool:
    return bool(_matching(settings.dependency_bots, _names_of_author(pull)))


def _names_of_author(pull: Pull) -> list[str]:
    return [pull.author, pull.author.removesuffix("[bot]")]


def _matching(patterns: Iterable[str], names: list[str]) -> str | None:
    """Only `*` is special, as logins and labels hold brackets."""
    for pattern in patterns:
        wanted = "*".join(map(glob.escape, pattern.strip().removeprefix("@").lower().split("*")))
        if any(fnmatchcase(name.lower(), wanted) for name in names):
            return pattern
    return None


def _has_mark(title: str, mark: str) -> bool:
    """`WIP` is not in "swipe"."""
    mark = mark.strip()
    start, end = (r"\b" if edge.isalnum() else "" for edge in (mark[:1], mark[-1:]))
    return bool(mark and re.search(f"{start}{re.escape(mark)}{end}", title, re.IGNORECASE))
