"""One file's names: where each is bound, and where it is used."""

import ast
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from nitless.graders.syntax import first_line, last_name
from nitless.graders.trees import Function, Tree, parameters_of, statements

Definition = Function | ast.ClassDef
# Past this many names, one walk of the whole file is quicker than a search for each.
_MOST_SEARCHES = 12


class Binding(NamedTuple):
    statement: ast.stmt | ast.arg
    # The dotted name of the definition that it lies in; empty for the module.
    scope: str
    value: ast.expr | None = None
    annotation: ast.expr | None = None
    alias: ast.alias | None = None


@dataclass(frozen=True, eq=False)
class Site:
    """A node, with the way up to its module."""

    module: "Module"
    node: ast.AST
    scope: str
    parent: "Site | None" = None

    @property
    def line(self) -> int:
        return int(getattr(self.node, "lineno", 1))

    @property
    def around(self) -> ast.AST | None:
        return self.parent.node if self.parent else None

    @property
    def is_read(self) -> bool:
        is_load = isinstance(getattr(self.node, "ctx", None), ast.Load)
        return is_load or (
            isinstance(self.around, ast.AugAssign) and self.around.target is self.node
        )

    @property
    def call(self) -> "Site | None":
        """The call of which it is the function."""
        is_called = isinstance(self.around, ast.Call) and self.around.func is self.node
        return self.parent if is_called else None

    def steps_up(self) -> Iterator[tuple[ast.AST, ast.AST]]:
        """Each node around it, innermost first, after the child that leads to it."""
        site = self
        while site.parent:
            yield site.node, site.parent.node
            site = site.parent


class Module:
    def __init__(self, path: str, tree: Tree) -> None:
        self.path, self.tree = path, tree
        self._bindings: dict[str, dict[str, list[Binding]]] = {}
        self._fields: dict[str, dict[str, list[Binding]]] = {}
        self._searched: dict[str, list[Site]] = {}

    @cached_property
    def names(self) -> dict[ast.AST, str]:
        return {node: name for name, node in self.tree.definitions.items()}

    def is_class(self, name: str) -> bool:
        return isinstance(self.tree.definitions.get(name), ast.ClassDef)

    def lines_of(self, node: Definition) -> list[str]:
        source, first = self.tree.source, first_line(node)
        return source.lines[source.git_line(first) - 1 : source.git_line(node.end_lineno or first)]

    def bindings(self, scope: str) -> dict[str, list[Binding]]:
        if scope not in self._bindings:
            node = self.tree.definitions[scope] if scope else self.tree.module
            found = defaultdict(list)
            for each in parameters_of(node) if isinstance(node, Function) else ():
                found[each.arg].append(Binding(each, scope, annotation=each.annotation))
            for statement in statements(node):
                for name, binding in bound_by(statement, scope):
                    found[name].append(binding)
            self._bindings[scope] = dict(found)
        return self._bindings[scope]

    def methods(self, class_name: str) -> Iterator[tuple[str, Function]]:
        nodes = statements(self.tree.definitions[class_name])
        return ((self.names[node], node) for node in nodes if isinstance(node, Function))

    def fields(self, class_name: str) -> dict[str, list[Binding]]:
        """What a class's methods set on `self` or `cls`."""
        if class_name not in self._fields:
            found = defaultdict(list)
            for scope, method in self.methods(class_name):
                for statement in statements(method):
                    for name, binding in fields_set_by(statement, scope):
                        found[name].append(binding)
            self._fields[class_name] = dict(found)
        return self._fields[class_name]

    def member_bindings(self, class_name: str, name: str) -> list[Binding]:
        return [*self.bindings(class_name).get(name, ()), *self.fields(class_name).get(name, ())]

    def members(self, class_name: str) -> set[str]:
        return {*self.bindings(class_name), *self.fields(class_name)}

    def scope_binding(self, name: str, scope: str) -> str:
        """The scope whose variable a name means."""
        is_innermost = True
        while scope and not (
            (is_innermost or not self.is_class(scope)) and name in self.bindings(scope)
        ):
            scope, is_innermost = outer(scope), False
        return scope

    def sites(self, name: str) -> list[Site]:
        """The variables and attributes of that name, in order."""
        if name not in self._searched and len(self._searched) < _MOST_SEARCHES:
            found = _by_name(self.walk(self.lines_with(rf"{re.escape(name)}\b")))
            self._searched[name] = found.get(name, [])
        return self._searched[name] if name in self._searched else self._sites.get(name, [])

    def sites_within(self, name: str, scope: str) -> list[Site]:
        if not scope:
            return self.sites(name)
        sites, node = self.sites(name), self.tree.definitions[scope]
        first, last = (
            bisect_left(sites, line, key=lambda site: site.line)
            for line in (node.lineno, (node.end_lineno or 0) + 1)
        )
        return sites[first:last]

    def lines_with(self, pattern: str) -> list[int]:
        text, lines, position = self.tree.source.python_text, [1], 0
        for match in re.finditer(pattern, text):
            lines.append(lines[-1] + text.count("\n", position, match.start()))
            position = match.start()
        return lines[1:]

    def walk(self, lines: Sequence[int] | None = None) -> Iterator[Site]:
        """Every node, or those of the statements that hold one of the sorted lines."""
        waiting = [Site(self, self.tree.module, "")]
        while waiting:
            yield (site := waiting.pop())
            for child in ast.iter_child_nodes(site.node):
                if isinstance(child, ast.stmt):
                    if lines is None or _holds_any(child, lines):
                        scope = self.names.get(site.node, site.scope)
                        waiting.append(Site(self, child, scope, site))
                # Decorators, defaults and annotations belong to the scope outside.
                elif not isinstance(child, ast.Constant | ast.expr_context):
                    waiting.append(Site(self, child, site.scope, site))

    @cached_property
    def _sites(self) -> dict[str, list[Site]]:
        return _by_name(self.walk())


