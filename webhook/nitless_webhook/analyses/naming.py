"""The names of files that a user sends. They become paths in a git tree, and in its copies."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import PurePosixPath

from nitless.errors import InputError

_LONGEST_PATH = 300
_LONGEST_PART_BYTES = 200
# Those that leave the tree, and the spellings of `.git` that git itself refuses.
_DROPPED_PART = re.compile(r"\.{0,2}|[a-z]:|(\.git|git~1)[. ]*(:.*)?", re.IGNORECASE)


def safe_path(name: str) -> str:
    """Not refused, as `diff -u` names files as they were typed, such as `../old/cart.py`."""
    parts = [part for part in re.split(r"[/\\]", name.strip()) if not _DROPPED_PART.fullmatch(part)]
    path = "/".join(parts)
    if not path or not path.isprintable():
        raise InputError(f"{name[:100]!r} is not a file's name; use one such as `shop/cart.py`.")
    if len(path) > _LONGEST_PATH or any(len(part.encode()) > _LONGEST_PART_BYTES for part in parts):
        raise InputError(f"The file name that begins {name[:50]!r} is too long; shorten it.")
    return path


def check_distinct(paths: Sequence[str]) -> None:
    folders = {str(folder) for path in paths for folder in PurePosixPath(path).parents}
    for path, times in Counter(paths).items():
        if times > 1:
            raise InputError(f"`{path}` is there twice; send one diff of all its changes.")
        if path in folders:
            raise InputError(f"`{path}` is both a file and a folder; rename one.")
