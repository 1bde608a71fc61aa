"""Uncommitted work as a git tree, made without touching the index or running a filter."""

import os
import shutil
from pathlib import Path

from nitless.change.git import Repository
from nitless.errors import InputError

_NO_FILTER = {"clean": "", "smudge": "", "process": "", "required": "false"}


def snapshot(repository: Repository, scratch_index: Path) -> str:
    """The tree that `git add --all` would stage. New objects go where `repository` puts them."""
    if repository.text("rev-parse", "--is-inside-work-tree") != "true":
        raise InputError("This repository has no working tree; name a commit with --head.")
    staging = repository.with_config(
        {"core.splitIndex": "false", "core.safecrlf": "false", "core.compression": "0"}
        | _filters_off(repository)
    ).with_environment(GIT_INDEX_FILE=str(scratch_index))
    if (index := repository.git_path("index")).exists():
        # With its time, by which git knows which entries it must read again.
        shutil.copy2(index, scratch_index)
    changed = staging.fields("ls-files", "-z", "--deleted", "--modified")
    untracked = staging.fields("ls-files", "-z", "--others", "--exclude-standard")
    # A nested repository is listed with a final slash; it is not ours to review.
    paths = [path for path in dict.fromkeys(changed + untracked) if not path.endswith("/")]
    request = b"".join(os.fsencode(path) + b"\0" for path in paths)
    staging.run("update-index", "--add", "--remove", "--replace", "-z", "--stdin", stdin=request)
    return staging.text("write-tree")


def _filters_off(repository: Repository) -> dict[str, str]:
    keys = repository.fields("config", "-z", "--name-only", "--get-regexp", r"^filter\.", ok=(0, 1))
    return {
        f"{key.rpartition('.')[0]}.{option}": value
        for key in keys
        for option, value in _NO_FILTER.items()
    }
