"""Where a file's imports start from, in flat, `src/` and monorepo layouts."""

import sys
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from pathlib import PurePosixPath

_TOP = PurePosixPath()
_SOURCE_FOLDERS = ("src", "lib")
# A package below one of these is not what other code means by that name.
_PRIVATE_FOLDERS = frozenset({"test", "tests", "testing", "example", "examples", "doc", "docs"})
_NEVER_IMPORTED = ("setup", "conftest", "__main__", "__init__", "test_")


class ImportRoots:
    """`imported` picks, from names of top-level modules, those that some file imports."""

    def __init__(
        self, names: Collection[str], imported: Callable[[Collection[str]], Collection[str]]
    ) -> None:
        files = [PurePosixPath(name) for name in names]
        self._packages = {file.parent for file in files if file.stem == "__init__"} - {_TOP}
        self._offers: dict[PurePosixPath, set[str]] = defaultdict(set)
        for file in files:
            for root in {self._own_root(file), *self._source_folders(file)}:
                self._offers[root].add(file.relative_to(root).parts[0].partition(".")[0])

        offered_by: dict[str, list[PurePosixPath]] = defaultdict(list)
        for root, modules in self._offers.items():
            for module in modules:
                offered_by[module].append(root)
        # What an absolute import of the repository's own code can begin with.
        self.top_level_names = {*offered_by, *(name.partition("/")[0] for name in names)}
        contested = [
            module
            for module, roots in offered_by.items()
            if len(roots) > 1 and not module.startswith(_NEVER_IMPORTED)
        ]
        # Each rival costs a run of each tool, and scripts that only share a name confuse none.
        self._rivals = {root for module in imported(contested) for root in offered_by[module]}
        self._shared = [_TOP, *sorted(root for root in self._offers if self._is_shared(root))]

    def grouped(self, names: Iterable[str]) -> dict[tuple[str, ...], list[str]]:
        """Files that can be analysed together, by their search path.

        Two services that each have an `app` package must not see each other's first.
        """
        groups = defaultdict(list)
        for name in names:
            own = [root for root in self._nearby(PurePosixPath(name)) if root in self._rivals]
            groups[tuple(dict.fromkeys(map(str, [*own, *self._shared])))].append(name)
        return groups

    def module_names(self, name: str) -> set[str]:
        """The dotted names by which a file may be imported."""
        file = PurePosixPath(name)
        module = file.parent if file.stem == "__init__" else file.with_suffix("")
        roots = {_TOP, self._own_root(file), *self._source_folders(file)}
        return {".".join(module.relative_to(root).parts) for root in roots}

    def _own_root(self, file: PurePosixPath) -> PurePosixPath:
        packages = [folder for folder in file.parents if folder in self._packages]
        return (packages[-1] if packages else file).parent

    def _source_folders(self, file: PurePosixPath) -> list[PurePosixPath]:
        root = self._own_root(file)
        return [folder for folder in root.parents if folder.name in _SOURCE_FOLDERS]

    def _nearby(self, file: PurePosixPath) -> list[PurePosixPath]:
        root = self._own_root(file)
        return [folder / sub for folder in (root, *root.parents) for sub in ("", *_SOURCE_FOLDERS)]

    def _is_shared(self, root: PurePosixPath) -> bool:
        modules = self._offers[root]
        return (
            (root.name in _SOURCE_FOLDERS or any(root / name in self._packages for name in modules))
            and _PRIVATE_FOLDERS.isdisjoint(root.parts)
            and modules.isdisjoint(sys.stdlib_module_names)
        )
