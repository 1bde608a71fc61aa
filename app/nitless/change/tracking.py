"""Where a line of the base is at head."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from enum import StrEnum
from functools import cached_property

from nitless.change.hunks import Edit
from nitless.change.model import FileChange
from nitless.change.outline import normalised
from nitless.finding import Place

# Shorter lines, such as `return` or `else:`, turn up elsewhere by chance.
_SHORTEST_MOVED_LINE = 10
_EDIT_SEARCH_LINES = 50
_COMPARED_CHARACTERS = 300
_LEAST_SIMILARITY = 0.5


class Fate(StrEnum):
    KEPT = "kept"
    MOVED = "moved"
    EDITED = "edited"
    DELETED = "deleted"


@dataclass(frozen=True)
class Tracked:
    fate: Fate
    place: Place | None = None


class Tracker:
    def __init__(self, files: Iterable[FileChange]) -> None:
        self._files = tuple(files)
        self._by_old_path = {file.old_path: file for file in self._files}

    def follow(self, place: Place) -> Tracked:
        file = self._by_old_path.get(place.path)
        edit = file.edit_removing(place.line) if file else None
        if now := self.unedited(place):
            return Tracked(Fate.MOVED if edit else Fate.KEPT, now)
        if file and file.path and edit and (line := self._rewritten_as(file, edit, place.line)):
            return Tracked(Fate.EDITED, Place(file.path, line))
        return Tracked(Fate.DELETED)

    def unedited(self, place: Place) -> Place | None:
        """Where it is, if it was kept or moved."""
        if not (file := self._by_old_path.get(place.path)):
            return place
        edit = file.last_edit_from(place.line)
        if edit and place.line in edit.removed:
            return self._moves.get(place)
        shift = edit.added.stop - edit.removed.stop if edit else 0
        return Place(file.path, place.line + shift) if file.path else None

    def was_moved_to(self, place: Place) -> bool:
        return place in self._destinations

    @cached_property
    def _moves(self) -> dict[Place, Place]:
        """Removed lines paired with added ones of the same code, nearest scope first."""
        removed = [line for file in self._files for line in _lines(file, added=False)]
        added = [line for file in self._files for line in _lines(file, added=True)]
        moves: dict[Place, Place] = {}
        for scope in range(3):
            taken = set(moves.values())
            waiting: dict[object, deque[Place]] = defaultdict(deque)
            for place, code, scopes in added:
                if place not in taken and (scope == 0 or len(code) >= _SHORTEST_MOVED_LINE):
                    waiting[code, scopes[scope]].append(place)
            for place, code, scopes in removed:
                if place not in moves and (candidates := waiting.get((code, scopes[scope]))):
                    moves[place] = candidates.popleft()
        return moves

    @cached_property
    def _destinations(self) -> frozenset[Place]:
        return frozenset(self._moves.values())

    def _rewritten_as(self, file: FileChange, edit: Edit, line: int) -> int | None:
        if len(edit.removed) == len(edit.added) == 1:
            is_taken = Place(file.path or "", edit.added.start) in self._destinations
            return None if is_taken else edit.added.start
        offset = (line - edit.removed.start) * len(edit.added) // len(edit.removed)
        nearby = edit.added[max(0, offset - _EDIT_SEARCH_LINES) : offset + _EDIT_SEARCH_LINES]
        matcher = SequenceMatcher(b=_compared(file.old.lines[line - 1]), autojunk=False)
        best, best_similarity = None, _LEAST_SIMILARITY
        for candidate in nearby:
            matcher.set_seq1(_compared(file.new.lines[candidate - 1]))
            if (
                Place(file.path or "", candidate) not in self._destinations
                and matcher.quick_ratio() > best_similarity
                and matcher.ratio() > best_similarity
            ):
                best, best_similarity = candidate, matcher.ratio()
        return best


def _compared(line: str) -> str:
    return normalised(line)[:_COMPARED_CHARACTERS]


def _lines(file: FileChange, added: bool) -> Iterator[tuple[Place, str, tuple[object, ...]]]:
    """Each added or removed line, its code, and its scopes: the edit, the file and the change."""
    path, source = (file.path, file.new) if added else (file.old_path, file.old)
    for edit in file.edits:
        for number in edit.added if added else edit.removed:
            code = normalised(source.lines[number - 1])
            yield Place(path or "", number), code, ((file, edit), file, None)
