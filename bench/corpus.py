"""Score `nitless review` on the corpus: `python -m bench.corpus [--sets S] [-- REVIEW FLAGS]`."""

import argparse
import json
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

from bench.cases import SETS, Pull, pulls

NITLESS = Path(sys.executable).with_name("nitless")


def score(pull: Pull, flags: list[str]) -> Counter[str]:
    started = time.monotonic()
    revisions = ["--repo", str(pull.repo), "--base", pull.base, "--head", pull.head]
    command = [str(NITLESS), "review", *revisions, "--format", "json", *flags]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    total = Counter(pulls=1, milliseconds=round((time.monotonic() - started) * 1000))
    label = f"{pull.set_name} {pull.case['id']}"
    if done.returncode not in (0, 1):
        print(f"{label}: exit {done.returncode}: {done.stderr[-200:]}", file=sys.stderr)
        total["failed"] += 1
    if not done.stdout:
        return total

    report = json.loads(done.stdout)
    hits = 0
    for each in report["findings"]:
        is_hit = each["category"] != "lint" and pull.is_defect(
            each["path"], each["start_line"], each["line"]
        )
        hits += is_hit
        total["suggestions_on_defect"] += is_hit and each["suggestion"] is not None
        where = f"{each['path']}:{each['line']}"
        print(label, "HIT" if is_hit else "-", where, each["rule"], each["message"], flush=True)
    # What the comment cap hides still counts as noise, or a cap would pass for quiet.
    comments = len(report["findings"]) + sum(h["reason"] == "over-cap" for h in report["withheld"])
    total.update(
        failed=0,
        prompt_characters=report["usage"].get("prompt_characters", 0),
        added_lines=pull.added_lines(),
        named=int(hits > 0),
        silent=int(comments == 0),
        comments=comments,
        stray=comments - hits,
    )
    return total


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sets", default=",".join(SETS))
    parser.add_argument("--max-added", type=float, default="inf", help="skip larger pull requests")
    parser.add_argument("--held-out", action="store_true", help="score the cases set aside instead")
    parser.add_argument("flags", nargs="*")
    arguments = parser.parse_args()
    totals: dict[str, Counter[str]] = {}
    for name in arguments.sets.split(","):
        for pull in pulls(name, arguments.held_out):
            if pull.added_lines() <= arguments.max_added:
                totals.setdefault(name, Counter()).update(score(pull, arguments.flags))
    print(json.dumps(totals, indent=2))


if __name__ == "__main__":
    main()
