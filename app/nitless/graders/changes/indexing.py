"""Indexes that cannot be right: past the end, or not whole numbers."""

import ast
from collections.abc import Iterator

from nitless.graders.changes.body import Body, Fact, mentioned, quote, text
from nitless.graders.changes.edited import Note
from nitless.graders.syntax import dotted, last_name

_HANDLERS = frozenset({"IndexError", "LookupError", "KeyError", "Exception", "BaseException"})
_GROWS = ("append", "extend", "insert")


def _past_the_end(body: Body) -> Iterator[Note]:
    if "len" not in body.calls and not body.all(ast.List, ast.Tuple):
        return
    for node in body.all(ast.Subscript):
        name = dotted(node.value)
        if not name or not (why := _why_too_large(node, body)):
            continue
        grows = any(f"{name}.{method}" in body.calls for method in _GROWS)
        if not grows and not body.caught_at(node) & _HANDLERS:
            yield Note("index-past-end", node.lineno, f"{quote(node)} {why}")


def _why_too_large(node: ast.Subscript, body: Body) -> str | None:
    name, is_read = text(node.value), isinstance(node.ctx, ast.Load)
    index, step = _split(node.slice)
    source = body.only_value(node.value)
    if isinstance(index, ast.Constant) and type(index.value) is int:
        items = source.elts if isinstance(source, ast.List | ast.Tuple) else None
        if items is None or index.value < len(items) or isinstance(body.scope, ast.Module):
            return None
        is_fixed = _only_indexed(name, body) and not any(isinstance(i, ast.Starred) for i in items)
        return f"is of a sequence of {len(items)}" if is_fixed else None
    # `ids[len(ids)] = x` numbers the entries of a dictionary.
    is_length = text(body.only_value(index)) == f"len({name})"
    if is_read and is_length and _is_unchecked(node, body):
        beyond = _beyond_length(node.slice, name, body) if isinstance(index, ast.Name) else step
        if beyond is not None and beyond >= 0:
            return "uses the length as an index"
    if (most := _largest_random(body.only_value(index), name, body)) is not None:
        return "can get the length, as `randint` includes its end" if most + step >= 0 else None
    if not isinstance(index, ast.Name):
        return None
    facts = [fact for fact in body.facts_at(node) if index.id in mentioned(fact.test)]
    is_counter = len(body.values.get(index.id, ())) <= 2 and step >= 0
    if is_counter and len(facts) == 1 and _allows_length(facts[0], index.id, name):
        return f"can be reached with `{index.id}` equal to the length"
    most = None if facts else _largest(index, node, body)
    if most is not None and most + step >= 0 and not _may_stop_early(index, node, body):
        return "reaches the length with the last value of the index"
    return None


def _is_unchecked(node: ast.Subscript, body: Body) -> bool:
    """Whether nothing shows the length to be a key, and nothing can have made a stored one old."""
    name = text(node.value)
    if any(text(fact.test).endswith(f" in {name}") for fact in body.facts_at(node)):
        return False
    if not isinstance(_split(node.slice)[0], ast.Name):
        return True
    readers = (body.parents[use] for use in body.uses.get(name, ()))
    return name in body.uses and all(
        (isinstance(getattr(each, "ctx", None), ast.Load) and isinstance(each, ast.Subscript))
        or last_name(getattr(each, "func", None)) == "len"
        for each in readers
    )


def _only_indexed(name: str, body: Body) -> bool:
    uses = body.uses.get(name, [])
    return len(uses) == body.reads[name] and all(
        isinstance(parent := body.parents[use], ast.Subscript)
        and not isinstance(parent.slice, ast.Slice)
        for use in uses
    )


def _split(node: ast.expr) -> tuple[ast.expr, int]:
    """`i + 1` as `i` and 1."""
    match node:
        case ast.BinOp(left, ast.Add() | ast.Sub() as sign, ast.Constant(value=int(step))):
            return left, step if isinstance(sign, ast.Add) else -step
    return node, 0


def _beyond_length(node: ast.expr, name: str, body: Body) -> int | None:
    """By how much it exceeds `len(name)`, if it is written in terms of that."""
    base, step = _split(node)
    if len(body.values.get(name, ())) <= (name not in body.parameters):
        base, more = _split(body.only_value(base))
        step += more
    return step if isinstance(base, ast.Call) and text(base) == f"len({name})" else None


