"""Scores as JSONL or CSV. Fields and columns may be added; none may change its meaning."""

import csv
import io
import json
from collections.abc import Iterable, Iterator
from typing import Any

from nitless.change.secrets import masked
from nitless.outcomes.score import Score

_FORMAT_VERSION = 1
_COLUMNS = (
    *("version", "repository", "pull", "id", "url", "created_at", "commit", "fingerprint", "rule"),
    *("family", "category", "severity", "model", "message", "path", "start_line", "line", "code"),
    *("code_line", "suggestion", "outcome", "endorsed", "addressed_at", "why", "evidence_commit"),
    *("before", "after", "similarity", "by", "reason"),
)
# A spreadsheet takes a cell that begins with one of these for a formula.
_FORMULA_MARKS = tuple("=+-@\uff1d\uff0b\uff0d\uff20")


def as_jsonl(repository: str, scores: Iterable[Score]) -> Iterator[str]:
    return (json.dumps(_record(repository, score)) for score in scores)


def as_csv(repository: str, scores: Iterable[Score]) -> Iterator[str]:
    """Rows without their final line feed."""
    yield _row(_COLUMNS)
    for score in scores:
        record = _record(repository, score)
        fields = record["evidence"] | record
        fields["evidence_commit"] = score.evidence.commit
        fields["suggestion"] = record["suggestion"] and record["suggestion"]["replacement"]
        yield _row(fields[column] for column in _COLUMNS)


def _record(repository: str, score: Score) -> dict[str, Any]:
    return {"version": _FORMAT_VERSION, "repository": repository, **shown(score)}


def shown(score: Score) -> dict[str, Any]:
    record = score.as_data()
    # Code and reasons were masked when they were scored. These stand as they were posted.
    record["message"] = masked(score.message)
    if score.suggestion:
        record["suggestion"]["replacement"] = masked(score.suggestion.replacement)
    return {key: _as_unicode(value) for key, value in record.items()}


def _as_unicode(value: object) -> object:
    """Bytes that are not UTF-8 are spelled out, as strict readers refuse a lone surrogate."""
    if isinstance(value, dict):
        return {key: _as_unicode(each) for key, each in value.items()}
    return value.encode(errors="backslashreplace").decode() if isinstance(value, str) else value


def _row(values: Iterable[object]) -> str:
    row = io.StringIO()
    # Quoted, so that a reader that splits at `;` finds no formula inside a cell.
    csv.writer(row, quoting=csv.QUOTE_ALL).writerow(map(_as_text, values))
    return row.getvalue().removesuffix("\n")


def _as_text(value: object) -> object:
    if not isinstance(value, str):
        return value
    is_formula = value.lstrip().startswith(_FORMULA_MARKS) or value.startswith(("\t", "\r"))
    return f"'{value}" if is_formula or value.startswith("'") else value
