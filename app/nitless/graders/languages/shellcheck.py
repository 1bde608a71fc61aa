"""ShellCheck: sh, bash, dash and ksh scripts."""

import json
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import Any

from nitless.change.source import SHELL_SUFFIX
from nitless.graders.grader import Alert, Grader, Grading
from nitless.graders.languages.copies import Copies, open_copies
from nitless.sandbox.programs import Program
from nitless.sandbox.workspace import Workspace

_PROGRAM = Program("shellcheck", "`apt-get install shellcheck` or `brew install shellcheck`")
_TEMPLATE = re.compile(r"\.(j2|jinja2?|in|tpl|tmpl|template|erb|tftpl|mako)\Z|_t\Z")
_SHEBANG = re.compile(rb"(\xef\xbb\xbf)?#![ \t]*+\S*/(env[ \t]+(-S +)?)?(ba|da|k)?sh(\s|\Z)")
# ShellCheck takes many characters for a space, such as one of no width.
_DIRECTIVE = re.compile(r"(#[^!-~\n]*+)shellcheck(?=[^!-~\n])(.*)")
_DIALECT = re.compile(r"\bshell=(ba|da|k)?sh\b")
_TEMPLATING = re.compile(r"\{\{|\{%|<%")
# From a command's name up to one of its arguments.
_COMMAND = re.compile(r"(?:^|[;&|({]|\b(?:sudo|then|do|else))\s*+(rm|echo)\s[^;&|(`]*+\Z")
_LONGEST_COMMAND = 500
_UNPARSED, _CANNOT_PARSE, _CARRIAGE_RETURN = 1072, 1073, 1017
_UNQUOTED, _UNQUOTED_ARRAY, _MAY_REMOVE_ROOT = 2086, 2068, 2115

_Comment = dict[str, Any]


def _is_script(path: str, content: bytes) -> bool:
    if content.startswith(b"#!"):
        return bool(_SHEBANG.match(content)) and not _TEMPLATE.search(path)
    return bool(SHELL_SUFFIX.search(path) or _SHEBANG.match(content))


def _without_directives(text: str) -> str:
    """But for the dialect. Suppressions are judged later, and no other file is to be read."""

    def dialect(directive: re.Match[str]) -> str:
        named = _DIALECT.search(directive[2])
        # What follows may be code, if this is a string and no comment.
        is_comment = not re.search(r"""["'`]""", directive[2])
        if named and is_comment:
            return f"{directive[1]}shellcheck {named[0]}"
        return f"{directive[1]}SHELL_LINT{directive[2].replace('shellcheck', 'SHELL_LINT')}"

    return _DIRECTIVE.sub(dialect, text)


def _grade(workspace: Workspace, paths: Sequence[str], codes: Collection[str]) -> Grading:
    grading, by_name = Grading(), defaultdict(list)
    with open_copies(workspace, _PROGRAM) as copies:
        for path in paths:
            # Without a shebang, ShellCheck goes by the suffix, or else assumes bash.
            suffix = ".ksh" if path.endswith(".ksh") else ""
            copies.add(path, "{}" + suffix, _without_directives)
        output = copies.run(["--norc", "--format=json1", *copies.paths], ok=(0, 1))
    for comment in json.loads(output)["comments"]:
        by_name[comment["file"]].append(comment)
    for name, path in copies.paths.items():
        comments = by_name[name]
        if not any(comment["code"] == _UNPARSED for comment in comments):
            wanted = [comment for comment in comments if f"SC{comment['code']}" in codes]
            grading.alerts += _alerts(copies, name, wanted)
        else:
            grading += _not_parsed(copies, name, comments)
        if re.match(rb"#!.*\r\n", workspace.source(path).content):
            grading.alerts.append(copies.alert(name, f"shellcheck/SC{_CARRIAGE_RETURN}", 1, ""))
    return grading


def _not_parsed(copies: Copies, name: str, comments: Sequence[_Comment]) -> Grading:
    """An alert where the broken construct begins, as parsing often stops only at the file's end."""
    by_code = {comment["code"]: comment for comment in comments}
    comment = by_code.get(_CANNOT_PARSE, by_code[_UNPARSED])
    line, message = comment["line"], comment["message"].partition(". Fix ")[0]
    if _TEMPLATING.search(copies.lines(name)[line - 1]):
        return Grading(unparsed=[copies.paths[name]])
    return Grading([copies.alert(name, f"shellcheck/SC{_UNPARSED}", line, message)])


def _alerts(copies: Copies, name: str, comments: Sequence[_Comment]) -> Iterator[Alert]:
    lines, alike = copies.lines(name), defaultdict(list)
    graver = {comment["line"] for comment in comments if comment["code"] == _MAY_REMOVE_ROOT}
    for comment in comments:
        code, line, end = comment["code"], comment["line"], comment["column"] - 1
        command = _COMMAND.search(lines[line - 1][max(0, end - _LONGEST_COMMAND) : end])
        program = command[1] if command else ""
        # Elsewhere, a variable without quotes is usually harmless, and often meant.
        if code == _UNQUOTED and (program != "rm" or line in graver):
            continue
        if code != _UNQUOTED_ARRAY or program != "echo":
            alike[code, line].append(comment)
    for (code, line), group in alike.items():
        text = _fixed(lines[line - 1], line, group)
        fix = copies.suggestion(name, range(line, line + 1), f"{text}\n") if text else None
        for message in dict.fromkeys(comment["message"] for comment in group):
            yield replace(copies.alert(name, f"shellcheck/SC{code}", line, message), fix=fix)


def _fixed(text: str, line: int, comments: Sequence[_Comment]) -> str | None:
    """The line with all their fixes, as they share a comment."""
    edits = [edit for each in comments for edit in (each["fix"] or {}).get("replacements", ())]
    if not edits or any((edit["line"], edit["endLine"]) != (line, line) for edit in edits):
        return None
    for edit in sorted(edits, key=lambda each: each["column"], reverse=True):
        text = text[: edit["column"] - 1] + edit["replacement"] + text[edit["endColumn"] - 1 :]
    return text


GRADER = Grader(
    name="shellcheck",
    grade=_grade,
    reads=_is_script,
    program=_PROGRAM,
    files_per_run=200,
    reads_one_file=True,
)
