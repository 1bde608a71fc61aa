"""A scratch copy of a repository's Python files, written by us from git objects.

It holds no link and no configuration file, so nothing in the repository can steer an analyzer.
Nothing is read until it is asked for, and the tree is written only when a tool is to run in it.
"""

import hashlib
import os
import posixpath
import re
import tempfile
import threading
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from nitless.change import limits
from nitless.change.git import Entry
from nitless.change.model import Change
from nitless.change.source import Source, has_python_suffix
from nitless.sandbox.import_roots import ImportRoots
from nitless.sandbox.naming import safe_names
from nitless.sandbox.spool import Slot, Spool

# pylint and ty have no switch for ignoring these. Suppressions are judged later, for every tool.
_DIRECTIVES = re.compile(r"\bpylint(?=:)|\bty(?=\s*:\s*ignore)|(?<=# /// )script")
# A pattern that begins with plain text is found many times faster.
_DIRECTIVE_SIGNS = [re.compile(sign) for sign in ("pylint:", r"ty\s*:\s*ignore", "# /// script")]
_IMPORT = re.compile(rb"\bfrom[ \t]++(\w++)[\w.]*+[ \t]++import\b.*|\bimport[ \t]++([\w., \t]++)")
_WORDS_ONLY = bytes(b if b > 127 or chr(b).isalnum() or b == ord("_") else 32 for b in range(256))
# Up to this many, searching a file for each word is quicker than listing its words.
_FEW_WORDS = 12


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
    with (
        tempfile.TemporaryDirectory(prefix="nitless-") as scratch,
        tempfile.TemporaryFile(dir=scratch) as spool,
    ):
        yield Workspace(Path(scratch).resolve(), Spool(spool), change)


class _Stored(NamedTuple):
    content: Slot
    copy: Slot


