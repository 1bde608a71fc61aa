"""The message of an alert about request data, and reading its facts back."""

import re
from collections.abc import Sequence

_MOST_NAMES = 3
_LONGEST_NAME = 60
_WAYS = re.compile(r" in (\d+) ways\.$")
_SINK = re.compile(r"reach(?:es)? `([^`]*)`")


def message_for(sources: Sequence[str], sink: str, ways: int) -> str:
    """The families' `subject` patterns find "from the request" in it."""
    *others, last = (f"`{name[:_LONGEST_NAME]}`" for name in sources[:_MOST_NAMES])
    start = f"{', '.join(others)} and {last} come" if others else f"{last} comes"
    reaches = f"{'reach' if others else 'reaches'} `{sink[-_LONGEST_NAME:]}`"
    return f"{start} from the request and {reaches}{f' in {ways} ways' if ways > 1 else ''}."


def sink_in(message: str) -> str:
    match = _SINK.search(message)
    return match[1] if match else ""


def ways_in(message: str) -> int:
    match = _WAYS.search(message)
    return int(match[1]) if match else 1
