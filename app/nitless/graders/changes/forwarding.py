"""Parameters that a function takes, and that no longer get where they went."""

import ast
import re
from collections.abc import Iterator

from nitless.graders.changes.body import Body, mentioned, quote, text
from nitless.graders.changes.edited import Edited, Note
from nitless.graders.syntax import last_name

_ON_PURPOSE = re.compile(r"(?i)deprecat|unused|ignored|no longer|no effect|compatib|ARG00|locals\(")


def _dropped_arguments(edited: Edited) -> Iterator[Note]:
    old, new = edited.old, edited.new
    for callee, calls in old.calls.items():
        later = new.calls.get(callee, [])
        for before, after in zip(calls, later, strict=True) if len(calls) == len(later) else ():
            was, now = _arguments(before), _arguments(after)
            # Then the value may not be wanted there any more.
            is_redefined = was - now and last_name(after.func) in edited.versions.around.redefined
            for keyword, value in was - now:
                name = value.removeprefix("self.")
                is_setting = value in new.parameters or (name != value and name == keyword)
                is_unread = value in new.parameters and not new.reads[value]
                # A call that gained something may get the value in another form.
                is_lost = is_unread or (is_setting and keyword == name and not now - was)
                if is_lost and not _is_on_purpose(edited, name) and not is_redefined:
                    message = f"`{value}` used to be passed to {quote(after.func)}"
                    yield Note("dropped-parameter", after.lineno, message)


def _arguments(call: ast.Call) -> set[tuple[str | None, str]]:
    given = (each.value if isinstance(each, ast.Starred) else each for each in call.args)
    return {
        *((None, text(each)) for each in given),
        *((k.arg, text(k.value)) for k in call.keywords),
    }


def _is_on_purpose(edited: Edited, name: str) -> bool:
    function = edited.functions[1]
    lines = edited.new.tree.source.lines[function.lineno - 1 : function.end_lineno]
    is_excused = (
        name in ("self", "cls") or name.startswith("_") or _ON_PURPOSE.search("\n".join(lines))
    )
    is_reworked = edited.is_named_nearby(name)
    return bool(is_excused) or is_reworked or edited.new.reads[name] >= edited.old.reads[name] > 0


def _ignored_parameters(edited: Edited) -> Iterator[Note]:
    """A constructor's, as other functions often take what an interface demands."""
    old, new, function = edited.old, edited.new, edited.functions[1]
    for name, (parameter, _) in new.parameters.items() if function.name == "__init__" else ():
        if new.reads[name] or parameter in (function.args.vararg, function.args.kwarg):
            continue
        if (old.reads[name] or name not in old.parameters) and not _is_on_purpose(edited, name):
            line = edited.line_of(old.uses[name][0]) if name in old.uses else parameter.lineno
            yield Note("dropped-parameter", line, f"`{name}` is accepted, but nothing reads it")


def _forgotten_in_recursion(edited: Edited) -> Iterator[Note]:
    new, function = edited.new, edited.functions[1]
    added = [
        n
        for n, (_, default) in new.parameters.items()
        if default and n not in edited.old.parameters
    ]
    is_method = next(iter(new.parameters), "") in ("self", "cls")
    callee = f"{next(iter(new.parameters))}.{function.name}" if is_method else function.name
    for name in added:
        for call in new.calls.get(callee, ()):
            if not _may_give(call, name, new, is_method) and not _is_decided_by(call, name, new):
                message = f"`{name}` is new, and the recursive call leaves it at its default"
                yield Note("dropped-parameter", call.lineno, message)


def _may_give(call: ast.Call, name: str, body: Body, is_method: bool) -> bool:
    position = list(body.parameters).index(name) - is_method
    is_spread = any(isinstance(each, ast.Starred) for each in call.args)
    return (
        is_spread or len(call.args) > position or any(k.arg in (name, None) for k in call.keywords)
    )


def _is_decided_by(call: ast.Call, name: str, body: Body) -> bool:
    """As where it is applied once, at the top, and the function calls itself for the rest."""
    return name in mentioned(body.statement_of(call)) or any(
        mentioned(fact.test) == {name} for fact in body.facts_at(call)
    )


RULES = (_dropped_arguments, _ignored_parameters, _forgotten_in_recursion)
