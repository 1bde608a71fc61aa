"""From two revisions to a `Change`."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from nitless.change import limits
from nitless.change.git import Entry, Repository
from nitless.change.hunks import diff_all
from nitless.change.model import Change, FileChange, Revisions
from nitless.change.skipping import Skipping
from nitless.change.source import Source, is_named_as_code, is_python
from nitless.config import Settings
from nitless.errors import InputError
from nitless.finding import Skipped

_SPECIAL_MODES = {"120000": "symbolic link", "160000": "submodule"}
_TOO_LARGE = f"larger than {limits.FILE_BYTES:,} bytes"
_BINARY = "binary"
_REMEDY = "split the change, or list what needs no review under `exclude` in .nitless.toml."
# Git looks this far for a NUL before it calls a file binary.
_BINARY_PROBE_BYTES = 8000


class _Pair(NamedTuple):
    old_path: str | None
    path: str | None

    @property
    def name(self) -> str:
        return self.path or self.old_path or ""


def read_change(revisions: Revisions, settings: Settings) -> Change:
    repository, head = revisions.repository, revisions.working_tree or revisions.head
    before, after = repository.entries(revisions.base), repository.entries(head)
    pairs = list(_changed_pairs(repository, revisions.base, head))
    if revisions.only is not None:
        pairs = [pair for pair in pairs if not revisions.only.isdisjoint(pair)]
    skipping = Skipping(
        repository, revisions.base, settings, {p for pair in pairs for p in pair if p}
    )

    skipped, padded, wanted = [], [], []
    for pair in pairs:
        if reason := _reason_not_to_read(pair, before, after, skipping):
            if reason == _TOO_LARGE and _was_reviewable(pair, before):
                padded.append(Skipped(pair.name, f"is now {reason}; split it, or exclude it"))
            else:
                skipped.append(Skipped(pair.name, reason))
        else:
            is_readable = pair.old_path and not _unreadable(before[pair.old_path])
            wanted.append(pair if is_readable else _Pair(None, pair.path))
    _refuse_if_too_large(wanted, before, after)

    texts: dict[tuple[str | None, str | None], tuple[bytes, bytes]] = {}
    for pair, (old, new) in _contents(repository, wanted, before, after):
        if reason := _reason_not_to_review(pair, old, new, skipping):
            was_text = old and b"\0" not in old[:_BINARY_PROBE_BYTES]
            if reason == _BINARY and was_text and _was_reviewable(pair, before):
                padded.append(Skipped(pair.name, "now holds a NUL byte; remove it, or exclude it"))
            else:
                skipped.append(Skipped(pair.name, reason))
        else:
            texts[pair] = (old, new)

    skipped.sort(key=lambda each: each.what)
    return Change(revisions, compared(texts), tuple(skipped), before, after, tuple(padded))


def read_files(
    repository: Repository, old: str, new: str, paths: Collection[str]
) -> tuple[FileChange, ...]:
    """How some files differ between any two commits. A path may be from either side."""
    if old == new:
        return ()
    before, after = repository.entries(old), repository.entries(new)
    pairs = [
        _Pair(
            pair.old_path if pair.old_path and not _unreadable(before[pair.old_path]) else None,
            pair.path if pair.path and not _unreadable(after[pair.path]) else None,
        )
        for pair in _changed_pairs(repository, old, new)
        if pair.old_path in paths or pair.path in paths
    ]
    return compared(dict(_contents(repository, pairs, before, after)))


def read_sources(repository: Repository, commit: str, paths: Collection[str]) -> dict[str, Source]:
    """Those of the paths that are readable files there."""
    entries = repository.entries(commit, *paths) if paths else {}
    readable = {p: entry for p, entry in entries.items() if p in paths and not _unreadable(entry)}
    return dict(zip(readable, map(Source, repository.blobs(readable.values())), strict=True))


def compared(
    texts: Mapping[tuple[str | None, str | None], tuple[bytes, bytes]],
) -> tuple[FileChange, ...]:
    """From the old and new content of files, by their old and new paths."""
    hunks = dict(zip(texts, diff_all(list(texts.values())), strict=True))
    return tuple(FileChange(*paths, *texts[paths], hunks[paths]) for paths in texts)


def _changed_pairs(repository: Repository, base: str, head: str) -> Iterator[_Pair]:
    options = ("-r", "-z", "--name-status", "--find-renames", "-l1000", "--ignore-submodules=none")
    fields = iter(repository.fields("diff-tree", *options, base, head))
    for status in fields:
        path = next(fields)
        if status.startswith("R"):
            yield _Pair(path, next(fields))
        else:
            yield _Pair(None if status == "A" else path, None if status == "D" else path)


def _unreadable(entry: Entry) -> str | None:
    if entry.size > limits.FILE_BYTES:
        return _TOO_LARGE
    return _SPECIAL_MODES.get(entry.mode)


def _was_reviewable(pair: _Pair, before: Mapping[str, Entry]) -> bool:
    """Padding a file must not pass for a clean review of it."""
    was_read = pair.old_path and not _unreadable(before[pair.old_path])
    return bool(was_read and pair.path and is_named_as_code(pair.path))


def _reason_not_to_read(
    pair: _Pair, before: Mapping[str, Entry], after: Mapping[str, Entry], skipping: Skipping
) -> str | None:
    # Moving a file into a vendored or excluded folder must not hide the edits made on the way.
    reasons = [skipping.by_path(path) for path in pair if path]
    if all(reasons):
        return reasons[-1]
    return _unreadable((after if pair.path else before)[pair.name])


def _reason_not_to_review(pair: _Pair, old: bytes, new: bytes, skipping: Skipping) -> str | None:
    content = new if pair.path else old
    # A NUL in a Python file is a fault to report, not a reason to look away.
    if b"\0" in content[:_BINARY_PROBE_BYTES] and not is_python(pair.name, content):
        return _BINARY
    if pair.old_path and not skipping.by_header(pair.old_path, old):
        return None
    return skipping.by_header(pair.name, content)


def _refuse_if_too_large(
    pairs: Sequence[_Pair], before: Mapping[str, Entry], after: Mapping[str, Entry]
) -> None:
    if len(pairs) > limits.CHANGED_FILES:
        raise InputError(
            f"The change has {len(pairs):,} files, past the limit of {limits.CHANGED_FILES:,};"
            f" {_REMEDY}"
        )
    size = sum(before[pair.old_path].size for pair in pairs if pair.old_path)
    size += sum(after[pair.path].size for pair in pairs if pair.path)
    if size > limits.CHANGED_BYTES:
        raise InputError(
            f"The changed files hold {size:,} bytes, past the limit of {limits.CHANGED_BYTES:,};"
            f" {_REMEDY}"
        )


def _contents(
    repository: Repository,
    pairs: Sequence[_Pair],
    before: Mapping[str, Entry],
    after: Mapping[str, Entry],
) -> Iterator[tuple[_Pair, tuple[bytes, bytes]]]:
    old = repository.blobs(before[pair.old_path] for pair in pairs if pair.old_path)
    new = repository.blobs(after[pair.path] for pair in pairs if pair.path)
    for pair in pairs:
        yield pair, (next(old) if pair.old_path else b"", next(new) if pair.path else b"")
