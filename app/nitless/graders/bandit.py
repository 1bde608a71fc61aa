"""bandit: dangerous calls and settings."""

import json
from collections.abc import Collection, Sequence

from nitless.graders.grader import Alert, Grader, Grading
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
    command = [*process.python_tool("bandit"), *_OPTIONS, f"--tests={','.join(sorted(codes))}"]
    output = json.loads(process.run([*command, *map(workspace.name, paths)], workspace.directory))
    grading = Grading()
    for entry in output["results"]:
        if path := workspace.path(entry["filename"]):
            grading.alerts.append(
                Alert(
                    rule=f"bandit/{entry['test_id']}",
                    path=path,
                    line=entry["line_number"],
                    end_line=entry["line_number"],
                    message=entry["issue_text"],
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


GRADER = Grader(name="bandit", grade=_grade, is_slow=True, files_per_run=200)
