"""What templates may call."""

from collections.abc import Callable
from datetime import UTC, datetime

from nitless.outcomes.statistics import duration
from nitless.review.hypertext import prose
from nitless.review.wording import count, how_checked, printable
from nitless_webhook.dashboard.highlighting import change_rows, code_rows, patch_rows


def _number(value: float) -> str:
    return f"{value:,.0f}"


def _percent(share: float) -> str:
    return f"{share:.0%}"


def _moment(time: datetime) -> str:
    return f"{time.astimezone(UTC):%Y-%m-%d %H:%M} UTC"


def _lines_of(text: str, start: int, stop: int) -> str:
    """Empty unless the text has all of them."""
    lines = text.removesuffix("\n").split("\n") if text else []
    has_all = start >= 0 and stop <= len(lines)
    return "".join(f"{line}\n" for line in lines[start:stop]) if has_all else ""


def _web_address(url: str | None) -> str:
    """Empty for one that a browser would do anything with but visit."""
    return url if url and url.startswith(("https://", "http://")) else ""


FILTERS: dict[str, Callable[..., object]] = {
    "change_rows": change_rows,
    "code_rows": code_rows,
    "count_of": count,
    "duration": duration,
    "how_checked": how_checked,
    "lines_of": _lines_of,
    "moment": _moment,
    "number": _number,
    "patch_rows": patch_rows,
    "percent": _percent,
    "printable": printable,
    "prose": prose,
    "web_address": _web_address,
}
