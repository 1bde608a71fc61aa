"""Functions that were the same, of which the change mended only one."""

import ast
import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from functools import lru_cache

from nitless.finding import Place
from nitless.graders.changes.body import text
from nitless.graders.changes.edited import Edited, Note
from nitless.graders.syntax import is_prose
from nitless.graders.trees import Function, Tree, statements

# With the marks of an asynchronous method's name, as in `aget` and `get_async`.
_ASYNC = re.compile(r"\b(?:await|async) |(?<=\.)a+(?=\w+\()|_async(?=\()")
_LOGIC = re.compile(
    r"\b(?:if|not|and|or|is|in|None|True|False|\d+)\b|[<>]=?|[!=]=| [-+*/] "
    r"|\.\w*(?:strip|lower|upper|casefold|copy)\("
)
# Less is the same by chance, and a larger edit is meant to tell them apart.
_FEWEST_STATEMENTS, _MOST_EDITED = 4, 2


def _left_behind(edited: Edited) -> Iterator[Note]:
    before, after = edited.functions
    versions, was = edited.versions, _outline(before)
    if len(was) < _FEWEST_STATEMENTS or text(before.args) != text(after.args):
        return
    twins = [
        Place(versions.path, versions.new.source.git_line(versions.new.functions[name].lineno))
        for name in _by_outline(edited.old.tree).get(was, ())
        if name in versions.new.functions and not versions.is_changed(name)
    ]
    if not (line := _corrected_line(was, after)):
        return
    for path, tree in versions.around.namesakes(versions.path):
        same = (f for f in tree.functions.values() if f.name == before.name and _outline(f) == was)
        twins += [Place(path, tree.source.git_line(function.lineno)) for function in same]
    if twins:
        message = f"`{after.name}` had the same {len(was)} statements as the code linked here"
        yield Note("twin-left-behind", line, message, tuple(twins))


def _corrected_line(was: tuple[str, ...], after: Function) -> int | None:
    """Of a small edit to its logic: a condition, an operator, a number or a cleaning."""
    now, nodes = _outline(after), _steps(after)
    if abs(len(now) - len(was)) > _MOST_EDITED:
        return None
    edits = [each for each in SequenceMatcher(None, was, now).get_opcodes() if each[0] != "equal"]
    if sum(max(b - a, d - c) for _, a, b, c, d in edits) > _MOST_EDITED:
        return None
    for _, start, end, new_start, new_end in edits:
        if new_start < new_end and _logic(was[start:end]) != _logic(now[new_start:new_end]):
            return nodes[new_start].lineno
    return None


def _logic(lines: tuple[str, ...]) -> list[str]:
    code = re.sub(r"""'[^']*'|"[^"]*\"""", "", " ".join(lines))
    return _LOGIC.findall(code)


def _steps(function: Function) -> list[ast.stmt]:
    return [each for each in statements(function) if not is_prose(each)]


def _outline(function: Function) -> tuple[str, ...]:
    """Each statement's first line, as if nothing were asynchronous."""
    return tuple(_ASYNC.sub("", _header(each)) for each in _steps(function))


def _header(node: ast.stmt) -> str:
    if not hasattr(node, "body"):
        return text(node.value if isinstance(node, ast.AnnAssign) and node.value else node)
    fields = (getattr(node, name, None) for name in ("test", "target", "iter"))
    parts = [*filter(None, fields), *getattr(node, "items", ())]
    return " ".join([type(node).__name__.removeprefix("Async").lower(), *map(text, parts)])


@lru_cache(maxsize=1)
def _by_outline(tree: Tree) -> dict[tuple[str, ...], list[str]]:
    by_length: dict[int, list[str]] = {}
    for name, function in tree.functions.items():
        by_length.setdefault(len(_steps(function)), []).append(name)
    found: dict[tuple[str, ...], list[str]] = {}
    for length, names in by_length.items():
        for name in names if length >= _FEWEST_STATEMENTS and names[1:] else ():
            found.setdefault(_outline(tree.functions[name]), []).append(name)
    return found


RULES = (_left_behind,)
