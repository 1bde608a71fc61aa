"""Linters' settings files at the base. One that cannot be read is taken to say nothing."""

import configparser
import re
from collections.abc import Iterable
from enum import Enum, auto
from fnmatch import fnmatchcase
from pathlib import PurePosixPath
from typing import Any

from nitless.change import limits
from nitless.change.model import Change
from nitless.config import parse_toml
from nitless.errors import InputError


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
        try:
            parser.read_string((self._content(path) or b"").decode("utf-8-sig", errors="replace"))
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
    """The words of those options, whether they are lists or text."""
    values = (options.get(key, ()) for key in keys)
    texts = (" ".join(map(str, v)) if isinstance(v, list | tuple) else str(v) for v in values)
    return re.findall(r"[^\s,]+", " ".join(texts))


def covers(patterns: Iterable[str], path: PurePosixPath) -> bool:
    """A pattern names the file or a folder above it, by its path or its last part."""
    names = {name for each in (path, *path.parents[:-1]) for name in (str(each), each.name)}
    for pattern in patterns:
        plain = pattern.removeprefix("./").rstrip("/")
        if any(fnmatchcase(name, p) for name in names for p in (plain, plain.replace("**/", ""))):
            return True
    return False
