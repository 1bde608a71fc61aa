"""Analyzers that are optional, and found on PATH."""

import os
import re
import shutil
import sysconfig
import tempfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from nitless.errors import ToolError
from nitless.sandbox import process

_NODE_SCRIPT = re.compile(rb"#!\S*env +node\b")


@dataclass(frozen=True)
class Program:
    name: str
    how_to_get: str
    # The first version that has the options and the output that we rely on.
    oldest: str | None = None

    def command(self, reviewed: Path | None) -> tuple[str, ...] | None:
        """None unless it is installed outside the `reviewed` folder."""
        if not (program := _find(self.name, reviewed)):
            return None
        with program.open("rb") as file:
            if not _NODE_SCRIPT.match(file.read(100)):
                return (str(program),)
        # An analyzer's own PATH holds only the system's folders.
        node = _find("node", reviewed)
        return (str(node), str(program)) if node else None

    def version(self, reviewed: Path | None) -> str | None:
        """None unless it is installed. One that is too old is a `ToolError`."""
        if not (command := self.command(reviewed)):
            return None
        found = _version(command)
        if self.oldest and _numbers(found) < _numbers(self.oldest):
            raise ToolError(f"version {found} is too old; install {self.oldest} or newer")
        return found


def _numbers(version: str) -> list[int]:
    return [int(part) for part in version.split(".")]


def _find(name: str, reviewed: Path | None) -> Path | None:
    # Our own environment is trusted wherever it is, and need not be on PATH.
    own = sysconfig.get_path("scripts")
    # In a job, the checkout may be of the pull request whose commits are read elsewhere.
    trees = [
        Path(each).resolve() for each in (reviewed, os.environ.get("GITHUB_WORKSPACE")) if each
    ]
    for folder in (*filter(os.path.isabs, os.get_exec_path()), own):
        if not (found := shutil.which(name, path=folder)):
            continue
        places = (Path(folder).resolve(), Path(found).resolve())
        is_theirs = any(place.is_relative_to(tree) for place in places for tree in trees)
        if folder == own or not is_theirs:
            return Path(found)
    return None


@cache
def _version(command: tuple[str, ...]) -> str:
    with tempfile.TemporaryDirectory(prefix="nitless-") as scratch:
        said = process.run([*command, "--version"], Path(scratch))
    if not (number := re.search(rb"\d+(\.\d+)+", said)):
        raise ToolError("did not say its version")
    return number[0].decode()
