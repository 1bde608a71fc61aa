"""Statements that lost the block around them: a lock, a clean-up or a handler."""

import ast
import builtins
import re
from collections.abc import Iterator

from nitless.graders.changes.body import Body, caught_by, mentioned, quote, text
from nitless.graders.changes.edited import Edited, Note
from nitless.graders.syntax import dotted, last_name
from nitless.graders.trees import statements

_LOCK = re.compile(
    r"(?i)(?<!b)(?<!c)lock\b|\blocked|synchroni[sz]ed|mutex|semaphore|_cond(ition)?\b|\batomic\b|transaction\("
)
_RELEASES = frozenset(
    "close aclose release shutdown terminate disconnect cleanup rollback unlink rmtree".split()  # noqa: SIM905
)
_OPENS = re.compile(r"open|urlopen|socket|connect|create_connection|Popen|\w*PoolExecutor|Pool")
# Handlers for these are there for another version of Python or of a library.
_OF_COMPATIBILITY = frozenset(
    "ImportError ModuleNotFoundError NameError AttributeError TypeError SyntaxError".split()  # noqa: SIM905
)
_ALIASES = {"error": "OSError", "timeout": "TimeoutError", "JSONDecodeError": "ValueError"}


def _lost_locks(edited: Edited) -> Iterator[Note]:
    old, new = edited.old, edited.new
    blocks: list[ast.With | ast.AsyncWith] = [*old.all(ast.With), *old.all(ast.AsyncWith)]
    for block in blocks:
        for lock in (i.context_expr for i in block.items if _LOCK.search(text(i.context_expr))):
            is_held = any(_LOCK.search(name) for name in new.reads)
            # A lock that nothing takes any more was removed on purpose.
            is_in_use = isinstance(lock, ast.Call) or any(
                f"with {text(lock)}" in line for line in new.tree.source.lines
            )
            if is_held or not is_in_use or edited.has_moved(lock) or edited.is_handed_on(set()):
                continue
            if survivors := _survivors(block.body, new):
                message = f"{quote(lock)} was held for {quote(survivors[0])}"
                yield Note("lost-lock", edited.line_of(block), message)


def _lost_lock_decorators(edited: Edited) -> Iterator[Note]:
    is_held = any(
        map(_LOCK.search, [*edited.new.reads, *map(text, edited.functions[1].decorator_list)])
    )
    for each in edited.functions[0].decorator_list:
        is_gone = _LOCK.search(text(each)) and not is_held
        if is_gone and not edited.has_moved(each) and not edited.is_handed_on(set()):
            yield Note("lost-lock", edited.line_of(each), f"{quote(each)} decorated it")


def _survivors(block: list[ast.stmt], new: Body) -> list[ast.stmt]:
    """Its simple statements as they are now, if every one is still there."""
    inner = statements(ast.Module(block, []))
    found = [new.simple.get(text(each)) for each in inner if not hasattr(each, "body")]
    return [each[0] for each in found if each] if all(found) else []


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
                    and not _is_looked_after(name, new)
                    and not edited.is_handed_on({name})
                ):
                    yield Note("lost-cleanup", call.lineno, f"`{name}` was closed by `with`")


def _is_looked_after(name: str, body: Body) -> bool:
    """Whether it is released here, or outlives the function."""
    handed = [*body.all(ast.Return, ast.Yield, ast.withitem)]
    values = [value for target, each in body.values.items() if "." in target for value in each]
    return bool(_releases_of(name, body)) or any(
        isinstance(node, ast.Name)
        and node.id == name
        and not isinstance(body.parents[node], ast.Attribute)
        for holder in (*handed, *values)
        for node in ast.walk(holder)
    )


def _releases_of(name: str, body: Body) -> list[ast.Attribute]:
    return [
        node
        for node in body.all(ast.Attribute)
        if node.attr in _RELEASES and name in mentioned(body.statement_of(node))
    ]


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
        now = _releases_of(name, new)
        if not _is_looked_after(name, new) and not edited.has_moved(call):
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


def _lost_handlers(edited: Edited) -> Iterator[Note]:
    old, new = edited.old, edited.new
    known = {name for handler in old.all(ast.ExceptHandler) for name in caught_by(handler)}
    now = {name for handler in new.all(ast.ExceptHandler) for name in caught_by(handler)}
    # Another exception in its place is a correction, and a new test may prevent this one.
    if now - known or edited.new_tests or edited.new_calls:
        return
    for block in old.all(ast.Try):
        survivors = _survivors(block.body, new)
        if not survivors or not edited.keeps(block.body) or edited.is_handed_on(set()):
            continue
        # The same statement may stand in several places.
        copies = (copy for each in survivors for copy in new.simple[text(each)])
        caught = {name for copy in copies for name in new.caught_at(copy)}
        for handler in block.handlers:
            lost = [name for name in caught_by(handler) if _is_missed(name, caught)]
            is_idle = isinstance(handler.body[-1], ast.Raise) and not handler.body[-1].exc
            if not lost or is_idle or edited.is_named_nearby(lost[0]):
                continue
            if not any(edited.is_redefined(n) for each in survivors for n in mentioned(each)):
                message = f"`{lost[0]}` from {quote(survivors[0])} was handled here"
                yield Note("lost-handler", edited.line_of(handler if caught else block), message)


def _is_missed(name: str, caught: set[str]) -> bool:
    if (
        name in _OF_COMPATIBILITY
        or not (name in _ALIASES or name[:1].isupper())
        or (caught and name in ("Exception", "BaseException"))
    ):
        return False
    kind = getattr(builtins, _ALIASES.get(name, name), None)
    if not isinstance(kind, type):
        # Of a project's own exception, any other may be the base.
        return not caught
    others = (getattr(builtins, _ALIASES.get(each, each), None) for each in caught)
    return not any(isinstance(each, type) and issubclass(kind, each) for each in others)


RULES = (_lost_locks, _lost_lock_decorators, _lost_withs, _lost_releases, _lost_handlers)
