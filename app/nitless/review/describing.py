"""From a group of faults to the finding that a person reads."""

import hashlib
import json
from collections import Counter
from collections.abc import Sequence

from nitless.change.model import Change
from nitless.change.source import is_test
from nitless.config import Settings
from nitless.finding import Category, Finding, Place, Severity
from nitless.graders.enabling import configured_severity
from nitless.review.grouping import Group

_MOST_LINES = 6
_MOST_SUBJECTS = 5
_LONGEST_QUOTE = 300


def describe_all(
    groups: Sequence[Group], change: Change, settings: Settings
) -> dict[Group, Finding]:
    seen: Counter[tuple[str, ...]] = Counter()
    findings = {}
    for group in sorted(groups, key=lambda each: each.lead.place):
        identity = _identity(group)
        digest = hashlib.sha256(json.dumps([*identity, seen[identity]]).encode()).hexdigest()
        seen[identity] += 1
        findings[group] = _describe(group, digest[:16], change, settings)
    return findings


def _identity(group: Group) -> tuple[str, ...]:
    lead = group.lead
    # Such a finding is still the same one when only its first place has been mended.
    if lead.subject and (group.cause or lead.family.once_per_file):
        return lead.kind
    # A published hash of a line would let a short password be guessed.
    code = "" if lead.family.is_secret else lead.statement.code
    return *lead.kind, lead.statement.symbol, code


def _describe(group: Group, fingerprint: str, change: Change, settings: Settings) -> Finding:
    lead, family = group.lead, group.lead.family
    path, lines = _anchor(group, change)
    usual = (
        Severity.LOW
        if family.category == Category.SECURITY and is_test(lead.path)
        else family.severity
    )
    severity = configured_severity(family, path, settings) or usual
    places = {fault.place for fault in group.faults if group.cause or fault is not lead}
    return Finding(
        fingerprint=fingerprint,
        rule=lead.alert.rule,
        family=family.name,
        category=family.category,
        severity=severity,
        confidence=family.confidence,
        inline=group.in_diff and severity.reaches(Severity(settings.min_severity_for(path))),
        path=path,
        start_line=lines[0],
        line=lines[-1],
        message=family.message_about(lead.subject),
        explanation=_explanation(group),
        related=tuple(sorted(places - {Place(path, line) for line in lines})),
    )


def _anchor(group: Group, change: Change) -> tuple[str, range]:
    """The cause, or else the first run of the fault's own lines that the change added."""
    lead = group.lead
    if group.cause:
        return group.cause.path, range(group.cause.line, group.cause.line + 1)
    file = change.by_path.get(lead.path)
    for line in lead.lines:
        if file and (edit := file.edit_adding(line)):
            return lead.path, range(line, min(edit.added.stop, lead.lines.stop))[:_MOST_LINES]
    return lead.path, lead.lines[:_MOST_LINES]


def _explanation(group: Group) -> str:
    lead = group.lead
    sentences = []
    if lead.family.quotes_tool:
        sentences.append(f"{lead.alert.message[:_LONGEST_QUOTE].rstrip('.')}.")
    sentences.append(lead.family.why)
    others = [s for s in dict.fromkeys(f.subject for f in group.faults) if s and s != lead.subject]
    if others:
        listed = ", ".join(f"`{subject[:100]}`" for subject in others[:_MOST_SUBJECTS])
        rest = len(others) - _MOST_SUBJECTS
        sentences.append(f"The same goes for {listed}{f' and {rest} more' if rest > 0 else ''}.")
    return " ".join(sentences)
