"""The oldest Python that a project says it supports."""

import re
from functools import cache
from pathlib import PurePosixPath

from nitless.change import limits
from nitless.change.model import Change

# The minor versions that ruff knows.
OLDEST, NEWEST = 7, 15
_FILES = ("pyproject.toml", "setup.cfg", "setup.py", "ruff.toml", ".ruff.toml")
# Searched for as text, as setup.py must not be run. `python` alone is Poetry's.
_DECLARED = (
    re.compile(
        rb"""^[ \t]*+(?:requires-python|python_requires|python)[ \t]*+=[ \t"']*+"""
        rb"(?:[<!]=?[\d.* ]++, *+)*(?:>=?|~=?|\^|==)? *+3\.(\d\d?)\b",
        re.MULTILINE,
    ),
    re.compile(rb"""^[ \t]*+target-version[ \t]*+=[ \t]*+["']py3(\d\d?)\b""", re.MULTILINE),
)


class Targets:
    """From the head, as a change may drop an old version in order to use newer syntax."""

    def __init__(self, change: Change) -> None:
        self._change = change
        self._declared_in = cache(self._read)

    def minor_for(self, path: str) -> int:
        """By the nearest project that says. With none, the newest, so that all syntax is valid."""
        declared = filter(None, map(self._declared_in, PurePosixPath(path).parents))
        return min(max(next(declared, NEWEST), OLDEST), NEWEST)

    def _read(self, folder: PurePosixPath) -> int | None:
        found = filter(None, (self._change.head_entries.get(str(folder / n)) for n in _FILES))
        entries = [entry for entry in found if entry.is_file and entry.size <= limits.FILE_BYTES]
        contents = list(self._change.revisions.repository.blobs(entries))
        matches = (pattern.search(content) for pattern in _DECLARED for content in contents)
        return next((int(match[1]) for match in matches if match), None)
