"""A change as a value."""

from bisect import bisect_right
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from nitless.change.git import Entry, Repository
from nitless.change.hunks import Edit, Hunk
from nitless.change.source import Source, is_python
from nitless.finding import Skipped


@dataclass(frozen=True)
class Revisions:
    """What to compare. `base` is the merge base already."""

    repository: Repository
    base: str
    head: str
    # The tree of uncommitted work on top of `head`, when that is what is reviewed.
    working_tree: str | None = None
    is_staged: bool = False
    # The only files to look at, by their path on either side.
    only: frozenset[str] | None = None


@dataclass(frozen=True, eq=False)
class FileChange:
    """A text file. The side on which it does not exist has no path and is empty."""

    old_path: str | None
    path: str | None
    old_content: bytes = field(repr=False)
    content: bytes = field(repr=False)
    hunks: tuple[Hunk, ...]

    @property
    def name(self) -> str:
        """Its path at head or, if it is deleted, at the base."""
        return self.path or self.old_path or ""

    @cached_property
    def old(self) -> Source:
        return Source.of(self.old_path or "", self.old_content)

    @cached_property
    def new(self) -> Source:
        return Source.of(self.path or "", self.content)

    @cached_property
    def edits(self) -> tuple[Edit, ...]:
        return tuple(edit for hunk in self.hunks for edit in hunk.edits)

    @cached_property
    def added_lines(self) -> frozenset[int]:
        return frozenset(line for edit in self.edits for line in edit.added)

    def edit_adding(self, line: int) -> Edit | None:
        index = bisect_right(self.edits, line, key=lambda edit: edit.added.start)
        return self.edits[index - 1] if index and line in self.edits[index - 1].added else None

    def edit_removing(self, line: int) -> Edit | None:
        edit = self.last_edit_from(line)
        return edit if edit and line in edit.removed else None

    def last_edit_from(self, old_line: int) -> Edit | None:
        """The last edit that starts at or before a line of the base."""
        index = bisect_right(self.edits, old_line, key=lambda edit: edit.removed.start)
        return self.edits[index - 1] if index else None

    @property
    def was_python(self) -> bool:
        return self.old_path is not None and is_python(self.old_path, self.old_content)

    @property
    def is_python(self) -> bool:
        return self.path is not None and is_python(self.path, self.content)


@dataclass(frozen=True, eq=False)
class Change:
    revisions: Revisions
    files: tuple[FileChange, ...]
    skipped: tuple[Skipped, ...]
    base_entries: Mapping[str, Entry] = field(repr=False)
    head_entries: Mapping[str, Entry] = field(repr=False)
    # Files that were reviewed before, and that the change itself put out of reach.
    failures: tuple[Skipped, ...] = ()

    @cached_property
    def by_path(self) -> dict[str, FileChange]:
        return {file.path: file for file in self.files if file.path}

    @cached_property
    def by_name(self) -> dict[str, FileChange]:
        return {file.name: file for file in self.files}

    @cached_property
    def by_old_path(self) -> dict[str, FileChange]:
        return {file.old_path: file for file in self.files if file.old_path}

    @property
    def python_paths(self) -> list[str]:
        return [path for path, file in self.by_path.items() if file.is_python]

    def old_path_of(self, path: str) -> str | None:
        """Where a file at head, changed or not, was at base."""
        return self.by_path[path].old_path if path in self.by_path else path
