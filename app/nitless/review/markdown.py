"""A report as Markdown: the summary comment, the job summary and `--format markdown`."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from nitless import __version__
from nitless.agents.batches import SHORTFALLS
from nitless.agents.reading import FAILED_CALL
from nitless.change.secrets import masked
from nitless.finding import Category, Check, Finding, Proof, Reason, Suggestion
from nitless.review import wording
from nitless.review.escaping import code, code_block, fence_for, prose, verbatim
from nitless.review.report import Report
from nitless.review.selection import ranked

_MOST_ROWS = 200
_MOST_UNREAD = 5
_DISMISSING = "Wrong? A maintainer can comment `/nitless ignore ID` with the reason."
_LEARNED = "not wanted here lately; see `nitless stats`"
_REASONS = {
    Reason.MUTED: "switched off in the settings",
    Reason.COVERED_BY_CI: "which this repository's own linter settings enforce",
    Reason.SUPPRESSED: "suppressed in a comment",
    Reason.LOW_CONFIDENCE: "the model is not sure",
    Reason.MINOR: "minor",
    Reason.DISMISSED: "dismissed by a maintainer",
    Reason.REFUTED: "a test written to show it passes",
}


@dataclass(frozen=True)
class Fixed:
    message: str
    commit: str
    url: str


def explanation(finding: Finding) -> str:
    text = prose(finding.explanation)
    if not finding.related:
        return text
    places, ending = wording.elsewhere(finding)
    listed = ", ".join(code(wording.location(place)) for place in places)
    return f"{text} {wording.lead_in(finding)} {listed}{ending}"


def summary(
    report: Report,
    *,
    longest: int,
    links: Mapping[Finding, str] | None = None,
    fixed: Sequence[Fixed] = (),
    unchecked: Sequence[tuple[str, str]] = (),
    with_fixes: bool = False,
    notes: Sequence[str] = (),
) -> str:
    """At most `longest` characters. A finding that `links` gives no thread is explained here.

    `unchecked` are the title and address of each open thread that this review could not judge.
    """
    files = report.change.by_path if with_fixes else {}
    # Where commands are heard, a finding that has no thread to reply in needs a name.
    ids = {
        f: "" if links is None or f in links else f" <sub>ID {code(f.fingerprint)}</sub>"
        for f in (*report.standing, *report.suppressed_security)
    }
    standing = [
        _row(
            f,
            (links or {}).get(f),
            files[f.path].new.masked_lines if f.path in files else None,
            ids[f],
        )
        for f in ranked(report.standing)
    ]
    standing += [f"- Not checked again: [{_title(title)}]({url})" for title, url in unchecked]
    suppressed = [
        f"- Suppressed in a comment: {_headline(each, None)} ({code(each.rule)}){ids[each]}"
        for each in report.suppressed_security
    ]
    gaps = [f"- **Incomplete:** {prose(f'{gap.what} {gap.reason}')}" for gap in report.failures]
    unread = report.model.unread if report.model else ()
    if short := [each for each in unread if each.reason in (*SHORTFALLS, FAILED_CALL)]:
        paths = ", ".join(code(each.what) for each in short[:_MOST_UNREAD])
        rest = " and more" if short[_MOST_UNREAD:] else ""
        gaps.append(f"- Not read by the model: {paths}{rest}. `/nitless review` goes on.")
    mended = [f"- Fixed in {code(f.commit[:7])}: [{_title(f.message)}]({f.url})" for f in fixed]
    skipped = [f"- Skipped: {code(s.what)} ({prose(s.reason)})" for s in report.left_out]
    rows = _MOST_ROWS
    while True:
        folded = [_first(rows, each) for each in (mended, list(_withheld(report)), skipped)]
        paragraphs = [
            _heading(report, len(fixed), len(unchecked)),
            "\n".join(gaps),
            _first(rows, standing),
            _first(rows, suppressed),
            _DISMISSING if any(map(ids.get, report.blocking())) else "",
            *map(prose, notes),
            "<details><summary>Fixed, withheld and checked</summary>",
            "\n".join(filter(None, [*folded, *_provenance(report)])),
            "</details>",
        ]
        text = "\n\n".join(filter(None, paragraphs))
        if len(text) <= longest or not rows:
            return text
        rows //= 2


def _first(limit: int, rows: Sequence[str]) -> str:
    rest = [f"- … and {len(rows) - limit:,} more"] if len(rows) > limit else []
    return "\n".join([*rows[:limit], *rest])


def _heading(report: Report, fixed: int, unchecked: int) -> str:
    if not report.standing and not fixed and not unchecked:
        return f"**Nitless:{'' if report.complete else ' incomplete.'}** {wording.verdict(report)}"
    counts = f"{len(report.standing) + unchecked} open" + (f", {fixed} fixed" if fixed else "")
    where = wording.uncommitted(report) or f"at {code(report.head[:7])}"
    return f"**Nitless: {counts}** {where}{'' if report.complete else ', and incomplete'}"


def _title(message: str) -> str:
    return prose(message.removesuffix("."))


def _headline(finding: Finding, url: str | None) -> str:
    title = _title(finding.message)
    return f"{f'[{title}]({url})' if url else title}, {code(wording.location(finding.place))}"


def _row(finding: Finding, url: str | None, old_lines: Sequence[str] | None, id_: str) -> str:
    lines = [f"- {finding.severity.title()}: {_headline(finding, url)}"]
    if not url and (finding.category != Category.LINT or finding.related):
        lines[0] += f". {explanation(finding)}"
    proof = None if url else finding.reproduction
    lines[0] += f" {prose(finding.proof.detail)}{id_}" if finding.proof and not url else id_
    if old_lines is not None and finding.suggestion:
        lines += ["", *(f"  {line}" for line in fix_lines(finding.suggestion, old_lines))]
        if Check.RUNS in finding.suggestion.checks:
            lines.append(f"  {wording.how_checked(finding.suggestion)}")
    if proof:
        lines += ["", *(f"  {line}".rstrip() for line in proof_lines(proof)), ""]
    return "\n".join(lines)


def fix_lines(fix: Suggestion, file: Sequence[str]) -> list[str]:
    """A fix to apply by hand. With the `file`'s lines, those that it replaces are shown too."""
    is_one = fix.start_line == fix.line
    span = f"line {fix.line}" if is_one else f"lines {fix.start_line} to {fix.line}"
    if not fix.replacement:
        return [f"Checked fix: delete {span}."]
    rows = [f"-{verbatim(line)}" for line in file[fix.start_line - 1 : fix.line]]
    rows += [f"+{verbatim(line)}" for line in masked(fix.replacement).split("\n")[:-1]]
    fence = fence_for("".join(rows))
    return [f"Checked fix for {span}:", f"{fence}diff", *rows, fence]


