"""Where this worker's temporary copies of code go, so that a killed one's can be deleted."""

import fcntl
import os
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

from nitless_webhook.worker.locks import locked


def claim_scratch(root: Path) -> None:
    """For as long as this process lives."""
    root.mkdir(mode=0o700, exist_ok=True)
    with locked(root, fcntl.LOCK_SH):
        tempfile.tempdir = tempfile.mkdtemp(dir=root)
        fcntl.flock(os.open(tempfile.tempdir, os.O_RDONLY), fcntl.LOCK_EX)


def delete_unclaimed(root: Path) -> None:
    for folder in root.glob("*"):
        with (
            suppress(BlockingIOError, FileNotFoundError),
            locked(root, fcntl.LOCK_EX),
            locked(folder, fcntl.LOCK_EX | fcntl.LOCK_NB),
        ):
            shutil.rmtree(folder)
