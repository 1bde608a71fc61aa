"""The repository's modules, read only as far as request data leads."""

import ast
import re
from collections.abc import Iterator
from functools import cache, cached_property
from pathlib import PurePosixPath
from typing import NamedTuple

from nitless.finding import Place
from nitless.graders.flow.values import Reference
from nitless.graders.syntax import dotted
from nitless.graders.trees import Function, Located, Tree, statements, tree_of
from nitless.sandbox.workspace import Workspace

_FRAMEWORK = re.compile(r"(flask|quart|django|rest_framework|fastapi|starlette|ninja)(_\w+)?")
_MOST_MODULES = 400
_MOST_HOPS = 4
_MOST_CLASSES = 8


class Module:
    def __init__(self, path: str, tree: Tree) -> None:
        self.path, self.tree = path, tree

    def place(self, node: Located) -> Place:
        return Place(self.path, self.tree.source.git_line(node.lineno))

    def qualified(self, name: str) -> str:
        first, dot, rest = name.partition(".")
        return self.tree.imports.get(first, first) + dot + rest

    @cached_property
    def frameworks(self) -> set[str]:
        plain = (s for s in statements(self.tree.module) if isinstance(s, ast.Import))
        names = [*self.tree.imports.values(), *(each.name for s in plain for each in s.names)]
        found = (_FRAMEWORK.fullmatch(name.partition(".")[0]) for name in names)
        return {match[1] for match in found if match}

    @cached_property
    def constants(self) -> dict[str, ast.expr]:
        """What the module, its classes and their constructors assign, by dotted name."""
        scopes: list[tuple[str, str, ast.AST]] = [("", "", self.tree.module)]
        for name, node in self.tree.definitions.items():
            if isinstance(node, ast.ClassDef):
                scopes.append((f"{name}.", "", node))
            elif node.name == "__init__":
                scopes.append((name.removesuffix("__init__"), "self.", node))
        found = {}
        for prefix, owner, scope in scopes:
            for each in statements(scope):
                if isinstance(each, ast.Assign | ast.AnnAssign) and each.value:
                    name = dotted(each.targets[0] if isinstance(each, ast.Assign) else each.target)
                    if name and name.startswith(owner):
                        found[prefix + name.removeprefix(owner)] = each.value
        return found


class Definition(NamedTuple):
    module: Module
    name: str

    @property
    def node(self) -> Function | ast.ClassDef | None:
        """None for a constant."""
        return self.module.tree.definitions.get(self.name)

    @property
    def owner(self) -> "Definition | None":
        """The class of a method."""
        outer = Definition(self.module, self.name.rpartition(".")[0])
        return outer if isinstance(outer.node, ast.ClassDef) else None


class Program:
    """With no workspace, it is only the modules that it is given."""

    def __init__(self, workspace: Workspace | None) -> None:
        self._workspace = workspace
        self._modules: dict[str, Module | None] = {}
        self._file_of = cache(self._find_file)
        self._reads_request = cache(self._find_request)
        self.lineage = cache(self._find_lineage)

    def add(self, path: str, tree: Tree) -> Module:
        module = self._modules[path] = self._modules.get(path) or Module(path, tree)
        return module

    def module(self, path: str) -> Module | None:
        if path not in self._modules and self._workspace and len(self._modules) < _MOST_MODULES:
            tree = tree_of(self._workspace.source(path))
            self._modules[path] = Module(path, tree) if tree else None
        return self._modules.get(path)

    def find(self, reference: Reference, is_needed: bool = True) -> Definition | None:
        """If it is not needed, another file is opened only if it has Flask's global request."""
        path, name = reference
        for _ in range(_MOST_HOPS):
            if not (module := self.module(path)):
                return None
            first = name.partition(".")[0]
            if first in module.tree.definitions or first in module.constants:
                return Definition(module, name)
            if not (found := self._imported(module.qualified(name), path)):
                return None
            path, name = found
            if not is_needed and not self._reads_request(path):
                return None
        return None

    def member(self, owner: Definition, name: str) -> Definition | None:
        """A method or constant of a class, or of its bases."""
        for module, each in self.lineage(owner):
            if f"{each}.{name}" in module.tree.definitions or f"{each}.{name}" in module.constants:
                return Definition(module, f"{each}.{name}")
        return None

    @cached_property
    def url_files(self) -> dict[str, bytes]:
        """Django's, with their content."""
        workspace = self._workspace
        if not workspace:
            return {}
        paths = (*workspace.head_paths(), *workspace.removed_paths())
        named = (path for path in paths if path.endswith("urls.py") or "/urls/" in path)
        return {p: workspace.read(p) for p in named if workspace.shown_path(workspace.name(p))}

    def _find_lineage(self, owner: Definition) -> list[Definition]:
        classes = [owner]
        for each in classes:
            for base in each.node.bases if isinstance(each.node, ast.ClassDef) else ():
                found = self.find(Reference(each.module.path, dotted(base)))
                if found and found not in classes and len(classes) < _MOST_CLASSES:
                    classes.append(found)
        return classes

    def _imported(self, qualified: str, importer: str) -> Reference | None:
        names = qualified.lstrip(".").split(".")
        dots = qualified[: len(qualified) - len(qualified.lstrip("."))]
        for count in range(len(names) - 1, -1 if dots else 0, -1):
            if path := self._file_of(dots, "/".join(names[:count]), importer):
                return Reference(path, ".".join(names[count:]))
        return None

    def _find_file(self, dots: str, stem: str, importer: str) -> str | None:
        if not (workspace := self._workspace):
            return None
        stems = (str(root / stem) for root in _roots(workspace, dots, importer))
        return next(filter(None, map(workspace.module_at, stems)), None)

    def _find_request(self, path: str) -> bool:
        content = self._workspace.read(path) if self._workspace else b""
        return b"request." in content and (b"flask" in content or b"quart" in content)


def _roots(workspace: Workspace, dots: str, importer: str) -> Iterator[PurePosixPath]:
    """A web application may be started from any folder above it that is no package."""
    folders = list(PurePosixPath(workspace.name(importer)).parents)
    if dots:
        yield from folders[len(dots) - 1 : len(dots)]
        return
    for folder in folders:
        if folder is folders[-1] or not workspace.shown_path(str(folder / "__init__.py")):
            yield from (folder, folder / "src")
