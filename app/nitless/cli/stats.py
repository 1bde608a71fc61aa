"""`nitless stats`."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from enum import StrEnum
from functools import partial
from typing import TYPE_CHECKING, Annotated, NamedTuple

from rich import box
from rich.console import Console
from rich.padding import Padding
from rich.table import Column, Table
from rich.text import Text

from nitless.cli.options import FORMAT, Address, AppName, Days, EnvFile, From, Repo
from nitless.cli.output import emit, emit_styled
from nitless.outcomes.mutes import Mute, mutes_of
from nitless.outcomes.statistics import GROUPINGS, Rate, Tally, duration, tallies_by
from nitless.review.escaping import prose
from nitless.review.json_report import dump
from nitless.review.wording import count, printable

if TYPE_CHECKING:
    from nitless.cli.records import Records

_FORMAT_VERSION = 1
_ORIGINS = {"store": "the store", "shadow": "the store", "replay": "a replay", "github": "GitHub"}
_COLUMNS = ("Judged", "Addressed", "Applied", "Rejected", "Changed", "Background")
_LABEL_WIDTH = 26
_KEY = (
    "Ranges are 95% intervals; a handful of comments gets a count in place of a rate. Judged leaves"
    " out removed, abandoned and open comments; edited ones count, but not as addressed. Changed is"
    " the share of commented lines that changed, and Background that of the other added lines."
)


class _Format(StrEnum):
    TEXT = "text"
    JSON = "json"
    MARKDOWN = "markdown"


class _Facts(NamedTuple):
    rows: Sequence[tuple[str, str]]


class _Rates(NamedTuple):
    grouping: str
    tallies: dict[str, Tally]


_Part = str | _Facts | _Rates | Mute


def stats(
    address: Address = None,
    repo: Repo = None,
    origin: From = None,
    app: AppName = None,
    days: Days = None,
    form: Annotated[_Format, FORMAT] = _Format.TEXT,
    env_file: EnvFile = None,
) -> None:
    """Show how comments fared, and which rules have gone quiet."""
    from nitless.cli.records import Query

    records = Query(address, repo, origin, app, days).records()
    if form == _Format.JSON:
        emit(dump(_document(records)))
    elif form == _Format.MARKDOWN:
        emit("\n\n".join(map(_as_markdown, _parts(records))))
    else:
        emit_styled(partial(_print, list(_parts(records))))


def _document(records: "Records") -> dict[str, object]:
    return {
        "version": _FORMAT_VERSION,
        "repository": records.name,
        "from": records.origin,
        "total": asdict(Tally.of(records.scores, records.tokens)),
        **{
            f"by_{grouping}": {
                n: asdict(t) for n, t in tallies_by(grouping, records.scores).items()
            }
            for grouping in GROUPINGS
        },
        "mutes": [_mute_data(mute) for mute in _mutes(records)],
    }


def _mutes(records: "Records") -> Iterator[Mute]:
    return mutes_of(records.lessons, records.settings, records.overrides)


def _mute_data(mute: Mute) -> dict[str, object]:
    return {
        "rule": mute.rule,
        "like": mute.like,
        "against": mute.record.against,
        "in_favour": mute.record.in_favour,
        "overridden": bool(mute.kept_by),
        "kept_by": mute.kept_by,
        "evidence": [
            {"url": url, "lesson": lesson, "reason": reason}
            for _, url, lesson, reason in mute.evidence
        ],
    }


def _parts(records: "Records") -> Iterator[_Part]:
    total = Tally.of(records.scores, records.tokens)
    yield f"{records.name}: {count(total.comments, 'comment')}, from {_ORIGINS[records.origin]}."
    if total.comments:
        yield _Facts(list(_totals(total, records)))
        for grouping in GROUPINGS:
            tallies = tallies_by(grouping, records.scores)
            # A lone group would only repeat the totals.
            if grouping == "rule" or len(tallies) > 1:
                yield _Rates(grouping, tallies)
        yield _KEY
    elif records.origin == "github" and not records.lessons:
        yield "For an App's comments, add --app. To try your own history, run `nitless replay`."
    yield from _mutes(records)


def _totals(total: Tally, records: "Records") -> Iterator[tuple[str, str]]:
    yield "Outcomes", _listed(total.outcomes | {"endorsed": total.endorsed})
    yield "Addressed", str(total.addressed)
    yield "Applied", str(total.applied)
    yield "Rejected", str(total.rejected)
    yield "Commented lines changed", str(total.commented_lines_changed)
    yield "Other added lines changed", str(total.background)
    if total.median_seconds_to_fix is not None:
        yield "Median time to fix", duration(total.median_seconds_to_fix)
    if total.tokens_per_addressed:
        note = " (without reviews that said nothing)" if records.tokens is None else ""
        yield "Tokens per addressed comment", f"{total.tokens_per_addressed:,}{note}"


def _listed(counts: dict[str, int]) -> str:
    return ", ".join(f"{number:,} {name}" for name, number in counts.items() if number)


def _rates(tally: Tally) -> list[Rate]:
    lines = (tally.commented_lines_changed, tally.background)
    return [tally.addressed, tally.applied, tally.rejected, *lines]


def _share(rate: Rate) -> str:
    if not rate.of:
        return "-"
    return f"{round(rate.count, 1):g}/{rate.of}" if rate.rate is None else f"{rate.rate:.0%}"


def _range(rate: Rate) -> str:
    return f"{rate.low * 100:.0f}-{rate.high:.0%}" if rate.of else ""


def _as_markdown(part: _Part) -> str:
    if isinstance(part, _Facts):
        return _markdown_table(("All comments", ""), part.rows)
    if isinstance(part, _Rates):
        rows = [
            (name, f"{t.addressed.of:,} of {t.comments:,}", *map(_markdown_rate, _rates(t)))
            for name, t in part.tallies.items()
        ]
        return _markdown_table((part.grouping.title(), *_COLUMNS), rows)
    if isinstance(part, Mute):
        evidence = [(each.url, each.lesson, each.reason) for each in part.evidence]
        table = _markdown_table(("Comment", "Outcome", "Reason"), evidence)
        return f"{prose(part.headline)}\n\n{table}" if evidence else prose(part.headline)
    return prose(part)


def _markdown_rate(rate: Rate) -> str:
    return f"{_share(rate)} ({_range(rate)})" if rate.of else "-"


def _markdown_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    cells = [[re.sub(r"(?<!\\)\|", r"\\|", prose(cell)) for cell in row] for row in rows]
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *cells))


def _print(parts: Sequence[_Part], console: Console) -> None:
    for position, part in enumerate(parts):
        if position:
            console.print()
        if isinstance(part, _Facts):
            grid = Table.grid(Column(no_wrap=True), Column(), padding=(0, 2))
            for name, value in part.rows:
                grid.add_row(name, value)
            console.print(grid)
        elif isinstance(part, _Rates):
            console.print(_rate_table(part))
        elif isinstance(part, Mute):
            _print_mute(part, console)
        else:
            console.print(printable(part), style=None if position else "bold")


def _rate_table(part: _Rates) -> Table:
    """Each group takes two lines, which is what fits 80 columns."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, padding=0)
    table.add_column(part.grouping.title(), overflow="fold", width=_LABEL_WIDTH)
    for name in _COLUMNS:
        table.add_column(name, justify="right", overflow="fold")
    for name, tally in part.tallies.items():
        cells = [(f"{tally.addressed.of:,}", f"of {tally.comments:,}")]
        cells += [(_share(rate), _range(rate)) for rate in _rates(tally)]
        figures = (Text.assemble(figure, "\n", (note, "dim")) for figure, note in cells)
        table.add_row(Text(printable(name)), *figures)
    return table


def _print_mute(mute: Mute, console: Console) -> None:
    console.print(printable(mute.headline), style="bold")
    for _, url, lesson, reason in mute.evidence:
        # A link that is wrapped cannot be followed.
        console.print(printable(f"  {lesson:<8}  {url}"), soft_wrap=True)
        if reason:
            console.print(Padding.indent(Text(printable(reason), "dim"), 12))
