"""A change that breaks Nitless's own settings would stop every review once it is merged."""

import hashlib
import re

from nitless.change.model import Change, FileChange
from nitless.config import PROJECT_FILE, SETTINGS_FILE, Settings, SettingsError
from nitless.finding import Finding, Reason, Severity
from nitless.graders.enabling import configured_severity, find_family, is_enabled
from nitless.review.grading import Entry
from nitless.review.settings import parse_settings


def broken_settings(change: Change, settings: Settings) -> list[Entry]:
    name = SETTINGS_FILE if SETTINGS_FILE in change.head_entries else PROJECT_FILE
    if not (file := change.by_path.get(name)) or not (error := _error_in(file.content, name)):
        return []
    if file.old_path == name and str(_error_in(file.old_content, name)) == str(error):
        return []
    family, line = find_family("invalid-settings"), _line_of(error, file)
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


def _error_in(content: bytes, name: str) -> SettingsError | None:
    try:
        parse_settings(content, name, name)
    except SettingsError as error:
        return error
    return None


def _line_of(error: SettingsError, file: FileChange) -> int:
    """The added line that has most of the error's words, or is nearest to the one that it names."""
    last = max(1, len(file.new.lines))
    lines = sorted(file.added_lines) or [min(last, e.added.start) for e in file.edits] or [1]
    if error.line:
        return min(lines, key=lambda line: abs(line - (error.line or 1)))
    patterns = [rf"(?<![\w-]){re.escape(word)}(?![\w-])" for word in error.words]

    def mentions(line: int) -> int:
        text = "".join(file.new.lines[line - 1 : line]).strip()
        return -1 if text.startswith("#") else sum(bool(re.search(p, text)) for p in patterns)

    return max(lines, key=mentions)
