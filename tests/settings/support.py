from contextlib import contextmanager
from pathlib import PurePosixPath

from nitless.change.local import compare
from nitless.change.reading import read_change
from nitless.config import Settings
from nitless.graders.enabling import find_family
from nitless.graders.ruff import GRADER
from nitless.review import pipeline
from nitless.review.linters.files import BaseFiles
from nitless.review.settings import load_settings

OURS, PROJECT = ".nitless.toml", "pyproject.toml"
# Ways of saving a text that must not change its meaning.
SAVINGS = {
    "plain": str.encode,
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "trailing-space": lambda text: text.replace("\n", " \n").encode(),
    "no-last-newline": lambda text: text.rstrip().encode(),
}


def reviewed(project):
    """With ruff alone, and no fixes."""
    with compare(project.directory, "main", "HEAD") as comparison:
        loaded = load_settings(comparison.revisions.repository, comparison.base_tip, "main")
        return pipeline.review(comparison.revisions, loaded, graders=[GRADER], with_fixes=False)


@contextmanager
def change_of(project):
    with compare(project.directory, "main", "HEAD") as comparison:
        yield read_change(comparison.revisions, Settings())


class Files(BaseFiles):
    """Linters' settings, with no repository around them."""

    def __init__(self, files):
        self._files = {k: v.encode() if isinstance(v, str) else v for k, v in files.items()}

    def _content(self, path):
        return self._files.get(str(path))


def stance(linter, files, rule, path="a.py", folder="."):
    read = linter.read(Files(files), PurePosixPath(folder))
    return read and read.stance(find_family(rule), PurePosixPath(path))
