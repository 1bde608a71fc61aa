"""The pieces of a change that a model reads, each with a key that survives a rebase."""

import ast
import base64
import hashlib
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple
from weakref import WeakKeyDictionary

from nitless.change.hunks import Edit
from nitless.change.model import FileChange
from nitless.change.source import Source

_MOST_LINES = 200
_OPENING_LINES = 40
# Too many for an author to find two hunks with one key.
_KEY_BYTES = 12
_digests: WeakKeyDictionary[ast.AST, object] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class Passage:
    """An edit, or a part of a long one."""

    file: FileChange
    path: str
    removed: range
    added: range

    @property
    def line(self) -> int:
        """Its first line at head or, if it only removes, the line that now follows."""
        return max(1, min(self.added.start, len(self.file.new.lines)))

    @property
    def span(self) -> range:
        return self.added or range(self.line, self.line + 1)

    @property
    def is_deletion(self) -> bool:
        """Whether nothing is left of its file."""
        return not self.file.content

    @cached_property
    def shown_removals(self) -> Sequence[int]:
        """Of a long deleted file, only its first lines and the headers of its definitions."""
        if not self.is_deletion:
            return self.removed
        headers = [block.header for block in self.file.old.blocks.all][:_MOST_LINES]
        return sorted({*self.removed[:_OPENING_LINES], *headers})

    @cached_property
    def changes_code(self) -> bool:
        """False if it is known to change only comments and docstrings."""
        before, after = _meanings(self.file, Edit(self.removed, self.added))
        return not before or not after or before.code != after.code

    def distance(self, line: int) -> int:
        return max(0, self.span[0] - line, line - self.span[-1])

    @cached_property
    def key(self) -> str:
        file = self.file
        earlier = range(self.added.start - 1, max(0, self.added.start - _MOST_LINES), -1)
        above = next((line for line in earlier if file.new.lines[line - 1].strip()), 0)
        content = (
            file.old_path or self.path,
            file.new.blocks.symbol_at(self.line),
            # The same line put somewhere else is another change.
            file.new.lines[above - 1] if above and above not in file.added_lines else "",
            [file.old.lines[line - 1] for line in self.removed],
            [file.new.lines[line - 1] for line in self.added],
        )
        digest = hashlib.sha256(json.dumps(content).encode()).digest()
        return base64.urlsafe_b64encode(digest[:_KEY_BYTES]).decode()


def passages_of(file: FileChange) -> list[Passage]:
    if not file.content:
        return [Passage(file, file.name, edit.removed, edit.added) for edit in file.edits]
    return [
        Passage(file, file.name, part.removed, part.added)
        for edit in file.edits
        if not _only_reformats(file, edit)
        for piece in _by_definition(file, edit)
        for part in _short_enough(piece)
    ]


def _by_definition(file: FileChange, edit: Edit) -> Iterator[Edit]:
    """New code is cut where definitions start, so that a later push re-reads only what it edits."""
    if edit.removed:
        yield edit
        return
    blocks = ((line, file.new.blocks.at(line)) for line in edit.added[1:])
    starts = [line for line, block in blocks if block and block.lines.start == line]
    for start, stop in pairwise([edit.added.start, *starts, edit.added.stop]):
        yield Edit(edit.removed, range(start, stop))


def _short_enough(edit: Edit) -> Iterator[Edit]:
    parts = -(-max(len(edit.removed), len(edit.added)) // _MOST_LINES)

    def share(lines: range, index: int) -> range:
        return lines[len(lines) * index // parts : len(lines) * (index + 1) // parts]

    for index in range(parts):
        yield Edit(share(edit.removed, index), share(edit.added, index))


def _only_reformats(file: FileChange, edit: Edit) -> bool:
    before, after = _meanings(file, edit)
    return before is not None and before == after


class _Meaning(NamedTuple):
    """What some lines say, without their layout."""

    code: list[object]
    # Comments and docstrings.
    prose: list[str]


def _meanings(file: FileChange, edit: Edit) -> tuple[_Meaning | None, _Meaning | None]:
    if not (file.is_python and file.was_python):
        return None, None
    return _meaning(file.old, edit.removed), _meaning(file.new, edit.added)


def _meaning(source: Source, lines: range) -> _Meaning | None:
    outline = source.outline
    unknown = (line for line in lines if not outline.at(line) and line not in outline.comments)
    if any(source.lines[line - 1].strip() for line in unknown):
        return None
    meaning = _Meaning([], [outline.comments[line] for line in lines if line in outline.comments])
    for statement in outline.within(lines):
        match statement.nodes:
            case [_, ast.Expr(), ast.Constant(value=str(text))]:
                meaning.prose.append(text)
            case nodes:
                shape = len(list(statement.blocks())), statement.keyword, statement.text[0] == "@"
                meaning.code.append((shape, _digest(nodes[0]) if nodes else statement.text))
    return meaning


def _digest(node: ast.AST) -> object:
    """Kept, as one long literal can hold hundreds of edits."""
    if node not in _digests:
        try:
            _digests[node] = hashlib.sha256(ast.dump(node).encode(errors="replace")).digest()
        except RecursionError:
            _digests[node] = object()
    return _digests[node]
