"""The unchanged files that a change may have broken."""

import re
from collections.abc import Iterator

from nitless.change.outline import words
from nitless.change.skipping import Skipping
from nitless.config import Settings
from nitless.graders.reach import Reach
from nitless.graders.touched import Touched
from nitless.sandbox.workspace import Workspace

_SUBCLASS = re.compile(r"^[ \t]*+class\s++(\w++)[^:(\n]*+\(([^:]*+)", re.MULTILINE)
_FROM_IMPORT = re.compile(r"^[ \t]*+from\s++[\w.]++\s++import\s*+(\([^()]*+|.*)", re.MULTILINE)
_ALIAS = re.compile(r"\b(\w++)\s++as\s++(\w++)")
# Each round reads the whole repository.
_MOST_ROUNDS = 5


def find_callers(workspace: Workspace, touched: Touched, settings: Settings) -> list[str]:
    """Those of `users_of` that did not change, and that we would review."""
    change = workspace.change
    paths = [
        path
        for path in users_of(workspace, touched)
        if change.base_entries.get(path) == change.head_entries[path] and path not in change.by_path
    ]
    skipping = Skipping(change.revisions.repository, change.revisions.base, settings, paths)
    return [
        path
        for path in paths
        if not skipping.by_path(path) and not skipping.by_header(path, workspace.read(path))
    ]


def users_of(workspace: Workspace, touched: Touched) -> list[str]:
    """The files that mention a touched name that they could get at, or one of its heirs."""
    names = touched.names(Reach(workspace).includes)
    users: set[str] = set()
    known, wanted = set(names), set(names)
    for _ in range(_MOST_ROUNDS):
        found = workspace.mentioning(wanted)
        users.update(found)
        wanted = {
            heir
            for path, held in found.items()
            for heir in _heirs(workspace.read(path).decode(errors="replace"), held)
        } - known
        known |= wanted
    return sorted(users)


def _heirs(text: str, names: frozenset[str]) -> Iterator[str]:
    """Subclasses and aliases, through which code uses a definition without naming it."""
    for subclass, bases in _SUBCLASS.findall(text):
        if not names.isdisjoint(words(bases)):
            yield subclass
    for imported in _FROM_IMPORT.findall(text):
        yield from (alias for name, alias in _ALIAS.findall(imported) if name in names)