def proof_lines(proof: Proof) -> list[str]:
    """The test, folded."""
    return [
        *("<details><summary>The test that shows it</summary>", ""),
        *(*code_block(proof.test.rstrip(), "python"), ""),
        *(f"It fails with {code(proof.failure)}", "", "</details>"),
    ]


def _withheld(report: Report) -> Iterator[str]:
    listed = set(report.suppressed_security)
    for held in report.withheld:
        if held.reason in _REASONS and held.finding not in listed:
            reason = _LEARNED if held.is_learned else _REASONS[held.reason]
            why = f"{code(held.finding.rule)}, {reason}"
            is_doubtful = held.reason == Reason.LOW_CONFIDENCE
            details = f". {explanation(held.finding)}" if is_doubtful else ""
            yield f"- Withheld: {_headline(held.finding, None)} ({why}){details}"


def _provenance(report: Report) -> list[str]:
    checked = f"{wording.count(len(report.checked), 'file')} by analyzers"
    origin = report.settings_origin
    facts = [
        f"Nitless {__version__}",
        f"settings from {prose(origin)}" if origin else "default settings",
    ]
    if report.model:
        checked += f" and {len(report.read_by_model):,} by the model"
        facts.append(code(report.model.usage.model))
        facts.append(f"{wording.count(report.memory.tokens, 'token')} in all")
    if others := wording.unchecked_count(report):
        checked += f". No analyzer reads {wording.count(others, 'other file')}"
        checked += wording.but_for_secrets(report)
    if report.imported:
        checked += f". Results were taken from {wording.imported_from(report)}"
    ran = wording.what_ran(report)
    return [f"- Checked: {checked}. {ran}", f"- {' · '.join(facts)} · `/nitless help`"]
