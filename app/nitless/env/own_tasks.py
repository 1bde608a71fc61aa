"""A task from a user's own code and the issues that they expect. Its code is never run."""

import ast
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import zip_longest

from nitless.env.patching import parsed, patched
from nitless.env.regrading import Seen, regrade
from nitless.env.task import Checked, Checking, Difficulty, Fault, Patch, Task
from nitless.errors import InputError, ToolError
from nitless.finding import Category
from nitless.outcomes.tokens import tokens
from nitless.review.issue import Issue

MAX_CODE = 200_000
MAX_FAULTS = 100
_SIZES = ("statements", "calls")


def own_task(
    *,
    task_id: str,
    code: str,
    issues: Sequence[Issue],
    other_lines: Sequence[Collection[int]] = (),
    language: str = "python",
    difficulty: Difficulty = "medium",
    description: str = "Review this code, and fix the faults that you find.",
) -> Task:
    """A fault may be reported from its issue's `line` to `end_line`, and on its `other_lines`."""
    code = code.removeprefix("\ufeff").replace("\r\n", "\n")
    if not code.strip() or len(code) > MAX_CODE:
        raise InputError(f"A task's code has 1 to {MAX_CODE:,} characters.")
    if not 1 <= len(issues) <= MAX_FAULTS:
        raise InputError(f"A task expects 1 to {MAX_FAULTS} issues, not {len(issues)}.")
    lines = range(1, code.removesuffix("\n").count("\n") + 2)
    faults = []
    for issue, others in zip_longest(issues, other_lines[: len(issues)]):
        if issue.last_line not in lines:
            raise InputError(
                f"An issue is on line {issue.last_line}, past the code's {len(lines)}."
            )
        if not issue.description.strip():
            raise InputError(f"The issue on line {issue.line} has no description.")
        accepted = {
            *range(issue.line, issue.last_line + 1),
            *(n for n in others or () if n in lines),
        }
        faults.append(Fault(issue=issue, lines=frozenset(accepted)))
    return Task(
        id=task_id,
        difficulty=difficulty,
        description=description,
        code=code,
        language=language,
        faults=tuple(faults),
        check_fixes=_check_statically,
    )


def _check_statically(task: Task, patches: Sequence[Patch]) -> Checked:
    passed = {patch for patch in patches if _is_known_fix(task, patch)}
    doubtful = [patch for patch in patches if patch not in passed and _may_be_a_fix(task, patch)]
    if doubtful:
        seen = _regraded(task, list(dict.fromkeys(patch.code for patch in doubtful)))
        passed.update(
            patch
            for patch in doubtful
            if patch.code in seen and _removes(patch.fault, seen[task.code], seen[patch.code])
        )
    return Checked(tuple(patch in passed for patch in patches), Checking.STATIC)


def _regraded(task: Task, programs: Sequence[str]) -> dict[str, list[Seen]]:
    """With the task's own code. A program that breaks a grader is left out, and is no fix."""
    try:
        return dict(zip((task.code, *programs), regrade([task.code, *programs]), strict=True))
    except ToolError:
        if not programs:
            raise
    if not (half := len(programs) // 2):
        return _regraded(task, [])
    return _regraded(task, programs[:half]) | _regraded(task, programs[half:])


def _is_known_fix(task: Task, patch: Patch) -> bool:
    known = patched(task, patch.fault.issue)
    if known is None:
        return False
    if _meaning(task, known) == _meaning(task, task.code):
        # The fault is one of layout, or in a comment.
        return known == patch.code
    return _meaning(task, known) == _meaning(task, patch.code)


def _meaning(task: Task, code: str) -> object:
    tree = parsed(code) if task.language == "python" else None
    try:
        return ast.dump(tree) if tree else tokens(code)
    except (RecursionError, ValueError):
        # It is too deep, or has a number too long to print.
        return tokens(code)


def _may_be_a_fix(task: Task, patch: Patch) -> bool:
    """Graders also fall silent about code that was deleted, or replaced by a stub."""
    old, new = parsed(task.code), parsed(patch.code)
    if task.language != "python" or not old or not new:
        return False
    if _meaning(task, task.code) == _meaning(task, patch.code):
        return False
    was, now = _substance(old), _substance(new)
    if patch.fault.category == Category.LINT:
        # Dead code is what most lint is about, so what the known fix removes may go or, with none,
        # the flagged statement.
        known = (code := patched(task, patch.fault.issue)) and parsed(code)
        least = was & _substance(known) if known else was - Counter(_SIZES)
        return all(now[size] >= least[size] for size in _SIZES)
    del was["calls"]
    return now >= was and _placeholders(new) <= _placeholders(old)


def _substance(tree: ast.Module) -> Counter[str]:
    """How much it does, and each of its own variables that is read in each of its functions."""
    nodes = list(ast.walk(tree))
    variables = {node.arg for node in nodes if isinstance(node, ast.arg)}
    variables |= {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    reads = {
        f"{getattr(scope, 'name', '')}.{node.id}"
        for scope in nodes
        if isinstance(scope, ast.Module | ast.FunctionDef | ast.AsyncFunctionDef)
        for node in ast.walk(scope)
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load) and node.id in variables
    }
    return Counter(reads) + Counter(
        statements=sum(
            isinstance(node, ast.stmt) and not isinstance(node, ast.Import | ast.ImportFrom)
            for node in nodes
        ),
        calls=sum(isinstance(node, ast.Call) for node in nodes),
    )


def _placeholders(tree: ast.Module) -> int:
    count = 0
    for node in ast.walk(tree):
        match node:
            case ast.Pass() | ast.Return(value=None) | ast.If(test=ast.Constant()):
                count += 1
            case ast.Expr(value=value) | ast.Return(value=value) | ast.Assign(value=value):
                count += isinstance(value, ast.Constant) and value.value in (None, "", ...)
            case ast.Name(id="NotImplementedError"):
                count += 1
    return count


def _removes(fault: Fault, before: Sequence[Seen], after: Sequence[Seen]) -> bool:
    flagged = {seen.family for seen in before if not fault.lines.isdisjoint(seen.lines)}
    was, now = (Counter(seen.family for seen in side) for side in (before, after))
    return now <= was and any(now[family] < was[family] for family in flagged)
