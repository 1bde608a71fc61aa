"""What one answer is worth. It depends on neither the order of its issues nor earlier answers."""

from collections.abc import Sequence

from pydantic import BaseModel, ConfigDict, Field

from nitless.env.descriptions import fits
from nitless.env.matching import best_pairs
from nitless.env.patching import patched
from nitless.env.task import Checking, Fault, Patch, Task
from nitless.review.issue import Issue

LINE = 0.4
DESCRIPTION = 0.3
FIX = 0.3
PENALTY = 0.1
# In lines: about a function.
_LONGEST_RANGE = 15

# An issue's index, and a fault's.
_Pair = tuple[int, int]


class Breakdown(BaseModel):
    """`total` is `line` + `type` + `fix` - `penalty`, or 0 if that is less.

    Where no description or fix could outweigh the penalty, none is judged.
    """

    model_config = ConfigDict(frozen=True)

    total: float = 0.0
    line: float = 0.0
    type: float = 0.0
    fix: float = 0.0
    penalty: float = 0.0
    precision: float = 0.0
    recall: float = 0.0
    f1: float = 0.0
    matched: int = Field(default=0, description="Issues that were paired with a fault.")
    described: int = Field(default=0, description="Those whose type and description fit.")
    fixed: int = Field(default=0, description="Those whose fix works.")
    false_issues: int = Field(default=0, description="The others, repeated ones included.")
    fixes_checked: Checking = Checking.NONE
    withheld: bool = Field(
        default=False,
        description="Before the last step, an answer that totals 0 is shown only zeros.",
    )


def grade(task: Task, issues: Sequence[Issue]) -> Breakdown:
    # In one order, so that ties between pairings always fall the same way.
    issues = sorted(issues, key=Issue.model_dump_json)
    faults = task.faults
    pairs = [
        (i, f)
        for i, issue in enumerate(issues)
        for f, fault in enumerate(faults)
        if issue.line in fault.lines or _rewrites(issue, fault)
    ]
    # Of an answer that cannot score only the lines are judged, which bounds the work of a step.
    most = min(len({i for i, _ in pairs}), len({f for _, f in pairs}))
    can_score = round(most / len(faults) - PENALTY * (len(issues) - most), 6) > 0
    judged = pairs if can_score else []
    described = {(i, f) for i, f in judged if _describes(task, issues[i], faults[f])}
    fixed, how = _working_fixes(task, issues, judged)
    # A range that starts elsewhere has found the fault only if it mends it.
    pairs = [(i, f) for i, f in pairs if issues[i].line in faults[f].lines or (i, f) in fixed]

    def worth(pair: _Pair) -> float:
        credit = LINE + DESCRIPTION * (pair in described) + FIX * (pair in fixed)
        return credit / len(faults) + PENALTY

    chosen = set(best_pairs({pair: worth(pair) for pair in pairs}))
    matched, wrong = len(chosen), len(issues) - len(chosen)
    fitting, working = len(chosen & described), len(chosen & fixed)
    line, kind, fix = (
        credit / len(faults) for credit in (LINE * matched, DESCRIPTION * fitting, FIX * working)
    )
    return Breakdown(
        total=round(max(0.0, line + kind + fix - PENALTY * wrong), 6),
        line=round(line, 6),
        type=round(kind, 6),
        fix=round(fix, 6),
        penalty=round(PENALTY * wrong, 6),
        precision=round(matched / max(len(issues), 1), 6),
        recall=round(matched / len(faults), 6),
        f1=round(2 * matched / (len(issues) + len(faults)), 6),
        matched=matched,
        described=fitting,
        fixed=working,
        false_issues=wrong,
        fixes_checked=how,
    )


def _rewrites(issue: Issue, fault: Fault) -> bool:
    span = range(issue.line, issue.last_line + 1)
    return issue.suggestion is not None and len(span) <= _LONGEST_RANGE and fault.issue.line in span


def _describes(task: Task, issue: Issue, fault: Fault) -> bool:
    tolerance = task.severity_tolerance
    if tolerance is not None and abs(issue.level.rank - fault.severity.rank) > tolerance:
        return False
    return issue.issue_type == fault.category and fits(issue.description, fault, task)


def _working_fixes(
    task: Task, issues: Sequence[Issue], pairs: Sequence[_Pair]
) -> tuple[set[_Pair], Checking]:
    programs = {i: patched(task, issues[i]) for i in {i for i, _ in pairs}}
    patches = {
        (i, f): Patch(task.faults[f], code) for i, f in pairs if (code := programs[i]) is not None
    }
    if not patches:
        return set(), Checking.NONE
    distinct = list(dict.fromkeys(patches.values()))
    checked = task.check_fixes(task, distinct)
    passed = dict(zip(distinct, checked.passed, strict=True))
    return {pair for pair, patch in patches.items() if passed[patch]}, checked.how
