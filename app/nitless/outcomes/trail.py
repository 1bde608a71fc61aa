"""Following commented lines to a later commit. Only the two contents count, not the way between."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from nitless.change.blocks import Block
from nitless.change.git import Repository
from nitless.change.model import FileChange
from nitless.change.reading import compared, read_files, read_sources
from nitless.change.source import Source
from nitless.change.tracking import Tracker
from nitless.finding import Place
from nitless.outcomes.definitions import Revision, revision_of
from nitless.outcomes.tokens import is_bracketed, similarity, spelling, tokens

# For a line to be the same one, edited, where its place does not show that.
_LEAST_SIMILARITY = 0.6
# Neighbours that have nothing to do with each other share these.
_EMPTY_WORDS = {"import", "from", "self"}
_SHORTEST_SOUGHT = 10
_MOST_CANDIDATES = 100
_NEIGHBOURS = 3
_MOST_FILES_SOUGHT = 100
# How far a formatter may spread a line.
_SPREAD = 30


@dataclass(frozen=True)
class Trace:
    """Where some lines went. `kept`, `successors` and `site` are lines of `path`, at head."""

    old: Source = field(repr=False)
    lines: range
    new: Source = field(repr=False)
    path: str | None
    kept: frozenset[int] = frozenset()
    # What stands for the lines that changed.
    successors: frozenset[int] = frozenset()
    # Everything that was written where they stood.
    site: frozenset[int] = frozenset()
    changed_share: float = 0
    is_intact: bool = True
    # Whether the file, and the definition that held them, are still there.
    has_home: bool = True

    @property
    def is_gone(self) -> bool:
        return not self.kept and not self.successors

    @property
    def now(self) -> range:
        lines = self.kept | self.successors
        return range(min(lines), max(lines) + 1) if lines else range(0)

    def spans_of(self, text: str) -> list[range]:
        """Where `text` stands in the lines' place."""
        return _spans(text, self.new, self.kept | self.successors | self.site)


class Trail:
    def __init__(self, files: Iterable[FileChange], old_sources: dict[str, Source]) -> None:
        self.files = tuple(files)
        self._tracker = Tracker(self.files)
        self._by_old_path = {file.old_path: file for file in self.files}
        self._by_path = {file.path: file for file in self.files}
        self._old_sources = old_sources
        self._revisions: dict[Block, Revision | None] = {}

    @classmethod
    def between(
        cls,
        repository: Repository,
        commit: str,
        head: str,
        commented: Collection[Place],
        other_paths: Collection[str] = (),
    ) -> "Trail":
        """Also reads the files to which the commented code may have moved."""
        sources = read_sources(repository, commit, {place.path for place in commented})
        paths = {*sources, *other_paths}
        trail = cls(read_files(repository, commit, head, paths), sources)
        if more := _files_holding(set(trail._clues(commented)), repository, head) - paths:
            trail = cls(read_files(repository, commit, head, paths | more), sources)
        return trail

    @classmethod
    def from_excerpt(
        cls,
        repository: Repository,
        old: Source,
        head: str,
        commented: Sequence[Place],
        changed_paths: Collection[str],
    ) -> "Trail":
        """`old` is what is known of one file. Its code can have moved only to `changed_paths`."""
        path = commented[0].path

        def among(paths: set[str]) -> "Trail":
            sources = read_sources(repository, head, paths)
            new = {p: source.content.replace(b"\r\n", b"\n") for p, source in sources.items()}
            texts: dict[tuple[str | None, str | None], tuple[bytes, bytes]] = {
                (path, path if path in new else None): (old.content, new.pop(path, b""))
            }
            texts |= {(None, other): (b"", content) for other, content in new.items()}
            return cls(compared(texts), {path: old})

        trail = among({path})
        holding = _files_holding(set(trail._clues(commented)), repository, head)
        more = holding.intersection(changed_paths) - {path}
        return among({path, *more}) if more else trail

    def renamed(self, path: str) -> str | None:
        return self._by_old_path[path].path if path in self._by_old_path else path

    def place_of(self, place: Place) -> Place | None:
        """Where the line is, edited or not. Failing all else, what was written in its place."""
        file, now = self._by_old_path.get(place.path), self._tracker.unedited(place)
        if now or not file or not file.edit_removing(place.line):
            return now
        return self._successor(file, place.line) or self._tracker.follow(place).place

    def unchanged(self, place: Place) -> Place | None:
        """Where the line is, if it says what it said."""
        now, file = self._tracker.unedited(place), self._by_old_path.get(place.path)
        if not now or not file:
            return now
        before, after = (
            file.old.lines[place.line - 1],
            self._by_path[now.path].new.lines[now.line - 1],
        )
        return now if before == after or tokens(before) == tokens(after) else None

    def follow(self, path: str, span: range) -> Trace:
        old = self._old_sources.get(path) or Source(b"")
        span = range(span.start, min(span.stop, len(old.lines) + 1))
        if not (file := self._by_old_path.get(path)):
            return Trace(old, span, old, path, kept=frozenset(span))
        lines = [line for line in span if old.lines[line - 1].strip()] or span
        fates = {line: self.unchanged(Place(path, line)) for line in lines}
        changed = [line for line, place in fates.items() if not place]
        kept = list(filter(None, fates.values()))
        successors = [place for line in changed if (place := self._successor(file, line))]
        now = next((place.path for place in (*successors, *kept)), file.path)
        new = self._by_path[now].new if now else Source(b"")
        sites = {self._site(file, line) for line in span if line in changed or line not in fates}
        site = frozenset(line for at, written in sites if at == now for line in written)
        kept_lines, later = (
            frozenset(p.line for p in ps if p.path == now) for ps in (kept, successors)
        )
        text = "\n".join(old.lines[line - 1] for line in span)
        rewrapped = _spans(text, new, site) if changed else []
        return Trace(
            old,
            span,
            new,
            now,
            kept=frozenset(rewrapped[0]) if rewrapped else kept_lines,
            successors=frozenset() if rewrapped else _whole_statements(later, new, site),
            site=site,
            changed_share=len(changed) / max(1, len(lines)),
            is_intact=not changed or bool(rewrapped),
            has_home=_has_home(file, span.start) or bool(self._revision(file, span.start)),
        )

    def _revision(self, file: FileChange, line: int) -> Revision | None:
        """Of the definition that held the line."""
        if not (block := file.old.blocks.at(line)):
            return None
        if block not in self._revisions:
            self._revisions[block] = revision_of(block, file, self.files)
        return self._revisions[block]

    def _site(self, file: FileChange, line: int) -> tuple[str, range]:
        """What was written where a changed line stood."""
        if revision := self._revision(file, line):
            return revision.path, revision.written_for(line)
        edit = file.edit_removing(line)
        return file.path or "", edit.added if edit else range(0)

    def _successor(self, file: FileChange, line: int) -> Place | None:
        """The line that was written for a changed one: in its place, or else in its definition."""
        if moved := self._tracker.unedited(Place(file.old_path or "", line)):
            return moved
        text, revision = file.old.lines[line - 1], self._revision(file, line)
        path, site = self._site(file, line)
        edit = None if revision else file.edit_removing(line)
        offset = (line - edit.removed.start) * len(site) // len(edit.removed) if edit else 0
        near = site if revision else site[max(0, offset - _MOST_CANDIDATES) :]
        own_words = _words(text)
        places = (Place(path, number) for number in near[: 2 * _MOST_CANDIDATES])
        sharing = [
            place
            for place in places
            if own_words & _words(new := self._text(place)) and not _is_neighbours(new, file, line)
        ]
        if revision:
            inserted = (Place(path, number) for number in revision.inserted)
            return self._likest(text, sharing, 0) or self._likest(text, inserted, _LEAST_SIMILARITY)
        if _has_home(file, line):
            return self._likest(text, sharing, 0)
        # Its definition may have a new name, but not that of one which was there already.
        known = {block.symbol for block in file.old.blocks.all}
        renamed = (place for place in sharing if file.new.blocks.symbol_at(place.line) not in known)
        return self._likest(text, renamed, _LEAST_SIMILARITY)

    def _likest(self, text: str, places: Iterable[Place], least: float) -> Place | None:
        free = (place for place in places if not self._tracker.was_moved_to(place))
        scored = [(similarity(text, self._text(place)), place) for place in free]
        score, place = max(scored, key=lambda pair: pair[0], default=(0, None))
        return place if score >= least else None

    def _text(self, place: Place) -> str:
        return self._by_path[place.path].new.lines[place.line - 1]

    def _clues(self, commented: Iterable[Place]) -> Iterator[str]:
        """Text by which to find, in another file, what has left its own."""
        for place in commented:
            file = self._by_old_path.get(place.path)
            if file and file.edit_removing(place.line) and not self.unchanged(place):
                block = file.old.blocks.at(place.line)
                yield file.old.lines[place.line - 1].strip()
                if block and not _has_home(file, place.line):
                    yield file.old.lines[block.header - 1].strip().partition("(")[0] + "("


