"""Linters' settings files at the base. One that cannot be read is taken to say nothing."""

import configparser
import io
import posixpath
import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from fnmatch import fnmatchcase
from itertools import islice, product
from pathlib import PurePosixPath
from typing import Any

from nitless.change import limits
from nitless.change.model import Change
from nitless.config import parse_toml
from nitless.errors import InputError

_MOST_SPELLINGS = 64
_ITEM = re.compile(r"""[^\s,"']+""")


class Stance(Enum):
    ENFORCED = auto()
    # With a whole group of rules, or on its own.
    OFF = auto()
    OFF_BY_NAME = auto()
    UNSAID = auto()


class BaseFiles:
    def __init__(self, change: Change) -> None:
        self._change = change

    def toml(self, path: PurePosixPath, *keys: str) -> dict[str, Any] | None:
        """The table under `keys`."""
        if (content := self._content(path)) is None:
            return None
        try:
            table: object = parse_toml(content, str(path))
        except InputError:
            return None
        for key in keys:
            table = table.get(key) if isinstance(table, dict) else None
        return table if isinstance(table, dict) else None

    def ini(self, path: PurePosixPath, section_prefix: str = "") -> dict[str, Any] | None:
        """The options of all sections whose names begin so."""
        parser = configparser.RawConfigParser(strict=False, inline_comment_prefixes="#;")
        content = io.BytesIO(self._content(path) or b"")
        try:
            parser.read_file(io.TextIOWrapper(content, "utf-8-sig", errors="replace"))
        except configparser.Error:
            return None
        names = [name for name in parser.sections() if name.lower().startswith(section_prefix)]
        options = {k.replace("_", "-"): v for name in names for k, v in parser[name].items()}
        return options if names else None

    def _content(self, path: PurePosixPath) -> bytes | None:
        entry = self._change.base_entries.get(str(path))
        if not entry or not entry.is_file or entry.size > limits.FILE_BYTES:
            return None
        return next(self._change.revisions.repository.blobs([entry]))


def listed(options: dict[str, Any], *keys: str) -> list[str]:
    """The items of those options. A text's are set apart by commas or white space."""
    items: list[str] = []
    for value in (options.get(key, []) for key in keys):
        items += map(str, value) if isinstance(value, list) else _ITEM.findall(str(value))
    return items


@dataclass(frozen=True)
class Globs:
    patterns: Sequence[str]
    # That of the settings file which holds them.
    folder: PurePosixPath

    def name(self, path: PurePosixPath) -> bool:
        """By the whole path, or by its last part."""
        names = (path.name, posixpath.relpath(f"/{path}", f"/{self.folder}"))
        globs = (glob for pattern in self.patterns for glob in _spelt_out(pattern))
        return any(fnmatchcase(name, glob) for glob in globs for name in names)

    def cover(self, path: PurePosixPath) -> bool:
        """Whether they name the file or a folder above it."""
        folders = (each for each in path.parents if self.folder in each.parents)
        return any(map(self.name, (path, *folders)))


def _spelt_out(pattern: str) -> list[str]:
    """What `fnmatch` lacks: `{a,b}`, and `**/` for no folder at all."""
    parts = re.split(r"(\{[^{}]*\}|\*\*/)", pattern.removeprefix("./").rstrip("/"))
    choices = [
        [part] if index % 2 == 0 else ["", "*/"] if part == "**/" else part[1:-1].split(",")
        for index, part in enumerate(parts)
    ]
    return list(map("".join, islice(product(*choices), _MOST_SPELLINGS)))
