"""Scores and findings as rows of the store, and which of them belong together."""

import json
from collections.abc import Sequence
from typing import Any

from nitless.outcomes.reviewed import KeptFinding
from nitless.outcomes.score import Score
from nitless.store.score_tables import DAY, FindingRow
from nitless.store.text import storable

# An index of PostgreSQL's holds only so much of a row.
_LONGEST_FAMILY = 200


def score_columns(score: Score) -> dict[str, Any]:
    time, churn = score.created_at.timestamp(), score.final_churn
    return {
        "created_at": time,
        "day": int(time // DAY),
        "teaches": bool(score.lesson or score.endorsed),
        "outcome": score.outcome,
        "severity": score.severity,
        "family": storable(score.family)[:_LONGEST_FAMILY],
        "endorsed": int(score.endorsed),
        "commented": churn.commented if churn else None,
        "background": churn.background if churn else None,
        "seconds_to_fix": score.seconds_to_fix,
        "detail": json.dumps(score.as_data()),
    }


def score_from(detail: str) -> Score:
    # pydantic's own parser is faster, but refuses the surrogates that stand for a path's odd bytes.
    if "\\ud" in detail:
        return Score.model_validate(json.loads(detail))
    return Score.model_validate_json(detail)


def finding_columns(finding: KeptFinding) -> dict[str, Any]:
    return {
        **finding.model_dump(include={"severity", "withheld", "fingerprint", "path"}),
        "family": finding.family[:_LONGEST_FAMILY],
        "is_latest": True,
        "detail": finding.model_dump_json(),
    }


def link(newest_first: Sequence[FindingRow], scores: Sequence[Score]) -> None:
    """Gives each of a subject's findings its score, and marks its latest sighting."""
    by_thread = {score.url: position for position, score in enumerate(scores) if score.id}
    by_print = {(storable(s.path), s.fingerprint): position for position, s in enumerate(scores)}
    last_seen_in: dict[object, int] = {}
    for row in newest_first:
        key = row.path, row.fingerprint
        # A thread follows its code through edits that change the fingerprint.
        row.position = position = by_thread.get(row.url, by_print.get(key))
        row.outcome = None if position is None else scores[position].outcome
        review = last_seen_in.setdefault(key if position is None else position, row.review_id)
        row.is_latest = review == row.review_id
