"""The graders' part of a review: what they find that the change introduced."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from nitless.change.model import Change
from nitless.config import Settings
from nitless.finding import Finding, Reason, Skipped, Suggestion
from nitless.fixes.checking import FixChecker
from nitless.graders.enabling import catalog_for, is_enabled
from nitless.graders.examiner import Examination, Examiner, Progress
from nitless.graders.false_alarms import FalseAlarms
from nitless.graders.fault import Fault
from nitless.graders.grader import Grader
from nitless.graders.introduced import compare_sides, plan_for
from nitless.graders.suppression import Suppressions
from nitless.graders.touched import Touched
from nitless.review.describing import describe_all
from nitless.review.grouping import group_faults
from nitless.sandbox.workspace import open_workspace


@dataclass(frozen=True)
class Entry:
    """A finding from any source, on its way to the report."""

    finding: Finding
    withheld: Reason | None = None
    # What a fix must remove, and the tool's own attempt at one.
    faults: tuple[Fault, ...] = ()
    tool_fix: Suggestion | None = None
    is_learned: bool = False
    # Whether the model reported it, alone or beside a grader.
    is_claimed: bool = False


@dataclass(frozen=True)
class Graded:
    entries: list[Entry] = field(default_factory=list)
    skipped: tuple[Skipped, ...] = ()
    failures: tuple[Skipped, ...] = ()
    # None if the change has no file that a grader reads.
    checker: FixChecker | None = None


@contextmanager
def grading(
    change: Change, settings: Settings, graders: Sequence[Grader], progress: Progress
) -> Iterator[Graded]:
    """Fixes can be checked until the block ends."""
    if not any(file.is_python or file.was_python for file in change.files):
        yield Graded()
        return
    touched = Touched(change)
    with open_workspace(change) as workspace:
        plan = plan_for(change, workspace, touched, graders, settings)
        sieve = FalseAlarms(workspace, touched).remove
        examiner = Examiner(workspace, catalog_for(settings), graders, sieve, progress)
        sides = compare_sides(change, examiner, plan)
        groups = group_faults(_with_reasons(sides.introduced, change, settings), change, touched)
        entries = [
            Entry(f, g.withheld, g.faults, g.lead.fix if g.lead.path == f.path else None)
            for g, f in describe_all(groups, change, settings).items()
        ]
        skipped = (*_too_new(sides.head), *_still_broken(sides.head, sides.introduced))
        failures = _failures(sides.head, sides.base)
        yield Graded(entries, skipped, failures, FixChecker(examiner, plan, sides.head))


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


def _too_new(head: Examination) -> Iterator[Skipped]:
    broken = {fault.path for fault in head.faults if fault.is_parse_error}
    for path in sorted({path for paths in head.unparsed.values() for path in paths} - broken):
        tools = " and ".join(sorted(name for name, paths in head.unparsed.items() if path in paths))
        yield Skipped(path, f"by {tools} only: its syntax is newer than the Python that runs them")


def _still_broken(head: Examination, introduced: Sequence[Fault]) -> Iterator[Skipped]:
    for fault in head.faults:
        if fault.is_parse_error and fault not in introduced:
            yield Skipped(fault.path, "it did not parse before the change either")


def _failures(*examinations: Examination) -> tuple[Skipped, ...]:
    failures: dict[str, Skipped] = {}
    for examination in examinations:
        for grader, reasons in examination.failed.items():
            path, reason = next(iter(reasons.items()))
            where = f"`{path}`" if len(reasons) == 1 else f"{len(reasons)} files"
            failures.setdefault(grader, Skipped(grader, f"failed on {where}: {reason}"))
    return tuple(failures.values())
