"""pylint: faults that take inference to see, in code that has no annotations."""

import json
import os
from collections.abc import Collection, Sequence

from nitless.change.model import Change
from nitless.change.outline import Statement
from nitless.graders.grader import Alert, Grader, Grading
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


def _grade(workspace: Workspace, paths: Sequence[str], codes: Collection[str]) -> Grading:
    enabled = ",".join([*sorted(codes), _UNPARSED, *_CRASHES])
    # Inference is nearly all of pylint's time, so it is spent only where the change can matter.
    only_in = workspace.note("functions", "\n".join(_functions_in_play(workspace.change)))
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


def _functions_in_play(change: Change) -> set[str]:
    """Those that changed, and those that use one whose result or parameters may have.

    They go by bare name, on both sides, so that a moved function is also read where it came from.
    """
    edited: list[Statement] = []
    files = [file for file in change.files if file.is_python or file.was_python]
    for file in files:
        for edit in file.edits:
            edited += file.old.outline.within(edit.removed) + file.new.outline.within(edit.added)
    returning = {each.symbol.rpartition(".")[2] for each in edited if each.keyword == "return"}
    # A parameter on a line of its own can be added without any line being removed.
    headers = {each.symbol for each in edited if each.keyword == "def"}
    redeclared = {
        each.symbol.removesuffix(".__init__").rpartition(".")[2]
        for file in files
        for each in file.old.outline.statements
        if each.keyword == "def" and each.symbol in headers
    }
    users = [
        statement
        for file in files
        for statement in file.new.outline.statements
        if ("=" in statement.text and not returning.isdisjoint(statement.names))
        or (redeclared and "(" in statement.text and not redeclared.isdisjoint(statement.names))
    ]
    return {name for statement in edited + users for name in statement.symbol.split(".")}


GRADER = Grader(name="pylint", grade=_grade, follows_imports=True, is_slow=True, files_per_run=50)
