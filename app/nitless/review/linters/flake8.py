"""flake8's settings."""

import re
from pathlib import PurePosixPath

from nitless.config import PROJECT_FILE
from nitless.review.linters.files import BaseFiles, listed
from nitless.review.linters.selection import Selection

_DEFAULT = ("E", "F", "W")
_CODE = re.compile(r"[A-Z]{1,3}\d{0,4}")


def read(files: BaseFiles, folder: PurePosixPath) -> Selection | None:
    found = [files.ini(folder / name, "flake8") for name in ("setup.cfg", "tox.ini", ".flake8")]
    # A plug-in reads this one.
    found.append(files.toml(folder / PROJECT_FILE, "tool", "flake8"))
    if (options := next((each for each in found if each is not None), None)) is None:
        return None
    return Selection(
        selected=[*(listed(options, "select") or _DEFAULT), *listed(options, "extend-select")],
        ignored=listed(options, "ignore", "extend-ignore"),
        by_file=_by_file(" ".join(listed(options, "per-file-ignores")).replace(":", " ").split()),
        excluded=listed(options, "exclude", "extend-exclude"),
    )


def _by_file(words: list[str]) -> list[tuple[str, list[str]]]:
    """Runs of patterns, each followed by the codes that they share."""
    pairs: list[tuple[str, list[str]]] = []
    codes: list[str] = []
    for word in words:
        if _CODE.fullmatch(word):
            codes.append(word)
        else:
            codes = [] if codes else codes
            pairs.append((word, codes))
    return pairs