def _files_holding(clues: Collection[str], repository: Repository, head: str) -> set[str]:
    usable = [clue for clue in clues if len(clue) >= _SHORTEST_SOUGHT or clue.endswith("(")]
    if not usable:
        return set()
    patterns = "\n".join(usable).encode(errors="replace")
    options = ("-l", "-z", "-F", "--text", "--no-textconv", "--no-color", "-f", "-")
    found = repository.fields("grep", *options, head, stdin=patterns, ok=(0, 1))
    return {name.removeprefix(f"{head}:") for name in found[:_MOST_FILES_SOUGHT]}


def _has_home(file: FileChange, line: int) -> bool:
    symbol = file.old.blocks.symbol_at(line)
    is_defined = not symbol or any(block.symbol == symbol for block in file.new.blocks.all)
    return bool(file.path) and is_defined


def _is_neighbours(written: str, file: FileChange, line: int) -> bool:
    """Whether it is plainly what became of another line, edited at the same time."""
    near = (n for n in range(line - _NEIGHBOURS, line + _NEIGHBOURS + 1) if file.edit_removing(n))
    likeness = {number: similarity(file.old.lines[number - 1], written) for number in near}
    best = max(likeness.values(), default=0)
    return best >= _LEAST_SIMILARITY and best > likeness.get(line, 0)


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", " ".join(tokens(text)))) - _EMPTY_WORDS


def _spans(text: str, source: Source, around: Collection[int]) -> list[range]:
    if not around:
        return []
    reach = _SPREAD + text.count("\n")
    found = spelling(text, source.lines, range(min(around) - reach, max(around) + reach + 1))
    return [span for span in found if any(line in around for line in span)] or [
        span
        for span in dict.fromkeys(source.statement_at(line).lines for line in sorted(around))
        if is_bracketed(text, source.lines[span.start - 1 : span.stop - 1])
    ]


def _whole_statements(
    lines: Collection[int], source: Source, site: Collection[int]
) -> frozenset[int]:
    """A line may have become several."""
    statements: Sequence[range] = [source.statement_at(line).lines for line in lines]
    return frozenset({*lines, *(line for each in statements for line in each if line in site)})
