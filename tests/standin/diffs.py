"""Diffs as GitHub computes them: three lines of context, with renames detected."""

import re
from dataclasses import dataclass
from functools import cached_property

from . import limits

DIFF_OPTIONS = ("-r", "-z", "--raw", "--no-abbrev", "--patch", "--unified=3", "--find-renames")

_STATUSES = {"A": "added", "D": "removed", "M": "modified", "R": "renamed", "T": "changed"}
_HUNK_HEADER = re.compile(r"@@ -(\d+)(?:,\d+)? \+(\d+)")


@dataclass(frozen=True)
class Row:
    """A line of a patch. Its position is its distance from the first hunk header."""

    position: int
    hunk_start: int
    old: int | None
    new: int | None


@dataclass(frozen=True)
class FileDiff:
    path: str
    old_path: str
    status: str
    blob: str
    binary: bool
    lines: list[str]

    @cached_property
    def rows(self) -> list[Row]:
        rows = []
        old = new = hunk_start = 0
        for position, text in enumerate(self.lines):
            if header := _HUNK_HEADER.match(text):
                old, new, hunk_start = int(header[1]), int(header[2]), position
            elif not text.startswith("\\"):
                in_old, in_new = not text.startswith("+"), not text.startswith("-")
                rows.append(
                    Row(position, hunk_start, old if in_old else None, new if in_new else None)
                )
                old, new = old + in_old, new + in_new
        return rows

    @cached_property
    def additions(self) -> int:
        return sum(text.startswith("+") for text in self.lines)

    @cached_property
    def deletions(self) -> int:
        return sum(text.startswith("-") for text in self.lines)

    @cached_property
    def too_large(self) -> bool:
        size = len("\n".join(self.lines).encode())
        return len(self.lines) > limits.DIFF_LINES or size > limits.FILE_DIFF_BYTES

    @property
    def patch(self) -> str | None:
        if self.too_large or self.additions + self.deletions > limits.PATCH_CHANGED_LINES:
            return None
        return "\n".join(self.lines) or None

    def row_at(self, side: str, line: int) -> Row | None:
        return next((r for r in self.rows if (r.old if side == "LEFT" else r.new) == line), None)

    def hunk_up_to(self, row: Row) -> str:
        return "\n".join(self.lines[row.hunk_start : row.position + 1])

    def follow(self, line: int) -> int | None:
        """Where a line of the old file stands in the new one; None if it was changed."""
        shift = 0
        for row in self.rows:
            if row.old == line:
                return row.new
            if row.old is not None and row.old > line:
                break
            shift += (row.old is None) - (row.new is None)
        return line + shift


@dataclass(frozen=True)
class Diff:
    files: list[FileDiff]
    text: bytes

    def file(self, path: str) -> FileDiff | None:
        return next((file for file in self.files if file.path == path), None)

    def follow(self, path: str, first: int, last: int) -> int | None:
        """How far a run of lines moved; None if it was changed, split, renamed or deleted."""
        file = next((file for file in self.files if file.old_path == path), None)
        if file is None:
            return 0
        if file.status != "modified" or file.binary:
            return None
        moved = [file.follow(line) for line in range(first, last + 1)]
        if None in moved or moved[-1] - moved[0] != last - first:
            return None
        return moved[0] - first


def parse_diff(output: bytes) -> Diff:
    """Paths come from the NUL-separated records, as the patch's own headers are ambiguous."""
    records, _, text = output.partition(b"\0\0")
    fields = iter(records.decode(errors="replace").split("\0") if records else [])
    patches = iter(re.split(r"(?m)^diff --git ", text.decode(errors="replace"))[1:])
    files = []
    for record in fields:
        _, _, old_blob, new_blob, letters = record.split()
        status = _STATUSES[letters[0]]
        old_path = next(fields)
        path = next(fields) if status == "renamed" else old_path
        # Git prints a change of type as a deletion followed by an addition.
        parts = [next(patches) for _ in range(2 if status == "changed" else 1)]
        lines = [line for part in parts for line in _hunk_lines(part)]
        binary = any("\nBinary files " in part for part in parts)
        blob = old_blob if status == "removed" else new_blob
        files.append(FileDiff(path, old_path, status, blob, binary, lines))
    return Diff(files, text)


def _hunk_lines(patch: str) -> list[str]:
    start = patch.find("\n@@ ")
    return patch[start + 1 : -1].split("\n") if start >= 0 else []
