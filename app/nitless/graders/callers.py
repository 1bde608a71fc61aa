"""The unchanged files that a change may have broken."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from nitless.change.outline import words
from nitless.config import Settings
from nitless.finding import Skipped
from nitless.graders.crowds import Crowds, Mentions
from nitless.graders.reach import Reach
from nitless.graders.touched import Touched
from nitless.sandbox.workspace import Workspace

_SUBCLASS = re.compile(r"^[ \t]*+class\s++(\w++)[^:(\n]*+\(([^:]*+)", re.MULTILINE)
_FROM_IMPORT = re.compile(r"^[ \t]*+from\s++[\w.]++\s++import\s*+(\([^()]*+|.*)", re.MULTILINE)
_ALIAS = re.compile(r"\b(\w++)\s++as\s++(\w++)")
# Each round reads the whole repository.
_MOST_ROUNDS = 5


@dataclass(frozen=True)
class Callers:
    paths: tuple[str, ...] = ()
    # For the report.
    left_out: tuple[Skipped, ...] = ()


def find_callers(workspace: Workspace, touched: Touched, settings: Settings) -> Callers:
    """Those of `users_of` that did not change, and that we would review.

    Of a name that very many files mention, only the likeliest users.
    """
    crowds = Crowds(workspace, settings)
    names = touched.names(crowds.noting(Reach(workspace).includes))
    paths = crowds.reviewable(_users(workspace, names, crowds.thinned))
    return Callers(tuple(paths), tuple(crowds.left_out()))


def users_of(workspace: Workspace, touched: Touched) -> list[str]:
    """The files that mention a touched name that they could get at, or one of its heirs."""
    return _users(workspace, touched.names(Reach(workspace).includes), lambda found: found)


def _users(
    workspace: Workspace, names: set[str], choose: Callable[[Mentions], Mentions]
) -> list[str]:
    users: set[str] = set()
    known, wanted = set(names), set(names)
    for _ in range(_MOST_ROUNDS):
        found = choose(workspace.mentioning(wanted))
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
