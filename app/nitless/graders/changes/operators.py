"""An operator that is written backwards, or that treats a string otherwise than was meant."""

import ast
import re
from collections.abc import Iterator

from nitless.graders.changes.body import Body, mentioned, quote, text
from nitless.graders.changes.edited import Note
from nitless.graders.syntax import dotted, last_name

# From two bytes before the sign to one after. Nobody writes `x =- 1` for a negative number.
_BACKWARDS = re.compile(rb" =[-+] | =\+.|.=\+[ a-z_]")
_HOLDS_STRINGS_TOO = frozenset({"Sequence", "Iterable", "Collection", "Container"})
_TYPE_ARGUMENTS = re.compile(r"(?<!Union)(?<!Optional)\[[^][]*\]")


def _reversed_operators(body: Body) -> Iterator[Note]:
    for node in body.all(ast.Assign):
        first, source = node.value, body.tree.source
        while isinstance(first, ast.BinOp):
            first = first.left
        if not isinstance(first, ast.UnaryOp) or not isinstance(first.op, ast.UAdd | ast.USub):
            continue
        line = source.lines[source.git_line(first.lineno) - 1].encode()
        around = line[max(0, first.col_offset - 2) : first.col_offset + 2]
        is_counting = around[1:3] == b"=+" and len(body.values.get(dotted(node.targets[0]), ())) > 1
        # `x =+x` rounds a decimal.
        is_own = text(first.operand) == text(node.targets[0])
        if not is_own and (_BACKWARDS.fullmatch(around) or is_counting):
            sign = "+" if isinstance(first.op, ast.UAdd) else "-"
            message = f"{quote(node.targets[0])} is followed by `={sign}`, not `{sign}=`"
            yield Note("reversed-operator", node.lineno, message)


def _strings_as_collections(body: Body) -> Iterator[Note]:
    """One value or several are allowed, and the test for several lets a string through."""
    for call in body.calls.get("isinstance", ()):
        is_whole_test = getattr(body.parents[call], "test", None) is call
        if not is_whole_test or len(call.args) != 2 or isinstance(body.parents[call], ast.Assert):
            continue
        name, kind = dotted(call.args[0]), last_name(call.args[1])
        if name and kind in _HOLDS_STRINGS_TOO and _may_be_a_string(name, body):
            tests = (fact.test for fact in body.facts_at(call))
            if not any(name in mentioned(test) and "str" in text(test).lower() for test in tests):
                message = f"`{name}` passes {quote(call)} when it is one string"
                yield Note("string-as-collection", call.lineno, message)


def _may_be_a_string(name: str, body: Body) -> bool:
    """It is declared so, or is both searched with `in` and compared as a single value."""
    parameter, _ = body.parameters.get(name, (None, None))
    declared = text(parameter.annotation) if parameter and parameter.annotation else "Any"
    if declared != "Any":
        return name not in body.values and bool(
            re.search(r"\bstr\b", _TYPE_ARGUMENTS.sub("", declared))
        )
    kinds = {
        type(parent.ops[0])
        for use in body.uses.get(name, ())
        if isinstance(parent := body.parents[use], ast.Compare) and parent.left is not use
    }
    return bool(kinds & {ast.In, ast.NotIn} and kinds & {ast.Eq, ast.NotEq})


RULES = (_reversed_operators, _strings_as_collections)
