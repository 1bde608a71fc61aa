"""Telling which finding of a report is one that was reported before."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

from nitless.finding import MODEL, Category, Finding, Severity, Suggestion
from nitless.review.report import Report

_NEARBY = (-1, 1, -2, 2, -3, 3)


@dataclass(frozen=True, eq=False, kw_only=True)
class Remark:
    """A finding that we have reported. `path` and `line` are at head; the line may be gone."""

    fingerprint: str
    family: str
    path: str
    line: int | None
    severity: Severity | None = None
    # The one that found it, if that is known, and whether the fault shows in other files.
    grader: str | None = None
    elsewhere: bool = False
    # Whether a collaborator dismissed it by its ID.
    is_cleared: bool = False


_Said = TypeVar("_Said", bound=Remark)


def is_models(family: str) -> bool:
    return family.startswith(f"{MODEL}-")


def _lines(finding: Finding) -> Iterator[tuple[str, int]]:
    """Where a comment on the finding may have been anchored."""
    spans: tuple[Finding | Suggestion, ...] = (finding, finding.suggestion or finding)
    for span in spans:
        yield from ((finding.path, line) for line in range(span.start_line, span.line + 1))
    yield from ((place.path, place.line) for place in finding.related)


# A remark's key, and the keys under which a finding would be the same thing.
_Likeness = tuple[Callable[[Remark], Hashable], Callable[[Finding], Iterable[Hashable]]]
_SAME_IN_FILE: _Likeness = (lambda r: (r.fingerprint, r.path), lambda f: [(f.fingerprint, f.path)])


def _likenesses(report: Report) -> list[_Likeness]:
    paths = report.change.head_entries
    return [
        (
            lambda r: (r.fingerprint, r.path, r.line),
            lambda f: ((f.fingerprint, *at) for at in _lines(f)),
        ),
        (lambda r: (r.family, r.path, r.line), lambda f: ((f.family, *at) for at in _lines(f))),
        _SAME_IN_FILE,
        # Only a file that is gone can have turned into another.
        (lambda r: None if r.path in paths else r.fingerprint, lambda f: [f.fingerprint]),
        (lambda r: (is_models(r.family), r.path, r.line), _in_other_words),
    ]


def _in_other_words(finding: Finding) -> Iterator[Hashable]:
    """A model may point at a neighbouring line next time, or a grader see what it saw."""
    if finding.category == Category.LINT:
        return
    for path, line in _lines(finding):
        yield True, path, line
        if finding.source == MODEL:
            yield from ((True, path, line + step) for step in _NEARBY)


def pair(
    report: Report, findings: Sequence[Finding], remarks: Sequence[_Said]
) -> dict[Finding, _Said]:
    """Each finding with the remark that is about the same thing, if there is one."""
    return _match(findings, remarks, _likenesses(report))


def pair_exactly(findings: Sequence[Finding], remarks: Sequence[_Said]) -> dict[Finding, _Said]:
    """Only the very same fault, in the same file."""
    return _match(findings, remarks, [_SAME_IN_FILE])


def _match(
    findings: Sequence[Finding], remarks: Sequence[_Said], likenesses: Sequence[_Likeness]
) -> dict[Finding, _Said]:
    """One to one, the surest likeness first."""
    said: dict[Finding, _Said] = {}
    for remark_key, finding_keys in likenesses:
        taken = set(said.values())
        waiting = defaultdict(list)
        for remark in reversed(remarks):
            if remark not in taken:
                waiting[remark_key(remark)].append(remark)
        for finding in findings:
            found = next(filter(None, map(waiting.get, finding_keys(finding))), None)
            if found and finding not in said:
                said[finding] = found.pop()
    return said
