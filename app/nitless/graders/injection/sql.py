"""Whether a string is SQL, and whether what is pasted into it is a value."""

import ast
import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

from nitless.change.outline import Outline, Statement
from nitless.graders.injection.pasting import Pasted
from nitless.graders.syntax import last_name, spine, words_in

_RUNS_SQL = re.compile(r"execute\w*|exec_\w+|raw|\w*query|\w{0,80}sql\w*|fetch(all|one|row|val)?")
_CAPITALS = re.compile(r"\b(SELECT|INSERT|UPDATE|DELETE)\b")
_OPENING = re.compile(
    r"(?:[\s(?]|--.*\n)*+(select|insert|update|delete|with|explain|create)\b", re.IGNORECASE
)
# A pasted value reads as `?0`.
_NAME = r"""(?:[\w."`\[\]]|\?0)++"""
_CLAUSE = re.compile(
    rf"\bfrom\s++(\(|{_NAME}(\s++(as\s++)?\w++)?\s*+($|[;,)]|\?0|\b(where|join|inner|left|right"
    rf"|cross|order|group|limit|union|using|returning)\b))"
    rf"|\binto\s++{_NAME}\s*+(\(|\?0|values\b|select\b)|\bset\s++({_NAME}\s*+=|\?0|\()",
    re.IGNORECASE,
)
_SENTENCE = re.compile(r"\s*[A-Z][a-z]+ (?!.*([*=(]|\b(?i:where)\b))", re.DOTALL)

_OPERAND = re.compile(r"(table|tbl|col|column|schema|placeholder|q?mark)s?(names?)?")
_FRAGMENT = re.compile(r"(field|clause|sql|(sub)?query)s?(names?)?")
_DATA = re.compile(r"(id|value|param|arg|text|term)s?")
_IN_QUOTES = re.compile(r"""((=|<|>|\blike)\s*['"]|[(,]\s*')%*$""", re.IGNORECASE)
_COMPARED = re.compile(r"(=|<|>|\blike)\s*$", re.IGNORECASE)


def built_string(chain: Sequence[ast.AST]) -> ast.expr | None:
    """The whole expression that the first node of a chain helps to build."""
    for node, parent in pairwise(chain):
        is_link = isinstance(parent, ast.BinOp | ast.JoinedStr | ast.FormattedValue | ast.Attribute)
        if not is_link and getattr(parent, "func", None) is not node:
            return node if isinstance(node, ast.expr) else None
    return None


def is_prose(string: ast.expr, chain: Sequence[ast.AST]) -> bool:
    """The tools ask only for "select" before "from", which English also has."""
    taker = chain[chain.index(string) + 1]
    if isinstance(taker, ast.Call) and _RUNS_SQL.fullmatch(last_name(taker.func)):
        return False
    text = template(string)
    return not _CAPITALS.search(text) and not is_sql(text)


def is_sql(text: str) -> bool:
    """Whether a `template` has the form of a statement."""
    is_statement = _OPENING.match(text.removeprefix("?0")) and _CLAUSE.search(text)
    return bool(is_statement) and not _SENTENCE.match(text)


def is_structure(pasted: Pasted) -> bool:
    """Table and column names cannot be parameters, so they have to be pasted in."""
    if _is_constant(pasted.node):
        return True
    labels = [".".join(spine(pasted.node)[-2:]), *pasted.carriers]
    is_named = any(label.isupper() for label in (last_name(pasted.node), *pasted.carriers)) or any(
        _names_structure(label, pasted.before) for label in labels
    )
    return is_named and (not pasted.is_from_outside or _is_vetted(pasted))


def _is_constant(node: ast.expr) -> bool:
    """A table of constants gives only its own values, whoever chooses the key."""
    if isinstance(node, ast.Call):
        is_lookup = last_name(node.func) == "get"
        if not is_lookup or not all(isinstance(each, ast.Constant) for each in node.args[1:]):
            return False
    names = spine(node)
    return len(names) > 1 and names[0].isupper()


def _names_structure(label: str, before: str) -> bool:
    words = words_in(label)
    if not words or _DATA.fullmatch(words[-1]) or _IN_QUOTES.search(before):
        return False
    return any(map(_OPERAND.fullmatch, words)) or (
        any(map(_FRAGMENT.fullmatch, words)) and not _COMPARED.search(before)
    )


def _is_vetted(pasted: Pasted) -> bool:
    """Whether the function asks if it is one of the allowed names."""
    function = pasted.statement.function
    return bool(function and not _looked_up(pasted.outline, function).isdisjoint(pasted.carriers))


@lru_cache(maxsize=8)
def _looked_up(outline: Outline, function: Statement) -> set[str | None]:
    return {
        getattr(node.left, "id", None)
        for statement in outline.body_of(function)
        for node in statement.nodes
        if isinstance(node, ast.Compare) and isinstance(node.ops[0], ast.In | ast.NotIn)
    }


def template(string: ast.expr) -> str:
    """Its literal text, with a mark for each pasted value."""
    text, waiting = [], [string]
    while waiting:
        match waiting.pop():
            case ast.Constant(value=str() as literal):
                text.append(re.sub(r"%s|%\(\w+\)s|\{\w*\}", "?0", literal))
            case ast.JoinedStr(values=values):
                waiting += reversed(values)
            case ast.BinOp(left=left, op=op, right=right):
                waiting += [right, left] if isinstance(op, ast.Add) else [left]
            case ast.Call(func=ast.Attribute(value=left, attr=method)) if method != "join":
                waiting.append(left)
            case _:
                text.append("?0")
    return "".join(text)
