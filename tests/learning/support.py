"""Scores as plain values, and a store that holds them."""

from datetime import UTC, datetime, timedelta
from itertools import count

from nitless.cli.store import open_store
from nitless.config import Settings
from nitless.outcomes.ledger import Ledger
from nitless.outcomes.score import Evidence, Outcome, Score
from nitless.store.score_tables import ProjectKind

NOW = datetime.now(UTC)
PAGES = "The last partial page is no longer exported."
OF_THE_MODEL = {"rule": "model/bug", "family": "model-bug", "message": PAGES}
_numbers = count(1)


def a_score(outcome="rejected", days_ago=0, reason="", **fields):
    """By default on a pull request of its own, and with a collaborator behind the outcome."""
    number = next(_numbers)
    usual = {
        "id": number,
        "pull": number,
        "url": f"https://github.com/acme/shop/pull/{number}#discussion_r{5_000_000_000 + number}",
        "fingerprint": "0123456789abcdef",
        "rule": "ruff/F632",
        "family": "is-literal",
        "category": "bug",
        "severity": "medium",
        "message": "`is` compares identity.",
        "path": "a.py",
        "start_line": 2,
        "line": 2,
        "commit": "a" * 40,
        "created_at": NOW - timedelta(days=days_ago),
        "outcome": outcome,
        "lesson": None if outcome in (Outcome.OPEN, Outcome.EDITED, Outcome.REMOVED) else outcome,
        "evidence": Evidence(reason=reason),
    }
    return Score(**usual | fields)


def several(number, outcome="rejected", **fields):
    return [a_score(outcome, **fields) for _ in range(number)]


def store(scores, name="acme/shop", review=None, **settings):
    ledger = Ledger.open(engine := open_store(), f"scope of {name}", name, ProjectKind.APP)
    ledger.record("1", scores, Settings(**settings), review)
    engine.dispose()
