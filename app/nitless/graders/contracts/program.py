"""What a name or attribute stands for, across files and without annotations."""

import ast
import posixpath
import sys
from collections.abc import Iterable, Sequence
from enum import Enum, auto
from functools import cache, lru_cache
from typing import NamedTuple

from nitless.graders.contracts.scopes import (
    Binding,
    Definition,
    Module,
    Site,
    decorators_of,
    is_none,
    is_property,
    outer,
    returns_of,
)
from nitless.graders.syntax import last_name
from nitless.graders.trees import Function, parameters_of, tree_of
from nitless.sandbox.workspace import Workspace

_MOST_KEPT = 32
_MOST_ANCESTORS = 40
_MOST_STEPS = 40
# Bases that give a class no attribute that it could have set itself.
_PLAIN_BASES = frozenset({"object", "ABC", "Generic", "Protocol", "Enum", "IntEnum", "StrEnum"})
_LITERALS = ast.Constant | ast.JoinedStr | ast.List | ast.Dict | ast.Set | ast.Tuple


class Kind(Enum):
    MODULE = auto()
    DEFINITION = auto()
    INSTANCE = auto()
    # What `super()` gives in the class.
    SUPER = auto()
    # Known not to be the repository's.
    FOREIGN = auto()


class Symbol(NamedTuple):
    path: str
    name: str = ""
    kind: Kind = Kind.DEFINITION

    @property
    def definition(self) -> "Symbol":
        return Symbol(self.path, self.name)


FOREIGN = Symbol("", kind=Kind.FOREIGN)


