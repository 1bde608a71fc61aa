"""An expression that lost what was around it: an escape, an `await` or a copy."""

import ast
import re
from collections.abc import Iterator

from nitless.graders.changes.body import Body, logs, mentioned, quote, text
from nitless.graders.changes.edited import Edited, Note
from nitless.graders.syntax import dotted, last_name

_ESCAPE = re.compile(
    r"_?(\w{1,80}_)?(escape|quote|quote_plus|quoteattr|saniti[sz]e)(_\w+)?|secure_filename|urlquote"
)
_SPECIAL = re.compile(r"""b?['"](\\r|\\n|\\r\\n|\\x00|[<>&"']|\.\./?)['"]""")
_KEEPS = re.compile("task|future|gather|append|add|soon")
_OF_A_FUTURE = ("add_done_callback", "cancel", "close", "__await__")
_COPIERS = frozenset({"list", "dict", "set", "copy.copy", "copy.deepcopy"})
_MUTATORS = frozenset(
    "append extend insert remove pop popitem clear update setdefault add discard sort".split()  # noqa: SIM905
)


def _lost_escapes(edited: Edited) -> Iterator[Note]:
    was, now = (
        {call: value for call in body.all(ast.Call) if (value := _escaped(call))}
        for body in (edited.old, edited.new)
    )
    kept = {*map(text, now.values())}
    for call, value in was.items() if len(now) < len(was) else ():
        names = mentioned(value) - {"self"}
        if not names or text(value) in kept or edited.is_handed_on(names):
            continue
        if edited.is_named_nearby(last_name(call.func)):
            continue
        statement = edited.old.statement_of(call)
        bare = text(statement).replace(text(call), text(value))
        is_in_place = bare == f"{text(value)} = {text(value)}" and edited.new.reads[text(value)]
        is_pasted = text(value) in _pasted(edited.new) - _pasted(edited.old)
        if is_in_place or is_pasted or bare.partition("\n")[0] in _statements(edited.new):
            message = f"{quote(value)} went through {quote(call.func)}"
            yield Note("lost-escape", edited.line_of(call), message)


def _escaped(call: ast.Call) -> ast.expr | None:
    """The value that it makes safe, if it is such a call."""
    if _ESCAPE.fullmatch(last_name(call.func)):
        return call.args[0] if call.args else None
    value: ast.expr = call
    while isinstance(value, ast.Call) and isinstance(value.func, ast.Attribute):
        if (
            value.func.attr != "replace"
            or not value.args
            or not _SPECIAL.fullmatch(text(value.args[0]))
        ):
            break
        value = value.func.value
    return None if value is call else value


def _pasted(body: Body) -> set[str]:
    """The values that go into a string as they are, other than for a log or an error."""
    found = [each.value for each in body.all(ast.FormattedValue) if each.conversion != ord("r")]
    for each in body.all(ast.BinOp):
        if isinstance(each.op, ast.Add | ast.Mod):
            found += [each.left, *getattr(each.right, "elts", [each.right])]
    for call in body.all(ast.Call):
        if last_name(call.func) == "format":
            found += [*call.args, *(each.value for each in call.keywords)]
    values = (each for each in found if not isinstance(each, ast.BinOp))
    return {text(each) for each in values if not _is_a_report(body.statement_of(each))}


def _is_a_report(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Raise) or logs(getattr(statement, "value", None))


def _statements(body: Body) -> set[str]:
    headers = (text(each).partition("\n")[0] for each in body.all(ast.With, ast.If, ast.For))
    return {*body.simple, *headers}


def _lost_awaits(edited: Edited) -> Iterator[Note]:
    old, new = edited.old, edited.new
    if not isinstance(new.scope, ast.AsyncFunctionDef):
        return
    for callee, calls in old.calls.items():
        if not all(isinstance(old.parents[call], ast.Await) for call in calls):
            continue
        # The change may have made it an ordinary function, or the variable another object.
        is_rewritten = last_name(calls[0].func) in edited.versions.around.redefined
        if is_rewritten or any(map(edited.is_redefined, mentioned(calls[0].func))):
            continue
        for call in new.calls.get(callee, ()):
            if _is_taken_for_its_result(call, new):
                yield Note("lost-await", call.lineno, f"{quote(call.func)} used to be awaited")


def _is_taken_for_its_result(call: ast.Call, body: Body) -> bool:
    """A coroutine that is passed on or stored may be awaited there."""
    match body.parents[call]:
        case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
            return not any(_is_awaited_or_kept(use, body) for use in body.uses.get(name, ()))
        case ast.Expr() | ast.Return() | ast.If() | ast.UnaryOp() | ast.BoolOp() | ast.Compare():
            return True
        case ast.Subscript() | ast.BinOp() | ast.For() | ast.Assign(targets=[ast.Tuple()]):
            return True
        case ast.AugAssign() | ast.While() | ast.Assert() | ast.FormattedValue():
            return True
        case ast.Attribute(attr=name):
            # A query is refined before it is awaited, and a future has methods of its own.
            return name not in _OF_A_FUTURE and not _is_awaited_or_kept(call, body)
    return False


def _is_awaited_or_kept(use: ast.expr, body: Body) -> bool:
    return any(
        isinstance(outer, ast.Await) or _KEEPS.search(last_name(getattr(outer, "func", None)))
        for outer, _ in body.around(use)
    )


def _lost_copies(edited: Edited) -> Iterator[Note]:
    """Of an argument or an attribute, which is then changed."""
    old, new = edited.old, edited.new
    for name, values in old.values.items():
        original = _copied(values[0], old) if len(values) == 1 and "." not in name else None
        if not original or not (original in old.parameters or original.startswith("self.")):
            continue
        now = [*map(text, new.values.get(name, ()))]
        is_shared = now == [original] or (not now and name == original and name in new.parameters)
        is_star = any(each and each.arg == original for each in _starred(new))
        change = _first_change(name, new) if is_shared and not is_star else None
        if change and not edited.has_moved(values[0]):
            message = f"`{original}` was copied first, and {quote(change)} changes it"
            yield Note("lost-copy", edited.line_of(values[0]), message)


def _starred(body: Body) -> list[ast.arg | None]:
    return [] if isinstance(body.scope, ast.Module) else [body.scope.args.kwarg]


def _copied(value: ast.expr, body: Body) -> str:
    match value:
        case ast.Call(func=ast.Attribute(value=original, attr="copy"), args=[]):
            return dotted(original)
        case ast.Call(func=callee, args=[original]) if body.tree.qualified(callee) in _COPIERS:
            return dotted(original)
        case ast.Subscript(value=original, slice=ast.Slice(lower=None, upper=None, step=None)):
            return dotted(original)
    return ""


def _first_change(name: str, body: Body) -> ast.AST | None:
    for node in body.nodes:
        match node:
            case ast.Call(func=ast.Attribute(value=ast.Name(id=used), attr=method)) if (
                used == name and method in _MUTATORS
            ):
                return node
            case ast.Subscript(value=ast.Name(id=used), ctx=ast.Store() | ast.Del()) if (
                used == name
            ):
                return body.statement_of(node)
    return None


RULES = (_lost_escapes, _lost_awaits, _lost_copies)
