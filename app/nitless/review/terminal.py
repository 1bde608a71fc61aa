"""`--format text`: findings with code frames, for a person at a terminal."""

import re
from collections.abc import Collection, Iterator

from rich.console import Console
from rich.padding import Padding
from rich.text import Text

from nitless.change.secrets import masked
from nitless.finding import Check, Finding, Place, Proof, Reason, Severity, Suggestion, Verdict
from nitless.review import wording
from nitless.review.report import Report
from nitless.review.selection import ranked
from nitless.review.wording import printable

_COLOURS = {
    Severity.LOW: "blue",
    Severity.MEDIUM: "yellow",
    Severity.HIGH: "red",
    Severity.CRITICAL: "magenta",
}
_CONTEXT_LINES = 2
_LONGEST_LINE = 200
_MOST_NOTES = 20


def print_report(report: Report, console: Console) -> None:
    secrets = report.secret_places
    # The comment cap spares a pull request's thread, not a terminal.
    for finding in ranked(report.standing):
        console.print(_headline(finding), soft_wrap=True)
        where = f"  in {printable(wording.location(finding.place))}"
        console.print(Text.assemble(where, (f"  {finding.rule}", "dim")), soft_wrap=True)
        for line in _frame(finding, report, secrets):
            console.print(line, soft_wrap=True)
        # Wrapping could bring `::` to the start of a line, where the Actions runner obeys it.
        explanation = re.sub(":(?=:)", ": ", printable(wording.full_explanation(finding)))
        console.print(Padding(_marked(explanation), (0, 0, 1, 2), expand=False))
        for line in _proof(finding.proof) if finding.proof else ():
            console.print(line, soft_wrap=True)
    for note in _notes(report):
        console.print(note, soft_wrap=True)
    style = "bold green" if report.complete and not report.standing else "bold"
    console.print(Text(f"{wording.verdict(report)}.", style), soft_wrap=True)


def _marked(text: str, style: str = "") -> Text:
    marked = Text(text, style)
    marked.highlight_regex(r"`[^`]+`", "cyan")
    return marked


def _headline(finding: Finding) -> Text:
    label = (f"{finding.severity.title()}: ", f"bold {_COLOURS[finding.severity]}")
    return Text.assemble(label, _marked(printable(finding.message), "bold"))


def _frame(finding: Finding, report: Report, secrets: Collection[Place]) -> Iterator[Text]:
    if not (file := report.change.by_path.get(finding.path)):
        return
    lines = file.new.masked_lines

    def row(mark: str, number: int | None, code: str, style: str) -> Text:
        if number and Place(finding.path, number) in secrets:
            code = "(hidden: this line holds a secret)"
        shown = printable(code.expandtabs(4)[:_LONGEST_LINE])
        return Text.assemble((f"  {mark} {number or '':>4} | ", style or "bold"), (shown, style))

    first = max(1, finding.start_line - _CONTEXT_LINES)
    for number in range(first, min(len(lines), finding.line + _CONTEXT_LINES) + 1):
        is_flagged = finding.start_line <= number <= finding.line
        yield row(
            ">" if is_flagged else " ", number, lines[number - 1], "" if is_flagged else "dim"
        )
    fix: Suggestion | None = finding.suggestion
    if fix:
        was_run = Check.RUNS in fix.checks or Check.NEARBY_TESTS in fix.checks
        yield Text(f"  Fix ({', '.join(fix.checks)}{'' if was_run else '; not run'}):", "dim")
        for number in range(fix.start_line, fix.line + 1):
            yield row("-", number, lines[number - 1], "red")
        for line in fix.replacement.split("\n")[:-1]:
            yield row("+", None, masked(line), "green")


def _proof(proof: Proof) -> Iterator[Text]:
    is_shown = proof.verdict == Verdict.REPRODUCED
    yield Text(f"  {printable(proof.detail)}", "green" if is_shown else "dim")
    if is_shown:
        for line in proof.test.rstrip().split("\n"):
            yield Text.assemble(("         | ", "dim"), printable(line.expandtabs(4)))
        yield Text(f"  It fails with {printable(proof.failure)}", "red")
    yield Text()


def _notes(report: Report) -> Iterator[Text]:
    def brief(finding: Finding) -> str:
        return f"{wording.location(finding.place)} {finding.message}"

    groups = {
        ("The model is not sure", "dim"): map(brief, report.withheld_for(Reason.LOW_CONFIDENCE)),
        ("Withheld, as its test passes", "dim"): map(brief, report.withheld_for(Reason.REFUTED)),
        ("Suppressed in a comment", "yellow"): map(brief, report.suppressed_security),
        ("Skipped", "dim"): (f"{each.what} ({each.reason})" for each in report.left_out),
        ("Incomplete", "bold yellow"): (f"{each.what} {each.reason}" for each in report.failures),
    }
    for (label, style), texts in groups.items():
        notes = list(texts)
        for note in notes[:_MOST_NOTES]:
            yield Text(f"{label}: {printable(note)}", style)
        if len(notes) > _MOST_NOTES:
            yield Text(
                f"{label}: {len(notes) - _MOST_NOTES:,} more; --format json lists all", style
            )
    if others := wording.unchecked_count(report):
        files = f"{wording.count(others, 'file')} that no analyzer reads"
        yield Text(f"Not checked: {files}{wording.but_for_secrets(report)}", "dim")
    if report.imported:
        yield Text(f"Results taken from: {wording.imported_from(report)}", "dim")
    if report.sandbox:
        yield Text(wording.what_ran(report), "dim")
    if report.model:
        usage = report.model.usage
        yield Text(f"Model: {printable(usage.model)}, {wording.spending(usage)}", "dim")
