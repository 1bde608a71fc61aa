"""A review of the click pull request beside plain pylint: `python -m bench.speed`.

Runs alternate, so that both meet the same load. Memory has runs of its own, as sampling takes time.
"""

import json
import os
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from statistics import median

from bench import click_pull
from bench.corpus import NITLESS
from bench.measuring import peak_megabytes, seconds

_RUNS = 5
_MOST_MEGABYTES = 250


def _timed(command: Sequence[str | Path], repo: Path) -> tuple[float, float]:
    """Seconds on the clock, and of CPU, which a busy machine distorts less."""
    before = os.times()
    wall = seconds(command, repo)
    return wall, sum(os.times()[2:4]) - sum(before[2:4])


def main() -> None:
    review = [NITLESS, "review", "--base", "base", "--head", "head", "--format", "json"]
    pylint = [NITLESS.with_name("pylint"), "--exit-zero", "--persistent=n", *click_pull.FILES]
    with tempfile.TemporaryDirectory() as scratch:
        repo = click_pull.build(Path(scratch, "click"))
        times = [(*_timed(review, repo), *_timed(pylint, repo)) for _ in range(_RUNS)]
        megabytes = max(peak_megabytes(review, repo) for _ in range(_RUNS))
    ours, our_cpu, theirs, their_cpu = map(median, zip(*times, strict=True))
    figures = {
        "review_seconds": ours,
        "pylint_seconds": theirs,
        "ratio": ours / theirs,
        "cpu_ratio": our_cpu / their_cpu,
        "review_megabytes": megabytes,
    }
    print(json.dumps({name: round(value, 2) for name, value in figures.items()}, indent=2))
    sys.exit(ours >= theirs or megabytes >= _MOST_MEGABYTES)


if __name__ == "__main__":
    main()
