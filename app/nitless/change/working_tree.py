"""Uncommitted work as a git tree, made without touching the index or running a filter."""

import os
import shutil
from pathlib import Path

from nitless.change.git import GitError, Repository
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
    paths = [path for path in dict.fromkeys(changed + untracked) if _is_ours(repository, path)]
    request = b"".join(os.fsencode(path) + b"\0" for path in paths)
    options = ("--add", "--remove", "--replace", "-z", "--stdin")
    try:
        staging.run("update-index", *options, stdin=request)
    except GitError as error:
        raise InputError(
            f"Cannot read the working tree ({error}); mend that file, or name a commit with --head."
        ) from error
    return staging.text("write-tree")


def staged(repository: Repository, scratch_index: Path) -> str:
    """The tree that `git commit` would store. In a hook, git may name another index than usual."""
    named = os.environ.get("GIT_INDEX_FILE")
    index = repository.directory / named if named else repository.git_path("index")
    if index.exists():
        shutil.copy2(index, scratch_index)
    unsplit = repository.with_config({"core.splitIndex": "false"})
    try:
        return unsplit.with_environment(GIT_INDEX_FILE=str(scratch_index)).text("write-tree")
    except GitError as error:
        raise InputError("Cannot read what is staged; resolve any conflicts first.") from error


def _is_ours(repository: Repository, path: str) -> bool:
    """Not a nested repository, which is listed with a final slash, and not behind a link."""
    folders = (repository.directory / folder for folder in Path(path).parents)
    return not path.endswith("/") and not any(folder.is_symlink() for folder in folders)


def _filters_off(repository: Repository) -> dict[str, str]:
    keys = repository.fields("config", "-z", "--name-only", "--get-regexp", r"^filter\.", ok=(0, 1))
    return {
        f"{key.rpartition('.')[0]}.{option}": value
        for key in keys
        for option, value in _NO_FILTER.items()
    }
