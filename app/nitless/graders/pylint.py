"""pylint: faults that take inference to see, in code that has no annotations."""

import json
import os
from collections.abc import Collection, Sequence
from hashlib import sha256
from importlib.metadata import version

from nitless.graders.grader import Alert, Grader, Grading
from nitless.graders.pylint_scope import scope_of
from nitless.sandbox import process
from nitless.sandbox.workspace import Workspace

_OPTIONS = (
    f"--rcfile={os.devnull}",
    "--persistent=n",
    "--exit-zero",
    "--output-format=json2",
    "--disable=all",
)
_UNPARSED = "syntax-error"
_CRASHES = ("fatal", "astroid-error", "parse-error")


def _inputs(workspace: Workspace) -> object:
    # The scope follows from these, and takes much longer to work out.
    files = (file for file in workspace.change.files if file.is_python or file.was_python)
    edits = [
        (
            file.old_path,
            file.path,
            *(sha256(c).hexdigest() for c in (file.old_content, file.content)),
        )
        for file in files
    ]
    return version("astroid"), workspace.digest, edits


def _grade(workspace: Workspace, paths: Sequence[str], codes: Collection[str]) -> Grading:
    scope = scope_of(workspace.change)
    if not (paths := [path for path in paths if scope.covers(path, workspace.source(path))]):
        return Grading()
    enabled = ",".join([*sorted(codes), _UNPARSED, *_CRASHES])
    only_in = workspace.note("scope", scope.as_json)
    command = [*process.python_tool("pylint"), f"--only-in={only_in}"]
    command += [*_OPTIONS, f"--enable={enabled}", *map(workspace.name, paths)]
    grading = Grading()
    for entry in json.loads(process.run(command, workspace.directory))["messages"]:
        if not (path := workspace.path(entry["absolutePath"])):
            continue
        if entry["symbol"] in _CRASHES:
            grading.crashed[path] = "internal error"
        elif entry["symbol"] != _UNPARSED:
            grading.alerts.append(
                Alert(
                    rule=f"pylint/{entry['symbol']}",
                    path=path,
                    line=entry["line"],
                    end_line=entry["endLine"] or entry["line"],
                    message=entry["message"],
                )
            )
        # The same symbol is used for an imported module that does not parse.
        elif not entry["message"].startswith("Cannot import"):
            grading.unparsed.append(path)
    return grading


GRADER = Grader(
    name="pylint",
    grade=_grade,
    is_packaged=True,
    inputs=_inputs,
    follows_imports=True,
    is_slow=True,
    files_per_run=50,
)
