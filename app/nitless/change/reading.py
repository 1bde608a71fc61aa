"""From two revisions to a `Change`."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from nitless.change import limits
from nitless.change.git import Entry, Repository
from nitless.change.hunks import diff_all
from nitless.change.model import Change, FileChange, Revisions
from nitless.change.skipping import Skipping
from nitless.change.source import is_python
from nitless.config import Settings
from nitless.errors import InputError
from nitless.finding import Skipped

_SPECIAL_MODES = {"120000": "symbolic link", "160000": "submodule"}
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
    skipping = Skipping(
        repository, revisions.base, settings, {p for pair in pairs for p in pair if p}
    )

    skipped, wanted = [], []
    for pair in pairs:
        if reason := _reason_not_to_read(pair, before, after, skipping):
            skipped.append(Skipped(pair.name, reason))
        else:
            is_readable = pair.old_path and not _unreadable(before[pair.old_path])
            wanted.append(pair if is_readable else _Pair(None, pair.path))
    _refuse_if_too_large(wanted, before, after)

    old_contents = _contents(repository, before, [pair.old_path for pair in wanted])
    contents = _contents(repository, after, [pair.path for pair in wanted])
    texts = {}
    for pair, old, new in zip(wanted, old_contents, contents, strict=True):
        if reason := _reason_not_to_review(pair, old, new, skipping):
            skipped.append(Skipped(pair.name, reason))
        else:
            texts[pair] = (old, new)

    hunks = dict(zip(texts, diff_all(list(texts.values())), strict=True))
    files = tuple(FileChange(*pair, *texts[pair], hunks[pair]) for pair in texts)
    return Change(revisions, files, tuple(sorted(skipped, key=lambda s: s.what)), before, after)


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
        return f"larger than {limits.FILE_BYTES:,} bytes"
    return _SPECIAL_MODES.get(entry.mode)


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
        return "binary"
    if pair.old_path and not skipping.by_header(pair.old_path, old):
        return None
    return skipping.by_header(pair.name, content)


def _refuse_if_too_large(
    pairs: Sequence[_Pair], before: Mapping[str, Entry], after: Mapping[str, Entry]
) -> None:
    if len(pairs) > limits.CHANGED_FILES:
        raise InputError(
            f"The change has {len(pairs):,} files, past the limit of {limits.CHANGED_FILES:,}; {_REMEDY}"
        )
    size = sum(before[pair.old_path].size for pair in pairs if pair.old_path)
    size += sum(after[pair.path].size for pair in pairs if pair.path)
    if size > limits.CHANGED_BYTES:
        raise InputError(
            f"The changed files hold {size:,} bytes, past the limit of {limits.CHANGED_BYTES:,}; {_REMEDY}"
        )


def _contents(
    repository: Repository, entries: Mapping[str, Entry], paths: Sequence[str | None]
) -> list[bytes]:
    blobs = repository.blobs(entries[path] for path in paths if path)
    return [next(blobs) if path else b"" for path in paths]
