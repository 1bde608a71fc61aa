"""Prove the model's findings on the corpus: `python -m bench.proofs [--sets S] [--cases ID...]`.

It runs the corpus's code, in the sandbox. With `--prepare`, it only checks that the code imports.
"""

import argparse
import json
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path
from typing import Any

from bench.cases import Pull, pulls
from bench.corpus import NITLESS
from bench.proof_envs import environment_for, import_failures

_Finding = dict[str, Any]


def measure(pull: Pull, only_prepare: bool, claims: list[str]) -> Counter[str]:
    """What is claimed on the `fix` set is added to `claims`, for a person to judge."""
    label, folder = f"{pull.set_name} {pull.case['id']}", environment_for(pull.case)
    failures = import_failures(pull, folder)
    for failure in failures:
        print(f"{label}: cannot import {failure}", flush=True)
    total = Counter(pulls=1, not_importable=int(bool(failures)))
    if only_prepare:
        return total

    started = time.monotonic()
    report = _review(pull, folder, label)
    total.update(seconds=round(time.monotonic() - started), failed=int(not report.get("complete")))
    findings = [*report.get("findings", []), *report.get("withheld", [])]
    on_defect = [each for each in findings if _is_defect(pull, each)]
    for each in findings:
        if proof := each["proof"]:
            row = f"{each['path']}:{each['line']} {proof['verdict']}: {each['message']}"
            print(label, "HIT" if each in on_defect else "-", row)
            print(f"    {proof['detail']} {proof['failure']}", flush=True)
            total[proof["verdict"]] += 1
            if pull.set_name == "fix" and proof["verdict"] == "reproduced":
                claims.append(f"{pull.case['id']} {row}")
    verdicts = {each["proof"]["verdict"] for each in on_defect if each["proof"]}
    fixes = (each["suggestion"] for each in on_defect if each["suggestion"])
    total.update(
        defects_named=int(any("reason" not in each for each in on_defect)),
        defects_reproduced=int("reproduced" in verdicts),
        defects_refuted=int(any(each.get("reason") == "refuted" for each in on_defect)),
        defects_with_a_proved_fix=int(any("proof" in fix["checks"] for fix in fixes)),
    )
    return total


def _review(pull: Pull, folder: Path, label: str) -> dict[str, Any]:
    revisions = ["--repo", str(pull.repo), "--base", pull.base, "--head", pull.head]
    command = [str(NITLESS), "review", *revisions, "--proof-env", str(folder), "--format", "json"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode not in (0, 1):
        print(f"{label}: exit {done.returncode}: {done.stderr[-200:]}", file=sys.stderr)
    return json.loads(done.stdout or "{}")


def _is_defect(pull: Pull, finding: _Finding) -> bool:
    place = finding["path"], finding["start_line"], finding["line"]
    return finding["category"] != "lint" and pull.is_defect(*place)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sets", default="defect,fix")
    parser.add_argument("--cases", nargs="+", metavar="ID")
    parser.add_argument("--prepare", action="store_true", help="review nothing")
    arguments = parser.parse_args()
    totals: dict[str, Counter[str]] = {}
    claims: list[str] = []
    for name in arguments.sets.split(","):
        for pull in pulls(name):
            if not arguments.cases or pull.case["id"] in arguments.cases:
                totals.setdefault(name, Counter()).update(measure(pull, arguments.prepare, claims))
    print(json.dumps({**totals, "claimed_on_fixes": claims}, indent=2))


if __name__ == "__main__":
    main()
