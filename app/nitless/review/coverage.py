"""Which files the graders read, and why they left the others."""

from collections.abc import Iterator, Sequence

from nitless.change.model import Change
from nitless.finding import Skipped
from nitless.graders.examiner import Examination, Plan
from nitless.graders.fault import Fault
from nitless.graders.grader import Grader
from nitless.graders.introduced import paths_read_by
from nitless.review.wording import count


def files_read(
    change: Change, plan: Plan, head: Examination
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    analysed: set[str] = set()
    searched: set[str] = set()
    for grader, paths in plan.items():
        read = set(paths).difference(
            head.unparsed.get(grader.name, ()), head.failed.get(grader.name, ())
        )
        (searched if grader.only_searches else analysed).update(read)
    return (
        tuple(path for path in change.by_path if path in analysed),
        tuple(path for path in change.by_path if path in searched and path not in analysed),
    )


def not_installed(graders: Sequence[Grader], change: Change) -> Iterator[Skipped]:
    for grader in graders:
        if grader.program:
            files = count(len(paths_read_by(grader, change)), "file")
            remedy = f"get it with {grader.program.how_to_get}"
            yield Skipped(grader.name, f"it is not installed, and would check {files}; {remedy}")


def not_understood(head: Examination, change: Change) -> Iterator[Skipped]:
    broken = {fault.path for fault in head.faults if fault.is_parse_error}
    for path in sorted({path for paths in head.unparsed.values() for path in paths} - broken):
        if path in change.by_path and not change.by_path[path].is_python:
            tools = sorted(name for name, paths in head.unparsed.items() if path in paths)
            yield Skipped(path, f"{' and '.join(tools)} does not know its syntax")
        else:
            why = "it is too deeply nested, or its syntax needs Nitless to run on a newer Python"
            yield Skipped(path, f"checked only in part: {why}")


def still_broken(head: Examination, introduced: Sequence[Fault]) -> Iterator[Skipped]:
    for fault in head.faults:
        if fault.is_parse_error and fault not in introduced:
            yield Skipped(fault.path, "it did not parse before the change either")


def failures_in(*examinations: Examination) -> tuple[Skipped, ...]:
    failures: dict[str, Skipped] = {}
    for examination in examinations:
        for grader, reasons in examination.failed.items():
            path, reason = next(iter(reasons.items()))
            where = f"`{path}`" if len(reasons) == 1 else f"{len(reasons)} files"
            failures.setdefault(grader, Skipped(grader, f"failed on {where}: {reason}"))
    return tuple(failures.values())
