"""What stands in front of a view: a decorator, a dependency, a mixin or a call of its own."""

import ast
import re
from collections.abc import Iterator

from nitless.graders.changes.body import Body, quote, text
from nitless.graders.changes.denials import DENIAL
from nitless.graders.changes.edited import Edited, Note, Versions
from nitless.graders.changes.permissions import RIGHTS
from nitless.graders.syntax import last_name
from nitless.graders.trees import Function, statements

_RULE = "lost-permission-check"
_GATE = re.compile(
    r"(?i)(login|(auth|staff)\w{0,80}|permissions?|admin|superuser|roles?|jwt|token|scopes?)"
    r"_?required|requires?_\w{0,80}(login|auth|perm|admin|role|scope|user|api_?key)"
    r"|(check|has|verify|ensure|assert)_\w{0,80}(permission|perm\b|access|csrf|owner|signature)"
    r"|\b(authenticated|authori[sz]e|permission_classes)\b|csrf_protect|user_?passes_?test"
    r"|\b(Depends|Security)\([\w.]*(auth|user|admin|token|key|perm)"
)
# Any other gate is likely to include this one.
_SIGNED_IN = re.compile(r"(?i)login|authenticated|(auth|jwt|token)_required|_user\)")
_DECIDES = re.compile(r"dispatch|initial|get_permissions|check_\w*permissions")


def _lost_gates(edited: Edited) -> Iterator[Note]:
    gate = _lost(*(_of_function(body) for body in (edited.old, edited.new)))
    if not gate or edited.is_handed_on(set()) or edited.has_moved(gate):
        return
    # As in a hook that runs before every request.
    if DENIAL.search(f"{edited.nearby.text} {edited.new_code}"):
        return
    if not any(RIGHTS.search(text(test)) for test in edited.new_tests):
        owner = edited.name.rpartition(".")[0]
        was, now = (body.tree.definitions.get(owner) for body in (edited.old, edited.new))
        if not (
            isinstance(was, ast.ClassDef) and isinstance(now, ast.ClassDef) and _gained(was, now)
        ):
            message = f"`{edited.functions[1].name}` was behind {quote(gate)}"
            yield Note(_RULE, edited.line_of(gate), message)


def lost_by_classes(versions: Versions) -> Iterator[Note]:
    for was, now in versions.classes():
        gate = _lost(_of_class(was), _of_class(now))
        # It may have become the project's default, or gone to a base class.
        if (
            not gate
            or _gained(was, now)
            or (last_name(gate) or text(gate)) in versions.around.added_code
        ):
            continue
        if _on_methods(now) <= _on_methods(was):
            line = min((each.lineno for each in _settings(now)), default=now.lineno)
            yield Note(_RULE, line, f"`{now.name}` was behind {quote(gate)}")


def _lost(was: list[ast.expr], now: list[ast.expr]) -> ast.expr | None:
    """A gate that is gone, if no other took its place."""
    kept = {*map(text, now)}
    gone = (each for each in was if text(each) not in kept)
    needed = (each for each in gone if not kept or not _SIGNED_IN.search(text(each)))
    return next(needed, None) if kept <= {*map(text, was)} else None


def _of_function(body: Body) -> list[ast.expr]:
    found = [*getattr(body.scope, "decorator_list", ())]
    for parameter, default in body.parameters.values():
        found += [e for e in (parameter.annotation, default) if e and "Depends(" in text(e)]
    calls = (each.value for each in body.all(ast.Expr))
    awaited = (each.value if isinstance(each, ast.Await) else each for each in calls)
    own = [c for c in awaited if isinstance(c, ast.Call) and _GATE.search(text(c.func))]
    return [*_among(found), *own]


def _of_class(kind: ast.ClassDef) -> list[ast.expr]:
    listed = (each for setting in _settings(kind) for each in _permissions(setting.value))
    return [*_among([*kind.bases, *kind.decorator_list]), *listed]


def _among(candidates: list[ast.expr]) -> Iterator[ast.expr]:
    for each in candidates:
        match each:
            case ast.Call(func=callee, args=[listed]) if last_name(callee) == "permission_classes":
                yield from _permissions(listed)
            case ast.Call(keywords=keywords) if any(k.arg == "dependencies" for k in keywords):
                listed = next(k.value for k in keywords if k.arg == "dependencies")
                yield from (
                    _among(getattr(listed, "elts", [])) if hasattr(listed, "elts") else [listed]
                )
            case _ if _GATE.search(re.sub(r"'[^']*'", "", text(each))):
                yield each


def _settings(kind: ast.ClassDef) -> list[ast.Assign | ast.AnnAssign]:
    return [
        each
        for each in kind.body
        if isinstance(each, ast.Assign | ast.AnnAssign)
        and text(each.targets[0] if isinstance(each, ast.Assign) else each.target)
        == "permission_classes"
    ]


def _permissions(listed: ast.expr | None) -> list[ast.expr]:
    """Of Django REST framework."""
    return [e for e in getattr(listed, "elts", [listed]) if e and last_name(e) != "AllowAny"]


def _gained(was: ast.ClassDef, now: ast.ClassDef) -> bool:
    """Whether the class has something new that can refuse a caller for all of its methods."""
    before, after = (
        {
            *map(text, (*kind.bases, *kind.decorator_list, *_of_class(kind))),
            *(each.name for each in _methods(kind) if _DECIDES.fullmatch(each.name)),
        }
        for kind in (was, now)
    )
    return not after <= before


def _on_methods(kind: ast.ClassDef) -> set[tuple[str, str]]:
    return {(m.name, text(gate)) for m in _methods(kind) for gate in _among(m.decorator_list)}


def _methods(kind: ast.ClassDef) -> list[Function]:
    return [each for each in statements(kind) if isinstance(each, Function)]


RULES = (_lost_gates,)
