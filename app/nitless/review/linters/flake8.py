"""flake8's settings."""

import re
from pathlib import PurePosixPath

from nitless.config import PROJECT_FILE
from nitless.review.linters.files import BaseFiles, Globs, listed
from nitless.review.linters.selection import Choice, FileIgnore, Selection

_DEFAULT = ("E", "F", "W")
_CODE = re.compile(r"[A-Z]{1,3}\d{0,4}")


def read(files: BaseFiles, folder: PurePosixPath) -> Selection | None:
    found = [files.ini(folder / name, "flake8") for name in ("setup.cfg", "tox.ini", ".flake8")]
    # A plug-in reads this one.
    found.append(files.toml(folder / PROJECT_FILE, "tool", "flake8"))
    if (options := next((each for each in found if each is not None), None)) is None:
        return None
    selected = [*(listed(options, "select") or _DEFAULT), *listed(options, "extend-select")]
    return Selection(
        choices=[Choice(selected, listed(options, "ignore", "extend-ignore"))],
        by_file=_by_file(" ".join(listed(options, "per-file-ignores")), folder),
        skips=Globs(listed(options, "exclude", "extend-exclude"), folder).cover,
    )


def _by_file(text: str, folder: PurePosixPath) -> list[FileIgnore]:
    """Runs of patterns, each followed by the codes that they share."""
    ignores: list[FileIgnore] = []
    codes: list[str] = []
    for word in re.findall(r"[^\s,:]+", text):
        if _CODE.fullmatch(word):
            codes.append(word)
        else:
            codes = [] if codes else codes
            ignores.append(FileIgnore(Globs([word], folder), codes))
    return ignores
