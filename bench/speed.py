"""A review of the click pull request beside plain pylint: `python -m bench.speed`.

Runs alternate, so that all meet the same load. Memory has runs of its own, as sampling takes time.
A cold review has an empty NITLESS_HOME, and a repeated one has what the cold one left there.
"""

import json
import re
import sys
import tempfile
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, distribution
from pathlib import Path

import nitless
from bench import click_pull
from bench.corpus import NITLESS
from bench.measuring import compile_nitless, peak_megabytes, review_of, timed, typical

_RUNS = 5
_TARGETS = {
    "cold_ratio": 0.30,
    "repeated_ratio": 0.10,
    "review_megabytes": 250,
    "install_megabytes": 350,
}
_LOCK = Path(__file__).parents[1] / "requirements/runtime.txt"


def _install_megabytes() -> float:
    """Of Nitless and those locked packages of its base install that this Python needs."""
    files = set(Path(nitless.__file__).parent.rglob("*"))
    for name in re.findall(r"^([\w.-]+)==", _LOCK.read_text(), re.MULTILINE):
        with suppress(PackageNotFoundError):
            files.update(Path(file.locate()) for file in distribution(name).files or ())
    return sum(file.stat().st_size for file in files if file.is_file()) / 1e6


def main() -> None:
    compile_nitless()
    review = review_of()
    pylint = [NITLESS.with_name("pylint"), "--exit-zero", "--persistent=n", *click_pull.FILES]
    with tempfile.TemporaryDirectory() as scratch:
        repo = click_pull.build(Path(scratch, "click"))
        rounds = [
            [timed(command, repo, f"{scratch}/home{run}") for command in (review, review, pylint)]
            for run in range(_RUNS)
        ]
        peaks = [peak_megabytes(review, repo, f"{scratch}/memory{run}") for run in range(_RUNS)]
    cold, repeated, plain = map(typical, zip(*rounds, strict=True))
    figures = {"pylint_seconds": plain.seconds, "review_megabytes": max(peaks)}
    figures["install_megabytes"] = _install_megabytes()
    for name, timing in (("cold", cold), ("repeated", repeated)):
        figures[f"{name}_seconds"] = timing.seconds
        figures[f"{name}_ratio"] = timing.seconds / plain.seconds
        figures[f"{name}_cpu_ratio"] = timing.cpu_seconds / plain.cpu_seconds
    print(json.dumps({name: round(value, 3) for name, value in figures.items()}, indent=2))
    if missed := [name for name, most in _TARGETS.items() if figures[name] > most]:
        sys.exit(f"Over the target: {', '.join(missed)}")


if __name__ == "__main__":
    main()
