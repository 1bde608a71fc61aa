"""A review, from two revisions to a report."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from nitless.change.model import Change, Revisions
from nitless.change.reading import read_change
from nitless.config import Settings
from nitless.finding import Finding, Reason, Skipped, Withheld
from nitless.fixes.checking import Candidate, FixChecker
from nitless.graders.catalog import SYNTAX_ERROR
from nitless.graders.enabling import catalog_for, is_enabled
from nitless.graders.examiner import Examination, Examiner, Progress
from nitless.graders.false_alarms import FalseAlarms
from nitless.graders.fault import Fault
from nitless.graders.grader import Grader
from nitless.graders.introduced import compare_sides, plan_for
from nitless.graders.registry import GRADERS
from nitless.graders.suppression import Suppressions
from nitless.graders.touched import Touched
from nitless.review.describing import describe_all
from nitless.review.grouping import Group, group_faults
from nitless.review.report import Report
from nitless.review.selection import ranked, within_cap
from nitless.review.settings import LoadedSettings
from nitless.sandbox.workspace import open_workspace


def review(
    revisions: Revisions,
    loaded: LoadedSettings,
    progress: Progress = lambda _: None,
    graders: Sequence[Grader] = GRADERS,
) -> Report:
    settings = loaded.settings
    progress("Reading the change")
    change = read_change(revisions, settings)
    report = Report(
        change=change, settings=settings, settings_origin=loaded.origin, skipped=change.skipped
    )
    if not any(file.is_python or file.was_python for file in change.files):
        return report

    touched = Touched(change)
    with open_workspace(change) as workspace:
        plan = plan_for(change, workspace, touched, graders, settings)
        sieve = FalseAlarms(workspace, touched).remove
        examiner = Examiner(workspace, catalog_for(settings), graders, sieve, progress)
        sides = compare_sides(change, examiner, plan)
        groups = group_faults(_with_reasons(sides.introduced, change, settings), change, touched)
        findings = describe_all(groups, change, settings)
        findings = _with_fixes(findings, FixChecker(examiner, plan, sides.head))

    shown, over_cap = within_cap(ranked(f for g, f in findings.items() if not g.withheld), settings)
    withheld = [Withheld(finding, Reason.OVER_CAP) for finding in over_cap]
    withheld += [Withheld(f, group.withheld) for group, f in findings.items() if group.withheld]
    return replace(
        report,
        findings=tuple(shown),
        withheld=tuple(withheld),
        skipped=(*change.skipped, *_too_new(sides.head)),
        failures=_failures(sides.head, sides.base),
        checked=tuple(change.python_paths),
    )


def _with_reasons(
    faults: Sequence[Fault], change: Change, settings: Settings
) -> Iterator[tuple[Fault, Reason | None]]:
    """Each fault, and why it is withheld, if it is."""
    suppressions = Suppressions()
    for fault in faults:
        if not is_enabled(fault.family, fault.path, settings):
            yield fault, Reason.MUTED
        elif suppressions.cover(fault, change.by_path.get(fault.path)):
            yield fault, Reason.SUPPRESSED
        else:
            yield fault, None


def _with_fixes(findings: Mapping[Group, Finding], checker: FixChecker) -> dict[Group, Finding]:
    group_of = {finding: group for group, finding in findings.items() if not group.withheld}
    candidates = {
        Candidate(finding.path, group.lead.source, group.lead.fix, group.faults): group
        for finding in ranked(group_of)
        if (group := group_of[finding]).lead.fix and group.lead.path == finding.path
    }
    checked = {candidates[each]: fix for each, fix in checker.check(candidates).items()}
    return {group: replace(f, suggestion=checked.get(group)) for group, f in findings.items()}


def _too_new(head: Examination) -> Iterator[Skipped]:
    broken = {fault.path for fault in head.faults if fault.family.name == SYNTAX_ERROR}
    for path in sorted({path for paths in head.unparsed.values() for path in paths} - broken):
        tools = " and ".join(sorted(name for name, paths in head.unparsed.items() if path in paths))
        yield Skipped(path, f"by {tools} only: its syntax is newer than the Python that runs them")


def _failures(*examinations: Examination) -> tuple[Skipped, ...]:
    failures: dict[str, Skipped] = {}
    for examination in examinations:
        for grader, reasons in examination.failed.items():
            path, reason = next(iter(reasons.items()))
            where = f"`{path}`" if len(reasons) == 1 else f"{len(reasons)} files"
            failures.setdefault(grader, Skipped(grader, f"failed on {where}: {reason}"))
    return tuple(failures.values())
