"""Conditions whose answer is always the same."""

import ast
import re
from collections.abc import Iterator

from nitless.graders.changes.body import Body, quote, text
from nitless.graders.changes.edited import Note
from nitless.graders.syntax import dotted

_RULE = "constant-condition"
_CONSTANT_NAME = re.compile(r"(\w+\.)+[A-Z][A-Z\d_]+")


def _constant_conditions(body: Body) -> Iterator[Note]:
    # Elsewhere, `a == b or "no"` chooses a value.
    comparing = [
        each
        for each in body.all(ast.BoolOp)
        if isinstance(body.parents[each], ast.Return | ast.Assign)
        and all(isinstance(value, ast.Compare) for value in each.values)
    ]
    for test in (*body.tests, *comparing):
        for node in _logical_parts(test):
            if why := _why_constant(node):
                yield Note(_RULE, node.lineno, f"{quote(node)} {why}")


def _logical_parts(test: ast.expr) -> Iterator[ast.expr]:
    waiting = [test]
    while waiting:
        yield (node := waiting.pop())
        if isinstance(node, ast.BoolOp):
            waiting += node.values
        elif isinstance(node, ast.UnaryOp):
            waiting.append(node.operand)


def _why_constant(node: ast.expr) -> str | None:
    match node:
        case ast.BoolOp(ast.Or(), values) if any(map(_is_truthy, values)) and any(
            isinstance(v, ast.Compare) for v in values
        ):
            return "is always true, as `or` takes the bare value for a condition of its own"
        case ast.BoolOp(op=ast.Or()) if _has_rivals(node.values, ast.NotEq):
            return "is always true, as no value equals both"
        case ast.BoolOp(op=ast.And()) if _has_rivals(node.values, ast.Eq):
            return "is never true, as no value equals both"
        case ast.BoolOp(ast.And(), [first, second]) if _gap(first, second) > 0:
            return "is never true, as no number is within both limits"
        case ast.BoolOp(ast.Or(), [first, second]) if _gap(first, second) < 0:
            return "is always true, as every number is within one of the limits"
        case ast.Compare(ast.Call(func=ast.Name(id="len")), [ast.GtE() | ast.Lt() as op], [limit]):
            if text(limit) == "0":
                when = "never" if isinstance(op, ast.Lt) else "always"
                return f"is {when} true, as no length is negative"
    return None


def _is_truthy(node: ast.expr) -> bool:
    """A bare `True` is there on purpose, if only for a while."""
    return isinstance(node, ast.Constant) and bool(node.value) and node.value is not True


def _has_rivals(values: list[ast.expr], operator: type[ast.cmpop]) -> bool:
    """Whether one variable is compared with two different constants."""
    first: dict[str, object] = {}
    for value in values:
        match value:
            case ast.Compare(left, [op], [right]) if isinstance(op, operator) and dotted(left):
                is_fixed = isinstance(right, ast.Constant) or _CONSTANT_NAME.fullmatch(
                    dotted(right)
                )
                fixed = right.value if isinstance(right, ast.Constant) else (dotted(right),)
                if is_fixed and first.setdefault(dotted(left), fixed) != fixed:
                    return True
    return False


def _gap(*tests: ast.expr) -> int:
    """The sign of a variable's lower limit less its upper one. Zero, unless it has both."""
    lower, upper = {}, {}
    for test in tests:
        match test:
            case ast.Compare(left, [op], [ast.Constant(int(limit) | float(limit))]) if dotted(left):
                if isinstance(op, ast.Gt | ast.GtE):
                    lower[dotted(left)] = limit
                elif isinstance(op, ast.Lt | ast.LtE):
                    upper[dotted(left)] = limit
    return sum((lower[n] > upper[n]) - (lower[n] < upper[n]) for n in lower if n in upper)


def _repeated_branches(body: Body) -> Iterator[Note]:
    for start in body.all(ast.If):
        if getattr(body.parents[start], "orelse", None) == [start] and isinstance(
            body.parents[start], ast.If
        ):
            continue
        seen: set[str] = set()
        branch = start
        while branch.orelse or seen:
            # A call can give another answer the second time.
            calls = (n for n in ast.walk(branch.test) if isinstance(n, ast.Call | ast.Await))
            is_pure = all(dotted(getattr(c, "func", c)) in ("isinstance", "len") for c in calls)
            if is_pure and text(branch.test) in seen:
                message = (
                    f"{quote(branch.test)} is never true here, as an earlier branch tests the same"
                )
                yield Note(_RULE, branch.test.lineno, message)
            seen.add(text(branch.test))
            if len(branch.orelse) != 1 or not isinstance(branch.orelse[0], ast.If):
                break
            branch = branch.orelse[0]


RULES = (_constant_conditions, _repeated_branches)
