"""Whether an old dangerous call is now given something that it was not given before."""

import ast
from collections import Counter
from collections.abc import Iterable

from nitless.graders.fault import Fault
from nitless.graders.flow.tracing import is_flow
from nitless.graders.flow.wording import ways_in
from nitless.graders.injection.dangers import dangers_in
from nitless.graders.syntax import dotted


def lets_more_in(old: Fault, new: Fault) -> bool:
    if is_flow(new):
        return ways_in(new.alert.message) > ways_in(old.alert.message)
    before, after = dangers_in(old), dangers_in(new)
    if before is None or not after:
        return False
    if any(p.is_from_outside for p in after) and not any(p.is_from_outside for p in before):
        return True
    # As written, and with variables followed: moving a value into a variable changes only one.
    return _has_more((p.written for p in before), (p.written for p in after), old, new) and (
        _has_more((p.node for p in before), (p.node for p in after), old, new)
    )


def _has_more(
    before: Iterable[ast.expr], after: Iterable[ast.expr], old: Fault, new: Fault
) -> bool:
    had, has = _inputs(before), _inputs(after)
    return bool(has - had) and bool(_unnamed(has - had, old) - _unnamed(had - has, new))


def _inputs(values: Iterable[ast.expr]) -> set[str]:
    """The variables and attributes that are read, and functions that need none, as `input()`."""
    inputs = set()
    waiting: list[ast.AST] = list(values)
    while waiting:
        node = waiting.pop()
        if name := dotted(node):
            inputs.add(name)
        elif isinstance(node, ast.Call):
            given = [*node.args, *(keyword.value for keyword in node.keywords)]
            given = [each for each in given if not isinstance(each, ast.Constant)]
            waiting += given
            if not given and isinstance(node.func, ast.Name):
                inputs.add(f"{node.func.id}()")
            # With a variable among its arguments, `a.b(c)` is most often a module's function.
            elif isinstance(node.func, ast.Attribute) and not (
                given and isinstance(node.func.value, ast.Name)
            ):
                waiting.append(node.func.value)
        else:
            waiting += ast.iter_child_nodes(node)
    return inputs


def _unnamed(inputs: set[str], other_side: Fault) -> Counter[str]:
    """Without the names of variables that the other side lacks, as those may be renamed ones."""
    function, outline = other_side.statement.function, other_side.source.outline
    scope = [function, *outline.body_of(function)] if function else outline.statements
    known = {name for statement in scope for name in statement.names}
    shapes: Counter[str] = Counter()
    for each in inputs:
        variable, dot, rest = each.removeprefix("self.").partition(".")
        is_renamed = variable not in known and not variable.endswith("()")
        mark = "CONSTANT" if variable.isupper() else "variable"
        shapes[f"<{mark}>{dot}{rest}" if is_renamed else each] += 1
    return shapes
