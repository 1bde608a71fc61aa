"""Secrets in any text file. No alert holds any part of one."""

import re
from collections.abc import Collection, Iterator, Sequence

from nitless.change.leaks import Leak, leaks_in
from nitless.change.source import Source, is_python
from nitless.graders.grader import Alert, Grader, Grading
from nitless.sandbox.workspace import Workspace

# Where a value that is known only by its name is made up, or recorded from a stand-in.
_OF_EXAMPLES = re.compile(
    r"(^|/)(docs?|examples?|samples?|fixtures?|test_?data|cassettes|__\w+__|locales?)/"
    r"|[._-](example|sample|template|dist|lock)(\.\w+)?\Z|\.(md|mdx|rst|adoc|po|snap)\Z",
    re.IGNORECASE,
)
_PROGRAM = re.compile(r"\.(py[iwx]?|[cm]?[jt]sx?|go|rs|rb|java|kt|cs|php|swift|c|h|cpp|tf|lua)\Z")
_DOCTEST = re.compile(r"\s*(>>>|\.\.\.) ")


def leaks_by_line(path: str, source: Source) -> Iterator[tuple[int, Leak]]:
    """Lines are counted as in an `Alert`."""
    text = source.python_text if is_python(path, source.content) else "\n".join(source.lines)
    line, position = 1, 0
    for leak in sorted(leaks_in(text), key=lambda each: each.start):
        line, position = line + text.count("\n", position, leak.start), leak.start
        yield line, leak


def _grade(workspace: Workspace, paths: Sequence[str], _codes: Collection[str]) -> Grading:
    return Grading([alert for path in paths for alert in _alerts(path, workspace.source(path))])


def _alerts(path: str, source: Source) -> Iterator[Alert]:
    surest: dict[int, Leak] = {}
    for line, leak in leaks_by_line(path, source):
        if leak.form or (line not in surest and not _is_made_up(leak, path, source, line)):
            surest[line] = leak
    for line, leak in surest.items():
        rule = "secrets/token" if leak.form else "secrets/named"
        message = f"It has the form of {leak.form}" if leak.form else f"`{leak.name}`"
        last = line + leak.value.rstrip().count("\n")
        yield Alert(rule=rule, path=path, line=line, end_line=last, message=message)


def _is_made_up(leak: Leak, path: str, source: Source, line: int) -> bool:
    return bool(
        _OF_EXAMPLES.search(path)
        or (leak.is_bare and _PROGRAM.search(path))
        or _DOCTEST.match(source.lines[source.git_line(line) - 1])
    )


GRADER = Grader(name="secrets", grade=_grade, reads=lambda *_: True, only_searches=True)
