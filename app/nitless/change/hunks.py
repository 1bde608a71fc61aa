"""Which lines differ between two versions of a file."""

import os
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from unidiff import patch as unidiff
from unidiff.errors import UnidiffParseError

from nitless.change.git import Repository


@dataclass(frozen=True)
class Edit:
    """A run of removed lines and the lines added in their place. An empty range keeps its start."""

    removed: range
    added: range


@dataclass(frozen=True)
class Hunk:
    """`lines` are those that the diff shows at head, context included."""

    lines: range
    edits: tuple[Edit, ...]


def diff_all(pairs: Sequence[tuple[bytes, bytes]]) -> list[tuple[Hunk, ...]]:
    """The hunks of each (old, new) pair.

    The files are compared under numbers for names, away from any repository: unidiff misreads some
    paths, and attributes or configuration could hide a difference or run a program.
    """
    hunks: list[tuple[Hunk, ...]] = [() for _ in pairs]
    with tempfile.TemporaryDirectory(prefix="nitless-") as scratch:
        for side, name in enumerate(("old", "new")):
            Path(scratch, name).mkdir()
            for index, pair in enumerate(pairs):
                Path(scratch, name, str(index)).write_bytes(pair[side])
        nowhere = Repository(Path(scratch)).with_environment(
            GIT_DIR=os.devnull, GIT_CONFIG_GLOBAL=os.devnull, GIT_CONFIG_NOSYSTEM="1"
        )
        options = ("--no-index", "--text", "--no-renames", "--no-ext-diff", "--no-textconv")
        patch = nowhere.run("diff", *options, "old", "new", ok=(0, 1))
    # Latin-1 keeps every byte, and only line numbers are wanted.
    for file in unidiff.PatchSet(patch.decode("latin-1")):
        hunks[int(Path(file.path).name)] = tuple(map(_hunk, file))
    return hunks


def parse_patch(patch: str) -> tuple[Hunk, ...]:
    """The hunks of a patch that has no file header, as GitHub gives it; none if it is cut."""
    try:
        files = unidiff.PatchSet(f"--- a/file\n+++ b/file\n{patch}\n")
    except (UnidiffParseError, ValueError):
        return ()
    return tuple(_hunk(hunk) for file in files for hunk in file)


def _hunk(hunk: unidiff.Hunk) -> Hunk:
    # An empty side is numbered by the line before it.
    old = hunk.source_start + (not hunk.source_length)
    new = first = hunk.target_start + (not hunk.target_length)
    edits = []
    lines = (line for line in hunk if line.is_context or line.is_added or line.is_removed)
    for is_context, group in groupby(lines, key=lambda line: line.is_context):
        run = list(group)
        old_end = old + sum(not line.is_added for line in run)
        new_end = new + sum(not line.is_removed for line in run)
        if not is_context:
            edits.append(Edit(range(old, old_end), range(new, new_end)))
        old, new = old_end, new_end
    return Hunk(range(first, first + hunk.target_length), tuple(edits))
