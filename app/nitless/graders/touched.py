"""Which definitions a change touched, and so which line caused a fault somewhere else."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from enum import Enum, auto
from functools import cache, cached_property
from pathlib import PurePosixPath

from nitless.change.hunks import Edit
from nitless.change.model import Change, FileChange
from nitless.change.outline import Statement, words
from nitless.finding import Place
from nitless.graders.fault import Fault
from nitless.graders.grader import Cause
from nitless.graders.touches import Touch, exported, touches_in

_CONSTRUCTORS = ("__init__", "__new__", "__post_init__")
_PROPERTY = re.compile(r"@[\w.]*property\b")
_Index = dict[Hashable, list[Touch]]


class Removal(Enum):
    NAME = auto()
    MODULE = auto()
    # It is still defined, but `__all__` no longer lists it.
    EXPORT = auto()


class Touched:
    def __init__(self, change: Change) -> None:
        self._change = change
        self._touches = cache(lambda file: list(touches_in(file)))
        self._in_file = cache(lambda file: _indexed(self._touches(file), _keys_in_file))
        self._removing = cache(_edits_by_removed_word)
        self._bindings = cache(_bindings_at_head)
        self._unbinding = cache(self._find_unbinding)

    def names(self, can_reach: Callable[[Touch, str], bool]) -> set[str]:
        """Names whose users, in files that did not change, may now be broken."""
        touched: list[tuple[Touch, str]] = []
        for touch in self._in_existing_files():
            if not _is_in_closure(touch.statement):
                touched += [(touch, n) for n in _definition_around(touch) if not n.startswith("__")]
            if _is_visible_outside(touch.statement):
                touched += [(touch, name) for name in touch.binds]
        names = {name for touch, name in touched if can_reach(touch, name)}
        return (names | self._gone_modules | self._unexported.keys()) - {"", *_CONSTRUCTORS}

    def unbinds(self, name: str) -> bool:
        """Whether a module or class had the name before the change, and no longer has."""
        return bool(self._unbinding(name))

    def makes_property(self, name: str) -> bool:
        touches = self._by_binding.get(name, ())
        return any(not t.is_removal and _PROPERTY.match(t.statement.text) for t in touches)

    def removal_behind(self, fault: Fault) -> Removal | None:
        """How the change took away the name that a fault misses, if it did."""
        if not (missed := fault.family.misses):
            return None
        if missed == "module":
            return Removal.MODULE if self._gone_modules & words(fault.subject) else None
        if self._removals_of(fault):
            return Removal.NAME
        if missed == "member":
            is_gone = fault.subject in self._gone_modules and "odule" in fault.alert.message
            return Removal.MODULE if is_gone else None
        is_hidden = fault.subject in self._unexported and fault.source.outline.has_star_import
        return Removal.EXPORT if is_hidden else None

    def cause_of(self, fault: Fault) -> Place | None:
        """The changed line most likely to have broken an untouched one."""
        if fault.alert.cause == Cause.UNKNOWN:
            return None
        if not fault.is_in_python:
            file = self._change.by_path[fault.path]
            return _nearest_edit(file, fault, self._removing(file).get(fault.subject))
        if fault.alert.cause == Cause.NEARBY_EDIT:
            return _where_it_was(fault, self._change.by_path[fault.path])
        # No line is left of a module that is gone.
        if self.removal_behind(fault) == Removal.MODULE:
            return None
        touches = next(filter(None, self._suspects(fault)), [])
        return min(touches, key=lambda touch: _distance(touch, fault)).place if touches else None

    def _suspects(self, fault: Fault) -> Iterator[list[Touch]]:
        """The likeliest first."""
        file = self._change.by_path.get(fault.path)
        own = self._in_file(file) if file else {}
        yield _look_up(own, fault.statement.lines)
        if removal := self.removal_behind(fault):
            yield self._removals_of(fault) if removal == Removal.NAME else []
            yield self._unexported.get(fault.subject, [])
        named = sorted(words(fault.subject) or words(fault.alert.message) & fault.statement.names)
        yield self._seen_from(fault, named)
        yield _look_up(own, [("removed", name) for name in named])
        mentioned = sorted(words(fault.alert.message) | fault.statement.names)
        yield _look_up(self._by_owner, mentioned)
        yield self._seen_from(fault, mentioned)
        yield _look_up(own, [("in", fault.statement.symbol)])
        yield _look_up(self._by_owner, _behind_its_variables(fault))
        yield self._touches(file) if file else []

    def _seen_from(self, fault: Fault, names: Iterable[str]) -> list[Touch]:
        """What binds the names, but for another file's local variables."""
        touches = _look_up(self._by_binding, names)
        return [t for t in touches if t.file.path == fault.path or _is_visible_outside(t.statement)]

    def _removals_of(self, fault: Fault) -> list[Touch]:
        """Not those of a namesake: the file must be the fault's own, or one that it names."""
        removals = self._unbinding(fault.subject)
        if fault.family.misses == "name":
            is_open = fault.source.outline.has_star_import
            return [t for t in removals if is_open or t.file.path == fault.path]
        named = words(fault.alert.message)
        return [
            touch
            for touch in removals
            if touch.file.path == fault.path
            or (_owner(touch.statement).rpartition(".")[2] or _module(touch.file)) in named
            or (
                _owner(touch.statement) and _owner(touch.statement).encode() in fault.source.content
            )
        ]

    def _find_unbinding(self, name: str) -> list[Touch]:
        return [
            touch
            for touch in self._by_binding.get(name, ())
            if touch.is_removal
            and _is_visible_outside(touch.statement)
            and (_owner(touch.statement), name) not in self._bindings(touch.file)
        ]

    @cached_property
    def _by_binding(self) -> _Index:
        return _indexed(self._in_existing_files(), lambda touch: touch.binds)

    @cached_property
    def _by_owner(self) -> _Index:
        return _indexed(self._in_existing_files(), _definition_around)

    @cached_property
    def _unexported(self) -> dict[str, list[Touch]]:
        lists = (t for t in self._in_existing_files() if t.statement.keyword == "__all__")
        return {
            name: touches
            for touches in _indexed(lists, lambda touch: [touch.file]).values()
            for name in exported(touches[0].file.old.outline)
            - exported(touches[0].file.new.outline)
        }

    @cached_property
    def _gone_modules(self) -> set[str]:
        return {_module(f) for f in self._change.files if f.was_python and f.old_path != f.path}

    def _in_existing_files(self) -> Iterator[Touch]:
        for file in self._change.files:
            if file.was_python:
                yield from self._touches(file)