class Workspace:
    """It shows the head, except inside `showing`. Methods take and give the repository's paths."""

    def __init__(self, scratch: Path, spool: Spool, change: Change) -> None:
        # For what a tool needs besides the tree.
        self.scratch = scratch
        self.change = change
        scripts = {file.path for file in change.files if file.is_python}
        self._head = _python_entries(change.head_entries, scripts)
        old_scripts = {file.old_path for file in change.files if file.was_python}
        self._base = _python_entries(change.base_entries, old_scripts)
        self._names = safe_names(self._head.keys() | self._base.keys())
        self._paths = {name: path for path, name in self._names.items()}
        self._sources = {path: file.new for path, file in change.by_path.items()}
        self._overlay: Mapping[str, Source | None] = {}
        self._overlay_copies: dict[str, bytes] = {}
        self._words: dict[str, bytes] = {}
        self._spool, self._tree = spool, scratch / "tree"
        self._stored: dict[str, _Stored] = {}
        # The files whose copy in the tree is not what is shown.
        self._stale = set(self._head)
        self._digest: str | None = None
        self._lock = threading.RLock()

    @property
    def directory(self) -> Path:
        """The tree, which holds what is now shown."""
        with self._lock:
            self._tree.mkdir(exist_ok=True)
            for path in sorted(self._stale, key=self._is_shown):
                if self._is_shown(path):
                    self._write(path)
                else:
                    self._delete(path)
            self._stale.clear()
        return self._tree

    @property
    def digest(self) -> str:
        """It differs whenever a name or a byte in `directory` does."""
        if self._digest is None:
            edited = {*self._overlay, *self.change.by_path}
            rows = (
                f"{self._names[path]} {self._copy_digest(path, path in edited)}"
                for path in self._shown()
            )
            self._digest = hashlib.sha256("\n".join(sorted(rows)).encode()).hexdigest()
        return self._digest

    @property
    def overlay(self) -> Mapping[str, Source | None]:
        """What is shown in place of the head's files."""
        return self._overlay

    @property
    def is_showing_base(self) -> bool:
        return bool(self._overlay) and self._overlay is self.base

    def name(self, path: str) -> str:
        return self._names[path]

    def path(self, name: str) -> str | None:
        """The path for a name as a tool prints it, if it is one of ours."""
        return self._paths.get(name.removeprefix(f"{self._tree}/").removeprefix("./"))

    def shown_path(self, name: str) -> str | None:
        """The same, if the file is now shown."""
        path = self.path(name)
        return path if path and self._is_shown(path) else None

    def module_at(self, stem: str) -> str | None:
        """The file now shown that Python would import for a name with no suffix."""
        stem = posixpath.normpath(stem)
        return self.shown_path(f"{stem}/__init__.py") or self.shown_path(f"{stem}.py")

    def source(self, path: str) -> Source:
        return self._overlay.get(path) or self._head_source(path)

    def read(self, path: str) -> bytes:
        """The copy now shown, which is quicker to get than its `source`."""
        if source := self._overlay.get(path):
            if path not in self._overlay_copies:
                self._overlay_copies[path] = _copy_of(source)
            return self._overlay_copies[path]
        if not self._is_shown(path):
            raise FileNotFoundError(path)
        return self._spool.read(self._head_files()[path].copy)

    @cached_property
    def import_roots(self) -> ImportRoots:
        return ImportRoots(self._names.values(), self._imported)

    def note(self, name: str, text: str) -> Path:
        """A file for a tool to read, outside the copy."""
        handle, path = tempfile.mkstemp(prefix=name, dir=self.scratch)
        with os.fdopen(handle, "w", encoding="utf-8", errors="replace") as file:
            file.write(text)
        return Path(path)

    def head_paths(self) -> list[str]:
        return list(self._head)

    def removed_paths(self) -> list[str]:
        return [path for path in self._base if path not in self.change.head_entries]

    def mentioning(self, words: Collection[str]) -> dict[str, frozenset[str]]:
        """The files now shown that hold any of the words, and which."""
        spelt = (word.encode(errors="replace") for word in words)
        wanted = {word for word in spelt if word.translate(_WORDS_ONLY).split() == [word]}
        searches = {word: _search_for(word) for word in wanted} if len(wanted) <= _FEW_WORDS else {}
        found = {}
        for path in self._shown() if wanted else ():
            if searches:
                text = self._words.get(path) or self.read(path)
                held = {word for word, search in searches.items() if search(text)}
            else:
                held = wanted.intersection(self._words_in(path).split())
            if held:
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
        self._show(files)
        try:
            yield
        finally:
            self._show({})

    def _show(self, overlay: Mapping[str, Source | None]) -> None:
        for path in self._names.keys() & {*self._overlay, *overlay}:
            self._stale.add(path)
            self._words.pop(path, None)
        self._overlay, self._overlay_copies, self._digest = overlay, {}, None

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
        return [path for path in paths if path in self._names and self._is_shown(path)]

    def _is_shown(self, path: str) -> bool:
        return self._overlay[path] is not None if path in self._overlay else path in self._head

    def _copy_digest(self, path: str, is_edited: bool) -> str:
        return hashlib.sha256(self.read(path)).hexdigest() if is_edited else self._head[path].oid

    def _head_source(self, path: str) -> Source:
        if path in self._sources:
            return self._sources[path]
        content = self._spool.read(self._head_files()[path].content)
        return self._sources.setdefault(path, Source.of(path, content))

    def _head_files(self) -> Mapping[str, _Stored]:
        if not self._stored:
            with self._lock:
                self._stored = self._stored or dict(self._store_head())
        return self._stored

    def _store_head(self) -> Iterator[tuple[str, _Stored]]:
        contents = self.change.revisions.repository.blobs(self._head.values())
        for path, content in zip(self._head, contents, strict=True):
            copy = content
            if path in self._sources or not content.isascii() or b"# /// script" in content:
                copy = _copy_of(self._sources.get(path) or Source.of(path, content))
            slot = self._spool.add(content)
            yield path, _Stored(slot, slot if copy == content else self._spool.add(copy))

    def _delete(self, path: str) -> None:
        name = Path(self._names[path])
        (self._tree / name).unlink(missing_ok=True)
        # An empty folder could still be imported, as a namespace package.
        with suppress(OSError):
            for folder in name.parents[:-1]:
                (self._tree / folder).rmdir()

    def _write(self, path: str) -> None:
        target, content = self._tree / self._names[path], self.read(path)
        try:
            target.write_bytes(content)
        except FileNotFoundError:
            target.parent.mkdir(parents=True)
            target.write_bytes(content)


def _search_for(word: bytes) -> Callable[[bytes], object]:
    # It begins with the word, which is many times faster than beginning with the boundary.
    whole = re.compile(word + rb"(?![\w\x80-\xff])(?<![\w\x80-\xff]" + word + b")")
    return lambda text: (start := text.find(word)) >= 0 and whole.search(text, start)


def _copy_of(source: Source) -> bytes:
    return analysed_text(source).encode(errors="replace")


def _python_entries(entries: Mapping[str, Entry], scripts: Collection[object]) -> dict[str, Entry]:
    return {
        path: entry
        for path, entry in entries.items()
        if entry.is_file
        and entry.size <= limits.FILE_BYTES
        and (has_python_suffix(path) or path in scripts)
    }
