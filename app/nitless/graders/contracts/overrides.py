"""An override and the method that it overrides, of which only one changed."""

import ast
from collections.abc import Iterator

from nitless.change.source import is_test
from nitless.graders.contracts.kinds import gives_plain_values, is_coroutine
from nitless.graders.contracts.program import Kind, Symbol
from nitless.graders.contracts.revision import Pair, Revision, at_users, is_plain
from nitless.graders.contracts.scopes import Site, is_property, outer
from nitless.graders.contracts.signatures import Signature, as_method
from nitless.graders.contracts.users import may_mean
from nitless.graders.grader import Alert
from nitless.graders.trees import Function, alert_at, tree_of


def broken_overrides(revision: Revision) -> Iterator[Alert]:
    for pair in revision.functions:
        is_method = revision.new.is_class(outer(pair.symbol.name))
        if is_method and not pair.new.name.startswith("__") and _form(pair.old) != _form(pair.new):
            yield from _left_behind(revision, pair)
            yield from _gone_astray(revision, pair)
    for name in revision.classes:
        yield from _renamed(revision, name)


def _form(method: Function) -> tuple[Signature, bool, bool]:
    return as_method(method), is_coroutine(method), is_property(method)


def _left_behind(revision: Revision, pair: Pair) -> Iterator[Alert]:
    base, name = revision.symbol(outer(pair.symbol.name)), pair.new.name
    for module, heir in revision.users.heirs(base, name):
        override = module.tree.functions.get(f"{heir}.{name}")
        if not override or not is_plain(override) or _clash(pair.old, override):
            continue
        site = Site(module, override, heir)
        # A new test may show that the old form is still put up with.
        if is_test(module.path) and not revision.users.is_untouched(site):
            continue
        clash = _clash(pair.new, override) or _outgrown(pair, override)
        calls = [] if clash else _failing_calls(revision, base, pair.new, override)
        if clash or any(not _failed_before(revision, c, pair.old, override) for c in calls):
            message = f"`{name}` in `{heir}` {clash or _refusal(calls[0], override)}"
            yield from at_users("override", message, [site])


def _gone_astray(revision: Revision, pair: Pair) -> Iterator[Alert]:
    heir, name = revision.symbol(outer(pair.symbol.name)), pair.new.name
    base = revision.program.owner(heir._replace(kind=Kind.SUPER), name)
    method = revision.program.node(Symbol(base.path, f"{base.name}.{name}")) if base else None
    module = revision.program.module(base.path) if base else None
    if not base or not module or not isinstance(method, Function) or not is_plain(method):
        return
    # If the base changed too, the override is found from there.
    if not revision.users.is_untouched(Site(module, method, base.name)) and _has_new_form(
        revision, base, method
    ):
        return
    clash = None if _clash(method, pair.old) else _clash(method, pair.new)
    calls = [] if clash else _failing_calls(revision, base, method, pair.new)
    calls = [call for call in calls if not _failed_before(revision, call, method, pair.old)]
    if clash or calls:
        message = f"`{name}` in `{heir.name}` {clash or _refusal(calls[0], pair.new)}"
        related = map(revision.place, calls[:1] or [Site(module, method, base.name)])
        yield alert_at(pair.new, "contract/override", heir.path, message, related)


def _has_new_form(revision: Revision, base: Symbol, method: Function) -> bool:
    earlier = tree_of(revision.workspace.change.by_path[base.path].old)
    old = earlier.functions.get(f"{base.name}.{method.name}") if earlier else None
    return old is not None and _form(old) != _form(method)


def _clash(base: Function, override: Function) -> str | None:
    """How they differ whatever the call, in words."""
    if is_property(base) != is_property(override):
        return f"is {'' if is_property(override) else 'not '}a property, unlike the one in its base"
    plain = base if is_coroutine(override) else override
    # A plain method may return an awaitable, or stand for either kind.
    if is_coroutine(base) != is_coroutine(override) and gives_plain_values(plain):
        is_generator = isinstance(plain, ast.AsyncFunctionDef)
        if not is_generator and (plain is override or not _allows_either(base)):
            return f"is {'not ' if plain is override else ''}`async`, unlike the one in its base"
    return None


