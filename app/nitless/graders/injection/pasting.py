"""Taking a built string apart, into the values that are pasted between its literal text."""

import ast
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from nitless.change.outline import Outline, Statement
from nitless.graders.assignments import assignments_to, names_behind

# A value, and the literal text just before it.
_Part = tuple[ast.expr, str]

_CONTEXT = 20
PERCENT_FIELD = re.compile(r"%(?:\((?P<key>\w*)\))?[-+ #\d.]*+(?P<kind>[a-zA-Z%])")
BRACE_FIELD = re.compile(r"\{(?P<key>\w*+)[^{}]*?(?::[^{}]*?(?P<kind>[df]))?\}|\{\{")
_KEEPS_TEXT = ("strip", "lstrip", "rstrip", "lower", "upper", "encode", "removesuffix")
_KEEPS_ITEMS = ("str", "list", "tuple", "sorted", "dedent")
_FROM_OUTSIDE = frozenset(
    {"request", "req", "GET", "POST", "query_params", "cookies", "input", "stdin", "argv"}
)


@dataclass(frozen=True, kw_only=True)
class Pasted:
    node: ast.expr
    statement: Statement
    outline: Outline
    before: str
    # What stands for it in the string itself, and the variables that carried it there.
    written: ast.expr
    carriers: frozenset[str] = frozenset()

    @property
    def is_from_outside(self) -> bool:
        """Whether it is plainly a request's or a user's. Otherwise nothing is known."""
        return not _FROM_OUTSIDE.isdisjoint(names_behind(self.node, self.statement, self.outline))


def pasted_into(string: ast.expr, statement: Statement, outline: Outline) -> Iterator[Pasted]:
    """All that is not literal, with local variables replaced by what they were given."""
    for node, before in _parts(string, ""):
        waiting = [
            Pasted(node=node, statement=statement, outline=outline, before=before, written=node)
        ]
        followed = set()
        while waiting:
            each = waiting.pop()
            if not isinstance(each.node, ast.Name):
                yield each
                continue
            name = each.node.id
            each = replace(each, carriers=each.carriers | {name})
            for given in assignments_to(name, each.statement, outline):
                if given.value is None:
                    yield each
                elif (given, each.before) not in followed:
                    followed.add((given, each.before))
                    waiting += [
                        replace(each, node=part, before=text, statement=given.statement)
                        for part, text in _parts(given.value, each.before)
                    ]


def _parts(string: ast.expr, before: str) -> Iterator[_Part]:
    waiting = [(string, before)]
    while waiting:
        node, before = waiting.pop()
        if (inner := _opened(node, before)) is None:
            yield node, before[-_CONTEXT:]
        else:
            waiting += reversed(inner)


def _opened(node: ast.expr, before: str) -> list[_Part] | None:
    """What an expression's text is made of, if its form tells."""
    parts: Sequence[ast.expr | None]
    match node:
        case ast.Constant():
            return []
        case ast.JoinedStr(values=values):
            return list(zip(values, [before, *map(_ending, values)], strict=False))
        case ast.BinOp(left=left, op=ast.Add(), right=right):
            return [(left, before), (right, _ending(left))]
        case ast.BinOp(left=left, op=ast.Mod(), right=right):
            return [(left, before), *_filled(left, PERCENT_FIELD, _percent_values(right))]
        case ast.BinOp(left=ast.Constant(value=str()) | ast.List() as repeated, op=ast.Mult()):
            parts = [repeated]
        case ast.Call():
            return _opened_call(node, before)
        case ast.List(elts=parts) | ast.Tuple(elts=parts) | ast.Set(elts=parts):
            pass
        case ast.BoolOp(values=parts):
            pass
        case ast.Dict():
            parts = [*node.keys, *node.values]
        case ast.IfExp():
            parts = [node.body, node.orelse]
        case ast.ListComp() | ast.GeneratorExp() | ast.SetComp():
            parts = [node.elt]
        case ast.Subscript(slice=ast.Constant(value=str())):
            return None
        case ast.FormattedValue() | ast.Starred() | ast.Subscript() | ast.NamedExpr():
            parts = [node.value]
        case _:
            return None
    return [(part, before) for part in parts if part]


def _opened_call(call: ast.Call, before: str) -> list[_Part] | None:
    match call.func:
        case ast.Attribute(value=template, attr="format"):
            values: dict[object, ast.expr] = dict(enumerate(call.args))
            values |= {keyword.arg or keyword: keyword.value for keyword in call.keywords}
            return [(template, before), *_filled(template, BRACE_FIELD, values)]
        case ast.Attribute(value=text, attr="replace"):
            return [(text, before), *((new, "") for new in call.args[1:2])]
        case ast.Attribute(value=ast.Constant(), attr="join"):
            return [(items, before) for items in call.args]
        case ast.Attribute(value=text, attr=method) if method in _KEEPS_TEXT:
            return [(text, before)]
        case ast.Name(id=name) | ast.Attribute(attr=name) if name in _KEEPS_ITEMS and call.args:
            return [(call.args[0], before)]
    return None


def _percent_values(values: ast.expr) -> dict[object, ast.expr]:
    if isinstance(values, ast.Dict):
        keys = (getattr(key, "value", key or object()) for key in values.keys)
        return dict(zip(keys, values.values, strict=True))
    return dict(enumerate(values.elts if isinstance(values, ast.Tuple) else [values]))


def _filled(
    template: ast.expr, field: re.Pattern[str], values: Mapping[object, ast.expr]
) -> Iterator[_Part]:
    """Each value where the template has it. One that is formatted as a number is no text."""
    text, unplaced = _ending(template), dict(values)
    is_countable = isinstance(template, ast.Constant) and not any(
        isinstance(value, ast.Starred) for value in values.values()
    )
    fields = (match for match in field.finditer(text) if match[0] not in ("%%", "{{"))
    for number, match in enumerate(fields if is_countable else ()):
        key = int(match["key"]) if (match["key"] or "").isdecimal() else match["key"] or number
        unplaced.pop(key, None)
        if key in values and match["kind"] not in ("d", "f"):
            yield values[key], text[max(0, match.start() - _CONTEXT) : match.start()]
    yield from ((value, "") for value in unplaced.values())


def _ending(node: ast.expr) -> str:
    """The literal text that an expression ends with."""
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add):
        node = node.right
    if isinstance(node, ast.JoinedStr) and node.values:
        node = node.values[-1]
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else ""
