"""A run of reviewed code, as values: what to run, within which bounds, and how it ended."""

from collections.abc import Mapping
from concurrent.futures import Future
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Protocol

from nitless.sandbox.tools import Tools


class Limit(StrEnum):
    TIME = "time"
    MEMORY = "memory"
    PROCESSES = "process"
    OUTPUT = "output"
    DISK = "disk"


@dataclass(frozen=True, kw_only=True)
class Bounds:
    seconds: float = 10
    # For making the copy and building, before `seconds` begin.
    build_seconds: float = 180
    # These two are for all its processes together. A thread counts as a process.
    megabytes: int = 2048
    processes: int = 256
    output_bytes: int = 8_000_000
    # Beyond the size of the copy.
    disk_megabytes: int = 512


@dataclass(frozen=True)
class Tree:
    """A folder of ours, of which each run gets a fresh copy."""

    directory: Path
    # On disk, in bytes.
    size: int = 0


@dataclass(frozen=True, kw_only=True)
class Job:
    """`build` and `command` are for `sh`, and run in `folder` of the copy."""

    tree: Tree
    command: str
    build: str = "true"
    folder: str = "."
    # Laid over the copy.
    files: Mapping[str, bytes] = field(default_factory=dict)
    # Until a future has its result, the job runs unwatched: it must then run only our own code.
    stdin: bytes | Future[bytes] = b""
    tools: Tools = field(default_factory=Tools)
    bounds: Bounds = Bounds()


@dataclass(frozen=True, kw_only=True)
class Ran:
    exit_code: int
    stdout: bytes
    stderr: bytes
    # If not, `stderr` holds what the build said.
    was_built: bool
    read_input: bool
    # The one at which it was stopped.
    limit: Limit | None = None

    @property
    def ok(self) -> bool:
        return self.exit_code == 0 and not self.limit


class Runner(Protocol):
    def run(self, job: Job) -> Ran: ...
