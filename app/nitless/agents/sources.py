"""The files at head that a model may be shown."""

import os
from collections.abc import Iterator

from nitless.agents.passages import Passage, passages_of
from nitless.change import limits
from nitless.change.model import Change, FileChange
from nitless.change.secrets import is_secret_file
from nitless.change.source import Source
from nitless.config import Settings
from nitless.graders.catalog import MODEL_RULES, full_catalog
from nitless.graders.enabling import is_enabled


class Sources:
    def __init__(self, change: Change, settings: Settings) -> None:
        self.change, self._settings = change, settings
        self._sources = {path: file.new for path, file in change.by_path.items()}
        self._passages: dict[str, list[Passage]] = {}
        self._families = [f for f in full_catalog().families if f.seen_by[0] in MODEL_RULES]

    def why_hidden(self, path: str) -> str | None:
        if is_secret_file(path) or is_secret_file(self.change.old_path_of(path) or ""):
            return "it may hold secrets"
        is_wanted = any(is_enabled(family, path, self._settings) for family in self._families)
        return None if is_wanted and not self._settings.excludes(path) else "settings"

    def can_show(self, path: str) -> bool:
        entry = self.change.head_entries.get(path)
        is_text = entry and entry.is_file and entry.size <= limits.FILE_BYTES
        return bool(is_text) and not self.why_hidden(path)

    def read(self, path: str) -> Source:
        if path not in self._sources:
            (content,) = self.change.revisions.repository.blobs([self.change.head_entries[path]])
            self._sources[path] = Source.of(path, content)
        return self._sources[path]

    def file(self, path: str) -> FileChange:
        """One that did not change has no edits."""
        content = self.read(path).content
        return self.change.by_path.get(path) or FileChange(path, path, content, content, ())

    def passages(self, path: str) -> list[Passage]:
        if path not in self._passages:
            self._passages[path] = passages_of(self.change.by_name[path])
        return self._passages[path]

    def grep(self, pattern: str) -> Iterator[tuple[str, int, str]]:
        """The path, number and text of each line that matches a POSIX extended expression."""
        revisions = self.change.revisions
        tree = revisions.working_tree or revisions.head
        # As text, or the change's own `.gitattributes` could hide its callers.
        options = ("--text", "-n", "-z", "-E", "--no-color", "--no-column", "--no-textconv")
        output = revisions.repository.run("grep", *options, "-e", pattern, tree, ok=(0, 1))
        for row in os.fsdecode(output).split("\n"):
            match row.removeprefix(f"{tree}:").split("\0"):
                case [path, number, text] if self.can_show(path):
                    yield path, int(number), text[: limits.FILE_BYTES // 1000]
