"""A result that can now be `None`, or has other items or keys, than its users expect."""

import ast
from collections.abc import Iterator, Sequence

from nitless.change.source import is_test
from nitless.graders.contracts import usage
from nitless.graders.contracts.kinds import results
from nitless.graders.contracts.revision import Pair, Revision
from nitless.graders.contracts.scopes import (
    Module,
    Site,
    decorators_of,
    is_none,
    names_in,
    own_nodes,
    returns_of,
)
from nitless.graders.exits import open_end
from nitless.graders.grader import Alert
from nitless.graders.syntax import dotted, is_prose, last_name
from nitless.graders.trees import Function, Located, parameters_of, statements

# Calls that give `None` when they find nothing, with their number of arguments.
_FINDERS = {("get", 1), ("getenv", 1), ("first", 0), ("one_or_none", 0), ("fetchone", 0)}
_TAKE_DEFAULT = ("get", "pop", "next", "getattr", "getenv")
_NOT_MAPPINGS = ("objects", "session", "client", "requests", "queue", "http", "api")


def changed_results(revision: Revision) -> Iterator[Alert]:
    for pair in revision.functions:
        if type(pair.old) is not type(pair.new) or "abstractmethod" in decorators_of(pair.new):
            continue
        yield from _changed_tuple(revision, pair)
        if not _yielded(pair.old) and not _yielded(pair.new):
            yield from _now_none(revision, pair)
            yield from _removed_keys(revision, pair)


def _values(revision: Revision, pair: Pair) -> list[Site]:
    sites = results(revision, pair)
    if isinstance(pair.new, ast.FunctionDef) or _yielded(pair.new):
        return sites
    return [site.parent for site in sites if site.parent and isinstance(site.around, ast.Await)]


def _yielded(function: Function) -> list[ast.expr]:
    nodes = (node for node in own_nodes(function) if isinstance(node, ast.Yield | ast.YieldFrom))
    return [node.value if isinstance(node, ast.Yield) and node.value else node for node in nodes]


def _now_none(revision: Revision, pair: Pair) -> Iterator[Alert]:
    symbol, old, new = pair
    if not (causes := _ways_to_none(new)) or _could_be_none(revision.old, symbol.name):
        return
    message = f"The function `{new.name}` can now return `None`"
    if not returns_of(new):
        is_stub = all(isinstance(each, ast.Pass) or is_prose(each) for each in new.body)
        # ty says so of one that declares a result.
        if not is_stub and (not new.returns or is_none(new.returns)):
            used = [s for s in _values(revision, pair) if _is_kept(s)]
            yield from _beside_pylint(revision, "no-result", message, causes, used)
        return
    # Old callers pass no new parameter, so what depends on one does not reach them.
    added = {p.arg for p in parameters_of(new)} - {p.arg for p in parameters_of(old)}
    optional = {
        each
        for branch in statements(new)
        if isinstance(branch, ast.If) and added & names_in(branch.test)
        for each in (branch, *statements(branch))
    }
    if causes := [each for each in causes if each not in optional]:
        sites = (site for site in _values(revision, pair) if not is_test(site.module.path))
        broken = list(filter(None, map(_unchecked_use, sites)))
        yield from revision.at_cause("now-none", message, causes, broken)


def _beside_pylint(
    revision: Revision, rule: str, message: str, causes: Sequence[Located], broken: list[Site]
) -> Iterator[Alert]:
    """pylint sees the same in changed files, where its alerts and ours must meet."""
    is_shared = any(site.module.path in revision.workspace.change.by_path for site in broken)
    return revision.at_cause(rule, message, [] if is_shared else causes, broken)


def _is_kept(site: Site) -> bool:
    return isinstance(site.around, ast.Assign) or usage.is_taken_apart(site)


def _ways_to_none(function: Function) -> list[ast.stmt]:
    returning = [each for each in returns_of(function) if _may_be_none(each.value)]
    return [*returning, *filter(None, [open_end(function.body)])]


