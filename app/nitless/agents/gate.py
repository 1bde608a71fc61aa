"""Holding what a model reports against the code. Only what is shown wrong is dropped."""

import hashlib
import json
import re
from collections.abc import Collection, Sequence
from itertools import count
from textwrap import dedent

from nitless.agents.explanation import explanation_of, title_of
from nitless.agents.issue import Defect
from nitless.agents.memory import Claim
from nitless.agents.passages import Passage
from nitless.agents.quotes import locate
from nitless.agents.related import names_in
from nitless.agents.sources import Sources
from nitless.change.model import FileChange
from nitless.change.outline import squeezed
from nitless.change.paths import quoted_path
from nitless.finding import Category, Place, Severity

_MOST_LINES = 6
_MOST_RELATED = 5
_LONGEST_TEXT = 4000
# A quote this short is found by chance, so it counts only on the very line that was named.
_SHORTEST_QUOTE = 8


class Gate:
    """`passages` are those that the model was asked about."""

    def __init__(self, passages: Sequence[Passage], sources: Sources) -> None:
        self._passages = [passage for passage in passages if not passage.is_deletion]
        self._deletions = [passage for passage in passages if passage.is_deletion]
        self._sources = sources

    def admit(self, defect: Defect, taken: Collection[str]) -> Claim | None:
        """`taken` are the fingerprints in use."""
        path = (
            defect.path if self._sources.can_show(defect.path) else defect.path.removeprefix("./")
        )
        if not self._sources.can_show(path) or not title_of(defect) or not explanation_of(defect):
            return None
        lines = self._sources.read(path).masked_lines
        if not 1 <= defect.line <= len(lines) + 1:
            return None
        quoted = locate(defect.quote, lines, defect.line)
        if quoted and len(squeezed(defect.quote)) < _SHORTEST_QUOTE and defect.line not in quoted:
            return None
        anchor, deleted = self._anchor(defect, path, quoted), ""
        if not anchor and quoted and (deleted := self._deletion_behind(defect)):
            anchor = self._sources.file(path), quoted
        if not anchor:
            if not quoted or not (anchor := self._edit_above(path, quoted.start)):
                return None
            # The fault may be old, or that edit's doing. The code shows neither.
            defect = defect.model_copy(update={"confidence": "medium"})
        file, span = anchor
        places = [Place(path, quoted.start)] if quoted else []
        places += [Place(each.path, each.line) for each in defect.affects[:_MOST_RELATED]]
        related = [
            p for p in places if self._exists(p) and (p.path != file.path or p.line not in span)
        ]
        claim = _claim(defect, file, span[:_MOST_LINES], related, taken)
        return claim.model_copy(update={"quoted_deletion": quoted_path(deleted)[:_LONGEST_TEXT]})

    def _deletion_behind(self, defect: Defect) -> str:
        """The deleted file that it quotes, or that its quote names."""
        if removal := _removing(defect.removed, self._deletions, "", 1):
            return removal.path
        words = set(re.findall(r"\w+", defect.quote)) | set(re.findall(r"[\w-]+", defect.quote))
        named = (each.path for each in self._deletions if not words.isdisjoint(names_in(each.file)))
        return next(named, "")

    def _anchor(
        self, defect: Defect, path: str, quoted: range | None
    ) -> tuple[FileChange, range] | None:
        """The lines to comment on, if this change is to blame."""
        own = [passage for passage in self._passages if passage.path == path]
        if not quoted:
            # Models also quote the removed code itself.
            removal = _removing(defect.quote, own, path, defect.line)
            return (removal.file, _line_after(removal)) if removal else None
        removal = _removing(defect.removed, self._passages, path, quoted.start)
        if added := [n for n in quoted if any(n in passage.added for passage in own)]:
            is_old = not removal and self._was_only_moved(own[0].file, added[0])
            return None if is_old else (own[0].file, range(added[0], added[-1] + 1))
        if not removal:
            return None
        in_diff = [n for n in quoted if any(n in hunk.lines for hunk in removal.file.hunks)]
        if removal.path == path and in_diff:
            return removal.file, range(in_diff[0], in_diff[-1] + 1)
        return removal.file, _line_after(removal)

    def _edit_above(self, path: str, line: int) -> tuple[FileChange, range] | None:
        """The last edit before an untouched line, in the same definition."""
        block = self._sources.read(path).blocks.at(line)
        own = [p for p in self._passages if p.path == path and block and p.line in block.lines]
        above = [p for p in own if p.changes_code and p.span[-1] < line]
        if not above or any(line in passage.added for passage in own):
            return None
        return above[-1].file, _line_after(above[-1])

    def _was_only_moved(self, file: FileChange, line: int) -> bool:
        """Whether the definition around a line was taken, whole, from somewhere else."""
        if not (block := file.new.blocks.at(line)) or block.header not in file.added_lines:
            return False
        text = dedent("\n".join(file.new.lines[n - 1] for n in block.lines))
        return any(
            dedent("\n".join(other.old.lines[n - 1] for n in old.lines)) == text
            for other in self._sources.change.files
            for old in other.old.blocks.all
            if old.symbol == block.symbol and other.edit_removing(old.header)
        )

    def _exists(self, place: Place) -> bool:
        sources = self._sources
        return sources.can_show(place.path) and 1 <= place.line <= len(
            sources.read(place.path).lines
        )


def _removing(quote: str, passages: Sequence[Passage], path: str, near: int) -> Passage | None:
    def removes_it(passage: Passage) -> bool:
        lines = [passage.file.old.masked_lines[line - 1] for line in passage.removed]
        return locate(quote, lines, 1) is not None

    found = filter(removes_it, passages) if len(squeezed(quote)) > 2 else ()
    return min(found, key=lambda each: (each.path != path, each.distance(near)), default=None)


def _line_after(passage: Passage) -> range:
    """The first line of code at or after it, or else the last before it."""
    lines, start = passage.file.new.lines, passage.line
    nearby = (start + step for step in (0, 1, -1, 2, -2) if 1 <= start + step <= len(lines))
    line = next((line for line in nearby if lines[line - 1].strip()), start)
    return range(line, line + 1)


def _claim(
    defect: Defect, file: FileChange, span: range, related: list[Place], taken: Collection[str]
) -> Claim:
    quote = "\n".join(file.new.masked_lines[line - 1] for line in span)[:_LONGEST_TEXT]
    symbol = file.new.blocks.symbol_at(span.start)
    identities = (
        ["model", file.old_path or file.path, symbol, squeezed(quote), n] for n in count()
    )
    digests = (hashlib.sha256(json.dumps(each).encode()).hexdigest()[:16] for each in identities)
    return Claim(
        fingerprint=next(digest for digest in digests if digest not in taken),
        quoted_path=quoted_path(file.path or "")[:_LONGEST_TEXT],
        start_line=span[0],
        line=span[-1],
        quote=quote,
        symbol=symbol[:_LONGEST_TEXT],
        category=Category(defect.category),
        severity=Severity(defect.severity),
        is_sure=defect.confidence == "high",
        message=title_of(defect),
        explanation=explanation_of(defect),
        related=tuple((quoted_path(p.path), p.line) for p in sorted(set(related))),
    )
