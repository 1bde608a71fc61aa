"""ruff's settings."""

import posixpath
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from nitless.config import PROJECT_FILE
from nitless.review.linters.files import BaseFiles, Globs, listed
from nitless.review.linters.selection import Choice, FileIgnore, Selection

# What every version selects, and leaves out, by default.
_DEFAULT = Choice(("E4", "E7", "E9", "F"), ())
_NEVER_READ = ("_build", "buck-out", "dist", "venv")
_MOST_EXTENDED = 5


class _File(NamedTuple):
    folder: PurePosixPath
    # Those of `[lint]` are here under their own names, apart from `lint.exclude`.
    options: dict[str, Any]


def read(files: BaseFiles, folder: PurePosixPath) -> Selection | None:
    paths = (folder / name for name in (".ruff.toml", "ruff.toml", PROJECT_FILE))
    if not (chain := next(filter(None, (_chain(files, path) for path in paths)), None)):
        return None

    def globs(key: str) -> list[Globs]:
        return [Globs(listed(file.options, name), file.folder) for file, name in _set(chain, key)]

    excluded, unlinted, included = globs("exclude"), globs("lint.exclude"), globs("include")
    if not any("exclude" in file.options for file in chain):
        excluded.append(Globs(_NEVER_READ, folder))
    is_narrowed = any("include" in file.options for file in chain)

    def skips(path: PurePosixPath) -> bool:
        return (
            any(each.cover(path) for each in excluded)
            or any(each.name(path) for each in unlinted)
            or (is_narrowed and not any(each.name(path) for each in included))
        )

    return Selection(_choices(chain), list(_by_file(chain)), skips)


def _chain(files: BaseFiles, path: PurePosixPath) -> list[_File]:
    """The files that this one extends, and last itself."""
    chain: list[_File] = []
    for _ in range(_MOST_EXTENDED):
        table = files.toml(path, *(("tool", "ruff") if path.name == PROJECT_FILE else ()))
        if table is None:
            break
        lint = {
            "lint.exclude" if k == "exclude" else k: v for k, v in _table(table, "lint").items()
        }
        chain.insert(0, _File(path.parent, table | lint))
        if not isinstance(parent := table.get("extend"), str):
            break
        path = PurePosixPath(posixpath.normpath(path.parent / parent))
    return chain


def _choices(chain: Sequence[_File]) -> list[Choice]:
    choices, carried = [_DEFAULT], list[str]()
    for _, options in chain:
        selected = listed(options, "select", "extend-select")
        ignored = listed(options, "ignore", "extend-ignore")
        if "select" in options:
            choices = [Choice(selected, ignored + carried)]
        else:
            choices.append(Choice(selected, ignored))
        # In ruff, what is ignored beside `select = []` outlasts the next file's `select`.
        carried = ignored if "select" in options and not selected else []
    return choices


def _by_file(chain: Sequence[_File]) -> Iterator[FileIgnore]:
    for file, key in _set(chain, "per-file-ignores"):
        for pattern in (table := _table(file.options, key)):
            files = Globs([pattern.removeprefix("!")], file.folder)
            yield FileIgnore(files, listed(table, pattern), pattern.startswith("!"))


def _set(chain: Sequence[_File], key: str) -> list[tuple[_File, str]]:
    """Where an option is set: last by its own name, which replaces, and wherever it is extended."""
    plain, extended = ([(f, k) for f in chain if k in f.options] for k in (key, f"extend-{key}"))
    return plain[-1:] + extended


def _table(table: dict[str, Any], key: str) -> dict[str, Any]:
    return inner if isinstance(inner := table.get(key), dict) else {}
