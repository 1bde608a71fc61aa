"""A scratch copy of a repository's Python files, written by us from git objects.

It holds no link and no configuration file, so nothing in the repository can steer an analyzer.
"""

import os
import re
import tempfile
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path

from nitless.change import limits
from nitless.change.git import Entry
from nitless.change.model import Change
from nitless.change.source import Source, has_python_suffix
from nitless.sandbox.import_roots import ImportRoots
from nitless.sandbox.naming import safe_names

# pylint and ty have no switch for ignoring these. Suppressions are judged later, for every tool.
_DIRECTIVES = re.compile(r"\bpylint(?=:)|\bty(?=\s*:\s*ignore)|(?<=# /// )script")
# A pattern that begins with plain text is found many times faster.
_DIRECTIVE_SIGNS = [re.compile(sign) for sign in ("pylint:", r"ty\s*:\s*ignore", "# /// script")]
_IMPORT = re.compile(rb"\bfrom[ \t]++(\w++)[\w.]*+[ \t]++import\b.*|\bimport[ \t]++([\w., \t]++)")
_WORDS_ONLY = bytes(b if b > 127 or chr(b).isalnum() or b == ord("_") else 32 for b in range(256))


def analysed_text(source: Source) -> str:
    """What analyzers read. Every character keeps its place."""
    text = source.python_text.replace("\0", " ")
    if not any(sign.search(text) for sign in _DIRECTIVE_SIGNS):
        return text
    lines = text.split("\n")
    for index, line in enumerate(lines):
        # Where tokens do not tell, as after a syntax error, a comment may begin at any `#`.
        start = source.outline.code_ends.get(index + 1, line.find("#"))
        if start >= 0:
            lines[index] = line[:start] + _DIRECTIVES.sub(lambda m: m[0].upper(), line[start:])
    return "\n".join(lines)


@contextmanager
def open_workspace(change: Change) -> Iterator["Workspace"]:
    with tempfile.TemporaryDirectory(prefix="nitless-") as scratch:
        yield Workspace(Path(scratch, "tree").resolve(), change)


class Workspace:
    """It shows the head, except inside `showing`. Methods take and give the repository's paths."""

    def __init__(self, directory: Path, change: Change) -> None:
        self.directory = directory
        self.change = change
        scripts = {file.path for file in change.files if file.is_python}
        self._head = _python_entries(change.head_entries, scripts)
        old_scripts = {file.old_path for file in change.files if file.was_python}
        self._base = _python_entries(change.base_entries, old_scripts)
        self._names = safe_names(self._head.keys() | self._base.keys())
        self._paths = {name: path for path, name in self._names.items()}
        self._sources = {path: file.new for path, file in change.by_path.items()}
        self._overlay: Mapping[str, Source | None] = {}
        self._words: dict[str, bytes] = {}

        directory.mkdir()
        contents = change.revisions.repository.blobs(self._head.values())
        for path, content in zip(self._head, contents, strict=True):
            if path in self._sources or not content.isascii() or b"# /// script" in content:
                self._show(path, self._sources.get(path) or Source(content))
            else:
                self._write(path, content)

    @property
    def is_showing_base(self) -> bool:
        return bool(self._overlay) and self._overlay is self.base

    def name(self, path: str) -> str:
        return self._names[path]

    def path(self, name: str) -> str | None:
        """The path for a name as a tool prints it, if it is one of ours."""
        return self._paths.get(name.removeprefix(f"{self.directory}/").removeprefix("./"))

    def source(self, path: str) -> Source:
        return self._overlay.get(path) or self._head_source(path)

    def read(self, path: str) -> bytes:
        """The copy now shown, which is quicker to get than its `source`."""
        return (self.directory / self._names[path]).read_bytes()

    @cached_property
    def import_roots(self) -> ImportRoots:
        return ImportRoots(self._names.values(), self._imported)

    def note(self, name: str, text: str) -> Path:
        """A file for a tool to read, outside the copy."""
        handle, path = tempfile.mkstemp(prefix=name, dir=self.directory.parent)
        with os.fdopen(handle, "w", encoding="utf-8", errors="replace") as file:
            file.write(text)
        return Path(path)

    def head_paths(self) -> list[str]:
        return list(self._head)

    def removed_paths(self) -> list[str]:
        return [path for path in self._base if path not in self.change.head_entries]

    def mentioning(self, words: Collection[str]) -> dict[str, frozenset[str]]:
        """The files now shown that hold any of the words, and which."""
        wanted = {word.encode(errors="replace") for word in words}
        found = {}
        for path in self._shown() if wanted else ():
            if held := wanted.intersection(self._words_in(path).split()):
                found[path] = frozenset(word.decode() for word in held)
        return found

    @cached_property
    def base(self) -> dict[str, Source | None]:
        """What to show for the base."""
        known = {path: file.old for path, file in self.change.by_old_path.items()}
        others = {p: e for p, e in self._base.items() if e != self._head.get(p) and p not in known}
        contents = self.change.revisions.repository.blobs(others.values())
        added = dict.fromkeys(self._head.keys() - self._base.keys())
        return added | known | dict(zip(others, map(Source, contents), strict=True))

    @contextmanager
    def showing(self, files: Mapping[str, Source | None]) -> Iterator[None]:
        """Put other content, or none, in place of some files for a while."""
        self._overlay, copied = files, [path for path in files if path in self._names]
        try:
            for path in copied:
                self._show(path, files[path])
            yield
        finally:
            self._overlay = {}
            for path in copied:
                self._show(path, self._head_source(path) if path in self._head else None)

    def _imported(self, modules: Collection[str]) -> set[str]:
        """Those of the top-level modules that some file imports, on either side."""
        contents = [self.read(path) for path in self.mentioning(modules)]
        contents += [file.old_content for file in self.change.files if file.was_python]
        imported = {
            word
            for content in contents
            for package, listed in _IMPORT.findall(content)
            for word in (package or listed).translate(_WORDS_ONLY).split()
        }
        return {name for name in modules if not name.isascii() or name.encode() in imported}

    def _words_in(self, path: str) -> bytes:
        """Each once, in one string, which takes a fraction of a set's memory."""
        if path not in self._words:
            self._words[path] = b" ".join(set(self.read(path).translate(_WORDS_ONLY).split()))
        return self._words[path]

    def _shown(self) -> list[str]:
        paths = dict.fromkeys([*self._head, *self._overlay])
        return [path for path in paths if path in self._names and self._overlay.get(path, True)]

    def _head_source(self, path: str) -> Source:
        if path not in self._sources:
            (content,) = self.change.revisions.repository.blobs([self._head[path]])
            self._sources[path] = Source(content)
        return self._sources[path]

    def _show(self, path: str, source: Source | None) -> None:
        if source is not None:
            self._write(path, analysed_text(source).encode(errors="replace"))
            return
        name = Path(self._names[path])
        (self.directory / name).unlink(missing_ok=True)
        # An empty folder could still be imported, as a namespace package.
        with suppress(OSError):
            for folder in name.parents[:-1]:
                (self.directory / folder).rmdir()

    def _write(self, path: str, content: bytes) -> None:
        target = self.directory / self._names[path]
        self._words.pop(path, None)
        try:
            target.write_bytes(content)
        except FileNotFoundError:
            target.parent.mkdir(parents=True)
            target.write_bytes(content)


def _python_entries(entries: Mapping[str, Entry], scripts: Collection[object]) -> dict[str, Entry]:
    return {
        path: entry
        for path, entry in entries.items()
        if entry.is_file
        and entry.size <= limits.FILE_BYTES
        and (has_python_suffix(path) or path in scripts)
    }
