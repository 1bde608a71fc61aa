"""One side of a change as a tree to run in, written from git objects."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath

from nitless.change.git import Entry, Repository
from nitless.change.secrets import is_secret_file
from nitless.errors import ToolError
from nitless.sandbox.import_roots import ImportRoots
from nitless.sandbox.job import Tree
from nitless.sandbox.trees import MOST_BYTES, MOST_FILES, File, write_tree

# The folder of the copy in which the driver and the test lie.
OURS = ".nitless-proof"
_LARGEST_FILE = 10_000_000


@dataclass(frozen=True, eq=False)
class Copy:
    repository: Repository
    entries: Mapping[str, Entry]
    directory: Path

    @cached_property
    def tree(self) -> Tree:
        """Without links, submodules, files that hold secrets, and very large files."""
        kept = {
            path: entry
            for path, entry in self.entries.items()
            if entry.is_file
            and entry.size <= _LARGEST_FILE
            and not is_secret_file(path)
            and path.partition("/")[0] != OURS
        }
        if len(kept) > MOST_FILES or sum(entry.size for entry in kept.values()) > MOST_BYTES:
            raise ToolError(
                f"The repository is too large to copy (over {MOST_FILES:,} files or"
                f" {MOST_BYTES // 10**6} MB); turn proofs off for it."
            )
        contents = zip(kept.items(), self.repository.blobs(kept.values()), strict=True)
        files = (File(path, content, entry.mode == "100755") for (path, entry), content in contents)
        return write_tree(self.directory, files)

    @property
    def own_modules(self) -> frozenset[str]:
        return frozenset(self._roots.top_level_names)

    def modules_of(self, path: str) -> list[str]:
        """The names by which a file may be imported, the shortest first."""
        return sorted(filter(None, self._roots.module_names(path)), key=len)

    def search_path(self, path: str) -> list[str]:
        """The folders from which a file's imports start. A script's own comes last."""
        (shared,) = self._roots.grouped([path])
        file, names = PurePosixPath(path), self.modules_of(path)
        depth = names[0].count(".") + (file.stem == "__init__") if names else 0
        own = file.parents[min(depth, len(file.parents) - 1)]
        return list(dict.fromkeys([*shared, str(own)]))

    @cached_property
    def _roots(self) -> ImportRoots:
        files = [path for path in self.entries if path.endswith(".py")]
        return ImportRoots(files, imported=lambda modules: modules)
