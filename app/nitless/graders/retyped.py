"""Alerts that a new annotation brings about in code that runs just as it did.

A type checker believes an annotation, also one that is too narrow, such as a base class.
"""

import ast
import copy
from functools import cached_property

from nitless.change.model import Change
from nitless.change.outline import Statement
from nitless.graders.fault import Fault
from nitless.graders.touches import Touch, touches_in
from nitless.graders.trees import Function

# These decide what a dataclass's constructor takes.
_ACTIVE = frozenset({"ClassVar", "InitVar", "KW_ONLY"})


class Retyped:
    def __init__(self, change: Change) -> None:
        self._change = change

    def explains(self, fault: Fault) -> bool:
        file = self._change.by_path.get(fault.path)
        if fault.grader != "ty" or (file and fault.source is not file.new):
            return False
        if file and not file.added_lines.isdisjoint(fault.statement.lines):
            return False
        retyped, edited = self._names
        if not retyped or fault.subject in edited:
            return False
        function = fault.statement.function
        around = (
            [function, *fault.source.outline.body_of(function)] if function else [fault.statement]
        )
        used = frozenset().union(*(each.names for each in around))
        return not used.isdisjoint(retyped) and used.isdisjoint(edited)

    @cached_property
    def _names(self) -> tuple[set[str], set[str]]:
        """The definitions of which only annotations changed, and those with any other edit."""
        retyped, edited = set[str](), set[str]()
        for file in self._change.files:
            touches = list(touches_in(file)) if file.was_python else []
            forms = {touch: _form(touch) for touch in touches}
            old = {forms[touch] for touch in touches if touch.is_removal}
            new = {forms[t] for t in touches if not t.is_removal and _has_annotation(t.statement)}
            for touch in touches:
                statement = touch.statement
                if forms[touch] and forms[touch] in old and forms[touch] in new:
                    retyped |= statement.binds
                elif statement.function:
                    edited |= statement.function.binds
                    edited |= statement.binds if statement.keyword in ("self", "cls") else set()
                elif statement.keyword not in ("import", "from") or touch.is_removal:
                    edited |= touch.binds
        return retyped - edited, edited


def _has_annotation(statement: Statement) -> bool:
    return statement.keyword == "def" or any(isinstance(n, ast.AnnAssign) for n in statement.nodes)


def _form(touch: Touch) -> tuple[str, ...] | None:
    """A signature or an assignment without its annotations, and the definition that it is in."""
    statement = touch.statement
    if len(statement.nodes) < 2 or not _ACTIVE.isdisjoint(statement.names):
        return None
    parts: list[ast.AST]
    match statement.nodes[1]:
        case ast.Assign(targets=[target], value=value):
            parts = [target, value]
        case ast.AnnAssign(target=target, value=ast.expr() as value):
            parts = [target, value]
        case node if isinstance(node, Function):
            parts = [copy.deepcopy(node.args)]
            for each in ast.walk(parts[0]):
                if isinstance(each, ast.arg):
                    each.annotation = None
        case _:
            return None
    kind = "async" if isinstance(statement.nodes[1], ast.AsyncFunctionDef) else ""
    return statement.symbol, kind, *map(ast.dump, parts)
