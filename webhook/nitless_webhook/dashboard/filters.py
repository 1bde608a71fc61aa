"""What templates may call."""

import json
from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from functools import partial

from markupsafe import Markup

from nitless.outcomes.score import Outcome
from nitless.outcomes.statistics import duration
from nitless.replay.wording import OUTCOME_NAMES
from nitless.review.hypertext import prose
from nitless.review.wording import count, how_checked, printable
from nitless.store.score_tables import ProjectKind
from nitless_webhook.dashboard.charts import SERIES, outcomes_chart
from nitless_webhook.dashboard.highlighting import change_rows, code_rows, patch_rows
from nitless_webhook.dashboard.verdict import verdict


def _number(value: float) -> str:
    return f"{value:,.0f}"


def _percent(share: float) -> str:
    return f"{share:.0%}"


def _moment(time: datetime) -> str:
    return f"{time.astimezone(UTC):%Y-%m-%d %H:%M} UTC"


def _short_time(seconds: float) -> str:
    return f"{seconds:.1f} seconds" if seconds < 10 else duration(seconds)


def _passage(text: str) -> Markup:
    """Prose that keeps its lines and their indentation."""
    lines = Markup("\n").join(prose(line.removesuffix("\r")) for line in text.split("\n"))
    return Markup('<span class="passage">%s</span>') % lines


def outcome_name(outcome: Outcome, kind: ProjectKind) -> str:
    """Nobody saw a shadow finding either."""
    return outcome if kind == ProjectKind.APP else OUTCOME_NAMES.get(outcome, outcome)


def _by_outcome(counts: Mapping[str, int]) -> list[tuple[Outcome, int]]:
    """Those that occur, in the chart's order."""
    return [(outcome, counts[outcome]) for outcome in SERIES if counts.get(outcome)]


def _lines_of(text: str, start: int, stop: int) -> str:
    """Empty unless the text has all of them."""
    lines = text.removesuffix("\n").split("\n") if text else []
    has_all = start >= 0 and stop <= len(lines)
    return "".join(f"{line}\n" for line in lines[start:stop]) if has_all else ""


FILTERS: dict[str, Callable[..., object]] = {
    "as_written": partial(json.dumps, ensure_ascii=False),
    "by_outcome": _by_outcome,
    "change_rows": change_rows,
    "code_rows": code_rows,
    "count_of": count,
    "duration": duration,
    "how_checked": how_checked,
    "lines_of": _lines_of,
    "moment": _moment,
    "number": _number,
    "outcome_name": outcome_name,
    "outcomes_chart": outcomes_chart,
    "passage": _passage,
    "patch_rows": patch_rows,
    "percent": _percent,
    "printable": printable,
    "prose": prose,
    "short_time": _short_time,
    "verdict": verdict,
}