def _outgrown(pair: Pair, override: Function) -> str | None:
    """Whether every call that fits the base now fails on it."""
    old, new, takes = map(as_method, (pair.old, pair.new, override))
    needed = len(new.required.intersection(new.positional))
    if takes == old and not takes.takes_more and needed > len(takes.positional):
        added = next(name for name in new.positional if name not in takes.positional)
        return f"lacks `{added}`, which its base now requires"
    return None


def _allows_either(base: Function) -> bool:
    return base.returns is not None and not isinstance(base.returns, ast.Constant | ast.Name)


def _failing_calls(
    revision: Revision, base: Symbol, method: Function, override: Function
) -> list[Site]:
    """Those that are meant for any instance of the base."""
    takes, override_takes = as_method(method), as_method(override)
    if takes == override_takes:
        return []
    return [
        site.call
        for site, receiver in revision.users.reads(base, method.name)
        if site.call and isinstance(call := site.call.node, ast.Call)
        if takes.fits(call) and not override_takes.fits(call)
        if (_may_be_heir(site, receiver, base) if receiver else may_mean(site, base))
    ]


def _may_be_heir(site: Site, receiver: Symbol, base: Symbol) -> bool:
    """An object that is made on the spot is of the base itself."""
    if receiver != base._replace(kind=Kind.INSTANCE):
        return False
    variable = getattr(getattr(site.node, "value", None), "id", None)
    bindings = site.module.bindings(site.module.scope_binding(variable or "", site.scope))
    is_made = any(each.value for each in bindings.get(variable or "", ()))
    return not is_made and not isinstance(getattr(site.node, "value", None), ast.Call)


def _failed_before(revision: Revision, call: Site, base: Function, override: Function) -> bool:
    node = call.node
    return (
        isinstance(node, ast.Call)
        and as_method(base).fits(node)
        and not as_method(override).fits(node)
        and (revision.users.is_untouched(call) or as_method(base) != as_method(override))
    )


def _refusal(call: Site, override: Function) -> str:
    node, takes = call.node, as_method(override)
    if isinstance(node, ast.Call) and (refused := takes.refuses(node)):
        return f"does not take {refused}, as its base does"
    return "requires an argument that its base does not"


def _renamed(revision: Revision, class_name: str) -> Iterator[Alert]:
    old, new = ({m.name: m for _, m in s.methods(class_name)} for s in (revision.old, revision.new))
    added = {_code(method): method for name, method in new.items() if name not in old}
    owner = revision.symbol(class_name)
    for name in sorted(old.keys() - revision.new.members(class_name)):
        if name.startswith("__") or not (renamed := added.get(_code(old[name]))):
            continue
        # A runner finds a test under its new name too.
        if is_test(owner.path) and renamed.name.startswith("test"):
            continue
        if revision.program.owner(owner, name):
            is_used = revision.users.is_spelt(renamed.name, rf"""[."']{renamed.name}\b""")
            inherited = revision.program.owner(owner._replace(kind=Kind.SUPER), renamed.name)
            if not is_used and not inherited:
                message = f"`{name}` of the base class runs again in place of `{renamed.name}`"
                yield alert_at(renamed, "contract/lost-override", owner.path, message)
            continue
        stale = [
            Site(module, method, heir)
            for module, heir in revision.users.heirs(owner, name)
            if (method := module.tree.functions.get(f"{heir}.{name}"))
            and renamed.name not in module.members(heir)
        ]
        if stale and not _is_still_called(revision, owner, name):
            message = f"`{name}` is now `{renamed.name}` in the base class"
            yield from at_users("lost-override", message, stale)


def _is_still_called(revision: Revision, base: Symbol, name: str) -> bool:
    return any(
        receiver.kind != Kind.SUPER and base in revision.program.ancestry(receiver.definition)
        if receiver
        else may_mean(site, base)
        for site, receiver in revision.users.reads(base, name)
    )


def _code(method: Function) -> str:
    return "".join(map(ast.dump, [method.args, *method.body]))
