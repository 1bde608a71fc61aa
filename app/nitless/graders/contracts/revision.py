"""Both sides of a changed file, and how a break in it is reported."""

import ast
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from nitless.change.model import FileChange
from nitless.change.outline import words
from nitless.finding import Place
from nitless.graders.contracts.program import Program, Symbol
from nitless.graders.contracts.scopes import Module, Site, decorators_of
from nitless.graders.contracts.timing import LAZY_ANNOTATIONS
from nitless.graders.contracts.users import Use, Users
from nitless.graders.grader import Alert
from nitless.graders.target import Targets
from nitless.graders.trees import Function, Located, alert_at
from nitless.sandbox.workspace import Workspace

_MOST_USERS, _MOST_JUDGED = 20, 300
# Any other may change what a function takes or gives.
_SEE_THROUGH = frozenset(
    {"staticmethod", "classmethod", "abstractmethod", "override", "final", "cache", "lru_cache"}
    | {"property", "cached_property"}
)
_RESHAPES = re.compile(
    r"(?i)context|task|fixture|command|group|pass_|with_|inject|provide|arg|param|option|patch"
    r"|overload|dispatch|register|deprecat|alias|rename|defer|callback|coroutine|sync|property"
)


class Pair(NamedTuple):
    symbol: Symbol
    old: Function
    new: Function


@dataclass(frozen=True, eq=False)
class Revision:
    workspace: Workspace
    program: Program
    users: Users
    file: FileChange
    # Empty for a new file.
    old: Module
    new: Module
    targets: Targets

    @cached_property
    def functions(self) -> list[Pair]:
        """Those that were edited, and whose callers get what their code says."""
        old, new = self.old.tree.functions, self.new.tree.functions
        return [
            Pair(self.symbol(name), old[name], new[name])
            for name in self._edited
            if name in old
            and name in new
            and _is_comparable(old[name], new[name])
            # A namesake is an overload, a setter or another platform's version.
            and "'" not in name
            and f"{name}'" not in new
        ]

    @cached_property
    def classes(self) -> list[str]:
        return [
            name for name in self._edited if self.old.is_class(name) and self.new.is_class(name)
        ]

    @cached_property
    def added_names(self) -> frozenset[str]:
        return words(" ".join(self.file.new.lines[line - 1] for line in self.file.added_lines))

    @cached_property
    def defers_annotations(self) -> bool:
        oldest = self.targets.declared_for(self.new.path, self.new.tree.source.python_text)
        return oldest is not None and oldest >= LAZY_ANNOTATIONS

    def symbol(self, name: str) -> Symbol:
        return Symbol(self.new.path, name)

    def idle_users(self, symbol: Symbol) -> list[Use]:
        """Those that the change left as they were."""
        idle = (use for use in self.users.of(symbol) if self.is_idle(use.site))
        return list(islice(idle, _MOST_JUDGED))

    def is_idle(self, site: Site) -> bool:
        return self.users.is_untouched(site.call or site)

    def is_edited(self, node: ast.stmt) -> bool:
        return not self.users.is_untouched(Site(self.new, node, ""))

    def is_added(self, node: Located) -> bool:
        return self.new.tree.source.git_line(node.lineno) in self.file.added_lines

    def at_cause(
        self, rule: str, message: str, causes: Iterable[Located], broken: Sequence[Site]
    ) -> Iterator[Alert]:
        """One alert on the first cause that was added. A deletion has no line to carry it."""
        if not (cause := next(filter(self.is_added, causes), None)):
            yield from at_users(rule, message, broken)
        elif broken:
            related = map(self.place, broken[:_MOST_USERS])
            yield alert_at(cause, f"contract/{rule}", self.new.path, message, related)

    def place(self, site: Site) -> Place:
        path = site.module.path
        return Place(path, self.workspace.source(path).git_line(site.line))

    @cached_property
    def _edited(self) -> list[str]:
        old, new = self.old.tree.definitions, self.new.tree.definitions
        return [
            n for n in new if n in old and self.old.lines_of(old[n]) != self.new.lines_of(new[n])
        ]


def at_users(rule: str, message: str, broken: Sequence[Site]) -> Iterator[Alert]:
    """Where an analyzer may see some of the same. Alerts with one cause then share a comment."""
    for site in broken[:_MOST_USERS]:
        if isinstance(site.node, ast.expr | ast.stmt):
            yield alert_at(site.node, f"contract/{rule}", site.module.path, message)


def _is_comparable(old: Function, new: Function) -> bool:
    """Most decorators, such as those that retry or log, pass arguments and result through."""
    was, now = (decorators_of(each) - _SEE_THROUGH for each in (old, new))
    return was == now and not any(map(_RESHAPES.search, now))


def is_plain(function: Function) -> bool:
    return decorators_of(function) <= _SEE_THROUGH