def _may_be_none(value: ast.expr | None) -> bool:
    match value:
        case ast.IfExp():
            return is_none(value.body) or is_none(value.orelse)
        case ast.BoolOp(op=ast.Or(), values=[*_, last]):
            return is_none(last)
        case ast.Call(func=callee, args=[_, *_, default]):
            is_search = dotted(callee) in ("re.match", "re.search", "re.fullmatch")
            return is_search or (last_name(callee) in _TAKE_DEFAULT and is_none(default))
        case ast.Call(func=ast.Attribute(value=receiver, attr=name), args=arguments, keywords=[]):
            is_other = last_name(receiver).lower().endswith(_NOT_MAPPINGS)
            return (name, len(arguments)) in _FINDERS and not is_other
    return value is None or is_none(value)


def _could_be_none(module: Module, name: str) -> bool:
    """Generous, as callers that lived with `None` before have their reasons."""
    function = module.tree.functions[name]
    declared = ast.unparse(function.returns) if function.returns else ""
    if _ways_to_none(function) or not returns_of(function):
        return True
    variables = (last_name(each.value) for each in returns_of(function))
    values = (b.value for each in variables for b in module.bindings(name).get(each, ()) if b.value)
    is_optional = declared.startswith("Optional") or declared.endswith("None")
    return is_optional or (any(map(_may_be_none, values)) and not _has_test(function))


def _has_test(function: Function) -> bool:
    """Whether it tests a variable that it returns."""
    returned = {last_name(each.value) for each in returns_of(function)}
    tests = (each.test for each in statements(function) if isinstance(each, ast.If | ast.Assert))
    return any(returned & names_in(test) for test in tests)


def _unchecked_use(result: Site) -> Site | None:
    holders = usage.holders(result)
    use = next(filter(usage.is_taken_apart, holders), None)
    if not use or usage.is_handled(use, ("AttributeError", "TypeError")):
        return None
    checks = (each for each in holders if not usage.is_taken_apart(each) and each.line <= use.line)
    if any(usage.is_tested(each) or usage.is_compared(each) for each in checks):
        return None
    name = last_name(use.node.func if isinstance(use.node, ast.Call) else use.node)
    return None if any(name in names_in(test) for test in usage.conditions(use)) else use


def _tuples(function: Function) -> list[ast.Tuple] | None:
    """All that it returns or yields, unless some are of a length that is not written out."""
    values = _yielded(function) or [each.value for each in returns_of(function) if each.value]
    found = [each for each in values if isinstance(each, ast.Tuple)]
    is_open = any(isinstance(item, ast.Starred) for each in found for item in each.elts)
    return None if is_open else found


def _changed_tuple(revision: Revision, pair: Pair) -> Iterator[Alert]:
    old, new = _tuples(pair.old), _tuples(pair.new)
    if not old or not new or len(lengths := {len(each.elts) for each in old}) > 1:
        return
    (length,), name = lengths, pair.new.name
    has_new_parameter = len(parameters_of(pair.new)) > len(parameters_of(pair.old))
    others = [each for each in new if len(each.elts) != length]
    if others and (len(others) == len(new) or not has_new_parameter):
        broken = [site for site, targets in _unpackings(revision, pair) if len(targets) == length]
        message = f"`{name}` now gives a tuple of {len(others[0].elts)} instead of {length}"
        yield from _beside_pylint(revision, "tuple-length", message, others, broken)
        return
    was, now = ({tuple(map(ast.dump, each.elts)): each for each in side} for side in (old, new))
    gone = {frozenset(items) for items in was.keys() - now.keys()}
    swapped = [each for items, each in now.items() if items not in was and frozenset(items) in gone]
    # Only names show that the items kept their meaning.
    if swapped := [each for each in swapped if all(map(last_name, each.elts))]:
        order = [*map(last_name, swapped[0].elts)]
        unpackings = _unpackings(revision, pair)
        broken = [site for site, targets in unpackings if _is_out_of_order(targets, order)]
        message = f"`{name}` now gives `{', '.join(order)}`"
        yield from revision.at_cause("tuple-order", message, swapped, broken)


