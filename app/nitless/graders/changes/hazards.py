"""Slips with one of Python's own operators, types or functions."""

import ast
import re
from collections.abc import Iterator

from nitless.graders.changes.body import Body, leaves, mentioned, quote, text
from nitless.graders.changes.edited import Note
from nitless.graders.syntax import dotted, last_name

_ONE_PASS = frozenset({"map", "filter", "zip"})
_CONSUMERS = frozenset("list tuple set sorted sum max min dict join".split())  # noqa: SIM905
_HOLDS_STRINGS_TOO = frozenset({"Sequence", "Iterable", "Collection", "Container"})
_PRIVATE_MODE = re.compile(
    r"384|256|448|0?o?[467]00|(stat\.)?S_I(RUSR|READ)( \| (stat\.)?S_IW\w+)?"
)


def _reversed_operators(body: Body) -> Iterator[Note]:
    for node in body.all(ast.Assign):
        first = node.value
        while isinstance(first, ast.BinOp):
            first = first.left
        if not isinstance(first, ast.UnaryOp) or not isinstance(first.op, ast.UAdd | ast.USub):
            continue
        source = body.tree.source
        line = source.lines[source.git_line(first.lineno) - 1].encode()
        around = line[max(0, first.col_offset - 2) : first.col_offset + 2]
        # `x=-1` and `x = -1` are negative numbers. Nobody writes `x =- 1` for one.
        if re.fullmatch(rb" =[-+] | =\+.|.=\+[ a-z_]", around):
            sign = "+" if isinstance(first.op, ast.UAdd) else "-"
            message = f"{quote(node.targets[0])} is followed by `={sign}`, not `{sign}=`"
            yield Note("reversed-operator", node.lineno, message)


def _spent_iterators(body: Body) -> Iterator[Note]:
    lazy = [*body.all(ast.GeneratorExp), *(c for n in _ONE_PASS for c in body.calls.get(n, ()))]
    for value in lazy:
        match body.parents[value]:
            case ast.Assign(targets=[ast.Name() as target]) if body.only_value(target) is value:
                if misuse := _misuse(target, body):
                    yield Note("spent-iterator", value.lineno, f"`{target.id}` {misuse}")


def _misuse(target: ast.Name, body: Body) -> str | None:
    uses = [n for n in body.all(ast.Name) if n.id == target.id and n is not target]
    passes: list[ast.stmt] = []
    for use in sorted(uses, key=lambda each: (each.lineno, each.col_offset)):
        parent = body.parents[use]
        callee = last_name(parent.func) if isinstance(parent, ast.Call) else ""
        if callee == "len" or (isinstance(parent, ast.Subscript) and parent.value is use):
            return f"has no length or index, but line {use.lineno} wants one"
        if use in body.tests or isinstance(parent, ast.UnaryOp):
            return f"is true even if it is empty, but line {use.lineno} tests it"
        is_loop = isinstance(parent, ast.For | ast.comprehension) and parent.iter is use
        if not is_loop and callee not in _CONSUMERS:
            continue
        if any(
            body.parents[earlier] is outer and earlier in _block_of(child, outer)
            for earlier in passes
            for outer, child in body.around(use)
        ):
            return f"is already used up when line {use.lineno} reads it"
        statement = body.statement_of(use)
        if not any(
            isinstance(each, ast.Break) or last_name(each) in ("any", "all", "next")
            for each in ast.walk(statement)
        ):
            passes.append(statement)
    return None


def _block_of(child: ast.AST, parent: ast.AST) -> list[ast.stmt]:
    blocks = (getattr(parent, field, None) for field in ("body", "orelse", "finalbody"))
    return next((block for block in blocks if isinstance(block, list) and child in block), [])


