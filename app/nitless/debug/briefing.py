"""What the model is shown of a program and its run."""

import re
from collections.abc import Iterator, Sequence

from nitless.agents.repair import Case, Tests
from nitless.change import limits
from nitless.change.source import Source
from nitless.debug.failure import steady
from nitless.debug.project import Project
from nitless.debug.running import Lint, Runs, Trial

_MOST_NEIGHBOURS = 8


def case_of(runs: Runs, trial: Trial, lints: Sequence[Lint], tests: Tests | None) -> Case:
    program, invocation, failure = runs.program, runs.invocation, trial.failure
    # The user's tests may say more than the crash does.
    failures = dict.fromkeys([failure, trial.tested and trial.tested.failure])
    error = "\n\n".join(str(each) for each in failures if each)
    mentions = "\n".join([*trial.source.lines, error, invocation.test or ""])
    is_whole = not (trial.problem and trial.problem.limit)
    return Case(
        language=program.language.name,
        path=runs.project.from_folder(program.path),
        source=trial.source,
        focus=failure.lines_in(program.path.name) if failure else [],
        neighbours=dict(_neighbours(runs.project, mentions)),
        remarks=[f"{lint.linter}: {remark}" for lint in lints for remark in lint.remarks],
        arguments=invocation.arguments,
        stdin=steady(invocation.stdin or b""),
        printed=steady(trial.stdout, is_whole),
        error=error,
        tests=tests,
    )


def _neighbours(project: Project, mentions: str) -> Iterator[tuple[str, Source]]:
    """Files in its language that it or its error names, the nearest first."""
    words, file = set(re.findall(r"[\w-]+", mentions)), project.file
    named = [
        path
        for path in project.files
        if path != file and path.suffix == file.suffix
        # A Go file needs no import to use its siblings, and is imported by its folder's name.
        if path.stem in words
        or (file.suffix == ".go" and (path.parent == file.parent or path.parent.name in words))
    ]
    named.sort(key=lambda path: (path.name not in mentions, path.parent != file.parent, path))
    for path in named[:_MOST_NEIGHBOURS]:
        if path.stat().st_size <= limits.FILE_BYTES:
            yield project.from_folder(path), Source.of(path.name, path.read_bytes())
