"""A repair at the terminal: its steps on stderr as they happen, and its result on stdout."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rich.console import Console
from rich.text import Text

from nitless.change.secrets import masked
from nitless.debug.result import Result, Scored
from nitless.debug.steps import Mood, Step, Watcher
from nitless.review.wording import count, printable

_MARKS = {Mood.PLAIN: ("-", "bold"), Mood.GOOD: ("ok", "bold green"), Mood.BAD: ("x", "bold red")}
_DIFF_COLOURS = {"+": "green", "-": "red", "@": "cyan"}
_FIRST_LINES, _LAST_LINES = 10, 10


@contextmanager
def showing_steps() -> Iterator[Watcher]:
    console = Console(stderr=True, highlight=False, markup=False, emoji=False, soft_wrap=True)
    with console.status("Starting") as status:

        def watch(step: Step) -> None:
            if step.mood == Mood.BUSY:
                status.update(Text(printable(step.title)))
            else:
                for line in _lines(step):
                    console.print(line)

        yield watch


def print_result(result: Result, file: Path, console: Console) -> None:
    for line in _diff(result["unified_diff"]):
        console.print(line, soft_wrap=True)
    name, tests = printable(str(file)), result["tests"]
    how = "from the cache" if result["cache_hit"] else f"in {count(result['iteration'], 'round')}"
    checked = "It runs; no test has checked its answers."
    if tests:
        passed = count(len(tests["passed"]), "test")
        checked = "Your tests pass." if tests["command"] else f"It passes {passed} by a model."
    kept = "Nothing was written, as this is a dry run."
    if result["backup"]:
        kept = f"The old file is {printable(Path(result['backup']).name)}."
    headline, style, ending = {
        "clean": (f"Clean: {name}.", "bold green", checked),
        "fixed": (f"Fixed: {name}, {how}.", "bold green", f"{checked} {kept}"),
        "failed": (f"Failed: {name} is unchanged.", "bold red", ""),
    }[result["status"]]
    words = f" {printable(masked(result['explanation']))} {ending}"
    console.print(Text.assemble((headline, style), words), soft_wrap=True)


def _lines(step: Step) -> Iterator[Text]:
    mark, style = _MARKS[step.mood]
    yield Text(f"{mark:<2} {printable(masked(step.title)).removesuffix('.')}", style)
    detail = masked(step.detail).split("\n") if step.detail else []
    if len(detail) > _FIRST_LINES + _LAST_LINES + 1:
        detail[_FIRST_LINES:-_LAST_LINES] = ["…"]
    # The bar keeps the Actions runner from taking a line as a command.
    yield from (Text.assemble(("   | ", "dim"), printable(line)) for line in detail)
    yield from (_score(number, each) for number, each in enumerate(step.scores, 1))
    yield from (Text.assemble(("   | ", "dim"), line) for line in _diff(step.diff))


def _score(number: int, scored: Scored) -> Text:
    points = ", ".join(f"{name} {points}" for name, points in scored["points"].items())
    summary = printable(masked(scored["summary"])).removesuffix(".")
    return Text.assemble(
        (f"   {'*' if scored['applied'] else ' '} {number}. {scored['score']:>3}  ", "bold"),
        (f"{summary}. ", "green" if scored["applied"] else ""),
        (f"{printable(scored['verdict'])}{f' ({points})' if points else ''}", "dim"),
    )


def _diff(diff: str) -> Iterator[Text]:
    for line in masked(diff).replace("\r\n", "\n").split("\n")[:-1]:
        yield Text(inert(line), _DIFF_COLOURS.get(line[:1], ""))


def inert(line: str) -> str:
    """The Actions runner obeys a line that starts with two colons."""
    return printable(line).replace("::", ": :", line.lstrip().startswith("::"))
