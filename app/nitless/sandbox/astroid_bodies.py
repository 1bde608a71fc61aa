"""Makes astroid build a function's body only when something looks inside it.

Most bodies, in the files that pylint checks and those that they import, are never looked at.
Only `pylint_driver.py` uses this, in pylint's process.
"""

import ast
from collections.abc import Iterator, Sequence
from typing import Any

from astroid import MANAGER, nodes
from astroid.builder import AstroidBuilder
from astroid.rebuilder import TreeRebuilder

_BLOCKS = ("body", "orelse", "finalbody", "handlers", "cases")
_HEADER_FIELDS = tuple(name for name in nodes.FunctionDef._astroid_fields if name != "body")
_build_function: Any = TreeRebuilder._visit_functiondef


class _BuiltOnUse:
    """Stands for an attribute until the function has one of its own."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __get__(self, function: nodes.FunctionDef, _: type) -> Any:
        if "_unbuilt" not in vars(function):
            raise AttributeError(self._name)
        _build_body(function)
        return vars(function)[self._name]


def _build_header(
    rebuilder: TreeRebuilder, kind: type, node: ast.FunctionDef, parent: nodes.NodeNG
) -> Any:
    if rebuilder._is_stub or _binds_outside(node.body):
        return _build_function(rebuilder, kind, node, parent)
    start = int(ast.get_docstring(node, clean=False) is not None)
    node.body, body = node.body[:start], node.body[start:]
    function = _build_function(rebuilder, kind, node, parent)
    state = vars(function)
    del state["body"]
    # Transforms visit every field, which would build it at once.
    state.update(_unbuilt=(body, state.pop("locals")), _astroid_fields=_HEADER_FIELDS)
    # Its class collects these from every method, and then uses only its own.
    state["_get_assign_nodes"] = list
    return function


def _build_body(function: nodes.FunctionDef) -> None:
    state = vars(function)
    body, state["locals"] = state.pop("_unbuilt")
    del state["_astroid_fields"]
    rebuilder, builder = TreeRebuilder(MANAGER), AstroidBuilder(MANAGER)
    function.body = [rebuilder.visit(statement, function) for statement in body]
    for statement, global_names in rebuilder._import_from_nodes:
        builder.add_from_names_to_locals(statement, global_names)
    for target in rebuilder._delayed_assattr:
        builder.delayed_assattr(target)
    state["body"] = [MANAGER.visit_transforms(statement) for statement in function.body]


def _binds_outside(body: Sequence[ast.AST]) -> bool:
    """Whether it sets an attribute or a global, which code that never calls it can see."""
    pending = list(body)
    while pending:
        statement = pending.pop()
        if isinstance(statement, ast.Global):
            return True
        for target in _targets(statement):
            if any(isinstance(each, ast.Attribute) for each in ast.walk(target)):
                return True
        for block in _BLOCKS:
            pending += getattr(statement, block, ())
    return False


def _targets(statement: ast.AST) -> Iterator[ast.AST]:
    targets = [getattr(statement, "target", None), *getattr(statement, "targets", ())]
    targets += [item.optional_vars for item in getattr(statement, "items", ())]
    return (each for each in targets if each and not isinstance(each, ast.Name | ast.Subscript))


def install() -> None:
    for owner, name, value in (
        (nodes.FunctionDef, "body", _BuiltOnUse("body")),
        (nodes.FunctionDef, "locals", _BuiltOnUse("locals")),
        (TreeRebuilder, "_visit_functiondef", _build_header),
        # It tokenises each header, only to point a message at the name.
        (TreeRebuilder, "_get_position_info", lambda *_: None),
    ):
        setattr(owner, name, value)
