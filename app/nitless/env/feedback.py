"""What a solver is told. It is made from totals alone, so it cannot point at a line or an issue."""

from nitless.env.reward import DESCRIPTION, FIX, LINE, PENALTY, Breakdown
from nitless.env.task import Checking

HOW_TO_ANSWER = f"""\
Report each fault once, as an issue with `line` (counting from 1), `issue_type` (lint, bug or \
security), `severity` (info, warning, error or critical), `description` and `suggestion`.

- `description` says in words what is wrong on that line.
- `suggestion` is code, not advice. It replaces the whole of `line`, or `line` to `end_line` if \
you give that, and may have several lines. "" deletes the line; null offers no fix.
- A suggestion without indentation takes that of the line it replaces. Standard modules that it \
uses are imported for you, as are any imports with which it begins.
- Each suggestion is applied alone, to the code as shown. It must remove the fault, keep the \
program working and bring no new fault.

A fault earns {LINE} for its line, {DESCRIPTION} for its type with a description that fits, and \
{FIX} for its fix, averaged over the faults. Each false or repeated issue costs {PENALTY}. Send \
your whole answer in every step: a step pays only what it adds to your best one."""

_HOW_CHECKED = {
    Checking.RUN: "Fixes were run in the sandbox.",
    Checking.STATIC: "Fixes were checked statically.",
    Checking.NONE: "",
}


def feedback(breakdown: Breakdown, gain: float) -> str:
    if breakdown.withheld or (breakdown.false_issues and not breakdown.total):
        return (
            "This answer scores 0: its false or repeated issues cost at least what the rest earn."
            " Report only the faults that you are sure of, each once, at the line where it is."
        )
    sentences = [
        f"This answer scores {breakdown.total:.2f}.",
        "It is no better than an earlier one." if breakdown.total and not gain else "",
        *_advice(breakdown),
        _HOW_CHECKED[breakdown.fixes_checked],
    ]
    return " ".join(filter(None, sentences))


def _advice(breakdown: Breakdown) -> list[str]:
    found, wrong = breakdown.matched, breakdown.false_issues
    if not found:
        return ["It reports nothing, and the code has faults."]
    advice = [f"Issues on a faulty line: {found}."]
    if wrong:
        advice.append(f"False or repeated: {wrong}.")
    if vague := found - breakdown.described:
        advice.append(f"With a type, severity or description that does not fit: {vague}.")
    if unfixed := found - breakdown.fixed:
        advice.append(f"Without a working fix: {unfixed}.")
    advice.append("Every fault is found." if breakdown.recall == 1 else "There are more faults.")
    return advice