def _behind_its_variables(fault: Fault) -> list[str]:
    """The names from which its function makes the variables that the statement reads."""
    statement, outline = fault.statement, fault.source.outline
    setters = (each for name in statement.names for each in outline.binding(name))
    return sorted(
        {n for each in setters if each.function is statement.function for n in each.names}
    )


def _edits_by_removed_word(file: FileChange) -> dict[str, Edit]:
    return {
        word: edit
        for edit in reversed(file.edits)
        for line in edit.removed
        for word in words(file.old.lines[line - 1])
    }


def _where_it_was(fault: Fault, file: FileChange) -> Place | None:
    """A loss is already placed where the code stood, if the diff shows that line."""
    is_shown = any(fault.lines.start in hunk.lines for hunk in file.hunks)
    return fault.place if is_shown and fault.family.at_base else _nearest_edit(file, fault, None)


def _nearest_edit(file: FileChange, fault: Fault, removing: Edit | None) -> Place | None:
    """The edit `removing` the name that is missed, or else the closest."""
    line = fault.lines.start
    after = bisect_left(file.edits, line, key=lambda edit: edit.added.start)
    edits = [removing] if removing else file.edits[max(0, after - 1) : after + 1]
    lines = (max(edit.added.start, min(line, edit.added.stop - 1)) for edit in edits)
    nearest = min(lines, key=lambda each: abs(each - line), default=None)
    return Place(fault.path, max(1, min(nearest, len(file.new.lines)))) if nearest else None


def _indexed(touches: Iterable[Touch], keys: Callable[[Touch], Iterable[Hashable]]) -> _Index:
    index = defaultdict(list)
    for touch in touches:
        for key in keys(touch):
            index[key].append(touch)
    return dict(index)


def _look_up(index: _Index, keys: Iterable[Hashable]) -> list[Touch]:
    return [touch for key in keys for touch in index.get(key, ())]


def _keys_in_file(touch: Touch) -> Iterator[Hashable]:
    yield "in", touch.statement.symbol
    if touch.is_removal:
        yield from (("removed", name) for name in touch.statement.names)
    elif touch.place:
        yield touch.place.line


def _definition_around(touch: Touch) -> list[str]:
    """The function or class that the statement is part of. A class owns its constructor."""
    *outer, owner = touch.statement.symbol.split(".")
    return [outer[-1] if outer and owner in _CONSTRUCTORS else owner] if owner else []


def _module(file: FileChange) -> str:
    path = PurePosixPath(file.old_path or "")
    return path.parent.name if path.stem == "__init__" else path.stem


def _is_visible_outside(statement: Statement) -> bool:
    return not statement.in_function or statement.keyword in ("self", "cls")


def _is_in_closure(statement: Statement) -> bool:
    """Whether it is part of a function within a function, whose name no other file can use."""
    kinds = (each.keyword for each in (statement, *statement.blocks()))
    return [kind for kind in kinds if kind in ("def", "class")][:2] == ["def", "def"]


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


def _distance(touch: Touch, fault: Fault) -> tuple[int, ...]:
    """Sorts first the touch in the fault's file, then one in a module that it names, or nearby."""
    if touch.file.path == fault.path:
        return 0, abs(touch.place.line - fault.lines.start) if touch.place else 0
    module = PurePosixPath(touch.file.old_path or "")
    parts = module.with_suffix("").parts
    unnamed = [part.encode(errors="replace") not in fault.source.content for part in parts[::-1]]
    shared = len(set(module.parents) & set(PurePosixPath(fault.path).parents))
    return 1, *unnamed[:1], -shared, sum(unnamed), touch.place is None
