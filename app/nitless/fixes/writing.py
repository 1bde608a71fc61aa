"""Writing checked suggestions into a working tree."""

import shutil
import tempfile
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from nitless.change.model import Change
from nitless.change.source import Source
from nitless.finding import Finding, Skipped
from nitless.fixes.applying import apply_suggestions


def write_fixes(change: Change, findings: Iterable[Finding]) -> tuple[list[Finding], list[Skipped]]:
    """The findings that were fixed, and the files that had to be left alone."""
    by_path = defaultdict(list)
    for finding in findings:
        if finding.suggestion:
            by_path[finding.path].append(finding)
    fixed, left = [], []
    for path, group in by_path.items():
        file = change.revisions.repository.directory / path
        try:
            # Not the reviewed blob: git may have converted the line endings.
            source = Source.of(path, file.read_bytes())
            if file.is_symlink() or source.lines != change.by_path[path].new.lines:
                left.append(Skipped(path, "it changed during the review"))
                continue
            fixes = filter(None, (finding.suggestion for finding in group))
            replace_file(file, apply_suggestions(source, fixes))
            fixed += group
        except OSError as error:
            left.append(Skipped(path, error.strerror or "it cannot be written"))
    return fixed, left


def replace_file(file: Path, content: bytes) -> None:
    """All at once, so that an interruption cannot leave half a file."""
    with tempfile.TemporaryDirectory(dir=file.parent, prefix=".nitless-") as scratch:
        draft = Path(scratch, "draft")
        draft.write_bytes(content)
        shutil.copymode(file, draft)
        draft.replace(file)
