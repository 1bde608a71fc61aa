"""Packing passages into as many prompts as the budget allows, the riskiest files first."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from nitless.agents.endpoint import CHARACTERS_PER_TOKEN, Endpoint
from nitless.agents.excerpts import LONGEST_LINE, context_of
from nitless.agents.passages import Passage
from nitless.agents.risk import Kind, by_risk, kind_of

_BUDGET = "token budget"
_TINY_BUDGET = "token budget too small for one call"
_NO_ROOM = "too large for its context window"
# The reasons to leave code unread that make a review incomplete, each with its remedy.
SHORTFALLS = {
    _BUDGET: "review again to go on, or raise NITLESS_TOKEN_BUDGET",
    _TINY_BUDGET: "raise NITLESS_TOKEN_BUDGET",
    _NO_ROOM: "use a larger model, and raise NITLESS_CONTEXT_TOKENS",
}
# Of a prompt's room for code. Related code gets the rest.
_SHARE_FOR_CHANGES = 0.75
# A line's number and mark, and a file's tags.
_ROW_CHARACTERS = 7
_FILE_CHARACTERS = 60
_MOST_OPTIONAL_CHARACTERS = 4000
# Lines of context, where the enclosing definition is not needed or does not fit.
_NARROW = 3


@dataclass
class Batch:
    # The characters that its changes and related code may take together.
    room: int
    size: int = 0
    passages: dict[str, list[Passage]] = field(default_factory=dict)
    shown: dict[str, set[int]] = field(default_factory=dict)

    def all_passages(self) -> list[Passage]:
        return [passage for group in self.passages.values() for passage in group]

    def take(self, passages: Sequence[Passage], reach: int | None = None) -> bool:
        """All of them, which are of one file, or none."""
        file, path = passages[0].file, passages[0].path
        lines: set[int] = set()
        for each in passages:
            lines |= context_of(file.new, each.added, reach if each.changes_code else _NARROW)
        texts = [file.new.lines[line - 1] for line in lines - self.shown.get(path, set())]
        texts += [file.old.lines[line - 1] for each in passages for line in each.shown_removals]
        size = sum(min(len(text), LONGEST_LINE) + _ROW_CHARACTERS for text in texts)
        size += 0 if path in self.shown else _FILE_CHARACTERS + 2 * len(path)
        if self.size + size > self.room * _SHARE_FOR_CHANGES:
            return False
        self.size += size
        self.passages.setdefault(path, []).extend(passages)
        self.shown.setdefault(path, set()).update(lines)
        return True


class Packing:
    """`overhead` is the characters that each prompt needs besides code."""

    def __init__(self, passages: Iterable[Passage], endpoint: Endpoint, overhead: int) -> None:
        self.batches: list[Batch] = []
        # By path, why some or all of the file's passages are in no batch.
        self.unread: dict[str, str] = {}
        self._window = endpoint.prompt_characters - overhead
        self._fixed_cost = overhead + endpoint.reply_tokens * CHARACTERS_PER_TOKEN
        self._left = endpoint.token_budget * CHARACTERS_PER_TOKEN
        by_path = defaultdict(list)
        for passage in passages:
            by_path[passage.path].append(passage)
        for group in sorted(by_path.values(), key=by_risk):
            self._pack_file(group)

    def _pack_file(self, passages: list[Passage]) -> None:
        file, path = passages[0].file, passages[0].path
        if (kind := kind_of(file)) >= Kind.PROSE:
            size = sum(len(file.new.lines[line - 1]) for each in passages for line in each.added)
            is_small = self.batches and size <= _MOST_OPTIONAL_CHARACTERS
            if not (is_small and self.batches[-1].take(passages, _NARROW)):
                self.unread[path] = kind.name.lower()
        elif not self._pack(passages):
            for passage in passages:
                if not self._pack([passage]) and not self._pack([passage], _NARROW):
                    budget = _BUDGET if self.batches else _TINY_BUDGET
                    self.unread[path] = budget if self._room() < self._window else _NO_ROOM

    def _pack(self, passages: list[Passage], reach: int | None = None) -> bool:
        if any(batch.take(passages, reach) for batch in reversed(self.batches)):
            return True
        batch = Batch(self._room())
        if not batch.take(passages, reach):
            return False
        self.batches.append(batch)
        self._left -= self._fixed_cost + batch.room
        return True

    def _room(self) -> int:
        return min(self._window, self._left - self._fixed_cost)
