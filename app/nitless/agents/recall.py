"""Bringing a memory up to a new head: where its claims are now, and what is left to read."""

from collections.abc import Sequence

from nitless.agents.memory import Claim, Memory
from nitless.agents.passages import Passage
from nitless.agents.quotes import occurrences
from nitless.agents.risk import Kind, kind_of
from nitless.agents.sources import Sources
from nitless.change.model import FileChange
from nitless.change.outline import words
from nitless.change.paths import plain_path, quoted_path


def path_of(claim: Claim) -> str:
    return plain_path(claim.quoted_path)


class Recall:
    def __init__(self, memory: Memory, sources: Sources) -> None:
        self.memory, change = memory, sources.change
        # Claims whose code is still in the change, at their new lines.
        self.standing: list[Claim] = []
        # Those whose code was edited. Only another reading can tell whether they still hold.
        self.displaced: list[Claim] = []
        # By path, the lines that now hold a fix of our own.
        self.our_lines: dict[str, set[int]] = {}
        for claim in memory.claims:
            known = change.by_path.get(path_of(claim))
            if claim.quoted_deletion:
                deleted = change.by_name.get(plain_path(claim.quoted_deletion))
                if not deleted or deleted.content or not sources.can_show(path_of(claim)):
                    continue
                known = sources.file(path_of(claim))
            files = [known] if known else list(change.by_path.values())
            if self._has_our_fix(claim, files):
                continue
            if moved := next(filter(None, (_found_in(file, claim) for file in files)), None):
                self.standing.append(moved)
            elif known:
                self.displaced.append(claim)

    def to_read(self, passages: Sequence[Passage], reader: str) -> list[Passage]:
        read = set(self.memory.read) if self.memory.reader == reader else set()
        if read - {passage.key for passage in passages}:
            # What has left the change may have mended a defect elsewhere, or caused one.
            read -= set(self.memory.mended)
            if all(p.key in read or kind_of(p.file) >= Kind.PROSE for p in passages):
                read -= keys_holding(self.standing, passages)
        return [passage for passage in passages if passage.key not in read]

    def _has_our_fix(self, claim: Claim, files: Sequence[FileChange]) -> bool:
        if not (fix := self.memory.fixes.get(claim.fingerprint)):
            return False
        for file in files:
            fixed, faulty = (_exactly(t, file, claim) for t in (fix.replacement, fix.replaces))
            lines = {line for span in fixed for line in span}
            if fixed and all(lines.issuperset(span) for span in faulty):
                self.our_lines.setdefault(file.path or "", set()).update(lines)
                return True
        return False


def could_mend(passages: Sequence[Passage], claim: Claim, sources: Sources) -> bool:
    """Whether one changes the claim's file or one that it affects, or shares a name with it."""
    paths = {path_of(claim), *(plain_path(quoted) for quoted, _ in claim.related)}
    used = words("\n".join(sources.read(path_of(claim)).lines))

    def bears_on_it(passage: Passage) -> bool:
        source = passage.file.new
        added = words(" ".join(source.lines[line - 1] for line in passage.added))
        defined = words(source.blocks.symbol_at(passage.line)) or added
        return passage.path in paths or bool(defined & used or added & words(claim.symbol))

    return any(passage.changes_code and bears_on_it(passage) for passage in passages)


def keys_holding(claims: Sequence[Claim], passages: Sequence[Passage]) -> set[str]:
    """For each claim, the nearest passage of its file."""
    keys = set()
    for claim in claims:
        own = [passage for passage in passages if passage.path == path_of(claim)]
        if own:
            keys.add(min(own, key=lambda passage: passage.distance(claim.line)).key)
    return keys


def _spans(text: str, file: FileChange, claim: Claim) -> list[range]:
    spans = occurrences(text, file.new.masked_lines)
    return [span for span in spans if file.new.blocks.symbol_at(span.start) == claim.symbol]


def _exactly(text: str, file: FileChange, claim: Claim) -> list[range]:
    """Whole lines with their indentation, as a fix may be a part of the line that it mends."""
    wanted = [line.rstrip() for line in text.split("\n") if line.strip()]
    lines = file.new.masked_lines
    return [
        span
        for span in _spans(text, file, claim)
        if [lines[n - 1].rstrip() for n in span if lines[n - 1].strip()] == wanted
    ]


def _found_in(file: FileChange, claim: Claim) -> Claim | None:
    spans = [
        span
        for span in _spans(claim.quote, file, claim)
        if claim.quoted_deletion
        or any(span.start in hunk.lines or span[-1] in hunk.lines for hunk in file.hunks)
    ]
    if not spans:
        return None
    span = min(spans, key=lambda each: abs(each.start - claim.start_line))
    place = {"quoted_path": quoted_path(file.path or ""), "start_line": span[0], "line": span[-1]}
    return claim.model_copy(update=place)
