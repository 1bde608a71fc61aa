"""Replay real histories: `python -m bench.replay REPO... [--count N] [--sample FILE]`.

FILE gets findings to label blind; their outcomes go beside it, in FILE's stem + `.outcomes.json`.
"""

import argparse
import json
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Sequence
from itertools import chain, zip_longest
from pathlib import Path
from typing import Any

from bench.corpus import NITLESS

Record = dict[str, Any]

_SAMPLE_SIZE = 50
_SEED = 0
_RATES = ("addressed", "commented_lines_changed", "background")
_FOR_LABELLER = (
    *("repository", "base", "commit", "path", "start_line", "line"),
    *("rule", "message", "suggestion", "tip"),
)


def measure(repo: Path, count: int) -> tuple[Record, list[Record]]:
    """The figures of one replay from cold, and its scores."""
    tip = subprocess.check_output(["git", "-C", repo, "rev-parse", "HEAD"], text=True).strip()
    with tempfile.TemporaryDirectory() as home:
        report = f"{home}/report.html"
        started = time.monotonic()
        done = _nitless(
            repo, home, "replay", f"--head={tip}", f"--count={count}", "--output", report
        )
        seconds = time.monotonic() - started
        total = json.loads(_nitless(repo, home, "stats", "--format=json").stdout)["total"]
        rows = _nitless(repo, home, "export").stdout.splitlines()
    changes = int(re.findall(r" in ([\d,]+) change", done.stdout)[0].replace(",", ""))
    problems = [line for line in done.stderr.splitlines() if "not replayed in full" in line]
    origin = {"repository": str(repo), "tip": tip}
    figures = origin | {
        "changes": changes,
        "failures": len(problems),
        "problems": problems,
        "seconds_a_commit": round(seconds / changes, 2),
        "findings": total["comments"],
        "outcomes": {outcome: number for outcome, number in total["outcomes"].items() if number},
        "rates": {name: total[name] for name in _RATES},
    }
    return figures, [json.loads(row) | origin for row in rows]


def _nitless(repo: Path, home: str, *arguments: str) -> subprocess.CompletedProcess[str]:
    variables = {name: value for name, value in os.environ.items() if "NITLESS_" not in name}
    done = subprocess.run(
        [NITLESS, *arguments, "--repo", repo],
        env=variables | {"NITLESS_HOME": home},
        capture_output=True,
        text=True,
        check=False,
    )
    # A replay that is only incomplete still gives its results.
    if done.returncode and not done.stdout:
        sys.exit(f"{repo}: {done.stderr.strip()}")
    return done


def sample(scores: Sequence[Record], size: int = _SAMPLE_SIZE) -> list[Record]:
    """One of each outcome in turn, then shuffled, so that the order gives nothing away."""
    dice, by_outcome = random.Random(_SEED), defaultdict(list)
    for score in dice.sample(scores, len(scores)):
        by_outcome[score["outcome"]].append(score)
    drawn = list(filter(None, chain(*zip_longest(*by_outcome.values()))))[:size]
    return dice.sample(drawn, len(drawn))


def write_sample(scores: Sequence[Record], file: Path) -> None:
    drawn = list(enumerate(sample(scores), 1))
    for target, fields in (
        (file, _FOR_LABELLER),
        (file.with_suffix(".outcomes.json"), ("outcome", "evidence")),
    ):
        rows = [{"id": number} | {name: each[name] for name in fields} for number, each in drawn]
        target.write_text(json.dumps(rows, indent=2) + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repos", nargs="+", type=Path, metavar="REPO")
    parser.add_argument("--count", type=int, default=300)
    parser.add_argument("--sample", type=Path, metavar="FILE")
    options = parser.parse_args()
    if options.sample and not options.sample.parent.is_dir():
        parser.error(f"{options.sample.parent} is not a directory")
    results, scores = [], []
    for repo in options.repos:
        figures, found = measure(repo.resolve(), options.count)
        print(json.dumps(figures), file=sys.stderr)
        results.append(figures)
        scores += found
    print(json.dumps(results, indent=2))
    if options.sample:
        write_sample(scores, options.sample)
    sys.exit(any(figures["failures"] for figures in results))


if __name__ == "__main__":
    main()
