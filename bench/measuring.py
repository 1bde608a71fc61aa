"""The time and memory that a command takes."""

import compileall
import os
import subprocess
import tempfile
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from statistics import median
from typing import NamedTuple

import psutil

import nitless
from bench.corpus import NITLESS

Command = Sequence[str | Path]

_SAMPLE_SECONDS = 0.01


class Timing(NamedTuple):
    seconds: float
    # A busy machine distorts this less.
    cpu_seconds: float


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float


def review_of(head: str = "head") -> Command:
    return [NITLESS, "review", "--base", "base", "--head", head, "--format", "json"]


def compile_nitless() -> None:
    """pip does this for an installed package, as it has for pylint, but not for a checkout."""
    compileall.compile_dir(Path(nitless.__file__).parent, quiet=1)


def timed(command: Command, cwd: Path, home: str) -> Timing:
    before, started = os.times(), time.monotonic()
    subprocess.run(command, cwd=cwd, env=_variables(home), stdout=subprocess.DEVNULL, check=True)
    return Timing(time.monotonic() - started, sum(os.times()[2:4]) - sum(before[2:4]))


def typical(timings: Sequence[Timing]) -> Timing:
    return Timing(*map(median, zip(*timings, strict=True)))


def cold_cost(repo: Path, runs: int, head: str = "head") -> Cost:
    """Of a review with an empty cache. Memory has a run of its own, as sampling takes time."""
    with tempfile.TemporaryDirectory() as homes:
        timing = typical([timed(review_of(head), repo, f"{homes}/{run}") for run in range(runs)])
        return Cost(*timing, peak_megabytes(review_of(head), repo, f"{homes}/memory"))


def peak_megabytes(command: Command, cwd: Path, home: str) -> float:
    """The highest sum of resident memory over the process and all that it starts."""
    peak = 0
    with psutil.Popen(command, cwd=cwd, env=_variables(home), stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            peak = max(peak, tree_bytes(process))
            time.sleep(_SAMPLE_SECONDS)
    return peak / 1e6


def _variables(home: str) -> Mapping[str, str]:
    return os.environ | {"NITLESS_HOME": home, "NITLESS_MODEL": ""}


def tree_bytes(root: psutil.Process) -> int:
    total = 0
    for process in (root, *root.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            total += process.memory_info().rss
    return total
