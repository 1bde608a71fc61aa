"""Where a file's imports start from, in flat, `src/` and monorepo layouts."""

import posixpath
import sys
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from functools import cache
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
        # Paths are slow to work with, and folders are far fewer than files.
        stems: dict[str, set[str]] = defaultdict(set)
        for parent, file in map(posixpath.split, names):
            stems[parent].add(file.partition(".")[0])
        folders = {PurePosixPath(parent): held for parent, held in stems.items()}
        self._packages = {folder for folder, held in folders.items() if "__init__" in held} - {_TOP}
        # Were `src/acme` taken for a root, `acme.py` in it would hide the namespace package.
        self._packages |= {
            folder
            for folder, held in folders.items()
            if folder.parent.name in _SOURCE_FOLDERS and folder.name in held
            if any(folder == package.parent for package in self._packages)
        }
        self._roots = {parent: self._roots_of(PurePosixPath(parent)) for parent in stems}
        self._offers: dict[PurePosixPath, set[str]] = defaultdict(set)
        for parent, packages in self._roots.items():
            for root, package in packages.items():
                self._offers[root].update(package[:1] or stems[parent])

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
        search_path = cache(self._search_path)
        for name in names:
            groups[search_path(posixpath.dirname(name))].append(name)
        return groups

    def module_names(self, name: str) -> set[str]:
        """The dotted names by which a file may be imported."""
        parent, file = posixpath.split(name)
        module = [stem] if (stem := file.partition(".")[0]) != "__init__" else []
        packages = (parent.split("/") if parent else [], *self._roots[parent].values())
        return {".".join([*package, *module]) for package in packages}

    def _roots_of(self, folder: PurePosixPath) -> dict[PurePosixPath, tuple[str, ...]]:
        """Where imports of its files may start, nearest first, and its package from each."""
        packages = [each for each in (folder, *folder.parents) if each in self._packages]
        own = packages[-1].parent if packages else folder
        roots = (own, *(each for each in own.parents if each.name in _SOURCE_FOLDERS))
        return {root: folder.relative_to(root).parts for root in roots}

    def _search_path(self, parent: str) -> tuple[str, ...]:
        own = next(iter(self._roots[parent]))
        nearby = (folder / sub for folder in (own, *own.parents) for sub in ("", *_SOURCE_FOLDERS))
        rivals = [root for root in nearby if root in self._rivals]
        return tuple(dict.fromkeys(map(str, [*rivals, *self._shared])))

    def _is_shared(self, root: PurePosixPath) -> bool:
        modules = self._offers[root]
        return (
            (root.name in _SOURCE_FOLDERS or any(root / name in self._packages for name in modules))
            and _PRIVATE_FOLDERS.isdisjoint(root.parts)
            and modules.isdisjoint(sys.stdlib_module_names)
        )
