"""Failures that come of how the program was run here, and are no fault to repair."""

import os
import re

from nitless.change.outline import words
from nitless.change.source import Source
from nitless.debug.failure import lines_named
from nitless.debug.invocation import Invocation
from nitless.debug.project import Project

_USAGE = re.compile(r"^usage(:| of )", re.IGNORECASE | re.MULTILINE)
_ARGUMENTS = re.compile(r"\bargv\[[1-9]|\bos\.Args\[[1-9]|\bargs\(\)\.nth\(|\bargs\[[1-9]")
_OUT_OF_RANGE = re.compile(r"IndexError|out of (range|bounds)|on a `None`|undefined")
_NO_NETWORK = re.compile(
    r"(?i)name resolution|name or service not known|network is unreachable"
    r"|\b(EAI_AGAIN|ENOTFOUND)"
    r"|dial (tcp|udp)\b.*lookup|failed to lookup address"
)
_NO_FILE = re.compile(r"(?i)no such file|FileNotFound|ENOENT|NotFound")
_READS_VARIABLES = re.compile(r"\benviron\b|[gG]etenv|process\.env|env::var|LookupEnv")
_PATH = re.compile(r"""[^\s"'`:,()]{1,200}""")


def lacking(need: str, remedy: str, invocation: Invocation) -> str:
    return f"{need}; {remedy}." if invocation.is_own else f"{need}, which it cannot have here."


def excuse_for(
    error: str, printed: str, source: Source, project: Project, invocation: Invocation
) -> str | None:
    """What the user must do about it."""
    numbers = lines_named(error, project.file.name)
    failing = "\n".join(line for n in numbers[:1] for line in source.lines[n - 1 : n])
    is_usage = not numbers and _USAGE.search(f"{printed}\n{error}")
    lacks_one = _ARGUMENTS.search(failing) and _OUT_OF_RANGE.search(error)
    if not invocation.arguments and (is_usage or lacks_one):
        return lacking("It needs arguments", "give them after `--`", invocation)
    if _NO_NETWORK.search(error):
        return lacking("It needs the network", "if you trust it, add --no-sandbox", invocation)
    if not invocation.is_own:
        return None
    code, named = "\n".join(source.lines), _PATH.findall(f"{error} {failing}")
    for name in named if _NO_FILE.search(error) else ():
        if name in code and project.leaves_out(name):
            return f"It needs `{name}`, which is hidden or outside the project, so not in the copy."
    withheld = os.environ.keys() - {*invocation.variables, "HOME", "PATH", "_"}
    read = words("\n".join(filter(_READS_VARIABLES.search, source.lines)))
    if needed := withheld & read & words(f"{error} {failing}"):
        return f"It needs your variable `{min(needed)}`; pass it with --set {min(needed)}=VALUE."
    return None
