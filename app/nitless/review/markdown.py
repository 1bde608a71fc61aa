"""A report as Markdown: the summary comment, the job summary and `--format markdown`."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from nitless import __version__
from nitless.finding import Category, Finding, Reason
from nitless.review import wording
from nitless.review.escaping import code, fence_for, prose, verbatim
from nitless.review.report import Report
from nitless.review.selection import ranked

_MOST_ROWS = 200
_REASONS = {
    Reason.MUTED: "switched off in the settings",
    Reason.SUPPRESSED: "suppressed in a comment",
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
    return f"{text} Affects {', '.join(code(wording.location(p)) for p in places)}{ending}"


def summary(
    report: Report,
    *,
    longest: int,
    links: Mapping[Finding, str] | None = None,
    fixed: Sequence[Fixed] = (),
    with_fixes: bool = False,
) -> str:
    """At most `longest` characters. A finding that `links` gives no thread is explained here."""
    standing = [_row(f, (links or {}).get(f), with_fixes) for f in ranked(report.standing)]
    suppressed = [
        f"- Suppressed in a comment: {_headline(finding, None)} ({code(finding.rule)})"
        for finding in report.suppressed_security
    ]
    gaps = [f"- **Incomplete:** {prose(f'{gap.what} {gap.reason}')}" for gap in report.failures]
    mended = [f"- Fixed in {code(f.commit[:7])}: [{_title(f.message)}]({f.url})" for f in fixed]
    skipped = [f"- Skipped: {code(s.what)} ({prose(s.reason)})" for s in report.skipped]
    rows = _MOST_ROWS
    while True:
        folded = [_first(rows, each) for each in (mended, list(_withheld(report)), skipped)]
        paragraphs = [
            _heading(report, len(fixed)),
            "\n".join(gaps),
            _first(rows, standing),
            _first(rows, suppressed),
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


def _heading(report: Report, fixed: int) -> str:
    if not report.standing and not fixed:
        return f"**Nitless:** {wording.verdict(report)}"
    counts = f"{len(report.standing)} open" + (f", {fixed} fixed" if fixed else "")
    where = (
        "in the working tree"
        if report.change.revisions.working_tree
        else f"at {code(report.head[:7])}"
    )
    return f"**Nitless: {counts}** {where}"


def _title(message: str) -> str:
    return prose(message.removesuffix("."))


def _headline(finding: Finding, url: str | None) -> str:
    title = _title(finding.message)
    return f"{f'[{title}]({url})' if url else title}, {code(wording.location(finding.place))}"


def _row(finding: Finding, url: str | None, with_fix: bool) -> str:
    lines = [f"- {finding.severity.title()}: {_headline(finding, url)}"]
    if not url and (finding.category != Category.LINT or finding.related):
        lines[0] += f". {explanation(finding)}"
    if with_fix and (fix := finding.suggestion):
        new = [verbatim(line) for line in fix.replacement.split("\n")[:-1]]
        span = (
            f"line {fix.line}"
            if fix.start_line == fix.line
            else f"lines {fix.start_line} to {fix.line}"
        )
        fence = fence_for(fix.replacement)
        block = [
            "",
            f"Checked fix for {span}:",
            f"{fence}diff",
            *(f"+{line}" for line in new),
            fence,
        ]
        lines += [f"  {line}" for line in (block if new else ["", f"Checked fix: delete {span}."])]
    return "\n".join(lines)


def _withheld(report: Report) -> Iterator[str]:
    listed = set(report.suppressed_security)
    for held in report.withheld:
        if held.reason in _REASONS and held.finding not in listed:
            why = f"{code(held.finding.rule)}, {_REASONS[held.reason]}"
            yield f"- Withheld: {_headline(held.finding, None)} ({why})"


def _provenance(report: Report) -> list[str]:
    others = wording.unchecked_count(report)
    unread = f" No grader reads {wording.count(others, 'other file')}." if others else ""
    origin = (
        f"settings from {prose(report.settings_origin)}"
        if report.settings_origin
        else "default settings"
    )
    checked = wording.count(len(report.checked), "file")
    return [
        f"- Checked: {checked} by analyzers.{unread} No code was run.",
        f"- Nitless {__version__} · {origin}",
    ]
