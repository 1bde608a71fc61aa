"""One side of a change as a tree to run in, written from git objects."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path, PurePosixPath

from nitless.change import limits
from nitless.change.git import Entry, Repository
from nitless.change.secrets import is_secret_file, secrets_in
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
    _secrets: dict[str, set[str]] = field(default_factory=dict)

    @cached_property
    def _kept(self) -> dict[str, Entry]:
        """Without links, submodules, files that hold secrets, and very large files."""
        return {
            path: entry
            for path, entry in self.entries.items()
            if entry.is_file
            and entry.size <= _LARGEST_FILE
            and not is_secret_file(path)
            and path.partition("/")[0] != OURS
        }

    @cached_property
    def tree(self) -> Tree:
        kept = self._kept
        if len(kept) > MOST_FILES or sum(entry.size for entry in kept.values()) > MOST_BYTES:
            raise ToolError(
                f"The repository is too large to copy (over {MOST_FILES:,} files or"
                f" {MOST_BYTES // 10**6} MB); turn proofs off for it."
            )
        contents = zip(kept.items(), self.repository.blobs(kept.values()), strict=True)
        files = (File(path, content, entry.mode == "100755") for (path, entry), content in contents)
        return write_tree(self.directory, files)

    def left_out(self, paths: Iterable[str]) -> list[str]:
        """Those of them, or of their folders, that git has and the copy has not."""
        wanted = {str(each) for path in map(PurePosixPath, paths) for each in (path, *path.parents)}
        return sorted(path for path in wanted if path in self.entries and path not in self._kept)

    def secrets_in(self, paths: Collection[str]) -> list[str]:
        """The longest first, as one may hold another."""
        unread = {
            path: entry
            for path in paths
            if path not in self._secrets and (entry := self._kept.get(path))
            if entry.size <= limits.FILE_BYTES
        }
        for path, content in zip(unread, self.repository.blobs(unread.values()), strict=True):
            self._secrets[path] = secrets_in(content.decode(errors="replace"))
        found = {secret for path in paths for secret in self._secrets.get(path, ())}
        return sorted(found, key=lambda secret: (-len(secret), secret))

    def has_module(self, name: str) -> bool:
        stem = name.replace(".", "/")
        files = (f"/{stem}.py", f"/{stem}/__init__.py")
        return any(f"/{path}".endswith(files) for path in self.entries)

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
