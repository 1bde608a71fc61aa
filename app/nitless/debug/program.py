"""The user's file: reading it, and replacing it with a fix."""

import difflib
import io
import os
import shutil
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Self

from nitless.change import limits
from nitless.change.source import Source
from nitless.debug.languages import Language, language_of
from nitless.errors import InputError
from nitless.fixes.writing import replace_file


@dataclass(frozen=True)
class Program:
    # With links resolved, so that a fix goes to the real file.
    path: Path
    language: Language
    source: Source

    @classmethod
    def read(cls, given: Path) -> Self:
        path = Path(os.path.realpath(given))
        try:
            if path.exists() and not path.is_file():
                raise InputError(f"{given} is not a file; name the program's own file.")
            with path.open("rb") as file:
                content = file.read(limits.FILE_BYTES + 1)
        except OSError as error:
            raise InputError(f"Cannot read {given} ({error.strerror}); check the path.") from error
        language = language_of(path, content)
        if len(content) > limits.FILE_BYTES:
            raise InputError(f"{given} is over {limits.FILE_BYTES:,} bytes; split it.")
        if b"\0" in content:
            raise InputError(f"{given} is binary or UTF-16; save it as UTF-8.")
        if b"\r" in content and b"\n" not in content:
            raise InputError(f"{given} ends its lines with CR alone; save it with LF or CRLF.")
        return cls(path, language, Source.of(path.name, content))

    @property
    def name(self) -> str:
        """From the working folder, if it lies there."""
        here = Path.cwd()
        return str(self.path.relative_to(here)) if here in self.path.parents else self.path.name

    def write(self, fixed: Source) -> Path:
        """Returns the backup."""
        try:
            if self.path.read_bytes() != self.source.content:
                raise InputError(f"{self.path} changed meanwhile, and is left as it is; run again.")
            # Replacing the file needs only the folder's permission.
            self.path.open("r+b").close()
            backup = self._back_up()
            replace_file(self.path, fixed.content)
        except OSError as error:
            raise InputError(
                f"Cannot write {self.path} ({error.strerror}); --dry-run shows the fix."
            ) from error
        return backup

    def _back_up(self) -> Path:
        names = (f"{self.path}.bak{f'.{n}' if n else ''}" for n in count())
        backup = Path(next(name for name in names if not os.path.lexists(name)))
        # Private until it has the file's own mode.
        backup.touch(0o600, exist_ok=False)
        shutil.copy2(self.path, backup)
        return backup


def text_of(source: Source) -> str:
    return source.content.decode(source.encoding, errors="replace")


def diff_between(before: Source, after: Source, name: str) -> str:
    """One that `patch` accepts."""
    old, new = (io.StringIO(text_of(each), newline="\n").readlines() for each in (before, after))
    return "".join(
        row if row.endswith("\n") else f"{row}\n\\ No newline at end of file\n"
        for row in difflib.unified_diff(old, new, name, name)
    )
