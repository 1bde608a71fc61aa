"""Pairing the faults of two versions, one to one, across edits, moves and reformatting."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence

from nitless.change.model import FileChange
from nitless.change.source import statement_in
from nitless.change.tracking import Tracker
from nitless.finding import Place
from nitless.graders.catalog import SYNTAX_ERROR
from nitless.graders.fault import Fault
from nitless.graders.flow.tracing import is_flow
from nitless.graders.injection.widening import lets_more_in

_Key = Callable[[Fault], Hashable | None]


def pair_faults(
    before: Iterable[Fault], after: Iterable[Fault], files: Sequence[FileChange]
) -> dict[Fault, Fault]:
    """For each fault in `after` that is not new, the one that it was."""
    unpaired, remaining = list(before), list(after)
    pairs: dict[Fault, Fault] = {}
    for old_key, new_key in _Likenesses(files).surest_first():
        waiting = defaultdict(list)
        for old in reversed(unpaired):
            if (key := old_key(old)) is not None:
                waiting[old.kind, key].append(old)
        for new in remaining:
            candidates = waiting.get((new.kind, new_key(new)))
            if candidates and not _is_worse(candidates[-1], new):
                pairs[new] = candidates.pop()
        paired = set(pairs.values())
        unpaired = [old for old in unpaired if old not in paired]
        remaining = [new for new in remaining if new not in pairs]
    return pairs


def _is_worse(old: Fault, new: Fault) -> bool:
    """A file that could be read and no longer can, or a dangerous call that is given more."""
    return (new.is_parse_error and not old.is_parse_error) or lets_more_in(old, new)


class _Likenesses:
    """Ways to tell that two faults of one kind are the same: a key for each side."""

    def __init__(self, files: Sequence[FileChange]) -> None:
        self._tracker = Tracker(files)
        self._by_old_path = {file.old_path: file for file in files}
        self._by_path = {file.path: file for file in files}

    def surest_first(self) -> list[tuple[_Key, _Key]]:
        return [
            (
                lambda old: (self._place(old), old.statement.code),
                lambda new: (new.place, new.statement.code),
            ),
            (
                lambda old: (self._path(old), old.statement.symbol, old.statement.code),
                lambda new: (new.path, new.statement.symbol, new.statement.code),
            ),
            (self._statement_now, lambda new: Place(new.path, new.statement.lines.start)),
            (self._removed_code, self._added_code),
            (self._edit_removing, self._edit_adding),
            # A view whose sink moved into a helper, or out of one.
            (
                lambda old: (self._path(old), old.statement.symbol) if is_flow(old) else None,
                lambda new: (new.path, new.statement.symbol) if is_flow(new) else None,
            ),
            (
                lambda old: self._path(old) if old.is_parse_error else None,
                lambda new: new.path,
            ),
        ]

    def _place(self, old: Fault) -> Place | None:
        return self._tracker.follow(old.place).place

    def _path(self, old: Fault) -> str | None:
        return self._by_old_path[old.path].path if old.path in self._by_old_path else old.path

    def _statement_now(self, old: Fault) -> Place | None:
        place = self._place(old)
        if place is None or place.path not in self._by_path:
            return place
        statement = statement_in(place.path, self._by_path[place.path].new, place.line)
        return Place(place.path, statement.lines.start)

    def _removed_code(self, old: Fault) -> str | None:
        # A file that used to parse and no longer does is broken, wherever the line came from.
        is_movable = not old.family.name.endswith(SYNTAX_ERROR)
        return old.statement.code if is_movable and self._edit_removing(old) else None

    def _added_code(self, new: Fault) -> str | None:
        return new.statement.code if self._edit_adding(new) else None

    def _edit_removing(self, old: Fault) -> Hashable | None:
        file = self._by_old_path.get(old.path)
        edit = file.edit_removing(old.lines.start) if file else None
        return (file, edit, old.statement.symbol) if edit else None

    def _edit_adding(self, new: Fault) -> Hashable | None:
        file = self._by_path.get(new.path)
        edit = file.edit_adding(new.lines.start) if file else None
        return (file, edit, new.statement.symbol) if edit else None
