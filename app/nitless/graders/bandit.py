"""bandit: dangerous calls and settings."""

import json
from collections.abc import Collection, Sequence
from functools import cache
from typing import Any

from nitless.graders.bandit_signs import SQL_STRING, may_trip
from nitless.graders.grader import Alert, Grader, Grading
from nitless.graders.syntax import Span
from nitless.sandbox import process
from nitless.sandbox.workspace import Workspace

_OPTIONS = (
    "--quiet",
    "--ignore-nosec",
    "--exit-zero",
    "--format=json",
    # The default list matches any part of a path, even of a file that is named outright.
    "--exclude=:",
)


def _grade(workspace: Workspace, paths: Sequence[str], codes: Collection[str]) -> Grading:
    if not (paths := [path for path in paths if may_trip(workspace.source(path), codes)]):
        return Grading()
    command = [*process.python_tool("bandit"), *_OPTIONS, f"--tests={','.join(sorted(codes))}"]
    output = json.loads(process.run([*command, *map(workspace.name, paths)], workspace.directory))
    grading = Grading()
    lines = cache(lambda path: workspace.read(path).split(b"\n"))
    for entry in output["results"]:
        if path := workspace.path(entry["filename"]):
            grading.alerts.append(
                Alert(
                    rule=f"bandit/{entry['test_id']}",
                    path=path,
                    line=entry["line_number"],
                    end_line=entry["line_number"],
                    message=entry["issue_text"],
                    span=_span(entry, lines(path)),
                )
            )
    for entry in output["errors"]:
        if not (path := workspace.path(entry["filename"])):
            continue
        if entry["reason"].startswith("syntax error"):
            grading.unparsed.append(path)
        else:
            grading.crashed[path] = entry["reason"]
    return grading


def _span(entry: dict[str, Any], lines: Sequence[bytes]) -> Span:
    def position(line: int, offset: int) -> tuple[int, int]:
        text = lines[line - 1] if 0 < line <= len(lines) else b""
        return line, len(text[:offset].decode(errors="replace"))

    # For a string, bandit gives the lines of the expression around it, so only its start is known.
    if entry["test_id"] == SQL_STRING:
        line, column = position(entry["line_number"], entry["col_offset"])
        return (line, column), (line, column + 1)
    first, last = entry["line_range"][0], entry["line_range"][-1]
    return position(first, entry["col_offset"]), position(last, entry["end_col_offset"])


GRADER = Grader(
    name="bandit",
    grade=_grade,
    is_packaged=True,
    reads_one_file=True,
    is_slow=True,
    files_per_run=200,
)
