"""Comparing a report with what was already said. No I/O happens here."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from nitless.finding import Finding, Suggestion
from nitless.github.history import History, Remark, Thread
from nitless.graders.catalog import SYNTAX_ERROR
from nitless.review.report import Report
from nitless.review.selection import ranked


@dataclass(frozen=True)
class Reconciled:
    # Standing findings that we have not mentioned, most important first.
    new: list[Finding]
    # Standing findings that have a thread. It may wrongly say "fixed", after a revert.
    threads: dict[Finding, Thread]
    newly_fixed: list[Thread]
    fixed_before: list[Thread]
    # What the summary listed, and this review could neither confirm nor rule out.
    undecided: list[Remark]


def reconcile(report: Report, history: History) -> Reconciled:
    standing = ranked(report.standing)
    findings = list(dict.fromkeys([*standing, *(held.finding for held in report.withheld)]))
    open_threads = [thread for thread in history.threads if not thread.marker.fixed]
    said = _match(findings, [*open_threads, *history.listed], _LIKENESSES)
    # A thread that says "fixed" comes back only for the very same fault.
    fixed = [thread for thread in history.threads if thread.marker.fixed]
    said |= _match([f for f in standing if f not in said], fixed, [_SAME_IN_FILE])

    matched = set(said.values())
    unread = _unread_paths(report)
    failed = {failure.what for failure in report.failures}
    return Reconciled(
        new=[f for f in standing if f not in said and f.place not in history.stale],
        threads={f: thread for f in standing if isinstance(thread := said.get(f), Thread)},
        newly_fixed=[
            thread
            for thread in open_threads
            if thread not in matched
            and thread.marker.rule.partition("/")[0] not in failed
            and (thread.path not in unread or thread.family == SYNTAX_ERROR)
        ],
        fixed_before=[thread for thread in fixed if thread not in matched],
        undecided=[r for r in history.listed if r not in matched and (failed or r.path in unread)],
    )


def _unread_paths(report: Report) -> set[str]:
    """Files in which a finding may be missing only because nothing could look for it."""
    findings = (*report.findings, *(held.finding for held in report.withheld))
    broken = {finding.path for finding in findings if finding.family == SYNTAX_ERROR}
    return broken | {skipped.what for skipped in report.skipped}


def _lines(finding: Finding) -> Iterator[tuple[str, int]]:
    """Where a comment on the finding may have been anchored."""
    spans: tuple[Finding | Suggestion, ...] = (finding, finding.suggestion or finding)
    for span in spans:
        yield from ((finding.path, line) for line in range(span.start_line, span.line + 1))
    yield from ((place.path, place.line) for place in finding.related)


# A remark's key, and the keys under which a finding would be the same thing.
_Likeness = tuple[Callable[[Remark], Hashable], Callable[[Finding], Iterable[Hashable]]]
_SAME_IN_FILE: _Likeness = (lambda r: (r.fingerprint, r.path), lambda f: [(f.fingerprint, f.path)])
_LIKENESSES: list[_Likeness] = [
    (
        lambda r: (r.fingerprint, r.path, r.line),
        lambda f: ((f.fingerprint, *at) for at in _lines(f)),
    ),
    (lambda r: (r.family, r.path, r.line), lambda f: ((f.family, *at) for at in _lines(f))),
    _SAME_IN_FILE,
    (lambda r: r.fingerprint, lambda f: [f.fingerprint]),
]


def _match(
    findings: Sequence[Finding], remarks: Sequence[Remark], likenesses: Sequence[_Likeness]
) -> dict[Finding, Remark]:
    """One to one, the surest likeness first."""
    said: dict[Finding, Remark] = {}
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