def _strings_as_collections(body: Body) -> Iterator[Note]:
    """One value or several are allowed, and the test for several lets a string through."""
    branches: list[ast.If | ast.IfExp] = [*body.all(ast.If), *body.all(ast.IfExp)]
    for branch in branches:
        match branch.test:
            case ast.Call(ast.Name(id="isinstance"), [value, kind]) if last_name(
                kind
            ) in _HOLDS_STRINGS_TOO and (name := dotted(value)):
                parameter, _ = body.parameters.get(name, (None, None))
                declared = text(parameter.annotation) if parameter and parameter.annotation else ""
                is_excluded = any(
                    name in mentioned(f.test) and "str" in text(f.test)
                    for f in body.facts_at(branch)
                )
                comparisons = [text(c) for c in body.all(ast.Compare)]
                is_either = any(c.endswith(f" in {name}") for c in comparisons) and any(
                    c.endswith(f"= {name}") for c in comparisons
                )
                may_be_text = re.search(
                    r"\bstr\b", re.sub(r"(?<!Union)(?<!Optional)\[[^][]*\]", "", declared)
                )
                if not is_excluded and (may_be_text or (is_either and declared in ("", "Any"))):
                    message = f"`{name}` passes {quote(branch.test)} when it is one string"
                    yield Note("string-as-collection", branch.test.lineno, message)


def _double_closes(body: Body) -> Iterator[Note]:
    """Of a descriptor. A file object can be closed twice."""
    closes = [call for call in body.calls.get("os.close", ()) if call.args]
    for block in body.all(ast.Try) if closes[1:] else ():
        inside, final = (
            [
                call
                for call in closes
                if any(outer is block and child in part for outer, child in body.around(call))
            ]
            for part in (block.body, block.finalbody)
        )
        for again in final:
            names = {dotted(again.args[0])}
            names |= {
                text(e)
                for v in body.values.get(dotted(again.args[0]), ())
                for e in getattr(v, "elts", ())
            }
            twice = [dotted(c.args[0]) for c in inside if dotted(c.args[0]) in names]
            is_tracked = set(body.facts_at(again)) - set(body.facts_at(block))
            if twice and not is_tracked and len(body.values.get(twice[0], ())) <= 1:
                yield Note(
                    "closed-twice",
                    again.lineno,
                    f"`{twice[0]}` is closed in `try`, and again in `finally`",
                )


def _late_permissions(body: Body) -> Iterator[Note]:
    for call in body.calls.get("os.chmod", ()):
        if (
            len(call.args) != 2
            or not _PRIVATE_MODE.fullmatch(text(call.args[1]))
            or "os.umask" in body.calls
        ):
            continue
        for opening in body.calls.get("open", ()):
            given = [*map(text, opening.args)]
            is_created = given[:1] == [text(call.args[0])] and re.match(
                "'[wx]", "".join(given[1:2])
            )
            if (
                is_created
                and opening.lineno < call.lineno
                and not any(k.arg == "opener" for k in opening.keywords)
            ):
                yield Note(
                    "late-permissions",
                    opening.lineno,
                    f"{quote(call.args[0])} is made private only on line {call.lineno}",
                )


def _resized_views(body: Body) -> Iterator[Note]:
    for loop in body.all(ast.For):
        match loop.iter:
            case ast.Call(ast.Attribute(value=owner, attr="items" | "keys" | "values"), []) if (
                dotted(owner)
            ):
                for node in ast.walk(ast.Module(loop.body, [])):
                    if (
                        _removes_from(node, dotted(owner))
                        and isinstance(node, ast.expr)
                        and node in body.parents
                    ):
                        statement = body.statement_of(node)
                        block = _block_of(statement, body.parents[statement])
                        if not leaves(block) or isinstance(block[-1], ast.Continue):
                            yield Note(
                                "resized-view",
                                node.lineno,
                                f"`{dotted(owner)}` is being iterated over",
                            )


def _removes_from(node: ast.AST, name: str) -> bool:
    match node:
        case ast.Subscript(value=owner, ctx=ast.Del()):
            return dotted(owner) == name
        case ast.Call(func=ast.Attribute(value=owner, attr="pop" | "popitem" | "clear")):
            return dotted(owner) == name
    return False


RULES = (
    _reversed_operators,
    _spent_iterators,
    _strings_as_collections,
    _double_closes,
    _late_permissions,
    _resized_views,
)
