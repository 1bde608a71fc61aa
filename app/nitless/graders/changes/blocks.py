"""Statements that lost the block around them: a lock or a clean-up."""

import ast
import re
from collections.abc import Iterator
from functools import lru_cache

from nitless.graders.changes.body import Body, mentioned, quote, text
from nitless.graders.changes.edited import Edited, Note
from nitless.graders.syntax import dotted, last_name

_LOCK = re.compile(
    r"(?i)(?<!b)(?<!c)lock\b|\blocked|synchroni[sz]ed|mutex|semaphore|_cond(ition)?\b|\batomic\b|transaction\("
)
_TRANSACTION = re.compile(r"(?i)\batomic\b|transaction\(")
_BEGINS = re.compile(r"(?i)((begin|start)_?)?transaction|begin")
_WRITES = re.compile(
    r"(del )?(self|cls)\.[\w.]+(\[|( [-+|]?= )|\.(append|add|pop\w*|remove|discard|update|clear)\()"
)
_RELEASES = frozenset(
    "close aclose release shutdown terminate disconnect cleanup rollback unlink rmtree".split()  # noqa: SIM905
)
_OPENS = re.compile(r"open|urlopen|socket|connect|create_connection|Popen|\w*PoolExecutor|Pool")


def _lost_locks(edited: Edited) -> Iterator[Note]:
    old, new = edited.old, edited.new
    if not any(map(_locks_of, old.withs)) or _takes_a_lock(new):
        return
    for block in old.withs:
        for lock in _locks_of(block):
            if _is_begun_by_hand(lock, new):
                continue
            # A lock that the file no longer has was removed on purpose.
            is_in_use = isinstance(lock, ast.Call) or text(lock) in new.tree.source.python_text
            if not is_in_use or edited.has_moved(lock) or edited.is_handed_on(set()):
                continue
            if survivors := new.survivors(block.body):
                message = f"{quote(lock)} was held for {quote(survivors[0])}"
                yield Note("lost-lock", edited.line_of(block), message)


def _lost_lock_decorators(edited: Edited) -> Iterator[Note]:
    for each in edited.functions[0].decorator_list:
        is_gone = _LOCK.search(text(each)) and not _takes_a_lock(edited.new)
        if is_gone and not edited.has_moved(each) and not edited.is_handed_on(set()):
            yield Note("lost-lock", edited.line_of(each), f"{quote(each)} decorated it")


def _unlocked_writes(edited: Edited) -> Iterator[Note]:
    """The lock is still taken, but a change to the object's state has left its block."""
    old, new = edited.old, edited.new
    if not any(map(_locks_of, new.withs)) or any(".acquire" in callee for callee in new.calls):
        return
    for code, (before, *others) in old.simple.items():
        after = new.simple.get(code, [])
        if others or len(after) != 1 or not _WRITES.match(code):
            continue
        if (locks := _held_at(before, old)) and not _held_at(after[0], new):
            yield Note(
                "lost-lock", after[0].lineno, f"{quote(locks[0])} was held for {quote(before)}"
            )


def _takes_a_lock(body: Body) -> bool:
    """A transaction is known only by being entered. That may be in an inner definition."""
    entered: list[ast.expr] = []
    for node in ast.walk(body.scope):
        if isinstance(node, ast.withitem):
            entered.append(node.context_expr)
        elif isinstance(node, ast.Call) and last_name(node.func).startswith("enter_"):
            entered += node.args
        entered += getattr(node, "decorator_list", ())
    return any(map(_LOCK.search, [*body.reads, *map(text, entered)]))


def _is_begun_by_hand(lock: ast.expr, body: Body) -> bool:
    called = (last_name(call.func) for call in body.all(ast.Call))
    return bool(_TRANSACTION.search(text(lock))) and any(map(_BEGINS.fullmatch, called))


def _locks_of(node: ast.AST) -> list[ast.expr]:
    items = node.items if isinstance(node, ast.With | ast.AsyncWith) else []
    return [each.context_expr for each in items if _LOCK.search(text(each.context_expr))]


