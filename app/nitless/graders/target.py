"""The oldest Python that a project says it supports."""

import re
from codecs import BOM_UTF8
from functools import cache
from pathlib import PurePosixPath

from nitless.change import limits
from nitless.change.model import Change

# The minor versions that ruff knows.
OLDEST, NEWEST = 7, 15
_FILES = ("pyproject.toml", "setup.cfg", "setup.py", "ruff.toml", ".ruff.toml")
_LOWEST = r"""[ \t]*+=[ \t"']*+(?:[<!]=?[\d.* ]++, *+)*(?:>=?|~=?|\^|==)? *+3\.(\d\d?)\b"""
# Searched for as text, as setup.py must not be run. The best evidence is first.
_DECLARED = tuple(
    re.compile(pattern.encode(), re.MULTILINE)
    for pattern in (
        rf"^[^#\n]{{0,200}}?(?<![\w-])(?:requires-python|python_requires){_LOWEST}",
        # In any other table, `python` is that of one tool or environment.
        rf"^\[tool\.poetry\.dependencies\].*+\n(?:(?!\[).*+\n)*?[ \t]*+python{_LOWEST}",
        r"""^[ \t]*+target-version[ \t]*+=[ \t]*+["']py3(\d\d?)\b""",
    )
)
_IN_SCRIPT = re.compile(rf"^# /// script\n(?:#(?! ///).*+\n)*?# requires-python{_LOWEST}", re.M)


class Targets:
    """From the head, as a change may drop an old version in order to use newer syntax."""

    def __init__(self, change: Change) -> None:
        self._change = change
        self._declared_in = cache(self._read)

    def minor_for(self, path: str, text: str) -> int:
        """The newest, if none is declared."""
        return self.declared_for(path, text) or NEWEST

    def declared_for(self, path: str, text: str) -> int | None:
        """By a script's own metadata, else by the nearest project that says."""
        declared = filter(None, map(self._declared_in, PurePosixPath(path).parents))
        minor = int(own[1]) if (own := _IN_SCRIPT.search(text)) else next(declared, None)
        return None if minor is None else min(max(minor, OLDEST), NEWEST)

    def _read(self, folder: PurePosixPath) -> int | None:
        found = filter(None, (self._change.head_entries.get(str(folder / n)) for n in _FILES))
        entries = [entry for entry in found if entry.is_file and entry.size <= limits.FILE_BYTES]
        blobs = self._change.revisions.repository.blobs(entries)
        contents = [blob.removeprefix(BOM_UTF8) for blob in blobs]
        matches = (pattern.search(content) for pattern in _DECLARED for content in contents)
        return next((int(match[1]) for match in matches if match), None)
