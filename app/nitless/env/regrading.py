"""What Nitless's own graders see in programs that belong to no repository."""

import tempfile
import textwrap
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from nitless.change.reading import read_change
from nitless.change.writing import revisions_of
from nitless.config import Settings
from nitless.errors import ToolError


class Seen(NamedTuple):
    family: str
    lines: range


def regrade(programs: Sequence[str]) -> list[list[Seen]]:
    """The faults in each Python program, also those that a comment suppresses."""
    # They are slow to import, and generated tasks never need them.
    from nitless.graders.registry import GRADERS
    from nitless.review.grading import grading

    files = {f"program_{index}.py": textwrap.dedent(code) for index, code in enumerate(programs)}
    seen: dict[str, list[Seen]] = {name: [] for name in files}
    with tempfile.TemporaryDirectory(prefix="nitless-") as scratch:
        revisions, settings = revisions_of({}, files, Path(scratch)), Settings()
        with grading(read_change(revisions, settings), settings, GRADERS, lambda _: None) as graded:
            if graded.failures:
                raise ToolError(f"{graded.failures[0].what} {graded.failures[0].reason}")
            for entry in graded.entries:
                for fault in entry.faults:
                    seen[fault.path].append(Seen(fault.family.name, fault.lines))
    return list(seen.values())