class Program:
    """The files now shown. Wherever a method gives None, the answer is not known."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        shown = dict.fromkeys(workspace.head_paths(), True) | {
            p: s is not None for p, s in workspace.overlay.items()
        }
        self.paths = {path for path, is_there in shown.items() if is_there}
        self.module = lru_cache(_MOST_KEPT)(self._parse)
        self.ancestry = cache(self._find_ancestry)
        self._roots, self._located = cache(self._find_roots), cache(self._locate)
        self._known: dict[tuple[str, str, str], Symbol | None] = {}
        self._depth = 0

    def node(self, symbol: Symbol) -> Definition | None:
        module = self.module(symbol.path) if symbol.name else None
        return module.tree.definitions.get(symbol.name) if module else None

    def locate(self, importer: str, module: str, level: int = 0) -> str | None:
        """The file that an import means."""
        return self._located(posixpath.dirname(self._workspace.name(importer)), module, level)

    def submodule(self, path: str, name: str) -> str | None:
        return self.locate(path, name, 1) if posixpath.basename(path) == "__init__.py" else None

    def meaning(self, site: Site, node: ast.AST | None = None) -> Symbol | None:
        """Of a site, or of another expression in its scope."""
        return self.value(site.module, site.scope, node or site.node)

    def value(self, module: Module, scope: str, node: ast.AST | None) -> Symbol | None:
        if self._depth > _MOST_STEPS:
            return None
        self._depth += 1
        try:
            return self._evaluate(module, scope, node)
        finally:
            self._depth -= 1

    def owner(self, receiver: Symbol, name: str) -> Symbol | None:
        """The class from which an object or class has a member."""
        for each in self.ancestry(receiver.definition)[receiver.kind == Kind.SUPER :]:
            module = self.module(each.path) if each != FOREIGN else None
            if module and (name in module.bindings(each.name) or name in module.fields(each.name)):
                return each
        return None

    def _parse(self, path: str) -> Module | None:
        return Module(path, tree) if (tree := tree_of(self._workspace.source(path))) else None

    def _locate(self, folder: str, module: str, level: int) -> str | None:
        if level:
            roots: Sequence[str] = [posixpath.join(folder, *[".."] * (level - 1))]
        elif module.partition(".")[0] in sys.stdlib_module_names:
            return None
        else:
            roots = self._roots(folder)
        stems = (posixpath.join(root, *filter(None, module.split("."))) for root in roots)
        return next(filter(None, map(self._workspace.module_at, stems)), None)

    def _find_roots(self, folder: str) -> Sequence[str]:
        (roots,) = self._workspace.import_roots.grouped([posixpath.join(folder, "any.py")])
        is_package = self._workspace.module_at(posixpath.join(folder, "__init__"))
        return roots if is_package else (folder, *roots)

    def _find_ancestry(self, start: Symbol) -> list[Symbol]:
        """A class, then its bases in about the order of look-up. `FOREIGN` is any unknown one."""
        order: list[Symbol] = []
        waiting = [start] if isinstance(self.node(start), ast.ClassDef) else []
        while waiting and len(order) < _MOST_ANCESTORS:
            order.append(each := waiting.pop())
            node = self.node(each)
            if not isinstance(node, ast.ClassDef) or not (module := self.module(each.path)):
                continue
            for written in reversed(node.bases):
                base = written.value if isinstance(written, ast.Subscript) else written
                found = self._class(self.value(module, outer(each.name), base))
                if found or last_name(base) not in _PLAIN_BASES:
                    waiting.append(found or FOREIGN)
        # A base that two classes share comes after both.
        return list(dict.fromkeys(reversed(order)))[::-1]

    def _class(self, symbol: Symbol | None) -> Symbol | None:
        node = self.node(symbol) if symbol and symbol.kind == Kind.DEFINITION else None
        return symbol if isinstance(node, ast.ClassDef) else None

    def _evaluate(self, module: Module, scope: str, node: ast.AST | None) -> Symbol | None:
        match node:
            case ast.Name(id=name):
                return self._variable(module, module.scope_binding(name, scope), name)
            case ast.Attribute(value=inner, attr=name):
                receiver = self.value(module, scope, inner)
                return receiver and self._member(receiver, name)
            case ast.Call(func=ast.Name(id="super")) if module.is_class(outer(scope)):
                return Symbol(module.path, outer(scope), Kind.SUPER)
            case ast.Call(func=inner):
                callee = self.value(module, scope, inner)
                return callee and self._result(callee)
            case ast.Await(value=inner) | ast.BoolOp(op=ast.Or(), values=[*_, inner]):
                return self.value(module, scope, inner)
        return FOREIGN if isinstance(node, _LITERALS) else None

    def _variable(self, module: Module, scope: str, name: str) -> Symbol | None:
        if (key := (module.path, scope, name)) not in self._known:
            self._known[key] = None
            if bindings := module.bindings(scope).get(name):
                self._known[key] = self._bound(module, bindings)
            else:
                stars = (self._source_of(module, b) for b in module.bindings("").get("*", ()))
                found = (self._member(each, name) for each in stars if each and each != FOREIGN)
                self._known[key] = next(filter(None, found), None)
        return self._known[key]

    def _member(self, receiver: Symbol, name: str) -> Symbol | None:
        if receiver == FOREIGN:
            return FOREIGN
        if receiver.kind == Kind.MODULE:
            module = self.module(receiver.path)
            found = self._variable(module, "", name) if module else None
            path = None if found else self.submodule(receiver.path, name)
            return Symbol(path, kind=Kind.MODULE) if path else found
        if not (owner := self.owner(receiver, name)) or not (module := self.module(owner.path)):
            return None
        if (key := (owner.path, owner.name, f".{name}")) not in self._known:
            self._known[key] = None
            method = Symbol(owner.path, f"{owner.name}.{name}")
            self._known[key] = (
                self._result(method)
                if is_property(self.node(method))
                else self._bound(module, module.member_bindings(owner.name, name))
            )
        return self._known[key]

    def _result(self, callee: Symbol) -> Symbol | None:
        if callee.kind != Kind.DEFINITION:
            return FOREIGN if callee == FOREIGN else None
        node, module = self.node(callee), self.module(callee.path)
        if not isinstance(node, Function) or not module:
            return callee._replace(kind=Kind.INSTANCE)
        if node.returns:
            return self._instance(module, outer(callee.name), node.returns)
        if (key := (callee.path, callee.name, "()")) not in self._known:
            self._known[key] = None
            values = (r.value for r in returns_of(node) if r.value and not is_none(r.value))
            self._known[key] = _agreed(self.value(module, callee.name, v) for v in values)
        return self._known[key]

    def _bound(self, module: Module, bindings: Sequence[Binding]) -> Symbol | None:
        if declared := next((each for each in bindings if each.annotation), None):
            return self._instance(module, declared.scope, declared.annotation)
        return _agreed(self._given(module, each) for each in bindings if not is_none(each.value))

    def _given(self, module: Module, binding: Binding) -> Symbol | None:
        node, scope = binding.statement, binding.scope
        if isinstance(node, Definition):
            return Symbol(module.path, module.names[node].rstrip("'"))
        if isinstance(node, ast.arg):
            method = module.tree.functions[scope]
            is_method = module.is_class(outer(scope)) and "staticmethod" not in decorators_of(
                method
            )
            kind = Kind.DEFINITION if node.arg == "cls" else Kind.INSTANCE
            is_receiver = is_method and node is parameters_of(method)[0]
            return Symbol(module.path, outer(scope), kind) if is_receiver else None
        if not binding.alias:
            return self.value(module, scope, binding.value)
        source = self._source_of(module, binding)
        if not isinstance(node, ast.ImportFrom):
            return source
        # The package may be a bare folder, or be the importer itself.
        path = self.locate(module.path, f"{node.module or ''}.{binding.alias.name}", node.level)
        found = source and self._member(source, binding.alias.name)
        return Symbol(path, kind=Kind.MODULE) if path and found in (None, FOREIGN) else found

    def _source_of(self, module: Module, binding: Binding) -> Symbol | None:
        """The module that an import takes a name from, or else the one that it binds."""
        node, alias = binding.statement, binding.alias
        if isinstance(node, ast.ImportFrom):
            path = self.locate(module.path, node.module or "", node.level)
        else:
            name = alias.name if alias else ""
            is_whole = alias is not None and alias.asname is not None
            path = self.locate(module.path, name if is_whole else name.partition(".")[0])
        return Symbol(path, kind=Kind.MODULE) if path else FOREIGN

    def _instance(self, module: Module, scope: str, annotation: ast.expr | None) -> Symbol | None:
        match annotation:
            case ast.BinOp(left=inner, right=ast.Constant(value=None)):
                annotation = inner
            case ast.Subscript(value=generic, slice=inner):
                annotation = inner if last_name(generic) == "Optional" else generic
        if isinstance(annotation, ast.Constant):
            annotation = ast.Name(str(annotation.value))
        found = self._class(self.value(module, scope, annotation))
        return found._replace(kind=Kind.INSTANCE) if found else FOREIGN


def _agreed(symbols: Iterable[Symbol | None]) -> Symbol | None:
    distinct = set(symbols)
    return distinct.pop() if len(distinct) == 1 else None
