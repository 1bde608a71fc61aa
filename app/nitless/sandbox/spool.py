"""Many files' contents in one scratch file, which is far cheaper to write than a tree."""

import os
from typing import IO, NamedTuple


class Slot(NamedTuple):
    start: int
    size: int


class Spool:
    """One thread may add at a time, and any may read."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._size = file, 0

    def add(self, content: bytes) -> Slot:
        slot = Slot(self._size, len(content))
        self._file.write(content)
        self._file.flush()
        self._size += slot.size
        return slot

    def read(self, slot: Slot) -> bytes:
        return os.pread(self._file.fileno(), slot.size, slot.start)
