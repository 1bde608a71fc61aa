"""Comparing a definition with its later self, so that nothing around it has a say."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher

from nitless.change.blocks import Block
from nitless.change.model import FileChange
from nitless.change.source import Source
from nitless.outcomes.tokens import similarity, tokens

# For a namesake in another file to be the same definition.
_LEAST_SIMILARITY = 0.5
# Comparing takes quadratic time.
_MOST_LINES = 1000


@dataclass(frozen=True)
class Revision:
    """Where a definition is now, and each run of its old lines with what was written for it."""

    path: str
    edits: list[tuple[range, range]]

    def written_for(self, line: int) -> range:
        return next((added for removed, added in self.edits if line in removed), range(0))

    @property
    def inserted(self) -> list[int]:
        return [line for removed, added in self.edits if not removed for line in added]


def revision_of(block: Block, file: FileChange, files: Iterable[FileChange]) -> Revision | None:
    """None if it is nowhere under its name, or is too long."""
    text, own = text_of(file.old, block), list(_namesakes(block, file.new))
    homes = [(file, each) for each in own] or [
        (other, each)
        for other in files
        for each in _namesakes(block, other.new)
        if not any(_namesakes(block, other.old))
        and similarity(text, text_of(other.new, each)) >= _LEAST_SIMILARITY
    ]
    if not homes:
        return None
    home, now = max(homes, key=lambda pair: similarity(text, text_of(pair[0].new, pair[1])))
    if not home.path or max(len(block.lines), len(now.lines)) > _MOST_LINES:
        return None
    matcher = SequenceMatcher(None, _rows(file.old, block), _rows(home.new, now), autojunk=False)
    edits = [
        (block.lines[start:stop], now.lines[new_start:new_stop])
        for tag, start, stop, new_start, new_stop in matcher.get_opcodes()
        if tag != "equal"
    ]
    # A line that git saw change may be as it was, and then stands for itself.
    edits += [
        (block.lines[start + n : start + n + 1], now.lines[new_start + n : new_start + n + 1])
        for start, new_start, size in matcher.get_matching_blocks()
        for n in range(size)
    ]
    return Revision(home.path, edits)


def text_of(source: Source, block: Block) -> str:
    return "\n".join(source.lines[line - 1] for line in block.lines)


def _namesakes(block: Block, source: Source) -> Iterator[Block]:
    symbol = block.symbol
    return (e for e in source.blocks.all if e.name == block.name and e.symbol == symbol)


def _rows(source: Source, block: Block) -> list[tuple[str, ...]]:
    return [tuple(tokens(source.lines[line - 1])) for line in block.lines]