def _largest(index: ast.Name, node: ast.Subscript, body: Body) -> int | None:
    """The index's largest value, less the length."""
    name, loop = text(node.value), _loop_of(index, node, body)
    if not loop or not isinstance(source := loop.iter, ast.Call) or source.keywords:
        return None
    match last_name(source.func), source.args:
        case "range", [start, _, step]:
            return _beyond_length(start, name, body) if text(step) == "-1" else None
        case "range", [*_, end]:
            beyond = _beyond_length(end, name, body)
            return None if beyond is None else beyond - 1
        case "enumerate", [items] if text(items) == name:
            return -1 if text(loop.target).startswith(f"({index.id},") else None
    return None


def _largest_random(node: ast.expr, name: str, body: Body) -> int | None:
    match node:
        case ast.Call(callee, [_, most]) if body.tree.qualified(callee) == "random.randint":
            return _beyond_length(most, name, body)
    return None


def _loop_of(index: ast.Name, node: ast.AST, body: Body) -> ast.For | ast.comprehension | None:
    for outer, _ in body.around(node):
        for loop in [outer] if isinstance(outer, ast.For) else getattr(outer, "generators", ()):
            if index.id in mentioned(loop.target):
                return loop
    return None


def _may_stop_early(index: ast.Name, node: ast.Subscript, body: Body) -> bool:
    """Or reach the index only for some items, which need not include the last."""
    loop = _loop_of(index, node, body)
    if not loop:
        return False
    facts = set(body.facts_at(node)) - set(body.facts_at(loop))
    is_set_again = any(
        isinstance(each, ast.Name) and each.id == index.id and isinstance(each.ctx, ast.Store)
        for statement in getattr(loop, "body", ())
        for each in ast.walk(statement)
    )
    return bool(facts) or is_set_again or any(isinstance(n, ast.Break) for n in ast.walk(loop))


def _allows_length(fact: Fact, index: str, name: str) -> bool:
    length = f"len({name})"
    allowing = (f"{index} <= {length}", f"{length} >= {index}", f"0 <= {index} <= {length}")
    refusing = (f"{index} > {length}", f"{length} < {index}")
    return text(fact.test) in (allowing if fact.holds else refusing)


def _float_indexes(body: Body) -> Iterator[Note]:
    if not any(map(_is_fraction, body.all(ast.BinOp))):
        return
    places = [argument for call in body.calls.get("range", ()) for argument in call.args]
    places += [
        end
        for each in body.all(ast.Slice)
        for end in (each.lower, each.upper)
        if end and not _is_by_label(each, body)
    ]
    divided = (each for each in body.all(ast.Subscript) if _division(each.slice, body))
    places += [each.slice for each in divided if _is_sequence(each.value, body)]
    for place in places:
        if division := _division(place, body):
            yield Note("float-index", division.lineno, f"{quote(division)} is used as an index")


def _is_by_label(node: ast.Slice, body: Body) -> bool:
    """NumPy's grids and pandas's labels take floats."""
    sliced = next(outer for outer, _ in body.around(node) if isinstance(outer, ast.Subscript))
    return last_name(sliced.value) in ("loc", "mgrid", "ogrid", "r_", "c_", "s_")


def _is_sequence(node: ast.expr, body: Body) -> bool:
    """A dictionary can have floats for keys."""
    source = body.only_value(node)
    is_measured = any(dotted(node) in map(dotted, call.args) for call in body.calls.get("len", ()))
    is_made = isinstance(source, ast.Call) and last_name(source.func) in ("sorted", "list", "split")
    return is_measured or is_made or isinstance(source, ast.List | ast.Tuple | ast.ListComp)


def _division(node: ast.expr, body: Body) -> ast.BinOp | None:
    waiting, seen = [node], set()
    while waiting:
        part = body.only_value(waiting.pop())
        if isinstance(part, ast.BinOp) and part not in seen:
            seen.add(part)
            if _is_fraction(part):
                return part
            if isinstance(part.op, ast.Add | ast.Sub | ast.Mult):
                waiting += [part.left, part.right]
    return None


def _is_fraction(node: ast.BinOp) -> bool:
    """Not any `/`, which also joins paths."""
    kinds = [type(getattr(side, "value", None)) for side in (node.left, node.right)]
    if isinstance(node.op, ast.Mult):
        return float in kinds and "len(" in text(node)
    return isinstance(node.op, ast.Div) and (kinds[1] in (int, float) or "len(" in text(node))


RULES = (_past_the_end, _float_indexes)