def _held_at(statement: ast.stmt, body: Body) -> list[ast.expr]:
    return [lock for outer, _ in body.around(statement) for lock in _locks_of(outer)]


def _lost_withs(edited: Edited) -> Iterator[Note]:
    new = edited.new
    for item in edited.old.all(ast.withitem):
        opening = item.context_expr
        if not isinstance(opening, ast.Call) or not _OPENS.fullmatch(last_name(opening.func)):
            continue
        for call in new.calls.get(text(opening.func), ()):
            match new.parents[call]:
                case ast.Assign(targets=[ast.Name(id=name)]) if (
                    name == dotted(item.optional_vars or opening)
                    and not _releases(new).get(name)
                    and not _outlives(name, new, but_for=edited.old)
                    and not edited.is_handed_on({name})
                ):
                    yield Note("lost-cleanup", call.lineno, f"`{name}` was closed by `with`")


def _outlives(name: str, body: Body, but_for: Body | None = None) -> bool:
    """Whether it is returned or stored, other than by a statement that `but_for` has too."""
    for use in body.uses.get(name, ()):
        statement = body.statement_of(use)
        is_stored = isinstance(statement, ast.Assign | ast.AnnAssign) and any(
            isinstance(each, ast.Attribute) and isinstance(each.ctx, ast.Store)
            for each in ast.walk(statement)
        )
        holders = (outer for outer, _ in body.around(use))
        is_handed = any(isinstance(o, ast.Return | ast.Yield | ast.withitem) for o in holders)
        is_whole = not isinstance(body.parents[use], ast.Attribute)
        if (
            is_whole
            and (is_stored or is_handed)
            and not (but_for and text(statement) in but_for.simple)
        ):
            return True
    return False


@lru_cache(maxsize=1)
def _releases(body: Body) -> dict[str, list[ast.Attribute]]:
    """By each name in their statements."""
    found: dict[str, list[ast.Attribute]] = {}
    for node in body.all(ast.Attribute):
        for name in mentioned(body.statement_of(node)) if node.attr in _RELEASES else ():
            found.setdefault(name, []).append(node)
    return found


def _lost_releases(edited: Edited) -> Iterator[Note]:
    old, new = edited.old, edited.new
    for statement in old.all(ast.Expr):
        call = statement.value.value if isinstance(statement.value, ast.Await) else statement.value
        if not isinstance(call, ast.Call) or not isinstance(call.func, ast.Attribute):
            continue
        name = dotted(call.args[0] if call.args else call.func.value)
        is_acquired = any(isinstance(v, ast.Call | ast.Await) for v in new.values.get(name, ()))
        is_acquired = (is_acquired and "." not in name) or f"{name}.acquire" in new.calls
        if (
            not name
            or call.func.attr not in _RELEASES
            or not is_acquired
            or edited.is_redefined(name)
        ):
            continue
        if edited.is_handed_on({name}) or any(name in mentioned(i) for i in new.all(ast.withitem)):
            continue
        now = _releases(new).get(name)
        if not now and not _outlives(name, new) and not edited.has_moved(call):
            message = f"`{name}` was released by {quote(call)}"
            yield Note("lost-cleanup", edited.line_of(statement), message)
        elif now and _is_final(call, old) and not any(_survives_errors(each, new) for each in now):
            message = f"`{name}` was released in `finally`, so also after an error"
            yield Note("lost-cleanup", now[0].lineno, message)


def _survives_errors(release: ast.Attribute, body: Body) -> bool:
    """One that is not called here is registered to be called later."""
    is_called = getattr(body.parents[release], "func", None) is release
    return not is_called or _is_final(release, body) or bool(body.all(ast.ExceptHandler))


def _is_final(node: ast.AST, body: Body) -> bool:
    return any(child in getattr(outer, "finalbody", ()) for outer, child in body.around(node))


RULES = (_lost_locks, _lost_lock_decorators, _lost_withs, _lost_releases, _unlocked_writes)