def _is_out_of_order(targets: list[ast.expr], order: list[str]) -> bool:
    return len(targets) == len(order) and [*map(last_name, targets)] != order


def _unpackings(revision: Revision, pair: Pair) -> Iterator[tuple[Site, list[ast.expr]]]:
    is_generator = bool(_yielded(pair.new))
    for site in (each for value in _values(revision, pair) for each in usage.holders(value)):
        targets = usage.unpacked_into(site)
        if is_generator:
            is_loop = getattr(site.around, "iter", None) is site.node
            targets = (
                getattr(getattr(site.around, "target", None), "elts", None) if is_loop else None
            )
        is_idle = all(revision.users.is_untouched(Site(site.module, t, "")) for t in targets or ())
        if targets and is_idle and not any(isinstance(each, ast.Starred) for each in targets):
            yield site, targets


def _keys(module: Module, name: str) -> dict[str, ast.expr] | None:
    """Those of the dictionaries that a function returns, if all are written out."""
    keys: list[ast.expr | None] = []
    values = [each.value for each in returns_of(module.tree.functions[name])]
    followed = set()
    for value in values:
        match value:
            case ast.Dict():
                keys += value.keys
            case ast.Call(func=ast.Name(id="dict"), args=[]):
                keys += [ast.copy_location(ast.Constant(k.arg), k) for k in value.keywords]
            case ast.Name(id=variable) if variable not in followed:
                followed.add(variable)
                bindings = module.bindings(name).get(variable, [])
                reads = [site for site in module.sites_within(variable, name) if site.is_read]
                # Any other use may add keys.
                stored = [s for s in reads if not isinstance(s.around, ast.Return)]
                keys += map(usage.key_of, stored)
                if not bindings or not all(each.value for each in bindings):
                    return None
                values += [each.value for each in bindings]
            case _ if value and not is_none(value) and not isinstance(value, ast.Name):
                return None
    known = {k.value: k for k in keys if isinstance(k, ast.Constant) and isinstance(k.value, str)}
    is_closed = all(isinstance(key, ast.Constant) and key.value is not None for key in keys)
    return dict(known) if is_closed else None


def _removed_keys(revision: Revision, pair: Pair) -> Iterator[Alert]:
    old = _keys(revision.old, pair.symbol.name)
    new = _keys(revision.new, pair.symbol.name) if old else None
    if not old or not new or not (gone := old.keys() - new.keys()):
        return
    broken: dict[str, list[Site]] = {}
    for value in _values(revision, pair):
        lacking = set(gone)
        for site in usage.holders(value):
            key = _key_read(site)
            if usage.attribute_of(site) in ("update", "setdefault"):
                break
            if key in lacking and site.parent:
                if not site.parent.is_read:
                    lacking.discard(key)
                elif revision.users.is_untouched(site) and not _asks_for(site, key):
                    broken.setdefault(key, []).append(site)
    if broken:
        message = f"`{pair.new.name}` no longer returns the key `{min(broken)}`"
        causes = [node for key, node in new.items() if key not in old]
        sites = [site for each in broken.values() for site in each]
        yield from revision.at_cause("removed-key", message, causes, sites)


def _key_read(site: Site) -> str:
    key = usage.key_of(site)
    if usage.attribute_of(site) == "get" and site.parent and site.parent.call:
        key = next(iter(getattr(site.parent.call.node, "args", ())), None)
    return key.value if isinstance(key, ast.Constant) and isinstance(key.value, str) else ""


def _asks_for(site: Site, key: str) -> bool:
    asked = (node for test in usage.conditions(site) for node in ast.walk(test))
    return usage.is_handled(site, ("KeyError", "LookupError")) or any(
        isinstance(node, ast.Compare) and getattr(node.left, "value", None) == key for node in asked
    )
