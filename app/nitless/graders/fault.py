"""A fault in one version of the code, however many tools saw it."""

import ast
from dataclasses import dataclass, field
from functools import cached_property

from nitless.change.outline import Statement
from nitless.change.source import Source, is_python
from nitless.finding import Place, Suggestion, source_of
from nitless.graders.catalog import Family
from nitless.graders.grader import Alert
from nitless.graders.syntax import call_at, dotted, last_name, nodes_over


@dataclass(frozen=True, eq=False, kw_only=True)
class Fault:
    family: Family = field(repr=False)
    alert: Alert
    # The name that it is about, where its family has one.
    subject: str
    source: Source = field(repr=False)
    statement: Statement
    lines: range

    @property
    def path(self) -> str:
        return self.alert.path

    @property
    def is_in_python(self) -> bool:
        return is_python(self.path, self.source.content)

    @property
    def grader(self) -> str:
        return source_of(self.alert.rule)

    @property
    def place(self) -> Place:
        return Place(self.path, self.lines.start)

    @property
    def kind(self) -> tuple[str, str]:
        return self.family.name, self.subject

    @property
    def fix(self) -> Suggestion | None:
        taken = ("safe", "any") if self.alert.fix_is_safe else ("any",)
        return self.alert.fix if self.family.takes_fix in taken else None

    @property
    def is_parse_error(self) -> bool:
        return self.alert.rule == self.family.parse_error

    @cached_property
    def nodes(self) -> list[ast.AST]:
        """The node that the alert points at, then those around it; none if that is not known."""
        return nodes_over(self.statement, self.alert.span) if self.alert.span else []

    @property
    def call(self) -> ast.Call | None:
        """The call that the alert is about."""
        return call_at(self.nodes[1:] if self.family.points_at_argument else self.nodes)

    @property
    def callee(self) -> str:
        return (dotted(self.call.func) or last_name(self.call.func)) if self.call else ""
