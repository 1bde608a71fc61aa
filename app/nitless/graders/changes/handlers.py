"""An exception that was handled, and no longer is."""

import ast
import builtins
import re
from collections.abc import Iterator

from nitless.change.outline import normalised
from nitless.graders.changes.body import caught_by, mentioned, messages_in, quote, text
from nitless.graders.changes.edited import Edited, Note

# Handlers for these are there for another version of Python or of a library.
_OF_COMPATIBILITY = frozenset(
    "ImportError ModuleNotFoundError NameError AttributeError TypeError SyntaxError".split()  # noqa: SIM905
)
_ALIASES = {"error": "OSError", "timeout": "TimeoutError", "JSONDecodeError": "ValueError"}
# What well-known functions raise for input that the program does not control.
_RAISES = [
    (re.compile(function), errors)
    for function, errors in (
        (r"int|float", ("ValueError", "TypeError")),
        (
            r"json\.loads?|uuid\.UUID|.*\.(strptime|fromisoformat)",
            ("ValueError", "JSONDecodeError"),
        ),
        (r"open|os\.(remove|stat|listdir)|.*\.read_(text|bytes)", ("OSError", "FileNotFoundError")),
    )
]


def _lost_handlers(edited: Edited) -> Iterator[Note]:
    old, new = edited.old, edited.new
    known = {name for handler in old.all(ast.ExceptHandler) for name in caught_by(handler)}
    now = {name for handler in new.all(ast.ExceptHandler) for name in caught_by(handler)}
    # Another exception in its place is a correction, and a new test may prevent this one.
    if now - known or edited.new_tests or edited.new_calls:
        return
    for block in old.all(ast.Try):
        survivors = new.survivors(block.body)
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
            if not caught and _has_moved_far(handler, edited):
                continue
            if not any(edited.is_redefined(n) for each in survivors for n in mentioned(each)):
                message = f"`{lost[0]}` from {quote(survivors[0])} was handled here"
                yield Note("lost-handler", edited.line_of(handler if caught else block), message)


def _has_moved_far(handler: ast.ExceptHandler, edited: Edited) -> bool:
    """To wherever the change adds both the same clause and the same message."""
    clause = normalised(f"except {text(handler.type) if handler.type else ''}")
    marks = [normalised(text(each)) for each in messages_in(handler)]
    files = edited.versions.around.added_by_file
    return any(clause in code and any(mark in code for mark in marks) for code in files)


def _is_missed(name: str, caught: set[str]) -> bool:
    if (
        name in _OF_COMPATIBILITY
        or not (name in _ALIASES or name[:1].isupper())
        or (caught and name in ("Exception", "BaseException"))
    ):
        return False
    return not _is_caught(name, caught)


def _is_caught(name: str, caught: set[str]) -> bool:
    kind = getattr(builtins, _ALIASES.get(name, name), None)
    if not isinstance(kind, type):
        # Of a project's own exception, any other may be the base.
        return bool(caught)
    others = (getattr(builtins, _ALIASES.get(each, each), None) for each in caught)
    return any(isinstance(each, type) and issubclass(kind, each) for each in others)


def _uncovered_calls(edited: Edited) -> Iterator[Note]:
    """One that is known to raise, so that the rest of its `try` may have changed in any way."""
    old, new = edited.old, edited.new
    if not old.all(ast.Try) or edited.new_tests:
        return
    for callee, calls in new.calls.items():
        earlier, name = old.calls.get(callee, []), new.tree.qualified(calls[0].func) or callee
        errors = next((errors for known, errors in _RAISES if known.fullmatch(name)), ())
        for before, after in zip(earlier, calls, strict=True) if len(earlier) == len(calls) else ():
            lost = [each for each in errors if _is_uncovered(each, before, after, edited)]
            if not lost or text(before) != text(after) or edited.is_named_nearby(lost[0]):
                continue
            names = mentioned(after) & {*new.values, *new.parameters}
            if not any(map(edited.is_redefined, names)) and not edited.is_handed_on(names):
                yield Note(
                    "lost-handler", after.lineno, f"`{lost[0]}` from {quote(after)} was handled"
                )


def _is_uncovered(error: str, before: ast.Call, after: ast.Call, edited: Edited) -> bool:
    was, now = edited.old.caught_at(before), edited.new.caught_at(after)
    # Another exception in its place is a correction.
    return error in was and now <= was and not _is_caught(error, now)


RULES = (_lost_handlers, _uncovered_calls)
