"""Writing the folders that runs are given. They hold only what we put there."""

import math
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from nitless.sandbox.job import Tree

MOST_FILES = 50_000
MOST_BYTES = 250_000_000
_PAGE_BYTES = 4096


class File(NamedTuple):
    path: str
    content: bytes
    is_executable: bool = False


def write_tree(directory: Path, files: Iterable[File]) -> Tree:
    """Whatever the umask, as a run that root starts belongs to another user."""
    directory.mkdir(exist_ok=True)
    size = 0
    for file in files:
        target = directory / file.path
        # git can be made to store such a name.
        if file.path.startswith("/") or ".." in file.path.split("/"):
            continue
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(file.content)
        target.chmod(0o755 if file.is_executable else 0o644)
        size += math.ceil(len(file.content) / _PAGE_BYTES) * _PAGE_BYTES
    for folder in directory.glob("**/"):
        folder.chmod(0o755)
    return Tree(directory, size)
