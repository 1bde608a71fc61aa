"""Names for the copies of a repository's files, which every tool and file system can take."""

import hashlib
import os
import posixpath
import re
import unicodedata
from collections.abc import Collection

_LONGEST_NAME = 60
_LONGEST_PATH = 200
_STAND_IN = re.compile(r"n[0-9a-f]{24}", re.IGNORECASE)


def safe_names(paths: Collection[str]) -> dict[str, str]:
    """Each path's name. What Python could import keeps its own; the rest get stand-ins."""
    taken: dict[str, str] = {}
    return {path: _safe_name(path, paths, taken) for path in sorted(paths)}


def _safe_name(path: str, paths: Collection[str], taken: dict[str, str]) -> str:
    *folders, file = path.split("/")
    stem, suffix = posixpath.splitext(file)
    # Beside its module, a stub would be believed instead of the code.
    is_module = suffix == ".py" or (suffix == ".pyi" and path[:-1] not in paths)
    if len(path) > _LONGEST_PATH:
        folders, is_module = [], False
    name = ""
    for folder in folders:
        name += _claim(name, folder, "/", taken)
    if is_module:
        return name + _claim(name, stem, suffix, taken)
    # With the slash, the script `a-b` cannot get the name of the module `a-b.py`.
    return name + _stand_in(f"/{path}") + (".pyi" if suffix == ".pyi" else ".py")


def _claim(parent: str, part: str, ending: str, taken: dict[str, str]) -> str:
    wanted = parent + part + ending
    is_usable = (
        part.isidentifier()
        and len(part) <= _LONGEST_NAME
        and unicodedata.is_normalized("NFKC", part)
        # Or one file could be written over the copy of another.
        and not _STAND_IN.fullmatch(part)
        # Some file systems would take `Util.py` and `util.py` for one file.
        and taken.setdefault(wanted.casefold(), wanted) == wanted
    )
    return (part if is_usable else _stand_in(part)) + ending


def _stand_in(name: str) -> str:
    return "n" + hashlib.sha256(os.fsencode(name)).hexdigest()[:24]
