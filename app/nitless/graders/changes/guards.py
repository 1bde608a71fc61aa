"""A test for `None`, a length, a key or zero that is gone, though a use still relies on it."""

import ast
import re
from collections.abc import Iterator
from contextlib import suppress

from nitless.change.parsing import UNPARSABLE, parse_python
from nitless.graders.changes.body import Body, Fact, mentioned, quote, text
from nitless.graders.changes.edited import Edited, Note
from nitless.graders.syntax import dotted, last_name

_MAY_GIVE_NONE = frozenset({"get", "getenv", "first", "fetchone"})
_MATCHING = frozenset({"match", "search", "fullmatch"})
_REFUSES_NONE = re.compile(
    r"len|int|float|open|sorted|list|set|tuple|sum|enumerate|(pathlib\.)?Path|json\.loads"
    r"|os\.(path\.\w+|makedirs|remove|stat)"
)
_FAILURES = {
    "none": {"AttributeError", "TypeError"},
    "item": {"LookupError", "KeyError", "IndexError"},
    "empty": {"ValueError", "LookupError", "KeyError", "IndexError"},
    "zero": {"ArithmeticError", "ZeroDivisionError"},
}


def _unguarded_uses(edited: Edited) -> Iterator[Note]:
    old, new = edited.old, edited.new
    kept = {*map(text, (*new.tests, *new.all(ast.Compare)))}
    kept.update(text(each) for node in new.all(ast.BoolOp) for each in node.values)
    kept.update(text(node.operand) for node in new.all(ast.UnaryOp))
    guarded: dict[tuple[str, str], Fact] = {}
    for node, kind, subject in _risky_uses(old):
        for fact in old.facts_at(node):
            if _protects(fact, kind, subject, node):
                guarded[kind, text(node)] = fact
    reported: set[str] = set()
    for node, kind, subject in _risky_uses(new) if guarded else ():
        lost, name = guarded.get((kind, text(node))), text(subject)
        if not lost or name in reported or text(lost.test) in kept:
            continue
        names = mentioned(subject) - {"self"}
        is_checked = any(
            _looks_at(test, name, kind) and not _is_of_another_key(test, node)
            for test in (*edited.new_tests, *(f.test for f in new.facts_at(node)))
        )
        if is_checked or new.caught_at(node) & {*_FAILURES[kind], "Exception", "BaseException"}:
            continue
        if any(map(edited.is_redefined, mentioned(node))) or edited.has_moved(lost.test):
            continue
        if not edited.is_handed_on(names) and (kind != "none" or _may_be_none(subject, node, new)):
            reported.add(name)
            message = f"{quote(node)} relied on the test {quote(lost.test)}"
            line = old.statement_of(lost.test).lineno
            yield Note("lost-check", node.lineno, message, lost_test=line)


def _lost_defaults(edited: Edited) -> Iterator[Note]:
    """`a.get(key, default)` that became `a[key]`."""
    old, new = edited.old, edited.new
    was, now = _defaulted(old), _defaulted(new)
    known = {*map(text, old.all(ast.Subscript))} if was else set()
    for node in new.all(ast.Subscript) if was else ():
        code, name = text(node), dotted(node.value)
        if code not in was or code in now or code in known or not isinstance(node.ctx, ast.Load):
            continue
        is_handled = new.caught_at(node) & {*_FAILURES["item"], "Exception", "BaseException"}
        # Any other new mention of the mapping or the key may be what puts it there.
        is_prepared = (
            new.reads[name] > old.reads[name] or text(node.slice)[1:-1] in edited.nearby.text
        )
        if is_handled or is_prepared or edited.is_redefined(name) or edited.is_handed_on({name}):
            continue
        if not any(name in text(fact.test) for fact in new.facts_at(node)):
            yield Note("lost-check", node.lineno, f"{quote(node)} replaces {quote(was[code])}")


def _defaulted(body: Body) -> dict[str, ast.Call]:
    """Look-ups of a fixed key that have a default, by how they would be written without one."""
    found = {}
    for call in body.all(ast.Call):
        match call:
            case ast.Call(ast.Attribute(owner, "get"), [ast.Constant(str()) as key, _]) if dotted(
                owner
            ):
                found[f"{dotted(owner)}[{text(key)}]"] = call
    return found


def _looks_at(test: ast.expr, name: str, kind: str) -> bool:
    """To read an attribute of a value is not to test it for `None`."""
    end = r"(?![\w.])" if kind == "none" else r"(?!\w)"
    return name in text(test) and bool(re.search(rf"(?<![\w.]){re.escape(name)}{end}", text(test)))


