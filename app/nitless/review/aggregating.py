"""Merging the model's claims with the graders' findings. Neither needs the other's agreement."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from nitless.agents.memory import Claim
from nitless.agents.recall import path_of
from nitless.change.paths import plain_path
from nitless.config import Settings
from nitless.finding import MODEL, Category, Finding, Place, Reason, Severity
from nitless.graders.enabling import configured_severity, find_family, is_enabled
from nitless.outcomes.learning import Learned
from nitless.review.entry import Entry

_UNSURE_CONFIDENCE = 0.5


def aggregate(graded: Sequence[Entry], claims: Iterable[Claim], settings: Settings) -> list[Entry]:
    entries = list(graded)
    for claim in claims:
        entry = replace(_entry(claim, settings), is_claimed=True)
        twins = (n for n, other in enumerate(graded) if _is_same_fault(entry.finding, other))
        if (index := next(twins, None)) is None:
            entries.append(entry)
        elif graded[index].withheld:
            entries.append(replace(entry, withheld=graded[index].withheld))
        elif not entry.withheld:
            entries[index] = _with_models_words(entries[index], entry.finding, settings)
    return entries


def as_learned(entry: Entry, learned: Callable[[], Learned], settings: Settings) -> Entry:
    if entry.withheld or not settings.learn:
        return entry
    if learned().withholds(entry.finding, settings):
        return replace(entry, withheld=Reason.MUTED, is_learned=True)
    finding = replace(entry.finding, confidence=learned().confidence(entry.finding))
    return replace(entry, finding=finding)


def _entry(claim: Claim, settings: Settings) -> Entry:
    path = path_of(claim)
    family = find_family(f"{MODEL}/{'security' if claim.category == Category.SECURITY else 'bug'}")
    severity = configured_severity(family, path, settings) or claim.severity
    finding = Finding(
        fingerprint=claim.fingerprint,
        rule=family.seen_by[0],
        family=family.name,
        category=family.category,
        severity=severity,
        confidence=family.confidence if claim.is_sure else _UNSURE_CONFIDENCE,
        inline=not claim.quoted_deletion
        and severity.reaches(Severity(settings.min_severity_for(path))),
        path=path,
        start_line=claim.start_line,
        line=claim.line,
        message=claim.message,
        explanation=claim.explanation,
        related=tuple(Place(plain_path(quoted), line) for quoted, line in claim.related),
    )
    if not is_enabled(family, path, settings):
        return Entry(finding, Reason.MUTED)
    if not claim.is_sure:
        return Entry(finding, Reason.LOW_CONFIDENCE)
    # A nit from a model is not worth a summary on an otherwise clean pull request.
    is_nit = severity == Severity.LOW and not finding.inline
    return Entry(finding, Reason.MINOR if is_nit else None)


def _is_same_fault(claimed: Finding, entry: Entry) -> bool:
    """A withheld finding covers only a claim about the same thing, or a `noqa` could hide any."""
    known = entry.finding
    if known.category == Category.LINT or (entry.withheld and known.category != claimed.category):
        return False
    subject = entry.faults[0].subject if entry.withheld and entry.faults else ""
    if subject not in f"{claimed.message} {claimed.explanation}":
        return False
    places = {
        *known.related,
        *(Place(known.path, n) for n in range(known.start_line, known.line + 1)),
    }
    return any(
        Place(claimed.path, n) in places for n in range(claimed.start_line, claimed.line + 1)
    )


def _with_models_words(entry: Entry, claimed: Finding, settings: Settings) -> Entry:
    """The grader's words stay, so that no reply can talk a finding away."""
    known = entry.finding
    is_set = configured_severity(find_family(known.family), known.path, settings)
    keeps_severity = is_set or known.severity.reaches(claimed.severity)
    merged = replace(
        known,
        severity=known.severity if keeps_severity else claimed.severity,
        inline=known.inline or (not is_set and claimed.inline and known.path == claimed.path),
        explanation=f"{known.explanation} A model adds: {claimed.explanation}",
    )
    return replace(entry, finding=merged, is_claimed=True)
