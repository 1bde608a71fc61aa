"""A function that became, or stopped being, a coroutine, a generator or a property."""

import ast
from collections.abc import Callable, Iterator
from dataclasses import replace

from nitless.graders.contracts import usage
from nitless.graders.contracts.program import Kind
from nitless.graders.contracts.revision import Pair, Revision, at_users, is_plain
from nitless.graders.contracts.scopes import Site, is_property, own_nodes, returns_of
from nitless.graders.grader import Alert
from nitless.graders.trees import Function

_OF_GENERATORS = ("send", "throw", "close")
_SHOWING = ("print", "str", "repr", "dumps", "jsonify")
_NEVER_SPECIAL = (
    ast.Constant | ast.JoinedStr | ast.List | ast.Dict | ast.Set | ast.Tuple | ast.Compare
) | (ast.ListComp | ast.DictComp | ast.SetComp | ast.BinOp)


def changed_kinds(revision: Revision) -> Iterator[Alert]:
    for pair in revision.functions:
        if not is_plain(pair.new):
            continue
        if is_property(pair.old) != is_property(pair.new):
            yield from (_now_property if is_property(pair.new) else _now_method)(revision, pair)
        elif is_coroutine(pair.new) and not _is_async(pair.old):
            yield from _now_coroutine(revision, pair)
        elif is_coroutine(pair.old) and not _is_async(pair.new):
            yield from _no_longer_coroutine(revision, pair)
        elif _yields(pair.new) and not _yields(pair.old):
            yield from _now_generator(revision, pair)
        elif _yields(pair.old):
            yield from _was_generator(revision, pair)


def is_coroutine(function: Function) -> bool:
    return _is_async(function) and not _yields(function)


def results(revision: Revision, pair: Pair) -> list[Site]:
    """Where untouched code gets what a function returns."""
    sites = (use.site for use in revision.idle_users(pair.symbol))
    return list(sites if is_property(pair.new) else filter(None, (site.call for site in sites)))


def gives_plain_values(function: Function) -> bool:
    """Whether it cannot be returning an awaitable, an iterator or a function."""
    return all(not r.value or isinstance(r.value, _NEVER_SPECIAL) for r in returns_of(function))


def _is_async(function: Function) -> bool:
    return isinstance(function, ast.AsyncFunctionDef)


def _yields(function: Function) -> list[ast.expr]:
    found = (node for node in own_nodes(function) if isinstance(node, ast.Yield | ast.YieldFrom))
    return sorted(found, key=lambda node: node.lineno)


def _returned(function: Function) -> set[str]:
    return {ast.dump(each.value) for each in returns_of(function) if each.value}


def _gives_the_same(pair: Pair) -> bool:
    return gives_plain_values(pair.new) or not _returned(pair.old).isdisjoint(_returned(pair.new))


def _where(sites: list[Site], is_broken: Callable[[Site], object]) -> list[Site]:
    found = (next(filter(is_broken, usage.holders(site)), None) for site in sites)
    return list(filter(None, found))


def _is_awaited(site: Site) -> bool:
    return isinstance(site.around, ast.Await)


def _is_used_as_value(site: Site) -> bool:
    is_shown = isinstance(site.around, ast.FormattedValue) or usage.passed_to(site) in _SHOWING
    return (
        usage.is_taken_apart(site) or usage.is_tested(site) or usage.is_compared(site) or is_shown
    )


def _now_coroutine(revision: Revision, pair: Pair) -> Iterator[Alert]:
    # It may have returned an awaitable already, which a caller can still hand on.
    gave_values = gives_plain_values(pair.old) or _returned(pair.old) <= _returned(pair.new)

    def is_broken(site: Site) -> bool:
        return _is_used_as_value(site) or (gave_values and isinstance(site.around, ast.Return))

    sites = [s for s in results(revision, pair) if not any(map(_is_awaited, usage.holders(s)))]
    message = f"The function `{pair.new.name}` is now `async`"
    dropped = [site for site in sites if isinstance(site.around, ast.Expr)]
    yield from at_users("never-awaited", message, dropped)
    yield from at_users("now-async", message, _where(sites, is_broken))


