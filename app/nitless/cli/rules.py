"""`nitless rules`."""

from collections.abc import Sequence
from typing import Annotated

import typer
from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from nitless.cli.options import FORMAT, TextOrJson
from nitless.cli.output import emit, emit_styled
from nitless.graders.catalog import Family, full_catalog, why_unused
from nitless.graders.enabling import find_family
from nitless.review.json_report import dump

_JSON_FIELDS = {"name", "category", "severity", "seen_by", "why", "before", "after", "off_because"}
_JSON_FIELDS |= {"at_base"}


def rules(
    name: Annotated[
        str | None,
        typer.Argument(metavar="NAME", help="A rule, such as undefined-name or ruff/F821."),
    ] = None,
    full: Annotated[bool, typer.Option("--full", help="Explain every rule.")] = False,
    form: Annotated[TextOrJson, FORMAT] = TextOrJson.TEXT,
    as_json: Annotated[bool, typer.Option("--json", help="Short for --format json.")] = False,
) -> None:
    """List the rules, or explain one with code before and after."""
    as_json = as_json or form == TextOrJson.JSON
    if name and not as_json and not full_catalog().find(name) and (why := why_unused(name)):
        emit(f"{name} is not used. {why}")
        return
    families = [find_family(name)] if name else full_catalog().families
    if as_json:
        emit(dump({"version": 1, "rules": [f.model_dump(include=_JSON_FIELDS) for f in families]}))
    elif name or full:
        emit_styled(lambda console: _explain(families, console))
    else:
        emit_styled(lambda console: _list(families, console))


def _list(families: Sequence[Family], console: Console) -> None:
    table = Table(box=None, pad_edge=False)
    for heading in ("Rule", "Category", "Severity"):
        table.add_column(heading, no_wrap=True)
    table.add_column("Why")
    for family in families:
        severity = "off" if family.off_because else family.severity
        table.add_row(Text(family.name, "cyan"), family.category, severity, Text(family.why))
    console.print(table)
    console.print("\n`nitless rules NAME` shows code before and after, or why a rule is not used.")


def _explain(families: Sequence[Family], console: Console) -> None:
    for family in families:
        kind = f" ({family.category}, {family.severity})"
        console.print(Text.assemble((family.name, "bold cyan"), kind))
        if family.at_base:
            console.print(family.message_about("…", "…"), end=" ")
        console.print(family.why)
        if family.off_because:
            console.print(f"Off unless the settings enable it. {family.off_because}")
        console.print(f"Seen by {', '.join(family.seen_by)}.", style="dim")
        for label, code, style in _examples(family):
            console.print(f"{label}:")
            console.print(Padding(Text(code.rstrip(), style), (0, 0, 0, 4), expand=False))
        console.print()


def _examples(family: Family) -> list[tuple[str, str, str]]:
    if not family.at_base:
        shown = [("Before", family.before, "red"), ("After", family.after, "green")]
        return shown if family.before else []
    shown = [("It was", family.at_base, ""), ("The change made it", family.before, "red")]
    return shown if family.after == family.at_base else [*shown, ("Mended", family.after, "green")]
