"""The graders' part of a review: what they find that the change introduced."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial

from nitless.change.model import Change
from nitless.config import Settings
from nitless.finding import Category, Place, Progress, Reason, Skipped
from nitless.fixes.checking import FixChecker
from nitless.graders.caching import GradingCache
from nitless.graders.callers import Callers, find_callers
from nitless.graders.enabling import catalog_for, find_family, is_enabled
from nitless.graders.examiner import Examiner
from nitless.graders.false_alarms import FalseAlarms
from nitless.graders.fault import Fault
from nitless.graders.grader import Grader
from nitless.graders.imported.introduced import introduced_in
from nitless.graders.imported.results import Run
from nitless.graders.introduced import compare_sides, lacking_tools, plan_for
from nitless.graders.suppression import Suppressions
from nitless.graders.touched import Touched
from nitless.review import coverage
from nitless.review.describing import describe_all
from nitless.review.entry import Entry
from nitless.review.grouping import group_faults
from nitless.sandbox.workspace import open_workspace


@dataclass(frozen=True)
class Graded:
    entries: list[Entry] = field(default_factory=list)
    skipped: tuple[Skipped, ...] = ()
    failures: tuple[Skipped, ...] = ()
    # None if the change has no file that an analyzer reads.
    checker: FixChecker | None = None
    # The changed files that an analyzer read, and the others that were searched for secrets.
    checked: tuple[str, ...] = ()
    searched: tuple[str, ...] = ()
    lacking: frozenset[str] = frozenset()


@contextmanager
def grading(
    change: Change,
    settings: Settings,
    graders: Sequence[Grader],
    progress: Progress,
    runs: Sequence[Run] = (),
) -> Iterator[Graded]:
    """`runs` are other tools'. Fixes can be checked until the block ends."""
    touched, imported = Touched(change), introduced_in(runs, change, settings)
    lacking = lacking_tools(change, graders)
    graders = [grader for grader in graders if grader not in lacking]
    has_python = any(file.is_python or file.was_python for file in change.files)
    # A change with no Python in it needs no copy of the repository's.
    copied = change if has_python else replace(change, base_entries={}, head_entries={})
    with open_workspace(copied) as workspace:
        cache, find = GradingCache(workspace), partial(find_callers, workspace, touched, settings)
        callers = cache.callers(settings, find) if has_python else Callers()
        plan = plan_for(change, graders, callers)
        # A search alone is over at once, and leaves nothing to fix.
        is_analysed = any(paths for grader, paths in plan.items() if not grader.only_searches)
        progress = progress if is_analysed else lambda _: None
        sieve = FalseAlarms(workspace, touched).remove
        examiner = Examiner(workspace, cache, catalog_for(settings), graders, sieve, progress)
        sides = compare_sides(change, examiner, plan)
        faults = [*sides.introduced, *_besides(sides.introduced, imported.faults)]
        judged = _with_reasons(faults, change, settings)
        groups = group_faults(judged, change, touched)
        entries = [
            Entry(f, g.withheld, g.faults, g.lead.fix if g.lead.path == f.path else None)
            for g, f in describe_all(groups, change, settings).items()
        ]
        skipped = (
            *coverage.not_understood(sides.head, change),
            *coverage.still_broken(sides.head, sides.introduced),
            *coverage.not_installed(lacking, change),
            *callers.left_out,
            *imported.skipped,
        )
        failures = (*coverage.failures_in(sides.head, sides.base), *imported.failures)
        # No fix may repeat a secret that only another tool saw.
        seen = replace(sides.head, sightings=[*sides.head.sightings, *imported.faults])
        checker = FixChecker(examiner, plan, seen) if is_analysed else None
        checked, searched = coverage.files_read(change, plan, sides.head)
        absent = frozenset(grader.name for grader in lacking)
        yield Graded(entries, skipped, failures, checker, checked, searched, absent)


def _besides(own: Sequence[Fault], imported: Sequence[Fault]) -> list[Fault]:
    """Without those that our own graders see too."""

    def marks(fault: Fault) -> set[tuple[Place, str]]:
        names = {*fault.family.aliases, *(rule.partition("/")[2] for rule in fault.family.rules)}
        if fault.family.is_secret:
            names.add("secret")
        # A line's secret and its dangerous call are two faults.
        is_only_a_secret = find_family(fault.family.name).is_secret
        if fault.family.category == Category.SECURITY and not is_only_a_secret:
            names.add(Category.SECURITY)
        return {(fault.place, name) for name in names}

    known = {mark for fault in own for mark in marks(fault)} if imported else set()
    return [fault for fault in imported if known.isdisjoint(marks(fault))]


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
