"""Files that are closed twice, or made private too late."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator

from nitless.graders.changes.body import Body, quote, text
from nitless.graders.changes.edited import Note
from nitless.graders.syntax import dotted

_PRIVATE_MODE = re.compile(r"384|256|448|\w*[467]00|(stat\.)?S_IR(USR|EAD)( \| (stat\.)?S_IW\w+)?")


def _double_closes(body: Body) -> Iterator[Note]:
    """Of a descriptor. A file object can be closed twice."""
    tried: dict[ast.Try, set[str]] = defaultdict(set)
    for call in body.calls.get("os.close", ()):
        name = dotted(call.args[0]) if call.args else ""
        # As in `for each in (reader, writer)`.
        items = (item for value in body.values.get(name, ()) for item in getattr(value, "elts", ()))
        names = {name, *map(dotted, items)}
        for block, child in body.around(call):
            if not isinstance(block, ast.Try):
                continue
            if child in block.body and name and len(body.values.get(name, ())) <= 1:
                tried[block].add(name)
            is_tracked = set(body.facts_at(call)) - set(body.facts_at(block))
            if child in block.finalbody and not is_tracked and (twice := names & tried[block]):
                message = f"`{min(twice)}` is closed in `try`, and again in `finally`"
                yield Note("closed-twice", call.lineno, message)


def _late_permissions(body: Body) -> Iterator[Note]:
    private = {
        text(call.args[0]): call.lineno
        for call in body.calls.get("os.chmod", ())
        if len(call.args) == 2 and _PRIVATE_MODE.fullmatch(text(call.args[1]))
    }
    for call in body.calls.get("open", ()) if private and "os.umask" not in body.calls else ():
        match call:
            case ast.Call(args=[path, ast.Constant(value=str(mode)), *_]) if mode[:1] in "wx":
                line = private.get(text(path), 0)
                if line > call.lineno and all(each.arg != "opener" for each in call.keywords):
                    message = f"{quote(path)} is made private only on line {line}"
                    yield Note("late-permissions", call.lineno, message)


RULES = (_double_closes, _late_permissions)
