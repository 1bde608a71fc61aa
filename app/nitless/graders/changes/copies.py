"""A statement that was copied from its neighbour, and renamed in all but one place."""

import ast
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from nitless.graders.changes.body import Body
from nitless.graders.changes.edited import Note

_NEIGHBOURS = 2
_MOST_NODES = 150


class _Word(NamedTuple):
    text: str
    node: ast.expr | ast.keyword


def _half_renamed(body: Body) -> Iterator[Note]:
    # A module's own code is mostly tables.
    for node in () if isinstance(body.scope, ast.Module) else (body.scope, *body.nodes):
        is_inner = node is not body.scope and hasattr(node, "decorator_list")
        for field in () if is_inner else ("body", "orelse"):
            if isinstance(block := getattr(node, field, None), list) and block[1:]:
                yield from _in_block(block, body)


def _in_block(block: list[ast.stmt], body: Body) -> Iterator[Note]:
    for index, copy in enumerate(block):
        for model in block[max(0, index - _NEIGHBOURS) : index]:
            if type(model) is type(copy) and (note := _compared(model, copy, body)):
                yield note
                break


def _compared(model: ast.stmt, copy: ast.stmt, body: Body) -> Note | None:
    renamed: dict[str, Counter[str]] = defaultdict(Counter)
    pairs = _paired_words(model, copy)
    for old, new in pairs:
        renamed[old.text][new.text] += 1
    variables = {new.text for _, new in pairs if isinstance(new.node, ast.Name)}
    labels = {new.text for _, new in pairs} - variables
    for old, new in pairs:
        targets = renamed[old.text]
        if old.text != new.text or targets[old.text] != 1 or len(targets) != 2:
            continue
        (meant,) = targets.keys() - {old.text}
        # A swap, or a chain in which each step uses the last, has both names on purpose.
        if meant in renamed or not isinstance(new.node, ast.Name) or old.text in _set_by(model):
            continue
        is_known = meant in body.parameters or meant in body.values
        is_forgotten = meant in labels and _is_unused(meant, body)
        if is_known and meant not in _set_by(copy) and (is_forgotten or targets[meant] > 1):
            message = (
                f"`{old.text}` became `{meant}` in the rest of this copy of line {model.lineno}"
            )
            return Note("half-renamed-copy", new.node.lineno, message)
    return None


def _is_unused(name: str, body: Body) -> bool:
    """Whether its value goes nowhere: it is only tested, or has its attributes read."""
    uses = body.uses.get(name, ())
    passed = ast.Call | ast.keyword | ast.Assign | ast.AugAssign | ast.Return | ast.BinOp
    held = ast.Dict | ast.List | ast.Tuple | ast.FormattedValue | ast.Subscript | ast.Starred
    return not any(isinstance(body.parents[use], passed | held) for use in uses)


def _set_by(statement: ast.stmt) -> set[str]:
    names = (node for node in ast.walk(statement) if isinstance(node, ast.Name))
    return {node.id for node in names if isinstance(node.ctx, ast.Store)}


def _paired_words(model: ast.stmt, copy: ast.stmt) -> list[tuple[_Word, _Word]]:
    """Nothing, unless the two have the same shape."""
    pairs = []
    for count, (old, new) in enumerate(zip(ast.walk(model), ast.walk(copy), strict=False)):
        if type(old) is not type(new) or count > _MOST_NODES:
            return []
        if (before := _word(old)) and (after := _word(new)):
            pairs.append((before, after))
    return pairs


def _word(node: ast.AST) -> _Word | None:
    match node:
        case ast.Name(id=word) | ast.Attribute(attr=word) | ast.keyword(arg=str(word)):
            return _Word(word, node)
        case ast.Constant(value=str(word)) if word.isidentifier():
            return _Word(word, node)
    return None


RULES = (_half_renamed,)