def _no_longer_coroutine(revision: Revision, pair: Pair) -> Iterator[Alert]:
    def is_broken(site: Site) -> bool:
        runners = (
            "run",
            "create_task",
            "ensure_future",
            "gather",
            "run_until_complete",
            "wait_for",
        )
        return _is_awaited(site) or usage.passed_to(site) in runners

    if _gives_the_same(pair):
        broken = _where(results(revision, pair), is_broken)
        message = f"`{pair.new.name}` is no longer `async`"
        yield from revision.at_cause("no-longer-async", message, [pair.new], broken)


def _now_generator(revision: Revision, pair: Pair) -> Iterator[Alert]:
    def needs_more(site: Site) -> bool:
        if attribute := usage.attribute_of(site):
            return attribute not in _OF_GENERATORS
        if isinstance(site.around, ast.Expr | ast.Await) or usage.is_tested(site):
            return True
        is_added = isinstance(site.around, ast.AugAssign)
        return (usage.is_computed_with(site) and not is_added) or usage.passed_to(site) == "dumps"

    sites = results(revision, pair)
    broken = [*_where(sites, needs_more), *filter(None, map(_second_pass, sites))]
    message = f"`{pair.new.name}` is now a generator, which runs only when iterated, and only once"
    yield from revision.at_cause("generator", message, _yields(pair.new), broken)


def _second_pass(result: Site) -> Site | None:
    """A loop over a variable that an earlier one, in the same block, has used up."""
    blocks = set()
    for site in filter(usage.is_iterated, usage.holders(result)):
        child, block = next(s for s in site.steps_up() if isinstance(s[0], ast.stmt))
        if (key := (block, child in getattr(block, "orelse", ()))) in blocks:
            return site
        blocks.add(key)
    return None


def _was_generator(revision: Revision, pair: Pair) -> Iterator[Alert]:
    def is_looped_async(site: Site) -> bool:
        return isinstance(site.around, ast.AsyncFor) or bool(getattr(site.around, "is_async", 0))

    def is_stepped(site: Site) -> bool:
        return usage.passed_to(site) == "next" or usage.attribute_of(site) in _OF_GENERATORS

    name, new = pair.new.name, pair.new
    if _yields(new) and _is_async(pair.old) != _is_async(new):
        is_broken = usage.is_iterated if _is_async(new) else is_looped_async
        message = f"`{name}` {'now' if _is_async(new) else 'no longer'} needs `async for`"
    elif not _yields(new) and (is_coroutine(new) or _builds_collection(new)):
        is_broken = is_looped_async if _is_async(pair.old) else is_stepped
        message = f"`{name}` is no longer a generator"
    else:
        return
    broken = _where(results(revision, pair), is_broken)
    yield from revision.at_cause("generator", message, [*returns_of(new), new], broken)


def _builds_collection(function: Function) -> bool:
    built = {
        node.targets[0].id
        for node in own_nodes(function)
        if isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name)
        if isinstance(node.value, _NEVER_SPECIAL)
    }
    values = [each.value for each in returns_of(function)]
    return gives_plain_values(function) or any(getattr(v, "id", None) in built for v in values)


def _now_property(revision: Revision, pair: Pair) -> Iterator[Alert]:
    message = f"`{pair.new.name}` is now a property"
    for use in revision.idle_users(pair.symbol) if _gives_the_same(pair) else ():
        if use.site.call and isinstance(node := use.site.node, ast.Attribute):
            # False alarms are judged by the call at this place.
            last = node.end_lineno or node.lineno
            end = use.site.module.tree.source.column(last, node.end_col_offset or 0)
            (alert,) = at_users("now-property", message, [use.site])
            yield replace(alert, span=((last, end - len(node.attr)), (last, end)))


def _now_method(revision: Revision, pair: Pair) -> Iterator[Alert]:
    sites = [
        site
        for site, receiver in revision.idle_users(pair.symbol)
        if not (receiver and receiver.kind == Kind.DEFINITION)
        and not any(each.call for each in usage.holders(site))
    ]
    yield from at_users("now-method", f"`{pair.new.name}` is no longer a property", sites)
