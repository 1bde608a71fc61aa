"""From a report to what is kept of it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict

from nitless.change.model import FileChange
from nitless.change.secrets import MASK, is_secret_file, masked
from nitless.finding import Finding, Reason, Skipped
from nitless.graders.catalog import is_about_a_secret
from nitless.outcomes.reviewed import Coverage, KeptFinding, Reviewed
from nitless.review.report import Report
from nitless.review.wording import count
from nitless.store.text import storable, storable_data

_AROUND = 5
_MOST_LINES = 40
_LONGEST_LINE = 300
_MOST_PARTS = 100


def reviewed(report: Report, threads: Mapping[Finding, str] | None = None) -> Reviewed:
    urls = [storable((threads or {}).get(finding, "")) for finding in report.every_finding]
    findings = list(zip(kept_findings(report), urls, strict=True))
    origin = report.settings_origin and storable(report.settings_origin)
    return Reviewed(coverage_of(report), findings, origin)


def kept_findings(report: Report) -> list[KeptFinding]:
    """Those shown, and then those withheld."""
    every: list[tuple[Finding, Reason | None, bool]] = [(f, None, False) for f in report.findings]
    every += [(held.finding, held.reason, held.is_learned) for held in report.withheld]
    kept, secret_lines = [], report.secret_lines
    for finding, reason, is_learned in every:
        file = report.change.by_path.get(finding.path)
        facts = {"withheld": reason, "learned": is_learned, "inline": finding.inline and not reason}
        data = _masked(finding) | facts | _excerpt(finding, file, secret_lines)
        kept.append(KeptFinding.model_validate(storable_data(data)))
    return kept


def coverage_of(report: Report) -> Coverage:
    return Coverage(
        base=report.base,
        model=storable(report.model.usage.model) if report.model else None,
        complete=report.complete,
        skipped=_first(report.left_out),
        failures=_first(report.failures),
    )


def _first(parts: Sequence[Skipped]) -> tuple[Skipped, ...]:
    first = [Skipped(storable(s.what), storable(masked(s.reason))) for s in parts[:_MOST_PARTS]]
    if more := len(parts) - len(first):
        first.append(Skipped(count(more, "other part"), "too many to list"))
    return tuple(first)


def _masked(finding: Finding) -> dict[str, object]:
    data = asdict(finding)
    texts = (
        (data, ("message", "explanation")),
        (data["suggestion"], ("replacement",)),
        (data["proof"], ("test", "failure")),
    )
    for part, names in texts:
        for name in names if part else ():
            part[name] = masked(part[name])
    return data


def _excerpt(
    finding: Finding, file: FileChange | None, secret_lines: Collection[str]
) -> dict[str, object]:
    if not file or is_secret_file(finding.path) or is_about_a_secret(finding):
        return {}
    lines, fix = file.new.masked_lines, finding.suggestion
    first, last = finding.start_line, finding.line
    if fix and max(last, fix.line) - min(first, fix.start_line) < _MOST_LINES - _AROUND:
        first, last = min(first, fix.start_line), max(last, fix.line)
    shown = range(max(1, first - _AROUND), min(len(lines), last + _AROUND) + 1)[:_MOST_LINES]
    code = (
        MASK if file.new.lines[n - 1].strip() in secret_lines else lines[n - 1][:_LONGEST_LINE]
        for n in shown
    )
    return {"code": "".join(f"{line}\n" for line in code), "code_line": shown[0]} if shown else {}
