"""The faults that a change brought: those at head with no counterpart at the merge base."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from nitless.change.model import Change
from nitless.change.outline import normalised
from nitless.change.source import is_stub
from nitless.graders.callers import Callers
from nitless.graders.examiner import Examination, Examiner, Plan
from nitless.graders.fault import Fault
from nitless.graders.grader import Grader
from nitless.graders.languages import secrets
from nitless.graders.languages.novelty import credible
from nitless.graders.matching import pair_faults


@dataclass(frozen=True)
class Sides:
    head: Examination
    base: Examination
    introduced: list[Fault]


def plan_for(change: Change, graders: Sequence[Grader], callers: Callers) -> Plan:
    """The files that each grader must read at head."""
    users = [path for path in callers.paths if not is_stub(path)]
    return {
        grader: [*paths_read_by(grader, change), *(users if grader.reads_callers else ())]
        for grader in graders
    }


def paths_read_by(grader: Grader, change: Change) -> list[str]:
    return [path for path, file in change.by_path.items() if grader.reads(path, file.content)]


def lacking_tools(change: Change, graders: Sequence[Grader]) -> list[Grader]:
    """Those that the change has files for, and whose program is not installed."""
    return [
        grader
        for grader in graders
        if grader.program
        and paths_read_by(grader, change)
        and not grader.program.command(change.revisions.repository.directory)
    ]


def compare_sides(change: Change, examiner: Examiner, plan: Plan) -> Sides:
    head = examiner.examine(plan, "Checking the change")
    base = Examination()
    if base_plan := _base_plan(change, examiner, head):
        with examiner.workspace.showing(examiner.workspace.base):
            base = examiner.examine(base_plan, "Checking the base")
    old = pair_faults(base.faults, head.faults, change.files)
    broken = {fault.path for fault in base.faults if fault.is_parse_error}
    for grader, path in list(_in_unknown_syntax(examiner, head)):
        old_path = change.old_path_of(path) or ""
        was_read = old_path in base_plan.get(grader, ()) and old_path not in broken
        # Syntax that puts a file out of a tool's reach must not pass for a clean review of it.
        if was_read and not base.missed(grader.name, old_path):
            head.unparsed[grader.name].remove(path)
            head.failed.setdefault(grader.name, {})[path] = "it does not know the new syntax"

    def is_new(fault: Fault) -> bool:
        old_path = change.old_path_of(fault.path) or ""
        if old_path in broken or base.missed(fault.grader, old_path):
            # With nothing known of the base, only the change's own lines can be blamed on it.
            file = change.by_path.get(fault.path)
            return file is not None and not file.added_lines.isdisjoint(fault.lines)
        return True

    new = [fault for fault in head.faults if fault not in old and is_new(fault)]
    return Sides(head, base, credible(new, base.faults, change))


def _in_unknown_syntax(examiner: Examiner, head: Examination) -> Iterator[tuple[Grader, str]]:
    """Outside Python, where a file has only one analyzer."""
    for grader in examiner.graders:
        if grader.program:
            yield from ((grader, path) for path in head.unparsed.get(grader.name, ()))


def _base_plan(change: Change, examiner: Examiner, head: Examination) -> Plan:
    """Only the graders that found something, on the files where it may have been before."""
    # Whether a secret is new is told by its value.
    sightings = [fault for fault in head.sightings if fault.grader != secrets.GRADER.name]
    removed_from = _removed_code(change) if sightings else {}
    wanted: dict[str, set[str | None]] = defaultdict(set)
    for grader, path in _in_unknown_syntax(examiner, head):
        wanted[grader.name].add(change.old_path_of(path))
    for fault in sightings:
        file = change.by_path.get(fault.path)
        paths = {change.old_path_of(fault.path)}
        if file and fault.lines.start in file.added_lines:
            paths |= removed_from[fault.statement.code]
            paths |= removed_from[normalised(fault.source.lines[fault.lines.start - 1])]
        wanted[fault.grader] |= paths
        # ruff is the one to say whether Python parsed at all.
        wanted["ruff"] |= paths

    def was_read(grader: Grader, path: str) -> bool:
        file = change.by_old_path.get(path)
        return file is None or grader.reads(path, file.old_content)

    plan = {
        grader: sorted(path for path in wanted[grader.name] if path and was_read(grader, path))
        for grader in examiner.graders
    }
    return {grader: paths for grader, paths in plan.items() if paths}


def _removed_code(change: Change) -> defaultdict[str, set[str | None]]:
    """For each statement and line that was removed, the files that it was in."""
    removed_from = defaultdict(set)
    for file in change.files:
        for edit in file.edits:
            for statement in file.old.outline.within(edit.removed) if file.was_python else ():
                removed_from[statement.code].add(file.old_path)
            for line in edit.removed:
                removed_from[normalised(file.old.lines[line - 1])].add(file.old_path)
    return removed_from
