"""zizmor, offline: GitHub workflows and actions."""

import json
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import Any

from nitless.change.source import ACTION_PATH, WORKFLOW_PATH
from nitless.errors import ToolError
from nitless.graders.grader import Alert, Grader, Grading
from nitless.graders.languages.copies import Copies, open_copies
from nitless.sandbox.programs import Program
from nitless.sandbox.workspace import Workspace

_HOW_TO_GET = "`pip install 'zizmor>=1.33,<1.34'`, or Nitless's `languages` extra"
_PROGRAM = Program("zizmor", _HOW_TO_GET, "1.28")
_RUNS = re.compile(rb"""^["']?runs["']?[ \t]*:""", re.MULTILINE)
_OPTIONS = ("--offline", "--no-config", "--no-exit-codes", "--no-progress", "--format=json-v1")
_WITH_ERRORS = ("/bin/sh", "-c", 'exec "$@" 2>&1', "sh")
_BAD_YAML = re.compile(r"invalid YAML syntax: (?P<what>.*?)(?: at line (?P<line>\d+)|$)", re.M)
_FIXABLE = "zizmor/unsound-condition"
# Only someone with write access chooses these, or GitHub limits them to letters and hyphens.
_TRUSTED = re.compile(
    r"github\.(\w*actor|base_ref|ref|ref_name|workflow\w*|event\.(inputs|release|repository)\b.*"
    r"|event\.pull_request\.base\..*|event\..*\.login)",
    re.IGNORECASE,
)
_CHECKS_OUT_A_FORK = re.compile(
    rb"""(?>[^#]*?(?:(?<![\w.-])ref["']?:|\bgit (?:checkout|switch) ))[^#]*?"""
    rb"(pull_request\.(head\.|merge_commit)|head_ref|refs/pull/|workflow_run\.head_)"
    rb"|[ \t-]*+(run: *+)?gh pr checkout\b"
)

_Finding = dict[str, Any]


def _is_read(path: str, content: bytes) -> bool:
    return bool(
        WORKFLOW_PATH.fullmatch(path) or (ACTION_PATH.search(path) and _RUNS.search(content))
    )


def _grade(workspace: Workspace, paths: Sequence[str], codes: Collection[str]) -> Grading:
    # An older one's own failure would not say what is wrong.
    _PROGRAM.version(workspace.change.revisions.repository.directory)
    grading = Grading()
    with open_copies(workspace, _PROGRAM) as copies:
        for path in paths:
            is_workflow = WORKFLOW_PATH.fullmatch(path)
            copies.add(path, ".github/workflows/{}.yml" if is_workflow else "{}/action.yml")
        # One file that it cannot load stops the run, which is the only way to hear of that.
        batches = [list(copies.paths)]
        while batches:
            names = batches.pop()
            arguments = [*_OPTIONS, "--no-ignores", "--strict-collection", *names]
            if output := copies.run(arguments, ok=(0, 1)):
                wanted = (each for each in json.loads(output) if each["ident"] in codes)
                grading.alerts += [alert for each in wanted for alert in _alerts(each, copies)]
            elif len(names) > 1:
                batches += [names[len(names) // 2 :], names[: len(names) // 2]]
            else:
                said = copies.run(arguments, ok=(0, 1), through=_WITH_ERRORS)
                grading += _not_loaded(copies, names[0], said.decode(errors="replace"))
        if fixable := {alert.path for alert in grading.alerts if alert.rule == _FIXABLE}:
            names = [name for name, path in copies.paths.items() if path in fixable]
            copies.run([*_OPTIONS, "--fix=safe", *names], ok=(0, 1))
            grading.alerts = copies.with_fixes(grading.alerts, [_FIXABLE])
    return grading


def _not_loaded(copies: Copies, name: str, said: str) -> Grading:
    if error := _BAD_YAML.search(said):
        line, what = int(error["line"] or 1), error["what"][:1].upper() + error["what"][1:]
        return Grading([copies.alert(name, "zizmor/yaml", line, what)])
    if "failed to load" not in said:
        raise ToolError("exited with 1")
    # GitHub may know keys that zizmor does not.
    return Grading(unparsed=[copies.paths[name]])


def _alerts(finding: _Finding, copies: Copies) -> Iterator[Alert]:
    primary = next(at for at in finding["locations"] if at["symbolic"]["kind"] == "Primary")
    name = primary["symbolic"]["key"]["Local"]["verbatim_path"]
    place, content = primary["concrete"]["location"], copies.contents[name]
    code = content[place["offset_span"]["start"] : place["offset_span"]["end"]].decode().rstrip()
    first = place["start_point"]["row"] + 1
    spans, message = [(first, first + code.count("\n"))], primary["symbolic"]["annotation"]
    is_sure = all(finding["determinations"][each] == "High" for each in ("severity", "confidence"))
    match rule := finding["ident"]:
        case "template-injection":
            is_input, is_action = code.startswith("inputs."), name.endswith("action.yml")
            if not is_sure or (is_input and not is_action) or _TRUSTED.fullmatch(code):
                return
            # Our own name: whether an action's input is dangerous is up to its caller.
            rule = "input-injection" if is_input else rule
            message = f"`{code}`"
        case "dangerous-triggers":
            # The trigger alone is how a labeller works. Commands in comments check their author.
            if "issue_comment" in message:
                return
            lines = enumerate(content.split(b"\n"), 1)
            spans = [(line, line) for line, text in lines if _CHECKS_OUT_A_FORK.match(text)]
        case "excessive-permissions" if "write-all" not in message:
            return
        case "unsound-contains" if not is_sure:
            return
    for first, last in spans:
        alert = copies.alert(name, f"zizmor/{rule}", first, message)
        yield replace(alert, end_line=last, is_suppressed=finding["ignored"])


GRADER = Grader(name="zizmor", grade=_grade, reads=_is_read, program=_PROGRAM, reads_one_file=True)
