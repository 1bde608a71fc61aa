"""A change that breaks Nitless's own settings would stop every review once it is merged."""

import hashlib
import re
from collections.abc import Mapping
from itertools import pairwise

from nitless.change import git
from nitless.change.model import Change, FileChange
from nitless.config import Settings, SettingsError
from nitless.finding import Finding, Reason, Severity
from nitless.graders.enabling import configured_severity, find_family, is_enabled
from nitless.review.entry import Entry
from nitless.review.settings import file_in_force, read_settings

_TABLE = re.compile(r"\s*\[\[\s*(tool\.nitless\.)?paths\s*\]\]")


def broken_settings(change: Change, settings: Settings) -> list[Entry]:
    # By git's entries, as a link or a UTF-16 file is not among the change's files.
    name, only = file_in_force(change.head_entries), change.revisions.only
    is_same = change.head_entries.get(name) == change.base_entries.get(name)
    if (is_same and name == file_in_force(change.base_entries)) or (only and name not in only):
        return []
    error = _error_in(change, change.head_entries)
    if not error or str(_error_in(change, change.base_entries)) == str(error):
        return []
    file = change.by_path.get(name)
    family, line = find_family("invalid-settings"), _line_of(error, file) if file else 1
    severity = configured_severity(family, name, settings) or family.severity
    finding = Finding(
        fingerprint=hashlib.sha256(ascii((family.name, error.words)).encode()).hexdigest()[:16],
        rule=family.seen_by[0],
        family=family.name,
        category=family.category,
        severity=severity,
        confidence=family.confidence,
        inline=severity.reaches(Severity(settings.min_severity_for(name))),
        path=name,
        start_line=line,
        line=line,
        message=family.message,
        explanation=str(error),
    )
    return [Entry(finding, None if is_enabled(family, name, settings) else Reason.MUTED)]


def _error_in(change: Change, entries: Mapping[str, git.Entry]) -> SettingsError | None:
    try:
        read_settings(change.revisions.repository, entries, file_in_force(entries))
    except SettingsError as error:
        return error
    return None


def _line_of(error: SettingsError, file: FileChange) -> int:
    """The added line that has most of the error's words, or is nearest to the one that it names."""
    last = max(1, len(file.new.lines))
    lines = sorted(file.added_lines) or [min(last, e.added.start) for e in file.edits] or [1]
    if error.line:
        return min(lines, key=lambda line: abs(line - (error.line or 1)))
    table = _table_at_fault(error, file)
    lines = [line for line in lines if line in table] or lines
    patterns = [rf"(?i)(?<![\w-]){re.escape(word)}(?![\w-])" for word in error.words]

    def mentions(line: int) -> int:
        text = "".join(file.new.lines[line - 1 : line]).strip()
        return -1 if text.startswith("#") else sum(bool(re.search(p, text)) for p in patterns)

    return max(lines, key=mentions)


def _table_at_fault(error: SettingsError, file: FileChange) -> range:
    """The lines of the `[[paths]]` table that the error names, if it names one."""
    starts = [n for n, text in enumerate(file.new.lines, 1) if _TABLE.match(text)]
    for index, (start, stop) in enumerate(pairwise([*starts, len(file.new.lines) + 1])):
        if list(error.words[:2]) == ["paths", str(index)]:
            return range(start, stop)
    return range(0)
