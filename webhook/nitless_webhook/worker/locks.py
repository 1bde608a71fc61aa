"""Locks on folders, between the processes of one machine."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def locked(directory: Path, mode: int) -> Iterator[None]:
    """The kernel frees the lock however its holder ends."""
    handle = os.open(directory, os.O_RDONLY)
    try:
        fcntl.flock(handle, mode)
        yield
    finally:
        os.close(handle)
