"""The repository's own modules, by the names that import them."""

import posixpath
from collections import defaultdict
from functools import cached_property

from nitless.change.source import has_python_suffix
from nitless.sandbox.workspace import Workspace

_BUILT_FROM = (".pyx", ".c", ".cc", ".cpp", ".rs", ".so", ".pyd", ".in", ".ui", ".qrc", ".proto")


class Modules:
    def __init__(self, workspace: Workspace) -> None:
        self._change, self._workspace = workspace.change, workspace

    def paths(self, module: str) -> list[str]:
        """The files at head that an absolute name may mean."""
        return self._at_head.get(module, [])

    def was_removed(self, module: str, importer: str) -> bool:
        """Whether a module of that name, or a package that held one, was at base."""
        return any(
            f"{gone}.".startswith(f"{name}.") or f"{name}.".startswith(f"{gone}.")
            for name in self.absolute(module, importer)
            for gone in self._removed
        )

    def absolute(self, module: str, importer: str) -> set[str]:
        """What a name, which may begin with dots, can mean in a file."""
        tail = module.lstrip(".")
        if not (levels := len(module) - len(tail)):
            return {module}
        levels -= posixpath.basename(importer).startswith("__init__.")
        packages = (name.split(".") for name in self._names(importer))
        return {".".join([*p[: max(0, len(p) - levels)], *filter(None, [tail])]) for p in packages}

    def is_package(self, module: str) -> bool:
        return any(posixpath.basename(path) == "__init__.py" for path in self.paths(module))

    def has_other_source(self, name: str) -> bool:
        """Whether a file that we do not read, such as `name.pyx`, may supply a module."""
        return name in self._other_stems

    def _names(self, path: str) -> set[str]:
        return self._workspace.import_roots.module_names(self._workspace.name(path))

    @cached_property
    def _at_head(self) -> dict[str, list[str]]:
        index = defaultdict(list)
        for path in self._workspace.head_paths():
            for name in self._names(path):
                index[name].append(path)
        return dict(index)

    @cached_property
    def _removed(self) -> set[str]:
        names = {name for path in self._workspace.removed_paths() for name in self._names(path)}
        return names - self._at_head.keys()

    @cached_property
    def _other_stems(self) -> set[str]:
        read = set(self._workspace.head_paths())
        return {
            posixpath.basename(path).partition(".")[0]
            for path, entry in self._change.head_entries.items()
            if path not in read
            and (has_python_suffix(path) or not entry.is_file or path.endswith(_BUILT_FROM))
        }
