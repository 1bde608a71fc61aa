"""A wait that lost its limit."""

import ast
import re
from collections.abc import Iterator

from nitless.graders.changes.body import Body, quote, text
from nitless.graders.changes.edited import Edited, Note
from nitless.graders.syntax import last_name

_RULE = "lost-timeout"
_KEYWORD = re.compile(r"(\w+_)?(timeout|deadline)")
_BLOCKS = ("timeout", "timeout_at", "fail_after", "move_on_after")
_ANY_LIMIT = re.compile(r"(?i)timeout|deadline|wait_for|_after")


def _lost_keywords(edited: Edited) -> Iterator[Note]:
    for callee, calls in edited.old.calls.items():
        later = edited.new.calls.get(callee, [])
        for before, after in zip(calls, later, strict=True) if len(calls) == len(later) else ():
            limit = next((k for k in before.keywords if _KEYWORD.fullmatch(k.arg or "")), None)
            if not limit or text(limit.value) == "None":
                continue
            is_kept = any(
                not k.arg or (_ANY_LIMIT.search(text(k)) and text(k.value) != "None")
                for k in after.keywords
            )
            if not is_kept and len(after.args) <= len(before.args) and not _has_moved(edited):
                yield Note(_RULE, after.lineno, f"{quote(after.func)} had {quote(limit)}")


def _lost_wrappers(edited: Edited) -> Iterator[Note]:
    """`wait_for` around a call, or `with timeout(…)`."""
    if not (was := _limited(edited.old)) or _has_moved(edited) or edited.is_handed_on(set()):
        return
    now = _limited(edited.new)
    for wait in edited.new.all(ast.Await):
        call = wait.value
        if not isinstance(call, ast.Call) or text(call) not in was or text(call) in now:
            continue
        if len(edited.new.calls[text(call.func)]) == len(edited.old.calls.get(text(call.func), ())):
            message = f"{quote(call.func)} was limited by {quote(was[text(call)].func)}"
            yield Note(_RULE, wait.lineno, message)


def _limited(body: Body) -> dict[str, ast.Call]:
    """The calls that something around them limits, by their text."""
    found = {}
    for limit in body.all(ast.Call):
        name, parent = last_name(limit.func), body.parents[limit]
        if name == "wait_for" and limit.args:
            found[text(limit.args[0])] = limit
        elif name in _BLOCKS and isinstance(parent, ast.withitem):
            inner = ast.walk(body.parents[parent])
            found |= {text(each.value): limit for each in inner if isinstance(each, ast.Await)}
    return found


def _has_moved(edited: Edited) -> bool:
    """To a client, a block, a caller or a callee."""
    here = re.sub(r"\b\w++ ?= ?None", "", edited.new_code)
    return bool(_ANY_LIMIT.search(here)) or "timeout" in edited.nearby.text.lower()


RULES = (_lost_keywords, _lost_wrappers)
