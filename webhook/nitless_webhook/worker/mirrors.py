"""This machine's git mirrors: one for each repository of each installation, within a size limit."""

import fcntl
import os
import shutil
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from nitless.change.git import GitError
from nitless.github.host import Host
from nitless.github.mirror import Mirror
from nitless.github.models import Repo
from nitless_webhook.worker.locks import locked

_SPOILT = "nitless-spoilt"


class _SharedMirror(Mirror):
    token_name = "the App"

    def _fetch(self, *wanted: str) -> None:
        directory = self.repository.directory
        with locked(directory, fcntl.LOCK_EX):
            _clear_stale_locks(directory)
            super()._fetch(*wanted)


class Mirrors:
    """A mirror has a shared lock while it is in use; its `git` has a sole one while fetching."""

    def __init__(self, root: Path, most_megabytes: int) -> None:
        self._root, self._most_bytes = root, most_megabytes * 10**6
        root.mkdir(mode=0o700, exist_ok=True)

    @contextmanager
    def open(
        self, key: tuple[int, int], repo: Repo, host: Host, like: str = ""
    ) -> Iterator[Mirror]:
        folder = self._root / "{}-{}".format(*key)
        self._delete(folder, only_if_spoilt=True)
        with ExitStack() as in_use:
            # So that it is not deleted between being made and being locked.
            with locked(self._root, fcntl.LOCK_SH):
                (folder / "git").mkdir(parents=True, exist_ok=True)
                in_use.enter_context(locked(folder, fcntl.LOCK_SH))
            os.utime(folder)
            try:
                with locked(folder / "git", fcntl.LOCK_EX):
                    _clear_stale_locks(folder / "git")
                    mirror = _SharedMirror(folder / "git", repo, host, like)
                yield mirror
            except GitError:
                (folder / _SPOILT).touch()
                raise

    def keys(self) -> set[tuple[int, int]]:
        names = (folder.name.partition("-") for folder in self._root.glob("[0-9]*-[0-9]*"))
        return {(int(installation), int(repository)) for installation, _, repository in names}

    def delete(self, keys: Collection[tuple[int, int]]) -> None:
        for key in keys:
            self._delete(self._root / "{}-{}".format(*key))

    def shrink(self) -> None:
        """The least recently used go first. One that is in use stays."""
        sizes = {}
        for folder in self._root.iterdir():
            with suppress(FileNotFoundError):
                size = sum(file.lstat().st_blocks * 512 for file in folder.rglob("*"))
                sizes[folder.stat().st_mtime, folder] = size
        excess = sum(sizes.values()) - self._most_bytes
        for (_, folder), size in sorted(sizes.items()):
            if excess > 0 and self._delete(folder):
                excess -= size

    def _delete(self, folder: Path, only_if_spoilt: bool = False) -> bool:
        if only_if_spoilt and not (folder / _SPOILT).exists():
            return False
        with (
            suppress(BlockingIOError, FileNotFoundError),
            locked(self._root, fcntl.LOCK_EX),
            locked(folder, fcntl.LOCK_EX | fcntl.LOCK_NB),
        ):
            shutil.rmtree(folder)
            return True
        return False


def _clear_stale_locks(directory: Path) -> None:
    """Those of a git that was killed."""
    for lock in (*directory.glob("*.lock"), *directory.glob("refs/**/*.lock")):
        lock.unlink(missing_ok=True)
