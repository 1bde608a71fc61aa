"""What a local name may hold, from its assignments in the same function."""

import ast
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache

from nitless.change.outline import Outline, Statement

_ADDING_METHODS = ("append", "extend", "insert", "add", "update", "setdefault")
# Assignments either way. Past these, a name may hold anything.
_REACH = 50


class _Effect(Enum):
    # A plain assignment, after which earlier values are gone.
    REPLACES = auto()
    DEFINES = auto()
    ADDS = auto()
    # A comprehension's variable, which only its own statement sees.
    LENDS = auto()


@dataclass(frozen=True, eq=False)
class Assignment:
    statement: Statement
    # None if it comes from elsewhere, as a parameter does.
    value: ast.expr | None
    effect: _Effect = _Effect.DEFINES


def assignments_to(name: str, user: Statement, outline: Outline) -> list[Assignment]:
    """Those whose value a statement may see. There is always one."""
    every = _assignments(outline, user.function).get(name, [])
    here = bisect_right(every, user.lines.start, key=lambda each: each.statement.lines.start)
    known = every[max(0, here - _REACH) : here + _REACH]
    if lent := [a for a in known if a.effect == _Effect.LENDS and a.statement is user]:
        return lent
    around = {None, *user.blocks()}
    is_in_loop = any(block.keyword in ("for", "while") for block in user.blocks())
    seen = []
    for each in reversed(known):
        distance = user.lines.start - each.statement.lines.start
        if each.effect == _Effect.LENDS or (distance < 0 and not is_in_loop):
            continue
        seen.append(each)
        if each.effect == _Effect.REPLACES and distance > 0 and each.statement.parent in around:
            return seen
    is_parameter = user.function is not None and name in user.function.names
    if is_parameter or here > _REACH or all(each.effect == _Effect.ADDS for each in seen):
        seen.append(Assignment(user, None))
    return seen


def names_behind(node: ast.AST, user: Statement, outline: Outline) -> set[str]:
    """Every name and attribute in an expression, and in what its variables were given."""
    names, followed, waiting = set(), set(), [(node, user)]
    while waiting:
        value, statement = waiting.pop()
        for part in ast.walk(value):
            if isinstance(part, ast.Attribute):
                names.add(part.attr)
            elif isinstance(part, ast.Name):
                names.add(part.id)
                for each in assignments_to(part.id, statement, outline):
                    if each.value and each not in followed:
                        followed.add(each)
                        waiting.append((each.value, each.statement))
    return names


@lru_cache(maxsize=8)
def _assignments(outline: Outline, function: Statement | None) -> dict[str, list[Assignment]]:
    index = defaultdict(list)
    for statement in outline.body_of(function) if function else outline.statements:
        if not function and statement.function:
            continue
        for name in () if statement.nodes else statement.names:
            index[name].append(Assignment(statement, None))
        for target, value, effect in _stores(statement):
            for name in _names_stored(target):
                index[name].append(Assignment(statement, value, effect))
    return dict(index)


def _stores(statement: Statement) -> Iterator[tuple[ast.expr, ast.expr | None, _Effect]]:
    for node in statement.nodes:
        match node:
            case ast.Assign(value=value) | ast.AnnAssign(value=ast.expr() as value):
                # `if a: b = c` is also one statement here.
                is_whole = node is statement.nodes[1]
                for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
                    if isinstance(target, ast.Subscript):
                        yield target.value, value, _Effect.ADDS
                        yield target.value, target.slice, _Effect.ADDS
                    else:
                        yield target, value, _Effect.REPLACES if is_whole else _Effect.DEFINES
            case ast.AugAssign(target=target, value=value):
                yield target, value, _Effect.ADDS
            case (
                ast.NamedExpr(target=target, value=value)
                | ast.For(target=target, iter=value)
                | ast.AsyncFor(target=target, iter=value)
                | ast.withitem(optional_vars=ast.expr() as target, context_expr=value)
            ):
                yield target, value, _Effect.DEFINES
            case ast.comprehension(target=target, iter=value):
                yield target, value, _Effect.LENDS
            case ast.Call(func=ast.Attribute(value=target, attr=attr)) if attr in _ADDING_METHODS:
                for value in (*node.args, *(keyword.value for keyword in node.keywords)):
                    yield target, value, _Effect.ADDS
            case ast.Global(names=names) | ast.Nonlocal(names=names):
                yield from ((ast.Name(name), None, _Effect.DEFINES) for name in names)


def _names_stored(target: ast.expr) -> Iterator[str]:
    targets = [target]
    for each in targets:
        match each:
            case ast.Name(id=name):
                yield name
            case ast.Tuple(elts=parts) | ast.List(elts=parts):
                targets += parts
            case ast.Starred(value=part):
                targets.append(part)