def _by_name(sites: Iterable[Site]) -> dict[str, list[Site]]:
    found = defaultdict(list)
    for site in sites:
        if isinstance(site.node, ast.Name | ast.Attribute):
            found[last_name(site.node)].append(site)
    for each in found.values():
        each.sort(key=lambda site: (site.line, getattr(site.node, "col_offset", 0)))
    return dict(found)


def _holds_any(statement: ast.stmt, lines: Sequence[int]) -> bool:
    index = bisect_left(lines, first_line(statement))
    return index < len(lines) and lines[index] <= (statement.end_lineno or 0)


def outer(name: str) -> str:
    return name.rpartition(".")[0]


def decorators_of(node: Definition) -> set[str]:
    return {last_name(d.func if isinstance(d, ast.Call) else d) for d in node.decorator_list}


def is_property(node: ast.AST | None) -> bool:
    return isinstance(node, Function) and any(d.endswith("property") for d in decorators_of(node))


def is_own(node: ast.AST) -> bool:
    """Whether it is `self.x` or `cls.x`."""
    match node:
        case ast.Attribute(value=ast.Name(id="self" | "cls")):
            return True
    return False


def bound_by(statement: ast.stmt, scope: str = "") -> Iterator[tuple[str, Binding]]:
    if isinstance(statement, Definition):
        yield statement.name, Binding(statement, scope)
    elif isinstance(statement, ast.Import | ast.ImportFrom):
        for alias in statement.names:
            name = alias.asname or alias.name.partition(".")[0]
            yield name, Binding(statement, scope, alias=alias)
    else:
        stored = _stored(statement, scope)
        yield from ((node.id, binding) for node, binding in stored if isinstance(node, ast.Name))


def fields_set_by(statement: ast.stmt, scope: str = "") -> Iterator[tuple[str, Binding]]:
    return ((last_name(node), each) for node, each in _stored(statement, scope) if is_own(node))


def _stored(statement: ast.stmt, scope: str) -> Iterator[tuple[ast.expr, Binding]]:
    targets: list[tuple[ast.expr, ast.expr | None]] = []
    match statement:
        case ast.Assign():
            targets = [(target, statement.value) for target in statement.targets]
        case ast.AnnAssign():
            yield statement.target, Binding(statement, scope, statement.value, statement.annotation)
        case ast.For() | ast.AsyncFor():
            targets = [(statement.target, None)]
        case ast.With() | ast.AsyncWith():
            targets = [(i.optional_vars, None) for i in statement.items if i.optional_vars]
    for target, value in targets:
        if isinstance(target, ast.Tuple | ast.List):
            targets += [(each, None) for each in target.elts]
        else:
            stored = target.value if isinstance(target, ast.Starred) else target
            yield stored, Binding(statement, scope, value)


def names_in(node: ast.AST) -> set[str]:
    return set(map(last_name, ast.walk(node))) - {"", "self", "cls"}


def is_none(node: ast.AST | None) -> bool:
    return isinstance(node, ast.Constant) and node.value is None


def own_nodes(function: Function) -> Iterator[ast.AST]:
    """Those of its body, but not of the definitions within."""
    waiting: list[ast.AST] = list(function.body)
    while waiting:
        yield (node := waiting.pop())
        if not isinstance(node, Definition | ast.Lambda):
            waiting += ast.iter_child_nodes(node)


def returns_of(function: Function) -> list[ast.Return]:
    return [node for node in statements(function) if isinstance(node, ast.Return)]
