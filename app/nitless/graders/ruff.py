"""ruff: syntax errors, faults within one file, and fixes."""

import json
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import Any

from ruff import find_ruff_bin

from nitless.change.source import Source, is_python, is_stub
from nitless.finding import Suggestion
from nitless.graders.grader import Alert, Grader, Grading
from nitless.graders.target import NEWEST, Targets
from nitless.sandbox import process
from nitless.sandbox.workspace import Workspace, analysed_text

# Always reported, and not accepted by `--select`.
_SYNTAX = "invalid-syntax"
# Our own name for those of them that a newer Python accepts, as the file can still be read.
_TOO_NEW = "too-new-syntax"
_PYTHON_2_STATEMENT = re.compile(r"(?:^|[:;])\s*+(print|exec)\s*+$")
_OPTIONS = (
    "--isolated",
    "--no-cache",
    "--ignore-noqa",
    "--exit-zero",
    "--preview",
    "--output-format=json",
)


def _grade(workspace: Workspace, paths: Sequence[str], codes: Collection[str]) -> Grading:
    # ruff is given a repaired copy of a file that cannot be decoded, so that is said here.
    alerts = [
        Alert(rule=f"ruff/{_SYNTAX}", path=path, line=fault[0], end_line=fault[0], message=fault[1])
        for path in paths
        if (fault := workspace.source(path).fault)
    ]
    texts: dict[str, list[str]] = {}
    for entry in _entries(workspace, paths, codes):
        if not (path := workspace.path(entry["filename"])):
            continue
        source, fix = workspace.source(path), entry["fix"]
        if path not in texts:
            texts[path] = analysed_text(source).split("\n")
        (line, column), (end_line, end_column) = map(
            _position, (entry["location"], entry["end_location"])
        )
        alerts.append(
            Alert(
                rule=f"ruff/{_code(entry)}",
                path=path,
                line=line,
                end_line=end_line,
                message=_message(entry, texts[path]),
                span=((line, column - 1), (end_line, end_column - 1)),
                fix=_whole_lines(fix["edits"], source, texts[path]) if fix else None,
                fix_is_safe=bool(fix) and fix["applicability"] == "safe",
            )
        )
    return Grading(alerts)


def _entries(
    workspace: Workspace, paths: Sequence[str], codes: Collection[str]
) -> Iterator[dict[str, Any]]:
    selected = ",".join(sorted(set(codes) - {_SYNTAX, _TOO_NEW}))
    command = [str(find_ruff_bin()), "check", *_OPTIONS, f"--select={selected}"]
    targets, by_target = Targets(workspace.change), defaultdict(list)
    for path in paths:
        text = workspace.source(path).python_text
        # Only type checkers read a stub.
        minor = NEWEST if is_stub(path) else targets.minor_for(path, text)
        by_target[minor].append(workspace.name(path))
    for minor, names in by_target.items():
        arguments = [f"--target-version=py3{minor}", *names]
        yield from json.loads(process.run([*command, *arguments], workspace.directory))


def _code(entry: dict[str, Any]) -> str:
    is_too_new = entry["name"] == _SYNTAX and "syntax was added in" in entry["message"]
    return _TOO_NEW if is_too_new else entry["code"] or entry["name"]


def _message(entry: dict[str, Any], lines: Sequence[str]) -> str:
    """Of `print "a"`, ruff says only that statements must be separated."""
    line, column = _position(entry["location"])
    is_syntax = entry["name"] == _SYNTAX and line <= len(lines)
    if is_syntax and (match := _PYTHON_2_STATEMENT.search(lines[line - 1][: column - 1])):
        return f"In Python 3, `{match[1]}` is a function and needs parentheses"
    return str(entry["message"])


def _whole_lines(
    edits: list[dict[str, Any]], source: Source, analysed: list[str]
) -> Suggestion | None:
    """Character edits as one replacement of the lines that they touch."""
    spans = sorted(
        (_position(e["location"]), _position(e["end_location"]), e["content"]) for e in edits
    )
    first, (last, last_column) = spans[0][0][0], spans[-1][1]
    lines = analysed[first - 1 : last]

    def offset(position: tuple[int, int]) -> int:
        return sum(len(line) + 1 for line in lines[: position[0] - first]) + position[1] - 1

    text = "".join(f"{line}\n" for line in lines)
    for start, end, content in reversed(spans):
        text = text[: offset(start)] + content + text[offset(end) :]
    # An edit that takes a line's ending with it stops at the start of the next.
    if last > first and last_column == 1 and f"\n{text}".endswith(f"\n{lines[-1]}\n"):
        text = text.removesuffix(f"{lines.pop()}\n")
    if source.has_hidden_line_breaks or lines != source.lines[first - 1 : first - 1 + len(lines)]:
        return None
    return Suggestion(first, first + len(lines) - 1, text)


def _position(location: dict[str, int]) -> tuple[int, int]:
    return location["row"], location["column"]


GRADER = Grader(name="ruff", grade=_grade, reads=is_python, is_packaged=True)
