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
from nitless.graders.fault import Fault
from nitless.graders.flow.tracing import is_flow
from nitless.graders.flow.wording import sink_in
from nitless.graders.touched import Removal
from nitless.review.grouping import Group

# For a dangerous call that request data is shown to reach.
_REACHED_CONFIDENCE = 0.95
_MOST_LINES = 6
_MOST_SUBJECTS = 5
_LONGEST_QUOTE = 300
_LONGEST_NAME = 100
# For each kind of removal: what became of the name, what a file still does, and the remedy.
_REMOVALS = {
    Removal.NAME: ("was removed", "use", "Restore it, or update its users."),
    Removal.MODULE: ("was removed by this change", "import", "Restore it, or update the imports."),
    Removal.EXPORT: ("is no longer in `__all__`", "use", "List it there, or import it by name."),
}


def describe_all(
    groups: Sequence[Group], change: Change, settings: Settings
) -> dict[Group, Finding]:
    seen: Counter[tuple[str, ...]] = Counter()
    findings = {}
    for group in sorted(groups, key=lambda each: each.lead.place):
        identity = _identity(group, change)
        digest = hashlib.sha256(json.dumps([*identity, seen[identity]]).encode()).hexdigest()
        seen[identity] += 1
        findings[group] = _describe(group, digest[:16], change, settings)
    return findings


def _identity(group: Group, change: Change) -> tuple[str, ...]:
    """A finding with several places is the same one when some are mended, so it names none."""
    lead = group.lead
    if is_flow(lead):
        return *lead.kind, lead.statement.symbol, lead.statement.code
    if lead.subject and group.cause:
        symbol = change.by_path[group.cause.path].new.statement_at(group.cause.line).symbol
        # One cause can break an import here and an attribute there, so the family is left out.
        return lead.family.category, lead.subject, _file_name(group.cause.path), symbol
    if lead.subject and not group.in_diff:
        return lead.kind
    if lead.subject and lead.family.once_per_file:
        return *lead.kind, _file_name(lead.path)
    # A published hash of a line would let a short password be guessed.
    code = "" if lead.family.is_secret else lead.statement.code
    return *lead.kind, lead.statement.symbol, code


def _file_name(path: str) -> str:
    """With its own folder, as many packages have a `views.py`, but not with those above."""
    return "/".join(path.split("/")[-2:])


def _describe(group: Group, fingerprint: str, change: Change, settings: Settings) -> Finding:
    lead, family = group.lead, group.lead.family
    path, lines = _anchor(group, change)
    usual, confidence = family.severity, family.confidence
    # A family with a subject for its flows also has faults with no request data, to rank below.
    if any(flow.subject for flow in group.flows):
        usual, confidence = Severity.HIGH, _REACHED_CONFIDENCE
    if family.category == Category.SECURITY and is_test(lead.path):
        usual = Severity.LOW
    severity = configured_severity(family, path, settings) or usual
    shown = {Place(path, line) for line in lines}
    return Finding(
        fingerprint=fingerprint,
        rule=lead.alert.rule,
        family=family.name,
        category=family.category,
        severity=severity,
        confidence=confidence,
        inline=group.in_diff and severity.reaches(Severity(settings.min_severity_for(path))),
        path=path,
        start_line=lines[0],
        line=lines[-1],
        message=_message(group),
        explanation=_explanation(group),
        related=tuple(place for place in _related(group) if place not in shown),
    )


def _related(group: Group) -> list[Place]:
    """A path stays in its order, from the source to the sink."""
    others = [fault for fault in group.faults if not is_flow(fault)]
    places = {fault.place for fault in others if group.cause or fault is not group.lead}
    places.update(others[0].alert.related if others else ())
    steps = [place for flow in group.flows for place in flow.alert.related]
    return list(dict.fromkeys([*steps, *sorted(places)]))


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


def _message(group: Group) -> str:
    lead = group.lead
    if not group.removal:
        call = sink_in(lead.alert.message) if is_flow(lead) else lead.callee
        return lead.family.message_about(lead.subject, call)
    fate, verb, _ = _REMOVALS[group.removal]
    others = len({fault.path for fault in group.faults if fault.subject == lead.subject}) - 1
    users = f"`{lead.path[-_LONGEST_NAME:]}`"
    if others:
        users += f" and {others} other file{'s' if others > 1 else ''}"
    name = lead.subject[:_LONGEST_NAME]
    return f"`{name}` {fate}, but {users} still {verb}{'' if others else 's'} it."


def _why(group: Group) -> list[str]:
    lead, family = group.lead, group.lead.family
    if group.removal:
        return [f"That raises `{family.raises[0]}`.", _REMOVALS[group.removal][2]]
    if group.flows:
        return [group.flows[0].alert.message, family.why]
    if _is_caught_exception(lead):
        return ["Python deletes the name after `as` when its `except` block ends. Copy it first."]
    quote = f"{lead.alert.message[:_LONGEST_QUOTE].rstrip('.')}."
    return [quote, family.why] if family.quotes_tool else [family.why]


def _is_caught_exception(fault: Fault) -> bool:
    function = fault.statement.function
    if fault.family.name != "undefined-name" or not function:
        return False
    earlier = range(function.lines.stop, fault.lines.start)
    return fault.source.outline.is_caught_as(fault.subject, earlier)


def _explanation(group: Group) -> str:
    lead, sentences = group.lead, _why(group)
    subjects = dict.fromkeys(fault.subject for fault in group.faults if not is_flow(fault))
    others = [subject for subject in subjects if subject and subject != lead.subject]
    if others:
        listed = ", ".join(f"`{subject[:_LONGEST_NAME]}`" for subject in others[:_MOST_SUBJECTS])
        rest = len(others) - _MOST_SUBJECTS
        sentences.append(f"The same goes for {listed}{f' and {rest} more' if rest > 0 else ''}.")
    return " ".join(sentences)
