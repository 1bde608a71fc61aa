"""Choosing what to compare in a clone on this machine, which is never written to."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from nitless.change.git import GitError, Repository
from nitless.change.model import Revisions
from nitless.change.working_tree import snapshot, staged
from nitless.errors import InputError

_USUAL_DEFAULTS = ("origin/main", "origin/master", "main", "master", "trunk", "develop")


@dataclass(frozen=True)
class Comparison:
    revisions: Revisions
    # The base as it was named, and its tip, which holds the settings.
    base_name: str
    base_tip: str
    # The branch or tag that is reviewed; empty for a commit that none names.
    head_name: str


def open_repository(directory: Path) -> Repository:
    """The repository that holds `directory`, at its root."""
    if not directory.is_dir():
        raise InputError(f"{directory} is not a directory; name a git repository with --repo.")
    repository = Repository(directory.resolve())
    try:
        in_work_tree = repository.text("rev-parse", "--is-inside-work-tree") == "true"
    except GitError as error:
        if "not a git repository" not in str(error):
            raise InputError(f"{error}; see `git -C {directory} status` for the remedy.") from error
        raise InputError(
            f"{repository.directory} is not a git repository; name one with --repo."
        ) from error
    root = repository.text("rev-parse", "--show-toplevel" if in_work_tree else "--absolute-git-dir")
    return Repository(Path(root))


def default_branch(repository: Repository) -> str:
    remote = repository.text(
        "symbolic-ref", "-q", "--short", "refs/remotes/origin/HEAD", ok=(0, 1, 128)
    )
    configured = repository.text("config", "init.defaultBranch", ok=(0, 1))
    branches = repository.text("for-each-ref", "--format=%(refname:short)", "refs/heads").split()
    only_branch = branches if len(branches) == 1 and not repository.text("remote") else []
    for name in (remote, *_USUAL_DEFAULTS, configured, *only_branch):
        if name and repository.commit(name):
            return name
    raise InputError(
        "Cannot tell which branch is the default; `git fetch` it if need be, and name it with"
        " --base."
    )


@contextmanager
def compare(directory: Path, base: str | None, head: str | None) -> Iterator[Comparison]:
    """With no `head`, the working tree; with no `base`, the default branch."""
    repository = open_repository(directory)
    if head is None and not repository.commit("HEAD"):
        raise InputError("The repository has no commit to compare with; commit something first.")
    head_commit = commit_named(repository, "HEAD" if head is None else head, "--head")
    base_name = default_branch(repository) if base is None else base
    base_tip = commit_named(repository, base_name, "--base")
    with tempfile.TemporaryDirectory(prefix="nitless-") as scratch:
        borrower = _borrowing_objects(repository, Path(scratch))
        merge_base = borrower.merge_base(base_tip, head_commit)
        merge_base = merge_base or _deepened_merge_base(
            borrower, Path(scratch), base_tip, head_commit
        )
        if not merge_base:
            raise InputError(
                f"{base_name} and {head or 'HEAD'} share no history; name another --base."
            )
        tree = snapshot(borrower, Path(scratch, "index")) if head is None else None
        revisions = Revisions(borrower, merge_base, head_commit, tree)
        yield Comparison(revisions, base_name, base_tip, _name_of(repository, head or "HEAD"))


@contextmanager
def compare_staged(directory: Path) -> Iterator[Comparison]:
    """What the next commit would change. A merge brings other people's work, so it is left out."""
    repository = open_repository(directory)
    with tempfile.TemporaryDirectory(prefix="nitless-") as scratch:
        borrower = _borrowing_objects(repository, Path(scratch))
        head = repository.commit("HEAD") or borrower.run("mktree").decode().strip()
        tree = staged(borrower, Path(scratch, "index"))
        base = tree if repository.commit("MERGE_HEAD") else head
        yield Comparison(
            Revisions(borrower, base, head, tree, is_staged=True), "HEAD", head, "staged"
        )


def _name_of(repository: Repository, ref: str) -> str:
    name = repository.text("rev-parse", "-q", "--verify", "--symbolic-full-name", ref, ok=(0, 1))
    if name.startswith("refs/"):
        return name
    branches = ("--count=1", "--format=%(refname)", f"--points-at={ref}", "refs/heads")
    return repository.text("for-each-ref", *branches, ok=(0, 128, 129))


def commit_named(repository: Repository, ref: str, flag: str) -> str:
    if commit := repository.commit(ref):
        return commit
    raise InputError(f"{flag} {ref!r} names no commit here; check the spelling, or `git fetch` it.")


def _borrowing_objects(repository: Repository, scratch: Path) -> Repository:
    """The same repository, except that new objects go to `scratch`."""
    objects = scratch / "objects"
    (objects / "info").mkdir(parents=True)
    (objects / "info" / "alternates").write_bytes(os.fsencode(repository.git_path("objects")))
    return repository.with_environment(GIT_OBJECT_DIRECTORY=str(objects))


def _deepened_merge_base(borrower: Repository, scratch: Path, base: str, head: str) -> str | None:
    """Fetch the history that a shallow clone lacks, into the scratch objects.

    A repository of our own does the fetching, as the clone's configuration can name programs.
    """
    if not borrower.git_path("shallow").exists():
        return None
    fetcher = Repository.create(scratch / "fetch.git", head)
    fetcher = fetcher.with_environment(**borrower.environment)
    shutil.copy(borrower.git_path("shallow"), fetcher.directory / "shallow")
    url = borrower.text("config", "remote.origin.url", ok=(0, 1))
    location = borrower.directory / url if url and (borrower.directory / url).exists() else url
    boundary = (fetcher.directory / "shallow").read_text().split()
    try:
        fetcher.run("fetch", "--quiet", "--no-tags", "--unshallow", "--", str(location), *boundary)
    except GitError as error:
        raise InputError(
            "This shallow clone does not reach the merge base, and origin could not supply it;"
            " run `git fetch --unshallow`, or check out with `fetch-depth: 0`."
        ) from error
    return fetcher.merge_base(base, head)
