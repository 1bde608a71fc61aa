"""Code that was replaced by something that looks the same, and is not."""

import ast
import os
import re
from collections.abc import Iterator

from nitless.graders.changes.body import Body, Fact, mentioned, parts, quote, text
from nitless.graders.changes.edited import Edited, Note
from nitless.graders.syntax import last_name

# A safe function, an unsafe one that is called in the same way, and what that lets happen.
_STAND_INS = [
    (re.compile(safe), re.compile(unsafe), harm)
    for safe, unsafe, harm in (
        (r".*safe_join", r"(os\.path|posixpath)\.join", "lets `..` leave the folder"),
        (r".*send_from_directory", r".*send_file", "lets `..` leave the folder"),
        (r".*(realpath|\.resolve)", r".*(abspath|normpath|\.absolute)", "does not follow links"),
        (r"defusedxml\..*", r"l?xml\..{0,80}(parse\w*|fromstring)", "expands hostile entities"),
        (r".*SandboxedEnvironment", r"jinja2\.(Environment|Template)", "lets templates run code"),
        (r"secrets\..*|os\.urandom", r"random\.(?!System).*", "can be predicted"),
        (r".*\.fullmatch", r".*\.(match|search)", "accepts anything after a valid start"),
        (r".*format_html", r".*mark_safe", "escapes nothing"),
        (r"ssl\.create_default_context", r"ssl\.SSLContext", "may check no certificate"),
    )
]
_ANCHORED_START = re.compile(r"(\(\?[a-z]++\)|\((\?:)?|\s)*+(\^|\\A)")
_OPEN_END = re.compile(r"(?<!\\)\.\*[)\s]*+\Z")
_ANCHORED_END = re.compile(r"(?<!\\)(\$|\\[Zz])[)\s]*+\Z")
_CONSTANT_TIME = re.compile(r"compare_digest|constant_time_\w+|safe_str_cmp")
_NUMBER = re.compile(r"(?<!\[)\b(int|float|Decimal|timedelta)\b|Optional\[(int|float)\]")


def _unsafe_stand_ins(edited: Edited) -> Iterator[Note]:
    was, now = (
        {
            body.tree.qualified(calls[0].func) or callee: calls[0]
            for callee, calls in body.calls.items()
        }
        for body in (edited.old, edited.new)
    )
    for safe, unsafe, harm in _STAND_INS:
        lost = next((was[name] for name in was if safe.fullmatch(name)), None)
        if not lost or any(map(safe.fullmatch, now)) or _has_another_check(edited, unsafe):
            continue
        for name in filter(unsafe.fullmatch, now.keys() - was.keys()):
            is_pattern = name.endswith((".match", ".search"))
            if is_pattern and _needs_no_fullmatch(lost, now[name], edited):
                continue
            if not edited.has_moved(lost):
                message = f"{quote(now[name].func)} replaces {quote(lost.func)}, and {harm}"
                yield Note("unsafe-replacement", now[name].lineno, message)


def _needs_no_fullmatch(lost: ast.Call, call: ast.Call, edited: Edited) -> bool:
    """The pattern is now anchored, or it let anything follow before too."""
    was, now = map(_strings_behind, (lost, call), edited.versions.modules)
    has_start = last_name(call.func) == "match" or any(map(_ANCHORED_START.match, now))
    return has_start and any([*map(_ANCHORED_END.search, now), *map(_OPEN_END.search, was)])


def _strings_behind(call: ast.Call, module: Body) -> list[str]:
    """Those in it, and in the module's constants that it names."""
    sources = [call, *(value for name in mentioned(call) for value in module.values.get(name, ()))]
    return [
        os.fsdecode(node.value)
        for source in sources
        for node in ast.walk(source)
        if isinstance(node, ast.Constant) and isinstance(node.value, str | bytes)
    ]


def _has_another_check(edited: Edited, unsafe: re.Pattern[str]) -> bool:
    """A new test, other than the call itself, may do by hand what the safe one did."""
    return any(not unsafe.match(text(test)) for test in edited.new_tests)


def _timed_comparisons(edited: Edited) -> Iterator[Note]:
    for call in edited.old.all(ast.Call):
        if (
            not _CONSTANT_TIME.fullmatch(last_name(call.func))
            or text(call.func) in edited.new.calls
        ):
            continue
        names = {name for each in call.args for name in mentioned(each)} - {"self"}
        for node in edited.new.all(ast.Compare):
            is_plain = isinstance(node.ops[0], ast.Eq | ast.NotEq)
            if is_plain and all(mentioned(side) & names for side in (node.left, *node.comparators)):
                message = f"`==` replaces {quote(call.func)}, and its timing gives a secret away"
                yield Note("unsafe-replacement", node.lineno, message)


def _zero_as_none(edited: Edited) -> Iterator[Note]:
    """Of a parameter that is declared to be a number."""
    old, new = edited.old, edited.new
    was, now = _tested(old), _tested(new)
    for name, (parameter, _) in new.parameters.items():
        is_number = parameter.annotation and _NUMBER.search(text(parameter.annotation))
        exact = {f"{name} is None", f"{name} is not None"}
        if is_number and name in now and name not in was and exact & (was.keys() - now.keys()):
            message = f"`{name}` was compared with `None`, and is now tested for truth"
            yield Note("zero-as-none", now[name].lineno, message)


def _tested(body: Body) -> dict[str, ast.expr]:
    facts = (
        part for test in body.tests for way in (True, False) for part in parts(Fact(test, way))
    )
    found = [*(fact.test for fact in facts), *(each.values[0] for each in body.all(ast.BoolOp))]
    return {text(each): each for each in found}


def _lost_returns(edited: Edited) -> Iterator[Note]:
    old, new = edited.old, edited.new
    was, now = (each.returns and text(each.returns) for each in edited.functions)
    if was != now or now == "None" or not any(each.value for each in new.all(ast.Return)):
        return
    returned = {text(each.value) for each in old.all(ast.Return) if each.value}
    for statement in new.all(ast.Expr):
        code = text(statement)
        if code in returned and code not in old.simple and _ends_the_function(statement, new):
            message = f"{quote(statement)} was returned"
            yield Note("lost-return", statement.lineno, message)


def _ends_the_function(statement: ast.stmt, body: Body) -> bool:
    return all(
        not isinstance(outer, ast.For | ast.While | ast.AsyncFor)
        and any(
            getattr(outer, field, [None])[-1:] == [child]
            for field in ("body", "orelse", "handlers")
        )
        for outer, child in body.around(statement)
    )


RULES = (_unsafe_stand_ins, _timed_comparisons, _zero_as_none, _lost_returns)
