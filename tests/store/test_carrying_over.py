"""Rows from before the dashboard become what the ledger would write today."""

import json
from dataclasses import replace

from alembic import command
from sqlalchemy import MetaData, select
from sqlalchemy.orm import Session

from nitless.finding import Reason, Skipped, Withheld
from nitless.outcomes.reviewed import Coverage, KeptFinding
from nitless.outcomes.rows import score_columns
from nitless.outcomes.score import Churn
from nitless.review.json_report import to_json
from nitless.review.keeping import kept_findings
from nitless.store import database
from nitless.store.app_tables import Delivery
from nitless.store.cache import scope_key
from nitless.store.score_tables import FindingRow, Project, Review, ScoreRow, Subject
from tests.learning.support import NOW, a_score
from tests.reports.support import a_finding, a_report
from tests.store.test_migrations import engine  # noqa: F401

SCOPE = "installation 7 repository 101"
ODD = "a\0\udcff.py"


def write_old(engine, rows):  # noqa: F811
    config, tables = database._config(), MetaData()
    with engine.begin() as connection:
        config.attributes["connection"] = connection
        command.upgrade(config, "0005")
        tables.reflect(connection)
        for name, row in rows:
            connection.execute(tables.tables[name].insert(), row)


def test_reviews_scores_and_deliveries_are_carried_over(engine):  # noqa: F811
    churn = Churn(commented=1, background=0.25)
    score = a_score("fixed", 1, path=ODD, is_final=True, churn=churn, addressed_at=NOW)
    shown = a_finding(path=ODD)
    muted = Withheld(replace(shown, path="b.py"), Reason.MUTED, is_learned=True)
    report = a_report(shown, withheld=(muted,), skipped=(Skipped("logo.png", "is binary"),))
    columns, own = score_columns(score), {"project_id": 1, "subject": "3"}
    old_score = {name: columns[name] for name in ("created_at", "teaches", "detail")}
    review = own | {"head": report.head, "seconds": 1, "tokens": 0, "report": to_json(report)}
    installed = {"installation_id": 7, "is_removed": False}
    job = {"delivery": "d", "installation_id": 7, "repository_id": 101, "number": 3, "attempts": 1}
    job |= {"kind": "review", "state": "done", "payload": "{}", "note": ""}
    old = [
        ("repositories", installed | {"id": 101, "full_name": "acme/shop"}),
        ("repositories", installed | {"id": 102, "full_name": "acme/new"}),
        *(
            ("projects", {"scope": scope_key(scope), "name": name, "kind": kind, "settings": "{}"})
            for scope, name, kind in (
                (SCOPE, "acme/shop", "app"),
                (f"{SCOPE} (shadow)", "acme/shop (shadow)", "shadow"),
            )
        ),
        *(
            ("reviews", review | {"created_at": at, "reviewer": "", "judged_at": ""})
            for at in (1, 2)
        ),
        ("scores", own | old_score | {"position": 0}),
        ("jobs", job | {"created_at": 1, "run_at": 1}),
        ("deliveries", {"guid": "d", "event": "pull_request", "action": "", "received_at": 1}),
    ]
    write_old(engine, old)

    database.migrate(engine)

    with Session(engine) as session:
        projects = session.execute(select(Project.name, Project.repository_id).order_by(Project.id))
        assert projects.all() == [
            ("acme/shop", 101),
            ("acme/shop (shadow)", 101),
            ("acme/new", 102),
        ]
        row = session.scalars(select(ScoreRow)).one()
        assert {name: getattr(row, name) for name in columns} == columns
        assert session.execute(select(Subject.reviewed_at, Subject.comments)).all() == [(2, 1)]
        found = session.scalars(select(FindingRow).order_by(FindingRow.id)).all()
        assert [(each.is_latest, each.outcome) for each in found] == [
            (is_latest, outcome) for is_latest in (False, True) for outcome in ("fixed", None)
        ]
        assert [KeptFinding(**json.loads(each.detail)) for each in found[2:]] == kept_findings(
            report
        )
        coverage = Coverage.model_validate_json(session.get(Review, 1).coverage)
        assert coverage.skipped == report.skipped
        assert session.execute(select(Delivery.repository_id, Delivery.number)).all() == [(101, 3)]
