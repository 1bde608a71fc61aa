"""What a report says of findings that were reported before. No I/O happens here."""

from collections.abc import Sequence

from nitless.change.source import statement_in
from nitless.finding import MODEL, PROOFS, Finding, Reason, source_of
from nitless.graders.catalog import SYNTAX_ERROR, full_catalog, imported_tool
from nitless.graders.enabling import catalog_for
from nitless.outcomes.judging import Check, Story
from nitless.review.pairing import Remark, is_models, pair
from nitless.review.report import Report


def remark_at_head(story: Story) -> Remark:
    comment, trace = story.comment, story.trace
    return Remark(
        fingerprint=comment.fingerprint,
        family=comment.family,
        path=trace.path or comment.path,
        line=trace.now[-1] if trace.now else None,
        grader=comment.source,
        elsewhere=comment.shows_elsewhere,
    )


def recheck(report: Report, remarks: Sequence[Remark]) -> dict[Remark, Check]:
    """What the report says of each earlier finding. Only a grader's silence means anything."""
    reasons = {held.finding: held.reason for held in report.withheld}
    said = pair(report, [*report.findings, *reasons], remarks)
    # The Action and the App may both have said it.
    seen = {
        (remark.fingerprint, remark.path): reasons.get(finding) == Reason.SUPPRESSED
        for finding, remark in said.items()
    }
    # An edited fault has a new fingerprint, and a later thread may have claimed it.
    in_place = {
        (finding.family, finding.path, line): reasons.get(finding) == Reason.SUPPRESSED
        for finding in (*reasons, *report.findings)
        if not finding.related
        for line in _statement_lines(finding, report)
    }
    undecided, catalog = set(undecided_among(report, remarks)), catalog_for(report.settings)

    def check(remark: Remark) -> Check:
        nearby = in_place.get((remark.family, remark.path, remark.line or 0))
        if (is_suppressed := seen.get((remark.fingerprint, remark.path), nearby)) is not None:
            return Check.SUPPRESSED if is_suppressed else Check.FIRES
        is_sought = catalog.find(remark.family) and not is_models(remark.family)
        return Check.SILENT if is_sought and remark not in undecided else Check.UNKNOWN

    return {remark: check(remark) for remark in remarks}


def _statement_lines(finding: Finding, report: Report) -> range:
    file = report.change.by_path.get(finding.path)
    if not file or not 1 <= finding.line <= len(file.new.lines):
        return range(0)
    return statement_in(finding.path, file.new, finding.line).lines


def undecided_among(report: Report, missing: Sequence[Remark]) -> list[Remark]:
    change, broken = report.change, broken_paths(report)
    unread = broken | {each.what for each in (*change.skipped, *change.failures)}
    unread_by_model = unread | (change.by_path.keys() - report.read_by_model)
    unread |= {each.what for each in report.skipped}
    failed = {failure.what for failure in report.failures}

    def may_be_missed(remark: Remark) -> bool:
        if is_models(remark.family):
            return remark.path in unread_by_model
        if remark.path in unread and not remark.family.endswith(SYNTAX_ERROR):
            return True
        if lacks_tool_for(remark, report):
            return True
        if not remark.grader:
            return bool(failed - {MODEL, PROOFS})
        return remark.grader in failed or bool(remark.elsewhere and broken)

    return list(filter(may_be_missed, missing))


def lacks_tool_for(remark: Remark, report: Report) -> bool:
    """Whether the tool that found it is not installed now, or gave no whole SARIF file."""
    absent = {each.what for each in report.failures}
    if tool := imported_tool(remark.family):
        return tool not in report.imported or tool in absent
    family = full_catalog().find(remark.family)
    return family is not None and not report.lacking.isdisjoint(map(source_of, family.seen_by))


def broken_paths(report: Report) -> set[str]:
    """The files that do not parse."""
    parse_errors = full_catalog().parse_errors
    return {finding.path for finding in report.every_finding if finding.rule in parse_errors}
