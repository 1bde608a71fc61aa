"""The time and memory that a command takes."""

import subprocess
import time
from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path

import psutil

_SAMPLE_SECONDS = 0.01


def seconds(command: Sequence[str | Path], cwd: Path, ok: Collection[int] = (0,)) -> float:
    started = time.monotonic()
    done = subprocess.run(command, cwd=cwd, stdout=subprocess.DEVNULL, check=False)
    if done.returncode not in ok:
        raise subprocess.CalledProcessError(done.returncode, command)
    return time.monotonic() - started


def peak_megabytes(command: Sequence[str | Path], cwd: Path) -> float:
    """The highest sum of resident memory over the process and all that it starts."""
    peak = 0
    with psutil.Popen(command, cwd=cwd, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            peak = max(peak, tree_bytes(process))
            time.sleep(_SAMPLE_SECONDS)
    return peak / 1e6


def tree_bytes(root: psutil.Process) -> int:
    total = 0
    for process in (root, *root.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            total += process.memory_info().rss
    return total
