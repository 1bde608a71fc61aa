"""Finding and naming syntax nodes. Nothing here recurses, as reviewed code may be deep."""

import ast
import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from operator import attrgetter

from nitless.change.outline import Position, Statement

Span = tuple[Position, Position]


def nodes_over(statement: Statement, span: Span) -> list[ast.AST]:
    """The innermost node that covers a span of the file, then those around it."""
    start, end = map(statement.position_in_nodes, span)
    if not statement.nodes or not start or not end:
        return []
    parents: dict[ast.AST, ast.AST] = {}
    innermost, covering = None, [statement.nodes[0]]
    for node in covering:
        for child in _children_at(node, start):
            if isinstance(child, ast.expr | ast.stmt | ast.keyword):
                last = child.end_lineno or 0, child.end_col_offset or 0
                if (child.lineno, child.col_offset) > start or last < end:
                    continue
                innermost = child
            parents[child] = node
            covering.append(child)
    chain: list[ast.AST] = [innermost] if innermost else []
    while chain and chain[-1] in parents:
        chain.append(parents[chain[-1]])
    return chain


def _children_at(node: ast.AST, start: tuple[int, int]) -> Iterator[ast.AST]:
    """Of a long literal, only the item that could hold a position, as each may have a fault."""
    if isinstance(node, ast.List | ast.Tuple | ast.Set):
        groups = [node.elts]
    elif isinstance(node, ast.Dict):
        groups = [list(filter(None, node.keys)), node.values]
    else:
        yield from ast.iter_child_nodes(node)
        return
    for items in groups:
        if after := bisect_right(items, start, key=attrgetter("lineno", "col_offset")):
            yield items[after - 1]


def call_at(chain: Sequence[ast.AST]) -> ast.Call | None:
    """The call that is the first node of a chain, or that calls it."""
    match chain:
        case [ast.Call() as call, *_]:
            return call
        case [callee, ast.Call() as call, *_] if call.func is callee:
            return call
    return None


def spine(node: ast.AST) -> list[str]:
    """The names along an expression: `a.b(x)["c"]` has a, b and c."""
    names = []
    while True:
        match node:
            case ast.Attribute(value=node, attr=name):
                names.append(name)
            case ast.Subscript(value=node, slice=key):
                if isinstance(key, ast.Constant) and isinstance(key.value, str):
                    names.append(key.value)
            case ast.Call(func=node):
                pass
            case ast.Name(id=name):
                return [name, *reversed(names)]
            case _:
                return names[::-1]


def dotted(node: ast.AST) -> str:
    """`a.b.c` as text; empty for anything but a name and its attributes."""
    root = node
    while isinstance(root, ast.Attribute):
        root = root.value
    return ".".join(spine(node)) if isinstance(root, ast.Name) else ""


def last_name(node: ast.AST | None) -> str:
    match node:
        case ast.Name(id=name) | ast.Attribute(attr=name):
            return name
    return ""


def is_prose(node: ast.AST) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def first_line(statement: ast.stmt) -> int:
    return min(each.lineno for each in (statement, *getattr(statement, "decorator_list", ())))


def words_in(name: str) -> list[str]:
    """In lower case, whether it is written with capitals or underscores."""
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)]
