"""Which definitions a change touched, and so which line caused a fault somewhere else."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import PurePosixPath

from nitless.change.hunks import Edit
from nitless.change.model import Change, FileChange
from nitless.change.outline import Statement, words
from nitless.finding import Place
from nitless.graders.fault import Fault

_CONSTRUCTORS = ("__init__", "__new__", "__post_init__")


@dataclass(frozen=True)
class _Touch:
    """A changed statement. `place` is where to comment on it, if the head has such a line."""

    file: FileChange
    statement: Statement
    place: Place | None
    is_removal: bool


class Touched:
    def __init__(self, change: Change) -> None:
        self._change = change
        self._known: dict[FileChange, list[_Touch]] = {}
        self._bindings = cache(_bindings_at_head)

    def names(self) -> set[str]:
        """Names whose users, in files that did not change, may now be broken."""
        names = {name for name in self._by_owner if not name.startswith("__")}
        for name, touches in self._by_binding.items():
            if any(_is_visible_outside(touch.statement) for touch in touches):
                names.add(name)
        for file in self._change.files:
            if file.was_python and file.old_path != file.path:
                module = PurePosixPath(file.old_path or "")
                names.add(module.parent.name if module.stem == "__init__" else module.stem)
        return names - {"", *_CONSTRUCTORS}

    def unbinds(self, name: str) -> bool:
        """Whether a module or class had the name before the change, and no longer has."""
        return any(
            touch.is_removal and (_owner(touch.statement), name) not in self._bindings(touch.file)
            for touch in self._by_binding.get(name, ())
            if _is_visible_outside(touch.statement)
        )

    def cause_of(self, fault: Fault) -> Place | None:
        """The changed line most likely to have broken an untouched one."""
        file = self._change.by_path.get(fault.path)
        own = self._touches(file) if file else []
        named = words(fault.subject) or words(fault.alert.message) & fault.statement.names
        mentioned = sorted(words(fault.alert.message) | fault.statement.names)
        suspects = (
            [
                t
                for t in own
                if t.place and t.place.line in fault.statement.lines and not t.is_removal
            ],
            [t for name in sorted(named) for t in self._by_binding.get(name, ())],
            [t for t in own if t.is_removal and not named.isdisjoint(t.statement.names)],
            [t for name in mentioned for t in self._by_owner.get(name, ())],
            [t for name in mentioned for t in self._by_binding.get(name, ())],
            [t for t in own if t.statement.symbol == fault.statement.symbol],
            own,
        )
        touches = next(filter(None, suspects), [])
        return min(touches, key=lambda touch: _distance(touch, fault)).place if touches else None

    @cached_property
    def _by_binding(self) -> dict[str, list[_Touch]]:
        index = defaultdict(list)
        for touch in self._in_existing_files():
            for name in touch.statement.binds:
                index[name].append(touch)
        return dict(index)

    @cached_property
    def _by_owner(self) -> dict[str, list[_Touch]]:
        """By the function or class that the statement is part of. A class owns its constructor."""
        index = defaultdict(list)
        for touch in self._in_existing_files():
            *outer, owner = touch.statement.symbol.split(".")
            if owner:
                index[outer[-1] if outer and owner in _CONSTRUCTORS else owner].append(touch)
        return dict(index)

    def _in_existing_files(self) -> Iterator[_Touch]:
        for file in self._change.files:
            if file.was_python:
                yield from self._touches(file)

    def _touches(self, file: FileChange) -> list[_Touch]:
        if file not in self._known:
            self._known[file] = [touch for edit in file.edits for touch in _touches(file, edit)]
        return self._known[file]


def _touches(file: FileChange, edit: Edit) -> Iterator[_Touch]:
    def place(line: int) -> Place | None:
        return (
            Place(file.path, min(line, len(file.new.lines))) if file.path and file.content else None
        )

    added = file.new.outline.within(edit.added)
    for statement in added:
        yield _Touch(file, statement, place(max(statement.lines.start, edit.added.start)), False)
    removed = file.old.outline.within(edit.removed)
    for index, statement in enumerate(removed):
        # Its likely successor or, where nothing was added, the line that now follows.
        line = added[index * len(added) // len(removed)].lines.start if added else 0
        yield _Touch(file, statement, place(max(line, edit.added.start)), True)


def _is_visible_outside(statement: Statement) -> bool:
    return not statement.in_function or statement.keyword in ("self", "cls")


def _owner(statement: Statement) -> str:
    """The class that it is in; empty for the module."""
    return next((block.symbol for block in statement.blocks() if block.keyword == "class"), "")


def _bindings_at_head(file: FileChange) -> set[tuple[str, str]]:
    # A moved file's names are gone from where other code looks for them.
    statements = file.new.outline.statements if file.path == file.old_path else []
    return {
        (_owner(statement), name)
        for statement in statements
        if _is_visible_outside(statement)
        for name in statement.binds
    }


def _distance(touch: _Touch, fault: Fault) -> tuple[int, ...]:
    """Sorts first the touch in the fault's file, then one in a module that it names, or nearby."""
    if touch.file.path == fault.path:
        return 0, abs(touch.place.line - fault.lines.start) if touch.place else 0
    module = PurePosixPath(touch.file.old_path or "")
    parts = module.with_suffix("").parts
    unnamed = [part.encode(errors="replace") not in fault.source.content for part in parts[::-1]]
    shared = len(set(module.parents) & set(PurePosixPath(fault.path).parents))
    return 1, *unnamed[:1], -shared, sum(unnamed), touch.place is None
