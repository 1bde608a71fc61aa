"""Iterators that are used as lists, and collections that shrink under a loop."""

import ast
from collections.abc import Iterator

from nitless.graders.changes.body import Body, text
from nitless.graders.changes.edited import Note
from nitless.graders.exits import leaves
from nitless.graders.syntax import dotted, last_name

_ONE_PASS = ("map", "filter", "zip")
_CONSUMERS = frozenset({"list", "tuple", "set", "sorted", "sum", "max", "min", "dict", "join"})
_MAY_STOP = frozenset({"any", "all", "next"})
_MOST_USES = 20


def _spent_iterators(body: Body) -> Iterator[Note]:
    calls = (call for name in _ONE_PASS for call in body.calls.get(name, ()))
    for value in (*body.all(ast.GeneratorExp), *calls):
        match body.parents[value]:
            case ast.Assign(targets=[ast.Name() as target]) if body.only_value(target) is value:
                if misuse := _misuse(target.id, body):
                    yield Note("spent-iterator", value.lineno, f"`{target.id}` {misuse}")


def _misuse(name: str, body: Body) -> str | None:
    passes: list[ast.stmt] = []
    for use in body.uses.get(name, [])[:_MOST_USES]:
        parent = body.parents[use]
        callee = last_name(parent.func) if isinstance(parent, ast.Call) else ""
        if callee == "len" or (isinstance(parent, ast.Subscript) and parent.value is use):
            return f"has no length or index, but line {use.lineno} wants one"
        if getattr(parent, "test", None) is use or isinstance(parent, ast.UnaryOp):
            return f"is true even if it is empty, but line {use.lineno} tests it"
        if getattr(parent, "iter", None) is not use and callee not in _CONSUMERS:
            continue
        blocks = [body.block_of(child) for _, child in body.around(use)]
        if any(earlier in block for earlier in passes for block in blocks):
            return f"is already used up when line {use.lineno} reads it"
        statement = body.statement_of(use)
        if not any(
            isinstance(n, ast.Break) or last_name(n) in _MAY_STOP for n in ast.walk(statement)
        ):
            passes.append(statement)
    return None


def _resized_views(body: Body) -> Iterator[Note]:
    """ruff sees this only where the loop is over the collection itself."""
    for node in (*body.all(ast.Subscript), *body.all(ast.Call)):
        if not (name := _shrunk_by(node)):
            continue
        loops = (o for o, child in body.around(node) if isinstance(o, ast.For) and child in o.body)
        if any(_viewed_by(loop) == name for loop in loops):
            block = body.block_of(body.statement_of(node))
            if not leaves(block) or isinstance(block[-1], ast.Continue):
                yield Note("resized-view", node.lineno, f"`{name}` is being iterated over")


def _shrunk_by(node: ast.AST) -> str:
    match node:
        case ast.Subscript(value=owner, ctx=ast.Del()):
            return dotted(owner)
        case ast.Call(func=ast.Attribute(value=owner, attr="pop" | "popitem" | "clear")):
            return dotted(owner)
    return ""


def _viewed_by(loop: ast.For) -> str:
    match loop.iter:
        case ast.Call(ast.Attribute(value=owner, attr="items" | "keys" | "values"), []):
            return dotted(owner)
        case ast.Call(ast.Name("range"), [ast.Call(ast.Name("len"), [owner])]):
            # Taking one item for each is a way to empty it.
            return dotted(owner) if f"{dotted(owner)}[{text(loop.target)}]" in text(loop) else ""
    return ""


RULES = (_spent_iterators, _resized_views)
