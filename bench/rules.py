"""Measure each analyzer rule on the corpus: `python -m bench.rules > bench/rules.csv`.

A rule is counted alone and with no false-alarm filter, on the faults that a change introduced.
Rules that never fired have no row. Each alert also goes to stderr, to be read.
"""

import csv
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator

from bench.cases import SETS, Pull, pulls
from bench.tool_rules import tool_rules
from nitless.change.local import compare
from nitless.change.reading import read_change
from nitless.config import Settings
from nitless.finding import Category, Severity
from nitless.graders.caching import GradingCache
from nitless.graders.callers import find_callers
from nitless.graders.catalog import Catalog, Family
from nitless.graders.examiner import Examiner
from nitless.graders.fault import Fault
from nitless.graders.introduced import compare_sides, plan_for
from nitless.graders.registry import GRADERS
from nitless.graders.touched import Touched
from nitless.sandbox.workspace import open_workspace

COLUMNS = ("on_defect", "in_fixes", "stray_in_releases")
UNMEASURED = {
    # It compares every pair of files, which takes minutes.
    "pylint/duplicate-code",
    # They need isort, which pylint cannot load once it is cut off from installed packages.
    *("pylint/wrong-import-order", "pylint/wrong-import-position", "pylint/ungrouped-imports"),
}


def every_rule() -> Catalog:
    blank = dict.fromkeys(("message", "why", "before", "after"), "")
    return Catalog(
        Family(name=rule, seen_by=(rule,), category=Category.BUG, severity=Severity.LOW, **blank)
        for rule in tool_rules()
        if rule not in UNMEASURED
    )


def introduced(pull: Pull, catalog: Catalog) -> Iterator[tuple[Fault, bool]]:
    """Each new fault, and whether a comment on it would land on the defect."""
    with compare(pull.repo, pull.base, pull.head) as comparison:
        change = read_change(comparison.revisions, Settings())
        touched = Touched(change)
        with open_workspace(change) as workspace:
            plan = plan_for(change, GRADERS, find_callers(workspace, touched, Settings()))
            cache = GradingCache(workspace)
            examiner = Examiner(workspace, cache, catalog, GRADERS, list, lambda _: None)
            sides = compare_sides(change, examiner, plan)
        if sides.head.failed or sides.base.failed:
            sys.exit(f"{pull.case['id']}: {sides.head.failed or sides.base.failed}")
        for fault in sides.introduced:
            file = change.by_path.get(fault.path)
            is_direct = file and not file.added_lines.isdisjoint(fault.lines)
            place = fault.place if is_direct else touched.cause_of(fault) or fault.place
            yield fault, pull.is_defect(place.path, place.line, place.line)


def main() -> None:
    catalog = every_rule()
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for name, column in zip(SETS, COLUMNS, strict=True):
        for pull in pulls(name):
            for fault, is_hit in introduced(pull, catalog):
                if is_hit == (name == "defect"):
                    counts[fault.alert.rule][column] += 1
                where = f"{pull.case['id']} {fault.path}:{fault.lines.start}"
                said = fault.alert.message.partition("\n")[0]
                print(
                    fault.alert.rule, name, "HIT" if is_hit else "-", where, said, file=sys.stderr
                )
    table = csv.writer(sys.stdout, lineterminator="\n")
    table.writerow(["rule", *COLUMNS])
    table.writerows([rule, *(counts[rule][c] for c in COLUMNS)] for rule in sorted(counts))


if __name__ == "__main__":
    main()
