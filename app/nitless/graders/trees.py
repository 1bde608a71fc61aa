"""Syntax trees of whole files, for the rules that are our own."""

import ast
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cached_property, lru_cache

from nitless.change.parsing import UNPARSABLE, parse_python
from nitless.change.source import Source
from nitless.finding import Place
from nitless.graders.grader import Alert, Grading
from nitless.graders.syntax import dotted
from nitless.sandbox.workspace import Workspace

Function = ast.FunctionDef | ast.AsyncFunctionDef
Located = ast.stmt | ast.expr | ast.excepthandler | ast.arg | ast.keyword | ast.alias
# A tree takes about a hundred times its file's size.
_MOST_KEPT = 24
# Later namesakes are numbered, or their names would grow with the file.
_MOST_PRIMES = 100
_BLOCKS = ("body", "orelse", "finalbody", "handlers", "cases")


class Tree:
    def __init__(self, source: Source, module: ast.Module) -> None:
        self.source, self.module = source, module

    @cached_property
    def definitions(self) -> dict[str, Function | ast.ClassDef]:
        """By dotted name. A namesake, such as a property's setter, has a `'` added for each."""
        found: dict[str, Function | ast.ClassDef] = {}
        namesakes: Counter[str] = Counter()
        scopes: list[tuple[str, ast.AST]] = [("", self.module)]
        for prefix, scope in scopes:
            for node in statements(scope):
                if isinstance(node, Function | ast.ClassDef):
                    name = prefix + node.name
                    earlier = namesakes[name]
                    namesakes[name] += 1
                    name += "'" * earlier if earlier < _MOST_PRIMES else f"'{earlier}"
                    found[name] = node
                    scopes.append((f"{name}.", node))
        return found

    @cached_property
    def functions(self) -> dict[str, Function]:
        return {name: d for name, d in self.definitions.items() if isinstance(d, Function)}

    @cached_property
    def imports(self) -> dict[str, str]:
        """What each imported name stands for. A relative one begins with its dots."""
        names: dict[str, str] = {}
        for scope in (self.module, *self.definitions.values()):
            for node in statements(scope):
                if isinstance(node, ast.Import):
                    names |= {each.asname: each.name for each in node.names if each.asname}
                elif isinstance(node, ast.ImportFrom):
                    start = "." * node.level + (f"{node.module}." if node.module else "")
                    names |= {each.asname or each.name: start + each.name for each in node.names}
        return names

    def qualified(self, node: ast.AST) -> str:
        """`os.path.join` for `join` or `p.join`, as imported. Empty unless it is a dotted name."""
        first, dot, rest = dotted(node).partition(".")
        return self.imports.get(first, first) + dot + rest


@lru_cache(maxsize=_MOST_KEPT)
def tree_of(source: Source) -> Tree | None:
    """None if this Python cannot parse it. Trees are shared, so nothing may alter one."""
    try:
        return Tree(source, parse_python(source.python_text))
    except UNPARSABLE:
        return None


def earlier_source(workspace: Workspace, path: str) -> Source | None:
    """What a changed file was at the base. None for any other, and while the base is shown."""
    file = workspace.change.by_path.get(path)
    return file.old if file and file.was_python and not workspace.is_showing_base else None


def statements(scope: ast.AST) -> Iterator[ast.stmt]:
    """Those of a module, definition or block, in order, but not those of definitions within."""
    waiting = _inside(scope)
    while waiting:
        node = waiting.pop()
        if isinstance(node, ast.stmt):
            yield node
        if not isinstance(node, Function | ast.ClassDef):
            waiting += _inside(node)


def _inside(node: ast.AST) -> list[ast.AST]:
    fields = (field for field in node._fields if field in _BLOCKS)
    return [child for field in fields for child in getattr(node, field)][::-1]


def parameters_of(function: Function | ast.Lambda) -> list[ast.arg]:
    given = function.args
    stars = filter(None, (given.vararg, given.kwarg))
    return [*given.posonlyargs, *given.args, *given.kwonlyargs, *stars]


def alert_at(
    node: Located, rule: str, path: str, message: str, related: Iterable[Place] = ()
) -> Alert:
    """Of a compound statement, it covers the first line."""
    is_compound = isinstance(getattr(node, "body", None), list)
    return Alert(
        rule=rule,
        path=path,
        line=node.lineno,
        end_line=node.lineno if is_compound else node.end_lineno or node.lineno,
        message=message,
        related=tuple(related),
    )


def grade_trees(
    workspace: Workspace,
    paths: Sequence[str],
    codes: Collection[str],
    check: Callable[[str, Tree], Iterable[Alert]],
) -> Grading:
    """A file that is too deep to walk counts as one that cannot be parsed."""
    grading = Grading()
    for path in paths:
        try:
            if tree := tree_of(workspace.source(path)):
                grading.alerts += [a for a in check(path, tree) if a.rule.split("/")[1] in codes]
                continue
        except RecursionError:
            pass
        grading.unparsed.append(path)
    return grading
