"""Results go to stdout; progress and remarks go to stderr."""

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from enum import StrEnum
from typing import TYPE_CHECKING

from nitless.finding import Progress
from nitless.review import markdown
from nitless.review.json_report import to_json
from nitless.review.report import Report
from nitless.review.sarif import to_sarif
from nitless.review.wording import printable

# Rich is slow to import, and only people need it.
if TYPE_CHECKING:
    from rich.console import Console

_SECONDS_BETWEEN_LOG_LINES = 10
# What a job summary can hold, at four bytes to a character.
_LONGEST_MARKDOWN = 250_000


class Format(StrEnum):
    TEXT = "text"
    JSON = "json"
    SARIF = "sarif"
    MARKDOWN = "markdown"


def emit(text: str) -> None:
    try:
        sys.stdout.buffer.write(f"{text}\n".encode(errors="backslashreplace"))
        sys.stdout.flush()
    except BrokenPipeError:
        # A reader such as `head` has had enough. That must not change the exit code.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def emit_styled(draw: Callable[["Console"], None]) -> None:
    from rich.console import Console

    console = Console(highlight=False, markup=False, emoji=False)
    with console.capture() as capture:
        draw(console)
    # Rich pads wrapped lines to the terminal's width.
    emit("\n".join(line.rstrip(" ") for line in capture.get().split("\n")[:-1]))


def emit_report(report: Report, form: Format) -> None:
    match form:
        case Format.TEXT:
            from nitless.review.terminal import print_report

            emit_styled(lambda console: print_report(report, console))
        case Format.JSON:
            emit(to_json(report))
        case Format.SARIF:
            emit(to_sarif(report))
        case Format.MARKDOWN:
            emit(markdown.summary(report, longest=_LONGEST_MARKDOWN, with_fixes=True))
    if form != Format.TEXT:
        for failure in report.failures:
            tell(f"nitless: the review is incomplete: {failure.what} {failure.reason}")


def tell(line: str) -> None:
    print(printable(line), file=sys.stderr, flush=True)


@contextmanager
def showing_progress() -> Iterator[Progress]:
    """A spinner at a terminal. In a log, a line now and then, so quick work prints nothing."""
    if sys.stderr.isatty():
        from rich.console import Console
        from rich.text import Text

        with Console(stderr=True).status("Starting") as status:
            yield lambda activity: status.update(Text(printable(activity)))
        return
    last_line = time.monotonic()

    def log(activity: str) -> None:
        nonlocal last_line
        if time.monotonic() - last_line >= _SECONDS_BETWEEN_LOG_LINES:
            last_line = time.monotonic()
            tell(f"{activity}...")

    yield log