def _is_of_another_key(test: ast.expr, use: ast.expr) -> bool:
    match test, use:
        case ast.Compare(ast.Constant(tested), [ast.In() | ast.NotIn()]), ast.Subscript(
            slice=ast.Constant(used)
        ):
            return bool(tested != used)
    return False


def _risky_uses(body: Body) -> Iterator[tuple[ast.expr, str, ast.expr]]:
    """Each with how it can fail, and the value on which that depends."""
    for node in body.nodes:
        match node:
            case ast.Attribute(value=value) if dotted(value):
                yield node, "none", value
            case ast.Subscript(value=value, ctx=ast.Load() | ast.Del()) if dotted(value):
                yield node, "none", value
                if not isinstance(node.slice, ast.Slice):
                    yield node, "item", value
            case ast.Call(callee, [value, *_]) if dotted(value) and _REFUSES_NONE.fullmatch(
                dotted(callee)
            ):
                yield node, "none", value
            case ast.For(iter=value) | ast.comprehension(iter=value) if dotted(value):
                yield value, "none", value
            case ast.Call(ast.Name("max" | "min"), [items], keywords) if dotted(items):
                if all(each.arg == "key" for each in keywords):
                    yield node, "empty", items
            case ast.Call(ast.Attribute(items, "pop" | "popleft" | "popitem"), []) if dotted(items):
                yield node, "empty", items
            case ast.BinOp(
                _, ast.Div() | ast.FloorDiv() | ast.Mod(), ast.Call(ast.Name("len"), [items])
            ):
                yield node, "zero", items
            case ast.BinOp(_, ast.Div() | ast.FloorDiv() | ast.Mod(), divisor):
                yield node, "zero", divisor


def _protects(fact: Fact, kind: str, subject: ast.expr, use: ast.expr) -> bool:
    test, name = text(fact.test), text(subject)
    if name not in test:
        return False
    if kind == "none":
        return test in ((name, f"{name} is not None") if fact.holds else (f"{name} is None",))
    if isinstance(use, ast.Subscript):
        key = text(use.slice)
        if test == f"{key} {'in' if fact.holds else 'not in'} {name}":
            return True
        is_end = key in ("0", "-1") and test == name and fact.holds
        return is_end or (f"len({name})" in test and (key in test or key.lstrip("-").isdigit()))
    is_compared = re.fullmatch(rf"(len\()?{re.escape(name)}\)? (==|!=|>|<=) 0(\.0)?", test)
    # `text % values` is no division.
    may_format = isinstance(use, ast.BinOp) and isinstance(use.op, ast.Mod) and use.right is subject
    return bool(is_compared) or (test == name and fact.holds and not may_format)


def _allows_none(annotation: ast.expr | None) -> bool:
    """The value itself, and not merely its items."""
    match annotation:
        case ast.Constant(str() as quoted):
            with suppress(*UNPARSABLE):
                statements = parse_python(quoted).body
                return any(_allows_none(getattr(each, "value", None)) for each in statements)
        case ast.BinOp(left, ast.BitOr(), right):
            return _allows_none(left) or _allows_none(right)
        case ast.Subscript(kind, ast.Tuple(members)) if last_name(kind) in ("Union", "Annotated"):
            return any(map(_allows_none, members[: 1 if last_name(kind) == "Annotated" else None]))
        case ast.Subscript(kind):
            return last_name(kind) == "Optional"
    return isinstance(annotation, ast.Constant) and annotation.value is None


def _may_be_none(subject: ast.expr, use: ast.expr, body: Body) -> bool:
    """Only on this function's own evidence, as a needless test is often removed."""
    name = text(subject)
    sources = list(body.values.get(name, ()))
    declared = body.all(ast.AnnAssign) if len(sources) == 1 else []
    if any(dotted(each.target) == name and _allows_none(each.annotation) for each in declared):
        return True
    if name in body.parameters:
        parameter, default = body.parameters[name]
        # The annotation of `*args` is that of its items.
        if _allows_none(parameter.annotation) and not body.is_starred(name):
            return not sources
        sources = [default] if default and not sources else []
    # What is looped over or measured is no match of a pattern, whatever its source is called.
    is_opened = isinstance(use, ast.Attribute | ast.Subscript) and use is not subject
    givers = _MAY_GIVE_NONE | _MATCHING if is_opened else _MAY_GIVE_NONE
    return any(
        (isinstance(each, ast.Constant) and each.value is None)
        or (
            isinstance(each, ast.Call)
            and last_name(each.func) in givers
            and (len(each.args) < 2 or not last_name(each.func).startswith("get"))
        )
        for each in sources
    )


RULES = (_unguarded_uses, _lost_defaults)
