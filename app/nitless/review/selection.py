"""Which findings are shown, in what order, and which of them open threads."""

from collections.abc import Iterable, Sequence

from nitless.config import Settings
from nitless.finding import Category, Finding, Place

_CATEGORY_ORDER = (Category.SECURITY, Category.BUG, Category.LINT)


def ranked(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(findings, key=importance)


def importance(finding: Finding) -> tuple[int, float, int, Place]:
    """The most important sorts first."""
    category = _CATEGORY_ORDER.index(finding.category)
    return -finding.severity.rank, -finding.confidence, category, finding.place


def within_cap(
    findings: Iterable[Finding], settings: Settings, open_threads: Sequence[str] = ()
) -> tuple[list[Finding], list[Finding]]:
    """Split ranked findings into those that fit and those over a cap.

    Only inline findings use room. `open_threads` are the paths of threads that use some already.
    """
    threads = list(open_threads)
    fitting, over = [], []
    for finding in findings:
        if finding.inline and not _has_room(finding.path, threads, settings):
            over.append(finding)
            continue
        fitting.append(finding)
        if finding.inline:
            threads.append(finding.path)
    return fitting, over


def _has_room(path: str, threads: Sequence[str], settings: Settings) -> bool:
    return len(threads) < settings.max_comments and all(
        sum(map(table.covers, threads)) < table.max_comments
        for table in settings.paths
        if "max_comments" in table.model_fields_set and table.covers(path)
    )
