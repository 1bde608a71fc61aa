"""Input that a function turned away, and now lets through."""

import ast
import re
from collections.abc import Iterator
from functools import lru_cache

from nitless.graders.changes.body import Body, mentioned, messages_in, quote, text
from nitless.graders.changes.edited import Edited, Note
from nitless.graders.exits import leaves, rejects
from nitless.graders.syntax import dotted, last_name
from nitless.graders.trees import statements

_VALIDATOR = re.compile(r"_*(check|validate|verify|ensure|require)(_\w+)?|raise_for_status")
# These say what is not supported yet, or any more, and go when that changes.
_PASSING = re.compile(
    r"NotImplemented|ImportError|Deprecat|Skip|StopIteration|version_info|platform|PY\d"
    r"|(?i:not (yet |currently )?(supported|implemented)|no longer|removed|deprecated)"
)
# A guard that only skips or returns is often a shortcut. With these in it, it is none.
_DANGERS = re.compile(
    r"'\.\.[/\\']|pardir|is_?(sym)?link|issym|islnk|isabs|is_absolute|is_relative_to|commonpath"
    r"|realpath|\\[rn0]|\\x00|is_\w{0,80}(safe|allowed|trusted|valid)"
    r"|(?i:max_\w{0,80}(size|len|depth|bytes))"
)


def _lost_guards(edited: Edited) -> Iterator[Note]:
    old, new = edited.old, edited.new
    if _count_exits(new) >= _count_exits(old):
        return
    kept = {*map(text, new.tests)}
    for guard in old.all(ast.If):
        is_guard = rejects(guard.body) or (leaves(guard.body) and _DANGERS.search(text(guard.test)))
        if not is_guard or text(guard.test) in kept or _PASSING.search(text(guard)):
            continue
        if _is_raised_as_often(guard.body[-1], edited) or _repeats_an_annotation(guard.test, new):
            continue
        if any(map(edited.has_moved, (guard.test, *messages_in(guard.body[-1])))):
            continue
        if subject := _unchecked_subject(edited, guard.test):
            message = f"`{subject}` was turned away if {quote(guard.test)}"
            yield Note("lost-guard", edited.line_of(guard), message, lost_test=guard.lineno)


def _is_raised_as_often(refusal: ast.stmt, edited: Edited) -> bool:
    """Then another construct leads to it."""
    if not isinstance(refusal, ast.Raise) or not refusal.exc:
        return False
    was, now = (
        [each.exc and text(each.exc) for each in body.all(ast.Raise)].count(text(refusal.exc))
        for body in (edited.old, edited.new)
    )
    return now >= was


def _repeats_an_annotation(test: ast.expr, body: Body) -> bool:
    match test:
        case ast.UnaryOp(operand=ast.Call(ast.Name(id="isinstance"), [ast.Name(id=name), _])):
            return name in body.parameters and bool(body.parameters[name][0].annotation)
    return False


def _lost_validations(edited: Edited) -> Iterator[Note]:
    called = {last_name(each.func) for each in edited.new.all(ast.Call)}
    for statement in edited.old.all(ast.Expr):
        call = statement.value.value if isinstance(statement.value, ast.Await) else statement.value
        if not isinstance(call, ast.Call) or (name := last_name(call.func)) in called:
            continue
        if not _is_validator(name, edited) or edited.is_named_nearby(name):
            continue
        is_inlined = _count_exits(edited.new) > _count_exits(edited.old)
        if not is_inlined and (subject := _unchecked_subject(edited, call)):
            message = f"`{subject}` was checked by {quote(call)}"
            yield Note("lost-guard", edited.line_of(statement), message)


def _is_validator(name: str, edited: Edited) -> bool:
    """By its code, where this file had that, and otherwise by its name."""
    known = [each for each in edited.old.tree.functions.values() if each.name == name]
    if len(known) != 1:
        return bool(_VALIDATOR.fullmatch(name))
    steps = list(statements(known[0]))
    raises = [each for each in steps if isinstance(each, ast.Raise)]
    has_effects = any(
        isinstance(getattr(each, "value", None), ast.Call) and isinstance(each, ast.Expr)
        for each in steps
    )
    if any(edited.has_moved(message) for each in raises for message in messages_in(each)):
        return False
    is_lasting = not _PASSING.search(" ".join(map(text, raises)))
    return bool(raises) and is_lasting and (not has_effects or bool(_VALIDATOR.fullmatch(name)))


def _count_exits(body: Body) -> int:
    guards = sum(leaves(each.body) + rejects(each.orelse) for each in body.all(ast.If))
    return guards + len(body.all(ast.Assert))


def _unchecked_subject(edited: Edited, check: ast.expr) -> str | None:
    """A value that it looked at, if those go on as before and nothing else looks at them."""
    names = _inputs(edited, check)
    if not names or any(map(edited.is_redefined, names)):
        return None
    if any(_is_retyped(name, edited) for name in mentioned(check)):
        return None
    aliases = {dotted(value) for name in names for value in edited.new.values.get(name, ())}
    is_retested = any((names | aliases) & mentioned(test) for test in edited.new_tests)
    return None if is_retested or edited.is_handed_on(names) else min(names)


def _is_retyped(name: str, edited: Edited) -> bool:
    """A parameter's field that its class now declares otherwise, and so may validate."""
    owner, _, field = name.partition(".")
    parameter, _ = edited.new.parameters.get(owner, (None, None))
    kind = text(parameter.annotation) if parameter and parameter.annotation else ""
    was, now = (_fields(body.tree.definitions.get(kind)) for body in (edited.old, edited.new))
    return was.get(field) != now.get(field)


@lru_cache(maxsize=16)
def _fields(owner: ast.AST | None) -> dict[str, list[str]]:
    """Each with its type, and with a default only if that is a call such as `Field(gt=0)`."""
    return {
        dotted(each.target): [
            text(each.annotation),
            text(each.value) if isinstance(each.value, ast.Call) else "",
        ]
        for each in (owner.body if isinstance(owner, ast.ClassDef) else ())
        if isinstance(each, ast.AnnAssign)
    }


def _inputs(edited: Edited, check: ast.expr) -> set[str]:
    """Those still in use. A variable that went with the check stands for what it was made from."""
    old, new = edited.old, edited.new
    found, waiting = set(), sorted(mentioned(check) - {"self", "cls"})
    for name in waiting:
        is_local = name in old.parameters or name in old.values
        if is_local and new.reads[name]:
            found.add(name)
        elif name not in new.values:
            sources = {each for value in old.values.get(name, ()) for each in mentioned(value)}
            waiting += sorted(sources - {"self", "cls", *waiting})
    return found


RULES = (_lost_guards, _lost_validations)
