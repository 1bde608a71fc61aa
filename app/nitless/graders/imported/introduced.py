"""Those of other tools' results that a change brought, as faults."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from textwrap import shorten

from nitless.change.model import Change, FileChange
from nitless.change.outline import Statement, squeezed
from nitless.change.reading import read_sources
from nitless.change.secrets import MASK, masked, secrets_in
from nitless.change.skipping import Skipping
from nitless.change.source import Source
from nitless.config import Settings
from nitless.finding import Place, Skipped
from nitless.graders.catalog import (
    Family,
    imported_family,
    imported_name,
    names_a_secret,
)
from nitless.graders.fault import Fault
from nitless.graders.grader import Alert, Cause
from nitless.graders.imported.locating import paths_of
from nitless.graders.imported.results import Location, Result, Run

# A result that covers a whole function is not new for an edit anywhere in it.
_MOST_LINES = 6
_LONGEST_MESSAGE = 200
_LONGEST_EXPLANATION = 600
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)\s+(?=[A-Z`])|\n")
# What a formatter adds, drops or swaps.
_LAYOUT = re.compile(r"""[\s,;"']""")
_QUOTED = re.compile(r"""(["'`])([^"'`\n]{4,})\1""")


@dataclass
class Imported:
    faults: list[Fault] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    failures: list[Skipped] = field(default_factory=list)


def introduced_in(runs: Sequence[Run], change: Change, settings: Settings) -> Imported:
    imported, seen = Imported(), set()
    added = _added_code(change) if runs else {}
    for run in runs:
        tool = imported_name(run.tool)
        if not run.is_complete:
            imported.failures.append(Skipped(tool, "did not finish, by its own account"))
        elif run.has_errors:
            imported.skipped.append(Skipped(tool, "it met errors, so its results may be partial"))
        uris = (at.uri for each in run.results for at in (each.location, *each.related) if at)
        paths = paths_of(uris, change.head_entries, change.revisions.repository.directory)
        live = [result for result in run.results if result.is_new is not False]
        placed = [(r, r.location) for r in live if r.location and r.location.uri in paths]
        if strays := len(live) - len(placed):
            reason = f"{strays:,} of its results named no file of the repository"
            imported.skipped.append(Skipped(tool, reason))
        sources = _sources({paths[at.uri] for r, at in placed if r.is_new}, change, settings)
        for result, at in placed:
            path = paths[at.uri]
            if not (source := sources.get(path)) or not (lines := _lines(at, source)):
                continue
            key = tool, result.code, path, lines.start, result.is_suppressed
            if key not in seen and (result.is_new or _is_added(at, path, change, added)):
                seen.add(key)
                imported.faults.append(_fault(run, result, path, source, lines, paths))
    return imported


def _sources(wanted: set[str], change: Change, settings: Settings) -> dict[str, Source]:
    """The changed files, and those of the `wanted` others that we would review."""
    revisions = change.revisions
    others = {p for p in wanted if change.base_entries.get(p) == change.head_entries[p]}
    skipping = Skipping(revisions.repository, revisions.base, settings, others)
    unchanged = read_sources(revisions.repository, revisions.base, others)
    return {
        path: source
        for path, source in unchanged.items()
        if not skipping.by_path(path) and not skipping.by_header(path, source.content)
    } | {path: file.new for path, file in change.by_path.items()}


def _lines(at: Location, source: Source) -> range:
    first = at.line or 1
    return range(first, min(max(first, at.end_line or 1), len(source.lines)) + 1)[:_MOST_LINES]


def _added_code(change: Change) -> dict[str, set[int]]:
    """Each file's new lines. One that was only moved or laid out anew had its faults before."""
    removed = {
        squeezed(file.old.lines[line - 1])
        for file in change.files
        for edit in file.edits
        for line in edit.removed
    }
    return {
        path: {n for n in _rewritten(file) if squeezed(file.new.lines[n - 1]) not in removed}
        for path, file in change.by_path.items()
    }


def _rewritten(file: FileChange) -> Iterator[int]:
    for edit in file.edits:
        old, new = (
            _LAYOUT.sub("", "".join(source.lines[line - 1] for line in lines))
            for source, lines in ((file.old, edit.removed), (file.new, edit.added))
        )
        if old != new or not old:
            yield from edit.added


def _is_added(at: Location, path: str, change: Change, added: Mapping[str, set[int]]) -> bool:
    if not (file := change.by_path.get(path)):
        return False
    if at.line is None:
        return file.old_path is None
    return not added[path].isdisjoint(_lines(at, file.new))


def _fault(
    run: Run, result: Result, path: str, source: Source, lines: range, paths: Mapping[str, str]
) -> Fault:
    family = _family(run, result, "\n".join(source.lines[line - 1] for line in lines))
    alert = Alert(
        rule=family.name,
        path=path,
        line=lines[0],
        end_line=lines[-1],
        message=family.message,
        related=tuple(_places(result.related, paths)),
        is_suppressed=result.is_suppressed,
        cause=Cause.UNKNOWN,
    )
    statement = Statement(lines, source.masked_lines[lines.start - 1].strip())
    return Fault(
        family=family, alert=alert, subject="", source=source, statement=statement, lines=lines
    )


def _places(locations: Sequence[Location], paths: Mapping[str, str]) -> Iterator[Place]:
    return (Place(paths[at.uri], at.line or 1) for at in locations if at.uri in paths)


def _family(run: Run, result: Result, code: str) -> Family:
    family = imported_family(imported_name(run.tool, result.code or "result"))
    text, is_secret = result.message.strip(), names_a_secret(family.name, result.message)
    if family.is_secret:
        # Such a tool may quote the secret in any form.
        text = "This line may hold a secret."
    elif is_secret:
        text = _QUOTED.sub(lambda quote: MASK if quote[2] in code else quote[0], text)
    first, *rest = _SENTENCE_END.split(masked(text, secrets_in(code)), maxsplit=1)
    message = _sentence(first or result.description, _LONGEST_MESSAGE) or family.message
    details = [first] if len(first) > _LONGEST_MESSAGE else []
    details += rest or [result.description]
    why = _sentence(" ".join(details), _LONGEST_EXPLANATION)
    return family.model_copy(
        update={
            "category": result.category,
            "severity": result.severity,
            "aliases": (result.code,),
            "message": message,
            "why": why if why and why != message else family.why,
            "is_secret": family.is_secret or is_secret,
        }
    )


def _sentence(text: str, longest: int) -> str:
    # A tool that cuts its message can leave half of a surrogate pair.
    text = shorten(masked(text.encode(errors="replace").decode()), longest, placeholder="…")
    return text if not text or text.endswith((".", "!", "?", "…")) else f"{text}."
