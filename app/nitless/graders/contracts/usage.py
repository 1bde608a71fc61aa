"""What code does with a value, and what it checks first."""

import ast
from collections.abc import Collection, Iterator

from nitless.graders.contracts.scopes import Site, names_in
from nitless.graders.syntax import last_name
from nitless.graders.trees import Function, statements

_ITERATING = frozenset(
    {
        "list",
        "tuple",
        "set",
        "dict",
        "sorted",
        "sum",
        "min",
        "max",
        "any",
        "all",
        "enumerate",
        "zip",
    }
)
_CONVERTING = frozenset({"len", "int", "float", "abs", "round", "reversed"})
_CATCH_ALL = frozenset({"Exception", "BaseException"})
_Test = ast.If | ast.IfExp | ast.While | ast.Assert


def holders(result: Site) -> list[Site]:
    """The expression or, if it is assigned, the reads of that variable until its next value."""
    match result.around:
        case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
            after = result.around.end_lineno or 0
        case _:
            return [result]
    # Past the end of its block, the variable may have another branch's value.
    blocks = (node for child, node in result.steps_up() if child is result.around)
    is_only = len(result.module.bindings(result.scope).get(name, ())) == 1
    siblings = (each for _, each in ast.iter_fields(next(blocks)) if isinstance(each, list))
    last = next(each for each in siblings if result.around in each)[-1].end_lineno
    reads = []
    for site in result.module.sites_within(name, result.scope):
        if isinstance(site.node, ast.Name) and site.line > after and site.scope == result.scope:
            if not site.is_read or (site.line > last and not is_only):
                break
            reads.append(site)
    return reads


def attribute_of(site: Site) -> str | None:
    return site.around.attr if isinstance(site.around, ast.Attribute) else None


def key_of(site: Site) -> ast.expr | None:
    node = site.around
    return node.slice if isinstance(node, ast.Subscript) and node.value is site.node else None


def passed_to(site: Site) -> str:
    """The name of the function whose positional argument it is."""
    node = site.around
    return last_name(node.func) if isinstance(node, ast.Call) and site.node in node.args else ""


def unpacked_into(site: Site) -> list[ast.expr] | None:
    match site.around:
        case ast.Assign(targets=[ast.Tuple(elts=targets) | ast.List(elts=targets)]):
            return targets
    return None


def is_iterated(site: Site) -> bool:
    match site.around:
        case ast.For(iter=source) | ast.comprehension(iter=source, is_async=0):
            return source is site.node
        case ast.Starred() | ast.YieldFrom():
            return True
        case ast.Compare(ops=[ast.In() | ast.NotIn()], comparators=[source]):
            return source is site.node
    return passed_to(site) in _ITERATING or unpacked_into(site) is not None


def is_computed_with(site: Site) -> bool:
    """Whether it must be a number, text or a collection."""
    match site.around:
        case ast.BinOp(op=ast.Mod(), right=right) if right is site.node:
            return False
        case ast.BinOp() | ast.AugAssign():
            return True
        case ast.Compare(ops=[ast.Lt() | ast.LtE() | ast.Gt() | ast.GtE(), *_]):
            return True
    return key_of(site) is not None or passed_to(site) in _CONVERTING


def is_taken_apart(site: Site) -> bool:
    """Whether it is used in a way that `None` does not allow."""
    is_entered = isinstance(site.around, ast.withitem) and site.around.context_expr is site.node
    return bool(attribute_of(site)) or is_entered or is_iterated(site) or is_computed_with(site)


def is_tested(site: Site) -> bool:
    """For its truth."""
    match site.around:
        case ast.BoolOp(values=[*first, _]):
            return site.node in first or (site.parent is not None and is_tested(site.parent))
        case ast.UnaryOp(op=ast.Not()):
            return True
        case ast.comprehension(ifs=conditions):
            return site.node in conditions
    return isinstance(site.around, _Test) and site.around.test is site.node


def is_compared(site: Site) -> bool:
    return isinstance(site.around, ast.Compare)


def is_handled(site: Site, exceptions: Collection[str]) -> bool:
    for child, node in site.steps_up():
        if isinstance(node, Function):
            break
        if isinstance(node, ast.Try) and child not in node.finalbody:
            caught = [names_in(each.type) if each.type else _CATCH_ALL for each in node.handlers]
            if child in node.body and any(each & {*exceptions, *_CATCH_ALL} for each in caught):
                return True
        if isinstance(node, ast.With) and any(names_in(i) & {*exceptions} for i in node.items):
            return True
    return False


def conditions(site: Site) -> Iterator[ast.expr]:
    """The tests around it, and those that its function makes earlier."""
    for child, node in site.steps_up():
        if isinstance(node, _Test) and child is not node.test:
            yield node.test
        elif isinstance(node, ast.BoolOp):
            yield from (each for each in node.values if each is not child)
    if function := site.module.tree.functions.get(site.scope):
        earlier = (each for each in statements(function) if (each.end_lineno or 0) < site.line)
        yield from (each.test for each in earlier if isinstance(each, _Test))
