"""ruff's settings."""

import posixpath
from pathlib import PurePosixPath
from typing import Any

from nitless.config import PROJECT_FILE
from nitless.review.linters.files import BaseFiles, listed
from nitless.review.linters.selection import Selection

# What every version selects by default.
_DEFAULT = ("E4", "E7", "E9", "F")
_MOST_EXTENDED = 5


def read(files: BaseFiles, folder: PurePosixPath) -> Selection | None:
    paths = (folder / name for name in (".ruff.toml", "ruff.toml", PROJECT_FILE))
    if not (chain := next(filter(None, (_chain(files, path) for path in paths)), None)):
        return None
    selected, ignored, excluded = list(_DEFAULT), list[str](), list[str]()
    by_file: list[tuple[str, list[str]]] = []
    for table in reversed(chain):
        lint = table | _table(table, "lint")
        if "select" in lint:
            selected, ignored = listed(lint, "select"), []
        selected += listed(lint, "extend-select")
        ignored = [code for code in ignored if code not in listed(lint, "extend-select")]
        ignored += listed(lint, "ignore", "extend-ignore")
        excluded += listed(table, "exclude", "extend-exclude") + listed(lint, "exclude")
        for key in ("per-file-ignores", "extend-per-file-ignores"):
            by_file += [
                (pattern, listed(_table(lint, key), pattern)) for pattern in _table(lint, key)
            ]
    return Selection(selected, ignored, by_file, excluded)


def _chain(files: BaseFiles, path: PurePosixPath) -> list[dict[str, Any]]:
    """The file's table, then those that it extends."""
    chain: list[dict[str, Any]] = []
    for _ in range(_MOST_EXTENDED):
        table = files.toml(path, *(("tool", "ruff") if path.name == PROJECT_FILE else ()))
        if table is None:
            break
        chain.append(table)
        if not isinstance(parent := table.get("extend"), str):
            break
        path = PurePosixPath(posixpath.normpath(path.parent / parent))
    return chain


def _table(table: dict[str, Any], key: str) -> dict[str, Any]:
    return inner if isinstance(inner := table.get(key), dict) else {}
