"""`nitless stats`."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from enum import StrEnum
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

import typer
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from nitless.cli.options import Address, AppName, Days, EnvFile, From, Repo
from nitless.cli.output import emit, emit_styled
from nitless.outcomes.learning import RETRIAL_EVERY, Learned, is_pinned
from nitless.outcomes.statistics import GROUPINGS, Rate, Tally, duration, tallies_by
from nitless.review.escaping import prose
from nitless.review.json_report import dump
from nitless.review.wording import count, printable

if TYPE_CHECKING:
    from nitless.cli.records import Records

_FORMAT_VERSION = 1
_ORIGINS = {"store": "the store", "replay": "a replay", "github": "GitHub"}
_COLUMNS = ("Comments", "Addressed", "Applied", "Rejected", "Lines changed", "Background")
_KEY = (
    "Ranges are 95% intervals. Rates leave out removed, abandoned and open comments; edited ones"
    " count, but not as addressed. Compare lines changed with the background: the share of other"
    " added lines that changed in the same time."
)


class _Format(StrEnum):
    TEXT = "text"
    JSON = "json"
    MARKDOWN = "markdown"


class _Table(NamedTuple):
    header: Sequence[str]
    rows: Sequence[Sequence[str]]


def stats(
    address: Address = None,
    repo: Repo = None,
    origin: From = None,
    app: AppName = None,
    days: Days = None,
    form: Annotated[_Format, typer.Option("--format", case_sensitive=False)] = _Format.TEXT,
    env_file: EnvFile = None,
) -> None:
    """Show how a repository's comments fared, and which rules have gone quiet."""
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
        "mutes": _mutes(records),
    }


def _mutes(records: "Records") -> list[dict[str, Any]]:
    return [
        {
            "rule": family,
            "against": record.against,
            "in_favour": record.in_favour,
            "overridden": is_pinned(family, records.settings),
            "evidence": [
                {"url": s.url, "lesson": s.lesson or "endorsed", "reason": s.evidence.reason}
                for s in record.scores
            ],
        }
        for family, record in Learned(records.lessons).mutes().items()
    ]


def _parts(records: "Records") -> Iterator[str | _Table]:
    total = Tally.of(records.scores, records.tokens)
    yield f"{records.name}: {count(total.comments, 'comment')}, from {_ORIGINS[records.origin]}."
    if not total.comments:
        yield "For an App's comments, add --app. To try your own history, run `nitless replay`."
        return
    yield _Table(("All comments", ""), list(_totals(total, records)))
    for grouping in GROUPINGS:
        tallies = tallies_by(grouping, records.scores).items()
        yield _Table((grouping.title(), *_COLUMNS), [(n, *_cells(t)) for n, t in tallies])
    yield _KEY
    for mute in _mutes(records):
        lessons = Counter(each["lesson"] for each in mute["evidence"])
        state = f"is muted, but for one pull request in {RETRIAL_EVERY}"
        state = "would be muted, but the settings keep it on" if mute["overridden"] else state
        yield f"`{mute['rule']}` {state}: {_listed(lessons)}."
        rows = [(each["url"], each["lesson"], each["reason"]) for each in mute["evidence"]]
        yield _Table(("Comment", "Outcome", "Reason"), rows)


def _totals(total: Tally, records: "Records") -> Iterator[tuple[str, str]]:
    yield "Outcomes", _listed(total.outcomes | {"endorsed": total.endorsed})
    yield "Addressed", str(total.addressed)
    yield "Applied", str(total.applied)
    yield "Rejected", str(total.rejected)
    yield "Commented lines changed", str(total.commented_lines_changed)
    yield "Background: other added lines changed", str(total.background)
    if total.median_seconds_to_fix is not None:
        yield "Median time to fix", duration(total.median_seconds_to_fix)
    if total.tokens_per_addressed:
        note = " (without reviews that said nothing)" if records.tokens is None else ""
        yield "Tokens per addressed comment", f"{total.tokens_per_addressed:,}{note}"


def _listed(counts: dict[str, int]) -> str:
    return ", ".join(f"{number:,} {name}" for name, number in counts.items() if number)


def _cells(tally: Tally) -> list[str]:
    rates = (tally.addressed, tally.applied, tally.rejected)
    shares = (tally.commented_lines_changed, tally.background)
    return [f"{tally.comments:,}", *map(_cell, (*rates, *shares))]


def _cell(rate: Rate) -> str:
    if not rate.of:
        return "-"
    share = f"{rate.count:.3g}/{rate.of}" if rate.rate is None else f"{rate.rate:.0%} of {rate.of}"
    return f"{share} ({rate.low * 100:.0f}-{rate.high:.0%})"


def _as_markdown(part: str | _Table) -> str:
    if isinstance(part, str):
        return prose(part)
    rows = [
        [prose(cell).replace("|", "\\|").replace("\\\\|", "\\|") for cell in row]
        for row in part.rows
    ]
    return "\n".join(
        f"| {' | '.join(row)} |" for row in (part.header, ["---"] * len(part.header), *rows)
    )


def _print(parts: Sequence[str | _Table], console: Console) -> None:
    for part in parts:
        if isinstance(part, str):
            console.print(printable(part))
        else:
            table = Table(
                box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True
            )
            for name in part.header:
                table.add_column(name, overflow="fold")
            for row in part.rows:
                table.add_row(*(Text(printable(cell)) for cell in row))
            console.print(table)
        console.print()
