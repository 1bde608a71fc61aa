"""oxlint: JavaScript and TypeScript."""

import json
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

from nitless.change.source import JAVASCRIPT_SUFFIX
from nitless.errors import ToolError
from nitless.graders.grader import Alert, Grader, Grading
from nitless.graders.languages.copies import Copies, open_copies
from nitless.sandbox.programs import Program
from nitless.sandbox.workspace import Workspace

_PROGRAM = Program("oxlint", "`npm install -g oxlint`")
_DIRECTIVE = re.compile(r"\b(?:es|ox)lint(?=-(?:dis|en)able)")
# oxlint is silent about a file that has this mark and does not parse.
_FLOW, _HIDDEN_FLOW = re.compile(r"@(no)?flow\b"), "@unmarked-flow"
_RULE = re.compile(r"(?!TS\()[\w-]+\((?P<name>[\w/-]+)\)")
# Our own name for what it reports under no rule.
_SYNTAX = "syntax"
_PLUGINS = ("oxc", "unicorn", "typescript", "react")
_ENVIRONMENTS = (
    *("builtin", "browser", "node", "commonjs", "amd", "worker", "serviceworker"),
    *("webextensions", "jquery", "jest", "jasmine", "mocha", "qunit", "vitest"),
)
# Assigning a property to itself runs its setter.
_LEVELS = {"no-self-assign": ["warn", {"props": False}]}
_LOOP = re.compile(rb"\b(while|for)\s*\(")
_LONGEST_WRITTEN_LINE = 1000
# Those whose fix is the only sensible one.
_FIXABLE = ("no-debugger", "no-unsafe-negation", "use-isnan", "valid-typeof", "oxc/missing-throw")
# These point first at the declaration or the original, and last at the fault.
_FAULT_IS_LAST = re.compile(
    r"syntax|no-(dupe-.*|duplicate-.*|\w+-assign)|.*/(jsx-)?no-duplicate-.*"
)
_NOT_YET_JAVASCRIPT = re.compile(rf"{_HIDDEN_FLOW}|\A---\n".encode())
_IN_A_TEMPLATE = re.compile(rb"(?<!=)\{\{")
_TEMPLATE_TAG = re.compile(rb"[{<]%")


class _Said(NamedTuple):
    offset: int
    code: str
    message: str


def _grade(workspace: Workspace, paths: Sequence[str], codes: Collection[str]) -> Grading:
    with open_copies(workspace, _PROGRAM) as copies:
        for path in paths:
            suffix = "".join(each[0] for each in JAVASCRIPT_SUFFIX.finditer(path)).lower()
            copies.add(path, "{}" + suffix, _without_directives)
        grading = _grading(copies, _run(copies, codes), codes)
        if rules := {a.rule for a in grading.alerts} & {f"oxlint/{code}" for code in _FIXABLE}:
            _run(copies, _FIXABLE, "--fix", "--fix-suggestions")
            grading.alerts = copies.with_fixes(grading.alerts, rules)
    return grading


def _without_directives(text: str) -> str:
    """Suppressions are judged later."""
    return _FLOW.sub(_HIDDEN_FLOW, _DIRECTIVE.sub("nolint", text))


def _run(copies: Copies, codes: Collection[str], *options: str) -> list[dict[str, Any]]:
    settings = {
        "plugins": _PLUGINS,
        "categories": {"correctness": "off"},
        "env": dict.fromkeys(_ENVIRONMENTS, True),
        "rules": {code: _LEVELS.get(code, "warn") for code in codes if code != _SYNTAX},
    }
    (copies.directory / "ours.json").write_text(json.dumps(settings))
    options += ("--config=ours.json", "--disable-nested-config", "--no-ignore", "--format=json")
    # Each thread's stack and arena count against the memory limit.
    output = copies.run([*options, "--threads=2", *copies.paths], ok=(0, 1))
    if not output.lstrip().startswith(b"{"):
        raise ToolError("refused our settings; install oxlint 1.99 or newer")
    return list(json.loads(output)["diagnostics"])


def _grading(copies: Copies, diagnostics: Sequence[Any], codes: Collection[str]) -> Grading:
    by_file, by_name = defaultdict(list), {code.rpartition("/")[2]: code for code in codes}
    for each in diagnostics:
        rule = _RULE.fullmatch(each.get("code", ""))
        if code := by_name.get(rule["name"]) if rule else _SYNTAX:
            offsets = [label["span"]["offset"] for label in each["labels"]] or [0]
            offset = offsets[-1] if _FAULT_IS_LAST.fullmatch(code) else offsets[0]
            by_file[each["filename"]].append(_Said(offset, code, each["message"]))
    grading = Grading()
    for name, said in sorted(by_file.items()):
        if _is_another_language(copies.contents[name], said):
            grading.unparsed.append(copies.paths[name])
        else:
            grading.alerts += _alerts(copies, name, sorted(said))
    return grading


def _is_another_language(content: bytes, said: Sequence[_Said]) -> bool:
    """Flow, or a template that JavaScript is made from."""
    if not (errors := [each.offset for each in said if each.code == _SYNTAX]):
        return False
    first = min(errors)
    line = content[content.rfind(b"\n", 0, first) + 1 :].partition(b"\n")[0]
    is_marked = _NOT_YET_JAVASCRIPT.search(content) or _TEMPLATE_TAG.search(line)
    around = (content[max(0, offset - 3) : offset + 3] for offset in errors)
    return bool(is_marked) or any(map(_IN_A_TEMPLATE.search, around))


def _alerts(copies: Copies, name: str, said: Sequence[_Said]) -> Iterator[Alert]:
    # By offset, as oxlint also ends a line at characters that git does not.
    lines = copies.contents[name].split(b"\n")
    ends, dead = list(accumulate(len(line) + 1 for line in lines)), set()
    for offset, code, message in said:
        line = min(bisect_right(ends, offset) + 1, len(lines))
        if code not in (_SYNTAX, "no-eval") and len(lines[line - 1]) > _LONGEST_WRITTEN_LINE:
            continue
        if code == "no-cond-assign" and _LOOP.search(lines[line - 1]):
            continue
        if code == "no-unreachable":
            dead.add(line)
            if line - 1 in dead:
                continue
        yield copies.alert(name, f"oxlint/{code}", line, message)


GRADER = Grader(
    name="oxlint",
    grade=_grade,
    reads=lambda path, _: bool(JAVASCRIPT_SUFFIX.search(path)),
    program=_PROGRAM,
    reads_one_file=True,
)
